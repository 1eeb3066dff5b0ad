//! How lookups fare.

use std::time::Duration;

use prometheus_client::metrics::counter::Counter;
use prometheus_client::metrics::family::Family;
use prometheus_client::metrics::histogram::{Histogram, exponential_buckets};
use prometheus_client::registry::{Registry, Unit};

use crate::cluster::{Error, Failure};
use crate::engine::{Hit, Kind};

pub(super) struct Metrics {
    lookups: Family<[(&'static str, String); 2], Counter>,
    duration: Histogram,
}

impl Default for Metrics {
    fn default() -> Self {
        Self { lookups: Family::default(), duration: Histogram::new(exponential_buckets(0.001, 2.0, 14)) }
    }
}

impl Metrics {
    pub(super) fn register(&self, registry: &mut Registry) {
        registry.register("lookups", "Lookups that needed the API server", self.lookups.clone());
        let help = "How long the API server took over a lookup";
        registry.register_with_unit("lookup_duration", help, Unit::Seconds, self.duration.clone());
    }

    pub(super) fn time(&self, duration: Duration) {
        self.duration.observe(duration.as_secs_f64());
    }

    pub(super) fn count(&self, kind: &Kind<'_>, result: &Result<Vec<Hit>, Error>) {
        let outcome = match result.as_deref().map_err(|error| &error.failure) {
            Ok([]) => "absent",
            Ok(_) => "found",
            Err(Failure::Forbidden) => "forbidden",
            Err(Failure::Late) => "timeout",
            Err(_) => "error",
        };
        // The encoder writes label values as they are, and a policy may name any kind.
        let kind = kind.name.chars().filter(|c| c.is_ascii_alphanumeric() || *c == '-').take(63).collect();
        self.lookups.get_or_create(&[("kind", kind), ("outcome", outcome.to_owned())]).inc();
    }
}
