//! Under the chart's memory limit, no load kills a replica or fails a small review.

#[allow(dead_code, reason = "the tests of the server use the rest")]
#[path = "../../serve/support/client.rs"]
mod client;
#[path = "../../serve/support/loads.rs"]
mod loads;

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

use self::client::Trust;
use self::loads::Target;
use crate::harness::*;

/// The first replica, called at its Pod's address.
fn first_replica(release: &Release) -> Target {
    let pod = &release.pods()[0];
    assert_eq!(pod["spec"]["containers"][0]["resources"]["limits"]["memory"], "512Mi");
    let address = format!("{}:10250", pod["status"]["podIP"].as_str().unwrap()).parse().unwrap();
    let bundle = release.webhooks("fieldgate")[0]["clientConfig"]["caBundle"].take();
    let bundle = String::from_utf8(BASE64_STANDARD.decode(bundle.as_str().unwrap()).unwrap()).unwrap();
    let mut trust = Trust::new(&bundle, None);
    trust.host = format!("fieldgate.{}.svc", release.system.namespace());
    Target { address, trust }
}

/// What changes when a replica is killed.
fn containers(release: &Release) -> Vec<Value> {
    let of_pod = |pod: &Value| {
        let status = &pod["status"]["containerStatuses"][0];
        json!([status["containerID"], status["restartCount"], status["state"]])
    };
    release.pods().iter().map(of_pod).collect()
}

#[test]
fn loads_kill_no_replica_and_fail_no_small_review() {
    let release = Release::take();
    let (replica, before) = (first_replica(&release), containers(&release));
    let runtime = tokio::runtime::Runtime::new().unwrap();
    // Their kinds are not installed, so they never become ready, but they are in force.
    for policy in loads::policies_with_findings().iter().chain([&loads::policy_with_patterns()]) {
        release.api().post("/apis/fieldgate.dev/v1alpha1/fieldpolicies", policy).ok();
    }
    until("the policies are in force", || runtime.block_on(replica.has_policies()));

    runtime.block_on(replica.beside_small_reviews(async {
        tokio::join!(replica.flood_with_findings(), replica.match_large_patterns());
        tokio::join!(replica.stall_senders(), replica.open_many_streams())
    }));
    drop(runtime);
    assert_eq!(containers(&release), before);
}
