//! Lists, and lists as sets.

use std::cmp::Ordering;
use std::collections::HashSet;

use cel::ExecutionError;
use cel::common::types::{CelInt, Kind};
use cel::common::value::{CowVal, Val};

use super::function::Body::{Crate, Own};
use super::function::Price::{PaidInside, Read, ReadAndPaidInside};
use super::function::{
    Arguments, Function, Returned, boolean, expect_int, expect_list, failure, global, index, int, list,
    method, optional, unpack, wrong_type,
};
use crate::cel::meter;
use crate::cel::value::{self, Boxed};

pub const FUNCTIONS: &[Function] = &[
    method("isSorted", Read, Own(is_sorted)),
    method("sum", Read, Own(sum)),
    method("min", Read, Own(|arguments| extreme(arguments, Ordering::Less))),
    method("max", Read, Own(|arguments| extreme(arguments, Ordering::Greater))),
    method("first", PaidInside, Own(|arguments| item_at(arguments, |_| 0))),
    method("last", PaidInside, Own(|arguments| item_at(arguments, |size| size - 1))),
    global("sets.contains", PaidInside, Own(|arguments| of_sets(arguments, includes))),
    global("sets.equivalent", PaidInside, Own(|arguments| of_sets(arguments, are_equivalent))),
    global("sets.intersects", PaidInside, Own(|arguments| of_sets(arguments, intersect))),
    // Kubernetes takes the rest from 1.35 on.
    method("distinct", ReadAndPaidInside, Own(distinct)),
    global("lists.range", PaidInside, Own(range)),
    method("flatten", Read, Crate),
    method("reverse", Read, Crate),
    method("slice", Read, Crate),
    method("sort", Read, Crate),
    // The macro `sortBy` calls this.
    method("@sortByAssociatedKeys", Read, Crate),
];

pub fn index_of<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [items, wanted] = unpack(arguments)?;
    index(value::position(&*items, &*wanted))
}

pub fn last_index_of<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [items, wanted] = unpack(arguments)?;
    let items: Vec<_> = value::items(&*items).collect();
    index(items.iter().rposition(|&item| value::equal(item, &*wanted)))
}

/// The items of a list, which must all be of types that have an order.
fn ordered_items<'b, 'v>(items: &'b (dyn Val + 'v)) -> Result<Vec<&'b (dyn Val + 'v)>, ExecutionError> {
    let items: Vec<_> = value::items(expect_list(items)?).collect();
    match items.iter().find(|item| item.as_comparer().is_none()) {
        Some(&item) => Err(wrong_type(item, "a value that has an order")),
        None => Ok(items),
    }
}

/// As in Kubernetes, two values that cannot be compared are in no order, and that is no error.
fn order(a: &dyn Val, b: &dyn Val) -> Option<Ordering> {
    a.as_comparer()?.compare(b).ok()
}

fn is_sorted<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [items] = unpack(arguments)?;
    boolean(ordered_items(&*items)?.is_sorted_by(|&a, &b| order(a, b) != Some(Ordering::Greater)))
}

fn extreme<'b, 'v>(arguments: Arguments<'b, 'v>, wanted: Ordering) -> Returned<'b, 'v> {
    let [items] = unpack(arguments)?;
    let items = ordered_items(&*items)?;
    let mut best = *items.first().ok_or_else(|| failure("an empty list has no min() or max()"))?;
    for item in items {
        // A comparison that fails copies both sides into its error.
        value::pay_to_copy(best)?;
        if order(item, best) == Some(wanted) {
            best = item;
        }
    }
    Ok(CowVal::Owned(best.clone_as_boxed()))
}

fn sum<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [items] = unpack(arguments)?;
    let mut items = value::items(expect_list(&*items)?);
    let Some(first) = items.next() else { return int(0) };
    let mut sum: Boxed<'v> = first.clone_as_boxed();
    if !matches!(value::kind(first), Kind::Int | Kind::UInt | Kind::Double | Kind::Duration) {
        return Err(wrong_type(first, "number or duration"));
    }
    for item in items {
        let adder = sum.as_adder().ok_or_else(|| wrong_type(item, "number or duration"))?;
        sum = adder.add(item)?.into_owned();
    }
    Ok(CowVal::Owned(sum))
}

fn item_at<'b, 'v>(arguments: Arguments<'b, 'v>, position: fn(i64) -> i64) -> Returned<'b, 'v> {
    let [items] = unpack(arguments)?;
    let position = position(value::size(expect_list(&*items)?) as i64);
    let item = value::entry(&*items, &CelInt::from(position));
    item.map_or(Ok(()), value::pay_to_copy)?;
    optional(item.map(|item| item.clone_as_boxed()))
}

fn of_sets<'b, 'v>(arguments: Arguments<'b, 'v>, test: fn(&dyn Val, &dyn Val) -> bool) -> Returned<'b, 'v> {
    let [a, b] = unpack(arguments)?;
    meter::spend(value::size(expect_list(&*a)?) + value::size(expect_list(&*b)?))?;
    boolean(test(&*a, &*b))
}

fn includes(a: &dyn Val, b: &dyn Val) -> bool {
    value::items(b).all(|item| value::contains(a, item))
}

fn are_equivalent(a: &dyn Val, b: &dyn Val) -> bool {
    includes(a, b) && includes(b, a)
}

fn intersect(a: &dyn Val, b: &dyn Val) -> bool {
    value::items(b).any(|item| value::contains(a, item))
}

/// The crate's own compares every pair, even of strings.
fn distinct<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [items] = unpack(arguments)?;
    let (mut texts, mut kept) = (HashSet::new(), Vec::<Boxed<'v>>::new());
    for item in value::items(expect_list(&*items)?) {
        meter::spend_on_items(1)?;
        let is_new = match value::text(item) {
            Some(text) => texts.insert(text),
            None => !kept.iter().any(|earlier| value::equal(earlier.as_ref(), item)),
        };
        if is_new {
            kept.push(item.clone_as_boxed());
        }
    }
    list(kept)
}

fn range<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [length] = unpack(arguments)?;
    let length = expect_int(&*length)?;
    meter::spend_on_items(usize::try_from(length).map_err(|_| failure("a length cannot be negative"))?)?;
    list((0..length).map(|item| Box::new(CelInt::from(item)) as Boxed<'v>).collect())
}
