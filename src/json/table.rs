//! Where each value of a JSON text lies.

use std::num::NonZeroU32;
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
    /// It starts after a quote, and so never at 0, which keeps a node small.
    Plain {
        start: NonZeroU32,
        length: u32,
    },
    Escaped(u32),
}

impl Text {
    /// Its bytes in the whole text, unless it has escapes.
    #[inline(always)]
    pub(super) fn plain_bytes(self, whole: &[u8]) -> Option<&[u8]> {
        let Self::Plain { start, length } = self else { return None };
        let start = start.get() as usize;
        whole.get(start..start + length as usize)
    }

    pub(super) const EMPTY: Self = Self::Plain { start: NonZeroU32::MIN, length: 0 };

    /// What follows the quote at `quote`, up to `end`.
    pub(super) fn after(quote: usize, end: usize) -> Self {
        Self::Plain { start: NonZeroU32::MIN.saturating_add(quote as u32), length: (end - quote - 1) as u32 }
    }
}

/// One bit for each key of an object. Most fields that rules ask for are absent, which this tells without a search.
#[derive(Clone, Copy)]
pub(super) struct KeyFilter(u32);

impl KeyFilter {
    pub(super) const NO_KEY: Self = Self(0);
    pub(super) const ANY_KEY: Self = Self(u32::MAX);

    pub(super) fn with(self, key: &[u8]) -> Self {
        Self(self.0 | Self::bit(key))
    }

    pub(super) fn may_hold(self, key: &str) -> bool {
        self.0 & Self::bit(key.as_bytes()) != 0
    }

    fn bit(key: &[u8]) -> u32 {
        let first = key.first().copied().unwrap_or_default();
        1 << ((key.len() + usize::from(first)) % 32)
    }
}

#[derive(Clone, Copy)]
pub(super) enum Shape {
    Null,
    Bool(bool),
    Number,
    PlainString,
    EscapedString(u32),
    Array,
    Object(KeyFilter),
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
    /// The node that follows this one and all that lies in it.
    pub next: u32,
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
        let null = Node { key: Text::EMPTY, span: Span::default(), shape: Shape::Null, next: 1 };
        Self { nodes: vec![null], ..Self::default() }
    }
}
