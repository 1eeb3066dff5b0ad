//! Reaching a cluster as kubectl does: kubeconfigs, proxies, credentials, and an API server that falters.

use std::sync::atomic::{AtomicUsize, Ordering};

use base64::Engine;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::mock::{Call, HIDDEN_HOST, IDENTITY, Proxy, Reply, Server};
use crate::{Project, Run};

const GROUP: &str = "/apis/hazelcast.com/v1alpha1";
const HAZELCASTS: &str = "/apis/hazelcast.com/v1alpha1/hazelcasts";
const ONE_DENIED: &str = "1 judged, 1 denied, 0 warned, 0 skipped, 0 not checked";

fn page(name: &str, next: &str) -> Reply {
    let item = json!({"metadata": {"name": name, "namespace": "shop"}, "spec": {"clusterSize": 301}});
    Reply::ok(json!({"metadata": {"continue": next}, "items": [item]}))
}

/// A cluster that stores one Hazelcast, which is too large.
fn one_hazelcast(call: &Call) -> Reply {
    let resource = json!({"name": "hazelcasts", "kind": "Hazelcast", "namespaced": true, "verbs": []});
    match call.path.as_str() {
        "/api" => Reply::ok(json!({"versions": ["v1"], "serverAddressByClientCIDRs": []})),
        GROUP => Reply::ok(json!({"resources": [resource]})),
        HAZELCASTS => page("cache", ""),
        _ => Reply::failure(404),
    }
}

impl Project {
    /// With a kubeconfig at the usual place.
    pub fn of_cluster(host: impl std::fmt::Display, user: Value) -> Self {
        let cluster = json!({"server": format!("https://{host}"), "certificate-authority": "../ca.pem"});
        let kubeconfig = json!({
            "current-context": "a",
            "contexts": [{"name": "a", "context": {"cluster": "a", "user": "a"}}],
            "clusters": [{"name": "a", "cluster": cluster}],
            "users": [{"name": "a", "user": user}],
        });
        Self::with(&[(".kube/config", &kubeconfig.to_string()), ("ca.pem", &IDENTITY.cert.pem())])
    }

    fn audit_with(&self, variables: &[(&str, &str)]) -> Run {
        Run::of(self.fieldgate("audit --pack hazelcast").envs(variables.iter().copied()))
    }

    /// Audits with a plugin that prints this status, and counts its runs.
    fn audit_by_plugin(server: &Server, status: Value) -> (Run, usize) {
        let script = r#"echo "$KUBERNETES_EXEC_INFO" >> runs; printf %s "$ANSWER""#;
        let answer = json!({"name": "ANSWER", "value": json!({"status": status}).to_string()});
        let exec = json!({"apiVersion": "client.authentication.k8s.io/v1", "command": "sh", "args": ["-c", script], "env": [answer]});
        let project = Self::of_cluster(server.address, json!({"exec": exec}));
        let run = project.audit_with(&[]);
        let runs = std::fs::read_to_string(project.0.path().join("runs")).unwrap();
        (run, runs.matches(r#""spec":{"interactive":false}"#).count())
    }
}

impl Run {
    #[track_caller]
    fn assert_reached(&self) {
        assert_eq!((self.summary(), self.stderr.as_str()), (ONE_DENIED, ""));
    }
}

#[test]
fn a_cluster_is_reached_through_a_proxy() {
    let server = Server::start(one_hazelcast);
    let project = Project::of_cluster(HIDDEN_HOST, json!({}));
    let (http, socks5) = (Proxy::http(&server), Proxy::socks5(&server));
    let cases = [
        (&http, "http://me:p%40ss@", "api.cluster.test:443 Basic bWU6cEBzcw=="),
        (&http, "", "api.cluster.test:443 "),
        (&socks5, "socks5://", "api.cluster.test"),
    ];
    for (proxy, prefix, asked) in cases {
        let url = format!("{prefix}{}", proxy.address);
        project.audit_with(&[("HTTPS_PROXY", &url), ("NO_PROXY", ",other.test,")]).assert_reached();
        assert_eq!(proxy.asked.lock().unwrap().last().unwrap(), asked);
    }
}

#[test]
fn a_cluster_on_loopback_is_reached_without_the_proxy() {
    let server = Server::start(one_hazelcast);
    let proxy = Proxy::http(&server);
    let url = format!("http://{}", proxy.address);
    Project::of_cluster(server.address, json!({})).audit_with(&[("HTTPS_PROXY", &url)]).assert_reached();
    assert_eq!(proxy.asked.lock().unwrap().len(), 0);
}

#[test]
fn a_missing_file_in_a_list_of_kubeconfigs_is_passed_over() {
    let project = Project::of_cluster(Server::start(one_hazelcast).address, json!({}));
    project.write("empty", r#"current-context: """#);
    project.audit_with(&[("KUBECONFIG", "gone::empty:.kube/config:lost")]).assert_reached();
    assert_eq!(
        project.audit_with(&[("KUBECONFIG", "gone:lost")]).stderr,
        "error: cannot set up a client for the cluster: there is no kubeconfig at gone or lost\n"
    );
}

#[test]
fn a_credential_plugin_runs_once() {
    let server = Server::start(one_hazelcast);
    let certificate = json!({"clientCertificateData": IDENTITY.cert.pem(), "clientKeyData": IDENTITY.signing_key.serialize_pem()});
    let cases = [
        (json!({"token": "t"}), ("Bearer t", false)),
        (json!({"token": "t", "expirationTimestamp": "2999-01-01T00:00:00Z"}), ("Bearer t", false)),
        (certificate, ("", true)),
    ];
    for (status, credentials) in cases {
        let (run, runs) = Project::audit_by_plugin(&server, status);
        run.assert_reached();
        assert_eq!(runs, 1);
        for call in server.calls() {
            assert_eq!((call.header("authorization"), call.has_certificate), credentials);
        }
    }
}

#[test]
fn a_credential_plugin_runs_again_when_its_token_has_expired() {
    let server = Server::start(one_hazelcast);
    let status = json!({"token": "t", "expirationTimestamp": "2001-01-01T00:00:00Z"});
    let (run, runs) = Project::audit_by_plugin(&server, status);
    run.assert_reached();
    assert_eq!(runs, 1 + server.calls().len());
}

#[test]
fn a_credential_plugin_that_fails_is_not_quoted() {
    let server = Server::start(one_hazelcast);
    let cases = [
        (json!({"command": "sh", "args": ["-c", "echo hunter2; exit 3"]}), r#""sh" failed (exit status: 3)"#),
        (json!({"command": "echo", "args": ["hunter2"]}), r#""echo" printed no ExecCredential"#),
        (
            json!({"command": "./absent", "installHint": "Ask\n  the platform team."}),
            ". Ask the platform team",
        ),
    ];
    for (exec, message) in cases {
        let run = Project::of_cluster(server.address, json!({"exec": exec})).audit_with(&[]);
        assert!(
            run.code == 2 && run.stderr.contains(message) && !run.stderr.contains("hunter2"),
            "{}",
            run.stderr
        );
    }
}

#[test]
fn a_mangled_client_key_is_not_quoted() {
    let both = (IDENTITY.cert.pem() + &IDENTITY.signing_key.serialize_pem()).trim().replace('\n', " ");
    let status = json!({"clientCertificateData": both, "clientKeyData": both});
    let (run, _) = Project::audit_by_plugin(&Server::start(one_hazelcast), status);
    assert_eq!(
        run.stderr,
        "error: cannot set up a client for the cluster: the client's certificate or key is not PEM\n"
    );
}

#[test]
fn an_expired_oidc_token_is_refreshed() {
    let token = |expiry: u64| format!("e30.{}.x", URL_SAFE_NO_PAD.encode(json!({"exp": expiry}).to_string()));
    let issuer = Server::start(move |call| match call.path.as_str() {
        "/token" => Reply::ok(json!({"id_token": token(32_000_000_000)})),
        _ => Reply::ok(json!({"token_endpoint": format!("https://{}/token", call.header("host"))})),
    });
    let server = Server::start(one_hazelcast);
    let config = json!({"id-token": token(1), "refresh-token": "again", "client-id": "a", "client-secret": "b",
                        "idp-issuer-url": format!("https://{}", issuer.address)});
    let project =
        Project::of_cluster(server.address, json!({"auth-provider": {"name": "oidc", "config": config}}));
    project.audit_with(&[("SSL_CERT_FILE", "ca.pem")]).assert_reached();

    let posted: Vec<_> =
        issuer.calls().into_iter().filter(|call| call.method == "POST").map(|call| call.body).collect();
    assert_eq!(posted, ["grant_type=refresh_token&refresh_token=again"]);
    assert_eq!(server.calls()[0].header("authorization"), format!("Bearer {}", token(32_000_000_000)));
}

#[test]
fn only_a_server_that_asks_for_it_is_called_again() {
    let cases = [
        (
            503,
            None,
            "error: cannot list hazelcasts.hazelcast.com: the API server answered with status 503\n",
            1,
        ),
        (503, Some(0), "", 3),
        (429, Some(0), "", 3),
        (429, None, "", 3),
    ];
    for (status, retry_after, stderr, expected_lists) in cases {
        let lists = AtomicUsize::new(0);
        let server = Server::start(move |call| {
            if call.path == HAZELCASTS && lists.fetch_add(1, Ordering::Relaxed) < 2 {
                return Reply { retry_after, ..Reply::failure(status) };
            }
            one_hazelcast(call)
        });
        let run = Project::of_cluster(server.address, json!({})).audit_with(&[]);
        let lists = server.calls().iter().filter(|call| call.path == HAZELCASTS).count();
        assert_eq!((run.stderr.as_str(), lists), (stderr, expected_lists));
    }
}

#[test]
fn an_audit_goes_on_past_an_expired_continue_token() {
    let server = Server::start(|call| match (call.path.as_str(), call.parameter("continue")) {
        (HAZELCASTS, "") => page("a", "old"),
        (HAZELCASTS, "old") => {
            Reply { body: json!({"code": 410, "metadata": {"continue": "new"}}), ..Reply::failure(410) }
        }
        (HAZELCASTS, "new") => page("b", "last"),
        (HAZELCASTS, _) => page("c", ""),
        _ => one_hazelcast(call),
    });
    let run = Run::of(&mut Project::of_cluster(server.address, json!({})).fieldgate("audit -o json"));
    assert_eq!((run.rows("results", &["name"]).concat(), run.stderr), ("abc".to_owned(), String::new()));
}

#[test]
fn a_stored_object_has_a_physical_location_in_sarif() {
    let project = Project::of_cluster(Server::start(one_hazelcast).address, json!({}));
    let report = Run::of(&mut project.fieldgate("audit -o sarif")).json();
    let expected = json!({"artifactLocation": {"uri": "cluster/shop/hazelcast.com/v1alpha1/Hazelcast/cache"},
                          "region": {"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1}});
    assert_eq!(report["runs"][0]["results"][0]["locations"][0]["physicalLocation"], expected);
}
