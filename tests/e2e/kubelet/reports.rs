//! The chart's audit, run by the real Job controller over what the real workload controllers have made.

use serde_json::json;

use crate::harness::*;
use crate::reports::{report_crds, results, stored_reports};

const POLICY: &str = r#"
apiVersion: fieldgate.dev/v1alpha1
kind: FieldPolicy
metadata: {name: probes}
spec:
  match: {pods: true, namespaceSelector: {matchLabels: {kubernetes.io/metadata.name: reported}}}
  rules: [{name: readiness, field: "spec.containers[name=*].readinessProbe", required: true}]"#;

#[test]
fn the_cron_job_reports_a_workload_once_and_counts_it() {
    let release = Release::take();
    let cluster = release.create_namespace("reported");
    let labels = json!({"app": "web"});
    let container =
        json!({"name": "main", "image": release.image(), "args": ["serve", "--shutdown-delay=0"]});
    let template = json!({"metadata": {"labels": labels}, "spec": {"containers": [container]}});
    let spec = json!({"replicas": 2, "selector": {"matchLabels": labels}, "template": template});
    let deployment =
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}, "spec": spec});
    cluster.create(&deployment.to_string()).ok();
    until("its Pods are made", || cluster.get("deployment/web")["status"]["replicas"] == 2);

    release.install_crds(&report_crds());
    release.upgrade(&["--set=audit.schedule=@yearly"]).ok();
    release.enforce(POLICY);
    release.system.kubectl(&["create", "job", "audit-now", "--from=cronjob/fieldgate-audit"]).ok();
    eventually("the Job has succeeded", || {
        if release.system.get("job/audit-now")["status"]["succeeded"] == 1 {
            return Ok(());
        }
        Err(release.system.kubectl(&["logs", "job/audit-now"]))
    });

    let mut reported = results(&stored_reports(&release));
    reported.retain(|result| result.contains(" probes "));
    assert_eq!(reported, ["reported Deployment web probes readiness fail"]);
    let status = &release.get("fieldpolicy/probes")["status"];
    assert_eq!((&status["action"], &status["violators"]), (&json!("Deny"), &json!(1)));

    release.system.kubectl(&["delete", "job/audit-now", "--wait=false"]).ok();
    cluster.kubectl(&["delete", "deployment/web", "--wait=false"]).ok();
}
