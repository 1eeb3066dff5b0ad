//! The values that an entry of a template allows.

use std::cmp::Ordering;
use std::collections::HashSet;

use super::fault::Fault::{self, Misread, Refused};
use super::formula::{self, Limits};
use crate::field::Quantity;
use crate::json::Value;

/// Before the dash between two numbers there can be two others: those of a sign and of an exponent.
const MAX_DASHES: usize = 3;

pub enum Allowed<'a> {
    Anything,
    /// A `step` of 0 is none.
    Integers {
        numbers: Numbers<Quantity>,
        step: u64,
    },
    Doubles(Numbers<f64>),
    Choices(HashSet<&'a str>),
    TimeZones,
    HourRanges,
}

impl<'a> Allowed<'a> {
    pub fn by(entry: Value<'a>) -> Self {
        let written = entry.text_at(&["optional"]);
        let optional = without_brackets(written);
        match entry.text_at(&["unit"]) {
            "INT" => {
                let step = entry.get("divisibilityFactor").and_then(Value::as_integer::<i64>).unwrap_or(0);
                Self::Integers { numbers: Numbers::parse(optional, exact), step: step.unsigned_abs() }
            }
            "DOUBLE" => Self::Doubles(Numbers::parse(optional, double)),
            "STRING" if optional == ".*" || entry.text_at(&["name"]) == "sql_mode" => Self::Anything,
            "STRING" if optional.contains('|') => Self::Choices(optional.split('|').collect()),
            "STRING" => Self::Choices([written, optional, entry.text_at(&["defaultValue"])].into()),
            "TZ" => Self::TimeZones,
            "HOUR_RANGE" => Self::HourRanges,
            _ => Self::Anything,
        }
    }

    /// Without the cluster's `limits`, only the syntax of a formula is checked.
    pub fn check(&self, value: &str, limits: Option<Limits>) -> Result<(), Fault> {
        match self {
            Self::Anything => Ok(()),
            Self::Integers { numbers, step } if value.starts_with('{') => {
                formula::check(value, limits, |result| check_integer(&result.to_string(), numbers, *step))
            }
            Self::Integers { numbers, step } => check_integer(value, numbers, *step),
            Self::Doubles(numbers) => check_double(value, numbers),
            Self::Choices(choices) if choices.contains(value) => Ok(()),
            Self::Choices(_) => Err(NO_CHOICE),
            Self::TimeZones if value == "SYSTEM" || is_time(unsigned(value)) => Ok(()),
            Self::TimeZones => Err(Refused("must be SYSTEM, or an offset such as +08:00")),
            Self::HourRanges => check_hour_range(value),
        }
    }
}

const NO_CHOICE: Fault = Refused("must be one of the choices that the template gives for this parameter");

pub enum Numbers<N> {
    Any,
    /// Sorted.
    List(Vec<N>),
    /// With both ends.
    Range(N, N),
}

impl<N: PartialOrd> Numbers<N> {
    fn parse(optional: &str, number: fn(&str) -> Option<N>) -> Self {
        if optional.contains('|') {
            let mut choices: Vec<N> =
                optional.split('|').filter_map(|choice| number(choice.trim())).collect();
            choices.sort_by(compare);
            return Self::List(choices);
        }
        let range_around = |(dash, _): (usize, &str)| {
            Some(Self::Range(number(optional[..dash].trim())?, number(optional[dash + 1..].trim())?))
        };
        optional.match_indices('-').take(MAX_DASHES).find_map(range_around).unwrap_or(Self::Any)
    }

    fn check(&self, number: &N) -> Result<(), Fault> {
        match self {
            Self::List(choices) if choices.binary_search_by(|choice| compare(choice, number)).is_err() => {
                Err(NO_CHOICE)
            }
            Self::Range(least, most) if number < least || number > most => {
                Err(Refused("must be in the range that the template gives for this parameter"))
            }
            _ => Ok(()),
        }
    }
}

/// No number here is NaN.
fn compare<N: PartialOrd>(a: &N, b: &N) -> Ordering {
    a.partial_cmp(b).unwrap_or(Ordering::Equal)
}

fn check_integer(text: &str, numbers: &Numbers<Quantity>, step: u64) -> Result<(), Fault> {
    let digits = unsigned(text);
    let (true, Some(number)) = (digits.bytes().all(|byte| byte.is_ascii_digit()), exact(text)) else {
        return Err(Refused("must be an integer, or a formula in braces"));
    };
    numbers.check(&number)?;
    let push_digit = |rest: u128, digit: u8| (rest * 10 + u128::from(digit - b'0')) % u128::from(step);
    if step != 0 && digits.bytes().fold(0, push_digit) != 0 {
        return Err(Refused("must be a multiple of the divisibilityFactor that the template gives"));
    }
    Ok(())
}

fn check_double(text: &str, numbers: &Numbers<f64>) -> Result<(), Fault> {
    match double(text) {
        Some(number) => numbers.check(&number),
        None if numbers.check(&0.0).is_ok() => {
            Err(Misread("is no decimal number, which the operator does not notice"))
        }
        None => Err(Refused("must be a decimal number")),
    }
}

fn check_hour_range(text: &str) -> Result<(), Fault> {
    let mut times = text.split('-');
    if !(times.next().is_some_and(is_time) && times.next().is_some_and(is_time)) {
        return Err(Refused("must be two times joined by '-', such as 02:00-06:00"));
    }
    match times.next() {
        Some(_) => Err(Misread("has more than two times, and the operator ignores the rest")),
        None => Ok(()),
    }
}

/// Whether it is `00:00` to `23:59`.
fn is_time(text: &str) -> bool {
    matches!(
        text.as_bytes(),
        [b'0' | b'1', b'0'..=b'9', b':', b'0'..=b'5', b'0'..=b'9']
            | [b'2', b'0'..=b'3', b':', b'0'..=b'5', b'0'..=b'9']
    )
}

/// A decimal number, with optional sign, fraction and exponent. Rust's parser takes `inf` and `NaN` too.
fn double(text: &str) -> Option<f64> {
    if unsigned(text).starts_with(char::is_alphabetic) { None } else { text.parse().ok() }
}

/// The same, without rounding.
fn exact(text: &str) -> Option<Quantity> {
    double(text)?;
    Quantity::parse(text)
}

fn unsigned(text: &str) -> &str {
    text.strip_prefix(['+', '-']).unwrap_or(text)
}

/// The operator's own templates have both sorts.
fn without_brackets(text: &str) -> &str {
    let inside = |(open, close)| text.strip_prefix(open)?.strip_suffix(close);
    [('[', ']'), ('(', ')')].into_iter().find_map(inside).unwrap_or(text)
}
