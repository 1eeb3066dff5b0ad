//! What kubectl and the API server do to a manifest, worked out with no cluster.

mod custom_defaults;
mod merge;
mod submission;

pub use submission::Submission;
