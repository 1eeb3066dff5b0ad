//! Verdicts without a webhook: on files, and on what a cluster stores.
//!
//! Each command reads its inputs, learns their kinds, builds the engine, and then judges a
//! [`Submission`](crate::apiserver::Submission) of each object.

pub mod audit;
pub mod check;
mod connection;
mod definitions;
mod exclude;
mod inputs;
mod judge;
mod kubernetes;
mod kustomize;
mod likeness;
mod notices;
mod old_objects;
mod pairing;
mod publish;
mod reader;
mod registration;
mod setup;
mod stored_policies;
mod trial;

pub use inputs::{read_inputs, read_inventory};
pub use kubernetes::judge_example;
pub use trial::Trial;
