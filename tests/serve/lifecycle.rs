//! Starting and stopping.

use std::net::TcpListener;

use tokio::io::{AsyncReadExt, AsyncWriteExt};

use crate::support::{Protocol, RECORDED_CREATE, Server, Volume, eventually};

#[test]
fn a_start_that_cannot_work_names_its_cause() {
    let taken = TcpListener::bind("127.0.0.1:0").unwrap();
    let files = Volume::new(&[("junk", "junk")]);
    let (address, junk) = (taken.local_addr().unwrap().to_string(), files.path("junk"));
    let cases: [(&[&str], &str); 5] = [
        (&["--listen", &address], "choose another address with --listen"),
        (&["--tls-cert", &junk, "--tls-key", &junk], "no X.509 certificate"),
        (&["--tls-cert", "missing.crt", "--tls-key", &junk], "missing.crt: No such file"),
        (&["--client-ca", &junk], "no usable CA certificate"),
        (&["--with", "missing.yaml"], "missing.yaml"),
    ];
    for (flags, words) in cases {
        let output = Server::command(flags).output().unwrap();
        let said = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && said.contains(words), "{flags:?}: {said}");
    }
}

#[tokio::test]
async fn on_sigterm_it_turns_unready_keeps_answering_and_drains() {
    let mut server = Server::start(&["--shutdown-delay", "3"]);
    assert!(server.ops("/readyz").await.starts_with("HTTP/1.1 200"));
    let mut kept = server.connect().await;
    assert!(!kept.post("/validate", RECORDED_CREATE).await.unwrap().headers().contains_key("connection"));
    let mut slow = server.trust().handshake(server.address, Protocol::Http1).await.unwrap();
    let head = format!(
        "POST /validate?timeout=30s HTTP/1.1\r\nHost: a\r\nContent-Length: {}\r\n\r\n",
        RECORDED_CREATE.len()
    );
    slow.write_all(head.as_bytes()).await.unwrap();

    server.terminate();
    server.logged("shutting down").await;
    assert!(server.ops("/readyz").await.starts_with("HTTP/1.1 503"));
    assert!(server.ops("/healthz").await.starts_with("HTTP/1.1 200"));
    for mut connection in [kept, server.connect().await] {
        let response = connection.post("/validate", RECORDED_CREATE).await.unwrap();
        assert_eq!(
            (response.status().as_u16(), response.headers()["connection"].as_bytes()),
            (200, &b"close"[..])
        );
    }

    // A call that is under way when the delay ends is still answered.
    eventually("the port closes", async || tokio::net::TcpStream::connect(server.address).await.is_err())
        .await;
    slow.write_all(RECORDED_CREATE.as_bytes()).await.unwrap();
    let mut response = String::new();
    slow.read_to_string(&mut response).await.unwrap();
    assert!(response.contains(r#""allowed":true"#), "{response}");
    assert!(server.exit_status().await.success());
}
