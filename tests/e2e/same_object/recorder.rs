//! A webhook that allows every write, and keeps what it was sent.

use std::collections::HashMap;
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::extract::State;
use axum::http::header::CONTENT_TYPE;
use axum::routing::post;
use axum_server::tls_rustls::RustlsConfig;
use base64::prelude::{BASE64_STANDARD, Engine};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use serde_json::{Value, json};
use tokio::runtime::Runtime;

use crate::harness::{Authority, Cluster, REGISTRATIONS};

const NAME: &str = "same-object";

type Objects = Arc<Mutex<HashMap<String, Value>>>;

/// It is sent the objects whose names start with `same-`, until it is dropped.
pub struct Recorder {
    cluster: Cluster,
    objects: Objects,
    _server: Runtime,
}

impl Recorder {
    pub fn start(cluster: &Cluster) -> Self {
        let authority = Authority::generate();
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let url = format!("https://{}/", listener.local_addr().unwrap());
        let objects = Objects::default();
        let router = Router::new().route("/", post(record)).with_state(objects.clone());
        let tls = tls_config(&authority);
        let server =
            tokio::runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap();
        listener.set_nonblocking(true).unwrap();
        server.spawn(async {
            axum_server::from_tcp_rustls(listener, tls)?.serve(router.into_make_service()).await
        });

        let entry = json!({
            "name": "recorder.fieldgate.dev",
            "clientConfig": {"url": url, "caBundle": BASE64_STANDARD.encode(authority.pem())},
            "rules": [{"apiGroups": ["*"], "apiVersions": ["*"], "resources": ["*"], "operations": ["CREATE", "UPDATE"]}],
            "matchConditions": [{"name": "ours", "expression": "request.?name.orValue('').startsWith('same-')"}],
            "sideEffects": "None",
            "timeoutSeconds": 30,
            "admissionReviewVersions": ["v1"],
        });
        cluster.api().post(REGISTRATIONS, &json!({"metadata": {"name": NAME}, "webhooks": [entry]})).ok();
        cluster.sync_registrations();
        Self { cluster: cluster.clone(), objects, _server: server }
    }

    /// The objects that it was sent since the last call, by name.
    pub fn take(&self) -> HashMap<String, Value> {
        std::mem::take(&mut self.objects.lock().unwrap())
    }
}

impl Drop for Recorder {
    fn drop(&mut self) {
        let _ = self.cluster.api().delete(&format!("{REGISTRATIONS}/{NAME}"));
    }
}

async fn record(State(objects): State<Objects>, body: String) -> impl axum::response::IntoResponse {
    let mut review: Value = serde_json::from_str(&body).unwrap();
    let mut request = review["request"].take();
    objects.lock().unwrap().insert(request["name"].as_str().unwrap().to_owned(), request["object"].take());
    review["response"] = json!({"uid": request["uid"], "allowed": true});
    ([(CONTENT_TYPE, "application/json")], review.to_string())
}

#[allow(deprecated)]
fn tls_config(authority: &Authority) -> RustlsConfig {
    let pair = authority.issue("127.0.0.1");
    let certificate = CertificateDer::from_pem_slice(pair.certificate.as_bytes()).unwrap();
    let key = PrivateKeyDer::from_pem_slice(pair.key.as_bytes()).unwrap();
    let config =
        rustls::ServerConfig::builder_with_provider(Arc::new(rustls::crypto::ring::default_provider()))
            .with_safe_default_protocol_versions()
            .unwrap()
            .with_no_client_auth()
            .with_single_cert(vec![certificate], key)
            .unwrap();
    RustlsConfig::from_config(Arc::new(config))
}
