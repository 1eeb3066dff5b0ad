//! Fields, indices and `has()`.

use cel::ExecutionError;
use cel::common::types::{CelOptional, CelString, Kind};
use cel::common::value::{CowVal, Val};

use super::function::{Arguments, Returned, boolean, expect_string, failure, optional, unpack};
use crate::cel::schema;
use crate::cel::value::{self, Shape};

/// Where a chain of steps has led.
#[derive(Clone, Copy)]
enum Found<'b, 'v> {
    Value(&'b (dyn Val + 'v)),
    /// A step was optional, and so are all that follow it.
    Optional(Option<&'b (dyn Val + 'v)>),
}

impl<'b, 'v> Found<'b, 'v> {
    fn step(self, key: &dyn Val, is_optional: bool) -> Result<Self, ExecutionError> {
        let (container, is_optional) = match self {
            Self::Value(value) => (value, is_optional),
            Self::Optional(Some(value)) => (value, true),
            Self::Optional(None) => return Ok(self),
        };
        if let Some(wrapper) = container.downcast_ref::<CelOptional<'v>>() {
            return Self::Optional(wrapper.option()).step(key, true);
        }
        match member(container, key)? {
            member if is_optional => Ok(Self::Optional(member)),
            Some(member) => Ok(Self::Value(member)),
            None => Err(missing(container, key)),
        }
    }

    /// Follows fields that are spelt `a.?b.c`.
    fn follow(self, fields: &str) -> Result<Self, ExecutionError> {
        fields.split_terminator('.').try_fold(self, |found, field| {
            let name = field.trim_start_matches('?');
            found.step(&CelString::from(name), name.len() < field.len())
        })
    }

    fn into_result(self) -> Returned<'b, 'v> {
        match self {
            Self::Value(value) => Ok(CowVal::Borrowed(value)),
            Self::Optional(inner) => {
                inner.map_or(Ok(()), value::pay_to_copy)?;
                optional(inner.map(|inner| inner.clone_as_boxed()))
            }
        }
    }
}

/// What a value has under a key. A scalar has nothing, but a list must be asked with a number.
fn member<'b, 'v>(
    container: &'b (dyn Val + 'v),
    key: &dyn Val,
) -> Result<Option<&'b (dyn Val + 'v)>, ExecutionError> {
    if let (Some(Shape::Object), Some(name)) = (value::shape(container), value::text(key)) {
        return Ok(value::entry(container, &CelString::from(schema::unescape(name))));
    }
    if value::kind(container) != Kind::List {
        return Ok(value::entry(container, key));
    }
    match container.as_indexer().map(|list| list.get(key)) {
        Some(Ok(CowVal::Borrowed(item))) => Ok(Some(item)),
        Some(Err(ExecutionError::IndexOutOfBounds(_))) => Ok(None),
        _ if value::kind(key) == Kind::String => Err(has_no_fields(container)),
        _ => Err(failure("the index of a list must be a whole number")),
    }
}

fn missing(container: &dyn Val, key: &dyn Val) -> ExecutionError {
    match (value::kind(container), value::text(key)) {
        (Kind::List, _) => failure("an index is out of range"),
        (Kind::Map, Some(name)) => ExecutionError::no_such_key(name),
        (Kind::Map, None) => failure("no such key"),
        _ => has_no_fields(container),
    }
}

fn has_no_fields(value: &dyn Val) -> ExecutionError {
    failure(format!("a value of type {} has no fields", value.get_type().name()))
}

/// Takes steps from a value. What they lead to is borrowed if that value is.
fn from<'b, 'v>(
    root: CowVal<'b, 'v>,
    steps: impl for<'r> FnOnce(Found<'r, 'v>) -> Result<Found<'r, 'v>, ExecutionError>,
) -> Returned<'b, 'v> {
    match root {
        CowVal::Borrowed(root) => steps(Found::Value(root))?.into_result(),
        CowVal::Owned(root) => {
            Ok(CowVal::Owned(steps(Found::Value(root.as_ref()))?.into_result()?.into_owned()))
        }
    }
}

pub fn fields<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [root, fields] = unpack(arguments)?;
    let fields = expect_string(&*fields)?;
    from(root, |root| root.follow(fields))
}

pub fn index<'b, 'v>(arguments: Arguments<'b, 'v>, is_optional: bool) -> Returned<'b, 'v> {
    let [root, key] = unpack(arguments)?;
    value::pay_to_copy(&*key)?;
    from(root, |root| root.step(&*key, is_optional))
}

pub fn has<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [root, fields] = unpack(arguments)?;
    let fields = expect_string(&*fields)?;
    let (parents, last) = fields.rsplit_once('.').unwrap_or(("", fields));
    let found = Found::Value(&*root).follow(parents)?.step(&CelString::from(last), true)?;
    boolean(matches!(found, Found::Optional(Some(_))))
}
