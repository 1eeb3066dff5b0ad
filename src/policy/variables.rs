//! CEL in a FieldPolicy: the variables that an expression has, and what they hold in a review.

use std::sync::{Arc, LazyLock};

use super::data::Data;
use crate::cel::{self, Budget, Datum, Direct, Environment, Failure, Input, Program, Series};
use crate::engine::{Fact, Facts, Operation, Request, Unknown};
use crate::json::{Document, Value};

/// The steps that one expression, and that all those of one policy, may take in one review.
const BUDGET: Budget = Budget { per_expression: 2_000_000, total: 8_000_000, owner: "a policy" };

/// The part of that which is tried on an I/O thread: about a millisecond. Most loops are over a few items, and
/// handing them to a worker would cost more than running them.
const BRIEF_BUDGET: Budget = Budget { per_expression: 20_000, total: 20_000, ..BUDGET };

const PLAIN_COST: usize = 1 << 13;
const LOOP_COST: usize = 1 << 17;

const REQUEST_FIELDS: [&str; 5] = ["operation", "kind", "namespace", "name", "userInfo"];
const KIND_FIELDS: [&str; 3] = ["group", "version", "kind"];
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
    Namespace,
    Params,
}

impl Variable {
    const ALL: [Self; 7] = [
        Self::Value,
        Self::OldValue,
        Self::Object,
        Self::OldObject,
        Self::Request,
        Self::Namespace,
        Self::Params,
    ];

    fn name(self) -> &'static str {
        match self {
            Self::Value => "self",
            Self::OldValue => "oldSelf",
            Self::Object => "object",
            Self::OldObject => "oldObject",
            Self::Request => "request",
            Self::Namespace => "namespaceObject",
            Self::Params => "params",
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
    direct: Option<Direct>,
    /// By variable.
    is_mentioned: [bool; Variable::ALL.len()],
}

impl Expression {
    /// Compiles `source`, or says what is wrong with it.
    pub fn compile(source: &str) -> Result<Self, String> {
        let of_each_value = [Variable::Value, Variable::OldValue].map(Variable::name);
        let (program, direct) = ENVIRONMENT.compile_with_direct(source, &of_each_value)?;
        let mut reads = Vec::new();
        for cel::Read { variable, path } in program.reads() {
            let Some(variable) = Variable::named(variable) else { continue };
            if variable == Variable::Request {
                check_request_fields(path)?;
            }
            reads.push(Read { variable, path: path.clone() });
        }
        let is_mentioned = Variable::ALL.map(|variable| program.mentions(variable.name()));
        Ok(Self { program, reads, direct, is_mentioned })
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

    /// What to ask [`Facts::may_spend`](crate::engine::Facts::may_spend) for. Without a loop, an evaluation takes
    /// about a microsecond, or at most time in proportion to the object. With one, the clock must be read first.
    pub fn cost(&self) -> usize {
        if self.program.has_loop() { LOOP_COST } else { PLAIN_COST }
    }

    /// What looks like a mistake in it.
    pub fn warnings(&self) -> &[String] {
        self.program.warnings()
    }

    pub fn mentions(&self, variable: Variable) -> bool {
        self.is_mentioned[variable as usize]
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
    let inner: &[&str] =
        if path.first().is_some_and(|field| field == "kind") { &KIND_FIELDS } else { &USER_FIELDS };
    for (name, known) in path.iter().zip([&REQUEST_FIELDS[..], inner]) {
        if !known.contains(&name.as_str()) {
            return Err(format!("unknown field {name} under request; expected {}", known.join(", ")));
        }
    }
    Ok(())
}

/// Runs the expressions of one policy on one request.
pub struct Evaluator<'a> {
    shared: Shared<'a>,
    facts: &'a Facts<'a>,
    evaluator: cel::Evaluator,
}

/// The variables that are the same for every value.
struct Shared<'a> {
    request: &'a Request<'a>,
    data: &'a Data,
    /// By variable, with what has been converted of it.
    bound: [Option<Datum<'a>>; Variable::ALL.len()],
}

impl<'a> Evaluator<'a> {
    pub fn new(request: &'a Request<'a>, data: &'a Data, facts: &'a Facts<'a>) -> Self {
        Self {
            shared: Shared { request, data, bound: Default::default() },
            facts,
            evaluator: cel::Evaluator::new(if facts.is_round_brief() { BRIEF_BUDGET } else { BUDGET }),
        }
    }

    /// Another for the same request, which does not draw on this one's budget.
    pub fn with_new_budget(&self) -> Self {
        Self::new(self.shared.request, self.shared.data, self.facts)
    }

    /// Why an object that the expression reads is unknown, if one is.
    pub fn lacks(&self, expression: &Expression) -> Option<&'a Unknown> {
        let Data { namespace, params } = self.shared.data;
        [(Variable::Namespace, namespace), (Variable::Params, params)].into_iter().find_map(|read| match read
        {
            (variable, Fact::Unknown(why)) if expression.mentions(variable) => Some(why),
            _ => None,
        })
    }

    /// Whether the expression is true, or why that cannot be told, in words that quote no value.
    pub fn holds(
        &mut self,
        expression: &Expression,
        value: Option<Value<'_>>,
        old: Option<Value<'_>>,
    ) -> Result<bool, String> {
        if let Some(why) = self.lacks(expression) {
            return Err(why.to_string());
        }
        let input = |position| self.shared.input_at(position, value, old);
        if let Some(holds) = expression.direct.as_ref().and_then(|direct| direct.holds(&input)) {
            return Ok(holds);
        }
        let outcome =
            self.evaluator.holds(&expression.program, |name| Ok(self.shared.bind(name, value, old)));
        outcome
            .inspect_err(|failure| self.ask_for_more_if_spent(failure))
            .map_err(|failure| failure.to_string())
    }

    /// What [`holds`](Self::holds) would say of a value that has no old one, unless that takes the interpreter.
    pub fn holds_directly(
        &self,
        series: &Series<'a>,
        expression: &'a Expression,
        value: Option<Value<'a>>,
    ) -> Option<bool> {
        let direct = expression.direct.as_ref().filter(|_| self.lacks(expression).is_none())?;
        direct.holds_in(series, &|position| self.shared.input_at(position, value, None))
    }

    /// The string that the expression gives, if it gives one.
    pub fn text(
        &mut self,
        expression: &Expression,
        value: Option<Value<'_>>,
        old: Option<Value<'_>>,
    ) -> Option<String> {
        if self.lacks(expression).is_some() {
            return None;
        }
        let result =
            self.evaluator.evaluate(&expression.program, |name| Ok(self.shared.bind(name, value, old)));
        let result = result.inspect_err(|failure| self.ask_for_more_if_spent(failure));
        Some(result.ok()?.as_str()?.to_owned())
    }

    /// A brief round refuses, which throws away what it found, and a worker starts over with the whole budget.
    fn ask_for_more_if_spent(&self, failure: &Failure) {
        if matches!(failure, Failure::Spent { .. }) {
            self.facts.may_spend(usize::MAX);
        }
    }
}

impl<'a> Shared<'a> {
    /// The variable at this position in the environment.
    fn input_at<'v>(&self, position: usize, value: Option<Value<'v>>, old: Option<Value<'v>>) -> Input<'v>
    where
        'a: 'v,
    {
        Variable::ALL.get(position).map_or(Input::Other, |variable| self.input(*variable, value, old))
    }

    fn input<'v>(&self, variable: Variable, value: Option<Value<'v>>, old: Option<Value<'v>>) -> Input<'v>
    where
        'a: 'v,
    {
        let Self { request, data, .. } = *self;
        match variable {
            Variable::Value => value.into(),
            Variable::OldValue => old.into(),
            Variable::Object if request.operation == Operation::Delete => Input::Null,
            Variable::Object => Input::Json(request.object),
            Variable::OldObject => request.old.into(),
            Variable::Request => Input::Other,
            Variable::Namespace => of_fact(&data.namespace),
            Variable::Params => of_fact(&data.params),
        }
    }

    fn bind<'v>(&mut self, name: &str, value: Option<Value<'v>>, old: Option<Value<'v>>) -> Datum<'v>
    where
        'a: 'v,
    {
        match Variable::named(name) {
            Some(Variable::Value) => Datum::without_nulls(value),
            Some(Variable::OldValue) => Datum::without_nulls(old),
            Some(other) => {
                let (input, request) = (self.input(other, None, None), self.request);
                let convert = || match input {
                    Input::Json(json) => Datum::without_nulls(Some(json)),
                    Input::Null => Datum::null(),
                    Input::Other => of_request(request),
                };
                self.bound[other as usize].get_or_insert_with(convert).clone()
            }
            None => Datum::null(),
        }
    }
}

fn of_fact(fact: &Fact<Arc<Document>>) -> Input<'_> {
    match fact {
        Fact::Present(object) => Input::Json(object.root()),
        Fact::Absent | Fact::Unknown(_) => Input::Null,
    }
}

fn of_request<'a>(request: &'a Request<'a>) -> Datum<'a> {
    let kind = Datum::map([
        ("group", Datum::text(&request.kind.group)),
        ("version", Datum::text(&request.kind.version)),
        ("kind", Datum::text(&request.kind.name)),
    ]);
    Datum::map([
        ("operation", Datum::text(request.operation.as_str())),
        ("kind", kind),
        ("namespace", Datum::text(request.namespace)),
        ("name", Datum::text(request.name)),
        ("userInfo", user_info(request)),
    ])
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
        let data = Data { namespace: Fact::Absent, params: Fact::Absent };
        let source = "request.userInfo.groups == [] && request.namespace == 'shop' && oldObject == null";
        let expression = Expression::compile(source).unwrap();
        let facts = Facts::new(&crate::engine::NoSource);
        assert_eq!(Evaluator::new(&request, &data, &facts).holds(&expression, None, None), Ok(true));
    }

    #[test]
    fn a_field_that_no_request_has_is_refused() {
        let error = Expression::compile("request.user == 'a'").err().unwrap();
        assert!(error.starts_with("unknown field user under request"), "{error}");
    }
}
