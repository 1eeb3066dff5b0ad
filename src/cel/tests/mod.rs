mod direct;
mod field_policy;
mod kubernetes;
mod limits;
mod typed;

use super::{Budget, Datum, Environment, Evaluator, Program};
use crate::json::Document;

const POLICY_BUDGET: Budget = Budget { per_expression: 2_000_000, total: 8_000_000, owner: "a policy" };

fn compile(source: &str) -> Result<Program, String> {
    Environment::field_policy(&["self", "object"]).compile(source)
}

/// Runs a FieldPolicy's expression, in which every variable is `value`.
fn evaluate(source: &str, value: &serde_json::Value) -> Result<bool, String> {
    evaluate_on_text(source, value.to_string())
}

fn evaluate_on_text(source: &str, json: String) -> Result<bool, String> {
    let document = Document::parse(json).unwrap();
    let program = compile(source).unwrap_or_else(|error| panic!("{source}: {error}"));
    let outcome =
        Evaluator::new(POLICY_BUDGET).holds(&program, |_| Ok(Datum::without_nulls(Some(document.root()))));
    outcome.map_err(|failure| failure.to_string())
}
