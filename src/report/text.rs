//! For people. It is always written in colour, which the output stream takes out where it does not belong.

use std::io::{self, Write};

use annotate_snippets::{AnnotationKind, Origin, Renderer, Snippet};
use anstyle::{AnsiColor, Style};

use super::result::Cause;
use super::{Judged, Level, Notes, Summary, Writer, printable};
use crate::manifest::Problem;

/// Excerpts are already cut to length, so the renderer need not cut them again.
const RENDERER: Renderer = Renderer::styled().term_width(4096);

pub struct Text;

impl Writer for Text {
    fn result(&mut self, out: &mut dyn Write, result: &Judged) -> io::Result<()> {
        for (level, cause) in result.findings() {
            writeln!(out, "{}\n", render(result, level, cause))?;
        }
        result.omitted.map_or(Ok(()), |count| writeln!(out, "{result} has {count} more findings\n"))
    }

    fn finish(&mut self, out: &mut dyn Write, _: &Notes, summary: &Summary) -> io::Result<()> {
        let style = bold(match summary {
            Summary { denied: 1.., .. } | Summary { errors: 1.., .. } => AnsiColor::BrightRed,
            Summary { judged: 0, .. } => AnsiColor::Yellow,
            _ => AnsiColor::BrightGreen,
        });
        writeln!(out, "{style}{summary}{style:#}")
    }
}

pub fn write_problem(out: &mut dyn Write, level: Level, problem: &Problem) -> io::Result<()> {
    let style = bold(if level == Level::Error { AnsiColor::BrightRed } else { AnsiColor::Yellow });
    writeln!(out, "{style}{}{style:#}: {problem}", level.as_str())
}

fn render(result: &Judged, level: Level, cause: &Cause) -> String {
    use annotate_snippets::Level as Heading;

    let heading = if level == Level::Error { Heading::ERROR } else { Heading::WARNING };
    let title = heading.primary_title(cause.to_string()).id(printable(&cause.rule).to_string());
    let Some((file, place)) = result.file.as_deref().zip(cause.place.as_ref()) else {
        return RENDERER.render(&[title.element(Origin::path(result.to_string()))]);
    };

    let was = cause.previous.as_ref().map(|previous| format!("was {previous}"));
    let underline = AnnotationKind::Primary.span(place.excerpt.underline.clone()).label(was);
    let note = |name: &'static str, text: String| Heading::NOTE.with_name(name).message(text);
    let template = result.template.as_deref().map(|template| note("source", printable(template).to_string()));
    let group = title
        .element(
            Origin::path(printable(file).to_string()).line(place.start.line).char_column(place.start.column),
        )
        .element(Snippet::source(&place.excerpt.text).line_start(place.start.line).annotation(underline))
        .element(note("object", result.to_string()))
        .elements(template);
    RENDERER.render(&[group])
}

fn bold(colour: AnsiColor) -> Style {
    colour.on_default().bold()
}
