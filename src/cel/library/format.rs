//! `'%d of %s'.format([1, 'a'])`, in the version of the string library that Kubernetes has.

use cel::ExecutionError;
use cel::common::types::{CelDouble, CelType, Kind};
use cel::common::value::{CowVal, Val};

use super::conversions::{double_text, split_exponent, text_of};
use super::function::Body::Own;
use super::function::Price::ReadAndPaidInside;
use super::function::{
    Arguments, Function, Returned, expect_list, expect_string, failure, method, string, unpack, wrong_type,
};
use crate::cel::{meter, value};
use crate::field::text::go_quoted;

pub const FUNCTIONS: &[Function] = &[method("format", ReadAndPaidInside, Own(format))];

const DEFAULT_PRECISION: usize = 6;
const MAX_PRECISION: usize = 1000;
const SUPERSCRIPT_DIGITS: [char; 10] = ['⁰', '¹', '²', '³', '⁴', '⁵', '⁶', '⁷', '⁸', '⁹'];

type Formatted = Result<String, ExecutionError>;

fn format<'b, 'v>(arguments: Arguments<'b, 'v>) -> Returned<'b, 'v> {
    let [template, operands] = unpack(arguments)?;
    let mut rest = expect_string(&*template)?;
    let mut operands = value::items(expect_list(&*operands)?);
    let mut out = String::new();
    while let Some((before, clause)) = rest.split_once('%') {
        out += before;
        if let Some(after) = clause.strip_prefix('%') {
            out.push('%');
            rest = after;
            continue;
        }
        let operand = operands.next().ok_or_else(|| failure("format() has too few arguments"))?;
        let (precision, clause) = split_precision(clause).ok_or_else(malformed)?;
        let mut after = clause.chars();
        out += &paid(format_one(operand, after.next().ok_or_else(malformed)?, precision)?)?;
        rest = after.as_str();
    }
    string(out + rest)
}

fn malformed() -> ExecutionError {
    failure("format() knows the clauses %s, %d, %f, %e, %b, %o, %x and %X")
}

/// A number can be hundreds of times longer as text.
fn paid(text: String) -> Formatted {
    meter::spend(1 + text.len() / meter::BYTES_PER_STEP)?;
    Ok(text)
}

fn split_precision(clause: &str) -> Option<(usize, &str)> {
    let Some(clause) = clause.strip_prefix('.') else { return Some((DEFAULT_PRECISION, clause)) };
    let (digits, rest) = clause.split_at(clause.find(|next: char| !next.is_ascii_digit())?);
    let precision = digits.parse().ok().filter(|precision| *precision <= MAX_PRECISION)?;
    Some((precision, rest))
}

fn format_one(operand: &dyn Val, verb: char, precision: usize) -> Formatted {
    let bytes = value::text(operand).map(str::as_bytes).or(value::bytes(operand));
    match (verb, bytes, <&bool>::try_from(operand)) {
        ('s', ..) => as_text(operand),
        ('f', ..) => Ok(fixed(double(operand)?, precision)),
        ('e', ..) => Ok(scientific(double(operand)?, precision)),
        ('b', _, Ok(&truth)) => Ok(u8::from(truth).to_string()),
        ('x', Some(bytes), _) => Ok(bytes.iter().map(|byte| format!("{byte:02x}")).collect()),
        ('X', ..) => Ok(format_one(operand, 'x', precision)?.to_ascii_uppercase()),
        ('d' | 'b' | 'o' | 'x', ..) => integer(operand, verb),
        _ => Err(malformed()),
    }
}

fn integer(operand: &dyn Val, verb: char) -> Formatted {
    let (sign, size) = match (value::integer(operand), <&u64>::try_from(operand)) {
        (Some(signed), _) => (if signed < 0 { "-" } else { "" }, signed.unsigned_abs()),
        (_, Ok(&unsigned)) => ("", unsigned),
        _ => return Err(wrong_type(operand, "int")),
    };
    Ok(match verb {
        'b' => format!("{sign}{size:b}"),
        'o' => format!("{sign}{size:o}"),
        'x' => format!("{sign}{size:x}"),
        _ => format!("{sign}{size}"),
    })
}

fn double(operand: &dyn Val) -> Result<f64, ExecutionError> {
    match (operand.downcast_ref::<CelDouble>(), value::text(operand)) {
        (Some(double), _) => Ok(*double.inner()),
        (_, Some("NaN")) => Ok(f64::NAN),
        (_, Some("Infinity")) => Ok(f64::INFINITY),
        (_, Some("-Infinity")) => Ok(f64::NEG_INFINITY),
        _ => Err(wrong_type(operand, "double")),
    }
}

/// As American English has it: `1,234.50`.
fn fixed(double: f64, precision: usize) -> String {
    let plain = format!("{:.precision$}", double.abs());
    let (whole, fraction) = plain.split_at(plain.find('.').unwrap_or(plain.len()));
    let mut out = String::from(if double < 0.0 { "-" } else { "" });
    if double.is_infinite() {
        return out + "∞";
    }
    for (position, digit) in whole.char_indices() {
        if position > 0 && (whole.len() - position).is_multiple_of(3) {
            out.push(',');
        }
        out.push(digit);
    }
    out + fraction
}

/// `1.234500×10⁰³`. Kubernetes takes the precision for a width.
fn scientific(double: f64, width: usize) -> String {
    let plain = format!("{double:.DEFAULT_PRECISION$e}");
    let text = match split_exponent(&plain) {
        Some((digits, exponent)) => {
            let sign = if exponent < 0 { "⁻" } else { "" };
            let raise = |digit: u8| SUPERSCRIPT_DIGITS[usize::from(digit - b'0')];
            let power: String = format!("{:02}", exponent.unsigned_abs()).bytes().map(raise).collect();
            format!("{digits}×10{sign}{power}")
        }
        None => fixed(double, 0),
    };
    format!("{text:>width$}")
}

fn as_text(operand: &dyn Val) -> Formatted {
    if let Some(named) = operand.downcast_ref::<CelType>() {
        return Ok(named.name().to_owned());
    }
    match value::kind(operand) {
        Kind::NullType => Ok("null".to_owned()),
        Kind::List => {
            let items = value::items(operand).map(as_literal).collect::<Result<Vec<_>, _>>()?;
            Ok(format!("[{}]", items.join(", ")))
        }
        Kind::Map => {
            let mut entries = Vec::new();
            for (key, entry) in value::entries(operand) {
                entries.push((as_literal(key)?, as_literal(entry)?));
            }
            entries.sort();
            let entries: Vec<String> = entries.iter().map(|(key, entry)| format!("{key}:{entry}")).collect();
            Ok(format!("{{{}}}", entries.join(", ")))
        }
        Kind::Unspecified | Kind::Opaque => Err(wrong_type(operand, "a value that %s can print")),
        _ => Ok(expect_string(&*text_of(CowVal::Borrowed(operand))?)?.to_owned()),
    }
}

/// Inside a list or map, a value is written as an expression would have it.
fn as_literal(operand: &dyn Val) -> Formatted {
    let text = as_text(operand)?;
    paid(match value::kind(operand) {
        Kind::String => go_quoted(&text),
        Kind::Bytes => format!("b{}", go_quoted(&text)),
        Kind::Timestamp => format!("timestamp(\"{text}\")"),
        Kind::Duration => format!("duration(\"{text}\")"),
        Kind::Double => match double(operand)? {
            finite if finite.is_finite() => format!("{finite:.DEFAULT_PRECISION$}"),
            other => go_quoted(&double_text(other)),
        },
        _ => text,
    })
}
