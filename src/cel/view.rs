//! JSON as CEL sees it. A list or map is converted one level deep when it is first read.

use std::any::Any;
use std::collections::HashMap;
use std::fmt;
use std::sync::{Arc, OnceLock};

use cel::common::traits::{Adder, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{
    self, CelBool, CelDouble, CelInt, CelList, CelMap, CelMapKey, CelNull, CelOptional, CelString, Kind,
};
use cel::common::value::Val;

use super::budget::{self, STEPS_PER_ITEM};
use crate::engine::MAX_DEPTH;
use crate::json::{Type, Value};

pub type Boxed<'a> = Box<dyn Val + 'a>;

/// The CEL value of some JSON. Integers are signed, and a member that is `null` is absent.
pub fn of(json: Option<Value<'_>>) -> Boxed<'_> {
    json.map_or(Box::new(CelNull), |json| at_depth(json, 0))
}

fn at_depth(json: Value<'_>, depth: usize) -> Boxed<'_> {
    match json.json_type() {
        Type::Null => Box::new(CelNull),
        Type::Bool => Box::new(CelBool::from(json.as_bool().unwrap_or_default())),
        Type::String => Box::new(CelString::from(json.as_str().unwrap_or_default())),
        Type::Number => match json.as_integer::<i64>() {
            Some(integer) => Box::new(CelInt::from(integer)),
            None => Box::new(CelDouble::from(json.as_f64().unwrap_or_default())),
        },
        Type::Array | Type::Object => {
            Box::new(View(Arc::new(Node { json, depth, contents: OnceLock::new(), keys: OnceLock::new() })))
        }
    }
}

/// Whether this is a list or map of the request, which is shared and so costs nothing to copy.
pub fn is_view(value: &dyn Val) -> bool {
    value.as_any().is_some_and(<dyn Any>::is::<Marker>)
}

/// The items of a list, or the keys of a map.
pub fn items<'b, 'v>(value: &'b (dyn Val + 'v)) -> impl Iterator<Item = &'b (dyn Val + 'v)> {
    let mut items = value.as_iterable().map(Iterable::iter);
    std::iter::from_fn(move || items.as_mut()?.next())
}

pub fn size(value: &dyn Val) -> usize {
    value.as_sizer().map_or(0, |sized| *sized.size().inner() as usize)
}

pub fn text<'b>(value: &'b (dyn Val + '_)) -> Option<&'b str> {
    value.try_into().ok()
}

/// `==`, paid for as it goes. The crate's own lists and maps are equal to no view.
pub fn equal(a: &dyn Val, b: &dyn Val) -> bool {
    let bytes = text(a).zip(text(b)).map_or(0, |(a, b)| a.len().min(b.len()));
    if budget::spend(1 + bytes / budget::BYTES_PER_STEP).is_err() {
        return false;
    }
    match (a.get_type().kind(), b.get_type().kind()) {
        (Kind::List, Kind::List) => size(a) == size(b) && items(a).zip(items(b)).all(|(a, b)| equal(a, b)),
        (Kind::Map, Kind::Map) => {
            let agree = |key: &dyn Val| {
                budget::spend_on_bytes(text(key).map_or(0, str::len)).ok()?;
                Some(equal(&*a.as_indexer()?.get(key).ok()?, &*b.as_indexer()?.get(key).ok()?))
            };
            size(a) == size(b) && items(a).all(|key| agree(key) == Some(true))
        }
        _ => match (present(a), present(b)) {
            (Some(a), Some(b)) => equal(a, b),
            _ => a.equals(b),
        },
    }
}

/// The value inside an optional.
pub fn present<'b, 'v>(value: &'b (dyn Val + 'v)) -> Option<&'b (dyn Val + 'v)> {
    value.downcast_ref::<CelOptional<'_>>()?.option()
}

/// Tells a view from other values. The view itself borrows, so it is no `Any`.
struct Marker;

#[derive(Clone)]
struct View<'a>(Arc<Node<'a>>);

struct Node<'a> {
    json: Value<'a>,
    depth: usize,
    contents: OnceLock<Boxed<'a>>,
    keys: OnceLock<CelList<'a>>,
}

impl<'a> View<'a> {
    fn is_list(&self) -> bool {
        self.0.json.json_type() == Type::Array
    }

    /// The items or members. Once the budget is spent there are none, as no result counts after that.
    fn children(&self) -> impl Iterator<Item = Value<'a>> + use<'a> {
        let json = self.0.json;
        let children = json.items().chain(json.members().filter(|member| !member.is_null()));
        // An old object may nest deeper than a new one may, and comparing it would recurse that deep.
        let is_too_deep = self.0.depth > 2 * MAX_DEPTH;
        let key_steps = |child: Value<'_>| child.key().len() / budget::BYTES_PER_STEP;
        let steps = children.clone().map(|child| STEPS_PER_ITEM + key_steps(child)).sum();
        let is_paid = budget::spend(if is_too_deep { usize::MAX } else { steps }).is_ok();
        children.take_while(move |_| is_paid)
    }

    fn contents(&self) -> &(dyn Val + 'a) {
        let convert = |child| at_depth(child, self.0.depth + 1);
        let contents = self.0.contents.get_or_init(|| {
            if self.is_list() {
                return Box::new(CelList::from(self.children().map(convert).collect::<Vec<_>>()));
            }
            let entries = self.children().map(|member| (CelMapKey::from(member.key()), convert(member)));
            Box::new(CelMap::from(entries.collect::<HashMap<_, _>>()))
        });
        contents.as_ref()
    }

    /// In order, so that a verdict depends neither on a hash nor on how a file was written.
    fn keys(&self) -> &CelList<'a> {
        self.0.keys.get_or_init(|| {
            let mut keys: Vec<&str> = self.children().map(Value::key).collect();
            keys.sort_unstable();
            keys.into_iter().map(|key| Box::new(CelString::from(key)) as Boxed<'a>).collect::<Vec<_>>().into()
        })
    }
}

/// Leaves the contents out, as they may be a secret.
impl fmt::Debug for View<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.get_type().name())
    }
}

impl Val for View<'_> {
    fn get_type(&self) -> &types::Type {
        if self.is_list() { &types::LIST_TYPE } else { &types::MAP_TYPE }
    }

    fn cel_type() -> &'static types::Type {
        &types::DYN_TYPE
    }

    fn as_adder<'b, 'v>(&'b self) -> Option<&'b (dyn Adder + 'v)>
    where
        Self: 'v,
    {
        self.contents().as_adder()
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
        if self.is_list() { self.contents().as_iterable() } else { self.keys().as_iterable() }
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        self.contents().as_sizer()
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        self.contents().as_zeroer()
    }

    fn equals(&self, other: &dyn Val) -> bool {
        self.get_type() == other.get_type() && equal(self, other)
    }

    fn clone_as_boxed<'v>(&self) -> Boxed<'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(&Marker)
    }
}
