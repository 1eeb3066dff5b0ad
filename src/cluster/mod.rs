//! The client of an API server.
//!
//! [`Cluster`] gets, lists and watches objects of any kind, as JSON.

mod api;
mod backoff;
mod connect_error;
mod connection;
mod credential_plugin;
mod discovery;
mod error;
#[cfg(test)]
pub mod fake;
mod kubeconfig;
mod list;
mod proxy;
mod resource;
mod transport;
mod watch;
mod write;

pub use api::{Cluster, Detail};
pub use backoff::Backoff;
pub use connect_error::ConnectError;
pub use connection::Connection;
pub use error::{Error, Failure};
pub use list::Selection;
pub use resource::Resource;
pub use watch::Event;

use std::sync::{Mutex, MutexGuard, PoisonError};

use crate::json::Value;

/// The resourceVersion of a stored object.
pub fn resource_version(object: Value<'_>) -> &str {
    object.text_at(&["metadata", "resourceVersion"])
}

/// Locks a cache, which is as good after a panic as before.
pub fn lock<T>(cache: &Mutex<T>) -> MutexGuard<'_, T> {
    cache.lock().unwrap_or_else(PoisonError::into_inner)
}
