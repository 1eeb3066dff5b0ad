//! CEL in a FieldPolicy: the variables that an expression has, and what they hold in a review.

pub use crate::cel::{Evaluator, Expression, Variable};
