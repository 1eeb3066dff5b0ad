//! The floor: a server that reads a review and echoes its uid, on fieldgate's own listener, TLS settings,
//! runtime and allocator.

use std::net::TcpListener;
use std::sync::Arc;

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::header::CONTENT_TYPE;
use axum::http::{HeaderValue, StatusCode};
use axum::response::IntoResponse;
use axum::routing::post;
use axum_server::Handle;
use axum_server::tls_rustls::RustlsConfig;
use fieldgate::internals::webhook::{ServingCertificate, serve_tls, server_config, throwaway_pair};
use serde::Deserialize;

use crate::Fallible;

#[derive(Deserialize)]
struct Review<'a> {
    #[serde(borrow)]
    request: Request<'a>,
}

#[derive(Deserialize)]
struct Request<'a> {
    uid: &'a str,
}

async fn echo(body: Bytes) -> Result<impl IntoResponse, StatusCode> {
    let review: Review<'_> = serde_json::from_slice(&body).or(Err(StatusCode::BAD_REQUEST))?;
    let answer = [
        r#"{"apiVersion":"admission.k8s.io/v1","kind":"AdmissionReview","response":{"uid":""#,
        review.request.uid,
        r#"","allowed":true}}"#,
    ];
    Ok(([(CONTENT_TYPE, HeaderValue::from_static("application/json"))], Body::from(answer.concat())))
}

/// Serves until it is killed, after logging its address as fieldgate does.
pub fn serve(threads: usize) -> Fallible<()> {
    let certificate = Arc::new(ServingCertificate::default());
    throwaway_pair(&certificate)?;
    let tls = RustlsConfig::from_config(server_config(certificate, None)?);
    let listener = TcpListener::bind("127.0.0.1:0")?;
    eprintln!(r#"{{"message":"listening","webhook":"{}"}}"#, listener.local_addr()?);
    let runtime = tokio::runtime::Builder::new_multi_thread().worker_threads(threads).enable_all().build()?;
    let router = Router::new().route("/validate", post(echo)).with_state(());
    Ok(runtime.block_on(runtime.spawn(serve_tls(listener, tls, router, Handle::new())))??)
}
