//! Which values are taken for secrets, and so appear in no message.
//!
//! Hiding a harmless value costs little, as the message still names its field. So a doubt counts as a secret.

use super::reader::Place;
use crate::field::{Path, Segment};
use crate::json::{Type, Value};

/// kubectl copies the whole manifest into it.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

/// How the name of a field that holds a secret ends. A field that ends in `Secret` or `Key` mostly names one.
const FIELD_ENDINGS: [&str; 10] = [
    "password",
    "passwd",
    "passphrase",
    "token",
    "apikey",
    "accesskey",
    "secretkey",
    "privatekey",
    "clientsecret",
    "connectionstring",
];

/// What the name of a variable, a header or a map entry contains if its value is a secret.
const NAME_PARTS: [&str; 4] = ["secret", "credential", "authorization", "cookie"];

/// The same for parts that are too short to count inside another word.
const NAME_WORDS: [&str; 8] = ["pass", "pwd", "pw", "key", "auth", "creds", "dsn", "pat"];

/// No real name is longer, and each finding beneath a huge map key would read all of it.
const MAX_NAME_BYTES: usize = 512;

/// Whether the value at `place`, whose path is `field`, may be a secret.
pub(super) fn is_secret(place: &Place<'_>, field: &Path, is_in_secret: bool) -> bool {
    let mut names = field.segments().iter().filter_map(Segment::name);
    if is_in_secret && matches!(names.clone().next(), Some("data" | "stringData"))
        || names.any(|name| name == LAST_APPLIED)
    {
        return true;
    }
    if place.value().is_some_and(|value| value.json_type() == Type::Bool) {
        return false;
    }
    let is_named_as_secret = match field.segments().iter().rfind(|segment| segment.name().is_some()) {
        Some(Segment::Key(key)) => names_secret(key),
        Some(Segment::Field(name)) => is_secret_field(name),
        Some(Segment::Index(_)) | None => false,
    };
    is_named_as_secret || place.value().is_some_and(|value| is_secret_value(value, place.holder()))
}

/// Whether a value may be a secret wherever it is: by its text, or by the name beside it in an entry of `env`.
pub fn is_secret_value(value: Value<'_>, holder: Option<Value<'_>>) -> bool {
    let is_named_as_secret =
        |entry: Value<'_>| ["name", "key"].into_iter().any(|field| names_secret(entry.text_at(&[field])));
    value.as_str().is_some_and(quotes_secret)
        || holder.is_some_and(|entry| {
            entry.json_type() == Type::Object && value.key() == "value" && is_named_as_secret(entry)
        })
}

/// Whether a text carries a secret of its own: `--password=x`, or a URL with a password.
pub fn quotes_secret(text: &str) -> bool {
    let head = &text[..text.floor_char_boundary(MAX_NAME_BYTES)];
    let has_password = |url: &str| {
        let authority = url.split('/').next().unwrap_or_default();
        authority.rsplit_once('@').is_some_and(|(user, _)| user.contains(':'))
    };
    let mut assignments = head.split([' ', '\n', '&', ';', '?', ',']).filter_map(|part| part.split_once('='));
    head.split("://").skip(1).any(has_password) || assignments.any(|(name, _)| names_secret(name))
}

/// A path may spell a map entry as a field, as in `data.API_KEY`.
fn is_secret_field(name: &str) -> bool {
    let is_camel_case = name.bytes().all(|byte| byte.is_ascii_alphanumeric())
        && name.starts_with(|first: char| first.is_ascii_lowercase());
    if !is_camel_case {
        return names_secret(name);
    }
    let name = name.to_ascii_lowercase();
    FIELD_ENDINGS.iter().any(|ending| name.ends_with(ending))
}

fn names_secret(name: &str) -> bool {
    if name.len() > MAX_NAME_BYTES {
        return true;
    }
    // The prefix of a label or an annotation says whose it is, and not what it holds.
    let name = name.rsplit('/').next().unwrap_or_default().to_ascii_lowercase();
    let words: Vec<&str> = name.split(|character: char| !character.is_ascii_alphanumeric()).collect();
    let joined = words.concat();
    FIELD_ENDINGS.iter().chain(&NAME_PARTS).any(|part| joined.contains(part))
        || words.iter().any(|word| NAME_WORDS.contains(word))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::engine::reader::Place;
    use crate::engine::{Report, builtin};
    use crate::json::Document;

    /// Whether a finding on `field` of this object, spelt as a field or as a map entry, shows its value.
    fn is_shown(object: &serde_json::Value, field: &str, is_entry: bool) -> bool {
        let document = Document::parse(object.to_string()).unwrap();
        let (root, mut report) = (Place::root(document.root()), Report::default());
        let place = if is_entry { root.entry(field) } else { root.field(field) };
        let finding = report.invalid(&builtin::LIMIT, &place, "").was("hunter1");
        assert_eq!(finding.is_sensitive, !finding.to_string().contains("hunter"));
        !finding.is_sensitive
    }

    #[test]
    fn the_name_of_a_variable_or_an_entry_hides_its_value() {
        let secrets = "DB_PASSWORD API_TOKEN PGPASSWORD AWS_SECRET_ACCESS_KEY STRIPE_KEY db.pass apiKey \
            Authorization X-Api-Key SENTRY_DSN MYSQL_PWD password_1 tls.key";
        let others = "LOG_LEVEL KEYSPACE BYPASS PATH AUTHOR secrets.example.com/team";
        for (names, expected) in [(secrets, false), (others, true)] {
            for name in names.split_whitespace() {
                let pair = json!({"name": name, "value": "hunter2"});
                assert_eq!(is_shown(&pair, "value", false), expected, "{name}");
                assert!(is_shown(&pair, "name", false), "{name}");
                assert_eq!(is_shown(&json!({name: "hunter2"}), name, true), expected, "{name}");
            }
        }
    }

    #[test]
    fn fields_and_texts_that_hold_a_secret_are_hidden() {
        let cases = [
            ("bearerToken", json!("hunter2"), false),
            ("API_KEY", json!("hunter2"), false),
            ("adminPassword", json!(1234), false),
            ("kubectl.kubernetes.io/last-applied-configuration", json!("{}"), false),
            ("url", json!("postgres://app:hunter2@db/shop"), false),
            ("arg", json!("--db-password=hunter2"), false),
            ("url", json!("https://example.com:8443/a@b"), true),
            ("image", json!("registry.example.com:5000/web@sha256:0a"), true),
            ("secretName", json!("web-tls"), true),
            ("topologyKey", json!("zone"), true),
            ("automountServiceAccountToken", json!(true), true),
        ];
        for (field, value, expected) in cases {
            assert_eq!(is_shown(&json!({field: value}), field, false), expected, "{field}: {value}");
        }
    }
}
