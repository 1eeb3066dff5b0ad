//! What a CRD's schema changes in how a rule sees a value.

use std::borrow::Cow;

/// How a name that is no identifier is spelt in a rule.
const ESCAPES: [(&str, &str); 4] =
    [("__underscores__", "__"), ("__dot__", "."), ("__dash__", "-"), ("__slash__", "/")];

/// CEL's reserved words, which are escaped as in `__namespace__`.
const RESERVED: [&str; 21] = [
    "true",
    "false",
    "null",
    "in",
    "as",
    "break",
    "const",
    "continue",
    "else",
    "for",
    "function",
    "if",
    "import",
    "let",
    "loop",
    "package",
    "namespace",
    "return",
    "var",
    "void",
    "while",
];

/// A handle on one node of a structural schema.
pub trait Schema: Copy + Send + Sync {
    /// `type`.
    fn type_name(&self) -> Option<&str>;
    /// `format`.
    fn format(&self) -> Option<&str>;
    /// One of `properties`.
    fn property(self, name: &str) -> Option<Self>;
    /// `additionalProperties`, if it is a schema.
    fn additional_properties(self) -> Option<Self>;
    /// `items`.
    fn items(self) -> Option<Self>;
    /// `x-kubernetes-list-type`.
    fn list_type(self) -> ListType;
    /// `x-kubernetes-embedded-resource`.
    fn is_embedded_resource(self) -> bool;
}

/// What identifies the items of a list.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum ListType {
    /// Their position.
    Atomic,
    /// Their value.
    Set,
    /// The fields with these names.
    Map(Vec<String>),
}

/// The schema of values that have none.
#[derive(Clone, Copy)]
pub struct NoSchema;

impl Schema for NoSchema {
    fn type_name(&self) -> Option<&str> {
        None
    }

    fn format(&self) -> Option<&str> {
        None
    }

    fn property(self, _: &str) -> Option<Self> {
        None
    }

    fn additional_properties(self) -> Option<Self> {
        None
    }

    fn items(self) -> Option<Self> {
        None
    }

    fn list_type(self) -> ListType {
        ListType::Atomic
    }

    fn is_embedded_resource(self) -> bool {
        false
    }
}

/// The property that a field name in a rule stands for.
pub fn unescape(name: &str) -> Cow<'_, str> {
    if !name.contains("__") {
        return Cow::Borrowed(name);
    }
    if let Some(word) = name.strip_prefix("__").and_then(|rest| rest.strip_suffix("__"))
        && RESERVED.contains(&word)
    {
        return Cow::Borrowed(word);
    }
    let mut property = String::new();
    let mut rest = name;
    while let Some(next) = rest.chars().next() {
        let itself = &rest[..next.len_utf8()];
        let escape = ESCAPES.into_iter().find(|(spelling, _)| rest.starts_with(spelling));
        let (spelling, meaning) = escape.unwrap_or((itself, itself));
        property += meaning;
        rest = &rest[spelling.len()..];
    }
    Cow::Owned(property)
}
