//! What is no proper review, or is past a limit.

use bytes::Bytes;
use futures_util::stream;
use http_body_util::{BodyExt, StreamBody};
use hyper::body::Frame;
use serde_json::{Value, json};
use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::{Protocol, RECORDED_CREATE, Server, cluster, config_map, review};

const LIMIT: usize = 40 << 20;

fn assert_denied(response: &Value, words: &str) {
    assert_eq!((&response["uid"], &response["allowed"]), (&json!("the-uid"), &json!(false)), "{response}");
    assert!(response["status"]["message"].as_str().unwrap().contains(words), "{words} is not in {response}");
}

#[tokio::test]
async fn without_a_uid_the_answer_is_a_400_that_says_why() {
    let server = Server::start(&[]);
    let mut connection = server.connect().await;
    let cases: [(&[u8], &str); 5] = [
        (b"", "invalid JSON at byte 0"),
        (b"kind: AdmissionReview", "invalid JSON"),
        (b"\xff\xfe{", "not UTF-8"),
        (b"[]", "no request.uid"),
        (br#"{"request": {"uid": 7}}"#, "no request.uid"),
    ];
    for (body, words) in cases {
        let response = connection.post("/validate", body).await.unwrap();
        assert_eq!(response.status(), 400);
        assert!(String::from_utf8_lossy(response.body()).contains(words), "{:?}", response.body());
    }
    assert!(server.ops("/metrics").await.contains(r#"fieldgate_request_errors_total{code="400"} 5"#));
}

#[tokio::test]
async fn with_a_uid_any_fault_is_a_denial_that_names_it() {
    let server = Server::start(&[]);
    let mut connection = server.connect().await;
    let good = review(cluster(json!({})), None).to_string();
    let cases = [
        (good[..good.len() - 9].to_owned(), "invalid JSON"),
        (good.replace("admission.k8s.io/v1", "admission.k8s.io/v1beta1"), "admission.k8s.io/v1"),
        (good.replace("CREATE", "PATCH"), "request.operation"),
        (good.replace("CREATE", "UPDATE"), "request.oldObject"),
        (good.replace(r#""object":"#, r#""object":[],"x":"#), "request.object"),
        (good.replace(r#""version":"v1""#, r#""version":1"#), "request.kind"),
    ];
    for (body, words) in cases {
        assert_denied(&connection.answer("/validate", body).await, words);
    }
}

#[tokio::test]
async fn nesting_is_limited_only_where_rules_read() {
    let server = Server::start(&[]);
    let mut connection = server.connect().await;
    let nested = |review: Value, depth: usize| {
        review.to_string().replace("\"deep\"", &("[".repeat(depth) + &"]".repeat(depth)))
    };
    let judged = cluster(json!({"extra": "deep"}));
    assert_eq!(
        connection.answer("/validate", nested(review(judged.clone(), None), 126)).await["allowed"],
        true
    );
    assert_denied(&connection.answer("/validate", nested(review(judged.clone(), None), 127)).await, "128");
    for harmless in [review(config_map(json!("deep")), None), review(judged.clone(), Some(judged))] {
        assert_eq!(connection.answer("/validate", nested(harmless, 10_000)).await["allowed"], true);
    }
}

#[tokio::test]
async fn a_review_past_the_size_limit_is_denied_by_name() {
    let server = Server::start(&[]);
    let mut connection = server.connect().await;
    let mut body = review(cluster(json!({})), None).to_string().into_bytes();
    body.resize(LIMIT + 1, b' ');
    let body = Bytes::from(body);
    assert_denied(&connection.answer("/validate?timeout=30s", body.clone()).await, "limit of 40 MiB");

    // The same without a Content-Length.
    let chunked = StreamBody::new(stream::iter([Ok(Frame::data(body.clone()))]));
    let response = connection.send("/validate?timeout=30s", chunked.boxed()).await.unwrap();
    assert_denied(&serde_json::from_slice::<Value>(response.body()).unwrap()["response"], "limit of 40 MiB");

    assert_eq!(connection.post("/validate?timeout=30s", vec![b' '; LIMIT + 1]).await.unwrap().status(), 413);
    assert_eq!(connection.answer("/validate?timeout=30s", body.slice(..LIMIT)).await["allowed"], true);
}

#[tokio::test]
async fn a_flood_of_faults_is_cut_short_and_counted() {
    let server = Server::start(&[]);
    let object = cluster(json!({"privileges": vec![json!({}); 12_000]}));
    let response = server.connect().await.validate(&review(object, None)).await;
    assert_denied(&response, "has 12000 violations");
    assert_denied(&response, "\nand 11900 more");
}

#[tokio::test]
async fn a_sender_that_stalls_is_cut_off_at_its_timeout() {
    let server = Server::start(&[]);
    let mut stream = server.trust().handshake(server.address, Protocol::Http1).await.unwrap();
    stream
        .write_all(b"POST /validate?timeout=1s HTTP/1.1\r\nHost: a\r\nContent-Length: 99\r\n\r\n{")
        .await
        .unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).await.unwrap();
    assert!(response.starts_with("HTTP/1.1 408"), "{response}");
    assert_eq!(server.connect().await.answer("/validate", RECORDED_CREATE).await["allowed"], true);
}
