//! Running programs within a budget.

use std::cell::{Cell, RefCell};
use std::collections::HashMap;

use cel::{Context, ExecutionError};

use super::datum::Datum;
use super::meter::{self, Spent};
use super::program::Program;
use super::value::{self, Boxed};

/// What it costs to bind the variables.
const STEPS_PER_EVALUATION: usize = 8;

/// The steps that the programs of one [`Evaluator`] may take.
#[derive(Clone, Copy, Debug)]
pub struct Budget {
    /// For one expression, over all the values that it is asked about.
    pub per_expression: usize,
    /// For all expressions together.
    pub total: usize,
    /// What the total is for, in a sentence: "a policy".
    pub owner: &'static str,
}

impl Budget {
    /// Well above what the API server allows, by its own measure, for one object under a CRD or a policy.
    pub const KUBERNETES: Self = Self { per_expression: 20_000_000, total: 40_000_000, owner: "an object" };
}

/// Why a program has no result. The text quotes no value, since any may come from a Secret.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// The expression errs, as it does in the API server.
    #[error("{0}")]
    Error(String),
    /// It takes more work than the budget has.
    #[error("the work budget of {limit} steps for {owner} is spent")]
    Spent { limit: usize, owner: &'static str },
    /// Its result depends on a variable that the caller cannot give, for this reason.
    #[error("{0}")]
    Unknown(String),
}

/// Runs programs that share a budget.
pub struct Evaluator {
    budget: Budget,
    steps: Cell<usize>,
    steps_by_source: RefCell<HashMap<u64, usize>>,
}

impl Evaluator {
    pub fn new(budget: Budget) -> Self {
        Self { budget, steps: Cell::new(0), steps_by_source: RefCell::default() }
    }

    /// Runs a program that must give a boolean.
    pub fn holds<'a>(
        &self,
        program: &Program,
        variable: impl FnMut(&str) -> Result<Datum<'a>, Failure>,
    ) -> Result<bool, Failure> {
        let result = self.evaluate(program, variable)?;
        result.as_bool().ok_or_else(|| Failure::Error(format!("expected bool, found {}", result.type_name())))
    }

    /// Runs a program. `variable` is asked once for each that it mentions, and may itself run programs. A
    /// failure that it returns counts only if the evaluation comes to depend on that variable.
    pub fn evaluate<'a>(
        &self,
        program: &Program,
        mut variable: impl FnMut(&str) -> Result<Datum<'a>, Failure>,
    ) -> Result<Datum<'a>, Failure> {
        let mut context = Context::with_env(program.library.env.clone());
        let mut unbound = Vec::new();
        for name in &program.variables {
            match variable(name) {
                Ok(datum) => context.add_variable_as_val(name, datum.0),
                Err(failure) => unbound.push((name.as_str(), failure)),
            }
        }
        for (name, pattern) in &program.patterns {
            context.add_variable_as_val(name, Box::new(pattern.clone()));
        }
        self.metered(program, &context)?.map(Datum).map_err(|error| explain(&error, program, unbound))
    }

    fn metered<'a>(
        &self,
        program: &Program,
        context: &Context<'_, 'a>,
    ) -> Result<Result<Boxed<'a>, ExecutionError>, Failure> {
        let Budget { per_expression, total, owner } = self.budget;
        let mut steps_by_source = self.steps_by_source.borrow_mut();
        let taken = steps_by_source.entry(program.fingerprint).or_default();
        let allowance = (per_expression - *taken).min(total - self.steps.get());
        let outcome = meter::metered(allowance, || run(program, context));

        let steps = outcome.as_ref().map_or(allowance, |(_, steps)| *steps);
        *taken += steps;
        self.steps.set(self.steps.get() + steps);
        match outcome {
            Ok((result, _)) => Ok(result),
            Err(Spent) if *taken == per_expression => {
                Err(Failure::Spent { limit: per_expression, owner: "an expression" })
            }
            Err(Spent) => Err(Failure::Spent { limit: total, owner }),
        }
    }
}

fn run<'a>(program: &Program, context: &Context<'_, 'a>) -> Result<Boxed<'a>, ExecutionError> {
    meter::spend(STEPS_PER_EVALUATION + program.steps)?;
    let results = cel::Value::resolve_val(&program.tree, context)?.into_owned();
    let result = Vec::<Boxed<'a>>::try_from(results).ok().and_then(|mut results| results.pop());
    let result = result.unwrap_or_else(|| Datum::null().0);
    value::pay_to_copy(&*result)?;
    Ok(result)
}

fn explain(error: &ExecutionError, program: &Program, mut unbound: Vec<(&str, Failure)>) -> Failure {
    // `unknown || error` reports the error, though the unknown side may be true.
    if let Some(position) = unbound.iter().position(|(_, failure)| !matches!(failure, Failure::Error(_))) {
        return unbound.swap_remove(position).1;
    }
    if let ExecutionError::UndeclaredReference(variable) = error
        && let Some((name, failure)) = unbound.iter().find(|(name, _)| *name == variable.as_str())
    {
        return Failure::Error(format!("{name}: {failure}"));
    }
    Failure::Error(describe(error, &program.source))
}

/// The crate's own texts quote values.
fn describe(error: &ExecutionError, source: &str) -> String {
    match error {
        ExecutionError::NoSuchKey(key) if source.contains(key.as_str()) => format!("no such key: {key}"),
        ExecutionError::NoSuchKey(_) => "no such key".to_owned(),
        ExecutionError::NoSuchOverload(overload) => format!(
            "{} does not apply to ({})",
            overload.function().trim_matches(['_', '@']),
            overload.argument_types().join(", ")
        ),
        ExecutionError::UnexpectedType { got, want } => format!("expected {want}, found {got}"),
        ExecutionError::InvalidArgumentCount { .. } => {
            "a function is given the wrong number of arguments".to_owned()
        }
        ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => {
            "division by zero".to_owned()
        }
        ExecutionError::Overflow(..) => "a number overflows".to_owned(),
        ExecutionError::IndexOutOfBounds(_) => "an index is out of range".to_owned(),
        ExecutionError::FunctionError { function, .. } => format!("{function}() cannot take its arguments"),
        ExecutionError::InternalError(own) => own.clone(),
        _ => "an operator does not apply to the types of its operands".to_owned(),
    }
}
