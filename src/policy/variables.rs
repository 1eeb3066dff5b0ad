//! CEL in a FieldPolicy: the variables that an expression has, and what they hold in a review.

use std::collections::HashMap;
use std::sync::LazyLock;

use crate::cel::{self, Budget, Datum, Environment, Program};
use crate::engine::{Operation, Request};
use crate::json::Value;

/// The steps that one expression, and that all those of one policy, may take in one review.
const BUDGET: Budget = Budget { per_expression: 2_000_000, total: 8_000_000, owner: "a policy" };

const REQUEST_FIELDS: [&str; 4] = ["operation", "namespace", "name", "userInfo"];
const USER_FIELDS: [&str; 4] = ["username", "uid", "groups", "extra"];

static ENVIRONMENT: LazyLock<Environment> =
    LazyLock::new(|| Environment::field_policy(&Variable::ALL.map(Variable::name)));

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

/// An expression of a policy.
pub struct Expression {
    program: Program,
    reads: Vec<Read>,
}

impl Expression {
    /// Compiles `source`, or says what is wrong with it.
    pub fn compile(source: &str) -> Result<Self, String> {
        let program = ENVIRONMENT.compile(source)?;
        let mut reads = Vec::new();
        for cel::Read { variable, path } in program.reads() {
            let Some(variable) = Variable::named(variable) else { continue };
            if variable == Variable::Request {
                check_request_fields(path)?;
            }
            reads.push(Read { variable, path: path.clone() });
        }
        Ok(Self { program, reads })
    }

    pub fn source(&self) -> &str {
        self.program.source()
    }

    pub fn reads(&self) -> &[Read] {
        &self.reads
    }

    pub fn pattern_count(&self) -> usize {
        self.program.pattern_count()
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
        let of_the_write = [Variable::OldValue, Variable::OldObject, Variable::Request];
        of_the_write.into_iter().any(|variable| self.mentions(variable))
    }
}

fn check_request_fields(path: &[String]) -> Result<(), String> {
    for (name, known) in path.iter().zip([REQUEST_FIELDS, USER_FIELDS]) {
        if !known.contains(&name.as_str()) {
            return Err(format!("unknown field {name} under request; expected {}", known.join(", ")));
        }
    }
    Ok(())
}

/// Runs the expressions of one policy on one request.
pub struct Evaluator<'a> {
    request: &'a Request<'a>,
    /// The variables that are the same for every value, with what has been converted of them.
    shared: HashMap<Variable, Datum<'a>>,
    evaluator: cel::Evaluator,
}

impl<'a> Evaluator<'a> {
    pub fn new(request: &'a Request<'a>) -> Self {
        Self { request, shared: HashMap::new(), evaluator: cel::Evaluator::new(BUDGET) }
    }

    /// Whether the expression is true, or why that cannot be told, in words that quote no value.
    pub fn holds(
        &mut self,
        expression: &Expression,
        value: Option<Value<'_>>,
        old: Option<Value<'_>>,
    ) -> Result<bool, String> {
        let Self { request, shared, evaluator } = self;
        let outcome = evaluator.holds(&expression.program, |name| {
            Ok(match Variable::named(name) {
                Some(Variable::Value) => Datum::without_nulls(value),
                Some(Variable::OldValue) => Datum::without_nulls(old),
                Some(other) => shared.entry(other).or_insert_with(|| of_request(other, request)).clone(),
                None => Datum::null(),
            })
        });
        outcome.map_err(|failure| failure.to_string())
    }
}

fn of_request<'a>(variable: Variable, request: &Request<'a>) -> Datum<'a> {
    match variable {
        Variable::Object if request.operation == Operation::Delete => Datum::null(),
        Variable::Object => Datum::without_nulls(Some(request.object)),
        Variable::OldObject => Datum::without_nulls(request.old),
        _ => Datum::map([
            ("operation", Datum::text(request.operation.as_str())),
            ("namespace", Datum::text(request.namespace)),
            ("name", Datum::text(request.name)),
            ("userInfo", user_info(request)),
        ]),
    }
}

/// Offline there is only a name, and a test of the groups must not fail for that.
fn user_info<'a>(request: &Request<'a>) -> Datum<'a> {
    let given_or = |field, otherwise| match request.user.info.and_then(|info| info.get(field)) {
        Some(given) => (field, Datum::without_nulls(Some(given))),
        None => (field, otherwise),
    };
    Datum::map([
        ("username", Datum::text(request.user.name)),
        given_or("uid", Datum::text("")),
        given_or("groups", Datum::list([])),
        given_or("extra", Datum::map([])),
    ])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::json::Document;

    #[test]
    fn a_request_has_its_fields_even_offline() {
        let document = Document::parse("{}").unwrap();
        let request = Request::write(document.root(), None, "shop");
        let source = "request.userInfo.groups == [] && request.namespace == 'shop' && oldObject == null";
        let expression = Expression::compile(source).unwrap();
        assert_eq!(Evaluator::new(&request).holds(&expression, None, None), Ok(true));
    }

    #[test]
    fn a_field_that_no_request_has_is_refused() {
        let error = Expression::compile("request.user == 'a'").err().unwrap();
        assert!(error.starts_with("unknown field user under request"), "{error}");
    }
}
