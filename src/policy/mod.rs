//! FieldPolicy: the checks that the packs make in Rust, for any kind, in YAML.
//!
//! A policy is compiled once (`load`) into rules. A review follows each rule's paths through the object and its
//! old copy (`walk`), and checks the values that it reaches (`run`). Nothing else of the object is read.
//! Before that, one pass over the merged paths (`outline`) clears the rules that surely hold (`screen`).

mod compiled;
mod crd;
mod data;
pub mod exception;
pub mod library;
mod load;
mod matching;
mod missing_field;
mod mistakes;
mod outline;
mod own_validator;
mod owner;
mod path;
mod pods;
mod reach;
mod reads;
mod rule;
mod run;
mod scalar;
mod screen;
#[cfg(test)]
mod tests;
mod validator;
mod variables;
mod walk;
mod zero_values;

pub use crd::{KIND, PLURAL, crd};
#[cfg(test)]
pub use load::RESERVED_NAMES;
pub use load::misfits;
pub use matching::{Requirement, Selector};
pub use own_validator::validator;
pub use reach::{FailurePolicy, why_unsent};
pub use validator::Policy;
