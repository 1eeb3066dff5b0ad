//! The methods that order two quantities, or two versions.

use std::cmp::Ordering;

use cel::ExecutionError;
use semver::Version;

use super::function::Body::Own;
use super::function::Price::PaidInside;
use super::function::{Arguments, Function, boolean, int, method, unpack};
use super::opaque::Opaque;
use super::quantity;

pub const FUNCTIONS: &[Function] = &[
    method("compareTo", PaidInside, Own(|arguments| int(order(arguments)? as i64))),
    method("isLessThan", PaidInside, Own(|arguments| boolean(order(arguments)?.is_lt()))),
    method("isGreaterThan", PaidInside, Own(|arguments| boolean(order(arguments)?.is_gt()))),
];

fn order(arguments: Arguments<'_, '_>) -> Result<Ordering, ExecutionError> {
    let [a, b] = unpack(arguments)?;
    if Version::is(&*a) {
        return Ok(Version::expect(&*a)?.cmp(&Version::expect(&*b)?));
    }
    quantity::order(&*a, &*b)
}
