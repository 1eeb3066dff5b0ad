//! Conversions between types, which read and write text as Go does.

use cel::common::types::{CelDouble, CelDuration, CelTimestamp};
use cel::common::value::{CowVal, Val};

use super::function::Body::{Crate, Own};
use super::function::Price::Read;
use super::function::{Arguments, Function, Returned, boolean, failure, global, int, string, unpack};
use super::network;
use crate::cel::{clock, delegate, value};
use crate::field::time;

pub const FUNCTIONS: &[Function] = &[
    global("bool", Read, Own(to_bool)),
    global("bytes", Read, Crate),
    global("int", Read, Own(to_int)),
    global("uint", Read, Own(to_uint)),
    global("double", Read, Own(to_double)),
    global("string", Read, Own(to_string)),
    global("duration", Read, Own(to_duration)),
    global("timestamp", Read, Own(to_timestamp)),
];

fn to_bool<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [operand] = unpack(arguments)?;
    match value::text(&*operand) {
        Some("T") => boolean(true),
        Some("F") => boolean(false),
        _ => delegate::convert("bool", operand),
    }
}

fn to_int<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [operand] = unpack(arguments)?;
    match operand.downcast_ref::<CelDuration>().and_then(|duration| duration.num_nanoseconds()) {
        Some(nanoseconds) => int(nanoseconds),
        None => delegate::convert("int", operand),
    }
}

fn to_uint<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [operand] = unpack(arguments)?;
    if value::text(&*operand).is_some_and(|text| text.starts_with('+')) {
        return Err(failure("uint() takes no sign"));
    }
    delegate::convert("uint", operand)
}

fn to_double<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [operand] = unpack(arguments)?;
    let Some(text) = value::text(&*operand) else { return delegate::convert("double", operand) };
    let double = parse_double(text).ok_or_else(|| failure("double() was given no number"))?;
    Ok(CowVal::owned(CelDouble::from(double)))
}

fn to_string<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [operand] = unpack(arguments)?;
    text_of(operand)
}

/// `string()`.
pub fn text_of<'b, 'v>(operand: CowVal<'b, 'v>) -> Returned<'b, 'v> {
    match own_text(&*operand) {
        Some(text) => string(text),
        None => delegate::convert("string", operand),
    }
}

fn own_text(operand: &dyn Val) -> Option<String> {
    if let Some(double) = operand.downcast_ref::<CelDouble>() {
        return Some(double_text(*double.inner()));
    }
    if let Some(duration) = operand.downcast_ref::<CelDuration>() {
        return Some(format!(
            "{}s",
            duration.num_seconds() as f64 + f64::from(duration.subsec_nanos()) / 1e9
        ));
    }
    operand.downcast_ref::<CelTimestamp>().map(clock::timestamp_text).or_else(|| network::text(operand))
}

fn to_duration<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [operand] = unpack(arguments)?;
    let Some(text) = value::text(&*operand) else { return delegate::convert("duration", operand) };
    let duration = time::go_duration(text).and_then(clock::duration);
    Ok(CowVal::Owned(duration.ok_or_else(|| failure("duration() takes a duration such as 90s or 1h30m"))?))
}

fn to_timestamp<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [operand] = unpack(arguments)?;
    let Some(text) = value::text(&*operand) else { return delegate::convert("timestamp", operand) };
    let malformed = || failure("timestamp() takes a time such as 2024-02-29T10:00:00Z");
    Ok(CowVal::Owned(clock::timestamp(text).ok_or_else(malformed)?))
}

/// Go's `%g`: the shortest digits, with an exponent from a million up and below 0.0001.
pub fn double_text(double: f64) -> String {
    if double.is_infinite() {
        return if double > 0.0 { "+Inf" } else { "-Inf" }.to_owned();
    }
    let scientific = format!("{double:e}");
    match split_exponent(&scientific) {
        Some((digits, exponent)) if !(-4..6).contains(&exponent) => format!("{digits}e{exponent:+03}"),
        _ => double.to_string(),
    }
}

/// The two sides of the `e` in what `{:e}` prints.
pub fn split_exponent(scientific: &str) -> Option<(&str, i32)> {
    let (digits, exponent) = scientific.split_once('e')?;
    Some((digits, exponent.parse().ok()?))
}

/// Go's `ParseFloat`, which also takes `1_000` and `0x1p4`, and refuses what is too large.
fn parse_double(text: &str) -> Option<f64> {
    let text = text.to_ascii_lowercase();
    let unsigned = text.strip_prefix(['+', '-']).unwrap_or(&text);
    if matches!(unsigned, "inf" | "infinity") || text == "nan" {
        return text.parse().ok();
    }
    let magnitude = match unsigned.strip_prefix("0x") {
        Some(hex) => parse_hexadecimal(&without_separators(&format!("0{hex}"), 16)?)?,
        None if unsigned.starts_with(['+', '-']) => return None,
        None => without_separators(unsigned, 10)?.parse::<f64>().ok()?,
    };
    magnitude.is_finite().then_some(if text.starts_with('-') { -magnitude } else { magnitude })
}

/// An underscore may stand between two digits.
fn without_separators(text: &str, radix: u32) -> Option<String> {
    let is_digit = |next: char| next.is_digit(radix);
    let mut separators = text.match_indices('_');
    let is_between_digits =
        |(at, _): (usize, &str)| text[..at].ends_with(is_digit) && text[at + 1..].starts_with(is_digit);
    separators.all(is_between_digits).then(|| text.replace('_', ""))
}

fn parse_hexadecimal(text: &str) -> Option<f64> {
    let (digits, exponent) = text.split_once('p')?;
    let (whole, fraction) = digits.split_once('.').unwrap_or((digits, ""));
    let mut mantissa = 0.0;
    for digit in whole.chars().chain(fraction.chars()) {
        mantissa = mantissa * 16.0 + f64::from(digit.to_digit(16)?);
    }
    let shift = i32::try_from(fraction.len()).ok()?.checked_mul(4)?;
    Some(mantissa * 2_f64.powi(exponent.parse::<i32>().ok()?.checked_sub(shift)?))
}
