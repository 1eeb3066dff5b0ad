//! `audit --cluster-policies` and `--write-reports` in a cluster that refuses some calls.

use serde_json::{Value, json};

use crate::mock::{Call, Reply, Server};
use crate::{Project, Run};

const POLICIES: &str = "/apis/fieldgate.dev/v1alpha1/fieldpolicies";
const REPORTS: &str = "/apis/wgpolicyk8s.io/v1alpha2";

fn policy(name: &str, kind: &str, pattern: &str) -> Value {
    json!({
        "apiVersion": "fieldgate.dev/v1alpha1", "kind": "FieldPolicy", "metadata": {"name": name}, "status": {"violators": 9},
        "spec": {"match": {"kinds": [{"apiVersion": "v1", "kind": kind}]},
                 "rules": [{"name": "name", "field": "metadata.name", "pattern": pattern}]},
    })
}

/// It stores policies on ConfigMaps and Services, an invalid one, one of each kind in `shop`, and a report in `old`.
fn answer(call: &Call) -> Reply {
    let list = |items: Value| Reply::ok(json!({"metadata": {}, "items": items}));
    let resources = |all: &[(&str, &str, bool)]| {
        let resource = |(name, kind, namespaced): &_| json!({"name": name, "kind": kind, "namespaced": namespaced, "verbs": []});
        Reply::ok(json!({"resources": Vec::from_iter(all.iter().map(resource))}))
    };
    let old_report = json!({"name": "fieldgate", "namespace": "old", "annotations": {"fieldgate.dev/omitted-results": "0"}});
    match call.path.as_str() {
        _ if call.method != "GET" => Reply::ok(json!({})),
        "/api" => Reply::ok(json!({"versions": ["v1"], "serverAddressByClientCIDRs": []})),
        "/api/v1" => resources(&[("configmaps", "ConfigMap", true), ("services", "Service", true)]),
        "/apis/fieldgate.dev/v1alpha1" => resources(&[("fieldpolicies", "FieldPolicy", false)]),
        REPORTS => resources(&[
            ("policyreports", "PolicyReport", true),
            ("clusterpolicyreports", "ClusterPolicyReport", false),
        ]),
        POLICIES => list(json!([
            policy("maps", "ConfigMap", "^x"),
            policy("services", "Service", "^x"),
            policy("bad", "Pod", "(")
        ])),
        path if path.ends_with("/configmaps") || path.ends_with("/services") => {
            list(json!([{"metadata": {"name": "a", "namespace": "shop"}}]))
        }
        path if path.ends_with("/policyreports") => list(json!([{"metadata": old_report}])),
        _ => Reply {
            body: json!({"code": 404, "details": {"name": if call.path.ends_with("/fieldgate") { "x" } else { "" }}}),
            ..Reply::failure(404)
        },
    }
}

/// Audits a cluster that forbids one path, and returns the writes that it was sent.
fn audit(forbidden: &'static str, options: &str) -> (Run, Vec<String>) {
    let server =
        Server::start(move |call| if call.path == forbidden { Reply::failure(403) } else { answer(call) });
    let project = Project::of_cluster(server.address, json!({}));
    project.write("maps.json", policy("maps", "ConfigMap", "^a").to_string());
    let run = Run::of(&mut project.fieldgate(&format!("audit --pack none {options}")));
    let write = |call: Call| match call.path.strip_prefix(POLICIES) {
        Some(policy) => format!("{policy} {}", call.body),
        None => format!("{} {}", call.method, call.path.trim_start_matches(REPORTS)),
    };
    (run, server.calls().into_iter().filter(|call| call.method != "GET").map(write).collect())
}

#[test]
fn stored_policies_are_used_or_counted() {
    let denied = |run: &Run| {
        run.rows("results", &["kind", "allowed"])
            .into_iter()
            .filter(|row| row.ends_with("false"))
            .collect::<Vec<_>>()
    };
    let (run, _) = audit("", "--cluster-policies -o json");
    assert_eq!(denied(&run), ["ConfigMap false", "Service false", "FieldPolicy false"]);
    assert!(
        run.stderr
            .starts_with("warning: the stored FieldPolicy \"bad\" was not used: spec.rules[0].pattern: "),
        "{}",
        run.stderr
    );
    assert!(run.stderr.contains("warning: no namespace is left out: cannot list"), "{}", run.stderr);

    let (run, _) = audit("", "--cluster-policies --policy maps.json -o json");
    assert_eq!(denied(&run), ["Service false", "FieldPolicy false"]);
    let (run, _) = audit("", "--policy maps.json");
    assert_eq!(
        run.stderr,
        "warning: the cluster stores 2 policies that were not used; add --cluster-policies\n"
    );
}

#[test]
fn only_a_whole_audit_deletes_reports_and_counts_violators() {
    let (cluster, shop) =
        ("PATCH /clusterpolicyreports/fieldgate", "PATCH /namespaces/shop/policyreports/fieldgate");
    let (stale, maps) =
        ("DELETE /namespaces/old/policyreports/fieldgate", r#"/maps/status {"status":{"violators":1}}"#);
    let cases: [(_, _, _, &[&str]); 5] = [
        ("", "", 0, &[cluster, shop, stale, maps, r#"/services/status {"status":{"violators":1}}"#]),
        (
            "/api/v1/services",
            "",
            2,
            &[cluster, shop, maps, r#"/services/status {"status":{"violators":null}}"#],
        ),
        ("", "-n shop", 0, &[shop]),
        (POLICIES, "", 2, &[]),
        ("", "--registration absent", 2, &[]),
    ];
    for (forbidden, options, code, expected) in cases {
        let (run, writes) = audit(forbidden, &format!("--cluster-policies --write-reports {options}"));
        assert_eq!(writes, expected, "{forbidden} {options}");
        assert_eq!(run.code, code, "{}", run.stderr);
    }
}
