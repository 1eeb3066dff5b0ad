//! An object, and the way back from its fields to the file.

use std::ops::Range;
use std::sync::Arc;

use super::excerpt::{self, Excerpt, Token};
use super::part::Part;
use super::tree::{Entry, NodeId, Shape, Tree};
use super::{Position, Problem, Source};
use crate::engine::Kind;
use crate::field::{Path, Segment};
use crate::json::{Document, Draft, ParseError, Value};

type Locate = dyn Fn(&Path) -> Option<Range<usize>> + Send + Sync;

/// One object of a file. It is cheap to clone.
#[derive(Clone)]
pub struct Object {
    /// The JSON that kubectl would send.
    pub document: Arc<Document>,
    origin: Origin,
}

#[derive(Clone)]
enum Origin {
    /// YAML or JSON. A payload is only the `spec` of its object.
    Written {
        part: Arc<Part>,
        node: NodeId,
        is_payload: bool,
    },
    Translated {
        source: Arc<Source>,
        locate: Arc<Locate>,
    },
}

impl Object {
    pub(super) fn written(document: Document, part: Arc<Part>, node: NodeId) -> Self {
        Self { document: Arc::new(document), origin: Origin::Written { part, node, is_payload: false } }
    }

    /// The object that a file in another format amounts to.
    pub fn translated(document: Document, source: Arc<Source>, locate: Box<Locate>) -> Self {
        Self { document: Arc::new(document), origin: Origin::Translated { source, locate: locate.into() } }
    }

    /// A nameless object of this kind, whose `spec` is this document.
    pub fn as_payload_of(&self, kind: &Kind<'_>) -> Result<Self, ParseError> {
        let object = Draft::object([
            ("apiVersion", kind.api_version().into()),
            ("kind", kind.name.as_ref().into()),
            ("metadata", Draft::EMPTY),
            ("spec", self.root().into()),
        ]);
        let mut origin = self.origin.clone();
        if let Origin::Written { is_payload, .. } = &mut origin {
            *is_payload = true;
        }
        Ok(Self { document: Arc::new(object.to_document()?), origin })
    }

    /// The whole object.
    pub fn root(&self) -> Value<'_> {
        self.document.root()
    }

    /// Its group, version and kind.
    pub fn kind(&self) -> Kind<'_> {
        Kind::of(self.root())
    }

    /// Whether kubectl could apply it as it is written.
    pub fn is_manifest(&self) -> bool {
        matches!(self.origin, Origin::Written { is_payload: false, .. })
    }

    /// Whether it is written in JSON.
    pub fn is_json(&self) -> bool {
        matches!(&self.origin, Origin::Written { part, .. } if part.is_json)
    }

    /// Its file.
    pub fn source(&self) -> &Arc<Source> {
        match &self.origin {
            Origin::Written { part, .. } => &part.source,
            Origin::Translated { source, .. } => source,
        }
    }

    /// The template in Helm's `# Source:` line.
    pub fn template(&self) -> Option<&str> {
        match &self.origin {
            Origin::Written { part, .. } => part.template(),
            Origin::Translated { .. } => None,
        }
    }

    /// A field's path as the file has it.
    pub fn path_in_file(&self, field: &Path) -> Path {
        let is_payload = matches!(self.origin, Origin::Written { is_payload: true, .. });
        field.segments().iter().skip(usize::from(is_payload)).cloned().collect()
    }

    /// The bytes of a field's value. For a value of several lines they are those of its key, and for an absent
    /// field those of the key of its nearest written ancestor.
    pub fn locate(&self, field: &Path) -> Range<usize> {
        match &self.origin {
            Origin::Translated { locate, .. } => locate(field).unwrap_or_default(),
            Origin::Written { .. } => {
                self.find(field).map(|(tree, id, _)| tree.node(id).written()).unwrap_or_default()
            }
        }
    }

    /// The line and column of [`locate`](Self::locate).
    pub fn position(&self, field: &Path) -> Position {
        self.source().position(self.locate(field).start)
    }

    /// A problem at a field.
    pub fn problem(&self, field: &Path, message: impl Into<String>) -> Problem {
        self.source().problem_at(self.locate(field).start, message)
    }

    /// The line of a field. It shows no value but the field's own, and that only if `shows_value`.
    pub fn excerpt(&self, field: &Path, shows_value: bool) -> Excerpt {
        let text = self.source().text();
        let Some((tree, target, is_written)) = self.find(field) else {
            return excerpt::of_unknown_syntax(text, self.locate(field), shows_value);
        };
        let id = target as usize;
        let nearby = id.saturating_sub(excerpt::REACH)..(id + excerpt::REACH).min(tree.nodes.len());
        let tokens = nearby.filter_map(|index| {
            let node = &tree.nodes[index];
            let is_shown = match node.shape {
                Shape::List(_) | Shape::Map(_) => return None,
                // In `{password:hunter2}` the space is missing, which makes all of it a key.
                Shape::Key(_) => text[node.written().end..].trim_start_matches(' ').starts_with(':'),
                Shape::Merge | Shape::Alias(_) => true,
                Shape::Scalar(_) => index == id && shows_value && is_written && !node.is_block,
            };
            Some(Token { range: node.written(), is_shown })
        });
        excerpt::of_tokens(text, tree.node(target).written(), tokens)
    }

    /// The string that the file has at a field.
    pub fn string_at(&self, field: &Path) -> Option<String> {
        let (tree, entry, is_written) = self.walk(field)?;
        if is_written { serde_json::from_str(tree.scalar(entry.value)).ok() } else { None }
    }

    /// The node that stands for a field, and whether the field itself is written.
    fn find(&self, field: &Path) -> Option<(&Tree, NodeId, bool)> {
        let (tree, entry, is_written) = self.walk(field)?;
        let value = tree.node(entry.value);
        let is_inline = is_written && !value.is_block && !value.written().is_empty();
        let is_one_line = || !self.source().text()[value.written()].contains('\n');
        let id = match (entry.key, value.shape) {
            (Some(_), Shape::List(_) | Shape::Map(_)) if is_inline => entry.value,
            (Some(key), _) if !(is_inline && is_one_line()) => key,
            // An item of a list has no key, so its own first one stands for it.
            (None, Shape::Map(_)) if value.is_block => entry.value + 1,
            _ => entry.value,
        };
        Some((tree, id, is_written))
    }

    /// Where a Secret's `stringData` has what the API server moves to this field of its `data`.
    fn in_string_data(&self, field: &Path) -> Option<Path> {
        let (first, rest) = field.segments().split_first()?;
        if first.name() != Some("data") || self.kind() != Kind::SECRET {
            return None;
        }
        let string_data = self.root().get("stringData")?;
        let is_there = match rest.first() {
            Some(key) => string_data.get(key.name()?).is_some(),
            None => self.root().get("data").is_none(),
        };
        is_there.then(|| [Segment::Field("stringData".to_owned())].into_iter().chain(rest.to_vec()).collect())
    }

    /// Follows a path as far as it is written, and tells whether that is all the way.
    fn walk(&self, field: &Path) -> Option<(&Tree, Entry, bool)> {
        let Origin::Written { part, node, is_payload } = &self.origin else { return None };
        let tree = part.tree()?;
        let mut entry = Entry { key: None, value: *node };
        let written_instead = self.in_string_data(field);
        let field = written_instead.as_ref().unwrap_or(field);
        for segment in field.segments().iter().skip(usize::from(*is_payload)) {
            let Some(next) = tree.step(entry.value, segment) else { return Some((tree, entry, false)) };
            entry = next;
        }
        Some((tree, entry, true))
    }
}
