//! Whatever policies and senders do, the server stays well under the chart's memory limit, and answers small reviews.

use serde_json::{Value, json};

use crate::support::loads::{self, Target, sized};
use crate::support::{Server, Volume, policy, volume_of};

fn start(policies: &[Value], flags: &[&str]) -> (Server, Target, Volume) {
    let files = volume_of(policies);
    let server = Server::start(&[&["--policy", &files.path("objects.json")], flags].concat());
    let target = Target { address: server.address, trust: server.trust() };
    (server, target, files)
}

/// Runs a load, and returns by how many MiB the server's peak passed that of a server at rest.
async fn growth_under<T>(policies: &[Value], load: impl AsyncFnOnce(&Target) -> T) -> u64 {
    let plain = policy("plain", json!({"rules": [{"field": "data", "required": true}]}));
    let at_rest = start(std::slice::from_ref(&plain), &[]).0.memory_mib("VmHWM");
    let (server, target, _files) = start(&[policies, &[plain]].concat(), &[]);
    target.beside_small_reviews(load(&target)).await;
    let peak = server.memory_mib("VmHWM");
    println!("{at_rest} MiB at rest, {peak} MiB at the peak");
    peak.saturating_sub(at_rest)
}

#[tokio::test]
async fn findings_are_capped_for_each_review() {
    let growth = growth_under(&loads::policies_with_findings(), Target::flood_with_findings).await;
    assert!(growth < sized(32, 128), "{growth} MiB");
}

#[tokio::test]
async fn patterns_share_one_budget() {
    let growth = growth_under(&[loads::policy_with_patterns()], Target::match_large_patterns).await;
    assert!(growth < sized(40, 128), "{growth} MiB");
}

#[tokio::test]
async fn http2_streams_that_wait_hold_little() {
    let growth = growth_under(&[], Target::open_many_streams).await;
    assert!(growth < 256, "{growth} MiB");
}

#[tokio::test]
async fn senders_that_stall_deny_no_small_review() {
    let growth = growth_under(&[], Target::stall_senders).await;
    assert!(growth < 96, "{growth} MiB");
}
