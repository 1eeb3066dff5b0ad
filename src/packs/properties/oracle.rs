//! Our JSON scanner beside serde_json. The fuzz target for JSON includes this file too.

use serde::de::IgnoredAny;
use serde_json::Value as Json;

use crate::json::{Document, Type, Value};

/// Asserts that both accept `text` or neither does, and that they read the same values. Returns whether it is JSON.
pub fn scanner_agrees_with_serde(text: &str) -> bool {
    let ours = Document::parse(text);
    assert_eq!(ours.is_ok(), serde_json::from_str::<IgnoredAny>(text).is_ok(), "{text:?}");
    // Into a tree, serde_json also refuses deep nesting, half a surrogate pair and a number past all floats.
    if let (Ok(ours), Ok(theirs)) = (&ours, serde_json::from_str::<Json>(text)) {
        assert!(is_same(ours.root(), &theirs), "{text:?}");
    }
    ours.is_ok()
}

fn is_same(ours: Value<'_>, theirs: &Json) -> bool {
    match theirs {
        Json::Null => ours.is_null(),
        Json::Bool(flag) => ours.as_bool() == Some(*flag),
        Json::String(text) => ours.as_str() == Some(text),
        Json::Number(number) => {
            ours.as_number().and_then(|digits| digits.parse().ok()).as_ref() == Some(number)
                && number.as_i128().is_none_or(|integer| ours.as_integer() == Some(integer))
        }
        Json::Array(items) => {
            ours.json_type() == Type::Array
                && ours.items().count() == items.len()
                && ours.items().zip(items).all(|(ours, theirs)| is_same(ours, theirs))
        }
        Json::Object(members) => {
            // Of two members with one name, serde_json keeps the last.
            let last: std::collections::HashMap<&str, Value<'_>> =
                ours.members().map(|member| (member.key(), member)).collect();
            ours.json_type() == Type::Object
                && last.len() == members.len()
                && !members.keys().any(|key| ours.surely_lacks(key))
                && members
                    .iter()
                    .all(|(key, theirs)| last.get(&**key).is_some_and(|ours| is_same(*ours, theirs)))
        }
    }
}
