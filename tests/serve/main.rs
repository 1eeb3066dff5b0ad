//! `fieldgate serve`, as a process on loopback, called as an API server calls it.
#![cfg(unix)]
#![allow(clippy::unwrap_used, clippy::expect_used, clippy::panic)]

mod bad_input;
mod isolation;
mod lifecycle;
#[cfg(target_os = "linux")]
mod limits;
#[cfg(target_os = "linux")]
mod load;
mod log;
mod reviews;
mod rollout;
mod support;
mod tls;
