//! The server under load. These are short forms; `FIELDGATE_TEST_LOAD=full` runs them at full size.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use bytes::Bytes;
use serde_json::json;
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::sync::Barrier;
use tokio::task::JoinSet;

use crate::support::loads::sized;
use crate::support::{
    Authority, Connection, Protocol, RECORDED_CREATE, Server, Trust, Volume, cluster, config_map, eventually,
    policy_requiring, review,
};

/// The chart's memory limit.
const LIMIT_MIB: u64 = 512;

/// Clients that send reviews without a pause, and panic at a failed call or a wrong verdict.
struct Traffic {
    stop: Arc<AtomicBool>,
    clients: JoinSet<(usize, Duration)>,
}

impl Traffic {
    fn start(server: &Server, trust: &Trust, connections: usize, reviews: &[(Bytes, bool)]) -> Self {
        let (stop, mut clients) = (Arc::new(AtomicBool::new(false)), JoinSet::new());
        for client in 0..connections {
            let (address, trust, reviews, stop) =
                (server.address, trust.clone(), reviews.to_vec(), stop.clone());
            let protocol = if client % 8 == 7 { Protocol::Http2 } else { Protocol::Http1 };
            clients.spawn(async move {
                let (mut calls, mut slowest) = (0, Duration::ZERO);
                while calls == 0 || !stop.load(Ordering::Relaxed) {
                    // New connections meet each new certificate.
                    let mut connection = Connection::open(address, &trust, protocol).await.unwrap();
                    for (body, is_allowed) in reviews.iter().cycle().take(sized(reviews.len(), 400)) {
                        let sent = Instant::now();
                        assert_eq!(
                            connection.answer("/validate?timeout=30s", body.clone()).await["allowed"],
                            *is_allowed
                        );
                        (calls, slowest) = (calls + 1, slowest.max(sent.elapsed()));
                    }
                }
                (calls, slowest)
            });
        }
        Self { stop, clients }
    }

    async fn finish(self) -> String {
        self.stop.store(true, Ordering::Relaxed);
        let clients = self.clients.join_all().await;
        let (calls, slowest) =
            (clients.iter().map(|it| it.0).sum::<usize>(), clients.iter().map(|it| it.1).max().unwrap());
        format!("{calls} calls, none failed or wrong, the slowest in {slowest:.0?}")
    }
}

#[tokio::test]
async fn swaps_and_reloads_under_load_fail_no_call_and_leak_nothing() {
    let authority = Authority::new("soak");
    let files = |round: i32| {
        let (chain, key) = authority.issue(2100 + round);
        [("crt", chain), ("key", key), ("policy.json", policy_requiring(["even", "odd"][round as usize % 2]))]
    };
    let mut volume = Volume::new(&files(0).each_ref().map(|(name, text)| (*name, text.as_str())));
    let [chain, key, policy] = ["crt", "key", "policy.json"].map(|name| volume.path(name));
    let server = Server::start(&["--tls-cert", &chain, "--tls-key", &key, "--policy", &policy]);
    let trust = Trust::new(&authority.pem(), None);

    // Both policies give each of these the same verdict, so a moment with neither would show.
    let body = |object| Bytes::from(review(object, None).to_string());
    let reviews = [
        (Bytes::from(RECORDED_CREATE), true),
        (body(cluster(json!({"serviceType": "Headless"}))), false),
        (body(config_map(json!({"even": "x", "odd": "x"}))), true),
        (body(config_map(json!({}))), false),
    ];
    let traffic = Traffic::start(&server, &trust, sized(32, 256), &reviews);
    let mut probe = Connection::open(server.address, &trust, Protocol::Http1).await.unwrap();
    let (started, mut memory) = (Instant::now(), Vec::new());
    while memory.len() < 4 || started.elapsed() < Duration::from_secs(sized(0, 300)) {
        let round = memory.len() as i32 + 1;
        volume.swap(&files(round).each_ref().map(|(name, text)| (*name, text.as_str())));
        let only_even = body(config_map(json!({"even": "x"})));
        eventually("the policy is reloaded", async || {
            probe.answer("/validate", only_even.clone()).await["allowed"] == (round % 2 == 0)
        })
        .await;
        let expiry = format!(
            "expiry_timestamp_seconds {}\n",
            rcgen::date_time_ymd(2100 + round, 1, 1).unix_timestamp()
        );
        eventually("the certificate is reloaded", async || server.ops("/metrics").await.contains(&expiry))
            .await;
        memory.push(server.memory_mib("VmRSS"));
    }

    let (early, late) = memory.split_at(memory.len() / 2);
    let (early, late) = (early.iter().max().unwrap(), late.iter().max().unwrap());
    println!(
        "{} swaps; {}; {early} MiB in the first half, {late} MiB in the second",
        memory.len(),
        traffic.finish().await
    );
    assert!(*late <= early + 16, "{memory:?}");
}

#[tokio::test]
async fn huge_reviews_and_idle_callers_starve_no_small_review() {
    let server = Server::start(&[]);
    let trust = server.trust();
    let mut held = Vec::new();
    for caller in 0..sized(150, 900) {
        let mut stream = trust.handshake(server.address, Protocol::Http1).await.unwrap();
        // One in three says nothing. The others promise a body, small or large, and stall in it.
        if let Some(length) = [None, Some(250_000), Some(3_000_000)][caller % 3] {
            let head =
                format!("POST /validate?timeout=30s HTTP/1.1\r\nHost: a\r\nContent-Length: {length}\r\n\r\n");
            stream.write_all((head + &" ".repeat(20_000)).as_bytes()).await.unwrap();
        }
        held.push(stream);
    }
    let traffic = Traffic::start(&server, &trust, 4, &[(Bytes::from(RECORDED_CREATE), true)]);

    let faulty = review(cluster(json!({"serviceType": "Headless", "extra": "padding"})), None);
    let huge = Bytes::from(faulty.to_string().replace("padding", &"x".repeat(35 << 20)));
    let (started, mut senders) = (Instant::now(), JoinSet::new());
    for _ in 0..sized(4, 50) {
        let (mut connection, huge) = (server.connect().await, huge.clone());
        senders.spawn(async move { connection.answer("/validate?timeout=30s", huge).await });
    }
    for response in senders.join_all().await {
        assert_eq!(response["status"]["details"]["causes"][0]["field"], "spec.serviceType", "{response}");
    }

    let peak = server.memory_mib("VmHWM");
    println!(
        "huge reviews judged in {:.1?}; small ones: {}; peak {peak} MiB",
        started.elapsed(),
        traffic.finish().await
    );
    assert!(peak < LIMIT_MIB);
}

#[tokio::test]
async fn reviews_that_arrive_in_parts_do_not_wait_for_one_another() {
    // Together they are more than the small lane holds.
    const CALLERS: usize = 200;
    let server = Server::start(&[]);
    let body = RECORDED_CREATE.to_owned() + &" ".repeat(240_000);
    let head = "POST /validate?timeout=30s HTTP/1.1\r\nHost: a\r\nConnection: close";
    let request = Bytes::from(format!("{head}\r\nContent-Length: {}\r\n\r\n{body}", body.len()));

    // All connect first, as callers that paused for the others' handshakes would count as stalled.
    let (trust, mut streams) = (server.trust(), Vec::new());
    for _ in 0..CALLERS {
        streams.push(trust.handshake(server.address, Protocol::Http1).await.unwrap());
    }
    let (halfway, mut callers) = (Arc::new(Barrier::new(CALLERS)), JoinSet::new());
    for mut stream in streams {
        let (halfway, request) = (halfway.clone(), request.clone());
        callers.spawn(async move {
            stream.write_all(&request[..40_000]).await.unwrap();
            halfway.wait().await;
            stream.write_all(&request[40_000..]).await.unwrap();
            stream.flush().await.unwrap();
            let mut response = String::new();
            stream.read_to_string(&mut response).await.unwrap();
            response
        });
    }
    for response in callers.join_all().await {
        assert!(response.ends_with(r#""allowed":true}}"#), "{response}");
    }
}
