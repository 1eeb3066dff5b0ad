//! A value inside a document.

use std::collections::HashMap;
use std::ops::Range;

use super::document::Document;
use super::table::{Node, Shape, Span, Text};
use crate::field::{Path, Segment, Shown};

/// Every whole number up to this one is exact as a float.
const MAX_EXACT_FLOAT: f64 = (1_u64 << 53) as f64;

/// The JSON type of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Type {
    Null,
    Bool,
    Number,
    String,
    Array,
    Object,
}

impl Type {
    /// The type in a sentence: "a list".
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Null => "null",
            Self::Bool => "a boolean",
            Self::Number => "a number",
            Self::String => "a string",
            Self::Array => "a list",
            Self::Object => "an object",
        }
    }
}

/// A cheap handle on one value of a [`Document`].
#[derive(Clone, Copy, Debug)]
pub struct Value<'a> {
    document: &'a Document,
    index: u32,
}

impl Document {
    /// The top-level value.
    pub fn root(&self) -> Value<'_> {
        Value::at(self, 0)
    }
}

impl<'a> Value<'a> {
    pub(super) fn at(document: &'a Document, index: u32) -> Self {
        Self { document, index }
    }

    fn node(self) -> &'a Node {
        &self.document.table.nodes[self.index as usize]
    }

    /// The JSON type.
    pub fn json_type(self) -> Type {
        match self.node().shape {
            Shape::Null => Type::Null,
            Shape::Bool(_) => Type::Bool,
            Shape::Number => Type::Number,
            Shape::PlainString | Shape::EscapedString(_) => Type::String,
            Shape::Array => Type::Array,
            Shape::Object(_) => Type::Object,
            Shape::Deferred(_) if self.raw().starts_with('[') => Type::Array,
            Shape::Deferred(_) => Type::Object,
        }
    }

    /// Whether this is `null`.
    pub fn is_null(self) -> bool {
        matches!(self.node().shape, Shape::Null)
    }

    /// The value as it stands in the text.
    pub fn raw(self) -> &'a str {
        self.document.slice(self.node().span)
    }

    /// The name under which an object holds this value; empty for any other value.
    pub fn key(self) -> &'a str {
        self.document.text(self.node().key)
    }

    /// The boolean, if it is one.
    pub fn as_bool(self) -> Option<bool> {
        match self.node().shape {
            Shape::Bool(flag) => Some(flag),
            _ => None,
        }
    }

    /// The string, if it is one.
    pub fn as_str(self) -> Option<&'a str> {
        let Node { span, shape, .. } = *self.node();
        match shape {
            Shape::PlainString => {
                Some(self.document.slice(Span { start: span.start + 1, end: span.end - 1 }))
            }
            Shape::EscapedString(slot) => Some(self.document.text(Text::Escaped(slot))),
            _ => None,
        }
    }

    /// The number as it is written, if it is one.
    pub fn as_number(self) -> Option<&'a str> {
        matches!(self.node().shape, Shape::Number).then(|| self.raw())
    }

    /// The nearest float, if this is a number.
    pub fn as_f64(self) -> Option<f64> {
        self.as_number()?.parse().ok()
    }

    /// The integer, if this is a whole number that fits `T`. `8.0` is one, since kubectl sends it as `8`.
    pub fn as_integer<T: TryFrom<i128>>(self) -> Option<T> {
        let whole_float =
            || self.as_f64().filter(|float| float.fract() == 0.0 && float.abs() <= MAX_EXACT_FLOAT);
        let integer = self.as_number()?.parse::<i128>().ok().or_else(|| Some(whole_float()? as i128))?;
        integer.try_into().ok()
    }

    /// The items of a list, or nothing.
    pub fn items(self) -> Children<'a> {
        self.children_if(Type::Array)
    }

    /// The values of an object, each with its [`key`](Self::key), or nothing.
    pub fn members(self) -> Children<'a> {
        self.children_if(Type::Object)
    }

    /// The values of an object, `null` ones included, for many lookups.
    pub fn members_by_name(self) -> HashMap<&'a str, Self> {
        self.members().map(|member| (member.key(), member)).collect()
    }

    #[inline(always)]
    fn children_if(self, wanted: Type) -> Children<'a> {
        let Self { document, index } = match self.node().shape {
            Shape::Deferred(slot) => self.document.expand(slot, self.node().span).root(),
            _ => self,
        };
        let node = Self::at(document, index).node();
        let has_them =
            matches!((node.shape, wanted), (Shape::Array, Type::Array) | (Shape::Object(_), Type::Object));
        Children { document, nodes: index + 1..if has_them { node.next } else { 0 } }
    }

    /// The member with this name, unless it is `null`. It scans the object, so iterate a large map instead.
    #[inline]
    pub fn get(self, name: &str) -> Option<Self> {
        if self.surely_lacks(name) { None } else { self.search(name) }
    }

    /// Whether it is an object that, as can be told without a search, has no member of this name.
    #[inline]
    pub fn surely_lacks(self, name: &str) -> bool {
        matches!(self.node().shape, Shape::Object(keys) if !keys.may_hold(name))
    }

    fn search(self, name: &str) -> Option<Self> {
        self.members().next_named(name).filter(|member| !member.is_null())
    }

    /// The value at the end of a chain of members.
    pub fn descend(self, names: &[&str]) -> Option<Self> {
        names.iter().try_fold(self, |parent, name| parent.get(name))
    }

    /// The value that a path leads to.
    pub fn follow(self, field: &Path) -> Option<Self> {
        field.segments().iter().try_fold(self, |parent, segment| match segment {
            Segment::Field(name) | Segment::Key(name) => parent.get(name),
            Segment::Index(index) => parent.items().nth(*index),
        })
    }

    /// The string at the end of a chain of members, or `""`.
    pub fn text_at(self, names: &[&str]) -> &'a str {
        self.descend(names).and_then(Self::as_str).unwrap_or_default()
    }

    /// Whether lists and objects nest more than `limit` deep, counting this one.
    pub fn nests_deeper_than(self, limit: usize) -> bool {
        if self.document.table.depth <= limit {
            return false;
        }
        let mut open = vec![Children { document: self.document, nodes: self.index..self.index + 1 }];
        while let Some(siblings) = open.last_mut() {
            match siblings.next().map(|value| (value, value.json_type())) {
                Some((_, Type::Array | Type::Object)) if open.len() > limit => return true,
                Some((value, container @ (Type::Array | Type::Object))) => {
                    open.push(value.children_if(container))
                }
                Some(_) => {}
                None => {
                    open.pop();
                }
            }
        }
        false
    }

    /// A scalar as a message shows it. Lists and objects are never shown, as they may hold a password.
    pub fn shown(self) -> Option<Shown> {
        match self.json_type() {
            Type::Bool => self.as_bool().map(Shown::from),
            Type::String => self.as_str().map(Shown::from),
            Type::Number => {
                self.as_integer::<i128>().map(Shown::from).or_else(|| self.as_f64().map(Shown::from))
            }
            Type::Null | Type::Array | Type::Object => None,
        }
    }
}

/// The values directly inside a list or object, in the order of the text.
#[derive(Clone)]
pub struct Children<'a> {
    document: &'a Document,
    nodes: Range<u32>,
}

impl<'a> Children<'a> {
    /// The next member with this key.
    #[inline(always)]
    pub fn next_named(&mut self, name: &str) -> Option<Value<'a>> {
        let nodes = self.document.table.nodes.get(..self.nodes.end as usize)?;
        loop {
            let index = self.nodes.start;
            let node = nodes.get(index as usize)?;
            self.nodes.start = node.next;
            if self.document.text_is(node.key, name) {
                return Some(Value::at(self.document, index));
            }
        }
    }

    /// At most how many are left, as told without passing them.
    pub fn max_count(&self) -> usize {
        self.nodes.len()
    }
}

impl<'a> Iterator for Children<'a> {
    type Item = Value<'a>;

    #[inline(always)]
    fn next(&mut self) -> Option<Value<'a>> {
        let child = Value::at(self.document, self.nodes.next()?);
        self.nodes.start = child.node().next;
        Some(child)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_are_read_through_escapes_and_deferred_members() {
        let text =
            r#" {"a\u003c": "x\ny", "status": {"status": [1, {"k": true}]}, "none": null, "z": "\ud800"} "#;
        let document = Document::parse(text).unwrap();
        let root = document.root();
        assert_eq!(root.members().map(Value::key).collect::<Vec<_>>(), ["a<", "status", "none", "z"]);
        assert_eq!(root.text_at(&["a<"]), "x\ny");
        assert_eq!(root.text_at(&["z"]), r"\ud800");
        assert!(root.get("none").is_none());
        let list = root.descend(&["status", "status"]).unwrap();
        assert_eq!(list.items().map(Value::raw).collect::<Vec<_>>(), ["1", r#"{"k": true}"#]);
        assert_eq!(list.members().count(), 0);
    }

    #[test]
    fn an_integer_is_a_whole_number_that_fits() {
        let cases = [
            ("7", Some(7)),
            ("8.0", Some(8)),
            ("1e3", Some(1000)),
            ("1.5", None),
            ("2147483648", None),
            ("\"7\"", None),
        ];
        for (text, expected) in cases {
            assert_eq!(Document::parse(text).unwrap().root().as_integer::<i32>(), expected, "{text}");
        }
    }
}
