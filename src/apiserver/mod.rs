//! What kubectl and the API server do to a manifest, worked out with no cluster.

mod admission_policy;
mod built_in;
mod custom_resource;
mod field_path;
mod given;
mod pod_security;
mod server;
mod stage;
mod submission;

pub use built_in::{CATALOGUE, Release};
pub use given::{Given, ListInCluster};
pub use server::{Server, is_recreated};
pub use stage::Write;
pub use submission::Submission;
