//! Users' text, made safe to print: one line, no control characters, a bounded length.

use std::fmt::{self, Write};

/// How many characters of a value a message shows.
const MAX_QUOTED: usize = 128;

/// Text that prints with unprintable characters escaped, and cut after a number of characters.
pub struct Printable<'a> {
    text: &'a str,
    max_chars: usize,
}

impl<'a> Printable<'a> {
    /// Shows at most `max_chars` characters of `text`.
    pub fn new(text: &'a str, max_chars: usize) -> Self {
        Self { text, max_chars }
    }
}

impl fmt::Display for Printable<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.text.len() <= self.max_chars && self.text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
            return f.write_str(self.text);
        }
        let mut chars = self.text.chars();
        chars.by_ref().take(self.max_chars).try_for_each(|c| write_escaped(f, c))?;
        if chars.next().is_some() { f.write_str("...") } else { Ok(()) }
    }
}

/// Text that prints in double quotes as Go's `%q` has it, and cut if it is long.
pub struct Quoted<'a>(pub &'a str);

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut chars = self.0.chars();
        write_quoted(f, chars.by_ref().take(MAX_QUOTED))?;
        if chars.next().is_some() { write!(f, "... ({} bytes)", self.0.len()) } else { Ok(()) }
    }
}

/// The whole of a text, in double quotes as Go's `%q` has it.
pub fn go_quoted(text: &str) -> String {
    fmt::from_fn(|f| write_quoted(f, text.chars())).to_string()
}

fn write_quoted(f: &mut fmt::Formatter<'_>, chars: impl Iterator<Item = char>) -> fmt::Result {
    f.write_char('"')?;
    for c in chars {
        if matches!(c, '"' | '\\') {
            f.write_char('\\')?;
        }
        write_escaped(f, c)?;
    }
    f.write_char('"')
}

/// Text that was written as a block, with each run of white space made one space.
pub fn on_one_line(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ")
}

fn write_escaped(f: &mut fmt::Formatter<'_>, c: char) -> fmt::Result {
    match c {
        ' '..='~' => f.write_char(c),
        '\n' => f.write_str(r"\n"),
        '\r' => f.write_str(r"\r"),
        '\t' => f.write_str(r"\t"),
        '\0'..='\x7f' => write!(f, r"\x{:02x}", u32::from(c)),
        _ if is_printable(c) => f.write_char(c),
        '\u{80}'..='\u{ffff}' => write!(f, r"\u{:04x}", u32::from(c)),
        _ => write!(f, r"\U{:08x}", u32::from(c)),
    }
}

/// Asks the standard library's Unicode tables. After a letter, a combining mark counts as printable.
fn is_printable(c: char) -> bool {
    String::from_iter(['a', c]).escape_debug().count() == 2
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nothing_but_text_reaches_the_terminal() {
        let hostile = "a\x1b[31m\r\n\u{202e}\u{9b}\u{e0001}नमस्ते";
        assert_eq!(Printable::new(hostile, 99).to_string(), r"a\x1b[31m\r\n\u202e\u009b\U000e0001नमस्ते");
    }

    #[test]
    fn long_text_is_cut_between_characters() {
        assert_eq!(Printable::new("äöü", 3).to_string(), "äöü");
        assert_eq!(Printable::new("äöü", 2).to_string(), "äö...");
        assert_eq!(Quoted(&"é".repeat(129)).to_string(), format!("\"{}\"... (258 bytes)", "é".repeat(128)));
    }
}
