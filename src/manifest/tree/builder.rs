//! Puts a tree together, and settles repeated keys and merge keys as kubectl does.

use std::ops::Range;

use super::{Cause, Entry, Fault, Node, NodeId, Shape, Span, Tree};
use crate::engine::MAX_DEPTH;
use crate::field::text::Printable;
use crate::manifest::MAX_FILE_BYTES;
use crate::manifest::scalar::Scalar;

/// Bounds the recursion that writes a tree out. It leaves room for lists and for kinds that no rule reads.
const MAX_NESTING: usize = 2 * MAX_DEPTH;

/// Merge keys and aliases as keys make copies, which is the one way that a tree can outgrow its text.
const MAX_COPIED_ENTRIES: usize = 1 << 22;

const MAX_SHOWN_KEY: usize = 64;

/// A list or map whose end is still to come.
struct Open {
    node: NodeId,
    is_map: bool,
    /// Where its entries start in [`Builder::pending`].
    first: usize,
    key: Option<NodeId>,
}

/// Takes the nodes of a document in the order of the text.
#[derive(Default)]
pub struct Builder {
    tree: Tree,
    open: Vec<Open>,
    /// Each with whether a merge key brought it.
    pending: Vec<(Entry, bool)>,
    copied_entries: usize,
}

impl Builder {
    /// A builder with room for a typical document of this many bytes.
    pub fn for_length(bytes: usize) -> Self {
        let tree = Tree {
            nodes: Vec::with_capacity(bytes / 8),
            entries: Vec::with_capacity(bytes / 16),
            scalars: String::with_capacity(bytes),
            ..Tree::default()
        };
        Self { tree, ..Self::default() }
    }

    pub fn finish(self) -> Tree {
        self.tree
    }

    pub fn expects_key(&self) -> bool {
        self.open.last().is_some_and(|parent| parent.is_map && parent.key.is_none())
    }

    pub fn is_in_brackets(&self) -> bool {
        self.open.last().is_some_and(|parent| !self.tree.node(parent.node).is_block)
    }

    pub fn refuse(&mut self, at: usize, message: &str) {
        self.tree.refusal.get_or_insert_with(|| Fault::new(at, message));
    }

    /// Notes a `{{`, which explains whatever else is wrong.
    pub fn refuse_template(&mut self, at: usize) {
        self.tree.refusal.take_if(|fault| !matches!(fault.cause, Cause::Template));
        self.tree.refusal.get_or_insert(Fault { at, cause: Cause::Template });
    }

    /// A syntax error after a `{{` is blamed on that.
    pub fn explain(&mut self, error: Fault) -> Fault {
        self.tree.refusal.take_if(|fault| matches!(fault.cause, Cause::Template)).unwrap_or(error)
    }

    pub fn lose(&mut self, at: usize, message: impl Into<String>) {
        self.tree.losses.push(Fault::new(at, message));
    }

    pub fn scalar(
        &mut self,
        scalar: Scalar<'_>,
        written: Range<usize>,
        is_block: bool,
    ) -> Result<NodeId, Fault> {
        let start = self.tree.scalars.len();
        let is_key = self.expects_key();
        match scalar {
            Scalar::Null if is_key => self.refuse(written.start, "a key may not be null"),
            _ if is_key => {
                Scalar::String(&scalar.as_key().unwrap_or_default()).write_json(&mut self.tree.scalars)
            }
            Scalar::Float(number) if !number.is_finite() => {
                self.refuse(
                    written.start,
                    "JSON has no infinity and no NaN; quote the value if it is a string",
                );
            }
            _ => scalar.write_json(&mut self.tree.scalars),
        }
        let text = start..self.tree.scalars.len();
        let bytes = text.len() as u32;
        let shape = if is_key { Shape::Key(Span::of(text)) } else { Shape::Scalar(Span::of(text)) };
        self.leaf(Node { written: Span::of(written), shape, is_block, height: 0, bytes })
    }

    pub fn merge_key(&mut self, written: Range<usize>) -> Result<NodeId, Fault> {
        self.leaf(Node {
            written: Span::of(written),
            shape: Shape::Merge,
            is_block: false,
            height: 0,
            bytes: 0,
        })
    }

    pub fn alias(&mut self, target: NodeId, written: Range<usize>) -> Result<NodeId, Fault> {
        if self.open.iter().any(|open| open.node == target) {
            return Err(Fault::new(written.start, "an alias may not be inside the value that it names"));
        }
        if self.expects_key() && matches!(self.tree.shape(target), Shape::Scalar(_) | Shape::Key(_)) {
            let json = self.tree.scalar(target);
            self.copied_entries += json.len() / size_of::<Entry>();
            let name = serde_json::from_str(json).unwrap_or_else(|_| json.to_owned());
            self.check_copies(written.start)?;
            return self.scalar(Scalar::String(&name), written, false);
        }
        let shape = Shape::Alias(target);
        self.leaf(Node { written: Span::of(written), shape, is_block: false, ..*self.tree.node(target) })
    }

    pub fn open(&mut self, is_map: bool, at: usize, is_block: bool) -> Result<NodeId, Fault> {
        if self.open.len() >= MAX_NESTING {
            return Err(Fault { at, cause: Cause::Nesting });
        }
        let shape = Shape::List(Span::default());
        let node = self.push(Node { written: Span::of(at..at), shape, is_block, height: 0, bytes: 0 });
        self.open.push(Open { node, is_map, first: self.pending.len(), key: None });
        Ok(node)
    }

    pub fn close(&mut self, end: usize) -> Result<(), Fault> {
        let Some(Open { node: id, is_map, first, .. }) = self.open.pop() else { return Ok(()) };
        let start = self.tree.entries.len();
        if is_map {
            self.keep_last_of_each_key(first);
        } else {
            self.tree.entries.extend(self.pending[first..].iter().map(|(entry, _)| entry));
        }
        self.pending.truncate(first);

        let entries = start..self.tree.entries.len();
        let children = self.tree.entries[entries.clone()]
            .iter()
            .flat_map(|entry| entry.key.into_iter().chain([entry.value]));
        let (height, bytes) =
            children.map(|child| self.tree.node(child)).fold((1, 2_u32), |(height, bytes), it| {
                (height.max(it.height + 1), bytes.saturating_add(it.bytes).saturating_add(1))
            });
        let node = &mut self.tree.nodes[id as usize];
        node.shape = if is_map { Shape::Map(Span::of(entries)) } else { Shape::List(Span::of(entries)) };
        (node.written.1, node.height, node.bytes) = (end as u32, height, bytes);
        let at = node.written().start;
        if usize::from(height) > MAX_NESTING {
            return Err(Fault { at, cause: Cause::Nesting });
        }
        if bytes as usize > MAX_FILE_BYTES {
            return Err(Fault { at, cause: Cause::Expansion });
        }
        self.attach(id)
    }

    fn keep_last_of_each_key(&mut self, first: usize) {
        let (tree, members) = (&mut self.tree, &mut self.pending[first..]);
        members.sort_by(|(a, _), (b, _)| tree.name(a).cmp(tree.name(b)));
        for (position, (entry, is_merged)) in members.iter().enumerate() {
            match members.get(position + 1).filter(|(next, _)| tree.name(next) == tree.name(entry)) {
                None => tree.entries.push(*entry),
                Some(_) if *is_merged => {}
                Some((next, next_is_merged)) => {
                    let name = Printable::new(tree.name(entry), MAX_SHOWN_KEY);
                    let (blamed, message) = if *next_is_merged {
                        (
                            entry,
                            format!(
                                "kubectl lets a later `<<` replace the key \"{name}\"; put the `<<` first"
                            ),
                        )
                    } else {
                        (
                            next,
                            format!(
                                "the key \"{name}\" is given again, and kubectl keeps only the last value"
                            ),
                        )
                    };
                    let at = tree.node(blamed.key.unwrap_or(blamed.value)).written().start;
                    tree.losses.push(Fault::new(at, message));
                }
            }
        }
    }

    fn push(&mut self, node: Node) -> NodeId {
        self.tree.nodes.push(node);
        (self.tree.nodes.len() - 1) as NodeId
    }

    fn leaf(&mut self, node: Node) -> Result<NodeId, Fault> {
        let id = self.push(node);
        self.attach(id).map(|()| id)
    }

    /// Hands a finished node to its parent.
    fn attach(&mut self, id: NodeId) -> Result<(), Fault> {
        let Some(parent) = self.open.last_mut() else { return Ok(()) };
        match parent.key.take() {
            None if parent.is_map => {
                parent.key = Some(id);
                if !matches!(self.tree.node(id).shape, Shape::Key(_) | Shape::Merge) {
                    self.refuse(self.tree.node(id).written().start, "a key may not be a list or a map");
                }
            }
            Some(key) if matches!(self.tree.node(key).shape, Shape::Merge) => return self.merge(id),
            key => self.pending.push((Entry { key, value: id }, false)),
        }
        Ok(())
    }

    /// Takes in the members of a map, or of a list of maps of which the first wins.
    fn merge(&mut self, id: NodeId) -> Result<(), Fault> {
        let at = self.tree.node(id).written().start;
        let maps =
            self.tree.items(id).map_or(vec![id], |items| items.iter().map(|item| item.value).collect());
        for map in maps.into_iter().rev() {
            self.copied_entries += 1 + self.tree.members(map).map_or(0, <[Entry]>::len);
            self.check_copies(at)?;
            match self.tree.members(map) {
                Some(members) => self.pending.extend(members.iter().map(|entry| (*entry, true))),
                None => self.refuse(at, "`<<` takes a map or a list of maps"),
            }
        }
        Ok(())
    }

    fn check_copies(&self, at: usize) -> Result<(), Fault> {
        if self.copied_entries > MAX_COPIED_ENTRIES {
            Err(Fault { at, cause: Cause::Expansion })
        } else {
            Ok(())
        }
    }
}
