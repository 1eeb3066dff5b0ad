//! Loads that press on the server's limits. Each is bounded, and ends by itself.
//!
//! They go to a process on loopback in `tests/serve/limits.rs`, and to a replica under a kubelet in
//! `tests/e2e/kubelet/limits.rs`. Those that take much work have a short form, unless `FIELDGATE_TEST_LOAD=full`.

use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use futures_util::future::join_all;
use futures_util::{StreamExt, stream};
use http_body_util::{BodyExt, StreamBody};
use hyper::Request;
use hyper::body::Frame;
use serde_json::{Value, json};
use tokio::io::AsyncWriteExt;
use tokio::task::JoinSet;

use super::client::{Connection, Protocol, Trust};

pub fn sized<T>(short: T, full: T) -> T {
    if std::env::var("FIELDGATE_TEST_LOAD").is_ok_and(|size| size == "full") { full } else { short }
}

/// A policy on a kind that no cluster has, so that only the loads meet it.
fn policy(name: &str, kind: &str, rules: Vec<Value>) -> Value {
    let spec = json!({"match": {"kinds": [{"apiVersion": "load.test/v1", "kind": kind}]}, "rules": rules});
    json!({"apiVersion": "fieldgate.dev/v1alpha1", "kind": "FieldPolicy", "metadata": {"name": name}, "spec": spec})
}

/// The review of a CREATE, padded to at least `length` bytes.
fn review(kind: &str, spec: Value, length: usize) -> Bytes {
    let request = json!({
        "uid": "load",
        "kind": {"group": "load.test", "version": "v1", "kind": kind},
        "operation": "CREATE",
        "object": {"spec": spec},
    });
    let review = json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
    let mut text = review.to_string().into_bytes();
    text.resize(length.max(text.len()), b' ');
    text.into()
}

/// Fifteen policies that each find fault with every item of [`Target::flood_with_findings`].
pub fn policies_with_findings() -> Vec<Value> {
    let rule = json!({"field": "spec.items[*]", "maximum": 0});
    (0..15).map(|n| policy(&format!("findings-{n}"), "Faulty", vec![rule.clone()])).collect()
}

/// One policy whose patterns all differ, and compile to about a megabyte each.
pub fn policy_with_patterns() -> Value {
    let rule = |n: usize| json!({"field": "spec.text", "pattern": format!("^.{{1,{}}}$", 1000 - n)});
    policy("patterns", "Patterned", (0..sized(48, 250)).map(rule).collect())
}

/// A server, and how to reach it.
pub struct Target {
    pub address: SocketAddr,
    pub trust: Trust,
}

impl Target {
    async fn connect(&self, protocol: Protocol) -> Connection {
        Connection::open(self.address, &self.trust, protocol).await.unwrap()
    }

    async fn answer(&self, body: Bytes) -> Value {
        self.connect(Protocol::Http1).await.answer("/validate?timeout=30s", body).await
    }

    /// Whether the policies of the loads are in force.
    #[allow(dead_code, reason = "only a replica in a cluster gets them after it has started")]
    pub async fn has_policies(&self) -> bool {
        let denials = [("Faulty", json!({"items": [1]})), ("Patterned", json!({"text": ""}))];
        let answers = join_all(denials.map(|(kind, spec)| self.answer(review(kind, spec, 0)))).await;
        answers[0].to_string().contains("has 15 violations") && answers[1]["allowed"] == false
    }

    /// Sends small reviews while `load` runs, and again while what it returns is still open. None may fail.
    pub async fn beside_small_reviews<T>(&self, load: impl Future<Output = T>) {
        let small_reviews = async || {
            for (protocol, length) in
                [(Protocol::Http1, 8 << 10), (Protocol::Http2, 8 << 10), (Protocol::Http1, 100 << 10)]
            {
                let body = review("Plain", json!({}), length);
                let response = self.connect(protocol).await.answer("/validate?timeout=20s", body).await;
                assert_eq!(response["allowed"], true, "{length} bytes over {protocol:?}: {response}");
            }
        };
        let repeat = async {
            loop {
                small_reviews().await;
                tokio::time::sleep(Duration::from_millis(200)).await;
            }
        };
        let _held = tokio::select! {
            held = load => held,
            () = repeat => unreachable!(),
        };
        small_reviews().await;
    }

    /// Writers whose object has more faults than a report keeps, under each of fifteen policies.
    pub async fn flood_with_findings(&self) {
        let items = sized(10_000, 27_000);
        let body = review("Faulty", json!({"items": vec![100; items]}), 106 << 10);
        for response in join_all((0..sized(1, 16)).map(|_| self.answer(body.clone()))).await {
            let message = response["status"]["message"].as_str().unwrap();
            assert!(message.contains(&format!("has {} violations", 15 * items)), "{message}");
        }
    }

    /// Writers whose text passes every large pattern.
    pub async fn match_large_patterns(&self) {
        let writers = (0..sized(2, 16)).map(|_| "a".repeat(500)).chain(sized(None, Some("é".repeat(500))));
        let answers = writers.map(|text| self.answer(review("Patterned", json!({"text": text}), 0)));
        for response in join_all(answers).await {
            assert_eq!(response["allowed"], true, "{response}");
        }
    }

    /// 300 HTTP/2 connections with 32 reviews of 1 MB each, until each connection has had an answer. In the short
    /// form a sender stops after 96 KiB, which is more than a server takes of a review that waits.
    pub async fn open_many_streams(&self) -> Vec<JoinSet<bool>> {
        let body = review("Plain", json!({}), 1_000_000);
        let mut connections = Vec::new();
        for _ in 0..300 {
            let Connection::Http2(sender) = self.connect(Protocol::Http2).await else { unreachable!() };
            connections.push(sender);
        }
        let open_streams = |sender: &hyper::client::conn::http2::SendRequest<_>| {
            let mut streams = JoinSet::new();
            for _ in 0..32 {
                let sent = stream::iter([Ok(Frame::data(body.slice(..sized(96 << 10, body.len()))))]);
                let frames = sent.chain(stream::pending().take(sized(1, 0)));
                let request = Request::post("https://localhost/validate?timeout=8s")
                    .header("content-length", body.len());
                let answer = sender
                    .clone()
                    .send_request(request.body(BodyExt::boxed(StreamBody::new(frames))).unwrap());
                streams.spawn(async { answer.await.is_ok() });
            }
            streams
        };
        let mut all_streams: Vec<JoinSet<bool>> = connections.iter().map(open_streams).collect();
        for streams in &mut all_streams {
            // A stream past the server's limit is refused at once.
            while !streams.join_next().await.expect("no stream of a connection was answered").unwrap() {}
        }
        all_streams
    }

    /// 140 senders that stall just before the end of a review of 256 KiB.
    pub async fn stall_senders(&self) -> JoinSet<()> {
        let body = review("Plain", json!({}), 256 << 10);
        let head = format!(
            "POST /validate?timeout=30s HTTP/1.1\r\nHost: a\r\nContent-Length: {}\r\n\r\n",
            body.len()
        );
        let request = Bytes::from([head.as_bytes(), &body[..body.len() - 1]].concat());
        let mut senders = JoinSet::new();
        for _ in 0..140 {
            let mut stream = self.trust.handshake(self.address, Protocol::Http1).await.unwrap();
            let request = request.clone();
            senders.spawn(async move {
                // The server may leave it unread, or close the connection.
                let _ = stream.write_all(&request).await;
                let _ = stream.flush().await;
                std::future::pending().await
            });
        }
        senders
    }
}
