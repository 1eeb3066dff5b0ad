//! The `my.cnf` overlay of the data nodes, read as leniently as the operator reads it.

use super::model::Spec;
use crate::engine::{Report, rules};

rules! {
    MYCNF_SYNTAX = "polardbx/mycnf-syntax" {
        summary: "the my.cnf overlay parses",
        why: "The operator merges it into each data node's configuration, and cannot if it does not parse.",
        failing: r#"spec: {config: {dn: {mycnfOverwrite: "[mysqld\nmax_connections = 2000\n"}}}"#,
        passing: r#"spec: {config: {dn: {mycnfOverwrite: "[mysqld]\nmax_connections = 2000\n"}}}"#,
    }
}

/// How far the operator's parser looks ahead for indented lines that continue a value.
const LOOKAHEAD: usize = 4096;

const TRIPLE_QUOTE: &str = r#"""""#;

pub fn check(spec: &Spec<'_>, report: &mut Report) {
    let overlay = &spec.config.dn.mycnf_overwrite;
    if let Some(Err((line, fault))) = overlay.get().map(parse) {
        // The overlay may hold a password.
        report.invalid(&MYCNF_SYNTAX, overlay, format!("line {line}: {fault}")).redacted();
    }
}

type Fault = &'static str;

/// The first fault, with the number of the line that its entry starts on.
fn parse(text: &str) -> Result<(), (usize, Fault)> {
    let mut lines = Lines { rest: text.strip_prefix('\u{feff}').unwrap_or(text), taken: 0 };
    while let Some(line) = lines.next() {
        let number = lines.taken;
        entry(line.trim_start(), &mut lines).map_err(|fault| (number, fault))?;
    }
    Ok(())
}

fn entry(line: &str, lines: &mut Lines<'_>) -> Result<(), Fault> {
    let quoted_key = |quote: &str| {
        let (key, rest) =
            line[quote.len()..].split_once(quote).ok_or("the quote around the key is never closed")?;
        Ok::<_, Fault>(rest.split_once(['=', ':']).map(|(_, value)| (key, value)))
    };
    let key_and_value = match line.chars().next() {
        None | Some('#' | ';') => return Ok(()),
        Some('[') => return section(line),
        Some('"') if line.len() > 6 && line.starts_with(TRIPLE_QUOTE) => quoted_key(TRIPLE_QUOTE)?,
        Some('"') => quoted_key("\"")?,
        Some('`') => quoted_key("`")?,
        Some(_) => line.split_once(['=', ':']),
    };
    let is_nameless = match key_and_value {
        Some((key, text)) => value(text, lines).map(|_| key.trim().is_empty())?,
        None => value(line, lines)? == Value::Empty,
    };
    if is_nameless { Err("the setting has no name") } else { Ok(()) }
}

fn section(line: &str) -> Result<(), Fault> {
    match line.rfind(']') {
        None => Err("the section's bracket is never closed"),
        Some(1) => Err("the section has no name"),
        Some(_) => Ok(()),
    }
}

#[derive(PartialEq)]
enum Value {
    Empty,
    Text,
}

impl Value {
    fn of(text: &str) -> Self {
        if text.is_empty() { Self::Empty } else { Self::Text }
    }
}

/// Reads a value, and takes the later lines that belong to it.
fn value(text: &str, lines: &mut Lines<'_>) -> Result<Value, Fault> {
    let text = text.trim_start();
    let quote = if text.len() > 3 && text.starts_with(TRIPLE_QUOTE) { TRIPLE_QUOTE } else { "`" };
    if let Some(inside) = text.strip_prefix(quote) {
        return match inside.rfind(quote) {
            Some(end) => Ok(Value::of(&inside[..end])),
            None if lines.any(|line| line.contains(quote)) => Ok(Value::Text),
            None => Err("the quote around the value is never closed"),
        };
    }

    let Some(first) = text.trim_end().strip_suffix('\\') else {
        lines.skip_indented();
        return Ok(Value::of(text));
    };
    let mut joined = Value::of(first);
    for line in lines.map(str::trim) {
        let continued = line.strip_suffix('\\');
        if !continued.unwrap_or(line).is_empty() {
            joined = Value::Text;
        }
        if continued.is_none() {
            break;
        }
    }
    Ok(joined)
}

/// Lines, each with its `\n`.
#[derive(Clone)]
struct Lines<'a> {
    rest: &'a str,
    taken: usize,
}

impl Lines<'_> {
    /// Takes the lines that are indented at least as far as the first of them.
    fn skip_indented(&mut self) {
        let indent = |text: &str| text.len() - text.trim_start_matches([' ', '\t', '\x0c']).len();
        let (least, mut room) = (indent(self.rest).max(1), LOOKAHEAD);
        while indent(self.rest) >= least
            && let Some(line) = self.clone().next().filter(|line| line.ends_with('\n') && line.len() <= room)
        {
            room -= line.len();
            self.next();
        }
    }
}

impl<'a> Iterator for Lines<'a> {
    type Item = &'a str;

    fn next(&mut self) -> Option<&'a str> {
        let line = self.rest.split_inclusive('\n').next()?;
        (self.rest, self.taken) = (&self.rest[line.len()..], self.taken + 1);
        Some(line)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::findings;

    #[test]
    fn only_what_the_operator_cannot_parse_is_refused() {
        let cases = [
            ("\u{feff}[a]\r\nskip-name-resolve\r\n!include x\n; c\nsome prose", None),
            ("[ ] text", None),
            ("a = 1\n[]\n", Some(2)),
            ("a = 1\n\n[b\n", Some(3)),
            ("= 1", Some(1)),
            ("\"a = 1", Some(1)),
            ("\"a=b\" = it's \"fine", None),
            ("a = `x\n[b\n`\n", None),
            ("a = \"\"\"x\n[b]\n", Some(1)),
            ("a = x \\\n[b\n", None),
            ("a = x \\\n\n[b\n", Some(3)),
            ("a = x\n  [b\n", None),
            ("a = x\n  [b", Some(2)),
            ("a = x\n  y\n [b\n", Some(3)),
            ("``", Some(1)),
            ("\\\n", Some(1)),
            ("\\\nflag", None),
        ];
        for (text, line) in cases {
            assert_eq!(parse(text).err().map(|(line, _)| line), line, "{text:?}");
        }
    }

    #[test]
    fn indented_lines_continue_a_value_only_within_the_lookahead() {
        let with_line_of = |length: usize| format!("a = x\n [{}\n", "b".repeat(length - 3));
        assert!(parse(&with_line_of(LOOKAHEAD)).is_ok());
        assert!(parse(&with_line_of(LOOKAHEAD + 1)).is_err());
    }

    #[test]
    fn the_overlay_is_never_shown() {
        let found =
            findings(&MYCNF_SYNTAX, r#"spec: {config: {dn: {mycnfOverwrite: "password = `hunter2"}}}"#);
        assert_eq!(found[0].message(), "Invalid value: line 1: the quote around the value is never closed");
    }
}
