//! URLs as Go's `net/url` reads them. Unlike a browser, it changes nothing but the case of the scheme.

use std::fmt::Write;
use std::net::Ipv6Addr;

/// The signs that each part may have beside letters and digits.
const HOST_SIGNS: &[u8] = b"-_.~!$&'()*+,;=:[]<>\"%";
const USER_SIGNS: &[u8] = b"-_.~!$&'()*+,;=:@%";
const PATH_SIGNS: &[u8] = b"-_.~!$&'()*+,;=:@[]%/";

/// The signs that stay as they are when a path has to be escaped.
const UNESCAPED_PATH_SIGNS: &[u8] = b"-_.~$&+,;=:@/";

/// An absolute URL, or an absolute path.
#[derive(Default, PartialEq, Eq)]
pub struct Url {
    /// In lower case, or `""`.
    pub scheme: String,
    /// With its port, and the brackets of an IPv6 address.
    pub host: String,
    /// As it was written, unless that has a character which must be escaped.
    pub escaped_path: String,
    user: Option<String>,
    /// What follows a scheme that no slash follows, as in `mailto:`.
    opaque: String,
    query: Option<String>,
    fragment: String,
}

impl Url {
    /// Reads a URL that may have a fragment, though not straight after its host.
    pub fn parse(text: &str) -> Option<Self> {
        Self::of_request(text)?;
        let (before, fragment) = text.split_once('#').unwrap_or((text, ""));
        unescape(fragment)?;
        Some(Self { fragment: fragment.to_owned(), ..Self::read(before, !before.starts_with("///"))? })
    }

    /// Reads a URL as a request names it, where `#` is a character like any other.
    pub fn of_request(text: &str) -> Option<Self> {
        Self::read(text, false)
    }

    fn read(text: &str, has_host_without_scheme: bool) -> Option<Self> {
        if text.bytes().any(|byte| byte.is_ascii_control()) {
            return None;
        }
        if text == "*" {
            return Some(Self { escaped_path: text.to_owned(), ..Self::default() });
        }
        let (scheme, rest) = split_scheme(text);
        let (mut rest, query) = match rest.split_once('?') {
            Some((rest, query)) => (rest, Some(query.to_owned())),
            None => (rest, None),
        };
        let mut url = Self { scheme: scheme.to_ascii_lowercase(), query, ..Self::default() };
        if !rest.starts_with('/') {
            return (!scheme.is_empty()).then(|| Self { opaque: rest.to_owned(), ..url });
        }
        if (!scheme.is_empty() || has_host_without_scheme)
            && let Some(after) = rest.strip_prefix("//")
        {
            let (authority, path) = after.split_at(after.find('/').unwrap_or(after.len()));
            url.read_authority(authority)?;
            rest = path;
        }
        url.escaped_path = escaped_path(rest)?;
        Some(url)
    }

    fn read_authority(&mut self, authority: &str) -> Option<()> {
        let mut host = authority;
        if let Some((user, after)) = authority.rsplit_once('@') {
            if !consists_of(user, USER_SIGNS) || unescape(user).is_none() {
                return None;
            }
            self.user = Some(user.to_owned());
            host = after;
        }
        if !is_host(host) {
            return None;
        }
        self.host = String::from_utf8_lossy(&unescape(host)?).into_owned();
        Some(())
    }

    /// The host without brackets, and the port or `""`.
    pub fn name_and_port(&self) -> (&str, &str) {
        let with_port = self.host.rsplit_once(':').filter(|(_, port)| is_port(port));
        let (name, port) = with_port.unwrap_or((&self.host, ""));
        (name.strip_prefix('[').and_then(|name| name.strip_suffix(']')).unwrap_or(name), port)
    }

    /// The names and values of the query. One with a semicolon or a bad escape is passed over.
    pub fn parameters(&self) -> impl Iterator<Item = (String, String)> {
        let decode =
            |text: &str| Some(String::from_utf8_lossy(&unescape(&text.replace('+', " "))?).into_owned());
        let parameters = self.query.as_deref().unwrap_or_default().split('&');
        parameters.filter(|parameter| !parameter.is_empty() && !parameter.contains(';')).filter_map(
            move |parameter| {
                let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
                Some((decode(name)?, decode(value)?))
            },
        )
    }

    /// The bytes of all its parts.
    pub fn length(&self) -> usize {
        let parts = [&self.scheme, &self.host, &self.escaped_path, &self.opaque, &self.fragment];
        parts.into_iter().chain(&self.user).chain(&self.query).map(String::len).sum()
    }
}

fn split_scheme(text: &str) -> (&str, &str) {
    let is_scheme = |scheme: &str| {
        scheme.starts_with(|first: char| first.is_ascii_alphabetic()) && consists_of(scheme, b"+-.")
    };
    text.split_once(':').filter(|(scheme, _)| is_scheme(scheme)).unwrap_or(("", text))
}

fn is_host(host: &str) -> bool {
    let is_well_formed = match host.strip_prefix('[') {
        Some(rest) => rest.rsplit_once(']').is_some_and(|(address, after)| {
            let address = address.split_once("%25").map_or(address, |(address, _zone)| address);
            let has_port = after.strip_prefix(':').is_some_and(is_port);
            address.parse::<Ipv6Addr>().is_ok() && (after.is_empty() || has_port)
        }),
        None => !host.contains('[') && host.rsplit_once(':').is_none_or(|(_, port)| is_port(port)),
    };
    // Only a percent sign, or a byte beyond ASCII, may be escaped.
    let may_be_escaped =
        |code: &str| code.starts_with("25") || !code.starts_with(|first| matches!(first, '0'..='7'));
    let is_allowed =
        |byte: u8| !byte.is_ascii() || byte.is_ascii_alphanumeric() || HOST_SIGNS.contains(&byte);
    is_well_formed && host.bytes().all(is_allowed) && host.split('%').skip(1).all(may_be_escaped)
}

fn is_port(text: &str) -> bool {
    text.bytes().all(|byte| byte.is_ascii_digit())
}

fn consists_of(text: &str, signs: &[u8]) -> bool {
    text.bytes().all(|byte| byte.is_ascii_alphanumeric() || signs.contains(&byte))
}

fn escaped_path(written: &str) -> Option<String> {
    let bytes = unescape(written)?;
    if consists_of(written, PATH_SIGNS) {
        return Some(written.to_owned());
    }
    let mut escaped = String::new();
    for byte in bytes {
        if byte.is_ascii_alphanumeric() || UNESCAPED_PATH_SIGNS.contains(&byte) {
            escaped.push(byte.into());
        } else {
            write!(escaped, "%{byte:02X}").ok()?;
        }
    }
    Some(escaped)
}

/// The bytes that a text stands for, if two hexadecimal digits follow each `%`.
fn unescape(text: &str) -> Option<Vec<u8>> {
    let mut parts = text.split('%');
    let mut bytes = parts.next()?.as_bytes().to_vec();
    for part in parts {
        let (code, rest) = part.split_at_checked(2).filter(|(code, _)| !code.starts_with('+'))?;
        bytes.push(u8::from_str_radix(code, 16).ok()?);
        bytes.extend(rest.as_bytes());
    }
    Some(bytes)
}
