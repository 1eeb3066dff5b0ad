//! End-to-end tests against a real API server. `tests/e2e/run` starts them; see `docs/testing.md`.

// Helpers fail a test by panicking, as the test itself does.
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod admission;
mod chart;
mod faults;
mod harness;
mod kubelet;
mod kubernetes;
mod lookups;
mod mesos;
mod offline;
mod operators;
mod pacemaker;
mod policies;
mod reports;
mod same_object;
