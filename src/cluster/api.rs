//! Calls to the API server, each bounded in time.

use std::collections::HashMap;
use std::fmt::Display;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::http;
use kube::api::GetParams;
use tokio::sync::Semaphore;
use tokio::time::{Instant, timeout_at};

use super::error::Failure;
use super::{Error, Resource};
use crate::engine::Kind;
use crate::field::names::is_dns1123_label;
use crate::json::Document;

/// How long a call may take if nothing sets a deadline.
const CALL_TIMEOUT: Duration = Duration::from_secs(30);

/// How many calls are under way at once, watches aside.
const MAX_CALLS: usize = 32;

/// Most kinds allow 253 bytes and a few set no limit, but a URL has one.
const MAX_NAME_BYTES: usize = 4096;

/// How much of an object to ask for.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Detail {
    /// All of it.
    #[default]
    Whole,
    /// Its `metadata`. The API server sends nothing else.
    Metadata,
}

/// An API server, read as JSON. Clones share what discovery has found, and the bound on calls.
#[derive(Clone)]
pub struct Cluster {
    pub(super) client: kube::Client,
    pub(super) discovered: Arc<Mutex<HashMap<Kind<'static>, Arc<Resource>>>>,
    calls: Arc<Semaphore>,
    deadline: Option<Instant>,
}

impl Cluster {
    /// The cluster that `client` talks to.
    pub fn new(client: kube::Client) -> Self {
        Self {
            client,
            discovered: Arc::default(),
            calls: Arc::new(Semaphore::new(MAX_CALLS)),
            deadline: None,
        }
    }

    /// The same cluster, with calls that all end by `deadline`.
    pub fn until(&self, deadline: Instant) -> Self {
        Self { deadline: Some(deadline), ..self.clone() }
    }

    /// The client, for what is not read as JSON.
    pub fn client(&self) -> &kube::Client {
        &self.client
    }

    /// Whether the API server answers, and accepts the credentials.
    pub async fn ping(&self) -> Result<(), Error> {
        self.call("reach", "the cluster", self.client.list_core_api_versions()).await.map(drop)
    }

    /// One object. There is none if its kind is not installed, or if no object could have this name. The
    /// namespace is ignored if the kind is cluster-scoped.
    pub async fn get(&self, kind: &Kind<'_>, namespace: &str, name: &str) -> Result<Option<Document>, Error> {
        self.get_as(Detail::Whole, kind, namespace, name).await
    }

    /// As [`get`](Self::get), in the given detail.
    pub async fn get_as(
        &self,
        detail: Detail,
        kind: &Kind<'_>,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Document>, Error> {
        if !is_path_segment(name) {
            return Ok(None);
        }
        match self.get_once(detail, kind, namespace, name).await {
            // The kind has gone or moved since it was discovered.
            Err(error) if error.failure == Failure::NoPath => {
                self.get_once(detail, kind, namespace, name).await
            }
            result => result,
        }
    }

    async fn get_once(
        &self,
        detail: Detail,
        kind: &Kind<'_>,
        namespace: &str,
        name: &str,
    ) -> Result<Option<Document>, Error> {
        let Some(resource) = self.resource(kind).await? else { return Ok(None) };
        if resource.is_namespaced && !is_dns1123_label(namespace) {
            return Ok(None);
        }
        let collection = resource.collection(Some(namespace));
        let request = match detail {
            Detail::Whole => collection.get(name, &GetParams::default()),
            Detail::Metadata => collection.get_metadata(name, &GetParams::default()),
        };
        match self.read("get", &resource, request).await.map(Document::parse) {
            Ok(Ok(object)) => Ok(Some(object)),
            Ok(Err(error)) => Err(Error::new("get", &resource, Failure::unreadable(error))),
            Err(error) if error.failure == Failure::NoObject => Ok(None),
            Err(error) => Err(error),
        }
    }

    /// The body of the answer to `request`.
    pub(super) async fn read(
        &self,
        verb: &'static str,
        resource: &Resource,
        request: Result<http::Request<Vec<u8>>, kube::core::request::Error>,
    ) -> Result<String, Error> {
        let send = async { self.client.request_text(request.map_err(kube::Error::BuildRequest)?).await };
        self.call(verb, resource, send).await.inspect_err(|error| {
            if matches!(error.failure, Failure::NoPath | Failure::Forbidden) {
                self.forget(&resource.kind);
            }
        })
    }

    /// Makes a call when its turn comes, and gives it up at the deadline.
    pub async fn call<T>(
        &self,
        verb: &'static str,
        resource: impl Display,
        send: impl Future<Output = kube::Result<T>>,
    ) -> Result<T, Error> {
        let in_turn = async {
            let _turn = self.calls.acquire().await;
            send.await.map_err(Failure::from)
        };
        let deadline = self.deadline();
        let result = if Instant::now() < deadline { timeout_at(deadline, in_turn).await.ok() } else { None };
        result.unwrap_or(Err(Failure::Late)).map_err(|failure| Error::new(verb, resource, failure))
    }

    /// When a call that starts now is given up.
    pub fn deadline(&self) -> Instant {
        self.deadline.unwrap_or_else(|| Instant::now() + CALL_TIMEOUT)
    }
}

/// The API server's rule for the names of every kind. The client escapes whatever else a name holds.
fn is_path_segment(name: &str) -> bool {
    !matches!(name, "" | "." | "..") && !name.contains(['/', '%']) && name.len() <= MAX_NAME_BYTES
}
