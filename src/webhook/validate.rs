//! `POST /validate`.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONNECTION, CONTENT_TYPE};
use axum::http::{self, HeaderValue, StatusCode, Version};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use tokio::time::{Instant, timeout_at};

use super::engines::{Engines, RuleSet};
use super::intake::{BUSY, Intake, Received, Rejection};
use super::review::Refusal;
use super::{Metrics, answer, record};
use crate::engine::{Finding, Request, User, Verdict, builtin};
use crate::field::Reason;
use crate::lookups::Sources;

/// The default and the limit of a webhook's `timeoutSeconds`.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_TIMEOUT: Duration = Duration::from_secs(30);

/// A healthy API server answers a lookup in milliseconds.
const MAX_LOOKUP_TIME: Duration = Duration::from_secs(3);

/// Everything that answering a review takes.
pub struct Webhook {
    engine: Arc<Engines>,
    sources: Arc<Sources>,
    metrics: Metrics,
    own_user: Option<String>,
    intake: Intake,
    is_draining: AtomicBool,
}

impl Webhook {
    /// Policies do not apply to `own_user`, so that none can stop the server from looking after itself.
    pub fn new(
        engine: Arc<Engines>,
        sources: Arc<Sources>,
        metrics: Metrics,
        own_user: Option<String>,
    ) -> Self {
        Self {
            engine,
            sources,
            metrics,
            own_user,
            intake: Intake::new(),
            is_draining: AtomicBool::new(false),
        }
    }

    /// The routes. Two entries of a registration may match one write, so each has a path for its own rules.
    pub fn router(self: &Arc<Self>) -> Router {
        let validate = |rule_set: RuleSet| {
            post(move |State(webhook): State<Arc<Self>>, http| async move {
                webhook.validate(rule_set, http).await
            })
        };
        Router::new()
            .route("/validate", validate(RuleSet::All))
            .route("/validate/packs", validate(RuleSet::Packs))
            .route("/validate/policies", validate(RuleSet::Policies))
            .fallback(async || (StatusCode::NOT_FOUND, "POST an AdmissionReview to /validate\n"))
            .with_state(self.clone())
    }

    /// From now on each answer closes its connection. An API server does not retry a call that races a close,
    /// but it does stop using a connection that it was told about.
    pub fn drain(&self) {
        self.is_draining.store(true, Ordering::Relaxed);
    }

    async fn validate(&self, rule_set: RuleSet, http: http::Request<Body>) -> Response {
        let clock = Clock::start(http.uri().query());
        let is_http1 = http.version() < Version::HTTP_2;
        let mut response = match self.intake.receive(http.into_body(), clock.answer_by()).await {
            Ok(received) => self.review(rule_set, &received, &clock).await,
            Err(Rejection::Refused(refusal)) => self.refuse(&refusal, &clock),
            Err(Rejection::Incomplete) => {
                self.fail(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time")
            }
        };
        if is_http1
            && (self.is_draining.load(Ordering::Relaxed) || response.status() == StatusCode::REQUEST_TIMEOUT)
        {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    async fn review(&self, rule_set: RuleSet, received: &Received<'_>, clock: &Clock) -> Response {
        let (uid, request) = match received.review.request() {
            Ok(asked) => asked,
            Err(refusal) => return self.refuse(&refusal, clock),
        };
        let mut verdict = Verdict::default();
        if let Some(request) = &request
            && let Some(rule_set) =
                if self.is_exempt(&request.user) { rule_set.without_policies() } else { Some(rule_set) }
        {
            let engine = self.engine.select(rule_set);
            let pool = (received.is_large || engine.is_slow(request)).then_some(received.workers);
            let judging = self.sources.judge(&engine, request, clock.look_up_until(), pool);
            // Under `failurePolicy: Ignore`, a review that waited too long for a worker would be admitted.
            let busy = |_| Verdict::denied(Finding::on_object(&builtin::LIMIT, Reason::NotChecked, BUSY));
            verdict = timeout_at(clock.answer_by(), judging).await.unwrap_or_else(busy);
        }
        self.respond(uid, request.as_ref(), &verdict, clock)
    }

    /// Nodes must be able to join and report whatever the policies say.
    fn is_exempt(&self, user: &User<'_>) -> bool {
        let groups =
            || user.info.and_then(|info| info.get("groups")).into_iter().flat_map(|groups| groups.items());
        user.name.starts_with("system:node:") && groups().any(|group| group.as_str() == Some("system:nodes"))
            || self.own_user.as_deref() == Some(user.name)
    }

    fn refuse(&self, refusal: &Refusal, clock: &Clock) -> Response {
        match &refusal.uid {
            Some(uid) => self.respond(uid, None, &Verdict::denied(refusal.cause()), clock),
            None if refusal.is_past_limit() => self.fail(StatusCode::PAYLOAD_TOO_LARGE, &refusal.detail),
            None => self.fail(StatusCode::BAD_REQUEST, &refusal.detail),
        }
    }

    fn respond(
        &self,
        uid: &str,
        request: Option<&Request<'_>>,
        verdict: &Verdict,
        clock: &Clock,
    ) -> Response {
        let body = answer(uid, request, verdict);
        record::log(uid, request, verdict);
        self.metrics.count_review(request, verdict, clock.started.elapsed());
        ([(CONTENT_TYPE, HeaderValue::from_static("application/json"))], Body::from(body)).into_response()
    }

    fn fail(&self, status: StatusCode, why: &str) -> Response {
        tracing::warn!(status = status.as_u16(), why, "request not answered with a review");
        self.metrics.count_failure(status);
        (status, format!("{why}\n")).into_response()
    }
}

/// The time that the API server gives a call.
struct Clock {
    started: Instant,
    timeout: Duration,
}

impl Clock {
    /// The API server adds `?timeout=10s`, in whole seconds.
    fn start(query: Option<&str>) -> Self {
        let mut pairs = query.into_iter().flat_map(|query| query.split('&'));
        let seconds = pairs.find_map(|pair| pair.strip_prefix("timeout=")?.strip_suffix('s')?.parse().ok());
        let timeout = seconds.filter(|seconds| *seconds > 0).map_or(DEFAULT_TIMEOUT, Duration::from_secs);
        Self { started: Instant::now(), timeout: timeout.min(MAX_TIMEOUT) }
    }

    /// The last moment at which an answer is still of use.
    fn answer_by(&self) -> Instant {
        self.started + self.timeout - self.timeout / 20
    }

    /// Half of the time that is left, so that there is time to answer without the facts.
    fn look_up_until(&self) -> Instant {
        let now = Instant::now();
        now + (self.answer_by().saturating_duration_since(now) / 2).min(MAX_LOOKUP_TIME)
    }
}

#[cfg(test)]
mod tests {
    use http_body_util::BodyExt;
    use prometheus_client::registry::Registry;
    use serde_json::{Value, json};

    use super::*;
    use crate::engine::Settings;
    use crate::packs::{self, Options};

    #[tokio::test]
    async fn a_review_whose_turn_at_a_worker_never_comes_is_told_to_retry() {
        let packs = packs::ALL.iter().map(|pack| pack.validator(&Options::default())).collect();
        let webhook = Webhook::new(
            Arc::new(Engines::new(packs, Settings::default())),
            Arc::new(Sources::new(None, None, &Default::default())),
            Metrics::register(&mut Registry::default(), Arc::default()),
            None,
        );
        let kind =
            json!({"group": "pacemaker.fieldgate.dev", "version": "v1alpha1", "kind": "PacemakerCluster"});
        let request = json!({"uid": "u", "kind": kind, "operation": "CREATE", "object": {}});
        let body =
            json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
        let earlier = webhook.intake.receive(body.to_string().into(), Instant::now() + MAX_TIMEOUT).await;
        earlier.unwrap().workers.forget_permits(usize::MAX);

        let call = http::Request::post("/validate?timeout=1s").body(body.to_string().into()).unwrap();
        let answer = webhook.validate(RuleSet::All, call).await.into_body().collect().await.unwrap();
        let response = &serde_json::from_slice::<Value>(&answer.to_bytes()).unwrap()["response"];
        assert_eq!((&response["uid"], &response["allowed"]), (&json!("u"), &json!(false)));
        assert!(response["status"]["message"].as_str().unwrap().contains(BUSY), "{response}");
    }

    #[test]
    fn the_timeout_is_the_callers_within_limits() {
        let cases = [
            (Some("timeout=5s"), 5),
            (Some("a=b&timeout=99s"), 30),
            (Some("timeout=0s"), 10),
            (Some("timeout=x"), 10),
            (None, 10),
        ];
        for (query, seconds) in cases {
            assert_eq!(Clock::start(query).timeout, Duration::from_secs(seconds), "{query:?}");
        }
    }
}
