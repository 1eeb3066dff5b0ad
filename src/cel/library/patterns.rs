//! Regular expressions.

use std::any::Any;
use std::ops::Deref;
use std::sync::Arc;

use cel::ExecutionError;
use cel::common::types::Type;
use cel::common::value::{StaticVal, Val};

use super::function::Body::WithPattern;
use super::function::Price::PaidInside;
use super::function::{
    Arguments, Function, Returned, boolean, boxed_string, expect_count, expect_string, failure, global, list,
    method, string, unpack, unpack_with_option,
};
use crate::cel::meter::{self, BYTES_PER_STEP, STATE_BYTES_PER_STEP, Spent};
use crate::cel::value::Boxed;
use crate::field::re2::{Pattern, PatternError};

/// The worst that compiling a FieldPolicy's pattern costs, for one that is not known at load.
const STEPS_PER_COMPILATION: usize = 20_000;

/// Kubernetes takes larger patterns, so each pays for its own size, and this to begin with.
const STEPS_PER_SMALL_COMPILATION: usize = 1000;

pub const OF_FIELD_POLICY: &[Function] = &[
    global("matches", PaidInside, WithPattern(|arguments| matches(arguments, for_field_policy))),
    method("matches", PaidInside, WithPattern(|arguments| matches(arguments, for_field_policy))),
    method("find", PaidInside, WithPattern(|arguments| find(arguments, for_field_policy))),
    method("findAll", PaidInside, WithPattern(|arguments| find_all(arguments, for_field_policy))),
];

pub const OF_KUBERNETES: &[Function] = &[
    global("matches", PaidInside, WithPattern(|arguments| matches(arguments, for_kubernetes))),
    method("matches", PaidInside, WithPattern(|arguments| matches(arguments, for_kubernetes))),
    method("find", PaidInside, WithPattern(|arguments| find(arguments, for_kubernetes))),
    method("findAll", PaidInside, WithPattern(|arguments| find_all(arguments, for_kubernetes))),
];

/// Compiles a pattern that is no literal, and pays for that.
type Compile = fn(&str) -> Result<Pattern, ExecutionError>;

fn for_field_policy(source: &str) -> Result<Pattern, ExecutionError> {
    meter::spend(STEPS_PER_COMPILATION)?;
    Pattern::new(source).map_err(failure)
}

fn for_kubernetes(source: &str) -> Result<Pattern, ExecutionError> {
    meter::spend(STEPS_PER_SMALL_COMPILATION + source.len())?;
    match Pattern::of_go(source) {
        Ok(pattern) => {
            meter::spend_on_bytes(pattern.size())?;
            Ok(pattern)
        }
        Err(error @ PatternError::Syntax(_)) => Err(failure(error)),
        // The limit is ours, so the API server may have an answer.
        Err(_) => Err(meter::give_up().into()),
    }
}

fn pattern(operand: &dyn Val, compile: Compile) -> Result<Arc<Pattern>, ExecutionError> {
    match operand.downcast_ref::<LiteralPattern>() {
        Some(literal) => Ok(literal.0.clone()),
        None => compile(expect_string(operand)?).map(Arc::new),
    }
}

fn pay_to_search(pattern: &Pattern, bytes: usize) -> Result<(), Spent> {
    let states = pattern.weight().max(STATE_BYTES_PER_STEP / BYTES_PER_STEP);
    meter::spend(bytes.saturating_mul(states) / STATE_BYTES_PER_STEP)
}

fn matches<'b, 'v>(arguments: Arguments<'b, 'v>, compile: Compile) -> Returned<'b, 'v> {
    let [text, source] = unpack(arguments)?;
    let (text, pattern) = (expect_string(&*text)?, pattern(&*source, compile)?);
    pay_to_search(&pattern, text.len())?;
    boolean(pattern.is_match(text))
}

fn find<'b, 'v>(arguments: Arguments<'b, 'v>, compile: Compile) -> Returned<'b, 'v> {
    let [text, source] = unpack(arguments)?;
    let (text, pattern) = (expect_string(&*text)?, pattern(&*source, compile)?);
    pay_to_search(&pattern, text.len())?;
    let first = pattern.find_all(text).next();
    string(first.map_or("", |found| &text[found]))
}

fn find_all<'b, 'v>(arguments: Arguments<'b, 'v>, compile: Compile) -> Returned<'b, 'v> {
    let ([text, source], count) = unpack_with_option(arguments)?;
    let (text, pattern) = (expect_string(&*text)?, pattern(&*source, compile)?);
    pay_to_search(&pattern, text.len())?;
    let mut all = Vec::new();
    for found in pattern.find_all(text).take(expect_count(count)?) {
        // To know where the next match ends, a search may have to read to the end of the text.
        pay_to_search(&pattern, text.len() - found.end)?;
        meter::spend_on_items(1)?;
        all.push(boxed_string(&text[found]));
    }
    list(all)
}

/// A pattern that was compiled with its expression.
#[derive(Clone, Debug)]
pub struct LiteralPattern(Arc<Pattern>);

impl LiteralPattern {
    pub fn new(pattern: Pattern) -> Self {
        Self(Arc::new(pattern))
    }
}

impl Deref for LiteralPattern {
    type Target = Pattern;

    fn deref(&self) -> &Pattern {
        &self.0
    }
}

impl StaticVal for LiteralPattern {}

impl Val for LiteralPattern {
    fn get_type(&self) -> &Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static Type {
        static TYPE: Type = Type::new_unspecified_type("pattern");
        &TYPE
    }

    fn clone_as_boxed<'v>(&self) -> Boxed<'v> {
        Box::new(self.clone())
    }

    fn as_any(&self) -> Option<&dyn Any> {
        Some(self)
    }
}
