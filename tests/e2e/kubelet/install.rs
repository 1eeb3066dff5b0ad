//! The chart where a cluster, or its CA, is not as usual.

use std::process::Command;

use serde_json::json;

use crate::harness::*;

const OPT_OUT: &str = "admissions.enforcer/disabled";

/// What AKS does to each registration that has not opted out.
fn enforce_as_aks_does(cluster: &Cluster) {
    let path = format!("{REGISTRATIONS}/fieldgate");
    let mut registration = cluster.api().get(&path).ok();
    if registration["metadata"]["annotations"][OPT_OUT] == "true" {
        return;
    }
    for webhook in registration["webhooks"].as_array_mut().unwrap() {
        let terms = webhook["namespaceSelector"]["matchExpressions"].as_array_mut().unwrap();
        terms.push(json!({"key": "kubernetes.azure.com/managedby", "operator": "NotIn", "values": ["aks"]}));
    }
    let patch = json!({"webhooks": registration["webhooks"]});
    cluster.api().merge_patch(&format!("{path}?fieldManager=admissionsenforcer"), &patch).ok();
}

#[test]
fn upgrade_and_rollback_do_not_conflict_with_the_enforcer_of_aks() {
    let release = Release::take();
    enforce_as_aks_does(&release);
    release.upgrade(&["--set=webhook.timeoutSeconds=9"]).ok();
    enforce_as_aks_does(&release);
    release.system.helm(&["rollback", "fieldgate"]).ok();

    release.upgrade(&[&format!(r#"--set-json=webhook.annotations={{"{OPT_OUT}": "false"}}"#)]).ok();
    enforce_as_aks_does(&release);
    assert!(release.upgrade(&[]).failed().contains(r#"with "admissionsenforcer""#));
    release.upgrade(&["--force-conflicts"]).ok();
}

#[test]
fn a_ca_that_signs_with_ecdsa_and_sha_512_is_served() {
    let release = Release::take();
    let folder = scratch("sha512");
    let issue = |args: &str| {
        let common = "req -x509 -nodes -days 2 -sha512 -newkey ec -pkeyopt ec_paramgen_curve:P-384";
        run(Command::new("openssl").current_dir(&folder).args(common.split(' ').chain(args.split(' '))), "")
            .ok();
    };
    issue("-subj /CN=authority -keyout ca.key -out ca.crt");
    issue(
        "-subj /CN=fieldgate -keyout tls.key -out tls.crt -CA ca.crt -CAkey ca.key \
         -addext basicConstraints=CA:FALSE -addext subjectAltName=DNS:fieldgate.fieldgate-system.svc",
    );
    let file = |name: &str| folder.join(name).display().to_string();
    release
        .system
        .kubectl(&["create", "secret", "tls", "own", "--cert", &file("tls.crt"), "--key", &file("tls.key")])
        .ok();

    // The old replicas would put their own CA back.
    release.stop();
    let mode = "--set=certificates.mode=existingSecret,certificates.existingSecret.name=own";
    let bundle = format!("--set-file=certificates.existingSecret.caBundle={}", file("ca.crt"));
    release.upgrade(&["--force-conflicts", mode, &bundle]).ok();
    let oversized = "{apiVersion: hazelcast.com/v1alpha1, kind: Hazelcast, metadata: {name: a}, spec: {clusterSize: 301}}";
    assert_eq!(release.create(oversized).causes(), ["spec.clusterSize FieldValueInvalid"]);
}

#[test]
fn on_the_hosts_network_a_rollout_needs_no_spare_node() {
    let release = Release::take();
    let level = |level: &str| {
        let labels = json!({"metadata": {"labels": {"pod-security.kubernetes.io/enforce": level}}});
        release.api().merge_patch("/api/v1/namespaces/fieldgate-system", &labels).ok();
    };
    level("privileged");
    let node = release.pods()[0]["spec"]["nodeName"].take();
    let values = json!({
        "hostNetwork": true,
        "ports": {"webhook": 19443, "ops": 19080},
        "replicaCount": 1,
        "shutdownDelaySeconds": 0,
        "nodeSelector": {"kubernetes.io/hostname": node},
        "updateStrategy": {"rollingUpdate": {"maxSurge": 0, "maxUnavailable": 1}},
    });
    let values = format!("--set-json={values}");
    release.upgrade(&["--force-conflicts", &values]).ok();
    release.upgrade(&[&values, "--set=log.level=debug"]).ok();
    assert_eq!(release.pods()[0]["spec"]["hostNetwork"], true);
    level("restricted");
}
