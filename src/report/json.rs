//! One JSON document, with a line for each result.

use std::io::{self, Write};

use serde::Serialize;

use super::{Judged, Notes, Summary, Writer};

const OPENING: &str = r#"{"results": ["#;

#[derive(Default)]
pub struct Json {
    has_begun: bool,
}

impl Writer for Json {
    fn result(&mut self, out: &mut dyn Write, result: &Judged) -> io::Result<()> {
        let before = if std::mem::replace(&mut self.has_begun, true) { "," } else { OPENING };
        write_item(out, before, result)
    }

    fn finish(&mut self, out: &mut dyn Write, notes: &Notes, summary: &Summary) -> io::Result<()> {
        writeln!(out, "{}],", if self.has_begun { "" } else { OPENING })?;
        write_list(out, "skipped", &notes.skipped)?;
        write_list(out, "errors", &notes.errors)?;
        write_list(out, "warnings", &notes.warnings)?;
        writeln!(out, r#" "summary": {}}}"#, serde_json::to_string(summary)?)
    }
}

fn write_list(out: &mut dyn Write, name: &str, items: &[impl Serialize]) -> io::Result<()> {
    write!(out, r#" "{name}": ["#)?;
    for (position, item) in items.iter().enumerate() {
        write_item(out, if position == 0 { "" } else { "," }, item)?;
    }
    writeln!(out, "],")
}

fn write_item(out: &mut dyn Write, before: &str, item: &impl Serialize) -> io::Result<()> {
    write!(out, "{before}\n  {}", to_text(item)?)
}

/// JSON that is safe on a terminal too: it allows DEL and the C1 controls in strings, and this escapes them.
pub fn to_text(value: &impl Serialize) -> io::Result<String> {
    let json = serde_json::to_string(value)?;
    if !json.contains(char::is_control) {
        return Ok(json);
    }
    let escape =
        |it: char| if it.is_control() { format!(r"\u{:04x}", u32::from(it)) } else { it.to_string() };
    Ok(json.chars().map(escape).collect())
}
