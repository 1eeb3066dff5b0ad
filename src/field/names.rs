//! The kinds of name that Kubernetes knows.

use super::text::Quoted;

const MAX_SLIPS: usize = 3;
const MAX_LABEL: usize = 63;
const MAX_SUBDOMAIN: usize = 253;

/// Up to 63 of `a-z`, `0-9` and `-`, with no `-` at either end: the name of a namespace.
pub fn is_dns1123_label(name: &str) -> bool {
    name.len() <= MAX_LABEL && is_dns_word(name)
}

/// A DNS-1123 label that starts with a letter: the name of a Service.
pub fn is_dns1035_label(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_lowercase()) && is_dns1123_label(name)
}

/// Up to 253 bytes of dot-separated words: the name of most objects. A word may be longer than a label.
pub fn is_dns1123_subdomain(name: &str) -> bool {
    name.len() <= MAX_SUBDOMAIN && name.split('.').all(is_dns_word)
}

/// A label's key: a non-empty label value, after an optional subdomain and slash.
pub fn is_qualified_name(key: &str) -> bool {
    let name = match key.split_once('/') {
        Some((prefix, name)) if is_dns1123_subdomain(prefix) => name,
        Some(_) => return false,
        None => key,
    };
    !name.is_empty() && is_label_value(name)
}

/// Empty, or up to 63 letters, digits, `-`, `_` and `.`, with a letter or digit at both ends.
pub fn is_label_value(value: &str) -> bool {
    value.is_empty() || value.len() <= MAX_LABEL && is_word(value, u8::is_ascii_alphanumeric, b"-_.")
}

/// The known name that `name` most likely misspells: a slip for every three letters, whatever their case.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    let allowed_slips = name.len().div_ceil(3).min(MAX_SLIPS).min(name.len().saturating_sub(1));
    let rivals = known.into_iter().filter(|rival| rival.len().abs_diff(name.len()) <= allowed_slips);
    let slips = |rival: &str| strsim::osa_distance(&rival.to_lowercase(), &name.to_lowercase());
    let (slips, nearest) = rivals.map(|rival| (slips(rival), rival)).min()?;
    (slips <= allowed_slips).then_some(nearest)
}

/// The end of a message about an unknown name: `; did you mean "pattern"?`, or nothing if no known one is near.
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    nearest(name, known).map(|meant| format!("; did you mean {}?", Quoted(meant))).unwrap_or_default()
}

fn is_dns_word(word: &str) -> bool {
    is_word(word, |byte| byte.is_ascii_lowercase() || byte.is_ascii_digit(), b"-")
}

fn is_word(word: &str, anywhere: fn(&u8) -> bool, inside: &[u8]) -> bool {
    let bytes = word.as_bytes();
    bytes.first().is_some_and(anywhere)
        && bytes.last().is_some_and(anywhere)
        && bytes.iter().all(|byte| anywhere(byte) || inside.contains(byte))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn names_are_judged_as_kubernetes_does() {
        for vector in crate::field::vectors("names") {
            let name = vector["value"].as_str().unwrap();
            assert_eq!(vector["dns1123Label"], is_dns1123_label(name), "{name:?}");
            assert_eq!(vector["dns1035Label"], is_dns1035_label(name), "{name:?}");
            assert_eq!(vector["dns1123Subdomain"], is_dns1123_subdomain(name), "{name:?}");
            assert_eq!(vector["qualifiedName"], is_qualified_name(name), "{name:?}");
            assert_eq!(vector["labelValue"], is_label_value(name), "{name:?}");
        }
    }
}
