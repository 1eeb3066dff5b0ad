//! `POST /validate`.

use std::mem;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::Router;
use axum::body::Body;
use axum::extract::State;
use axum::http::header::{CONNECTION, CONTENT_TYPE};
use axum::http::{self, HeaderValue, StatusCode, Version};
use axum::response::{IntoResponse, Response};
use axum::routing::post;
use tokio::time::timeout_at;

use super::clock::Clock;
use super::engines::{Engines, RuleSet, RuleSets};
use super::exempt::is_exempt;
use super::intake::{BUSY, Intake, Received, Rejection};
use super::review::{Call, Refusal};
use super::{Metrics, answer, record};
use crate::engine::{Engine, Request, Verdict};
use crate::lookups::{Sources, Workers};

/// Two entries of a registration may match one write, so each has a route for its own rules.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Route {
    All,
    Packs,
    Policies,
}

impl Route {
    fn rules(self, rule_sets: &RuleSets) -> &RuleSet {
        match self {
            Self::All => &rule_sets.all,
            Self::Packs => &rule_sets.packs,
            Self::Policies => &rule_sets.policies,
        }
    }
}

/// Everything that answering a review takes.
pub struct Webhook {
    engines: Arc<Engines>,
    sources: Arc<Sources>,
    metrics: Metrics,
    own_user: Option<String>,
    intake: Intake,
    is_draining: AtomicBool,
}

impl Webhook {
    /// Policies do not apply to `own_user`, so that none can stop the server from looking after itself.
    pub fn new(
        engines: Arc<Engines>,
        sources: Arc<Sources>,
        metrics: Metrics,
        own_user: Option<String>,
    ) -> Self {
        Self {
            engines,
            sources,
            metrics,
            own_user,
            intake: Intake::new(),
            is_draining: AtomicBool::new(false),
        }
    }

    /// The routes.
    pub fn router(self: &Arc<Self>) -> Router {
        let validate = |route: Route| {
            post(
                move |State(webhook): State<Arc<Self>>, http| async move { webhook.validate(route, http).await },
            )
        };
        Router::new()
            .route("/validate", validate(Route::All))
            .route("/validate/packs", validate(Route::Packs))
            .route("/validate/policies", validate(Route::Policies))
            .fallback(async || (StatusCode::NOT_FOUND, "POST an AdmissionReview to /validate\n"))
            .with_state(self.clone())
    }

    /// From now on each answer closes its connection. An API server does not retry a call that races a close,
    /// but it does stop using a connection that it was told about.
    pub fn drain(&self) {
        self.is_draining.store(true, Ordering::Relaxed);
    }

    async fn validate(&self, route: Route, http: http::Request<Body>) -> Response {
        let clock = Clock::start(http.uri().query());
        let is_http1 = http.version() < Version::HTTP_2;
        let (mut response, may_have_unread_body) = match self.intake.receive(http.into_body(), &clock).await {
            Ok(received) => (self.review(route, &received, &clock).await, false),
            Err(Rejection::Refused(refusal)) => (self.refuse(route, &refusal, &clock), false),
            Err(Rejection::Abandoned(refusal)) => (self.refuse(route, &refusal, &clock), true),
            Err(Rejection::Incomplete) => {
                (self.fail(StatusCode::REQUEST_TIMEOUT, "the body did not arrive in time"), true)
            }
        };
        if is_http1 && (may_have_unread_body || self.is_draining.load(Ordering::Relaxed)) {
            response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
        }
        response
    }

    async fn review(&self, route: Route, received: &Received<'_>, clock: &Clock) -> Response {
        let call = match received.review.call() {
            Ok(call) => call,
            Err(refusal) => return self.refuse(route, &refusal, clock),
        };
        let Some(request) = &call.request else { return self.respond(&call, &Verdict::default(), clock) };
        let is_exempt = is_exempt(request, self.own_user.as_deref());
        let route = match route {
            Route::Policies if is_exempt => return self.respond(&call, &Verdict::default(), clock),
            Route::All if is_exempt => Route::Packs,
            _ => route,
        };

        // Rules that cannot deny come second, with time and workers of their own, so they never change a verdict.
        let rule_sets = self.engines.rule_sets();
        let RuleSet { enforcing, advisory } = route.rules(&rule_sets);
        let mut verdict = self.judge(enforcing, request, received, clock).await;
        if advisory.matches(request) {
            verdict.merge(self.judge(advisory, request, received, &clock.spare()).await);
        }
        self.record(&call, &verdict, clock);

        // Of several entries that deny a write, an API server shows one. So each lists the causes of both.
        if !verdict.is_allowed() && !is_exempt && route != Route::All {
            let other = if route == Route::Packs { &rule_sets.policies } else { &rule_sets.packs };
            let mut others =
                self.judge(&other.enforcing, request, received, &clock.spare()).await.only_causes();
            // The pack's come first in both answers.
            if route == Route::Policies {
                mem::swap(&mut verdict, &mut others);
            }
            verdict.merge(others);
            // Only the API server can convert the object for an entry of another version, but it shows all warnings.
            if rule_sets.all.enforcing.knows_other_version(&request.kind) {
                verdict.warnings.splice(..0, verdict.causes.iter().cloned());
            }
        }
        answer_with(&call, &verdict)
    }

    async fn judge(
        &self,
        engine: &Engine,
        request: &Request<'_>,
        received: &Received<'_>,
        clock: &Clock,
    ) -> Verdict {
        let lane = received.lane;
        let workers = Workers {
            turns: if engine.can_deny() { &lane.workers } else { &lane.advisory_workers },
            are_required: received.is_large && engine.matches(request) || engine.is_slow(request),
            deadline: clock.answer_by(),
        };
        let judging = self.sources.judge(engine, request, clock.look_up_until(), Some(workers));
        // Under `failurePolicy: Ignore`, a review that waited too long for a worker would be admitted.
        timeout_at(clock.answer_by(), judging).await.unwrap_or_else(|_| engine.past_limit(request, BUSY))
    }

    fn refuse(&self, route: Route, refusal: &Refusal, clock: &Clock) -> Response {
        let Some(uid) = &refusal.uid else {
            let status =
                if refusal.is_past_limit() { StatusCode::PAYLOAD_TOO_LARGE } else { StatusCode::BAD_REQUEST };
            return self.fail(status, &refusal.detail);
        };
        // Without the rules that cannot deny, the API server would not have asked.
        let rule_sets = self.engines.rule_sets();
        let RuleSet { enforcing, advisory } = route.rules(&rule_sets);
        let is_only_advised =
            |kind: &str| advisory.may_judge_kind_named(kind) && !enforcing.may_judge_kind_named(kind);
        let verdict = if refusal.is_past_limit() && refusal.kind.as_deref().is_some_and(is_only_advised) {
            Verdict { audited: vec![refusal.cause()], ..Verdict::default() }
        } else {
            Verdict::denied(refusal.cause())
        };
        self.respond(&Call { uid, request: None, is_dry_run: false }, &verdict, clock)
    }

    fn respond(&self, call: &Call<'_>, verdict: &Verdict, clock: &Clock) -> Response {
        self.record(call, verdict, clock);
        answer_with(call, verdict)
    }

    fn record(&self, call: &Call<'_>, verdict: &Verdict, clock: &Clock) {
        record::log(call, verdict);
        self.metrics.count_review(call.request.as_ref(), verdict, clock.started.elapsed());
    }

    fn fail(&self, status: StatusCode, why: &str) -> Response {
        tracing::warn!(status = status.as_u16(), why, "request not answered with a review");
        self.metrics.count_failure(status);
        (status, format!("{why}\n")).into_response()
    }
}

fn answer_with(call: &Call<'_>, verdict: &Verdict) -> Response {
    let body = Body::from(answer(call.uid, call.request.as_ref(), verdict));
    ([(CONTENT_TYPE, HeaderValue::from_static("application/json"))], body).into_response()
}

#[cfg(test)]
mod tests {
    use http_body_util::BodyExt;
    use prometheus_client::registry::Registry;
    use serde_json::{Value, json};

    use super::*;
    use crate::engine::{Actions, Settings};
    use crate::packs::{self, Options};

    /// The answer to a slow review when no worker is ever free.
    async fn response_without_workers(action: &str) -> Value {
        let packs = packs::ALL.iter().map(|pack| pack.validator(&Options::default())).collect();
        let settings = Settings { actions: Actions(vec![action.parse().unwrap()]), ..Settings::default() };
        let webhook = Webhook::new(
            Arc::new(Engines::new(packs, settings)),
            Arc::new(Sources::new(None, None, &Default::default())),
            Metrics::register(&mut Registry::default(), Arc::default()),
            None,
        );
        let kind =
            json!({"group": "pacemaker.fieldgate.dev", "version": "v1alpha1", "kind": "PacemakerCluster"});
        let request = json!({"uid": "u", "kind": kind, "operation": "CREATE", "object": {}});
        let body =
            json!({"apiVersion": "admission.k8s.io/v1", "kind": "AdmissionReview", "request": request});
        let lane = webhook.intake.receive(body.to_string().into(), &Clock::start(None)).await.unwrap().lane;
        lane.workers.forget_permits(usize::MAX);
        lane.advisory_workers.forget_permits(usize::MAX);

        let call = http::Request::post("/validate?timeout=1s").body(body.to_string().into()).unwrap();
        let answer = webhook.validate(Route::All, call).await.into_body().collect().await.unwrap();
        serde_json::from_slice::<Value>(&answer.to_bytes()).unwrap()["response"].take()
    }

    #[tokio::test(flavor = "multi_thread", worker_threads = 1)]
    async fn a_review_whose_turn_at_a_worker_never_comes_is_denied_only_if_its_rules_can_deny() {
        let denied = response_without_workers("*=deny").await;
        assert_eq!((&denied["uid"], &denied["allowed"]), (&json!("u"), &json!(false)));
        assert!(denied["status"]["message"].as_str().unwrap().contains(BUSY), "{denied}");

        let warned = response_without_workers("*=warn").await;
        assert_eq!(warned["allowed"], true);
        assert!(warned["warnings"][0].as_str().unwrap().contains(BUSY), "{warned}");
    }
}
