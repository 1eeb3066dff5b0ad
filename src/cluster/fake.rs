//! An API server in memory, for what a real one cannot be made to do on cue: lag, stall, expire a watch,
//! and overtake a write.
#![allow(missing_docs, reason = "only tests use it")]

use std::collections::BTreeMap;
use std::convert::Infallible;
use std::sync::{Arc, Mutex, MutexGuard};

use axum::Router;
use axum::body::{Body, Bytes};
use axum::http::request::Parts;
use axum::http::{Method, StatusCode};
use axum::response::{IntoResponse, Response};
use futures_util::stream;
use serde_json::{Value, json};
use tokio::sync::mpsc;

use super::lock;

/// The one kind that is cluster-scoped.
const REGISTRATION: &str = "ValidatingWebhookConfiguration";

/// It serves Secrets, webhook registrations, and the Widgets of `example.com/v1`. They all share one store.
#[derive(Clone, Default)]
pub struct Fake(Arc<Mutex<State>>);

#[derive(Default)]
pub struct State {
    /// What Widgets are called, or `None` while they are not installed.
    pub plural: Option<&'static str>,
    /// Every call for objects is answered with this status.
    pub failure: Option<u16>,
    /// No call for objects is answered.
    pub is_stalled: bool,
    /// Watches hear of no change.
    pub is_lagging: bool,
    /// So many patches each come just after another writer's change.
    pub rival_writes: usize,
    /// Each call: its verb, `metadata` if that is all it asked for, and its path.
    pub calls: Vec<String>,
    /// By namespace and name.
    objects: BTreeMap<(String, String), Value>,
    version: u64,
    watches: Vec<mpsc::UnboundedSender<Value>>,
}

impl Fake {
    pub fn state(&self) -> MutexGuard<'_, State> {
        lock(&self.0)
    }

    pub fn client(&self) -> kube::Client {
        let fake = self.clone();
        let answer = move |request: Parts, body: Bytes| {
            let response = fake.state().answer(&request, &body);
            async {
                match response {
                    Some(response) => response,
                    None => std::future::pending().await,
                }
            }
        };
        kube::Client::new(Router::new().fallback(answer), "default")
    }
}

impl State {
    pub fn put(&mut self, namespace: &str, name: &str, host: &str) {
        let metadata = json!({"namespace": namespace, "name": name, "managedFields": [{}]});
        self.store(json!({"metadata": metadata, "host": host}));
    }

    pub fn store(&mut self, mut object: Value) {
        self.version += 1;
        object["metadata"]["resourceVersion"] = self.version.to_string().into();
        let text = |field: &str| object["metadata"][field].as_str().unwrap_or_default().to_owned();
        self.objects.insert((text("namespace"), text("name")), object.clone());
        self.announce("MODIFIED", &object);
    }

    pub fn stored(&self, namespace: &str, name: &str) -> Value {
        self.objects[&(namespace.to_owned(), name.to_owned())].clone()
    }

    pub fn delete(&mut self, namespace: &str, name: &str) {
        self.version += 1;
        let mut object = self.objects.remove(&(namespace.to_owned(), name.to_owned())).unwrap();
        object["metadata"]["resourceVersion"] = self.version.to_string().into();
        self.announce("DELETED", &object);
    }

    /// Ends every watch with an error.
    pub fn break_watches(&mut self, code: u16) {
        for watch in self.watches.drain(..) {
            let _ = watch.send(json!({"type": "ERROR", "object": {"code": code}}));
        }
    }

    pub fn open_watches(&self) -> usize {
        self.watches.iter().filter(|watch| !watch.is_closed()).count()
    }

    fn announce(&self, event: &str, object: &Value) {
        if self.is_lagging {
            return;
        }
        for watch in &self.watches {
            let _ = watch.send(json!({"type": event, "object": object}));
        }
    }

    fn answer(&mut self, request: &Parts, body: &[u8]) -> Option<Response> {
        let path = request.uri.path();
        let served = [
            ("/api/v1", "Secret", Some("secrets")),
            ("/apis/example.com/v1", "Widget", self.plural),
            ("/apis/admissionregistration.k8s.io/v1", REGISTRATION, Some("validatingwebhookconfigurations")),
        ];
        let (kind, plural, rest) = served
            .into_iter()
            .find_map(|(prefix, kind, plural)| Some((kind, plural, path.strip_prefix(prefix)?)))
            .unwrap();
        let parts: Vec<&str> = rest.split('/').skip(1).collect();
        let (namespace, asked, name) = match parts[..] {
            [] => {
                self.calls.push(format!("discover {path}"));
                return Some(plural.map_or_else(no_path, |plural| discovery(kind, plural)));
            }
            [asked] => (None, asked, None),
            [asked, name] => (Some(""), asked, Some(name)),
            ["namespaces", namespace, asked] => (Some(namespace), asked, None),
            ["namespaces", namespace, asked, name] => (Some(namespace), asked, Some(name)),
            _ => panic!("{path} is the path of no object"),
        };
        let query: BTreeMap<&str, &str> = request
            .uri
            .query()
            .unwrap_or_default()
            .split('&')
            .filter_map(|pair| pair.split_once('='))
            .collect();
        let verb = if request.method == Method::PATCH {
            "patch"
        } else if name.is_some() {
            "get"
        } else if query.contains_key("watch") {
            "watch"
        } else {
            "list"
        };
        let accept = request.headers.get("accept").map(|value| value.to_str().unwrap());
        let detail =
            if accept.is_some_and(|accept| accept.contains("as=Partial")) { " metadata" } else { "" };
        self.calls.push(format!("{verb}{detail} {rest}"));

        if self.is_stalled {
            return None;
        }
        Some(match (self.failure, namespace.zip(name)) {
            (Some(code), _) => status(code, &json!({"code": code, "message": "of some other object"})),
            _ if plural != Some(asked) => no_path(),
            (_, Some((namespace, name))) if verb == "patch" => {
                self.patch(self.stored(namespace, name), &serde_json::from_slice(body).unwrap())
            }
            (_, Some((namespace, name))) => {
                match self.objects.get(&(namespace.to_owned(), name.to_owned())) {
                    Some(object) => status(200, object),
                    None => status(404, &json!({"code": 404, "details": {"name": name}})),
                }
            }
            _ if verb == "watch" => self.watch(),
            _ => self.list(namespace, &query),
        })
    }

    /// Replaces members of the object, if the patch names its resourceVersion.
    fn patch(&mut self, mut object: Value, patch: &Value) -> Response {
        let version = |object: &Value| object["metadata"]["resourceVersion"].clone();
        let is_overtaken = self.rival_writes > 0;
        if is_overtaken {
            self.rival_writes -= 1;
            self.store(object.clone());
        }
        if is_overtaken || version(patch) != version(&object) {
            return status(409, &json!({"code": 409, "reason": "Conflict"}));
        }
        for (key, value) in patch.as_object().unwrap().iter().filter(|(key, _)| *key != "metadata") {
            object[key] = value.clone();
        }
        self.store(object);
        status(200, &json!({"metadata": {"resourceVersion": self.version.to_string()}}))
    }

    fn list(&self, namespace: Option<&str>, query: &BTreeMap<&str, &str>) -> Response {
        let number = |name| query.get(name).map_or(0, |text| text.parse().unwrap());
        let all = || self.objects.iter().filter(|((each, _), _)| namespace.is_none_or(|only| only == each));
        let items: Vec<_> =
            all().skip(number("continue")).take(number("limit")).map(|(_, object)| object).collect();
        let next = Some(number("continue") + items.len()).filter(|next| *next < all().count());
        let metadata =
            json!({"resourceVersion": self.version.to_string(), "continue": next.map(|n| n.to_string())});
        status(200, &json!({"metadata": metadata, "items": items}))
    }

    fn watch(&mut self) -> Response {
        let (sender, mut events) = mpsc::unbounded_channel();
        self.watches.push(sender);
        let line = |event: Value| Ok::<_, Infallible>(format!("{event}\n"));
        Body::from_stream(stream::poll_fn(move |context| {
            events.poll_recv(context).map(|event| event.map(line))
        }))
        .into_response()
    }
}

fn discovery(kind: &str, plural: &str) -> Response {
    let is_namespaced = kind != REGISTRATION;
    let resource = |name: &str| json!({"name": name, "kind": kind, "namespaced": is_namespaced, "verbs": []});
    status(200, &json!({"resources": [resource(&format!("{plural}/status")), resource(plural)]}))
}

fn no_path() -> Response {
    (StatusCode::NOT_FOUND, "404 page not found").into_response()
}

fn status(code: u16, body: &Value) -> Response {
    (StatusCode::from_u16(code).unwrap(), body.to_string()).into_response()
}
