//! Certificates from files, and callers' certificates.

use crate::support::{Authority, Connection, Protocol, RECORDED_CREATE, Server, Trust, Volume, eventually};

async fn is_served(server: &Server, trust: &Trust) -> bool {
    match Connection::open(server.address, trust, Protocol::Http1).await {
        Ok(mut connection) => {
            connection.post("/validate", RECORDED_CREATE).await.is_ok_and(|it| it.status() == 200)
        }
        Err(_) => false,
    }
}

#[tokio::test]
async fn a_swapped_volume_is_served_and_a_bad_pair_is_not() {
    let (first, second) = (Authority::new("first"), Authority::new("second"));
    let [(chain, key), (new_chain, new_key), expired] =
        [first.issue(2100), second.issue(2101), first.issue(2001)];
    let mut volume = Volume::new(&[("tls.crt", &chain), ("tls.key", &key)]);
    let server =
        Server::start(&["--tls-cert", &volume.path("tls.crt"), "--tls-key", &volume.path("tls.key")]);
    let (old_trust, new_trust) = (Trust::new(&first.pem(), None), Trust::new(&second.pem(), None));
    assert!(is_served(&server, &old_trust).await && !is_served(&server, &new_trust).await);

    volume.swap(&[("tls.crt", &new_chain), ("tls.key", &new_key)]);
    eventually("the new pair is served", async || is_served(&server, &new_trust).await).await;
    let expiry = "fieldgate_certificate_expiry_timestamp_seconds 4133980800\n";
    assert!(server.ops("/metrics").await.contains(expiry));

    for (chain, key, cause) in
        [(&*chain, &*new_key, "does not fit"), ("", &key, "no X.509"), (&expired.0, &expired.1, "expired")]
    {
        volume.swap(&[("tls.crt", chain), ("tls.key", key)]);
        server.logged(cause).await;
        assert!(is_served(&server, &new_trust).await, "{cause}");
    }
}

#[tokio::test]
async fn with_a_client_ca_only_its_callers_are_served() {
    let (serving, callers, strangers) =
        (Authority::new("serving"), Authority::new("callers"), Authority::new("strangers"));
    let (chain, key) = serving.issue(2100);
    let pair = Volume::new(&[("crt", &chain), ("key", &key)]);
    let mut client_ca = Volume::new(&[("ca", &callers.pem())]);
    let server = Server::start(&[
        "--tls-cert",
        &pair.path("crt"),
        "--tls-key",
        &pair.path("key"),
        "--client-ca",
        &client_ca.path("ca"),
    ]);
    let caller = |identity| Trust::new(&serving.pem(), identity);
    assert!(is_served(&server, &caller(Some(callers.issue(2100)))).await);
    for identity in [None, Some(strangers.issue(2100)), Some(callers.issue(2001))] {
        assert!(!is_served(&server, &caller(identity)).await);
    }

    client_ca.swap(&[("ca", &strangers.pem())]);
    eventually("the new CA counts", async || is_served(&server, &caller(Some(strangers.issue(2100)))).await)
        .await;
    assert!(!is_served(&server, &caller(Some(callers.issue(2100)))).await);
}
