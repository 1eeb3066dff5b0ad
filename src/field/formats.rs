//! The formats of a string that both OpenAPI and CEL can ask for, as loose as Kubernetes has them.

use super::url::Url;

/// The digits in each group of a UUID.
const UUID_GROUPS: [usize; 5] = [8, 4, 4, 4, 12];

/// 32 hexadecimal digits. Each of the four dashes may be left out.
pub fn is_uuid(text: &str) -> bool {
    let mut rest = text;
    for (position, length) in UUID_GROUPS.into_iter().enumerate() {
        if position > 0 {
            rest = rest.strip_prefix('-').unwrap_or(rest);
        }
        match rest.split_at_checked(length) {
            Some((group, after)) if group.bytes().all(|byte| byte.is_ascii_hexdigit()) => rest = after,
            _ => return false,
        }
    }
    rest.is_empty()
}

/// Standard base64 with its padding, and not empty.
pub fn is_base64(text: &str) -> bool {
    let digits = text.trim_end_matches('=');
    let is_digit = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/');
    let is_padded = text.len().is_multiple_of(4) && text.len() - digits.len() <= 2;
    !text.is_empty() && is_padded && digits.bytes().all(is_digit)
}

/// An absolute URL or an absolute path, as a request may name it.
pub fn is_uri(text: &str) -> bool {
    Url::of_request(text).is_some()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_uuid_has_its_dashes_in_place_or_not_at_all() {
        assert!(is_uuid("123E4567e89b-12d3a456-426614174000"));
        for text in ["-123e4567e89b12d3a456426614174000", "123e4567e89b12d3a4564266141740000", "123e456é"] {
            assert!(!is_uuid(text), "{text}");
        }
    }

    #[test]
    fn base64_is_padded() {
        assert!(["YQ==", "YWI=", "+/+/"].into_iter().all(is_base64));
        for text in ["", "YQ", "Y===", "YQ==YQ==", "-_-_", "YQ=\n"] {
            assert!(!is_base64(text), "{text}");
        }
    }
}
