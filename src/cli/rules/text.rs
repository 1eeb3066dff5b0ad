//! The catalogue in a terminal.

use std::io::{self, Write};

use anstyle::Style;

use super::catalogue::Entry;
use super::demonstration::{Demonstration, Demonstrations, File};
use crate::engine::Action;

const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();

/// Where prose wraps.
const WIDTH: usize = 80;

pub fn list(out: &mut dyn Write, entries: &[Entry]) -> io::Result<()> {
    for pack in entries.chunk_by(Entry::is_beside) {
        let width = pack.iter().map(|entry| entry.rule.id.len()).max().unwrap_or_default();
        writeln!(out, "{BOLD}{}{BOLD:#}", pack[0].pack_title())?;
        for entry in pack {
            let mark = if entry.action() == Action::Warn { " (warns)" } else { "" };
            writeln!(out, "  {:width$}  {}{mark}", entry.rule.id, entry.rule.summary)?;
        }
        writeln!(out)?;
    }
    let plural = if entries.len() == 1 { "" } else { "s" };
    writeln!(out, "{} rule{plural}. `fieldgate rules ID` explains one.", entries.len())
}

pub fn explain(out: &mut dyn Write, entry: &Entry, examples: Option<&Demonstrations>) -> io::Result<()> {
    writeln!(out, "{BOLD}{}{BOLD:#}: {}\n", entry.rule.id, entry.rule.summary)?;
    writeln!(out, "{}\n\n{}", wrapped(entry.rule.why), wrapped(entry.treatment()))?;
    let Some(Demonstrations { failing, passing }) = examples else { return Ok(()) };
    demonstrate(out, "This fails", failing, &[])?;
    demonstrate(out, "This passes", passing, &failing.files)
}

/// Files are not indented, so that they can be copied as they are.
fn demonstrate(
    out: &mut dyn Write,
    heading: &str,
    example: &Demonstration,
    shown: &[File],
) -> io::Result<()> {
    writeln!(out, "\n{BOLD}{heading}:{BOLD:#} {}", example.command())?;
    for File { name, role, text } in example.files.iter().filter(|file| !shown.contains(file)) {
        write!(out, "\n{DIM}# {name}: {role}{DIM:#}\n{text}")?;
    }
    if !example.findings.is_empty() {
        writeln!(out, "\n{BOLD}The rule says:{BOLD:#}")?;
    }
    example.findings.iter().try_for_each(|finding| writeln!(out, "  {finding}"))
}

fn wrapped(prose: &str) -> String {
    let mut lines: Vec<String> = Vec::new();
    for word in prose.split_whitespace() {
        match lines.last_mut().filter(|line| line.len() + word.len() < WIDTH) {
            Some(line) => line.extend([" ", word]),
            None => lines.push(word.to_owned()),
        }
    }
    lines.join("\n")
}
