//! Where each value of a JSON text lies.

use std::sync::OnceLock;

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

pub(super) type Escaped = (Span, OnceLock<Box<str>>);

#[derive(Default)]
pub(super) struct Table {
    pub nodes: Vec<Node>,
    /// Strings with escapes, quotes included, and their text once somebody has asked for it.
    pub escaped: Vec<Escaped>,
    /// How many values are [`Shape::Deferred`].
    pub deferred: u32,
    /// The deepest nesting of lists and objects, deferred ones included.
    pub depth: usize,
}

impl Table {
    pub(super) fn of_null() -> Self {
        let null = Node { key: Text::Plain(Span::default()), span: Span::default(), shape: Shape::Null };
        Self { nodes: vec![null], ..Self::default() }
    }
}
