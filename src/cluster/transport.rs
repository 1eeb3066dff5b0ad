//! What happens to every request on its way out: credentials, and another try if the API server asks for one.

use std::sync::Arc;
use std::time::Duration;

use axum::http::header::{AUTHORIZATION, RETRY_AFTER};
use axum::http::{Request, Response, StatusCode};
use kube::client::{Body, RustlsTlsError};
use kube::{Client, Config};

use super::backoff::Backoff;
use super::connect_error::ConnectError;
use super::credential_plugin::Plugin;

/// As in client-go. The deadline of a call may end it sooner.
const MAX_RETRIES: usize = 10;

struct Transport {
    client: Client,
    plugin: Option<Plugin>,
}

/// A client with these settings.
pub async fn client(mut config: Config) -> Result<Client, ConnectError> {
    let plugin = Plugin::take_from(&mut config.auth_info).await.map_err(ConnectError::new)?;
    // kube would try a 503 fifteen more times, though an APIService that is down answers so for hours.
    config.default_retry = false;
    let namespace = config.default_namespace.clone();
    let transport = Arc::new(Transport { client: config.try_into().map_err(without_key)?, plugin });
    Ok(Client::new(tower::service_fn(move |request| transport.clone().send(request)), namespace))
}

/// The complaint about bad PEM quotes its bytes, which may be those of the key.
fn without_key(error: kube::Error) -> ConnectError {
    match error {
        kube::Error::RustlsTls(RustlsTlsError::InvalidIdentityPem(_)) => {
            ConnectError::new("the client's certificate or key is not PEM")
        }
        other => ConnectError::new(other),
    }
}

impl Transport {
    async fn send(self: Arc<Self>, request: Request<Body>) -> kube::Result<Response<Body>> {
        let (head, body) = request.into_parts();
        let body = body.collect_bytes().await?;
        let mut backoff = Backoff::default();
        for _ in 0..MAX_RETRIES {
            let response = self.send_once(Request::from_parts(head.clone(), body.clone().into())).await?;
            let Some(pause) = pause_before_retry(&response, &mut backoff) else { return Ok(response) };
            drop(response);
            tokio::time::sleep(pause).await;
        }
        self.send_once(Request::from_parts(head, body.into())).await
    }

    async fn send_once(&self, mut request: Request<Body>) -> kube::Result<Response<Body>> {
        if let Some(plugin) = &self.plugin
            && let Some(header) =
                plugin.authorization().await.map_err(|error| kube::Error::Service(error.into()))?
        {
            request.headers_mut().insert(AUTHORIZATION, header);
        }
        self.client.send(request).await
    }
}

/// A request is sent again if it was throttled, or if the server failed and said when to come back.
fn pause_before_retry(response: &Response<Body>, backoff: &mut Backoff) -> Option<Duration> {
    let seconds = response.headers().get(RETRY_AFTER).and_then(|value| value.to_str().ok()?.parse().ok());
    let asked = seconds.map(Duration::from_secs);
    match response.status() {
        StatusCode::TOO_MANY_REQUESTS => Some(asked.unwrap_or_else(|| backoff.pause())),
        status if status.is_server_error() => asked,
        _ => None,
    }
}
