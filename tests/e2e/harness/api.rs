//! Plain requests to the API server, where kubectl is too slow or hides part of the answer.

use std::fmt;
use std::path::Path;
use std::sync::LazyLock;

use http_body_util::BodyExt;
use kube::config::{KubeConfigOptions, Kubeconfig};
use serde_json::Value;
use tokio::runtime::{self, Runtime};

use super::{PATIENCE, eventually};

pub static RUNTIME: LazyLock<Runtime> =
    LazyLock::new(|| runtime::Builder::new_multi_thread().worker_threads(1).enable_all().build().unwrap());

/// A client that never retries, so that every failure is seen.
#[derive(Clone)]
pub struct Api(kube::Client);

impl Api {
    pub fn new(kubeconfig: &Path) -> Self {
        RUNTIME.block_on(async {
            let kubeconfig = Kubeconfig::read_from(kubeconfig).unwrap();
            let options = KubeConfigOptions::default();
            let mut config = kube::Config::from_custom_kubeconfig(kubeconfig, &options).await.unwrap();
            config.proxy_url = None;
            config.default_retry = false;
            config.read_timeout = Some(PATIENCE);
            Self(config.try_into().unwrap())
        })
    }

    pub fn get(&self, path: &str) -> Response {
        self.send("GET", path, "application/json", &Value::Null)
    }

    pub fn post(&self, path: &str, object: &Value) -> Response {
        self.send("POST", path, "application/json", object)
    }

    pub fn merge_patch(&self, path: &str, patch: &Value) -> Response {
        self.send("PATCH", path, "application/merge-patch+json", patch)
    }

    /// Server-side apply. The path must name a `fieldManager`.
    pub fn apply(&self, path: &str, object: &Value) -> Response {
        self.send("PATCH", path, "application/apply-patch+yaml", object)
    }

    pub fn delete(&self, path: &str) -> Response {
        self.send("DELETE", path, "application/json", &Value::Null)
    }

    /// The path to which this object is posted. One that names no namespace goes into the given one.
    #[track_caller]
    pub fn collection(&self, object: &Value, namespace: &str) -> String {
        let api_version = object["apiVersion"].as_str().expect("an apiVersion");
        let root = format!("/{}/{api_version}", if api_version.contains('/') { "apis" } else { "api" });
        let resource = eventually(&format!("{} is served", object["kind"]), || {
            let discovery = self.get(&root);
            let mut resources = discovery.body["resources"].as_array().into_iter().flatten();
            // A resource is listed before its subresources.
            resources
                .find(|resource| resource["kind"] == object["kind"])
                .cloned()
                .ok_or(discovery.to_string())
        });
        let plural = resource["name"].as_str().unwrap();
        if resource["namespaced"] == true {
            let namespace = object["metadata"]["namespace"].as_str().unwrap_or(namespace);
            format!("{root}/namespaces/{namespace}/{plural}")
        } else {
            format!("{root}/{plural}")
        }
    }

    fn send(&self, method: &str, path: &str, content_type: &str, body: &Value) -> Response {
        let body = if body.is_null() { Vec::new() } else { body.to_string().into_bytes() };
        let request = hyper::Request::builder().method(method).uri(path).header("content-type", content_type);
        let request = request.body(body.into()).unwrap();
        let exchange = async {
            let (head, body) = self.0.send(request).await?.into_parts();
            let bytes = body.collect().await?.to_bytes();
            let warnings = head.headers.get_all("warning").iter();
            Ok(Response {
                status: head.status.as_u16(),
                body: serde_json::from_slice(&bytes)
                    .unwrap_or_else(|_| String::from_utf8_lossy(&bytes).into()),
                warnings: warnings.map(|value| String::from_utf8_lossy(value.as_bytes()).into()).collect(),
            })
        };
        RUNTIME.block_on(exchange).unwrap_or_else(|error: kube::Error| Response {
            status: 0,
            body: error.to_string().into(),
            warnings: Vec::new(),
        })
    }
}

/// What the API server answered.
#[derive(Debug)]
#[must_use = "say how the request should have ended"]
pub struct Response {
    /// 0 if there was no answer.
    pub status: u16,
    /// A string, if it was not JSON.
    pub body: Value,
    /// The `Warning` headers, as sent.
    pub warnings: Vec<String>,
}

impl Response {
    /// `Ok` with the body if it succeeded. This is the form that `eventually` and `Traffic` take.
    pub fn result(self) -> Result<Value, Self> {
        if (200..300).contains(&self.status) { Ok(self.body) } else { Err(self) }
    }

    /// Asserts that it succeeded, and gives the body.
    #[track_caller]
    pub fn ok(self) -> Value {
        match self.result() {
            Ok(body) => body,
            Err(response) => panic!("expected success, but got {response}"),
        }
    }

    /// Asserts that a webhook denied the write, and gives each cause as `field reason`.
    #[track_caller]
    pub fn causes(&self) -> Vec<String> {
        assert!(self.status == 403 && self.message().contains("denied the request"), "not a denial: {self}");
        let causes = self.body["details"]["causes"].as_array().into_iter().flatten();
        let text = |value: &Value| value.as_str().unwrap_or_default().to_owned();
        causes.map(|cause| format!("{} {}", text(&cause["field"]), text(&cause["reason"]))).collect()
    }

    /// The message of a failure.
    pub fn message(&self) -> &str {
        self.body["message"].as_str().or(self.body.as_str()).unwrap_or_default()
    }
}

impl fmt::Display for Response {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "HTTP {} {}", self.status, self.message())
    }
}
