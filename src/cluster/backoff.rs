//! Pauses between attempts.

use std::time::Duration;

const FIRST_PAUSE: Duration = Duration::from_millis(100);
pub(super) const LONGEST_PAUSE: Duration = Duration::from_secs(5);

/// Pauses between attempts, each about twice as long as the last, up to a few seconds.
pub struct Backoff {
    ceiling: Duration,
}

impl Default for Backoff {
    fn default() -> Self {
        Self { ceiling: FIRST_PAUSE }
    }
}

impl Backoff {
    /// The next pause. Up to half of it is left out at random, so that the watches of all replicas, which an
    /// API server's restart ends at one moment, do not all come back at one moment.
    pub fn pause(&mut self) -> Duration {
        let pause = self.ceiling.mul_f64(1.0 - fastrand::f64() / 2.0);
        self.ceiling = LONGEST_PAUSE.min(self.ceiling * 2);
        pause
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn pauses() -> Vec<Duration> {
        let mut backoff = Backoff::default();
        (0..8).map(|_| backoff.pause()).collect()
    }

    #[test]
    fn pauses_double_up_to_a_limit_and_differ_between_watches() {
        let ceilings = [100, 200, 400, 800, 1600, 3200, 5000, 5000].map(Duration::from_millis);
        for (pause, ceiling) in pauses().into_iter().zip(ceilings) {
            assert!((ceiling / 2..=ceiling).contains(&pause), "{pause:?} under {ceiling:?}");
        }
        assert_ne!(pauses(), pauses());
    }
}
