//! JSON as CEL sees it. A list or map is converted one level deep when it is first read.

use std::any::Any;
use std::fmt;
use std::sync::{Arc, LazyLock, OnceLock};

use base64::prelude::{BASE64_STANDARD, BASE64_URL_SAFE, Engine};
use cel::common::traits::{Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{self, CelBool, CelBytes, CelDouble, CelInt, CelList, CelNull, CelString};
use cel::common::value::Val;

use super::clock;
use super::map::{Key, Map};
use super::meter::{self, BYTES_PER_STEP, STEPS_PER_ITEM, Spent};
use super::schema::{ListType, NoSchema, Schema};
use super::value::{self, Boxed, MAX_DEPTH, Shape};
use crate::field::time;
use crate::json::{Type, Value};

/// How some JSON is read.
#[derive(Clone, Copy)]
pub enum Reading<S> {
    Plain,
    /// A member that is `null` is absent.
    WithoutNulls,
    Typed(S),
    /// It has `apiVersion`, `kind` and `metadata` beside its schema's properties.
    Resource(S),
    /// It has `name` and `generateName` beside its schema's properties.
    Metadata(Option<S>),
}

impl<S: Schema> Reading<S> {
    pub fn of(schema: Option<S>) -> Self {
        match schema {
            Some(schema) if schema.is_embedded_resource() => Self::Resource(schema),
            Some(schema) if schema.type_name().is_some() => Self::Typed(schema),
            _ => Self::Plain,
        }
    }

    fn shape(self, json: Value<'_>) -> Shape {
        match (json.json_type(), self) {
            (Type::Array, Self::Typed(schema)) => Shape::List(schema.list_type()),
            (Type::Array, _) => Shape::List(ListType::Atomic),
            (_, Self::Plain | Self::WithoutNulls) => Shape::Map,
            (_, Self::Typed(schema)) if schema.additional_properties().is_some() => Shape::Map,
            _ => Shape::Object,
        }
    }

    fn of_items(self) -> Self {
        match self {
            Self::WithoutNulls => self,
            Self::Typed(schema) => Self::of(schema.items()),
            _ => Self::Plain,
        }
    }

    /// How a member is read, if a rule can name it.
    fn of_member(self, member: Value<'_>) -> Option<Self> {
        let name = member.key();
        let property = |schema: S| schema.property(name).map(|property| Self::of(Some(property)));
        match self {
            Self::Plain | Self::WithoutNulls => Some(self),
            Self::Typed(schema) if schema.additional_properties().is_some() => {
                Some(Self::of(schema.additional_properties()))
            }
            _ if member.is_null() => None,
            Self::Resource(_) if matches!(name, "apiVersion" | "kind") => Some(Self::Plain),
            Self::Resource(schema) if name == "metadata" => Some(Self::Metadata(schema.property(name))),
            Self::Metadata(_) if matches!(name, "name" | "generateName") => Some(Self::Plain),
            Self::Typed(schema) | Self::Resource(schema) => property(schema),
            Self::Metadata(schema) => schema.and_then(property),
        }
    }
}

pub fn of<'a, S: Schema + 'a>(json: Value<'a>, reading: Reading<S>) -> Boxed<'a> {
    Source { json, reading, depth: 0 }.convert()
}

/// A list that compares and adds as one of this type does.
pub fn of_items(items: Vec<Boxed<'_>>, list_type: ListType) -> Boxed<'_> {
    let contents = OnceLock::from(Box::new(CelList::from(items)) as Boxed<'_>);
    Box::new(View::<NoSchema>(Arc::new(Node { source: None, shape: Shape::List(list_type), contents })))
}

#[derive(Clone, Copy)]
struct Source<'a, S> {
    json: Value<'a>,
    reading: Reading<S>,
    depth: usize,
}

impl<'a, S: Schema + 'a> Source<'a, S> {
    fn convert(self) -> Boxed<'a> {
        let Self { json, reading, .. } = self;
        if let Reading::Typed(schema) = reading
            && let Some(scalar) = typed_scalar(json, schema)
        {
            return scalar;
        }
        match json.json_type() {
            Type::Null => Box::new(CelNull),
            Type::Bool => Box::new(CelBool::from(json.as_bool().unwrap_or_default())),
            Type::String => Box::new(CelString::from(json.as_str().unwrap_or_default())),
            Type::Number => match json.as_integer::<i64>() {
                Some(integer) => Box::new(CelInt::from(integer)),
                None => Box::new(CelDouble::from(json.as_f64().unwrap_or_default())),
            },
            Type::Array | Type::Object => {
                let shape = reading.shape(json);
                Box::new(View(Arc::new(Node { source: Some(self), shape, contents: OnceLock::new() })))
            }
        }
    }

    /// The items or members, once they are paid for.
    fn contents(self) -> Result<Boxed<'a>, Spent> {
        if self.depth > MAX_DEPTH {
            return Err(meter::give_up());
        }
        let Self { json, reading, depth } = self;
        let convert = |json, reading| Self { json, reading, depth: depth + 1 }.convert();
        if json.json_type() == Type::Array {
            meter::spend_on_items(json.items().count())?;
            let items = json.items().map(|item| convert(item, reading.of_items()));
            return Ok(Box::new(CelList::from(items.collect::<Vec<_>>())));
        }
        let keeps_nulls = !matches!(reading, Reading::WithoutNulls);
        let members = json.members().filter(|member| keeps_nulls || !member.is_null());
        meter::spend(
            members.clone().map(|member| STEPS_PER_ITEM + member.key().len() / BYTES_PER_STEP).sum(),
        )?;
        let entries = members.map(|member| match reading.of_member(member) {
            Some(reading) => (Key::from(member.key()), convert(member, reading)),
            // It still counts for `==`, so it gets a key that no field name is.
            None => (Key::Text(format!("\0{}", member.key()).into()), convert(member, Reading::Plain)),
        });
        Ok(Box::new(Map::new(entries.collect())))
    }
}

/// The value of a scalar that its schema gives another type. One that does not fit keeps the type it has.
fn typed_scalar(json: Value<'_>, schema: impl Schema) -> Option<Boxed<'static>> {
    if schema.type_name() == Some("number") {
        return Some(Box::new(CelDouble::from(json.as_f64()?)));
    }
    let (format, text) = (schema.format()?, json.as_str()?);
    match format {
        "duration" => clock::duration(time::loose_duration(text)?),
        "date" => clock::timestamp(&format!("{text}T00:00:00Z")),
        "date-time" => clock::timestamp(text),
        "byte" => {
            let bytes = BASE64_STANDARD.decode(text).or_else(|_| BASE64_URL_SAFE.decode(text));
            Some(Box::new(CelBytes::from(bytes.ok()?)))
        }
        _ => None,
    }
}

#[derive(Clone)]
struct View<'a, S>(Arc<Node<'a, S>>);

struct Node<'a, S> {
    /// Absent if the contents were given.
    source: Option<Source<'a, S>>,
    shape: Shape,
    contents: OnceLock<Boxed<'a>>,
}

impl<'a, S: Schema + 'a> View<'a, S> {
    /// Once the budget is spent there are none, as no result counts after that. That is not remembered.
    fn contents(&self) -> &(dyn Val + 'a) {
        static NOTHING: LazyLock<CelList<'static>> = LazyLock::new(CelList::default);
        if let Some(contents) = self.0.contents.get() {
            return contents.as_ref();
        }
        match self.0.source.map(Source::contents) {
            Some(Ok(contents)) => self.0.contents.get_or_init(|| contents).as_ref(),
            _ => &*NOTHING,
        }
    }
}

/// Leaves the contents out, as they may be a secret.
impl<S> fmt::Debug for View<'_, S> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.shape.fmt(f)
    }
}

impl<'a, S: Schema + 'a> Val for View<'a, S> {
    fn get_type(&self) -> &types::Type {
        if matches!(self.0.shape, Shape::List(_)) { &types::LIST_TYPE } else { &types::MAP_TYPE }
    }

    fn cel_type() -> &'static types::Type {
        &types::DYN_TYPE
    }

    fn as_container(&self) -> Option<&dyn Container> {
        self.contents().as_container()
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        self.contents().as_indexer()
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        self.contents().as_iterable()
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        self.contents().as_sizer()
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        self.contents().as_zeroer()
    }

    fn equals(&self, other: &dyn Val) -> bool {
        value::kind(self) == value::kind(other) && value::equal(self, other)
    }

    fn clone_as_boxed<'v>(&self) -> Boxed<'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(&self.0.shape)
    }
}
