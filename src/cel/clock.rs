//! Timestamps and durations, as Go reads and writes them.

use cel::common::types::{CelString, CelTimestamp};
use cel::common::value::CowVal;

use super::delegate;
use super::value::Boxed;

const NANOSECONDS_PER_HOUR: u64 = 3_600_000_000_000;

/// RFC 3339, without the lower case, the space and the leap second that the crate would take.
pub fn timestamp(text: &str) -> Option<Boxed<'static>> {
    let (date, time) = text.split_once('T')?;
    // Go also takes an hour of one digit, and a comma before the fraction.
    let padding = if time.get(1..2) == Some(":") { "0" } else { "" };
    let time = format!("{padding}{}", time.replace(',', "."));
    if !text.is_ascii() || time.ends_with('z') || time.get(6..8) == Some("60") {
        return None;
    }
    parse("timestamp", format!("{date}T{time}"))
}

pub fn duration(nanoseconds: i64) -> Option<Boxed<'static>> {
    let sign = if nanoseconds < 0 { "-" } else { "" };
    let length = nanoseconds.unsigned_abs();
    // The crate reads each part as a float, and these two are exact as one.
    parse("duration", format!("{sign}{}h{}ns", length / NANOSECONDS_PER_HOUR, length % NANOSECONDS_PER_HOUR))
}

fn parse(function: &str, text: String) -> Option<Boxed<'static>> {
    delegate::convert(function, CowVal::owned(CelString::from(text))).ok().map(CowVal::into_owned)
}

/// RFC 3339, with the offset that it was written with.
pub fn timestamp_text(timestamp: &CelTimestamp) -> String {
    let time = timestamp.inner();
    let clock = time.format("%Y-%m-%dT%H:%M:%S%.9f").to_string();
    let clock = clock.trim_end_matches('0').trim_end_matches('.');
    match time.offset().local_minus_utc() {
        0 => format!("{clock}Z"),
        _ => format!("{clock}{}", time.format("%:z")),
    }
}
