//! The functions that a rewritten expression calls. No expression can spell their names.

use cel::common::types::{CelInt, CelTimestamp, Kind};
use cel::common::value::CowVal;

use super::function::Body::Own;
use super::function::Price::{Copy, Fixed, PaidInside};
use super::function::{
    Arguments, Function, Returned, boxed_list, expect_int, failure, global, list, unpack, wrong_type,
};
pub use super::optionals::IS_NONE;
use super::select;
use crate::cel::map::{Key, Map};
use crate::cel::{meter, value};

pub const COPY: &str = "@copy";
pub const READ: &str = "@read";
pub const LOOP: &str = "@loop";
pub const UTC: &str = "@utc";
pub const SELECT: &str = "@select";
pub const HAS: &str = "@has";
pub const INDEX: &str = "@index";
pub const OPTIONAL_INDEX: &str = "@optionalIndex";
pub const ENTRIES: &str = "@entries";
pub const MAP: &str = "@map";
pub const MERGE: &str = "@merge";

pub const FUNCTIONS: &[Function] = &[
    global(COPY, PaidInside, Own(copy)),
    global(READ, PaidInside, Own(read)),
    global(LOOP, PaidInside, Own(enter_loop)),
    global(UTC, Fixed, Own(in_utc)),
    global(SELECT, PaidInside, Own(select::fields)),
    global(HAS, Fixed, Own(select::has)),
    global(INDEX, PaidInside, Own(|arguments| select::index(arguments, false))),
    global(OPTIONAL_INDEX, PaidInside, Own(|arguments| select::index(arguments, true))),
    global(ENTRIES, Copy, Own(entries)),
    global(MAP, PaidInside, Own(map_of_pairs)),
    global(MERGE, Copy, Own(merge)),
];

/// Passes on a value that may be copied.
fn copy<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [value] = unpack(arguments)?;
    value::pay_to_copy(&*value)?;
    Ok(value)
}

/// Passes on a value that may be read in full.
fn read<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [value] = unpack(arguments)?;
    value::pay_to_read(&*value)?;
    Ok(value)
}

/// Passes on the range of a loop, once every round is paid for.
fn enter_loop<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [range, steps_per_round] = unpack(arguments)?;
    meter::spend(value::size(&*range).saturating_mul(expect_int(&*steps_per_round)? as usize))?;
    Ok(range)
}

/// Passes on a timestamp without its offset, and any other value as it is.
fn in_utc<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [value] = unpack(arguments)?;
    match value.downcast_ref::<CelTimestamp>() {
        Some(timestamp) => Ok(CowVal::owned(CelTimestamp::from(timestamp.inner().to_utc().fixed_offset()))),
        None => Ok(value),
    }
}

/// The pairs of index and item, or of key and value.
fn entries<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [range] = unpack(arguments)?;
    meter::spend_on_items(value::size(&*range))?;
    let mut pairs = Vec::new();
    match value::kind(&*range) {
        Kind::List => {
            for (index, item) in (0_i64..).zip(value::items(&*range)) {
                pairs.push(boxed_list(vec![Box::new(CelInt::from(index)), item.clone_as_boxed()]));
            }
        }
        Kind::Map => {
            for (key, entry) in value::entries(&*range) {
                pairs.push(boxed_list(vec![key.clone_as_boxed(), entry.clone_as_boxed()]));
            }
        }
        _ => return Err(wrong_type(&*range, "list or map")),
    }
    list(pairs)
}

/// The map of a list of pairs. A key without a value adds nothing.
fn map_of_pairs<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [pairs] = unpack(arguments)?;
    value::pay_to_copy(&*pairs)?;
    let mut entries = Vec::new();
    for pair in value::items(&*pairs) {
        let mut halves = value::items(pair);
        if let (Some(key), Some(entry)) = (halves.next(), halves.next()) {
            entries.push((Key::new(key)?, entry.clone_as_boxed()));
        }
    }
    Ok(CowVal::owned(Map::new(entries)))
}

/// The map of a list of maps that share no key.
fn merge<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [maps] = unpack(arguments)?;
    let mut entries = Vec::new();
    for map in value::items(&*maps) {
        if value::kind(map) != Kind::Map {
            return Err(wrong_type(map, "map"));
        }
        for (key, entry) in value::entries(map) {
            meter::spend_on_items(1)?;
            value::pay_to_copy(key)?;
            entries.push((Key::new(key)?, entry.clone_as_boxed()));
        }
    }
    let count = entries.len();
    let merged = Map::new(entries);
    if value::size(&merged) < count {
        return Err(failure("a map has a key twice"));
    }
    Ok(CowVal::owned(merged))
}
