//! The formats of a string, as loose as the API server has them. One that it does not know takes any string.

use std::net::Ipv6Addr;

use crate::field::formats::{is_base64, is_uri, is_uuid};
use crate::field::time::{is_date, is_date_time, loose_duration};

/// The first digits of each issuer's cards, and their lengths.
const CARD_ISSUERS: [(&[&str], &[usize]); 5] = [
    (&["4"], &[13, 16]),
    (&["51", "52", "53", "54", "55", "6011", "65", "35"], &[16]),
    (&["34", "37"], &[15]),
    (&["2131", "1800"], &[15]),
    (&["300", "301", "302", "303", "304", "305", "36", "38"], &[14]),
];

pub fn admits(format: &str, text: &str) -> bool {
    match format {
        "date" => is_date(text),
        "date-time" | "datetime" => is_date_time(text),
        "duration" => loose_duration(text).is_some(),
        "byte" => is_base64(text),
        "uri" => is_uri(text),
        "email" => is_email(text),
        "hostname" => is_hostname(text),
        "ipv4" => text.contains('.') && address_bits(text).is_some(),
        "ipv6" => text.parse::<Ipv6Addr>().is_ok(),
        "cidr" => is_cidr(text),
        "mac" => is_mac(text),
        "uuid" => is_uuid(text),
        "uuid3" => is_uuid_of_version(text, '3'),
        "uuid4" => is_uuid_of_version(text, '4'),
        "uuid5" => is_uuid_of_version(text, '5'),
        "bsonobjectid" => is_hex(text, &[24]),
        "isbn" => is_isbn10(text) || is_isbn13(text),
        "isbn10" => is_isbn10(text),
        "isbn13" => is_isbn13(text),
        "creditcard" => is_credit_card(text),
        "ssn" => {
            text.split(['-', ' ']).map(digits).map(|part| part.map(|part| part.len())).eq([3, 2, 4].map(Some))
        }
        "hexcolor" => is_hex(text.strip_prefix('#').unwrap_or(text), &[3, 6]),
        "rgbcolor" => is_rgb_color(text),
        _ => true,
    }
}

/// An address, perhaps in angle brackets after a name. What quotes or comments hold is not looked at.
fn is_email(text: &str) -> bool {
    let address =
        text.rsplit_once('<').and_then(|(_, rest)| rest.split_once('>')).map_or(text, |(inside, _)| inside);
    let Some((local, domain)) = address.trim().rsplit_once('@') else { return false };
    let is_atoms = |part: &str| {
        part.split('.').all(|atom| !atom.is_empty() && !atom.contains([' ', '@', ',', '<', '>', '\\']))
    };
    text.contains(['"', '(', ':', '[']) || (is_atoms(local) && is_atoms(domain))
}

/// One label with a dash at most in second place, or several and then a top-level domain of letters.
fn is_hostname(text: &str) -> bool {
    let is_inner = |c: char| c.is_ascii_alphanumeric() || !c.is_ascii() || "$+<=>^`|~".contains(c);
    let is_label = |label: &str| {
        label.len() <= 63
            && label.starts_with(is_inner)
            && label.ends_with(is_inner)
            && label.chars().all(|c| c == '-' || is_inner(c))
    };
    let Some((labels, top_level)) = text.rsplit_once('.') else {
        let is_allowed = |(position, c): (usize, char)| is_inner(c) || (position == 1 && c == '-');
        return (1..=63).contains(&text.len()) && text.chars().enumerate().all(is_allowed);
    };
    text.len() <= 255
        && labels.split('.').all(is_label)
        && is_label(top_level)
        && top_level.chars().count() >= 2
        && top_level.chars().all(char::is_alphabetic)
}

/// The size of an IP address. One of version 4 may have leading zeros.
fn address_bits(text: &str) -> Option<u32> {
    if text.contains(':') {
        return text.parse::<Ipv6Addr>().ok().map(|_| Ipv6Addr::BITS);
    }
    let is_octet = |part: &str| digits(part).is_some() && part.parse::<u8>().is_ok();
    (text.split('.').count() == 4 && text.split('.').all(is_octet)).then_some(32)
}

fn is_cidr(text: &str) -> bool {
    let Some((address, prefix)) = text.split_once('/') else { return false };
    match (address_bits(address), prefix.parse::<u32>()) {
        (Some(bits), Ok(length)) => digits(prefix).is_some() && length <= bits,
        _ => false,
    }
}

/// 6, 8 or 20 bytes, in pairs of digits between colons or dashes, or in fours between dots.
fn is_mac(text: &str) -> bool {
    [(':', 2), ('-', 2), ('.', 4)].into_iter().any(|(separator, width)| {
        let bytes = text.split(separator).count() * width / 2;
        matches!(bytes, 6 | 8 | 20) && text.split(separator).all(|group| is_hex(group, &[width]))
    })
}

fn is_uuid_of_version(text: &str, version: char) -> bool {
    let digit = |position: usize| text.chars().filter(|c| *c != '-').nth(position).unwrap_or_default();
    is_uuid(text) && digit(12) == version && (version == '3' || "89abAB".contains(digit(16)))
}

fn is_isbn10(text: &str) -> bool {
    let text = without_separators(text);
    let values = match text.strip_suffix('X') {
        Some(head) => digits(head).map(|head| [head, vec![10]].concat()),
        None => digits(&text),
    };
    values.is_some_and(|values| values.len() == 10 && weighted_sum(&values, 1..).is_multiple_of(11))
}

fn is_isbn13(text: &str) -> bool {
    let values = digits(&without_separators(text));
    values.is_some_and(|values| {
        values.len() == 13 && weighted_sum(&values, [1, 3].into_iter().cycle()).is_multiple_of(10)
    })
}

fn is_credit_card(text: &str) -> bool {
    let number: String = text.chars().filter(char::is_ascii_digit).collect();
    let is_issued = CARD_ISSUERS.iter().any(|(prefixes, lengths)| {
        lengths.contains(&number.len()) && prefixes.iter().any(|prefix| number.starts_with(prefix))
    });
    // Luhn's check: from the right, every second digit counts as the sum of the digits of its double.
    let doubled = |(position, digit): (usize, &u32)| {
        if position % 2 == 1 { digit * 2 % 10 + digit * 2 / 10 } else { *digit }
    };
    is_issued
        && digits(&number).is_some_and(|values| {
            values.iter().rev().enumerate().map(doubled).sum::<u32>().is_multiple_of(10)
        })
}

fn is_rgb_color(text: &str) -> bool {
    let Some(channels) = text.strip_prefix("rgb(").and_then(|rest| rest.strip_suffix(')')) else {
        return false;
    };
    let is_channel = |channel: &str| channel.parse::<u8>().is_ok_and(|value| value.to_string() == channel);
    channels.split(',').count() == 3 && channels.split(',').map(str::trim_ascii).all(is_channel)
}

fn is_hex(text: &str, lengths: &[usize]) -> bool {
    lengths.contains(&text.len()) && text.bytes().all(|byte| byte.is_ascii_hexdigit())
}

/// The digits of a text that has nothing else.
fn digits(text: &str) -> Option<Vec<u32>> {
    text.chars().map(|c| c.to_digit(10)).collect()
}

fn without_separators(text: &str) -> String {
    text.replace(|c: char| c == '-' || c.is_ascii_whitespace(), "")
}

fn weighted_sum(values: &[u32], weights: impl Iterator<Item = u32>) -> u32 {
    values.iter().zip(weights).map(|(value, weight)| value * weight).sum()
}
