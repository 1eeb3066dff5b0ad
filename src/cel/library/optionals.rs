//! Optional values.

use cel::common::types::{CelOptional, CelTimestamp};
use cel::common::value::{CowVal, Val};

use super::function::Body::{Crate, Own};
use super::function::Price::{Copy, Fixed, PaidInside, Read};
use super::function::{
    Arguments, Function, Returned, boolean, expect_list, global, list, method, optional, unpack, wrong_type,
};
use crate::cel::value;

/// Whether a value is `optional.none()`. No expression can spell it.
pub const IS_NONE: &str = "@isNone";

/// The first second of the year 1, which is Go's zero time.
const ZERO_TIME: i64 = -62_135_596_800;

pub const FUNCTIONS: &[Function] = &[
    global("optional.none", Fixed, Crate),
    global("optional.of", Copy, Crate),
    global("optional.ofNonZeroValue", Copy, Own(of_non_zero_value)),
    global("optional.unwrap", Read, Own(unwrap)),
    method("unwrapOpt", Read, Own(unwrap)),
    method("hasValue", Fixed, Crate),
    method("value", Copy, Crate),
    method("or", Fixed, Own(or)),
    method("orValue", PaidInside, Own(or_value)),
    global(IS_NONE, Fixed, Own(|arguments| boolean(arguments.iter().all(|operand| is_none(&**operand))))),
];

fn is_none(operand: &dyn Val) -> bool {
    operand.downcast_ref::<CelOptional<'_>>().is_some_and(|wrapper| wrapper.option().is_none())
}

/// A target that is no optional is passed on, as it is by `orValue`.
fn or<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [target, fallback] = unpack(arguments)?;
    Ok(if is_none(&*target) { fallback } else { target })
}

fn or_value<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [target, fallback] = unpack(arguments)?;
    if is_none(&*target) {
        return Ok(fallback);
    }
    let Some(inner) = value::present(&*target) else { return Ok(target) };
    value::pay_to_copy(inner)?;
    Ok(CowVal::Owned(inner.clone_as_boxed()))
}

fn of_non_zero_value<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [operand] = unpack(arguments)?;
    let is_zero = match operand.downcast_ref::<CelTimestamp>().map(CelTimestamp::inner) {
        Some(time) => time.timestamp() == ZERO_TIME && time.timestamp_subsec_nanos() == 0,
        None => operand.as_zeroer().is_some_and(|zeroer| zeroer.is_zero_value()),
    };
    optional((!is_zero).then(|| operand.into_owned()))
}

fn unwrap<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [items] = unpack(arguments)?;
    let mut present = Vec::new();
    for item in value::items(expect_list(&*items)?) {
        let wrapper = item.downcast_ref::<CelOptional<'v>>().ok_or_else(|| wrong_type(item, "optional"))?;
        present.extend(wrapper.option().map(|inner| inner.clone_as_boxed()));
    }
    list(present)
}
