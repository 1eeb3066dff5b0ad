//! Routes, metrics, and the keys of answers and of the log.

use std::io::{BufRead, BufReader, Write};
use std::net::{SocketAddr, TcpListener};

use regex::Regex;
use serde_json::json;

use super::support::{Server, eventually, review};
use super::*;

/// An API server that forbids everything. That is enough for each metric of lookups and controllers to appear.
fn forbidding_api_server() -> SocketAddr {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = listener.local_addr().unwrap();
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head = BufReader::new(&stream).lines().map_while(Result::ok);
            head.take_while(|line| !line.is_empty()).for_each(drop);
            let _ =
                stream.write_all(b"HTTP/1.1 403 Forbidden\r\nconnection: close\r\ncontent-length: 0\r\n\r\n");
        }
    });
    address
}

fn kubeconfig(api_server: SocketAddr) -> tempfile::NamedTempFile {
    let config = json!({
        "clusters": [{"name": "test", "cluster": {"server": format!("http://{api_server}")}}],
        "contexts": [{"name": "test", "context": {"cluster": "test"}}],
        "current-context": "test",
    });
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, config.to_string()).unwrap();
    file
}

/// Adds the type of each metric, and each label of its series.
fn add_metrics(page: &str, promises: &mut Promises) {
    let label = Regex::new(r#"(\w+)="([^"]*)""#).unwrap();
    for line in page.lines() {
        if let Some(name_and_type) = line.strip_prefix("# TYPE ") {
            promises.insert(format!("metric {name_and_type}"));
        } else if line.starts_with("fieldgate_") {
            let name = line.split(['{', ' ']).next().unwrap();
            promises.insert(format!("series {name}"));
            promises.extend(label.captures_iter(line).map(|found| format!("series {name} {}", &found[0])));
        }
    }
}

#[tokio::test]
async fn routes_metrics_and_keys() {
    let kubeconfig = kubeconfig(forbidding_api_server());
    let cluster = ["--cluster", "--kubeconfig", kubeconfig.path().to_str().unwrap()];
    let policy = format!("--policy={INPUTS}/policy.yaml");
    let server = Server::start(&[&cluster[..], &[&policy]].concat());
    let mut promises = Promises::new();

    let spec = json!({"clusterSize": 301, "licenseKeySecretName": "licence"});
    let denied = json!({"apiVersion": "hazelcast.com/v1alpha1", "kind": "Hazelcast", "metadata": {"name": "a"}, "spec": spec});
    let (denied, mut connection) = (review(denied, None), server.connect().await);
    for route in ["/validate", "/validate/packs", "/validate/policies"] {
        let answer = connection.answer(route, denied.to_string()).await;
        promises.insert(format!("POST {route} answers allowed={}", answer["allowed"]));
        add_keys("answer: ", &answer, &mut promises);
    }
    // On a busy machine, a lookup may run out of time first.
    eventually("a lookup is forbidden", async || {
        connection.validate(&denied).await;
        server.ops("/metrics").await.contains(r#"outcome="forbidden""#)
    })
    .await;
    let refused = connection.post("/validate", "no review").await.unwrap();
    promises.insert(format!("POST /validate of no review answers {}", refused.status().as_u16()));
    for message in ["listening", "denied"] {
        add_keys(&format!("log of {message}: "), &server.logged(message).await, &mut promises);
    }
    add_metrics(&server.ops("/metrics").await, &mut promises);

    // With no certificate to be had, this one is never ready.
    let managed =
        ["--certificate-secret=system/certificates", "--registration=fieldgate", "--cluster-policies"];
    let unready = Server::start(&[&cluster[..], &managed].concat());
    let failures = "fieldgate_certificate_sync_failures_total";
    eventually("the Secret is refused", async || unready.metric(failures).await > Some(0)).await;
    let in_force = r#"fieldgate_policies_in_force{source="cluster"}"#;
    eventually("the stored policies are counted", async || unready.metric(in_force).await.is_some()).await;
    add_metrics(&unready.ops("/metrics").await, &mut promises);
    for route in ["/healthz", "/readyz", "/metrics"] {
        let status = unready.ops(route).await.split(' ').nth(1).unwrap().to_owned();
        promises.insert(format!("GET {route} while not ready answers {status}"));
    }
    assert_kept("server", &promises);
}
