//! The time that the API server gives a call, and how it is shared out.

use std::time::Duration;

use tokio::time::Instant;

/// The default and the limit of a webhook's `timeoutSeconds`.
const DEFAULT_TIMEOUT: Duration = Duration::from_secs(10);
const MAX_TIMEOUT: Duration = Duration::from_secs(30);

/// A healthy API server answers a lookup in milliseconds.
const MAX_LOOKUP_TIME: Duration = Duration::from_secs(3);

/// The time of one call.
#[derive(Clone, Copy)]
pub struct Clock {
    pub started: Instant,
    timeout: Duration,
}

impl Clock {
    /// The API server adds `?timeout=10s`, in whole seconds.
    pub fn start(query: Option<&str>) -> Self {
        let mut pairs = query.into_iter().flat_map(|query| query.split('&'));
        let seconds = pairs.find_map(|pair| pair.strip_prefix("timeout=")?.strip_suffix('s')?.parse().ok());
        let timeout = seconds.filter(|seconds| *seconds > 0).map_or(DEFAULT_TIMEOUT, Duration::from_secs);
        Self { started: Instant::now(), timeout: timeout.min(MAX_TIMEOUT) }
    }

    /// The time for work that the answer can do without: half of what is left.
    pub fn spare(&self) -> Self {
        let now = Instant::now();
        Self { started: now, timeout: self.answer_by().saturating_duration_since(now) / 2 }
    }

    /// The last moment at which an answer is still of use.
    pub fn answer_by(&self) -> Instant {
        self.started + self.timeout - self.timeout / 20
    }

    /// How long a review waits for room before senders that have stalled must make way for it.
    pub fn patience(&self) -> Duration {
        self.timeout / 10
    }

    /// Half of the time that is left, so that there is time to answer without the facts.
    pub fn look_up_until(&self) -> Instant {
        let now = Instant::now();
        now + (self.answer_by().saturating_duration_since(now) / 2).min(MAX_LOOKUP_TIME)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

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
