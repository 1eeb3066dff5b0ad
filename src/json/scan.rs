//! One pass over a JSON text that checks it and notes where each value is.

use std::sync::OnceLock;

use smallvec::SmallVec;

use super::marks::{Marks, end_of_plain_text};
use super::table::{KeyFilter, Node, Shape, Span, Table, Text};

/// Bounds the table to 56 MiB. Two objects of the 1.5 MiB that etcd stores cannot reach it.
pub const MAX_VALUES: usize = 1 << 21;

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
    let mut scanner = Scanner { values: 0, defers, table: Table { nodes, ..Table::default() } };
    let mut end = scanner.value::<true>(Cursor { bytes: text.as_bytes(), at: 0 }, 0)?;
    match end.peek() {
        None => Ok(scanner.table),
        Some(_) => Err(end.expected("the end of the text")),
    }
}

struct Scanner {
    values: usize,
    defers: bool,
    table: Table,
}

/// A list or object whose closing bracket is still to come.
#[derive(Clone, Copy)]
struct Open {
    node: u32,
    is_object: bool,
    keys: KeyFilter,
}

impl Scanner {
    /// Scans one whole value that lies `depth` deep, and returns its end. Without `INDEX` it is only checked.
    fn value<'a, const INDEX: bool>(
        &mut self,
        mut text: Cursor<'a>,
        depth: usize,
    ) -> Result<Cursor<'a>, ParseError> {
        let (mut parent, mut ancestors) = (None::<Open>, SmallVec::<[Option<Open>; 32]>::new());
        loop {
            let key = match &mut parent {
                Some(Open { is_object: true, keys, .. }) => self.key::<INDEX>(&mut text, keys)?,
                _ => Text::EMPTY,
            };
            self.values += 1;
            if self.values > MAX_VALUES {
                return Err(ParseError::TooLarge);
            }

            let first = text.peek();
            let (start, node) = (text.at, self.table.nodes.len() as u32);
            let mut has_children = false;
            let shape = match first {
                Some(b'"') => match self.string::<INDEX>(&mut text)? {
                    Text::Plain { .. } => Shape::PlainString,
                    Text::Escaped(slot) => Shape::EscapedString(slot),
                },
                Some(b'{' | b'[') if INDEX && self.is_deferred(key, text.bytes) => {
                    text = self.defer(text, depth + ancestors.len())?;
                    Shape::Deferred(self.table.deferred - 1)
                }
                Some(bracket @ (b'{' | b'[')) => {
                    let (is_object, keys) = (bracket == b'{', KeyFilter::NO_KEY);
                    self.table.depth = self.table.depth.max(depth + ancestors.len() + 1);
                    text.at += 1;
                    has_children = text.peek() != Some(if is_object { b'}' } else { b']' });
                    if has_children {
                        ancestors.push(parent.replace(Open { node, is_object, keys }));
                    } else {
                        text.at += 1;
                    }
                    if is_object { Shape::Object(keys) } else { Shape::Array }
                }
                Some(b'-' | b'0'..=b'9') => text.number()?,
                _ => text.word()?,
            };
            if INDEX {
                self.table.nodes.push(Node { key, span: text.span_from(start), shape, next: node + 1 });
            }

            if has_children {
                continue;
            }
            loop {
                let Some(open) = parent else { return Ok(text) };
                if self.comma_or_close::<INDEX>(&mut text, open)? {
                    break;
                }
                parent = ancestors.pop().flatten();
            }
        }
    }

    /// Whether another child of `parent` follows. If none does, `parent` is closed.
    #[inline(always)]
    fn comma_or_close<const INDEX: bool>(
        &mut self,
        text: &mut Cursor<'_>,
        parent: Open,
    ) -> Result<bool, ParseError> {
        let more = match (text.peek(), parent.is_object) {
            (Some(b','), _) => true,
            (Some(b'}'), true) | (Some(b']'), false) => false,
            (_, true) => return Err(text.expected("',' or '}'")),
            (_, false) => return Err(text.expected("',' or ']'")),
        };
        text.at += 1;
        if INDEX && !more {
            let next = self.table.nodes.len() as u32;
            let node = &mut self.table.nodes[parent.node as usize];
            (node.span.end, node.next) = (text.at as u32, next);
            if parent.is_object {
                node.shape = Shape::Object(parent.keys);
            }
        }
        Ok(more)
    }

    /// Whether it is a member that is often large, and seldom read by a rule.
    #[inline(always)]
    fn is_deferred(&self, key: Text, bytes: &[u8]) -> bool {
        self.defers && matches!(key.plain_bytes(bytes), Some(b"managedFields" | b"status"))
    }

    #[inline(never)]
    fn defer<'a>(&mut self, text: Cursor<'a>, depth: usize) -> Result<Cursor<'a>, ParseError> {
        self.table.deferred += 1;
        self.value::<false>(text, depth)
    }

    /// Scans a key with its colon, and adds it to the `keys` of its object.
    #[inline(always)]
    fn key<const INDEX: bool>(
        &mut self,
        text: &mut Cursor<'_>,
        keys: &mut KeyFilter,
    ) -> Result<Text, ParseError> {
        if !text.is_at(b'"') {
            return Err(text.expected("a key in double quotes"));
        }
        let key = self.string::<INDEX>(text)?;
        if !text.is_at(b':') {
            return Err(text.expected("':'"));
        }
        text.at += 1;
        if INDEX {
            *keys = key.plain_bytes(text.bytes).map_or(KeyFilter::ANY_KEY, |key| keys.with(key));
        }
        Ok(key)
    }

    #[inline(always)]
    fn string<const INDEX: bool>(&mut self, text: &mut Cursor<'_>) -> Result<Text, ParseError> {
        let quote = text.at;
        text.at = end_of_plain_text(text.bytes, quote + 1);
        if text.bytes.get(text.at) == Some(&b'"') {
            text.at += 1;
            return Ok(Text::after(quote, text.at - 1));
        }
        text.at = text.end_of_escaped_string()?;
        let slot = self.table.escaped.len() as u32;
        if INDEX {
            self.table.escaped.push((text.span_from(quote), OnceLock::new()));
        }
        Ok(Text::Escaped(slot))
    }
}

/// A position in the text. It is passed by value to what is not inlined, so that it can stay in registers.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    bytes: &'a [u8],
    at: usize,
}

impl Cursor<'_> {
    /// Moves to the next byte that is not white space.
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

    /// Whether [`peek`](Self::peek) gives this byte. An API server writes no white space.
    #[inline(always)]
    fn is_at(&mut self, byte: u8) -> bool {
        self.bytes.get(self.at) == Some(&byte) || self.peek() == Some(byte)
    }

    /// Where a string ends, from within it.
    #[inline(never)]
    fn end_of_escaped_string(mut self) -> Result<usize, ParseError> {
        loop {
            let length = match self.bytes.get(self.at..).unwrap_or_default() {
                [b'\\', b'"' | b'\\' | b'/' | b'b' | b'f' | b'n' | b'r' | b't', ..] => 2,
                [b'\\', b'u', a, b, c, d, ..] if [a, b, c, d].into_iter().all(u8::is_ascii_hexdigit) => 6,
                [b'\\', ..] => return Err(self.expected("an escape sequence")),
                [b'"', ..] => return Ok(self.at + 1),
                _ => return Err(self.expected("the end of the string")),
            };
            self.at += length;
            // The JSON in kubectl's annotation has an escaped quote every few bytes.
            while Marks::at(self.bytes, self.at).is_some_and(Marks::are_only_escaped_quotes) {
                self.at += Marks::WIDTH;
            }
            self.at = end_of_plain_text(self.bytes, self.at);
        }
    }

    #[inline(always)]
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

    #[inline(always)]
    fn digits(&mut self) -> Result<(), ParseError> {
        let count = self.bytes[self.at..].iter().take_while(|byte| byte.is_ascii_digit()).count();
        self.at += count;
        if count == 0 { Err(self.expected("a digit")) } else { Ok(()) }
    }

    #[inline(always)]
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

    fn span_from(self, start: usize) -> Span {
        Span { start: start as u32, end: self.at as u32 }
    }

    fn expected(self, expected: &'static str) -> ParseError {
        ParseError::Syntax { offset: self.at, expected }
    }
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
    fn a_string_ends_at_its_first_bare_quote_wherever_the_escapes_fall() {
        for escapes in [r#"\"a\"\""#, r#"\\\""#, r#"\"\\"#, r#"\"\u0022"#] {
            for padding in 0..2 * Marks::WIDTH {
                let inside = format!("{escapes}{}{}", "x".repeat(padding), escapes.repeat(5));
                let text = format!(r#"["{inside}","\"\"\"\"\"\"\"\"\"\""]"#);
                let document = Document::parse(text.clone()).unwrap();
                let ours: Vec<_> = document.root().items().map(|item| item.as_str().unwrap()).collect();
                assert_eq!(ours, serde_json::from_str::<Vec<String>>(&text).unwrap());
                assert!(Document::parse(text.replacen('x', "\n", 1)).is_err() || padding == 0, "{text}");
            }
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
