//! Verdicts without a webhook: on files, and on what a cluster stores.
//!
//! Each command reads its inputs, learns their kinds, builds the engine, and then judges a
//! [`Submission`](crate::apiserver::Submission) of each object.

pub mod audit;
pub mod check;
mod connection;
mod inputs;
mod kubernetes;
mod notices;
mod old_objects;
mod setup;
mod trial;

pub use inputs::read_inputs;
pub use kubernetes::judge_example;
pub use trial::Trial;
