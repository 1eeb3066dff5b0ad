//! The policies that are built into the binary. Each is a FieldPolicy like any other, with its tests.

mod entries;
mod pod_security;

pub use entries::{ALL, Entry, Error, find};
pub use pod_security::{Level, pod_security};
