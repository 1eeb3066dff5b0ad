//! The log: what is in it, and that no review depends on it.

use std::time::Duration;

use serde_json::{Value, json};
use tokio::time::timeout;

use crate::support::{Server, cluster, config_map, eventually, policy, review, volume_of};

const DROPPED: &str = "fieldgate_log_lines_dropped_total";

/// Tells a server that is frozen from one on a busy machine.
const PATIENCE: Duration = Duration::from_secs(60);

#[tokio::test]
async fn with_its_pipe_closed_denials_are_answered_and_their_lines_counted() {
    let (server, log) = Server::start_unread(&[]);
    drop(log);
    let (mut connection, faulty) =
        (server.connect().await, review(cluster(json!({"serviceType": "x"})), None));
    // A process that another test is starting may hold the pipe open for a moment.
    eventually("lines are dropped", async || {
        assert_eq!(connection.validate(&faulty).await["allowed"], false);
        server.metric(DROPPED).await >= Some(3)
    })
    .await;
}

#[tokio::test]
async fn a_reader_that_stalls_holds_up_neither_a_review_nor_the_end() {
    let policies =
        volume_of(&[policy("p", json!({"rules": [{"field": "data[*][*][*]", "forbidden": true}]}))]);
    let flags = ["--policy", &policies.path("objects.json"), "--shutdown-delay", "0"];
    // Each denial logs twenty paths of a kilobyte, so that a few hundred fill the pipe and the queue.
    let key = "k".repeat(310);
    let leaves: serde_json::Map<String, Value> = (0..20).map(|n| (format!("{key}{n}"), json!(1))).collect();
    let faulty = review(config_map(json!({&key: {&key: leaves}})), None);

    for is_read_at_last in [true, false] {
        let (mut server, log) = Server::start_unread(&flags);
        let mut connection = server.connect().await;
        for _ in 0..if is_read_at_last { 480 } else { 8 } {
            assert_eq!(timeout(PATIENCE, connection.validate(&faulty)).await.unwrap()["allowed"], false);
        }
        if is_read_at_last {
            let dropped = server.metric(DROPPED).await.unwrap();
            server.read_log(log);
            assert!(dropped > 0);
            assert_eq!(server.logged("lines were dropped").await["count"], dropped);
        }
        drop(connection);
        server.terminate();
        assert!(server.exit_status().await.success());
    }
}

#[tokio::test]
async fn warnings_are_logged_as_denials_are_and_a_dry_run_is_marked() {
    let server = Server::start(&["--action", "polardbx/service-type=warn"]);
    let mut connection = server.connect().await;
    let mut dry_run = review(cluster(json!({"serviceType": "Headless"})), None);
    dry_run["request"]["dryRun"] = json!(true);
    assert_eq!(connection.validate(&dry_run).await["allowed"], true);
    connection.validate(&review(cluster(json!({"upgradeStrategy": "x"})), None)).await;

    let line = server.logged("warned").await;
    assert_eq!(line["violations"], "polardbx/service-type at spec.serviceType");
    assert_eq!((&line["user"], &line["dry_run"]), (&json!("deployer"), &json!(true)));
    assert!(!line.to_string().contains("Headless"), "{line}");
    assert_eq!(server.logged("denied").await["dry_run"], Value::Null);
}
