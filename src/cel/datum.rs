//! The values that callers give to a program, and get from it.

use cel::common::types::{CelBool, CelList, CelNull, CelOptional, CelString, Kind};

use super::map::Map;
use super::schema::{NoSchema, Schema};
use super::value::{self, Boxed};
use super::view::{self, Reading};
use crate::json::Value;

/// A CEL value. Clones of one that is made of JSON share what has been converted of it.
#[derive(Clone)]
pub struct Datum<'a>(pub(super) Boxed<'a>);

impl<'a> Datum<'a> {
    /// JSON as a ValidatingAdmissionPolicy sees it, or null. A whole number is an `int`.
    pub fn json(json: Option<Value<'a>>) -> Self {
        json.map_or_else(Self::null, |json| Self(view::of::<NoSchema>(json, Reading::Plain)))
    }

    /// The same, where a member that is `null` is absent.
    pub fn without_nulls(json: Option<Value<'a>>) -> Self {
        json.map_or_else(Self::null, |json| Self(view::of::<NoSchema>(json, Reading::WithoutNulls)))
    }

    /// JSON as a CRD's rule sees it.
    pub fn typed(json: Value<'a>, schema: impl Schema + 'a) -> Self {
        Self(view::of(json, Reading::of(Some(schema))))
    }

    /// A whole custom resource, which has a kind and a name whatever its schema says.
    pub fn resource(json: Value<'a>, schema: impl Schema + 'a) -> Self {
        Self(view::of(json, Reading::Resource(schema)))
    }

    pub fn null() -> Self {
        Self(Box::new(CelNull))
    }

    pub fn text(text: &'a str) -> Self {
        Self(Box::new(CelString::from(text)))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self(Box::new(CelList::from(items.into_iter().map(|item| item.0).collect::<Vec<_>>())))
    }

    pub fn map(entries: impl IntoIterator<Item = (&'a str, Self)>) -> Self {
        Self(Box::new(Map::new(entries.into_iter().map(|(key, value)| (key.into(), value.0)).collect())))
    }

    pub fn optional(inner: Option<Self>) -> Self {
        Self(Box::new(CelOptional::from(inner.map(|inner| inner.0))))
    }

    pub fn as_bool(&self) -> Option<bool> {
        self.0.downcast_ref::<CelBool>().map(|truth| *truth.inner())
    }

    pub fn as_str(&self) -> Option<&str> {
        value::text(&*self.0)
    }

    pub fn is_null(&self) -> bool {
        self.0.get_type().kind() == Kind::NullType
    }

    pub fn type_name(&self) -> &str {
        self.0.get_type().name()
    }
}
