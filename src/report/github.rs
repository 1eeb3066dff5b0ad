//! GitHub Actions' workflow commands.
//!
//! GitHub shows ten annotations of a level and logs only the message of the rest, so a message has its place and
//! rule too.

use std::io::{self, Write};

use super::{Judged, Level, Notes, Summary, Writer, printable};
use crate::manifest::Position;

pub struct Github;

impl Writer for Github {
    fn result(&mut self, out: &mut dyn Write, result: &Judged) -> io::Result<()> {
        let file = if result.is_in_file { result.file.as_deref() } else { None };
        result.findings().try_for_each(|(level, cause)| {
            let position = cause.place.as_ref().map(|place| place.start);
            annotate(out, level, file, position, &cause.rule, &result.line(cause))
        })
    }

    fn finish(&mut self, out: &mut dyn Write, notes: &Notes, summary: &Summary) -> io::Result<()> {
        for (level, problem) in notes.problems() {
            annotate(
                out,
                level,
                problem.file.as_deref(),
                problem.position,
                "fieldgate",
                &problem.to_string(),
            )?;
        }
        writeln!(out, "{summary}")
    }
}

/// `message` is one printable line already, so only `%` has a meaning in it.
fn annotate(
    out: &mut dyn Write,
    level: Level,
    file: Option<&str>,
    position: Option<Position>,
    title: &str,
    message: &str,
) -> io::Result<()> {
    write!(out, "::{} ", level.as_str())?;
    if let Some(file) = file {
        write!(out, "file={},", property(file))?;
        if let Some(Position { line, column }) = position {
            write!(out, "line={line},col={column},")?;
        }
    }
    writeln!(out, "title={}::{}", property(title), message.replace('%', "%25"))
}

fn property(text: &str) -> String {
    printable(text).to_string().replace('%', "%25").replace(':', "%3A").replace(',', "%2C")
}
