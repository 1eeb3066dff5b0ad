//! Comparing values by what they mean, not by how they are written.

use std::fmt::Write;

use super::{Type, Value};

/// Deeper values compare as text, which bounds the recursion. No rule reads them.
const MAX_DEPTH: usize = 256;

/// What a member whose value is `null` counts as.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Nulls {
    /// The same as no member.
    Absent,
    /// A member.
    Present,
}

impl Value<'_> {
    /// A text that two values share exactly when they mean the same: numbers by value, objects in any order.
    pub fn canonical(self, nulls: Nulls) -> String {
        let mut text = String::new();
        self.write_canonical(&mut text, nulls, 0);
        text
    }

    /// Whether the two have the same [`canonical`](Self::canonical) text.
    pub fn same_as(self, other: Value<'_>, nulls: Nulls) -> bool {
        self.same_at(other, nulls, 0)
    }

    /// An API server writes keys in one order, so this is mostly a walk side by side to the first difference.
    fn same_at(self, other: Value<'_>, nulls: Nulls, depth: usize) -> bool {
        let is_same = |(a, b): (Value<'_>, Value<'_>)| a.same_at(b, nulls, depth + 1);
        match (self.json_type(), other.json_type()) {
            _ if self.raw() == other.raw() => true,
            (Type::Array, Type::Array) if depth < MAX_DEPTH => {
                self.items().count() == other.items().count() && self.items().zip(other.items()).all(is_same)
            }
            (Type::Object, Type::Object)
                if depth < MAX_DEPTH
                    && self.members().map(Value::key).eq(other.members().map(Value::key)) =>
            {
                self.members().zip(other.members()).all(is_same)
            }
            (ours, theirs) => ours == theirs && self.canonical(nulls) == other.canonical(nulls),
        }
    }

    fn write_canonical(self, out: &mut String, nulls: Nulls, depth: usize) {
        match self.json_type() {
            Type::Array if depth < MAX_DEPTH => {
                out.push('[');
                for item in self.items() {
                    item.write_canonical(out, nulls, depth + 1);
                    out.push(',');
                }
                out.push(']');
            }
            Type::Object if depth < MAX_DEPTH => {
                let counts = |member: &Value<'_>| nulls == Nulls::Present || !member.is_null();
                let mut members: Vec<Value<'_>> = self.members().filter(counts).collect();
                members.sort_by_key(|member| member.key());
                out.push('{');
                for member in members {
                    write_counted(out, member.key());
                    member.write_canonical(out, nulls, depth + 1);
                    out.push(',');
                }
                out.push('}');
            }
            Type::String => write_counted(out, self.as_str().unwrap_or_default()),
            Type::Number => {
                let _ = match self.as_integer::<i128>() {
                    Some(integer) => write!(out, "{integer}"),
                    None => write!(out, "{}", self.as_f64().unwrap_or_default()),
                };
            }
            _ => out.push_str(self.raw()),
        }
    }
}

/// A length in front does the work of quotes and escapes.
fn write_counted(out: &mut String, text: &str) {
    let _ = write!(out, "{}\"{text}", text.len());
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    #[test]
    fn values_compare_by_meaning() {
        let same = |a: &str, b: &str, nulls| {
            Document::parse(a).unwrap().root().same_as(Document::parse(b).unwrap().root(), nulls)
        };
        assert!(same(r#"{"a": 1.0, "b": ["\u0041"]}"#, r#"{"b":["A"],"a":1}"#, Nulls::Present));
        assert!(same("1e20", "100000000000000000000", Nulls::Present));
        assert!(same(r#"{"a": null}"#, "{}", Nulls::Absent));
        assert!(!same(r#"{"a": null}"#, "{}", Nulls::Present));
        assert!(!same("1", r#""1""#, Nulls::Absent));
        assert!(!same("[1,2]", "[2,1]", Nulls::Absent));
        assert!(!same("[1,2]", "[1]", Nulls::Absent));
        assert!(same(r#"{"a": [1.0, {"b": null}]}"#, r#"{"a": [1, {}]}"#, Nulls::Absent));
        assert!(!same(r#"{"a": null, "b": 1}"#, r#"{"a": 1, "b": 1}"#, Nulls::Absent));
        assert!(!same("9007199254740993", "9007199254740992", Nulls::Absent));
    }
}
