//! Reading, weighing and comparing the crate's values.

use cel::common::traits::Iterable;
use cel::common::types::{CelBytes, CelInt, CelOptional, Kind};
use cel::common::value::{CowVal, Val};

use super::meter::{self, Spent};
use super::schema::ListType;

/// How deep a value may nest, as weighing, copying and dropping it all recurse. It is twice what a new object
/// may, since an old one can be deeper.
pub const MAX_DEPTH: usize = 256;

pub type Boxed<'a> = Box<dyn Val + 'a>;

/// What kind of view a value is. A view borrows, so it is no `Any`, and offers this in its place.
#[derive(Clone, Debug)]
pub enum Shape {
    List(ListType),
    Map,
    /// A map whose schema lists its properties. Their names are escaped.
    Object,
}

/// The shape of a view. A view is shared, and so costs nothing to copy.
pub fn shape<'b>(value: &'b (dyn Val + '_)) -> Option<&'b Shape> {
    value.as_any()?.downcast_ref()
}

pub fn kind(value: &dyn Val) -> Kind {
    value.get_type().kind()
}

/// The items of a list, or the keys of a map.
pub fn items<'b, 'v>(value: &'b (dyn Val + 'v)) -> impl Iterator<Item = &'b (dyn Val + 'v)> {
    let mut items = value.as_iterable().map(Iterable::iter);
    std::iter::from_fn(move || items.as_mut()?.next())
}

/// What a list or map has under a key.
pub fn entry<'b, 'v>(container: &'b (dyn Val + 'v), key: &dyn Val) -> Option<&'b (dyn Val + 'v)> {
    match container.as_indexer()?.get(key) {
        Ok(CowVal::Borrowed(entry)) => Some(entry),
        // Every list and map here lends its entries.
        Ok(CowVal::Owned(_)) | Err(_) => None,
    }
}

/// The keys of a map, in order, each with its value.
pub fn entries<'b, 'v>(
    map: &'b (dyn Val + 'v),
) -> impl Iterator<Item = (&'b (dyn Val + 'v), &'b (dyn Val + 'v))> {
    items(map).filter_map(move |key| Some((key, entry(map, key)?)))
}

pub fn size(value: &dyn Val) -> usize {
    value.as_sizer().map_or(0, |sized| *sized.size().inner() as usize)
}

pub fn text<'b>(value: &'b (dyn Val + '_)) -> Option<&'b str> {
    value.try_into().ok()
}

pub fn bytes<'b>(value: &'b (dyn Val + '_)) -> Option<&'b [u8]> {
    value.downcast_ref::<CelBytes<'_>>().map(CelBytes::inner)
}

pub fn integer(value: &dyn Val) -> Option<i64> {
    value.downcast_ref::<CelInt>().map(|integer| *integer.inner())
}

/// The value inside an optional.
pub fn present<'b, 'v>(value: &'b (dyn Val + 'v)) -> Option<&'b (dyn Val + 'v)> {
    value.downcast_ref::<CelOptional<'_>>()?.option()
}

/// Pays for the size of a value, but for the views in it.
pub fn pay_to_copy(value: &dyn Val) -> Result<(), Spent> {
    weigh(value, false, 0)
}

/// Pays for the whole size of a value.
pub fn pay_to_read(value: &dyn Val) -> Result<(), Spent> {
    weigh(value, true, 0)
}

fn weigh(value: &dyn Val, enters_views: bool, depth: usize) -> Result<(), Spent> {
    if depth > MAX_DEPTH {
        return Err(meter::give_up());
    }
    let weigh_part = |part: &dyn Val| weigh(part, enters_views, depth + 1);
    match kind(value) {
        Kind::String => meter::spend_on_bytes(text(value).map_or(0, str::len)),
        Kind::Bytes => meter::spend_on_bytes(bytes(value).map_or(0, <[u8]>::len)),
        Kind::List | Kind::Map if !enters_views && shape(value).is_some() => Ok(()),
        Kind::List => items(value).try_for_each(|item| {
            meter::spend(2)?;
            weigh_part(item)
        }),
        Kind::Map => entries(value).try_for_each(|(key, entry)| {
            meter::spend(2)?;
            weigh_part(key)?;
            weigh_part(entry)
        }),
        Kind::Opaque => present(value).map_or(Ok(()), weigh_part),
        _ => Ok(()),
    }
}

/// `==`, paid for as it goes. The crate's own lists are equal to no view.
pub fn equal(a: &dyn Val, b: &dyn Val) -> bool {
    let bytes = text(a).zip(text(b)).map_or(0, |(a, b)| a.len().min(b.len()));
    if meter::spend(1 + bytes / meter::BYTES_PER_STEP).is_err() {
        return false;
    }
    match (kind(a), kind(b)) {
        (Kind::List, Kind::List) => size(a) == size(b) && have_equal_items(a, b),
        (Kind::Map, Kind::Map) => size(a) == size(b) && entries(a).all(|(key, value)| maps(b, key, value)),
        _ => match (present(a), present(b)) {
            (Some(a), Some(b)) => equal(a, b),
            _ => a.equals(b),
        },
    }
}

/// Whether a list has an item that equals `wanted`.
pub fn contains(list: &dyn Val, wanted: &dyn Val) -> bool {
    position(list, wanted).is_some()
}

pub fn position(list: &dyn Val, wanted: &dyn Val) -> Option<usize> {
    // Also ends a search that starts after the budget is spent.
    meter::spend(size(list) / meter::STEPS_PER_ITEM).ok()?;
    items(list).position(|item| equal(item, wanted))
}

/// As in the API server, the left operand alone decides whether order counts.
fn have_equal_items(a: &dyn Val, b: &dyn Val) -> bool {
    let is_unordered = matches!(shape(a), Some(Shape::List(ListType::Set | ListType::Map(_))));
    items(a).zip(items(b)).all(|(a, b)| equal(a, b)) || is_unordered && items(b).all(|item| contains(a, item))
}

fn maps(map: &dyn Val, key: &dyn Val, value: &dyn Val) -> bool {
    pay_to_copy(key).is_ok() && entry(map, key).is_some_and(|entry| equal(value, entry))
}
