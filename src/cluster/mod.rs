//! Facts from a live API server.
//!
//! [`Cluster`] reads objects of any kind. [`Sources`] puts it, and any files, at the service of the engine.

mod api;
mod args;
mod confirm;
mod discovery;
mod error;
#[cfg(test)]
mod fake;
mod list;
mod lookups;
mod metrics;
mod mirror;
mod sources;
#[cfg(test)]
mod tests;
mod watch;

pub use api::{Cluster, Detail};
pub use args::Args;
pub use discovery::Resource;
pub use error::Error;
pub use list::Selection;
pub use sources::Sources;
pub use watch::{Backoff, Event};

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::json::Value;

/// The namespace and name of a stored object.
fn identity(object: Value<'_>) -> (&str, &str) {
    (object.text_at(&["metadata", "namespace"]), object.text_at(&["metadata", "name"]))
}

fn resource_version(object: Value<'_>) -> &str {
    object.text_at(&["metadata", "resourceVersion"])
}

/// Every mutex here guards a cache, which is as good after a panic as before.
fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}
