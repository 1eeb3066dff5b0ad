//! One document as a tree that knows where its nodes are written.
//!
//! An alias is a reference and each node knows its expanded size, so a bomb is weighed without being set off.

mod builder;

use std::ops::Range;

pub use builder::Builder;

use super::scalar::Scalar;
use crate::engine::MAX_DEPTH;
use crate::field::Segment;

/// How many times as large as its text aliases may make a document. The limit on a file alone would let each of
/// many tiny files take that much memory. kubectl has a like limit, of 100 times as many nodes.
pub const MAX_GROWTH: usize = 256;

/// The index of a node. The same text always gives the same ids.
pub type NodeId = u32;

/// Something wrong at a byte of the file.
#[derive(Debug)]
pub struct Fault {
    pub at: usize,
    pub cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub enum Cause {
    #[error("{0}")]
    Other(String),
    #[error("this is a template, which must be rendered first, as in: helm template . | fieldgate check -")]
    Template,
    #[error("with its aliases expanded, the file is larger than the limit of {} MiB", super::MAX_FILE_BYTES >> 20)]
    Expansion,
    #[error("aliases may make a document at most {MAX_GROWTH} times as large as it is written")]
    Growth,
    #[error("lists and objects may be nested at most {MAX_DEPTH} deep")]
    Nesting,
}

impl Fault {
    pub fn new(at: usize, message: impl Into<String>) -> Self {
        Self { at, cause: Cause::Other(message.into()) }
    }
}

/// Half the size of a `Range<usize>`. Files are far smaller than 4 GiB.
#[derive(Clone, Copy, Default)]
pub struct Span(u32, u32);

impl Span {
    fn of(range: Range<usize>) -> Self {
        Self(range.start as u32, range.end as u32)
    }

    fn range(self) -> Range<usize> {
        self.0 as usize..self.1 as usize
    }
}

#[derive(Clone, Copy)]
pub enum Shape {
    /// JSON text in [`Tree::scalars`].
    Scalar(Span),
    /// The same, where it names a member.
    Key(Span),
    /// The key `<<`.
    Merge,
    /// Entries in [`Tree::entries`].
    List(Span),
    /// The same, sorted by key as kubectl sends them.
    Map(Span),
    Alias(NodeId),
}

#[derive(Clone, Copy)]
pub struct Node {
    written: Span,
    pub shape: Shape,
    /// Whether it is laid out by indentation, and so has no one place of its own.
    pub is_block: bool,
    height: u16,
    /// The length of its JSON, which saturates.
    bytes: u32,
}

impl Node {
    /// Its bytes in the file.
    pub fn written(&self) -> Range<usize> {
        self.written.range()
    }
}

/// A value, and its key if it is in a map.
#[derive(Clone, Copy)]
pub struct Entry {
    pub key: Option<NodeId>,
    pub value: NodeId,
}

#[derive(Default)]
pub struct Tree {
    /// In the order of the text, so the root is first.
    pub nodes: Vec<Node>,
    entries: Vec<Entry>,
    scalars: String,
    /// Why kubectl would refuse the document, though it is well-formed YAML.
    pub refusal: Option<Fault>,
    /// What kubectl would drop from it.
    pub losses: Vec<Fault>,
}

impl Tree {
    pub const ROOT: NodeId = 0;

    pub fn node(&self, id: NodeId) -> &Node {
        &self.nodes[id as usize]
    }

    /// The shape, seen through an alias.
    pub fn shape(&self, id: NodeId) -> Shape {
        match self.node(id).shape {
            Shape::Alias(target) => self.node(target).shape,
            shape => shape,
        }
    }

    /// The length of a node's JSON.
    pub fn bytes(&self, id: NodeId) -> usize {
        self.node(id).bytes as usize
    }

    /// A scalar's JSON, or `""`.
    pub fn scalar(&self, id: NodeId) -> &str {
        match self.shape(id) {
            Shape::Scalar(text) | Shape::Key(text) => &self.scalars[text.range()],
            _ => "",
        }
    }

    /// A string's JSON without its quotes.
    pub fn string(&self, id: NodeId) -> Option<&str> {
        self.scalar(id).strip_prefix('"')?.strip_suffix('"')
    }

    pub fn items(&self, id: NodeId) -> Option<&[Entry]> {
        if let Shape::List(entries) = self.shape(id) { Some(&self.entries[entries.range()]) } else { None }
    }

    pub fn members(&self, id: NodeId) -> Option<&[Entry]> {
        if let Shape::Map(entries) = self.shape(id) { Some(&self.entries[entries.range()]) } else { None }
    }

    /// The value of a member whose name needs no escapes.
    pub fn get(&self, id: NodeId, name: &str) -> Option<NodeId> {
        self.member(id, name).map(|entry| entry.value)
    }

    pub fn step(&self, id: NodeId, segment: &Segment) -> Option<Entry> {
        match segment {
            Segment::Index(index) => self.items(id)?.get(*index).copied(),
            Segment::Field(name) | Segment::Key(name) => {
                let mut quoted = String::new();
                Scalar::String(name).write_json(&mut quoted);
                self.member(id, &quoted[1..quoted.len() - 1])
            }
        }
    }

    fn member(&self, id: NodeId, escaped_name: &str) -> Option<Entry> {
        let members = self.members(id)?;
        Some(members[members.binary_search_by_key(&escaped_name, |entry| self.name(entry)).ok()?])
    }

    fn name(&self, entry: &Entry) -> &str {
        entry.key.and_then(|key| self.string(key)).unwrap_or_default()
    }

    pub fn write_json(&self, id: NodeId, out: &mut String) {
        let (entries, [open, close]) = match self.shape(id) {
            Shape::List(entries) => (entries, ['[', ']']),
            Shape::Map(entries) => (entries, ['{', '}']),
            _ => return out.push_str(self.scalar(id)),
        };
        out.push(open);
        for (position, entry) in self.entries[entries.range()].iter().enumerate() {
            if position > 0 {
                out.push(',');
            }
            if let Some(key) = entry.key {
                out.extend([self.scalar(key), ":"]);
            }
            self.write_json(entry.value, out);
        }
        out.push(close);
    }
}
