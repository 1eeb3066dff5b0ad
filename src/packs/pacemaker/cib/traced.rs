//! JSON that remembers which part of the XML each value came from.

use std::ops::Range;

use roxmltree::Node;
use serde::{Serialize, Serializer};
use serde_json::Value;

use crate::field::{Path, Segment};

pub type Span = Range<usize>;

#[derive(Clone)]
pub struct Traced {
    span: Span,
    content: Content,
}

#[derive(Clone)]
enum Content {
    Plain(Value),
    List(Vec<Traced>),
    Object(Vec<(String, Traced)>),
}

impl Traced {
    pub fn plain(value: impl Into<Value>, span: Span) -> Self {
        Self { span, content: Content::Plain(value.into()) }
    }

    pub fn list(items: Vec<Self>, element: Node<'_, '_>) -> Self {
        Self { span: start_tag(element), content: Content::List(items) }
    }

    pub fn object(element: Node<'_, '_>) -> Self {
        Self { span: start_tag(element), content: Content::Object(Vec::new()) }
    }

    /// Adds a member to an object, if there is a value.
    pub fn with(mut self, name: &str, value: impl Into<Option<Self>>) -> Self {
        if let (Content::Object(members), Some(value)) = (&mut self.content, value.into()) {
            members.push((name.to_owned(), value));
        }
        self
    }

    /// Where the value at `path` came from, or else its nearest ancestor.
    pub fn locate(&self, path: &Path) -> Span {
        let mut nearest = self;
        for segment in path.segments() {
            let child = match (&nearest.content, segment) {
                (Content::List(items), Segment::Index(index)) => items.get(*index),
                (Content::Object(members), Segment::Field(name) | Segment::Key(name)) => {
                    members.iter().find(|(key, _)| key == name).map(|(_, value)| value)
                }
                _ => None,
            };
            let Some(child) = child else { break };
            nearest = child;
        }
        nearest.span.clone()
    }
}

/// An element's name and attributes, without its content.
pub fn start_tag(element: Node<'_, '_>) -> Span {
    let start = element.range().start;
    let name_end = start + "<".len() + element.tag_name().name().len();
    start..element.attributes().next_back().map_or(name_end, |last| last.range().end)
}

impl Serialize for Traced {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match &self.content {
            Content::Plain(value) => value.serialize(serializer),
            Content::List(items) => serializer.collect_seq(items),
            Content::Object(members) => {
                serializer.collect_map(members.iter().map(|(name, value)| (name, value)))
            }
        }
    }
}
