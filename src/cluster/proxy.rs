//! The proxy that kubectl would use for a cluster.

use axum::http::Uri;
use hyper_util::client::proxy::matcher::Matcher;

use super::connect_error::ConnectError;

/// What no proxy from the environment is used for, whatever `NO_PROXY` says.
const LOOPBACK: [&str; 3] = ["localhost", "127.0.0.0/8", "::1"];

/// The kubeconfig's `proxy-url`, or else the proxy that the environment's variables give for `server`.
pub fn choose(
    configured: Option<&str>,
    server: &Uri,
    variable: impl Fn(&str) -> Option<String>,
) -> Result<Option<Uri>, ConnectError> {
    if let Some(url) = configured.filter(|url| !url.is_empty()) {
        return parse(url, "the kubeconfig's proxy-url").map(Some);
    }
    let either_case = |name: &str| {
        [name, &name.to_lowercase()].into_iter().filter_map(&variable).find(|value| !value.trim().is_empty())
    };
    let (name, default_port) =
        if server.scheme_str() == Some("http") { ("HTTP_PROXY", 80) } else { ("HTTPS_PROXY", 443) };
    let Some(url) = either_case(name) else { return Ok(None) };
    if is_exempt(server, default_port, &either_case("NO_PROXY").unwrap_or_default()) {
        return Ok(None);
    }
    parse(url.trim(), name).map(Some)
}

/// The matcher knows names, addresses and networks. Go also allows `*` for all, `*.` before a name and a port.
fn is_exempt(server: &Uri, default_port: u16, no_proxy: &str) -> bool {
    let port = format!(":{}", server.port_u16().unwrap_or(default_port));
    let mut hosts = LOOPBACK.to_vec();
    for entry in no_proxy.split(',').map(str::trim) {
        if entry == "*" {
            return true;
        }
        hosts.push(
            entry.strip_suffix(&port).unwrap_or(entry).trim_start_matches('*').trim_matches(['[', ']']),
        );
    }
    Matcher::builder().all("http://proxy").no(hosts.join(",")).build().intercept(server).is_none()
}

/// The error does not quote the URL, which may hold a password.
fn parse(url: &str, origin: &str) -> Result<Uri, ConnectError> {
    let whole = if url.contains("://") { url.to_owned() } else { format!("http://{url}") };
    let is_supported = |url: &Uri| matches!(url.scheme_str(), Some("http" | "https" | "socks5" | "socks5h"));
    let url = whole.parse().ok().filter(is_supported);
    url.ok_or_else(|| ConnectError::new(format!("{origin} must be an http, https or socks5 URL")))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn chosen(configured: Option<&str>, server: &str, variables: &[(&str, &str)]) -> String {
        let variable =
            |name: &str| variables.iter().find(|(each, _)| *each == name).map(|(_, value)| value.to_string());
        match choose(configured, &server.parse().unwrap(), variable) {
            Ok(proxy) => proxy.map(|url| url.to_string()).unwrap_or_default(),
            Err(error) => error.to_string(),
        }
    }

    #[test]
    fn the_variable_follows_the_scheme_and_the_kubeconfig_wins() {
        let both = [
            ("https_proxy", "secure.test:3128"),
            ("HTTPS_PROXY", ""),
            ("HTTP_PROXY", "socks5://plain.test:1"),
        ];
        assert_eq!(chosen(None, "https://api.test", &both), "http://secure.test:3128/");
        assert_eq!(chosen(None, "http://api.test", &both), "socks5://plain.test:1/");
        assert_eq!(chosen(None, "http://api.test", &both[..2]), "");
        assert_eq!(
            chosen(Some("http://own.test"), "https://localhost", &[("NO_PROXY", "*")]),
            "http://own.test/"
        );
    }

    #[test]
    fn no_proxy_is_read_as_kubectl_reads_it() {
        let cases = [
            ("https://127.0.0.1:6443", "", true),
            ("https://localhost:6443", "", true),
            ("https://[::1]:6443", "", true),
            ("https://api.corp.test", "", false),
            ("https://api.corp.test", ",other.test, corp.test,", true),
            ("https://api.corp.test", "*.corp.test", true),
            ("https://api.corp.test", "orp.test", false),
            ("https://api.corp.test", "api.corp.test:443", true),
            ("https://api.corp.test:6443", "api.corp.test:443", false),
            ("https://192.0.2.7:6443", "192.0.2.0/24", true),
            ("https://192.0.2.7:6443", "198.51.100.0/24", false),
            ("https://192.0.2.7:6443", "a.test,*", true),
        ];
        for (server, no_proxy, is_direct) in cases {
            let proxy = chosen(None, server, &[("HTTPS_PROXY", "http://proxy.test"), ("no_proxy", no_proxy)]);
            assert_eq!(proxy.is_empty(), is_direct, "{server} with {no_proxy:?}");
        }
    }

    #[test]
    fn a_bad_url_is_named_and_not_shown() {
        assert_eq!(
            chosen(None, "https://api.test", &[("HTTPS_PROXY", "ftp://me:hunter2@proxy.test")]),
            "cannot set up a client for the cluster: HTTPS_PROXY must be an http, https or socks5 URL"
        );
    }
}
