//! The facts that rules ask for, from files and from a cluster.
//!
//! [`Sources`] judges a request in rounds, and fetches between them what the engine says that it needs.

mod args;
mod confirm;
mod fetch;
mod metrics;
mod mirror;
mod sources;
#[cfg(test)]
mod tests;

pub use args::Args;
pub use sources::{Sources, Workers};

use crate::json::Value;

/// The namespace and name of a stored object.
fn identity(object: Value<'_>) -> (&str, &str) {
    (object.text_at(&["metadata", "namespace"]), object.text_at(&["metadata", "name"]))
}
