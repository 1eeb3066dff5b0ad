//! One pass over a JSON text that checks it and notes where each value is.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::table::{Node, Shape, Span, Table, Text};

/// Bounds the table to 56 MiB. Two objects of the 1.5 MiB that etcd stores cannot reach it.
pub const MAX_VALUES: usize = 1 << 21;

/// Members that are often large and seldom read by a rule.
const DEFERRED: [&[u8]; 2] = [b"managedFields", b"status"];

/// Why a text is not a [`Document`](super::Document). It never quotes the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ParseError {
    /// It is not JSON.
    #[error("invalid JSON at byte {offset}: expected {expected}")]
    Syntax {
        /// Counted from 0.
        offset: usize,
        /// What would have been valid there.
        expected: &'static str,
    },
    /// It is past a limit.
    #[error("more than the limit of {MAX_VALUES} JSON values or 4 GiB")]
    TooLarge,
}

pub(super) fn scan(text: &str, defers: bool) -> Result<Table, ParseError> {
    u32::try_from(text.len()).map_err(|_| ParseError::TooLarge)?;
    // Kubernetes objects run to about one indexed value in 24 bytes.
    let nodes = Vec::with_capacity((text.len() / 24).clamp(4, 4096));
    let mut scanner = Scanner {
        bytes: text.as_bytes(),
        at: 0,
        values: 0,
        defers,
        table: Table { nodes, ..Table::default() },
    };
    scanner.value::<true>(0)?;
    match scanner.peek() {
        None => Ok(scanner.table),
        Some(_) => Err(scanner.expected("the end of the text")),
    }
}

struct Scanner<'a> {
    bytes: &'a [u8],
    at: usize,
    values: usize,
    defers: bool,
    table: Table,
}

/// A list or object whose closing bracket is still to come.
#[derive(Clone, Copy)]
struct Open {
    node: u32,
    is_object: bool,
}

impl Scanner<'_> {
    /// Scans one whole value that lies `depth` deep. Without `INDEX` it is only checked.
    fn value<const INDEX: bool>(&mut self, depth: usize) -> Result<(), ParseError> {
        let mut open = SmallVec::<[Open; 32]>::new();
        loop {
            let in_object = open.last().is_some_and(|parent| parent.is_object);
            let key = if in_object { self.key::<INDEX>()? } else { Text::Plain(Span::default()) };
            self.values += 1;
            if self.values > MAX_VALUES {
                return Err(ParseError::TooLarge);
            }

            let first = self.peek();
            let start = self.at;
            let shape = match first {
                Some(b'"') => match self.string::<INDEX>()? {
                    Text::Plain(_) => Shape::PlainString,
                    Text::Escaped(slot) => Shape::EscapedString(slot),
                },
                Some(b'{' | b'[') if INDEX && self.is_deferred(key) => self.defer(depth + open.len())?,
                Some(bracket @ (b'{' | b'[')) => {
                    self.at += 1;
                    open.push(Open { node: self.table.nodes.len() as u32, is_object: bracket == b'{' });
                    self.table.depth = self.table.depth.max(depth + open.len());
                    Shape::Array { end: 0 }
                }
                Some(b'-' | b'0'..=b'9') => self.number()?,
                _ => self.word()?,
            };
            if INDEX {
                self.table.nodes.push(Node { key, span: self.span_from(start), shape });
            }

            let just_opened = matches!(shape, Shape::Array { .. });
            if just_opened && !matches!(self.peek(), Some(b'}' | b']')) {
                continue;
            }
            loop {
                let Some(&parent) = open.last() else { return Ok(()) };
                if self.comma_or_close::<INDEX>(parent)? {
                    break;
                }
                open.pop();
            }
        }
    }

    /// Whether another child of `parent` follows. If none does, `parent` is closed.
    #[inline(always)]
    fn comma_or_close<const INDEX: bool>(&mut self, parent: Open) -> Result<bool, ParseError> {
        let more = match (self.peek(), parent.is_object) {
            (Some(b','), _) => true,
            (Some(b'}'), true) | (Some(b']'), false) => false,
            (_, true) => return Err(self.expected("',' or '}'")),
            (_, false) => return Err(self.expected("',' or ']'")),
        };
        self.at += 1;
        if INDEX && !more {
            let end = self.table.nodes.len() as u32;
            let node = &mut self.table.nodes[parent.node as usize];
            node.span.end = self.at as u32;
            node.shape = if parent.is_object { Shape::Object { end } } else { Shape::Array { end } };
        }
        Ok(more)
    }

    #[inline(always)]
    fn is_deferred(&self, key: Text) -> bool {
        matches!(key, Text::Plain(name)
            if self.defers && DEFERRED.contains(&&self.bytes[name.start as usize..name.end as usize]))
    }

    #[inline(never)]
    fn defer(&mut self, depth: usize) -> Result<Shape, ParseError> {
        self.value::<false>(depth)?;
        self.table.deferred += 1;
        Ok(Shape::Deferred(self.table.deferred - 1))
    }

    #[inline(always)]
    fn key<const INDEX: bool>(&mut self) -> Result<Text, ParseError> {
        if self.peek() != Some(b'"') {
            return Err(self.expected("a key in double quotes"));
        }
        let key = self.string::<INDEX>()?;
        if self.peek() != Some(b':') {
            return Err(self.expected("':'"));
        }
        self.at += 1;
        Ok(key)
    }

    #[inline(always)]
    fn string<const INDEX: bool>(&mut self) -> Result<Text, ParseError> {
        let start = self.at;
        self.at = end_of_plain_text(self.bytes, start + 1);
        if self.bytes.get(self.at) == Some(&b'"') {
            let text = Text::Plain(self.span_from(start + 1));
            self.at += 1;
            return Ok(text);
        }
        self.rest_of_escaped_string()?;
        let slot = self.table.escaped.len() as u32;
        if INDEX {
            self.table.escaped.push((self.span_from(start), OnceLock::new()));
        }
        Ok(Text::Escaped(slot))
    }

    #[inline(never)]
    fn rest_of_escaped_string(&mut self) -> Result<(), ParseError> {
        loop {
            let length = match self.bytes.get(self.at..).unwrap_or_default() {
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].into_iter().all(u8::is_ascii_hexdigit) => 6,
                [b'\\', ..] => return Err(self.expected("an escape sequence")),
                [b'"', ..] => break,
                _ => return Err(self.expected("the end of the string")),
            };
            self.at = end_of_plain_text(self.bytes, self.at + length);
        }
        self.at += 1;
        Ok(())
    }

    fn number(&mut self) -> Result<Shape, ParseError> {
        self.take(b"-");
        if !self.take(b"0") {
            self.digits()?;
        }
        if self.take(b".") {
            self.digits()?;
        }
        if self.take(b"eE") {
            self.take(b"+-");
            self.digits()?;
        }
        Ok(Shape::Number)
    }

    fn digits(&mut self) -> Result<(), ParseError> {
        let count = self.bytes[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(self.expected("a digit")) } else { Ok(()) }
    }

    fn word(&mut self) -> Result<Shape, ParseError> {
        let (length, shape) = match self.bytes[self.at..] {
            [b't', b'r', b'u', b'e', ..] => (4, Shape::Bool(true)),
            [b'f', b'a', b'l', b's', b'e', ..] => (5, Shape::Bool(false)),
            [b'n', b'u', b'l', b'l', ..] => (4, Shape::Null),
            _ => return Err(self.expected("a value")),
        };
        self.at += length;
        Ok(shape)
    }

    /// Steps over the next byte if it is one of these.
    #[inline(always)]
    fn take(&mut self, any_of: &[u8]) -> bool {
        let found = self.bytes.get(self.at).is_some_and(|next| any_of.iter().any(|byte| byte == next));
        self.at += usize::from(found);
        found
    }

    /// The next byte that is not white space.
    #[inline(always)]
    fn peek(&mut self) -> Option<u8> {
        loop {
            let byte = *self.bytes.get(self.at)?;
            if byte > b' ' || !matches!(byte, b' ' | b'\n' | b'\r' | b'\t') {
                return Some(byte);
            }
            self.at += 1;
        }
    }

    fn span_from(&self, start: usize) -> Span {
        Span { start: start as u32, end: self.at as u32 }
    }

    #[cold]
    fn expected(&self, expected: &'static str) -> ParseError {
        ParseError::Syntax { offset: self.at, expected }
    }
}

/// The first quote, backslash or control character from `at` on, looking at eight bytes at a time.
#[inline(always)]
fn end_of_plain_text(bytes: &[u8], mut at: usize) -> usize {
    const ONES: u64 = u64::MAX / 255;
    // Sets the top bit of the first byte that is below `bound`. Later bytes may be marked wrongly.
    let below = |word: u64, bound: u8| word.wrapping_sub(ONES * u64::from(bound)) & !word;
    while let Some(chunk) = bytes.get(at..).and_then(<[u8]>::first_chunk) {
        let word = u64::from_le_bytes(*chunk);
        let equal_to = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        let marks = (equal_to(b'"') | equal_to(b'\\') | below(word, b' ')) & (ONES << 7);
        if marks != 0 {
            return at + marks.trailing_zeros() as usize / 8;
        }
        at += 8;
    }
    at + bytes.iter().skip(at).take_while(|byte| !matches!(byte, b'"' | b'\\' | ..b' ')).count()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    #[test]
    fn what_is_not_json_is_refused_with_its_offset() {
        let cases = [
            ("", 0),
            ("{", 1),
            ("[1,]", 3),
            ("[1}", 2),
            ("{]", 1),
            (r#"{"a" 1}"#, 5),
            (r#"{"a":1,}"#, 7),
            ("01", 1),
            ("-", 1),
            ("1.e3", 2),
            ("nul", 0),
            ("\"a\nb\"", 2),
            (r#""\x""#, 1),
            (r#""\u12g4""#, 1),
            (r#""open"#, 5),
            (r#"{"status":{"a":[1,,2]}}"#, 18),
            ("{} {}", 3),
        ];
        for (text, at) in cases {
            let error = Document::parse(text).unwrap_err();
            assert!(matches!(error, ParseError::Syntax { offset, .. } if offset == at), "{text}: {error}");
        }
    }

    #[test]
    fn any_depth_is_scanned_without_recursion() {
        let text = format!(r#"{{"status":{}{}}}"#, "[".repeat(100_000), "]".repeat(100_000));
        let document = Document::parse(text).unwrap();
        assert!(document.root().nests_deeper_than(100_000));
        assert!(!document.root().nests_deeper_than(100_001));
    }

    #[test]
    fn the_number_of_values_is_limited() {
        let list_of = |items: usize| format!("[{}0]", "0,".repeat(items - 1));
        assert!(Document::parse(list_of(MAX_VALUES - 1)).is_ok());
        assert_eq!(Document::parse(list_of(MAX_VALUES)).unwrap_err(), ParseError::TooLarge);
    }
}
