//! What a schema says of the form of a value. Built-in kinds and CustomResourceDefinitions share this one.

use std::sync::OnceLock;

use crate::engine::MAX_DEPTH;
use crate::json::{Document, Type, Value};

/// The values that a schema takes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum ValueType {
    #[default]
    Any,
    Object,
    Array,
    String,
    Integer,
    Number,
    Boolean,
    IntOrString,
    /// A number, or a string such as `500m`. Only built-in kinds have it.
    Quantity,
}

/// What tells the items of a list apart: `x-kubernetes-list-type`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum ListType {
    /// Nothing but their place.
    #[default]
    Atomic,
    /// Their values.
    Set,
    /// These fields.
    Map(Vec<String>),
}

/// One node of an OpenAPI schema.
#[derive(Default)]
pub struct Schema {
    /// The Go type of a built-in structure, as in `core.v1.Container`. Anything else has none.
    pub name: &'static str,
    /// What it takes.
    pub value_type: ValueType,
    /// Such as `int32`, `byte` or `date-time`, or `""`.
    pub format: String,
    /// Whether a `null` stays.
    pub is_nullable: bool,
    /// Whether fields that it does not name are kept.
    pub preserves_unknown_fields: bool,
    /// Whether the value is an object of its own, with `apiVersion`, `kind` and `metadata`.
    pub is_embedded_resource: bool,
    /// For a list.
    pub list_type: ListType,
    /// The fields that an object must have.
    pub required: Vec<String>,
    default: Option<Box<Document>>,
    enumeration: Option<Box<Document>>,
    /// Sorted by name.
    properties: Vec<Property>,
    additional_properties: Option<Link>,
    items: Option<Link>,
}

/// A field of a structure. All but its name and schema is known only of built-in kinds.
pub struct Property {
    /// Its name in JSON.
    pub name: String,
    /// Whether Go keeps a written `""`, `0`, `false`, `[]` or empty map, as it does for a pointer.
    pub keeps_zero: bool,
    /// The minor version of Kubernetes that brings it, if that is later than the table's. Its type is not known.
    pub since: Option<u32>,
    /// How a strategic merge patch treats it.
    pub patch: PatchStrategy,
    unset: Option<Box<Document>>,
    schema: Link,
}

/// `x-kubernetes-patch-strategy` and `x-kubernetes-patch-merge-key`.
#[derive(Debug, Default)]
pub struct PatchStrategy {
    /// A list is merged item by item, and not replaced.
    pub merges: bool,
    /// The field that pairs the items of such a list, unless they are scalars.
    pub merge_key: Option<String>,
    /// The object, or each item, loses the fields that the manifest does not name.
    pub retains_keys: bool,
    /// The object is replaced, and not merged.
    pub replaces: bool,
}

enum Link {
    Inline(Box<Schema>),
    Named(&'static NamedType),
}

/// Finds the target of a `$ref`.
pub(super) type Resolve = fn(&str) -> Option<&'static NamedType>;

/// A built-in structure. It is parsed when it is first used, so a type may refer to itself.
pub(super) struct NamedType {
    pub name: &'static str,
    text: &'static str,
    resolve: Resolve,
    schema: OnceLock<Schema>,
}

impl NamedType {
    pub fn new(name: &'static str, text: &'static str, resolve: Resolve) -> Self {
        Self { name, text, resolve, schema: OnceLock::new() }
    }

    pub fn schema(&self) -> &Schema {
        self.schema.get_or_init(|| match Document::parse(self.text) {
            Ok(json) => Schema { name: self.name, ..Schema::read(json.root(), Some(self.resolve), 0) },
            Err(_) => Schema::anything(),
        })
    }
}

impl Schema {
    /// The schema that a CustomResourceDefinition spells out. A keyword of the wrong type counts as absent.
    pub fn of(openapi: Value<'_>) -> Self {
        Self::read(openapi, None, 0)
    }

    /// The same, for a schema of fieldgate's own.
    pub fn of_json(openapi: &serde_json::Value) -> Self {
        Document::parse(openapi.to_string()).map_or_else(|_| Self::anything(), |json| Self::of(json.root()))
    }

    /// The field with this name.
    pub fn property(&self, name: &str) -> Option<&Property> {
        let position = self.properties.binary_search_by(|property| property.name.as_str().cmp(name));
        self.properties.get(position.ok()?)
    }

    /// Its fields, by name.
    pub fn properties(&self) -> &[Property] {
        &self.properties
    }

    /// The names of its fields.
    pub fn property_names(&self) -> impl Iterator<Item = &str> {
        self.properties.iter().map(|property| property.name.as_str())
    }

    /// The schema of each value, if it is a map.
    pub fn additional_properties(&self) -> Option<&Self> {
        self.additional_properties.as_ref().map(Link::schema)
    }

    /// The schema of a field of a structure, or of an entry of a map.
    pub fn member(&self, name: &str) -> Option<&Self> {
        self.property(name).map(Property::schema).or(self.additional_properties())
    }

    /// The schema of each item, if it is a list.
    pub fn items(&self) -> Option<&Self> {
        self.items.as_ref().map(Link::schema)
    }

    /// The `default` of a CustomResourceDefinition. Those of built-in kinds are code.
    pub fn default_value(&self) -> Option<Value<'_>> {
        self.default.as_deref().map(Document::root)
    }

    /// The values of its `enum`, or nothing.
    pub fn enumeration(&self) -> impl Iterator<Item = Value<'_>> {
        self.enumeration.iter().flat_map(|choices| choices.root().items())
    }

    /// Whether the API server drops or refuses the fields that it does not name.
    pub fn is_closed(&self) -> bool {
        !self.preserves_unknown_fields && self.additional_properties.is_none()
    }

    fn anything() -> Self {
        Self { preserves_unknown_fields: true, ..Self::default() }
    }

    /// Only the table of built-in kinds has `resolve`.
    fn read(json: Value<'_>, resolve: Option<Resolve>, depth: usize) -> Self {
        if depth > MAX_DEPTH {
            return Self::anything();
        }
        let inner = |keyword: &str| {
            let inner = json.get(keyword).filter(|inner| inner.as_bool() != Some(false))?;
            Some(Link::read(inner, resolve, depth))
        };
        let fields = json.get("properties").into_iter().flat_map(Value::members);
        let mut properties: Vec<Property> =
            fields.map(|field| Property::read(field, resolve, depth)).collect();
        properties.sort_by(|a, b| a.name.cmp(&b.name));

        let value_type = ValueType::read(json, resolve.is_some());
        let is_raw_json = resolve.is_some() && value_type == ValueType::Any;
        Self {
            name: "",
            value_type,
            format: json.text_at(&["format"]).to_owned(),
            is_nullable: is_set(json, "nullable"),
            preserves_unknown_fields: is_raw_json || is_set(json, "x-kubernetes-preserve-unknown-fields"),
            is_embedded_resource: is_set(json, "x-kubernetes-embedded-resource"),
            list_type: ListType::read(json),
            required: texts(json, "required"),
            default: json.get("default").and_then(copy),
            enumeration: json.get("enum").and_then(copy),
            properties,
            additional_properties: inner("additionalProperties"),
            items: inner("items"),
        }
    }
}

impl Property {
    /// The schema of its value.
    pub fn schema(&self) -> &Schema {
        self.schema.schema()
    }

    /// What Go writes for it when it is not set: `{}` for a structure that is no pointer, and the zero value of
    /// a field without `omitempty`.
    pub fn unset_value(&self) -> Option<Value<'_>> {
        self.unset.as_deref().map(Document::root)
    }

    /// Whether a value of this field vanishes if it is `""`, `0`, `false`, an empty list or an empty map.
    pub fn drops_zero(&self) -> bool {
        if self.keeps_zero {
            return false;
        }
        match self.schema().value_type {
            ValueType::Object => self.schema().additional_properties.is_some(),
            ValueType::Any | ValueType::IntOrString | ValueType::Quantity => false,
            _ => true,
        }
    }

    fn read(json: Value<'_>, resolve: Option<Resolve>, depth: usize) -> Self {
        let (name, schema) = (json.key().to_owned(), Link::read(json, resolve, depth));
        if resolve.is_none() {
            let patch = PatchStrategy::default();
            return Self { name, schema, keeps_zero: true, since: None, patch, unset: None };
        }
        let strategy = json.text_at(&["x-kubernetes-patch-strategy"]);
        Self {
            name,
            schema,
            keeps_zero: is_set(json, "keepsZero"),
            since: json.get("since").and_then(Value::as_integer),
            patch: PatchStrategy {
                merges: strategy.contains("merge"),
                merge_key: json
                    .get("x-kubernetes-patch-merge-key")
                    .and_then(Value::as_str)
                    .map(str::to_owned),
                retains_keys: strategy.contains("retainKeys"),
                replaces: strategy.contains("replace"),
            },
            // It may be null, which `get` takes for absent.
            unset: json.members().find(|keyword| keyword.key() == "unset").and_then(copy),
        }
    }
}

impl Link {
    fn read(json: Value<'_>, resolve: Option<Resolve>, depth: usize) -> Self {
        match resolve.and_then(|resolve| resolve(json.text_at(&["$ref"]))) {
            Some(named) => Self::Named(named),
            None => Self::Inline(Box::new(Schema::read(json, resolve, depth + 1))),
        }
    }

    fn schema(&self) -> &Schema {
        match self {
            Self::Inline(schema) => schema,
            Self::Named(named) => named.schema(),
        }
    }
}

impl ValueType {
    /// Whether a value is of this type. An integer may be written `2.0`, which kubectl sends as `2`.
    pub fn admits(self, value: Value<'_>) -> bool {
        let is_integer = || value.as_integer::<i64>().is_some();
        match (self, value.json_type()) {
            (Self::Integer | Self::IntOrString, Type::Number) => is_integer(),
            (Self::Any, _)
            | (Self::Object, Type::Object)
            | (Self::Array, Type::Array)
            | (Self::String | Self::IntOrString | Self::Quantity, Type::String)
            | (Self::Number | Self::Quantity, Type::Number)
            | (Self::Boolean, Type::Bool) => true,
            _ => false,
        }
    }

    /// The type in a sentence: "a list".
    pub fn phrase(self) -> &'static str {
        match self {
            Self::Any => "any value",
            Self::Object => Type::Object.phrase(),
            Self::Array => Type::Array.phrase(),
            Self::String => Type::String.phrase(),
            Self::Integer => "an integer",
            Self::Number => Type::Number.phrase(),
            Self::Boolean => Type::Bool.phrase(),
            Self::IntOrString => "an integer or a string",
            Self::Quantity => "a quantity",
        }
    }

    fn read(json: Value<'_>, is_built_in: bool) -> Self {
        match json.text_at(&["type"]) {
            _ if is_set(json, "x-kubernetes-int-or-string") => Self::IntOrString,
            "object" => Self::Object,
            "array" => Self::Array,
            "string" => Self::String,
            "integer" => Self::Integer,
            "number" => Self::Number,
            "boolean" => Self::Boolean,
            _ if is_built_in && json.text_at(&["format"]) == "quantity" => Self::Quantity,
            _ => Self::Any,
        }
    }
}

impl ListType {
    fn read(json: Value<'_>) -> Self {
        match json.text_at(&["x-kubernetes-list-type"]) {
            "set" => Self::Set,
            "map" => Self::Map(texts(json, "x-kubernetes-list-map-keys")),
            _ => Self::Atomic,
        }
    }
}

fn is_set(json: Value<'_>, flag: &str) -> bool {
    json.get(flag).and_then(Value::as_bool) == Some(true)
}

fn texts(json: Value<'_>, keyword: &str) -> Vec<String> {
    json.get(keyword)
        .into_iter()
        .flat_map(Value::items)
        .filter_map(Value::as_str)
        .map(str::to_owned)
        .collect()
}

fn copy(value: Value<'_>) -> Option<Box<Document>> {
    Document::parse(value.raw()).ok().map(Box::new)
}
