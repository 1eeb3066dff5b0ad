//! Formulas such as `{LEAST(DBInstanceClassMemory/1048576*128, 262144)}`, read as the operator evaluates them.
//!
//! It drops parentheses, so they group nothing. It takes any character but a digit for an operator, and skips
//! one that it does not know together with the number after it.

use super::fault::Fault::{self, Misread, Refused};
use crate::field::Quantity;
use crate::json::Value;

/// Each with the limit of a data node that it stands for. Of several in one formula, the first here counts.
const VARIABLES: [(&str, &str); 3] =
    [("DBInstanceClassMemory", "memory"), ("DBInstanceClassCPU", "cpu"), ("AllocatedStorage", "storage")];

type Function = fn(i128, i128) -> Option<i128>;

const FUNCTIONS: [(&str, Function); 3] =
    [("LEAST", |a, b| Some(a.min(b))), ("GREATEST", |a, b| Some(a.max(b))), ("SUM", i128::checked_add)];

const OPERATORS: [char; 4] = ['+', '-', '*', '/'];

const OVERFLOW: Fault = Misread("is too large for the operator to compute");

/// The values of the variables, in their order.
#[derive(Clone, Copy)]
pub struct Limits([i64; 3]);

impl Limits {
    /// `None` if the cluster states no resources for its data nodes, or unreadable ones.
    pub fn of(cluster: Value<'_>) -> Option<Self> {
        let resources = cluster.descend(&["spec", "topology", "nodes", "dn", "template", "resources"])?;
        if resources.is_null() {
            return None;
        }
        let [memory, cpu, storage] = VARIABLES.map(|(_, name)| match resources.descend(&["limits", name]) {
            Some(limit) if !limit.is_null() => {
                Quantity::parse(limit.as_str().or(limit.as_number())?.trim())?.whole()
            }
            _ => Some(0),
        });
        Some(Self([memory?, cpu?, storage?]))
    }
}

/// Checks the syntax, and the result too if the `limits` are known.
pub fn check(
    written: &str,
    limits: Option<Limits>,
    check_result: impl Fn(i128) -> Result<(), Fault>,
) -> Result<(), Fault> {
    if !written.ends_with('}') {
        return Err(Refused("a formula must end with '}'"));
    }
    let text = written.replace(['{', '}', '(', ')', ' '], "");
    let Some(position) = VARIABLES.iter().position(|(name, _)| text.contains(name)) else {
        return Err(Refused(
            "a formula must use DBInstanceClassMemory, DBInstanceClassCPU or AllocatedStorage",
        ));
    };
    let variable = VARIABLES[position].0;
    let value = limits.map(|limits| limits.0[position].to_string());

    if text.contains(',') {
        let call = FUNCTIONS.iter().find_map(|(name, function)| Some((function, text.strip_prefix(name)?)));
        let Some((function, arguments)) = call else {
            return Err(Refused("a formula with commas must be a call of LEAST, GREATEST or SUM"));
        };
        if !arguments.split(',').all(|argument| is_expression(argument, variable)) {
            return Err(Refused("each argument must be integers and the one variable, joined by + - * /"));
        }
        let Some(value) = value else { return Ok(()) };
        let arguments = arguments.replace(variable, &value);
        let results = arguments.split(',').map(evaluate);
        let result = results.reduce(|a, b| function(a?, b?).ok_or(OVERFLOW));
        return check_result(result.unwrap_or(Ok(0))?);
    }

    if let Some(value) = value {
        check_result(evaluate(&text.replace(variable, &value))?)?;
    }
    if !is_expression(&text, variable) {
        return Err(Misread("the operator skips all but integers, one variable and + - * / in a formula"));
    }
    Ok(())
}

fn is_expression(text: &str, variable: &str) -> bool {
    let is_integer = |operand: &str| !operand.is_empty() && operand.bytes().all(|byte| byte.is_ascii_digit());
    text.split(OPERATORS).all(|operand| operand == variable || is_integer(operand))
}

/// Evaluates an expression without variables. Between two operators there is a 0.
fn evaluate(text: &str) -> Result<i128, Fault> {
    let is_operator = |character: char| !character.is_ascii_digit();
    let operators = std::iter::once("+").chain(text.matches(is_operator));
    let (mut sum, mut term) = (0_i128, 0_i128);
    for (operator, digits) in operators.zip(text.split_terminator(is_operator)) {
        let operand: i128 = if digits.is_empty() { 0 } else { digits.parse().or(Err(OVERFLOW))? };
        match operator {
            "+" | "-" => {
                sum = sum.checked_add(term).ok_or(OVERFLOW)?;
                term = if operator == "+" { operand } else { -operand };
            }
            "*" => term = term.checked_mul(operand).ok_or(OVERFLOW)?,
            "/" => term = term.checked_div(operand).ok_or(Refused("a formula must not divide by 0"))?,
            _ => {}
        }
    }
    sum.checked_add(term).ok_or(OVERFLOW)
}
