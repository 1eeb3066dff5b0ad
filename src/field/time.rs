//! Durations, dates and times, as Kubernetes reads them.

const SECOND: i64 = 1_000_000_000;

/// The units of a loose duration: their short names, how a long one starts, and their nanoseconds.
const LOOSE_UNITS: [(&[&str], &str, i64); 8] = [
    (&["ns"], "nano", 1),
    (&["us", "µs"], "micro", 1_000),
    (&["ms"], "milli", 1_000_000),
    (&["s"], "sec", SECOND),
    (&["m"], "min", 60 * SECOND),
    (&["h", "hr"], "hour", 3_600 * SECOND),
    (&["d"], "day", 86_400 * SECOND),
    (&["w", "wk"], "week", 604_800 * SECOND),
];

/// The nanoseconds of what Go's `time.ParseDuration` accepts: `1h30m`.
pub fn go_duration(text: &str) -> Option<i64> {
    /// Digits past these are finer than a nanosecond, even of an hour.
    const MAX_FRACTION: usize = 18;
    let is_numeric = |c: char| c.is_ascii_digit() || c == '.';
    let digits = |text: &str| if text.is_empty() { Some(0) } else { text.parse::<i128>().ok() };

    let mut rest = text.strip_prefix(['+', '-']).unwrap_or(text);
    if rest == "0" {
        return Some(0);
    }
    let mut sum = 0_i128;
    loop {
        let (number, after) = rest.split_at(rest.find(|c| !is_numeric(c))?);
        let (unit, after) = after.split_at(after.find(is_numeric).unwrap_or(after.len()));
        let unit: i128 = match unit {
            "ns" => 1,
            "us" | "\u{b5}s" | "\u{3bc}s" => 1_000,
            "ms" => 1_000_000,
            "s" => 1_000_000_000,
            "m" => 60_000_000_000,
            "h" => 3_600_000_000_000,
            _ => return None,
        };
        let (whole, fraction) = number.split_once('.').unwrap_or((number, ""));
        if whole.is_empty() && fraction.is_empty() || fraction.contains('.') {
            return None;
        }
        let fraction = fraction.get(..MAX_FRACTION).unwrap_or(fraction);
        let part = digits(fraction)? * unit / 10_i128.pow(fraction.len() as u32);
        sum = sum.checked_add(digits(whole)?.checked_mul(unit)?)?.checked_add(part)?;
        if after.is_empty() {
            return (if text.starts_with('-') { -sum } else { sum }).try_into().ok();
        }
        rest = after;
    }
}

/// The nanoseconds of OpenAPI's format `duration`: Go's syntax, or any text with a count and a unit in it, such
/// as `3 days`.
pub fn loose_duration(text: &str) -> Option<i64> {
    if let Some(nanoseconds) = go_duration(text) {
        return Some(nanoseconds);
    }
    let mut sum = None;
    let mut rest = text;
    while let Some(start) = rest.find(|next: char| next.is_ascii_digit()) {
        let (count, after) = split_while(&rest[start..], |next| next.is_ascii_digit());
        let (unit, after) =
            split_while(after.trim_ascii_start(), |next| next.is_ascii_alphabetic() || next == 'µ');
        rest = after;
        let unit = unit.to_ascii_lowercase();
        let known =
            LOOSE_UNITS.iter().find(|(short, long, _)| short.contains(&&*unit) || unit.starts_with(long));
        if let Some((.., nanoseconds)) = known {
            // Go's arithmetic wraps, and Kubernetes takes the result.
            let part = count.parse::<i64>().ok()?.wrapping_mul(*nanoseconds);
            sum = Some(part.wrapping_add(sum.unwrap_or(0)));
        }
    }
    sum
}

fn split_while(text: &str, wanted: impl Fn(char) -> bool) -> (&str, &str) {
    text.split_at(text.find(|next| !wanted(next)).unwrap_or(text.len()))
}

/// OpenAPI's format `date`: a day that exists, as in `2024-02-29`.
pub fn is_date(text: &str) -> bool {
    fn date(text: &str) -> Option<time::Date> {
        let month = time::Month::try_from(text[5..7].parse::<u8>().ok()?).ok()?;
        time::Date::from_calendar_date(text[..4].parse().ok()?, month, text[8..].parse().ok()?).ok()
    }
    has_shape(text, "0000-00-00") && date(text).is_some()
}

/// OpenAPI's format `date-time`, which takes lower case, any sign before the fraction, and any offset.
pub fn is_date_time(text: &str) -> bool {
    let mut parts = text.split(['t', 'T']);
    let (Some(date), Some(time)) = (parts.next(), parts.next()) else { return false };
    let Some((clock, rest)) = time.split_at_checked("00:00:00".len()) else { return false };
    let is_clock =
        has_shape(clock, "00:00:00") && &clock[..2] < "24" && &clock[3..5] < "60" && &clock[6..] < "60";
    is_date(date) && is_clock && without_zone(rest).is_some_and(is_fraction)
}

fn without_zone(text: &str) -> Option<&str> {
    if let Some(rest) = text.strip_suffix(['z', 'Z']) {
        return Some(rest);
    }
    let (rest, zone) = text.split_at_checked(text.len().checked_sub("+00:00".len())?)?;
    (has_shape(zone, "+00:00") || has_shape(zone, "-00:00")).then_some(rest)
}

fn is_fraction(text: &str) -> bool {
    let mut chars = text.chars();
    chars.next().is_none() || !chars.as_str().is_empty() && chars.all(|next| next.is_ascii_digit())
}

/// Whether a text is `shape`, with any digit for each `0`.
fn has_shape(text: &str, shape: &str) -> bool {
    let fits = |(byte, wanted): (u8, u8)| byte == wanted || wanted == b'0' && byte.is_ascii_digit();
    text.len() == shape.len() && text.bytes().zip(shape.bytes()).all(fits)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn durations_have_the_syntax_of_go() {
        let good = [
            ("-0", 0),
            ("+5s", 5_000_000_000),
            ("-1.5ms", -1_500_000),
            (".5us", 500),
            ("1.µs", 1_000),
            ("1h1m1ns", 3_660_000_000_001),
            ("0.3333333333333333333333333h", 1_199_999_999_999),
            ("9223372036854775807ns", i64::MAX),
            ("-9223372036854775808ns", i64::MIN),
        ];
        for (text, expected) in good {
            assert_eq!(go_duration(text), Some(expected), "{text}");
        }
        let huge = format!("{}h", "9".repeat(38));
        for text in
            ["", "-", "3", "s", ".s", "1.2.3s", "1d", "1s1", "1s-1s", "1e3s", "9223372036854775808ns", &huge]
        {
            assert_eq!(go_duration(text), None, "{text}");
        }
    }

    #[test]
    fn a_loose_duration_sums_the_parts_that_it_knows() {
        let cases =
            [("1.5s", 1_500_000_000), ("3 Days", 259_200 * SECOND), ("P1wk 2x 5min", 605_100 * SECOND)];
        for (text, expected) in cases {
            assert_eq!(loose_duration(text), Some(expected), "{text}");
        }
        for text in ["", "3", "days", "5 months"] {
            assert_eq!(loose_duration(text), None, "{text}");
        }
    }

    #[test]
    fn dates_and_times_must_exist() {
        for text in ["2024-02-29T23:59:59Z", "2024-02-29t00:00:00.5z", "0001-01-01T00:00:00,25-99:99"] {
            assert!(is_date_time(text), "{text}");
        }
        let times = ["24:00:00Z", "00:00:60Z", "00:00:00", "00:00:00.Z", "0:00:00Z", "00:00:0é+00:00", ""];
        for time in times {
            assert!(!is_date_time(&format!("2024-01-01T{time}")), "{time}");
        }
        for text in ["2023-02-29", "2024-13-01", "2024-1-01", "+024-01-01", "2024-01-é"] {
            assert!(!is_date(text), "{text}");
        }
    }
}
