//! The metrics of reviews. No label takes its value from a request, so their number is bounded.

use std::borrow::Cow;
use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use axum::http::StatusCode;
use prometheus_client::collector::Collector;
use prometheus_client::encoding::{DescriptorEncoder, EncodeMetric};
use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::gauge::ConstGauge;
use prometheus_client::metrics::histogram::Histogram;
use prometheus_client::registry::{Registry, Unit};

use super::ServingCertificate;
use crate::engine::{Action, Request, Verdict};

const LATENCY_BUCKETS: [f64; 14] =
    [0.00005, 0.0001, 0.00025, 0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 2.5, 10.0];

#[derive(Clone, Debug, Hash, PartialEq, Eq, prometheus_client::encoding::EncodeLabelSet)]
struct ReviewLabels {
    kind: Cow<'static, str>,
    operation: &'static str,
    verdict: &'static str,
}

#[derive(Clone, Debug, Hash, PartialEq, Eq, prometheus_client::encoding::EncodeLabelSet)]
struct ViolationLabels {
    rule: Cow<'static, str>,
    action: &'static str,
}

/// The counters that answering a review moves.
pub struct Metrics {
    reviews: Family<ReviewLabels, Counter>,
    violations: Family<ViolationLabels, Counter>,
    failures: Family<[(&'static str, u16); 1], Counter>,
    latency: Histogram,
}

impl Metrics {
    /// Adds them to `registry`, and with them the expiry of `certificate`.
    pub fn register(registry: &mut Registry, certificate: Arc<ServingCertificate>) -> Self {
        let metrics = Self {
            reviews: Family::default(),
            violations: Family::default(),
            failures: Family::default(),
            latency: Histogram::new(LATENCY_BUCKETS),
        };
        registry.register("reviews", "Reviews answered", metrics.reviews.clone());
        registry.register("violations", "Violations found, by what they led to", metrics.violations.clone());
        registry.register("request_errors", "Requests answered with an HTTP error", metrics.failures.clone());
        let help = "Time from a review's headers to its answer";
        registry.register_with_unit("review_duration", help, Unit::Seconds, metrics.latency.clone());
        registry.register_collector(Box::new(Expiry(certificate)));
        metrics
    }

    pub(super) fn count_review(&self, request: Option<&Request<'_>>, verdict: &Verdict, took: Duration) {
        let labels = ReviewLabels {
            kind: verdict.judged_as.as_ref().map_or(Cow::Borrowed("other"), |kind| kind.name.clone()),
            operation: request.map_or("other", |request| request.operation.as_str()),
            verdict: if verdict.is_allowed() { "allowed" } else { "denied" },
        };
        self.reviews.get_or_create(&labels).inc();
        self.latency.observe(took.as_secs_f64());
        for action in [Action::Deny, Action::Warn, Action::Audit] {
            for finding in verdict.findings(action) {
                self.count_violations(finding.rule.id.clone(), action, 1);
            }
        }
        for ((action, rule), count) in &verdict.omitted_by_rule {
            self.count_violations(rule.clone(), *action, *count);
        }
    }

    fn count_violations(&self, rule: Cow<'static, str>, action: Action, count: usize) {
        self.violations
            .get_or_create(&ViolationLabels { rule, action: action.as_str() })
            .inc_by(count as u64);
    }

    pub(super) fn count_failure(&self, status: StatusCode) {
        self.failures.get_or_create(&[("code", status.as_u16())]).inc();
    }
}

#[derive(Debug)]
struct Expiry(Arc<ServingCertificate>);

impl Collector for Expiry {
    fn encode(&self, mut encoder: DescriptorEncoder<'_>) -> fmt::Result {
        let Some(not_after) = self.0.not_after() else { return Ok(()) };
        let gauge = ConstGauge::new(not_after.unix_timestamp());
        let (name, help) = ("certificate_expiry_timestamp", "When the serving certificate expires.");
        gauge.encode(encoder.encode_descriptor(name, help, Some(&Unit::Seconds), gauge.metric_type())?)
    }
}
