//! Quantities.

use std::cmp::Ordering;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::types::{CelDouble, Type};
use cel::common::value::{CowVal, Val};

use super::function::Body::Own;
use super::function::Price::{Fixed, Read};
use super::function::{
    Arguments, Function, Returned, boolean, expect_string, failure, global, int, method, unpack,
};
use super::opaque::Opaque;
use crate::cel::value;
use crate::field::Quantity;

/// Keeps a quantity so small that copying and comparing it need no price.
const MAX_BYTES: usize = 256;

/// The finest unit that Kubernetes keeps, as a power of ten.
const NANO: i64 = -9;

/// The most digits that Kubernetes tries to keep in an integer, before a decimal and before a binary suffix.
const MAX_DECIMAL_DIGITS: usize = 18;
const MAX_BINARY_DIGITS: usize = 14;

pub const FUNCTIONS: &[Function] = &[
    global("sign", Fixed, Own(sign)),
    method("isInteger", Fixed, Own(|arguments| boolean(Amount::target(arguments)?.integer().is_some()))),
    method("asInteger", Fixed, Own(as_integer)),
    method("asApproximateFloat", Fixed, Own(as_approximate_float)),
    method("add", Fixed, Own(|arguments| combine(arguments, i128::checked_add))),
    method("sub", Fixed, Own(|arguments| combine(arguments, i128::checked_sub))),
];

pub const OF_KUBERNETES: &[Function] = &[
    global("quantity", Read, Own(|arguments| quantity(of_string(arguments)?))),
    global("isQuantity", Read, Own(|arguments| boolean(of_string(arguments)?.is_some()))),
];

pub const OF_FIELD_POLICY: &[Function] = &[
    global("quantity", Read, Own(|arguments| quantity(of_string_or_number(arguments)?))),
    global("isQuantity", Read, Own(|arguments| boolean(of_string_or_number(arguments)?.is_some()))),
    method("sign", Fixed, Own(sign)),
];

/// A quantity, with what Kubernetes remembers of its spelling.
struct Amount {
    quantity: Quantity,
    /// Kubernetes keeps `1.5k` as 15 times 10^2, and this is the 2. It keeps a long number in another form.
    scale: Option<i64>,
}

impl PartialEq for Amount {
    fn eq(&self, other: &Self) -> bool {
        self.quantity == other.quantity
    }
}

impl Opaque for Amount {
    const TYPE: &'static Type = &Type::new_unspecified_type("kubernetes.Quantity");
}

impl From<i64> for Amount {
    fn from(whole: i64) -> Self {
        Self { quantity: whole.into(), scale: Some(0) }
    }
}

impl Amount {
    fn parse(text: &str) -> Option<Self> {
        if text.len() > MAX_BYTES {
            return None;
        }
        Some(Self { quantity: Quantity::parse(text)?, scale: scale(text) })
    }

    /// `1000m` and `1.0` are no integers to Kubernetes, since their scale is negative.
    fn integer(&self) -> Option<i64> {
        if self.scale? < 0 {
            return None;
        }
        self.quantity.in_units(0)?.try_into().ok()
    }

    /// Kubernetes multiplies two floats, so `700m` is a little over 0.7.
    fn approximate(&self) -> f64 {
        let scaled = self.scale.and_then(|scale| Some((self.quantity.in_units(scale)?, scale)));
        match scaled {
            Some((count, scale @ NANO..0)) => count as f64 * (1.0 / 10_f64.powi(-scale as i32)),
            _ => self.quantity.approximate(),
        }
    }

    fn is_zero(&self) -> bool {
        self.quantity == Quantity::default()
    }
}

fn scale(text: &str) -> Option<i64> {
    let text = text.trim_start_matches(['+', '-']);
    let suffix = text.trim_start_matches(|next: char| next.is_ascii_digit() || next == '.');
    let number = &text[..text.len() - suffix.len()];
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    let digits = whole.trim_start_matches('0').len().max(1) + fraction.len();
    if let Some(power) = ["Ki", "Mi", "Gi", "Ti", "Pi", "Ei"].iter().position(|binary| *binary == suffix) {
        return (fraction.is_empty() && digits + 3 * (power + 1) <= MAX_BINARY_DIGITS).then_some(0);
    }
    let exponent = match ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"].iter().position(|si| *si == suffix)
    {
        Some(position) => NANO + 3 * position as i64,
        None => suffix.get(1..)?.parse::<i32>().ok()?.into(),
    };
    let scale = exponent - fraction.len() as i64;
    (digits <= MAX_DECIMAL_DIGITS && scale >= NANO).then_some(scale)
}

fn of_string(arguments: Arguments<'_, '_>) -> Result<Option<Amount>, ExecutionError> {
    let [text] = unpack(arguments)?;
    Ok(Amount::parse(expect_string(&*text)?))
}

/// A manifest may write a quantity as a number, which the API server would have made a string.
fn of_string_or_number(arguments: Arguments<'_, '_>) -> Result<Option<Amount>, ExecutionError> {
    let [operand] = unpack(arguments)?;
    if let Some(float) = operand.downcast_ref::<CelDouble>() {
        return Ok(Amount::parse(&format!("{:e}", float.inner())));
    }
    Ok(value::integer(&*operand).map(Amount::from).or_else(|| value::text(&*operand).and_then(Amount::parse)))
}

fn quantity<'b, 'v>(parsed: Option<Amount>) -> Returned<'b, 'v> {
    parsed.ok_or_else(|| failure("quantity() was given no quantity"))?.returned()
}

fn quantity_or_integer(operand: &dyn Val) -> Result<Arc<Amount>, ExecutionError> {
    match value::integer(operand) {
        Some(whole) => Ok(Arc::new(whole.into())),
        None => Amount::expect(operand),
    }
}

pub fn order(a: &dyn Val, b: &dyn Val) -> Result<Ordering, ExecutionError> {
    Ok(Amount::expect(a)?.quantity.cmp(&quantity_or_integer(b)?.quantity))
}

fn sign<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    int(Amount::target(arguments)?.quantity.cmp(&Quantity::default()) as i64)
}

fn as_integer<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let integer = Amount::target(arguments)?.integer();
    int(integer.ok_or_else(|| failure("the quantity is not written as a 64-bit integer"))?)
}

fn as_approximate_float<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    Ok(CowVal::owned(CelDouble::from(Amount::target(arguments)?.approximate())))
}

fn combine<'b, 'v>(
    arguments: Arguments<'b, 'v>,
    operation: fn(i128, i128) -> Option<i128>,
) -> Returned<'b, 'v> {
    let [a, b] = unpack(arguments)?;
    let (a, b) = (Amount::expect(&*a)?, quantity_or_integer(&*b)?);
    let nanos = a.quantity.in_units(NANO).zip(b.quantity.in_units(NANO)).and_then(|(a, b)| operation(a, b));
    let nanos = nanos.ok_or_else(|| failure("the quantities are too large to add or subtract"))?;
    let scale = match a.scale.zip(b.scale) {
        Some((left, _)) if b.is_zero() => Some(left),
        Some((_, right)) if a.is_zero() => Some(right),
        both => both.map(|(left, right)| left.min(right)),
    };
    Amount { quantity: Quantity::scaled(nanos, NANO), scale }.returned()
}
