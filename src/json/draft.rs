//! The one way to make a document out of another.

use std::borrow::Cow;

use super::{Document, ParseError, Type, Value};

/// A name and its value.
pub type Member<'a> = (Cow<'a, str>, Draft<'a>);

/// A value that is being edited. What no edit enters stays a handle on its text, and is copied from there.
///
/// As in a [`Value`], a member that is `null` counts as absent, and an edit of what is no object does nothing.
#[derive(Clone, Debug, Default)]
#[allow(missing_docs)]
pub enum Draft<'a> {
    #[default]
    Null,
    Bool(bool),
    Integer(i64),
    Text(Cow<'a, str>),
    List(Vec<Draft<'a>>),
    Object(Vec<Member<'a>>),
    Written(Value<'a>),
}

impl<'a> Draft<'a> {
    /// An object without members.
    pub const EMPTY: Self = Self::Object(Vec::new());

    /// An object with these members.
    pub fn object(members: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self::Object(members.into_iter().map(|(name, value)| (name.into(), value)).collect())
    }

    /// The JSON type.
    pub fn json_type(&self) -> Type {
        match self {
            Self::Null => Type::Null,
            Self::Bool(_) => Type::Bool,
            Self::Integer(_) => Type::Number,
            Self::Text(_) => Type::String,
            Self::List(_) => Type::Array,
            Self::Object(_) => Type::Object,
            Self::Written(value) => value.json_type(),
        }
    }

    /// Whether this is `null`.
    pub fn is_null(&self) -> bool {
        self.json_type() == Type::Null
    }

    /// The boolean, if it is one.
    pub fn as_bool(&self) -> Option<bool> {
        match self {
            Self::Bool(flag) => Some(*flag),
            Self::Written(value) => value.as_bool(),
            _ => None,
        }
    }

    /// The integer, if it is one.
    pub fn as_integer(&self) -> Option<i64> {
        match self {
            Self::Integer(integer) => Some(*integer),
            Self::Written(value) => value.as_integer(),
            _ => None,
        }
    }

    /// The string, if it is one.
    pub fn as_str(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text),
            Self::Written(value) => value.as_str(),
            _ => None,
        }
    }

    /// The value at the end of a chain of members.
    pub fn descend(&self, names: &[&str]) -> Option<Cow<'_, Self>> {
        match (self, names) {
            (_, []) => (!self.is_null()).then_some(Cow::Borrowed(self)),
            (Self::Written(value), _) => Some(Cow::Owned(Self::Written(value.descend(names)?))),
            (Self::Object(members), [first, rest @ ..]) => {
                members.iter().find(|(name, _)| name == first)?.1.descend(rest)
            }
            _ => None,
        }
    }

    /// The string at the end of a chain of members, or `""`.
    pub fn text_at(&self, names: &[&str]) -> &str {
        match self.descend(names) {
            Some(Cow::Borrowed(draft)) => draft.as_str().unwrap_or_default(),
            Some(Cow::Owned(Self::Written(value))) => value.as_str().unwrap_or_default(),
            _ => "",
        }
    }

    /// The integer at the end of a chain of members.
    pub fn integer_at(&self, names: &[&str]) -> Option<i64> {
        self.descend(names)?.as_integer()
    }

    /// A copy of the value at the end of a chain of members.
    pub fn copy_of(&self, names: &[&str]) -> Option<Self> {
        self.descend(names).map(Cow::into_owned)
    }

    /// Whether it has a member of this name.
    pub fn has(&self, name: &str) -> bool {
        self.descend(&[name]).is_some()
    }

    /// The items, if it is a list.
    pub fn items_mut(&mut self) -> Option<&mut Vec<Self>> {
        if let Self::Written(value) = *self
            && value.json_type() == Type::Array
        {
            *self = Self::List(value.items().map(Self::Written).collect());
        }
        if let Self::List(items) = self { Some(items) } else { None }
    }

    /// The members, if it is an object.
    pub fn members_mut(&mut self) -> Option<&mut Vec<Member<'a>>> {
        if let Self::Written(value) = *self
            && value.json_type() == Type::Object
        {
            *self = Self::object(value.members().map(|member| (member.key(), Self::Written(member))));
        }
        if let Self::Object(members) = self { Some(members) } else { None }
    }

    /// The member with this name.
    pub fn get_mut(&mut self, name: &str) -> Option<&mut Self> {
        let (_, value) = self.members_mut()?.iter_mut().find(|(key, _)| key == name)?;
        if value.is_null() { None } else { Some(value) }
    }

    /// The member with this name, which is an empty object if it was absent.
    pub fn object_or_default(&mut self, name: &'a str) -> Option<&mut Self> {
        self.set_default(name, Self::EMPTY);
        self.get_mut(name)
    }

    /// The items of the list with this name, or nothing.
    pub fn each_in(&mut self, name: &str) -> impl Iterator<Item = &mut Self> + use<'_, 'a> {
        self.get_mut(name).and_then(Self::items_mut).into_iter().flatten()
    }

    /// Replaces or adds a member.
    pub fn set(&mut self, name: &'a str, value: impl Into<Self>) {
        let Some(members) = self.members_mut() else { return };
        match members.iter_mut().find(|(key, _)| key == name) {
            Some((_, old)) => *old = value.into(),
            None => members.push((name.into(), value.into())),
        }
    }

    /// Adds a member, unless it is there.
    pub fn set_default(&mut self, name: &'a str, value: impl Into<Self>) {
        if !self.has(name) {
            self.set(name, value);
        }
    }

    /// Sets the value at the end of a chain of members, and makes an object of each one on the way.
    pub fn set_at(&mut self, names: &[&'a str], value: impl Into<Self>) {
        let Some((name, rest)) = names.split_first() else {
            *self = value.into();
            return;
        };
        if self.json_type() != Type::Object {
            *self = Self::EMPTY;
        }
        if let Some(inner) = self.object_or_default(name) {
            inner.set_at(rest, value);
        }
    }

    /// Takes a member out.
    pub fn remove(&mut self, name: &str) -> Option<Self> {
        let members = self.members_mut()?;
        let position = members.iter().position(|(key, _)| key == name)?;
        Some(members.remove(position).1)
    }

    /// A document that shares nothing with those that it was made of. It fails only if it is too large.
    pub fn to_document(&self) -> Result<Document, ParseError> {
        let mut text = String::new();
        self.write(&mut text);
        text.shrink_to_fit();
        Document::parse(text)
    }

    fn write(&self, out: &mut String) {
        match self {
            Self::Null => out.push_str("null"),
            Self::Bool(flag) => out.push_str(if *flag { "true" } else { "false" }),
            Self::Integer(integer) => out.push_str(&integer.to_string()),
            Self::Text(text) => write_string(out, text),
            Self::Written(value) => out.push_str(value.raw()),
            Self::List(items) => {
                out.push('[');
                for (position, item) in items.iter().enumerate() {
                    if position > 0 {
                        out.push(',');
                    }
                    item.write(out);
                }
                out.push(']');
            }
            Self::Object(members) => {
                out.push('{');
                for (position, (name, value)) in members.iter().enumerate() {
                    if position > 0 {
                        out.push(',');
                    }
                    write_string(out, name);
                    out.push(':');
                    value.write(out);
                }
                out.push('}');
            }
        }
    }
}

fn write_string(out: &mut String, text: &str) {
    if text.bytes().any(|byte| byte < b' ' || byte == b'"' || byte == b'\\') {
        out.push_str(&serde_json::Value::from(text).to_string());
    } else {
        out.push('"');
        out.push_str(text);
        out.push('"');
    }
}

impl<'a> From<Value<'a>> for Draft<'a> {
    fn from(value: Value<'a>) -> Self {
        Self::Written(value)
    }
}

impl<'a> From<&'a str> for Draft<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Draft<'_> {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}

impl From<bool> for Draft<'_> {
    fn from(flag: bool) -> Self {
        Self::Bool(flag)
    }
}

impl From<i64> for Draft<'_> {
    fn from(integer: i64) -> Self {
        Self::Integer(integer)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn edited(text: &str, edit: impl FnOnce(&mut Draft<'_>)) -> String {
        let document = Document::parse(text).unwrap();
        let mut draft = Draft::from(document.root());
        edit(&mut draft);
        draft.to_document().unwrap().root().raw().to_owned()
    }

    #[test]
    fn what_no_edit_enters_keeps_its_text() {
        let text = r#"{"a\"": [1.0,  2], "b": {"c": 1e3}, "gone": 1}"#;
        let after = edited(text, |draft| {
            draft.set_at(&["b", "d", "e"], "x\n");
            draft.remove("gone");
        });
        assert_eq!(after, r#"{"a\"":[1.0,  2],"b":{"c":1e3,"d":{"e":"x\n"}}}"#);
    }

    #[test]
    fn a_default_replaces_only_null() {
        let after = edited(r#"{"a": null, "b": 0}"#, |draft| {
            for name in ["a", "b", "c"] {
                draft.set_default(name, 7);
            }
        });
        assert_eq!(after, r#"{"a":7,"b":0,"c":7}"#);
    }

    #[test]
    fn only_a_path_makes_an_object_of_another_value() {
        assert_eq!(edited("[1]", |draft| draft.set("a", true)), "[1]");
        assert_eq!(edited(r#"{"a": 1}"#, |draft| draft.set_at(&["a", "b"], true)), r#"{"a":{"b":true}}"#);
    }
}
