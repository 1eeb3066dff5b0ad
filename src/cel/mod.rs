//! Kubernetes' CEL: compiled once, and run within a budget.
//!
//! An [`Environment`] names the variables and compiles a [`Program`]. An [`Evaluator`] runs programs, and asks
//! its caller for the [`Datum`] of each variable that one mentions. The `cel` crate parses and interprets;
//! `rewrite` makes the tree pay for its work and sends it to the functions of `library`. The everyday
//! expressions of a FieldPolicy are also compiled to a [`Direct`], which spares most values the interpreter.

mod access;
mod clock;
mod datum;
mod delegate;
mod direct;
mod environment;
mod evaluator;
mod library;
mod macros;
mod map;
mod meter;
mod program;
mod rewrite;
mod schema;
mod syntax;
#[cfg(test)]
mod tests;
mod tree;
mod value;
mod view;

pub use datum::Datum;
pub use direct::{Direct, Input, Series};
pub use environment::Environment;
pub use evaluator::{Budget, Evaluator, Failure};
pub use program::{Program, Read};
pub use schema::{ListType, Schema};
