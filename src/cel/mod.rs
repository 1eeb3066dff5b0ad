//! CEL: checked when a policy loads, and run within a budget.

mod budget;
mod library;
mod quantity;
mod rewrite;
#[cfg(test)]
mod tests;
mod view;

use std::collections::HashMap;

use cel::common::ast::{Expr, IdedExpr, LiteralValue, operators};
use cel::common::types::{CelList, CelMap, CelMapKey, CelString};
use cel::{Context, ExecutionError};

use self::library::{Compiled, ENVIRONMENT, node};
use self::rewrite::Rewriter;
use self::view::Boxed;
use crate::engine::{Operation, Request};
use crate::json::Value;

const MAX_BYTES: usize = 4096;
const MAX_NESTING: u16 = 32;

/// The steps that one expression may take in one review, over all the values that it is asked about.
const EXPRESSION_BUDGET: usize = 2_000_000;

/// The steps that all the expressions of one policy may take in one review.
const POLICY_BUDGET: usize = 4 * EXPRESSION_BUDGET;

/// What it costs to bind the variables.
const STEPS_PER_EVALUATION: usize = 8;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Variable {
    Value,
    OldValue,
    Object,
    OldObject,
    Request,
}

impl Variable {
    const ALL: [Self; 5] = [Self::Value, Self::OldValue, Self::Object, Self::OldObject, Self::Request];

    fn name(self) -> &'static str {
        match self {
            Self::Value => "self",
            Self::OldValue => "oldSelf",
            Self::Object => "object",
            Self::OldObject => "oldObject",
            Self::Request => "request",
        }
    }

    fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|variable| variable.name() == name)
    }
}

/// A part of a variable that an expression may read all of.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Read {
    pub variable: Variable,
    pub path: Vec<String>,
}

/// An expression that gives a boolean.
pub struct Expression {
    source: String,
    program: IdedExpr,
    steps: usize,
    patterns: Vec<(String, Compiled)>,
    reads: Vec<Read>,
}

impl Expression {
    /// Compiles `source`, or says what is wrong with it.
    pub fn compile(source: &str) -> Result<Self, String> {
        if source.len() > MAX_BYTES {
            return Err(format!("an expression may have at most {MAX_BYTES} bytes"));
        }
        let parsed = ENVIRONMENT.parser().max_recursion_depth(MAX_NESTING).parse(source);
        let mut tree = parsed.map_err(|failure| describe_syntax(&failure.errors))?;
        let mut rewriter = Rewriter::default();
        rewriter.rewrite(&mut tree, 0)?;
        // So that a result of another type is an error that names the type.
        let [yes, no] = [true, false].map(|truth| node(Expr::Literal(LiteralValue::Boolean(truth.into()))));
        let program = node(Expr::Call(rewrite::function(operators::CONDITIONAL, vec![tree, yes, no])));
        let Rewriter { reads, patterns, steps, .. } = rewriter;
        Ok(Self { source: source.to_owned(), program, steps, patterns, reads })
    }

    pub fn source(&self) -> &str {
        &self.source
    }

    pub fn reads(&self) -> &[Read] {
        &self.reads
    }

    pub fn pattern_count(&self) -> usize {
        self.patterns.len()
    }

    pub fn mentions(&self, variable: Variable) -> bool {
        self.reads.iter().any(|read| read.variable == variable)
    }

    pub fn reads_user(&self) -> bool {
        let is_user = |read: &Read| read.path.first().is_none_or(|field| field == "userInfo");
        self.reads.iter().any(|read| read.variable == Variable::Request && is_user(read))
    }

    /// Whether it judges a write, and not just an object.
    pub fn reads_the_write(&self) -> bool {
        [Variable::OldValue, Variable::OldObject, Variable::Request].into_iter().any(|it| self.mentions(it))
    }

    /// The crate's own texts quote values, and any value may come from a Secret.
    fn describe(&self, error: &ExecutionError) -> String {
        match error {
            ExecutionError::NoSuchKey(key) if self.source.contains(key.as_str()) => {
                format!("no such key: {key}")
            }
            ExecutionError::NoSuchKey(_) => "no such key".to_owned(),
            ExecutionError::NoSuchOverload(overload) if overload.function() == "_._" => {
                format!(
                    "a value of type {} has no fields",
                    overload.argument_types().first().map_or("", |it| it)
                )
            }
            ExecutionError::NoSuchOverload(overload) => format!(
                "{} does not apply to ({})",
                overload.function().trim_matches(['_', '@']),
                overload.argument_types().join(", ")
            ),
            ExecutionError::UnexpectedType { got, want } => format!("expected {want}, found {got}"),
            ExecutionError::DivisionByZero(_) | ExecutionError::RemainderByZero(_) => {
                "division by zero".to_owned()
            }
            ExecutionError::Overflow(..) => "a number overflows".to_owned(),
            ExecutionError::IndexOutOfBounds(_) => "an index is out of range".to_owned(),
            ExecutionError::DuplicateKey(_) => "a map has a key twice".to_owned(),
            ExecutionError::FunctionError { function, .. } => {
                format!("{function}() cannot take its arguments")
            }
            ExecutionError::InternalError(own) => own.clone(),
            _ => "an operator does not apply to the types of its operands".to_owned(),
        }
    }
}

fn describe_syntax(errors: &[cel::ParseError]) -> String {
    let is_about_depth = |error: &cel::ParseError| {
        let cause = error.source.as_ref().map(ToString::to_string).unwrap_or_default();
        [&error.msg, &cause].iter().any(|text| text.contains("Recursion limit"))
    };
    if errors.iter().any(is_about_depth) {
        return too_deep();
    }
    // The parser's complaints of its own unfinished nodes only follow from another error.
    let cause = errors.iter().find(|error| !error.msg.contains("Context`")).or(errors.first());
    cause.map_or_else(String::new, |error| {
        // What follows is a list of the grammar's token names.
        let message = error.msg.split(" expecting {").next().unwrap_or_default();
        let message = message.trim_start_matches("Syntax error: ");
        format!("not valid CEL at {}:{}: {message}", error.pos.0, error.pos.1)
    })
}

fn too_deep() -> String {
    format!("an expression may nest at most {MAX_NESTING} deep")
}

/// Runs the expressions of one policy on one request.
pub struct Evaluator<'a> {
    request: &'a Request<'a>,
    /// The variables that are the same for every value, with what has been converted of them.
    shared: HashMap<Variable, Boxed<'a>>,
    steps_by_source: HashMap<&'a str, usize>,
    steps: usize,
}

impl<'a> Evaluator<'a> {
    pub fn new(request: &'a Request<'a>) -> Self {
        Self { request, shared: HashMap::new(), steps_by_source: HashMap::new(), steps: 0 }
    }

    /// Whether the expression is true, or why that cannot be told, in words that quote no value.
    pub fn holds(
        &mut self,
        expression: &'a Expression,
        value: Option<Value<'_>>,
        old: Option<Value<'_>>,
    ) -> Result<bool, String> {
        let taken = self.steps_by_source.entry(&expression.source).or_default();
        let allowance = (EXPRESSION_BUDGET - *taken).min(POLICY_BUDGET - self.steps);
        let outcome = budget::metered(allowance, || {
            budget::spend(STEPS_PER_EVALUATION + expression.steps)?;
            let mut context = Context::with_env(ENVIRONMENT.clone());
            for variable in Variable::ALL.into_iter().filter(|variable| expression.mentions(*variable)) {
                let bound = match variable {
                    Variable::Value => view::of(value),
                    Variable::OldValue => view::of(old),
                    _ => self
                        .shared
                        .entry(variable)
                        .or_insert_with(|| of_request(variable, self.request))
                        .clone(),
                };
                context.add_variable_as_val(variable.name(), bound);
            }
            for (variable, pattern) in &expression.patterns {
                context.add_variable_as_val(variable, Box::new(pattern.clone()));
            }
            context.resolve(&expression.program)
        });

        let steps = outcome.as_ref().map_or(allowance, |(_, steps)| *steps);
        *taken += steps;
        self.steps += steps;
        match outcome {
            Ok((Ok(result), _)) => Ok(result == cel::Value::Bool(true)),
            Ok((Err(error), _)) => Err(expression.describe(&error)),
            Err(budget::Spent) => {
                // What was converted as the budget ran out is incomplete.
                self.shared.clear();
                let (owner, limit) = match *taken {
                    EXPRESSION_BUDGET => ("an expression", EXPRESSION_BUDGET),
                    _ => ("a policy", POLICY_BUDGET),
                };
                Err(format!("the work budget of {limit} steps for {owner} is spent"))
            }
        }
    }
}

fn of_request<'a>(variable: Variable, request: &Request<'a>) -> Boxed<'a> {
    let text = |text: &'a str| Box::new(CelString::from(text)) as Boxed<'a>;
    let map = |entries: Vec<(&'a str, Boxed<'a>)>| {
        let entries = entries.into_iter().map(|(key, value)| (CelMapKey::from(key), value));
        Box::new(CelMap::from(entries.collect::<HashMap<_, _>>())) as Boxed<'a>
    };
    // Offline there is only a name, and a test of the groups must not fail for that.
    let of_user = |field, otherwise| {
        let given = request.user.info.and_then(|info| info.get(field));
        (field, given.map_or(otherwise, |given| view::of(Some(given))))
    };
    match variable {
        Variable::Object => view::of(Some(request.object).filter(|_| request.operation != Operation::Delete)),
        Variable::OldObject => view::of(request.old),
        _ => map(vec![
            ("operation", text(request.operation.as_str())),
            ("namespace", text(request.namespace)),
            ("name", text(request.name)),
            (
                "userInfo",
                map(vec![
                    ("username", text(request.user.name)),
                    of_user("uid", text("")),
                    of_user("groups", Box::<CelList<'a>>::default()),
                    of_user("extra", map(Vec::new())),
                ]),
            ),
        ]),
    }
}
