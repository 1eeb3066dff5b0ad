//! The loop that reads the Secret and the registration, carries the plan out, and keeps readiness true.

use std::sync::Arc;
use std::time::Duration;

use futures_util::FutureExt;
use k8s_openapi::ByteString;
use k8s_openapi::api::admissionregistration::v1::ValidatingWebhookConfiguration;
use k8s_openapi::api::core::v1::Secret;
use k8s_openapi::jiff::Timestamp;
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::gauge::Gauge;
use prometheus_client::registry::Registry;
use serde_json::json;
use tokio::sync::Notify;
use tokio::time::{sleep, timeout};

use super::named::{self, Named};
use super::plan::{Change, IssueError, Situation, Step, Timing};
use super::stored::Stored;
use super::trust::{self, Registration, Trust};
use crate::webhook::{CertificateError, Gate, ServingCertificate};

/// How soon to look again after a failure, or while this replica is not trusted.
const RETRY: Duration = Duration::from_secs(1);
/// The rest between rounds, which bounds our writes if something else keeps undoing them.
const PAUSE: Duration = Duration::from_millis(200);
/// A new CA takes three writes, and the rest allows for races lost.
const STEPS_PER_ROUND: usize = 6;

#[derive(Debug, thiserror::Error)]
enum Error {
    #[error(transparent)]
    Object(#[from] named::Error),
    #[error("{0} has no entries")]
    NoEntries(String),
    #[error(transparent)]
    Issue(#[from] IssueError),
    #[error("cannot serve the stored certificate: {0}")]
    Serve(#[from] CertificateError),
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

/// How a round ended.
#[derive(Default)]
struct Outcome {
    failure: Option<String>,
    /// `None` until the registration has been read.
    trust: Option<Result<Trust, String>>,
}

impl Outcome {
    fn is_trusted(&self) -> bool {
        matches!(self.trust, Some(Ok(_)))
    }

    fn why_unready(&self) -> String {
        let distrust = self.trust.as_ref().and_then(|trust| trust.as_ref().err());
        distrust.into_iter().chain(&self.failure).cloned().collect::<Vec<_>>().join("; ")
    }

    fn log_what_differs_from(&self, previous: &Self) {
        if self.failure != previous.failure
            && let Some(failure) = &self.failure
        {
            tracing::error!("{failure}");
        }
        if self.trust == previous.trust {
            return;
        }
        match &self.trust {
            Some(Err(distrust)) => tracing::warn!("not ready: {distrust}"),
            Some(Ok(Trust::Assumed(why))) => {
                tracing::warn!(
                    why,
                    "the certificate cannot be verified here, so the API server is left to judge it"
                );
            }
            Some(Ok(Trust::Verified)) | None => {}
        }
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
        tokio::spawn(self.registration.watch(changed.clone()));
        if let Some(secret) = &self.secret {
            tokio::spawn(secret.watch(changed.clone()));
        }
        // The last registration read stays in force while it cannot be read: were every replica to turn unready
        // when the API server is slow, we would make an outage of our own.
        let mut registration = None;
        let mut previous = Outcome::default();
        loop {
            changed.notified().now_or_never();
            let failure = self.round(&mut registration).await.err().map(|error| error.to_string());
            let trust = registration.as_ref().map(|known| self.trust(known));
            let outcome = Outcome { failure, trust };
            outcome.log_what_differs_from(&previous);

            self.metrics.trusted.set(outcome.is_trusted().into());
            self.metrics.failures.inc_by(outcome.failure.is_some().into());
            if outcome.is_trusted() {
                self.gate.open();
            } else {
                self.gate.close(&outcome.why_unready());
            }

            let mut interval = self.timing.interval().unsigned_abs();
            if !outcome.is_trusted() || outcome.failure.is_some() {
                interval = interval.min(RETRY);
            }
            previous = outcome;
            sleep(PAUSE).await;
            let _ = timeout(interval.saturating_sub(PAUSE), changed.notified()).await;
        }
    }

    /// Whether the API server would trust this replica, or why it would not.
    fn trust(&self, registration: &Registration) -> Result<Trust, String> {
        registration.trusts(&self.certificate.chain(), Timestamp::now()).map_err(|why| why.to_string())
    }

    /// Takes steps until none is left.
    async fn round(&self, last: &mut Option<Registration>) -> Result<(), Error> {
        for _ in 0..STEPS_PER_ROUND {
            match self.step(last).await {
                Ok(false) => break,
                Ok(true) | Err(Error::Object(named::Error::Conflict(_))) => {}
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
        let no_entries = || Error::NoEntries(self.registration.to_string());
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
