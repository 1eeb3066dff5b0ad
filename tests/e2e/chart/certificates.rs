//! Certificates that keep themselves, and those that the user brings.

use base64::prelude::{BASE64_STANDARD, Engine};
use rcgen::{BasicConstraints, CertificateParams, CertifiedIssuer, IsCa, date_time_ymd};

use super::*;

fn decode(value: &Value) -> String {
    String::from_utf8(BASE64_STANDARD.decode(value.as_str().unwrap_or_default()).unwrap()).unwrap()
}

fn secret_path(cluster: &Cluster) -> String {
    format!("/api/v1/namespaces/{0}-system/secrets/{0}-certificates", cluster.namespace())
}

fn stored_ca(cluster: &Cluster) -> String {
    decode(&cluster.api().get(&secret_path(cluster)).ok()["data"]["ca.crt"])
}

fn bundles(cluster: &Cluster) -> Vec<String> {
    cluster
        .webhooks(cluster.namespace())
        .iter()
        .map(|entry| decode(&entry["clientConfig"]["caBundle"]))
        .collect()
}

fn set_bundles(cluster: &Cluster, pem: &str) {
    let mut entries = cluster.webhooks(cluster.namespace());
    entries
        .iter_mut()
        .for_each(|entry| entry["clientConfig"]["caBundle"] = BASE64_STANDARD.encode(pem).into());
    cluster.set_webhooks(cluster.namespace(), &entries);
}

/// Waits until a CA other than `old` is stored, and is all that the three entries trust.
#[track_caller]
fn wait_for_successor(cluster: &Cluster, old: &str) -> String {
    eventually("another CA has taken over", || {
        let (ca, bundles) = (stored_ca(cluster), bundles(cluster));
        if ca != old && bundles == [&*ca; 3] { Ok(ca) } else { Err(format!("{bundles:?}")) }
    })
}

fn times_logged(workload: &Workload, message: &str) -> usize {
    workload.replicas.iter().flat_map(Replica::events).filter(|event| event["message"] == message).count()
}

#[track_caller]
fn assert_each_was_called(workload: &Workload) {
    for replica in &workload.replicas {
        assert!(replica.metric("reviews_total", &[]) > 0.0);
        assert_eq!(replica.metric("certificate_trusted", &[]), 1.0);
    }
}

#[test]
fn replicas_agree_on_one_ca_and_outlast_damage_to_the_secret_and_the_bundle() {
    let (mut workload, cluster) = confined_release("chart-damage", &["--set=certificates.caOverlap=4s"]);
    workload.scale(2);
    let first = stored_ca(&cluster);
    assert_eq!(bundles(&cluster), [&*first; 3]);
    assert_eq!(times_logged(&workload, "stored a new CA"), 1);

    let traffic = Traffic::on_new_connections(&cluster, VALID, &workload.service);
    cluster.api().merge_patch(&secret_path(&cluster), &json!({"data": null})).ok();
    until("the Secret is filled again", || !stored_ca(&cluster).is_empty());
    let second = wait_for_successor(&cluster, &first);
    cluster.api().merge_patch(&secret_path(&cluster), &json!({"stringData": {"ca.key": "corrupt"}})).ok();
    let third = wait_for_successor(&cluster, &second);
    traffic.assert_none_failed();
    assert_each_was_called(&workload);

    set_bundles(&cluster, "");
    until("the bundle is back", || bundles(&cluster) == [&*third; 3]);
    workload.scale(2);
    assert_judged(&cluster);

    // Neither can be made by the server, which stays ready until an upgrade brings them back.
    for (path, resource) in
        [(secret_path(&cluster), "secrets"), (format!("{REGISTRATIONS}/chart-damage"), "configurations")]
    {
        cluster.api().delete(&path).ok();
        let is_reported = |line: &str| line.contains(resource) && line.contains("does not exist");
        until("the loss is logged", || workload.replicas[0].log().lines().any(is_reported));
        assert_eq!(workload.replicas[0].readiness(), Ok(()));
    }
    workload.cluster.helm(&["upgrade", "fieldgate", CHART, "--reuse-values"]).ok();
    until("the Secret is filled again", || !stored_ca(&cluster).is_empty());
    wait_for_successor(&cluster, &third);
    workload.scale(2);
    assert_judged(&cluster);
}

#[test]
fn an_ageing_ca_is_replaced_with_no_failed_call() {
    let timing = "--set=certificates.lifetime=21s,certificates.caLifetime=21s,certificates.caOverlap=4s";
    let (mut workload, cluster) = confined_release("chart-rotation", &[timing]);
    workload.scale(2);
    let connections = workload.service.connections();
    let traffic = Traffic::on_new_connections(&cluster, VALID, &workload.service);
    wait_for_successor(&cluster, &stored_ca(&cluster));
    let writes = traffic.assert_none_failed();
    assert!(workload.service.connections() - connections >= writes);
    assert!(times_logged(&workload, "serving a new certificate") >= 4);
    assert_each_was_called(&workload);
}

#[test]
fn a_start_on_expired_certificates_heals_once_it_has_its_permissions() {
    let (mut workload, cluster) = confined_release("chart-expired", &[]);
    let expired = |names: &[String], is_ca| {
        let mut params = CertificateParams::new(names).unwrap();
        (params.not_after, params.is_ca) = (date_time_ymd(2020, 1, 1), is_ca);
        params
    };
    let [ca_key, key] = [(); 2].map(|()| rcgen::KeyPair::generate().unwrap());
    let ca = CertifiedIssuer::self_signed(expired(&[], IsCa::Ca(BasicConstraints::Unconstrained)), ca_key)
        .unwrap();
    let leaf = expired(&["chart-expired.chart-expired-system.svc".to_owned()], IsCa::NoCa);
    let data = json!({
        "ca.crt": ca.pem(),
        "ca.key": ca.key().serialize_pem(),
        "ca.published": "2019-01-01T00:00:00Z",
        "tls.crt": leaf.signed_by(&key, &ca).unwrap().pem(),
        "tls.key": key.serialize_pem(),
    });
    cluster.api().merge_patch(&secret_path(&cluster), &json!({"stringData": data})).ok();
    set_bundles(&cluster, &ca.pem());

    let role =
        "/apis/rbac.authorization.k8s.io/v1/namespaces/chart-expired-system/roles/chart-expired-certificates";
    let granted = cluster.api().get(role).ok()["rules"].clone();
    let mut read_only = granted.clone();
    read_only[0]["verbs"] = json!(["get", "list", "watch"]);
    cluster.api().merge_patch(role, &json!({"rules": read_only})).ok();
    let server = ControlPlane::shared().as_service_account("chart-expired-system", "chart-expired");
    until("the role is in force", || {
        server.api().merge_patch(&secret_path(&cluster), &json!({})).status == 403
    });
    workload.replicas.push(workload.spawn(&[]));
    let missing =
        "missing permission to patch secrets/chart-expired-certificates in namespace chart-expired-system";
    until("/readyz names the permission", || {
        workload.replicas[0].readiness().is_err_and(|why| why.contains(missing))
    });
    assert_eq!(times_logged(&workload, missing), 1);
    assert!(workload.replicas[0].metric("certificate_sync_failures_total", &[]) > 0.0);

    cluster.api().merge_patch(role, &json!({"rules": granted})).ok();
    workload.scale(1);
    wait_for_successor(&cluster, &ca.pem());
    assert_judged(&cluster);
    assert!(!workload.replicas[0].log().contains("PRIVATE KEY"));
}

#[test]
fn with_a_users_own_secret_a_replica_is_ready_only_once_the_bundle_trusts_it() {
    let [wrong, right] = [(); 2].map(|()| Authority::generate());
    let bundle = |ca: &Authority| format!("--set-literal=certificates.existingSecret.caBundle={}", ca.pem());
    let mode = "--set=certificates.mode=existingSecret,certificates.existingSecret.name=own";
    let (mut workload, cluster) = confined_release("chart-own", &[mode, &bundle(&wrong)]);
    let KeyPair { certificate, key, .. } = right.issue("chart-own.chart-own-system.svc");
    let secret = json!({"metadata": {"name": "own"}, "stringData": {"tls.crt": certificate, "tls.key": key}});
    cluster.api().post("/api/v1/namespaces/chart-own-system/secrets", &secret).ok();

    workload.replicas.push(workload.spawn(&[]));
    until("/readyz says why", || {
        workload.replicas[0].readiness().is_err_and(|why| why.contains("does not vouch"))
    });
    workload.cluster.helm(&["upgrade", "fieldgate", CHART, "--reuse-values", &bundle(&right)]).ok();
    workload.scale(1);
    assert_judged(&cluster);
}
