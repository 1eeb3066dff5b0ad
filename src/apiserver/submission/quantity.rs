//! How the API server spells a quantity: `0.5` is `500m`, and `1024Mi` is `1Gi`.

use crate::field::Quantity;
use crate::json::Draft;

/// The power of ten of a thousandth, to which resources are rounded.
pub const MILLI: i64 = -3;

/// From 10^-9 upwards, by thousands.
const DECIMAL_SUFFIXES: [&str; 10] = ["n", "u", "m", "", "k", "M", "G", "T", "P", "E"];
const BINARY_SUFFIXES: [&str; 7] = ["", "Ki", "Mi", "Gi", "Ti", "Pi", "Ei"];

/// The most digits that Go's parser holds in an integer.
const MAX_FAST_DIGITS: usize = 18;

/// A quantity keeps the notation that it was written in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Notation {
    Decimal,
    Binary,
    Exponent,
}

/// The amount and notation of a well-formed quantity.
pub fn read(value: &Draft<'_>) -> Option<(Quantity, Notation)> {
    let text = text_of(value)?;
    Some((Quantity::parse(text)?, Notation::of(split(text).1)))
}

/// Gives a well-formed quantity the server's spelling.
pub fn respell(value: &mut Draft<'_>) {
    let (Some(text), Some((amount, notation))) = (text_of(value), read(value)) else { return };
    let spelling =
        if is_kept_as_written(text, notation) { text.to_owned() } else { spell(&amount, notation) };
    *value = spelling.into();
}

/// Rounds a well-formed quantity up to a thousandth.
pub fn round_up(value: &mut Draft<'_>) {
    let Some((amount, notation)) = read(value) else { return };
    let rounded = amount.clone().round_up(MILLI);
    if rounded != amount {
        *value = spell(&rounded, notation).into();
    }
}

/// A whole number and the largest suffix that leaves it one.
pub fn spell(amount: &Quantity, notation: Notation) -> String {
    if notation == Notation::Binary
        && let Some(mut whole) = amount.in_units(0)
        && whole.abs() >= 1024
    {
        let mut power = 0;
        while whole % 1024 == 0 && power + 1 < BINARY_SUFFIXES.len() {
            (whole, power) = (whole / 1024, power + 1);
        }
        return format!("{whole}{}", BINARY_SUFFIXES[power]);
    }
    let (significand, exponent) = amount.scientific();
    let spare_zeros = exponent.rem_euclid(3);
    let (number, exponent) = (significand + &"0".repeat(spare_zeros as usize), exponent - spare_zeros);
    if notation == Notation::Exponent && exponent != 0 {
        return format!("{number}e{exponent}");
    }
    // Past `E` there is no suffix, and Go writes none.
    let suffix = usize::try_from(exponent / 3 + 3).ok().and_then(|position| DECIMAL_SUFFIXES.get(position));
    number + suffix.unwrap_or(&"")
}

/// Go keeps the text of a quantity that a quick test takes for canonical. So `+1` and `1e+3` stay.
fn is_kept_as_written(text: &str, notation: Notation) -> bool {
    let (number, suffix) = split(text);
    let number = number.trim_start_matches(['+', '-', '0']);
    let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
    if whole.is_empty() {
        return false;
    }
    let position_in =
        |suffixes: &[&str]| suffixes.iter().position(|known| *known == suffix).unwrap_or_default();
    let exponent = match notation {
        Notation::Binary => {
            let fits = whole.len() + 3 * position_in(&BINARY_SUFFIXES) <= 14;
            return fits && fraction.is_empty() && whole.parse::<u64>().is_ok_and(|whole| whole % 8 != 0);
        }
        Notation::Decimal => position_in(&DECIMAL_SUFFIXES) as i64 * 3 - 9,
        Notation::Exponent => {
            let written: i64 = suffix.trim_start_matches(['e', 'E']).parse().unwrap_or_default();
            // It wraps at 32 bits, as the amount's does.
            i64::from(written as i32)
        }
    };
    let (digits, scale) = (format!("{whole}{fraction}"), exponent - fraction.len() as i64);
    digits.len() <= MAX_FAST_DIGITS && scale >= -9 && scale % 3 == 0 && !digits.ends_with("000")
}

impl Notation {
    fn of(suffix: &str) -> Self {
        if DECIMAL_SUFFIXES.contains(&suffix) {
            Self::Decimal
        } else if BINARY_SUFFIXES.contains(&suffix) {
            Self::Binary
        } else {
            Self::Exponent
        }
    }
}

fn text_of<'a>(value: &'a Draft<'_>) -> Option<&'a str> {
    match value {
        Draft::Written(written) if written.as_number().is_some() => written.as_number(),
        _ => value.as_str().map(str::trim),
    }
}

/// The number and the suffix.
fn split(text: &str) -> (&str, &str) {
    text.split_at(text.find(|c: char| c.is_ascii_alphabetic()).unwrap_or(text.len()))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    #[test]
    fn quantities_are_spelt_as_kubernetes_spells_them() {
        let mut differences = Vec::new();
        for vector in crate::field::vectors("quantity") {
            let (Some(token), Some(expected)) = (vector["json"].as_str(), vector["string"].as_str()) else {
                continue;
            };
            let document = Document::parse(token).unwrap();
            let mut value = Draft::from(document.root());
            respell(&mut value);
            if token != "null" && value.as_str() != Some(expected) {
                differences.push(format!("{token} is {:?}, not {expected}", value.as_str()));
            }
        }
        assert_eq!(differences, [""; 0]);
    }
}
