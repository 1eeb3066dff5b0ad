//! Whatever policies and senders do, the server stays well under the chart's memory limit, and answers small reviews.

use serde_json::{Value, json};

use crate::support::loads::{self, Target, sized};
use crate::support::{Server, Volume, config_map, policy, review, volume_of};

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
    assert!(growth < sized(40, 256), "{growth} MiB");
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

#[tokio::test]
async fn slow_patterns_leave_the_io_thread_and_end_with_the_time_of_their_call() {
    // A search keeps hundreds of states alive for each byte. All the rules together would take minutes.
    let rules = vec![json!({"field": "data[*]", "notPattern": "a[ab]{500}[^ab]"}); 250];
    let (server, _, _files) = start(&[policy("slow", json!({"rules": rules}))], &["--threads", "1"]);
    let mut random = fastrand::Rng::with_seed(1);
    let mut text = || (0..2000).map(|_| if random.bool() { 'a' } else { 'b' }).collect::<String>();
    let slow = review(config_map((0..100).map(|_| text()).collect()), None).to_string();

    let (mut first, mut second) = (server.connect().await, server.connect().await);
    let mut answered_meanwhile = 0;
    let others = async {
        loop {
            assert_eq!(second.validate(&review(config_map(json!({})), None)).await["allowed"], true);
            answered_meanwhile += 1;
        }
    };
    let response = tokio::select! {
        response = first.answer("/validate?timeout=2s", slow) => response,
        () = others => unreachable!(),
        () = tokio::time::sleep(std::time::Duration::from_secs(60)) => panic!("the rules ran on"),
    };
    assert!(response["status"]["message"].as_str().unwrap().contains("did not finish"), "{response}");
    assert!(answered_meanwhile > 10, "{answered_meanwhile}");
}
