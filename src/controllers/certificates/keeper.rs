//! The loop that reads the Secret and the registration, carries the plan out, and keeps readiness true.

use std::fmt::Debug;
use std::sync::Arc;
use std::time::Duration;

use futures_util::{FutureExt, StreamExt};
use k8s_openapi::ByteString;
use k8s_openapi::api::admissionregistration::v1::ValidatingWebhookConfiguration;
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::jiff::Timestamp;
use kube::api::{Patch, PatchParams};
use kube::runtime::{WatchStreamExt, watcher};
use kube::{Api, Resource};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::plan::{Change, IssueError, Situation, Step, Timing};
use super::stored::Stored;
use super::trust::{self, Registration};
use crate::webhook::{CertificateError, Gate, ServingCertificate};

/// Our name in `managedFields`. It owns `caBundle` and the Secret's keys, which the chart leaves out.
const FIELD_MANAGER: &str = "fieldgate-certificates";
const CALL_TIMEOUT: Duration = Duration::from_secs(10);
/// How soon to look again after a failure, or while this replica is not trusted.
const RETRY: Duration = Duration::from_secs(1);
/// The rest between rounds, which bounds our writes if something else keeps undoing them.
const PAUSE: Duration = Duration::from_millis(200);
/// A new CA takes three writes, and the rest allows for races lost.
const STEPS_PER_ROUND: usize = 6;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error("missing permission to {verb} {object}")]
    Forbidden { verb: &'static str, object: String },
    #[error("{0} does not exist; upgrading the release or applying the manifests again restores it")]
    Missing(String),
    #[error("cannot {verb} {object}: {source}")]
    Api { verb: &'static str, object: String, source: Box<kube::Error> },
    #[error("cannot {verb} {object}: no answer in {CALL_TIMEOUT:?}")]
    Timeout { verb: &'static str, object: String },
    #[error("{0} was changed by another writer")]
    Conflict(String),
    #[error("{0} has no entries")]
    NoEntries(String),
    #[error(transparent)]
    Issue(#[from] IssueError),
    #[error("cannot serve the stored certificate: {0}")]
    Serve(#[from] CertificateError),
}

/// One object, which is all that RBAC lets us touch of its kind.
#[derive(Clone)]
pub struct Named<K> {
    api: Api<K>,
    name: String,
    /// The resource and name, as RBAC spells them.
    label: String,
}

impl<K: Resource<DynamicType = ()> + Clone + Debug + DeserializeOwned + Send + Sync + 'static> Named<K> {
    pub fn new(api: Api<K>, namespace: Option<&str>, name: &str) -> Self {
        let place = namespace.map(|namespace| format!(" in namespace {namespace}")).unwrap_or_default();
        Self { api, name: name.to_owned(), label: format!("{}/{name}{place}", K::plural(&())) }
    }

    async fn get(&self) -> Result<K, Error> {
        self.call("get", self.api.get(&self.name)).await
    }

    /// Patches the object, unless it has changed since it was `seen`.
    async fn patch(&self, seen: &K, field: &str, value: Value) -> Result<(), Error> {
        let patch = json!({"metadata": {"resourceVersion": seen.meta().resource_version}, field: value});
        let params = PatchParams { field_manager: Some(FIELD_MANAGER.to_owned()), ..PatchParams::default() };
        self.call("patch", self.api.patch(&self.name, &params, &Patch::Strategic(patch))).await.map(drop)
    }

    async fn call(
        &self,
        verb: &'static str,
        call: impl Future<Output = kube::Result<K>>,
    ) -> Result<K, Error> {
        match timeout(CALL_TIMEOUT, call).await {
            Ok(result) => result.map_err(|error| self.explain(verb, error)),
            Err(_) => Err(Error::Timeout { verb, object: self.label.clone() }),
        }
    }

    fn explain(&self, verb: &'static str, error: kube::Error) -> Error {
        let object = self.label.clone();
        match &error {
            // A denial by admission control is a 403 too, and its own message is the one to show.
            kube::Error::Api(status) if status.code == 403 && !status.message.contains("denied") => {
                Error::Forbidden { verb, object }
            }
            kube::Error::Api(status) if status.code == 404 => Error::Missing(object),
            kube::Error::Api(status) if status.code == 409 => Error::Conflict(object),
            _ => Error::Api { verb, object, source: Box::new(error) },
        }
    }

    /// Notifies of each change. The watch only makes us prompt: every decision rests on fresh reads.
    async fn watch(self, changed: Arc<Notify>) {
        let mut events = watcher::watch_object(self.api.clone(), &self.name).default_backoff().boxed();
        while let Some(event) = events.next().await {
            match event {
                Ok(_) => changed.notify_one(),
                Err(watcher::Error::InitialListFailed(error)) => {
                    tracing::warn!("{}", self.explain("list", error))
                }
                Err(watcher::Error::WatchStartFailed(error)) => {
                    tracing::warn!("{}", self.explain("watch", error))
                }
                Err(watcher::Error::WatchError(status)) if status.code == 403 => {
                    tracing::warn!("{}", self.explain("watch", kube::Error::Api(status)));
                }
                Err(error) => tracing::debug!(%error, "the watch of {} starts again", self.label),
            }
        }
    }
}

#[derive(Default)]
pub struct Metrics {
    trusted: Gauge,
    failures: Counter,
}

impl Metrics {
    pub fn new(registry: &mut Registry) -> Self {
        let metrics = Self::default();
        let help = "Whether the registration's caBundle trusts the certificate being served";
        registry.register("certificate_trusted", help, metrics.trusted.clone());
        let help = "Failed attempts to read or renew the certificates and their registration";
        registry.register("certificate_sync_failures", help, metrics.failures.clone());
        metrics
    }
}

/// Keeps this replica trusted. With no Secret, it only tells whether it is.
pub struct Keeper {
    pub registration: Named<ValidatingWebhookConfiguration>,
    pub secret: Option<Named<Secret>>,
    pub timing: Timing,
    pub certificate: Arc<ServingCertificate>,
    pub gate: Gate,
    pub metrics: Metrics,
}

impl Keeper {
    pub async fn run(self) {
        let changed = Arc::new(Notify::new());
        tokio::spawn(self.registration.clone().watch(changed.clone()));
        if let Some(secret) = &self.secret {
            tokio::spawn(secret.clone().watch(changed.clone()));
        }
        // The last registration read stays in force while it cannot be read: were every replica to turn unready
        // when the API server is slow, we would make an outage of our own.
        let mut registration = None;
        let (mut last_failure, mut last_distrust) = (None, None);
        loop {
            changed.notified().now_or_never();
            let failure = self.round(&mut registration).await.err().map(|error| error.to_string());
            let distrust = registration.as_ref().and_then(|known| self.distrust(known));
            if let Some(failure) = failure.as_ref().filter(|_| failure != last_failure) {
                tracing::error!("{failure}");
            }
            if let Some(distrust) = distrust.as_ref().filter(|_| distrust != last_distrust) {
                tracing::warn!("not ready: {distrust}");
            }

            let is_trusted = registration.is_some() && distrust.is_none();
            self.metrics.trusted.set(is_trusted.into());
            self.metrics.failures.inc_by(failure.is_some().into());
            if is_trusted {
                self.gate.open();
            } else {
                self.gate.close(&distrust.iter().chain(&failure).cloned().collect::<Vec<_>>().join("; "));
            }

            let interval = self.timing.interval().unsigned_abs();
            let interval = if is_trusted && failure.is_none() { interval } else { interval.min(RETRY) };
            (last_failure, last_distrust) = (failure, distrust);
            sleep(PAUSE).await;
            let _ = timeout(interval.saturating_sub(PAUSE), changed.notified()).await;
        }
    }

    /// Why the API server would not trust this replica, if it would not.
    fn distrust(&self, registration: &Registration) -> Option<String> {
        registration.trusts(&self.certificate.chain(), Timestamp::now()).err().map(|why| why.to_string())
    }

    /// Takes steps until none is left.
    async fn round(&self, last: &mut Option<Registration>) -> Result<(), Error> {
        for _ in 0..STEPS_PER_ROUND {
            match self.step(last).await {
                Ok(false) => break,
                Ok(true) | Err(Error::Conflict(_)) => {}
                Err(error) => return Err(error),
            }
        }
        Ok(())
    }

    /// Serves what should be served, makes at most one write, and says whether it made one.
    async fn step(&self, last: &mut Option<Registration>) -> Result<bool, Error> {
        // The registration is read first. The Secret is then at least as new as the one behind its bundle, so we
        // never take another replica's new CA for a stray one.
        let configuration = self.registration.get().await?;
        let no_entries = || Error::NoEntries(self.registration.label.clone());
        let registration = &*last.insert(Registration::of(&configuration).ok_or_else(no_entries)?);
        let Some(secret) = &self.secret else {
            return Ok(false);
        };
        let seen = secret.get().await?;
        let stored = Stored::of(&seen);
        let situation =
            Situation { stored: &stored, registration, timing: self.timing, now: Timestamp::now() };

        if let Some(leaf) = situation.successor(&self.certificate.chain()) {
            self.certificate.install(&trust::to_pem(leaf.chain()), leaf.key_pem.as_bytes())?;
            let expires = trust::valid_until(&leaf.certificate, situation.now).map(tracing::field::display);
            tracing::info!(expires, "serving a new certificate");
        }
        match situation.next_step()? {
            None => return Ok(false),
            Some(Step::Store(next, change)) => {
                let data = next.data().map(|(key, value)| (key, json!(value.map(ByteString))));
                secret.patch(&seen, "data", data.collect()).await?;
                match change {
                    Change::NewAuthority => tracing::info!("stored a new CA"),
                    Change::NewCertificate => tracing::info!("stored a new certificate"),
                    Change::Published => tracing::debug!("noted that the CA is published"),
                }
            }
            Some(Step::Publish(bundle)) => {
                let authorities = trust::certificates(&bundle).len();
                let config = json!({"caBundle": ByteString(bundle)});
                let entries = registration.entries.iter();
                let webhooks = entries.map(|entry| json!({"name": entry.name, "clientConfig": config}));
                self.registration.patch(&configuration, "webhooks", webhooks.collect()).await?;
                tracing::info!(authorities, "published the caBundle");
            }
        }
        Ok(true)
    }
}
