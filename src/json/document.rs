//! The text of a JSON document, and the table of its values.

use std::fmt;
use std::sync::OnceLock;

use bytestring::ByteString;

use super::Value;
use super::scan::{self, ParseError};

/// A range of bytes in the text.
#[derive(Clone, Copy, Default)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

/// A string: its bytes between the quotes, or its place in [`Table::escaped`].
#[derive(Clone, Copy)]
pub(super) enum Text {
    Plain(Span),
    Escaped(u32),
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Null,
    Bool(bool),
    Number,
    PlainString,
    EscapedString(u32),
    /// The children follow the node, up to the node `end`.
    Array {
        end: u32,
    },
    Object {
        end: u32,
    },
    /// A list or object that is known to be well formed, and is indexed when first read.
    Deferred(u32),
}

/// One value. Nodes are in the order of the text.
#[derive(Clone, Copy)]
pub(super) struct Node {
    /// The name under which an object holds this value; empty elsewhere.
    pub key: Text,
    pub span: Span,
    pub shape: Shape,
}

type Escaped = (Span, OnceLock<Box<str>>);

#[derive(Default)]
pub(super) struct Table {
    pub nodes: Vec<Node>,
    /// Strings with escapes, quotes included, and their text once somebody has asked for it.
    pub escaped: Vec<Escaped>,
    pub deferred: Vec<OnceLock<Box<Document>>>,
    /// The deepest nesting of lists and objects, deferred ones included.
    pub depth: usize,
}

/// A well-formed JSON text. It shares its bytes with whatever it was parsed from.
pub struct Document {
    text: ByteString,
    pub(super) table: Table,
}

impl Document {
    /// Checks and indexes `text`.
    pub fn parse(text: impl Into<ByteString>) -> Result<Self, ParseError> {
        let text = text.into();
        Ok(Self { table: scan::scan(&text, true)?, text })
    }

    /// The top-level value.
    pub fn root(&self) -> Value<'_> {
        Value::at(self, 0)
    }

    /// The memory that it takes beside its text.
    pub fn index_bytes(&self) -> usize {
        self.table.nodes.capacity() * size_of::<Node>() + self.table.escaped.capacity() * size_of::<Escaped>()
    }

    /// About the most that [`index_bytes`](Self::index_bytes) can be for a text of this length.
    pub fn max_index_bytes(length: usize) -> usize {
        (length / 2 + 1).min(scan::MAX_VALUES) * size_of::<Node>()
    }

    pub(super) fn slice(&self, span: Span) -> &str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    pub(super) fn text(&self, text: Text) -> &str {
        match text {
            Text::Plain(span) => self.slice(span),
            Text::Escaped(slot) => self.unescaped(slot),
        }
    }

    #[cold]
    fn unescaped(&self, slot: u32) -> &str {
        let (span, decoded) = &self.table.escaped[slot as usize];
        let literal = self.slice(*span);
        // Only half a surrogate pair fails, which is no character: its escape then stands for itself.
        decoded.get_or_init(|| {
            serde_json::from_str(literal).unwrap_or_else(|_| literal[1..literal.len() - 1].into())
        })
    }

    #[cold]
    pub(super) fn expand(&self, slot: u32, span: Span) -> &Self {
        self.table.deferred[slot as usize].get_or_init(|| {
            let text = self.text.slice_ref(self.slice(span));
            // The first scan has checked these bytes and counted their values, so this one succeeds.
            let table = scan::scan(&text, false).unwrap_or_else(|_| Table::of_null());
            Box::new(Self { text, table })
        })
    }
}

impl Table {
    fn of_null() -> Self {
        let null = Node { key: Text::Plain(Span::default()), span: Span::default(), shape: Shape::Null };
        Self { nodes: vec![null], ..Self::default() }
    }
}

/// Leaves the text out, as it may hold a secret.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Document({} bytes)", self.text.len())
    }
}
