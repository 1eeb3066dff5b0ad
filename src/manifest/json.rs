//! JSON into a tree. It cannot go through the YAML parser, which refuses some keys and characters that JSON allows.

use std::ops::Range;

use serde::de::IgnoredAny;

use super::scalar::Scalar;
use super::tree::{Builder, Fault, Tree};

/// The JSON objects at the start of `text`, one after another.
pub fn leading_objects(text: &str) -> Vec<Range<usize>> {
    let mut values = serde_json::Deserializer::from_str(text).into_iter::<IgnoredAny>();
    let mut objects = Vec::new();
    loop {
        let start = values.byte_offset();
        if !text[start..].trim_start().starts_with('{') || !matches!(values.next(), Some(Ok(_))) {
            return objects;
        }
        objects.push(start..values.byte_offset());
    }
}

/// The tree of `text`, which is well-formed and starts at byte `base` of its file.
pub fn tree(text: &str, base: usize) -> Result<Tree, Fault> {
    let mut builder = Builder::for_length(text.len());
    let mut rest = text;
    while let Some(first) = rest.bytes().next() {
        let length = match first {
            b'"' => string_length(rest.as_bytes()),
            b'-' | b'0'..=b'9' | b'a'..=b'z' => {
                rest.find([',', ']', '}', ' ', '\t', '\r', '\n']).unwrap_or(rest.len())
            }
            _ => 1,
        };
        let at = base + text.len() - rest.len();
        let token;
        (token, rest) = rest.split_at(length);
        let mut scalar = |scalar: Scalar<'_>| builder.scalar(scalar, at..at + length, false).map(drop);
        match first {
            b'{' | b'[' => {
                builder.open(first == b'{', at, false)?;
            }
            b'}' | b']' => builder.close(at + 1)?,
            b'"' => {
                // Half a surrogate pair is no character, so its escape stands for itself.
                let decoded =
                    token.contains('\\').then(|| serde_json::from_str::<String>(token).ok()).flatten();
                scalar(Scalar::String(decoded.as_deref().unwrap_or(&token[1..length - 1])))?;
            }
            b'-' | b'0'..=b'9' => scalar(Scalar::of_number(token).unwrap_or(Scalar::Float(f64::INFINITY)))?,
            b'a'..=b'z' => scalar(Scalar::of_plain(token))?,
            _ => {}
        }
    }
    Ok(builder.finish())
}

/// With both quotes.
fn string_length(bytes: &[u8]) -> usize {
    let mut at = 1;
    while let Some(found) = bytes.get(at..).and_then(|rest| memchr::memchr2(b'"', b'\\', rest)) {
        if bytes[at + found] == b'"' {
            return at + found + 1;
        }
        at += found + 2;
    }
    bytes.len()
}
