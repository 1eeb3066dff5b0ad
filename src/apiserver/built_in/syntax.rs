//! The forms that names, addresses and numbers must have.

use std::net::{Ipv4Addr, Ipv6Addr};
use std::ops::RangeInclusive;

use super::subject::{Int32, IntOrText, Text};
use crate::engine::reader::{Field, IntOrString, Located};
use crate::engine::{Report, Rule};
use crate::field::names;

const MAX_PORT_NAME: usize = 15;
const MAX_DATA_KEY: usize = 253;

/// A form of text.
pub struct Syntax {
    pub accepts: fn(&str) -> bool,
    /// The detail of a finding.
    pub demand: &'static str,
}

pub const DNS_LABEL: Syntax = Syntax {
    accepts: names::is_dns1123_label,
    demand: "must be at most 63 lower-case letters, digits and '-', with a letter or digit at both ends",
};
pub const SERVICE_NAME: Syntax = Syntax {
    accepts: names::is_dns1035_label,
    demand: "must be at most 63 lower-case letters, digits and '-', start with a letter and not end with '-'",
};
pub const DNS_SUBDOMAIN: Syntax = Syntax {
    accepts: names::is_dns1123_subdomain,
    demand: "must be at most 253 lower-case letters, digits, '-' and '.', \
             with a letter or digit at both ends and around each '.'",
};
pub const PATH_SEGMENT: Syntax = Syntax {
    accepts: |name| !matches!(name, "." | "..") && !name.contains(['/', '%']),
    demand: "must not contain '/' or '%', or be '.' or '..'",
};
pub const QUALIFIED_NAME: Syntax = Syntax {
    accepts: names::is_qualified_name,
    demand: "must be at most 63 letters, digits, '-', '_' and '.', with a letter or digit at both ends, \
             after an optional lower-case prefix such as 'example.com/'",
};
pub const LABEL_VALUE: Syntax = Syntax {
    accepts: names::is_label_value,
    demand: "must be at most 63 letters, digits, '-', '_' and '.', with a letter or digit at both ends",
};
pub const DATA_KEY: Syntax = Syntax {
    accepts: is_data_key,
    demand: "a key must be at most 253 letters, digits, '-', '_' and '.', and not be '.' or start with '..'",
};
pub const PORT_NAME: Syntax = Syntax {
    accepts: is_port_name,
    demand: "must be at most 15 lower-case letters, digits and single inner '-', with at least one letter",
};
pub const IP_ADDRESS: Syntax = Syntax {
    accepts: |text| address_bits(text).is_some(),
    demand: "must be an IP address, such as 10.9.8.7 or 2001:db8::1",
};
pub const CIDR: Syntax =
    Syntax { accepts: is_cidr, demand: "must be an address with a prefix length, such as 10.9.8.0/24" };
pub const INNER_PATH: Syntax = Syntax {
    accepts: |path| !path.starts_with('/') && !climbs(path),
    demand: "must be a relative path without '..'",
};

impl Syntax {
    /// Checks `text`, and blames `at`.
    pub fn check(&self, rule: &'static Rule, text: &str, at: &dyn Located, report: &mut Report) {
        if !(self.accepts)(text) {
            report.invalid(rule, &at, self.demand).showing(text);
        }
    }

    /// Checks a field that may be absent or empty.
    pub fn unless_empty(&self, rule: &'static Rule, field: &Text<'_>, report: &mut Report) {
        if let Some(text) = field.non_empty() {
            self.check(rule, text, field, report);
        }
    }

    /// Checks a field that may be absent, but not empty.
    pub fn unless_absent(&self, rule: &'static Rule, field: &Text<'_>, report: &mut Report) {
        if let Some(text) = field.get() {
            self.check(rule, text, field, report);
        }
    }

    /// Checks a field that is `""` when it is absent.
    pub fn always(&self, rule: &'static Rule, field: &Text<'_>, report: &mut Report) {
        if let Some(text) = field.or("") {
            self.check(rule, text, field, report);
        }
    }

    /// Checks a field that must be set.
    pub fn required(&self, rule: &'static Rule, field: &Text<'_>, report: &mut Report) {
        require(rule, field, report);
        self.unless_empty(rule, field, report);
    }
}

pub fn require(rule: &'static Rule, field: &Text<'_>, report: &mut Report) {
    if field.is_empty() {
        report.required(rule, field, "");
    }
}

/// Checks a field whose values the schema does not list. An absent one is `""`.
pub fn one_of(rule: &'static Rule, field: &Text<'_>, supported: &[&str], report: &mut Report) {
    if let Some(text) = field.or("")
        && !supported.contains(&text)
    {
        report.not_supported(rule, field, supported).showing(text);
    }
}

pub fn not_negative<T: Copy + Into<i64>>(rule: &'static Rule, field: &Field<'_, T>, report: &mut Report) {
    if field.get().is_some_and(|number| number.into() < 0) {
        report.invalid(rule, field, "must not be negative");
    }
}

pub fn within<T: Copy + Into<i64>>(
    rule: &'static Rule,
    field: &Field<'_, T>,
    range: RangeInclusive<i64>,
    report: &mut Report,
) {
    if field.get().is_some_and(|number| !range.contains(&number.into())) {
        report.invalid(rule, field, format!("must be from {} to {}", range.start(), range.end()));
    }
}

/// Checks a port number that is 0 when it is absent.
pub fn port_number(rule: &'static Rule, field: &Int32<'_>, report: &mut Report) {
    if let Some(number) = field.or(0) {
        check_port_number(rule, number, field, report);
    }
}

/// Checks a port's number or name. An absent one is the number 0.
pub fn port(rule: &'static Rule, field: &IntOrText<'_>, report: &mut Report) {
    match field.or(IntOrString::Int(0)) {
        Some(IntOrString::Int(number)) => check_port_number(rule, number, field, report),
        Some(IntOrString::String(name)) if name.parse::<u16>().is_ok() => {
            report.invalid(rule, field, "a string is a port's name; write a number without quotes");
        }
        Some(IntOrString::String(name)) => PORT_NAME.check(rule, name, field, report),
        None => {}
    }
}

fn check_port_number(rule: &'static Rule, number: i32, at: &dyn Located, report: &mut Report) {
    if !(1..=65_535).contains(&number) {
        report.invalid(rule, &at, "must be from 1 to 65535").showing(number);
    }
}

/// How much a percentage may be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Percent {
    UpTo100,
    Unbounded,
}

/// Checks a count or a percentage. It returns the number in either, if there is a valid one.
pub fn count_or_percent(
    rule: &'static Rule,
    field: &IntOrText<'_>,
    limit: Percent,
    report: &mut Report,
) -> Option<u64> {
    let fault = match field.get()? {
        IntOrString::Int(count) => match u64::try_from(count) {
            Ok(count) => return Some(count),
            Err(_) => "must not be negative",
        },
        IntOrString::String(text) => match percentage(text) {
            Some(101..) if limit == Percent::UpTo100 => "must be at most 100%",
            Some(percent) => return Some(percent),
            None => "must be a percentage such as \"25%\", or a number without quotes",
        },
    };
    report.invalid(rule, field, fault);
    None
}

fn percentage(text: &str) -> Option<u64> {
    let digits = text.strip_suffix('%')?;
    is_decimal(digits).then(|| digits.parse().unwrap_or(u64::MAX))
}

fn is_decimal(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether a path has a `..` in it.
pub fn climbs(path: &str) -> bool {
    path.split('/').any(|part| part == "..")
}

fn is_data_key(key: &str) -> bool {
    (1..=MAX_DATA_KEY).contains(&key.len())
        && key.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
        && key != "."
        && !key.starts_with("..")
}

fn is_port_name(name: &str) -> bool {
    name.len() <= MAX_PORT_NAME
        && names::is_dns1123_label(name)
        && name.bytes().any(|byte| byte.is_ascii_lowercase())
        && !name.contains("--")
}

/// 32 or 128, if this is an address. Older fields still take leading zeros in an IPv4 address.
fn address_bits(text: &str) -> Option<u32> {
    let (head, last) = text.rsplit_once(':').unwrap_or(("", text));
    let is_octet = |part: &str| is_decimal(part) && part.parse::<u8>().is_ok();
    let ends_in_ipv4 = last.split('.').count() == 4 && last.split('.').all(is_octet);
    match (text.contains(':'), ends_in_ipv4) {
        (false, true) => Some(Ipv4Addr::BITS),
        (false, false) => None,
        (true, true) => format!("{head}:0:0").parse::<Ipv6Addr>().ok().and(Some(Ipv6Addr::BITS)),
        (true, false) => text.parse::<Ipv6Addr>().ok().and(Some(Ipv6Addr::BITS)),
    }
}

fn is_cidr(text: &str) -> bool {
    let Some((address, length)) = text.split_once('/') else { return false };
    match (address_bits(address), length.parse::<u32>()) {
        (Some(bits), Ok(prefix)) => is_decimal(length) && prefix <= bits,
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_form_has_its_boundary() {
        let forms: [(&Syntax, &[&str], &[&str]); 5] = [
            (&PORT_NAME, &["http", "a23456789012345", "8-a"], &["", "80", "a--b", "a234567890123456"]),
            (&DATA_KEY, &[".env", "a..b", "A_b-c"], &["", ".", "..a", "a/b", "a b"]),
            (
                &IP_ADDRESS,
                &["010.0.0.1", "::1", "::ffff:1.2.3.04"],
                &["1.2.3", "1.2.3.256", "+1.2.3.4", ":1.2.3.4"],
            ),
            (&CIDR, &["10.0.0.1/8", "::/128"], &["10.0.0.0", "10.0.0.0/33", "10.0.0.0/+8"]),
            (&INNER_PATH, &["a/b", "a..b", "."], &["/a", "a/../b", ".."]),
        ];
        for (syntax, good, bad) in forms {
            good.iter().for_each(|text| assert!((syntax.accepts)(text), "{text}"));
            bad.iter().for_each(|text| assert!(!(syntax.accepts)(text), "{text}"));
        }
    }
}
