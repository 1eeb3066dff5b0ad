//! Lookups and indexes, against a real API server.

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use axum::body::{Body, to_bytes};
use axum::extract::Request;
use base64::prelude::{BASE64_STANDARD, Engine};
use kube::config::Kubeconfig;
use serde_json::json;
use tokio::runtime::Runtime;

use crate::harness::*;

/// A webhook whose one policy has this rule for ConfigMaps.
fn webhook(namespace: &str, rule: &str) -> Webhook {
    let file = scratch("policy").join("policy.yaml");
    let policy = json!({
        "apiVersion": "fieldgate.dev/v1alpha1",
        "kind": "FieldPolicy",
        "metadata": {"name": "lookups"},
        "spec": {"match": {"kinds": [{"apiVersion": "v1", "kind": "ConfigMap"}]}, "rules": [yaml(rule)]},
    });
    fs::write(&file, policy.to_string()).unwrap();
    let args = ["--cluster", "--pack=none", "--policy", file.to_str().unwrap()];
    Webhook::new(ControlPlane::shared(), namespace).args(&args)
}

/// Creates a ConfigMap with one value. Its key is the name of the namespace, since an index sees those of all tests.
fn holding(cluster: &Cluster, name: &str, value: &str) -> Response {
    let object = json!({"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": name}, "data": {cluster.namespace(): value}});
    cluster.create(&object.to_string())
}

/// A proxy in front of the API server that keeps each of its answers about Secrets.
struct Tap {
    kubeconfig: PathBuf,
    answers: Arc<Mutex<Vec<String>>>,
    _runtime: Runtime,
}

impl Tap {
    fn start(cluster: &Cluster) -> Self {
        let runtime = Runtime::new().unwrap();
        let answers = Arc::<Mutex<Vec<String>>>::default();
        let address = runtime.block_on(async {
            let client =
                kube::Client::try_from(Kubeconfig::read_from(cluster.kubeconfig()).unwrap()).unwrap();
            let answers = answers.clone();
            let forward = move |request: Request| async move {
                let is_about_secrets = request.uri().path().contains("/secrets");
                let (head, body) = request.into_parts();
                let body = to_bytes(body, usize::MAX).await.unwrap();
                let response = client.send(Request::from_parts(head, body.into())).await.unwrap();
                if !is_about_secrets {
                    return response.map(Body::new);
                }
                let (head, body) = response.into_parts();
                let body = body.collect_bytes().await.unwrap();
                answers.lock().unwrap().push(String::from_utf8_lossy(&body).into_owned());
                axum::response::Response::from_parts(head, body.into())
            };
            let listener = tokio::net::TcpListener::bind("127.0.0.1:0").await.unwrap();
            let address = listener.local_addr().unwrap();
            tokio::spawn(axum::serve(listener, axum::Router::new().fallback(forward)).into_future());
            address
        });
        let kubeconfig = scratch("tap").join("config");
        let config = json!({
            "clusters": [{"name": "tap", "cluster": {"server": format!("http://{address}")}}],
            "contexts": [{"name": "tap", "context": {"cluster": "tap"}}],
        });
        fs::write(&kubeconfig, config.to_string()).unwrap();
        Self { kubeconfig, answers, _runtime: runtime }
    }
}

#[test]
fn a_secret_is_found_at_once_and_its_data_never_leaves_the_api_server() {
    let tap = Tap::start(ControlPlane::shared());
    let rule = "{field: 'data[secret-lookups]', reference: {apiVersion: v1, kind: Secret}}";
    let flags = ["--kubeconfig", tap.kubeconfig.to_str().unwrap(), "--context=tap"];
    let mut webhook = webhook("secret-lookups", rule).args(&flags);
    webhook.start(&["configmaps"]);
    let cluster = &webhook.cluster;

    let odd_names = ["../configmaps/kube-root-ca.crt", "login?x", "login#x", "a b|[é]\"\\\n\0", "%6cogin"];
    let not_found = ["data[secret-lookups] FieldValueNotFound"];
    assert_eq!(holding(cluster, "app", "login").causes(), not_found);
    cluster
        .create("{apiVersion: v1, kind: Secret, metadata: {name: login}, stringData: {password: hunter2}}")
        .ok();
    holding(cluster, "app", "login").ok();
    for name in odd_names {
        assert_eq!(holding(cluster, "odd", name).causes(), not_found, "{name:?}");
    }

    let answers = tap.answers.lock().unwrap().concat();
    assert!(answers.contains(r#""kind":"PartialObjectMetadata""#), "{answers}");
    assert!(!answers.contains(&BASE64_STANDARD.encode("hunter2")), "{answers}");
    assert_eq!(webhook.replicas[0].metric("lookups_total", &[("kind", "Secret"), ("outcome", "found")]), 1.0);
}

#[test]
fn a_forbidden_lookup_is_not_a_missing_object() {
    let rule =
        "{field: 'data[forbidden-lookups]', reference: {apiVersion: v1, kind: Service}, unique: Namespace}";
    let webhook = webhook("forbidden-lookups", rule);
    webhook.cluster.create("{apiVersion: v1, kind: ServiceAccount, metadata: {name: bare}}").ok();
    let account = ControlPlane::shared().as_service_account("forbidden-lookups", "bare");
    let mut webhook = webhook.kubeconfig(account.kubeconfig());
    webhook.start(&["configmaps"]);
    let cluster = &webhook.cluster;

    let response = holding(cluster, "first", "no-such-service");
    let warnings = response.warnings.concat();
    response.ok();
    for expected in ["cannot get services: forbidden", "cannot list configmaps: forbidden"] {
        assert!(warnings.contains(expected), "{warnings}");
    }
    assert_eq!(webhook.replicas[0].metric("lookups_total", &[("outcome", "forbidden")]), 2.0);
    assert!(webhook.replicas[0].log().contains("fieldgate may not get services"));

    // The watch stays forbidden, but the namespace can be listed in its place.
    cluster.kubectl(&["create", "role", "reads", "--verb=get,list", "--resource=services,configmaps"]).ok();
    cluster
        .kubectl(&[
            "create",
            "rolebinding",
            "reads",
            "--role=reads",
            "--serviceaccount=forbidden-lookups:bare",
        ])
        .ok();
    eventually("the permission counts", || account.kubectl(&["get", "services"]).result()).ok();
    let mut causes = holding(cluster, "second", "no-such-service").causes();
    causes.sort();
    assert_eq!(
        causes,
        ["Duplicate", "NotFound"].map(|reason| format!("data[forbidden-lookups] FieldValue{reason}"))
    );
}

#[test]
fn a_kind_has_no_objects_until_it_is_installed() {
    let rule =
        "{field: 'data[late-lookups]', reference: {apiVersion: lookups.example.com/v1, kind: Octopus}}";
    let mut webhook = webhook("late-lookups", rule);
    webhook.start(&["configmaps"]);
    let cluster = &webhook.cluster;
    assert_eq!(holding(cluster, "app", "paul").causes(), ["data[late-lookups] FieldValueNotFound"]);

    cluster.install_crds(
        "
apiVersion: apiextensions.k8s.io/v1
kind: CustomResourceDefinition
metadata: {name: octopodes.lookups.example.com}
spec:
  group: lookups.example.com
  names: {kind: Octopus, plural: octopodes}
  scope: Cluster
  versions: [{name: v1, served: true, storage: true, schema: {openAPIV3Schema: {type: object}}}]
",
    );
    cluster.create("{apiVersion: lookups.example.com/v1, kind: Octopus, metadata: {name: paul}}").ok();
    holding(cluster, "app", "paul").ok();
}

#[test]
fn a_value_is_free_the_moment_its_holder_is_gone() {
    let mut webhook = webhook("unique-lookups", "{field: 'data[unique-lookups]', unique: Cluster}");
    holding(&webhook.cluster, "holder-0", "x").ok();
    webhook.start(&["configmaps"]);
    let cluster = &webhook.cluster;
    for n in 0..10 {
        let next = format!("holder-{}", n + 1);
        eventually("the holder is indexed", || {
            let path = "/api/v1/namespaces/unique-lookups/configmaps?dryRun=All";
            let response = cluster
                .api()
                .post(path, &json!({"metadata": {"name": next}, "data": {"unique-lookups": "x"}}));
            if response.message().contains("Duplicate value") { Ok(()) } else { Err(response) }
        });
        cluster.api().delete(&format!("/api/v1/namespaces/unique-lookups/configmaps/holder-{n}")).ok();
        holding(cluster, &next, "x").ok();
    }
}
