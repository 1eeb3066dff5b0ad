//! For people. It is always written in colour, which the output stream takes out where it does not belong.

use std::io::{self, Write};

use anstyle::{AnsiColor, Style};
use unicode_width::UnicodeWidthStr;

use super::result::{Cause, Place};
use super::{Judged, Level, Notes, Summary, Writer, printable};
use crate::manifest::{Excerpt, Position, Problem};

const BOLD: Style = Style::new().bold();
const RED: Style = AnsiColor::BrightRed.on_default().bold();
const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
const GREEN: Style = AnsiColor::BrightGreen.on_default().bold();
const FRAME: Style = AnsiColor::BrightBlue.on_default().bold();

pub struct Text;

impl Writer for Text {
    fn result(&mut self, out: &mut dyn Write, result: &Judged) -> io::Result<()> {
        let mut findings: Vec<_> = result.findings().collect();
        findings.sort_by_key(|(_, cause)| cause.place.as_ref().map(|place| place.start));
        for (level, cause) in findings {
            let (colour, rule) = (colour(level), printable(&cause.rule));
            writeln!(out, "{colour}{}[{rule}]{colour:#}{BOLD}: {cause}{BOLD:#}", level.as_str())?;
            match result.file.as_deref().zip(cause.place.as_ref()) {
                Some((file, place)) => write_place(out, result, file, place, cause, colour)?,
                None => writeln!(out, " {FRAME}-->{FRAME:#} {result}")?,
            }
            writeln!(out)?;
        }
        result.omitted.map_or(Ok(()), |count| writeln!(out, "{result} has {count} more findings\n"))
    }

    fn finish(&mut self, out: &mut dyn Write, _: &Notes, summary: &Summary) -> io::Result<()> {
        let colour = match summary {
            Summary { denied: 1.., .. } | Summary { errors: 1.., .. } => RED,
            Summary { judged: 0, .. } => YELLOW,
            _ => GREEN,
        };
        writeln!(out, "{colour}{summary}{colour:#}")
    }
}

pub fn write_problem(out: &mut dyn Write, level: Level, problem: &Problem) -> io::Result<()> {
    let colour = colour(level);
    writeln!(out, "{colour}{}{colour:#}: {problem}", level.as_str())
}

fn write_place(
    out: &mut dyn Write,
    result: &Judged,
    file: &str,
    place: &Place,
    cause: &Cause,
    colour: Style,
) -> io::Result<()> {
    let (Position { line, column }, Excerpt { text, underline }) = (place.start, &place.excerpt);
    let width = |range| text.get(range).map_or(0, str::width);
    let margin = " ".repeat(line.to_string().len());
    let (indent, carets) =
        (" ".repeat(width(0..underline.start)), "^".repeat(width(underline.clone()).max(1)));
    let was = cause.previous.as_ref().map(|previous| format!(" was {previous}")).unwrap_or_default();

    writeln!(out, "{margin}{FRAME}-->{FRAME:#} {}:{line}:{column}", printable(file))?;
    writeln!(out, "{FRAME}{margin} |\n{line} |{FRAME:#} {}", text.trim_end())?;
    writeln!(out, "{FRAME}{margin} |{FRAME:#} {indent}{colour}{carets}{was}{colour:#}")?;
    writeln!(out, "{FRAME}{margin} ={FRAME:#} in {}", result.subject())?;
    let Some(template) = &result.template else { return Ok(()) };
    writeln!(out, "{FRAME}{margin} ={FRAME:#} # Source: {}", printable(template))
}

fn colour(level: Level) -> Style {
    if level == Level::Error { RED } else { YELLOW }
}
