//! Kubernetes quantities (`500m`, `1.5Gi`, `1e3`), exact at any size.
//!
//! A quantity means here what Kubernetes will take it to mean, accidents included: `Gi` is 0, and an
//! exponent wraps at 32 bits. Otherwise `1e4294967296` would pass a minimum and then be stored as 1.

use std::cmp::Ordering;

use smallvec::SmallVec;

/// Kubernetes rounds anything finer than 10^-9 away from zero.
const NANO: i64 = -9;

/// A well-formed quantity, as it was written.
#[derive(Clone, Copy, Debug)]
pub struct QuantityLiteral<'a> {
    number: &'a str,
    scale: Scale,
}

#[derive(Clone, Copy, Debug)]
enum Scale {
    PowerOfTen(i32),
    PowerOf1024(u8),
}

impl<'a> QuantityLiteral<'a> {
    /// Checks the syntax alone. White space is refused.
    pub fn new(text: &'a str) -> Option<Self> {
        if text.is_empty() {
            return None;
        }
        let skip_digits = |text: &'a str| text.trim_start_matches(|c: char| c.is_ascii_digit());
        let after_whole = skip_digits(text.strip_prefix(['+', '-']).unwrap_or(text));
        let suffix = after_whole.strip_prefix('.').map_or(after_whole, skip_digits);
        let number = text.get(..text.len() - suffix.len())?;
        Some(Self { number, scale: Scale::of(suffix)? })
    }

    /// The amount.
    pub fn amount(self) -> Quantity {
        let fraction = self.number.split_once('.').map_or(0, |(_, fraction)| fraction.len() as i64);
        let digits = self.number.bytes().rev().filter(u8::is_ascii_digit).map(|digit| digit - b'0').collect();
        let mut amount = Quantity { negative: self.number.starts_with('-'), digits, exponent: -fraction };
        match self.scale {
            Scale::PowerOfTen(power) => {
                amount.exponent += i64::from(power);
                amount.normalized().round_up(NANO)
            }
            Scale::PowerOf1024(power) => {
                amount.multiply(1 << (10 * power));
                let amount = amount.normalized().round_up(NANO);
                // Kubernetes caps these at 2^63 - 1, which has 19 digits.
                if amount.whole_digits() < 19 || amount.whole().is_some_and(|whole| whole > i64::MIN) {
                    amount
                } else {
                    Quantity { negative: amount.negative, ..Quantity::from(i64::MAX) }
                }
            }
        }
    }
}

impl Scale {
    fn of(suffix: &str) -> Option<Self> {
        Some(match suffix {
            "n" => Self::PowerOfTen(-9),
            "u" => Self::PowerOfTen(-6),
            "m" => Self::PowerOfTen(-3),
            "" => Self::PowerOfTen(0),
            "k" => Self::PowerOfTen(3),
            "M" => Self::PowerOfTen(6),
            "G" => Self::PowerOfTen(9),
            "T" => Self::PowerOfTen(12),
            "P" => Self::PowerOfTen(15),
            "E" => Self::PowerOfTen(18),
            "Ki" => Self::PowerOf1024(1),
            "Mi" => Self::PowerOf1024(2),
            "Gi" => Self::PowerOf1024(3),
            "Ti" => Self::PowerOf1024(4),
            "Pi" => Self::PowerOf1024(5),
            "Ei" => Self::PowerOf1024(6),
            _ => Self::PowerOfTen(suffix.strip_prefix(['e', 'E'])?.parse::<i64>().ok()? as i32),
        })
    }
}

/// An exact amount. Quantities are equal, ordered and hashed by value, whatever their notation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Quantity {
    negative: bool,
    /// Decimal digits, the least significant first, with no zero at either end. Zero has none.
    digits: SmallVec<[u8; 24]>,
    /// The power of ten of the first digit.
    exponent: i64,
}

impl Quantity {
    /// Parses text with no white space around it.
    pub fn parse(text: &str) -> Option<Self> {
        QuantityLiteral::new(text).map(QuantityLiteral::amount)
    }

    /// The amount that is `count` times 10^`exponent`.
    pub fn scaled(count: i128, exponent: i64) -> Self {
        let digits = count.unsigned_abs().to_string().bytes().rev().map(|digit| digit - b'0').collect();
        Self { negative: count < 0, digits, exponent }.normalized()
    }

    /// Rounds away from zero to a multiple of 10^`exponent`: -3 gives whole millicores.
    pub fn round_up(mut self, exponent: i64) -> Self {
        if self.exponent >= exponent || self.digits.is_empty() {
            return self;
        }
        // The lowest digit is never zero, so something is always dropped.
        let dropped = usize::try_from(exponent - self.exponent).unwrap_or(usize::MAX);
        self.digits.drain(..dropped.min(self.digits.len()));
        self.exponent = exponent;
        self.multiply_and_add(1, 1);
        self.normalized()
    }

    /// The amount in units of 10^`exponent`, if that is a whole number that fits.
    pub fn in_units(&self, exponent: i64) -> Option<i128> {
        if self.digits.is_empty() {
            return Some(0);
        }
        let shift = 10_i128.checked_pow(u32::try_from(self.exponent - exponent).ok()?)?;
        let push_digit = |sum: i128, digit: &u8| sum.checked_mul(10)?.checked_add(i128::from(*digit));
        let magnitude = self.digits.iter().rev().try_fold(0, push_digit)?.checked_mul(shift)?;
        Some(if self.negative { -magnitude } else { magnitude })
    }

    /// The amount rounded away from zero to a whole number, if that fits.
    pub fn whole(&self) -> Option<i64> {
        self.clone().round_up(0).in_units(0)?.try_into().ok()
    }

    /// The nearest float.
    pub fn approximate(&self) -> f64 {
        let (significand, exponent) = self.scientific();
        format!("{significand}e{exponent}").parse().unwrap_or_default()
    }

    /// A whole number that ends in no zero, unless it is 0, and the power of ten that it is multiplied by.
    pub fn scientific(&self) -> (String, i64) {
        if self.digits.is_empty() {
            return ("0".to_owned(), 0);
        }
        let digits = self.digits.iter().rev().map(|digit| char::from(b'0' + digit));
        (self.negative.then_some('-').into_iter().chain(digits).collect(), self.exponent)
    }

    fn multiply(&mut self, factor: u64) {
        self.multiply_and_add(factor, 0);
    }

    /// The factor is at most 2^60, so nine times it and a carry fit 64 bits.
    fn multiply_and_add(&mut self, factor: u64, mut carry: u64) {
        for digit in &mut self.digits {
            carry += u64::from(*digit) * factor;
            *digit = (carry % 10) as u8;
            carry /= 10;
        }
        while carry > 0 {
            self.digits.push((carry % 10) as u8);
            carry /= 10;
        }
    }

    fn normalized(mut self) -> Self {
        let Some(highest) = self.digits.iter().rposition(|&digit| digit != 0) else {
            return Self::default();
        };
        self.digits.truncate(highest + 1);
        let zeros = self.digits.iter().take_while(|&&digit| digit == 0).count();
        self.digits.drain(..zeros);
        self.exponent += zeros as i64;
        self
    }

    /// How many digits stand before the point; zero or less for an amount below 1.
    fn whole_digits(&self) -> i64 {
        self.exponent + self.digits.len() as i64
    }

    fn sign(&self) -> i8 {
        if self.negative { -1 } else { i8::from(!self.digits.is_empty()) }
    }
}

impl From<i64> for Quantity {
    fn from(whole: i64) -> Self {
        Self::scaled(whole.into(), 0)
    }
}

impl Ord for Quantity {
    fn cmp(&self, other: &Self) -> Ordering {
        let by_digits = || self.digits.iter().rev().cmp(other.digits.iter().rev());
        let magnitude = self.whole_digits().cmp(&other.whole_digits()).then_with(by_digits);
        self.sign().cmp(&other.sign()).then(if self.negative { magnitude.reverse() } else { magnitude })
    }
}

impl PartialOrd for Quantity {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::field::vectors;

    fn nanos(amount: &Quantity) -> String {
        if amount.digits.is_empty() {
            return "0".to_owned();
        }
        let digits: String = amount.digits.iter().rev().map(u8::to_string).collect();
        let zeros = "0".repeat((amount.exponent - NANO) as usize);
        format!("{}{digits}{zeros}", if amount.negative { "-" } else { "" })
    }

    #[test]
    fn quantities_have_the_value_that_kubernetes_gives_them() {
        for vector in vectors("quantity").iter().filter(|vector| vector["json"] != "null") {
            let token = vector["json"].as_str().unwrap();
            let text = token.strip_prefix('"').and_then(|text| text.strip_suffix('"')).unwrap_or(token);
            if let Some(ok) = vector["bareOk"].as_bool() {
                let unescaped: String = serde_json::from_str(token).unwrap();
                assert_eq!(Quantity::parse(&unescaped).is_some(), ok, "{token}");
            }
            let amount = Quantity::parse(text.trim());
            assert_eq!(vector["ok"], amount.is_some(), "{token}");
            let Some(amount) = amount else { continue };
            if let Some(expected) = vector["nanos"].as_str() {
                assert_eq!(nanos(&amount), expected, "{token}");
            }
            // Go's `Value()` overflows on some negative amounts, and then contradicts their nanos.
            if let Some(expected) = vector["value"].as_str()
                && !amount.negative
            {
                assert_eq!(amount.whole().unwrap().to_string(), expected, "{token}");
            }
        }
    }

    #[test]
    fn quantities_are_ordered_by_value() {
        let ascending =
            ["-1e999", "-1Ki", "-1k", "-1n", "0", "1n", "999m", "1", "1.5", "1k", "1Ki", "9Ei", "1e999"];
        for (i, a) in ascending.iter().enumerate() {
            for (j, b) in ascending.iter().enumerate() {
                assert_eq!(Quantity::parse(a).cmp(&Quantity::parse(b)), i.cmp(&j), "{a} and {b}");
            }
        }
        assert_eq!(Quantity::parse("8Gi"), Quantity::parse("8589934592"));
        assert_eq!(Quantity::parse("-0"), Quantity::parse("0e9"));
    }

    #[test]
    fn rounding_goes_away_from_zero() {
        for (text, exponent, rounded) in
            [("1001u", -3, "2m"), ("999.1", 0, "1k"), ("-1m", 0, "-1"), ("1e-99", 0, "1")]
        {
            assert_eq!(Quantity::parse(text).unwrap().round_up(exponent), Quantity::parse(rounded).unwrap());
        }
    }
}
