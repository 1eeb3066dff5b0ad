//! What becomes of writes when the API server or a replica fails.
//!
//! No test here reads a clock. The API server does: it fails a call that outlasts `timeoutSeconds`, so any
//! verdict that arrives came in time.

use std::{fs, thread};

use serde_json::{Value, json};

use crate::admission::{cache, database};
use crate::harness::{
    ControlPlane, Link, Proxy, Response, Traffic, Webhook, eventually, scratch, until, yaml,
};

/// A webhook that keeps the hosts of Routes unique, which takes an index, and checks their Secrets by name.
/// Each test has the kind in an API group of its own.
struct Routes {
    webhook: Webhook,
    proxy: Proxy,
    group: String,
}

impl Routes {
    /// It starts with a Secret `present`, and a Route `first` with the host `taken`.
    fn start(plane: &ControlPlane, name: &str, args: &[&str]) -> Self {
        let group = format!("{name}.example.com");
        plane.install_crds(&include_str!("fixtures/routes-crd.yaml").replace("GROUP", &group));
        let policy = scratch("policy").join("routes.yaml");
        fs::write(&policy, include_str!("fixtures/routes-policy.yaml").replace("GROUP", &group)).unwrap();

        let proxy = Proxy::to(plane);
        let mut webhook = Webhook::new(plane, name)
            .kubeconfig(&proxy.kubeconfig)
            .args(&["--cluster", "--pack=hazelcast", "--policy", policy.to_str().unwrap()])
            .args(args);
        webhook.cluster.create("{apiVersion: v1, kind: Secret, metadata: {name: present}}").ok();
        webhook.start(&[&format!("routes.{group}"), "hazelcasts.hazelcast.com/scale"]);
        let routes = Self { webhook, proxy, group };
        routes.create("first", "{host: taken}").ok();
        routes.wait_until_indexed("taken");
        routes
    }

    fn path(&self) -> String {
        format!("/apis/{}/v1/namespaces/{}/routes", self.group, self.webhook.cluster.namespace())
    }

    fn post(&self, query: &str, name: &str, spec: &str) -> Response {
        let api_version = format!("{}/v1", self.group);
        let route = json!({"apiVersion": api_version, "kind": "Route", "metadata": {"name": name}, "spec": yaml(spec)});
        self.webhook.cluster.api().post(&format!("{}{query}", self.path()), &route)
    }

    fn create(&self, name: &str, spec: &str) -> Response {
        self.post("", name, spec)
    }

    fn dry_run(&self, spec: &str) -> Response {
        self.post("?dryRun=All", "trial", spec)
    }

    fn delete(&self, name: &str) {
        self.webhook.cluster.api().delete(&format!("{}/{name}", self.path())).ok();
    }

    /// Waits until the index itself knows of a host. With a broken index, the server asks the API server
    /// about every host, and is right but slow. With a sound one, it asks nothing about a host that is free.
    #[track_caller]
    fn wait_until_indexed(&self, host: &str) {
        let lookups = || self.webhook.replicas[0].metric("lookups_total", &[("kind", "Route")]);
        let is_answered_from_memory = || {
            let before = lookups();
            is_clean(&self.dry_run("{host: free}")) && lookups() == before
        };
        until("the index is current", || {
            is_answered_from_memory()
                && self.dry_run(&format!("{{host: {host}}}")).message().contains("spec.host: Duplicate value")
                && is_answered_from_memory()
        });
    }

    /// Asserts that both kinds of lookup give real answers.
    #[track_caller]
    fn assert_lookups_work(&self) {
        assert!(is_clean(&self.dry_run("{secretName: present}")));
        assert_eq!(self.dry_run("{secretName: missing}").causes(), ["spec.secretName FieldValueNotFound"]);
        assert_eq!(self.dry_run("{host: taken}").causes(), ["spec.host FieldValueDuplicate"]);
    }
}

fn is_clean(response: &Response) -> bool {
    response.status == 201 && response.warnings.is_empty()
}

/// Asserts that a write went in, with a warning that this field alone was not checked.
#[track_caller]
fn assert_unchecked(response: &Response, field: &str) {
    let expected = format!("{field}: Not checked");
    let is_warned = matches!(&response.warnings[..], [warning] if warning.contains(&expected));
    assert!(response.status == 201 && is_warned, "{response:?}");
}

#[test]
fn a_stalled_api_server_delays_no_answer_past_its_deadline() {
    let routes = Routes::start(ControlPlane::shared(), "stall", &[]);
    let cluster = &routes.webhook.cluster;
    cluster.create(&cache("{clusterSize: 3}")).ok();
    routes.assert_lookups_work();

    routes.proxy.set(Link::Stalled);
    thread::scope(|scope| {
        // Together, as the wait of one review must not add to another's, and more than the server has calls under way.
        for _ in 0..40 {
            scope.spawn(|| assert_unchecked(&routes.dry_run("{secretName: present}"), "spec.secretName"));
        }
        // The index still holds the host, but its owner may have gone.
        scope.spawn(|| assert_unchecked(&routes.dry_run("{host: taken}"), "spec.host"));
        scope.spawn(|| {
            let response = routes.dry_run("{secretName: present, weight: 101}");
            assert_eq!(
                response.causes(),
                ["spec.weight FieldValueInvalid"],
                "rules that need no lookup hold"
            );
        });
        // Without its parent, nothing about a scale can be judged, so it is not let through.
        let message = cluster.kubectl(&["scale", "hazelcast/cache", "--replicas=301"]).denied();
        assert!(message.contains("please retry [fieldgate/lookup-failed]"), "{message}");
    });
    routes.create("second", "{host: added}").ok();
    let replica = &routes.webhook.replicas[0];
    assert_eq!(replica.metric("lookups_total", &[("kind", "Secret"), ("outcome", "timeout")]), 41.0);
    replica.readiness().unwrap();

    routes.proxy.set(Link::Open);
    routes.wait_until_indexed("added");
    routes.assert_lookups_work();
}

#[test]
fn a_refusing_api_server_makes_facts_unknown_and_not_absent() {
    let mut routes = Routes::start(ControlPlane::shared(), "refusal", &[]);
    routes.proxy.set(Link::Refusing);
    until("the watch has failed", || routes.webhook.replicas[0].log().contains("a watch failed"));

    assert_unchecked(&routes.dry_run("{secretName: present}"), "spec.secretName");
    assert_unchecked(&routes.dry_run("{host: taken}"), "spec.host");
    assert_unchecked(&routes.create("second", "{host: added}"), "spec.host");
    routes.webhook.replicas[0].readiness().unwrap();

    // A replica that starts during the outage is of use too, and catches up after it.
    routes.webhook.add_replica();
    routes.webhook.replicas.remove(0);
    routes.webhook.service.disconnect();
    assert_unchecked(&routes.dry_run("{host: added}"), "spec.host");

    routes.proxy.set(Link::Open);
    routes.wait_until_indexed("added");
    routes.assert_lookups_work();
}

#[test]
fn a_denial_for_a_failed_lookup_does_not_call_the_object_missing() {
    let routes = Routes::start(ControlPlane::shared(), "strict", &["--on-lookup-error=deny"]);
    routes.proxy.set(Link::Refusing);
    assert_eq!(routes.dry_run("{secretName: present}").causes(), ["spec.secretName NotChecked"]);
    assert!(is_clean(&routes.dry_run("{weight: 1}")));

    routes.proxy.set(Link::Open);
    routes.assert_lookups_work();
}

#[test]
fn an_index_heals_after_its_watch_expires() {
    let routes = Routes::start(ControlPlane::shared(), "expiry", &["--log-level=info,fieldgate=debug"]);
    let api = routes.webhook.cluster.api();
    let seen = api.get(&routes.path()).ok()["metadata"]["resourceVersion"].take();
    routes.proxy.set(Link::Refusing);
    routes.create("second", "{host: added}").ok();
    routes.delete("first");

    // When a definition changes, the API server starts its cache afresh, and forgets the changes before that.
    let crd = format!("/apis/apiextensions.k8s.io/v1/customresourcedefinitions/routes.{}", routes.group);
    api.merge_patch(&crd, &json!({"spec": {"names": {"shortNames": ["expiring"]}}})).ok();
    let watch =
        format!("{}?watch=1&timeoutSeconds=1&resourceVersion={}", routes.path(), seen.as_str().unwrap());
    eventually("the API server has forgotten them", || {
        let events: Value = api.get(&watch).body;
        if events["object"]["code"] == 410 { Ok(()) } else { Err(events) }
    });

    routes.proxy.set(Link::Open);
    routes.wait_until_indexed("added");
    let replica = &routes.webhook.replicas[0];
    assert!(replica.log().contains("no longer has the changes"), "the watch did not expire");
    let lookups = replica.metric("lookups_total", &[]);
    assert!(is_clean(&routes.dry_run("{host: taken}")));
    assert_eq!(replica.metric("lookups_total", &[]), lookups, "the deleted Route is still in the index");
}

#[test]
fn an_index_heals_after_the_api_server_restarts() {
    let mut plane = ControlPlane::start();
    let routes = Routes::start(&plane, "restart", &[]);
    let replica = &routes.webhook.replicas[0];

    plane.kill_api_server();
    until("the watch has failed", || replica.log().contains("a watch failed"));
    // An unready webhook would block the writes that the API server starts with.
    replica.readiness().unwrap();
    plane.start_api_server();

    eventually("Routes are served again", || plane.api().get(&routes.path()).result());
    routes.assert_lookups_work();
    routes.create("second", "{host: added}").ok();
    routes.wait_until_indexed("added");
}

#[test]
fn sigterm_to_one_of_two_replicas_fails_no_write() {
    let mut webhook = Webhook::new(ControlPlane::shared(), "sigterm").args(&["--shutdown-delay=2"]);
    webhook.start(&["polardbxclusters.polardbx.aliyun.com"]);
    // The second replica comes later, so that the API server's open connections lead to the one that will stop.
    let traffic = Traffic::start(&webhook.cluster, &database("{}"), 16);
    traffic.wait_for(100);
    webhook.add_replica();
    webhook.replicas.remove(0).terminate();
    let taken_over = webhook.replicas[0].metric("reviews_total", &[]);
    traffic.wait_for(100);
    let writes = traffic.assert_none_failed();
    assert!(webhook.replicas[0].metric("reviews_total", &[]) > taken_over);
    println!("{writes} writes by 16 writers, none failed; {taken_over} moved over while the replica drained");

    // The same measure does see an outage.
    let traffic = Traffic::start(&webhook.cluster, &database("{}"), 1);
    webhook.replicas.clear();
    assert!(traffic.stop().failures.iter().any(|failure| failure.contains("failed calling webhook")));
}
