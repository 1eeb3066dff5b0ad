//! Running the expressions of one policy, on one write, with one params object.

use std::cell::RefCell;
use std::collections::HashMap;

use super::complaint::{Complaint, Ground};
use super::expression::{Expression, Variable};
use super::policy::{Policy, Validation};
use super::review::Review;
use crate::cel::{Budget, Datum, Evaluator, Failure, Program};
use crate::engine::{Action, Kind};
use crate::field::text::on_one_line;
use crate::json::{Document, Value};

/// The API server does not take a longer result of a `messageExpression`.
const MAX_MESSAGE_BYTES: usize = 5 << 10;

type Outcome<'a> = Result<Datum<'a>, Failure>;

pub struct Evaluation<'p, 'a> {
    policy: &'p Policy,
    review: &'a Review,
    params: Option<&'a Document>,
    evaluator: Evaluator,
    /// Each variable that has been asked for.
    values: RefCell<HashMap<String, Outcome<'a>>>,
}

impl<'p, 'a> Evaluation<'p, 'a> {
    pub fn new(policy: &'p Policy, review: &'a Review, params: Option<&'a Document>) -> Self {
        Self {
            policy,
            review,
            params,
            evaluator: Evaluator::new(Budget::KUBERNETES),
            values: RefCell::default(),
        }
    }

    /// All that the policy has against the write, each with what it leads to under a binding's `action`.
    pub fn complaints(&self, action: Action) -> Vec<(Complaint<'p>, Action)> {
        let (mut errors, mut doubt) = (Vec::new(), None);
        for condition in &self.policy.conditions {
            match self.condition_holds(&condition.program) {
                Ok(true) => {}
                Ok(false) => return Vec::new(),
                Err(error @ Failure::Error(_)) => errors.push((condition, error)),
                Err(unknown) => doubt = Some(unknown.to_string()),
            }
        }
        let mut complaints = Vec::new();
        if errors.is_empty() {
            let refusals = self.policy.validations.iter().filter_map(|validation| self.validate(validation));
            complaints.extend(refusals.map(|complaint| (complaint, action)));
            // An annotation that errs denies, even under a binding that only warns.
            let failures =
                self.policy.audit_annotations.iter().filter_map(|annotation| self.annotate(annotation));
            complaints.extend(failures.map(|complaint| (complaint, Action::Deny)));
        }
        for (condition, error) in errors {
            complaints.extend(self.failed(condition, error).map(|complaint| (complaint, action)));
        }
        complaints
            .into_iter()
            .map(|(complaint, action)| (complaint.in_doubt(doubt.as_deref()), action))
            .collect()
    }

    fn validate(&self, validation: &'p Validation) -> Option<Complaint<'p>> {
        let Validation { expression, reason, .. } = validation;
        let program = &expression.program;
        match self.evaluator.holds(program, |name| self.variable(name, program)) {
            Ok(true) => None,
            Ok(false) => Some(Complaint {
                ground: Ground::Refused(*reason),
                field: expression.field(),
                detail: self.message(validation),
            }),
            Err(failure) => self.failed(expression, failure),
        }
    }

    fn annotate(&self, annotation: &'p Expression) -> Option<Complaint<'p>> {
        let failure = match self.evaluate(&annotation.program) {
            Ok(value) if value.is_null() || value.as_str().is_some() => return None,
            Ok(value) => Failure::Error(format!("expected string or null, found {}", value.type_name())),
            Err(failure) => failure,
        };
        // Under `Ignore` no annotation can change the verdict, so one that is not known is no loss.
        if self.policy.ignores_errors { None } else { self.failed(annotation, failure) }
    }

    fn failed(&self, expression: &'p Expression, failure: Failure) -> Option<Complaint<'p>> {
        let (ground, detail) = match failure {
            Failure::Error(_) if self.policy.ignores_errors => return None,
            Failure::Error(error) => (
                Ground::Erred,
                format!("{error}, in the expression {}", on_one_line(expression.program.source())),
            ),
            Failure::Spent { .. } | Failure::Unknown(_) => (Ground::Unchecked, failure.to_string()),
        };
        Some(Complaint { ground, field: expression.field(), detail })
    }

    fn message(&self, validation: &Validation) -> String {
        match validation.message_expression.as_ref().and_then(|worded| self.worded(&worded.program)) {
            Some(message) => message,
            None if !validation.message.is_empty() => validation.message.clone(),
            None => format!("must satisfy {}", on_one_line(validation.expression.program.source())),
        }
    }

    /// The result of a `messageExpression`, if it is one line. None runs where it could quote a Secret.
    fn worded(&self, program: &Program) -> Option<String> {
        if self
            .params
            .into_iter()
            .chain([&self.review.object])
            .any(|object| Kind::of(object.root()) == Kind::SECRET)
        {
            return None;
        }
        let result = self.evaluate(program).ok()?;
        let message = result.as_str()?.trim();
        (!message.is_empty() && message.len() <= MAX_MESSAGE_BYTES && !message.contains('\n'))
            .then(|| message.to_owned())
    }

    /// A condition runs before the API server has looked the Namespace up.
    fn condition_holds(&self, program: &Program) -> Result<bool, Failure> {
        self.evaluator.holds(program, |name| match name {
            "namespaceObject" => Ok(Datum::null()),
            _ => self.variable(name, program),
        })
    }

    fn evaluate(&self, program: &Program) -> Outcome<'a> {
        self.evaluator.evaluate(program, |name| self.variable(name, program))
    }

    fn variable(&self, name: &str, reader: &Program) -> Outcome<'a> {
        if let Some(doubt) = self.review.doubt_about(name, reader) {
            return Err(Failure::Unknown(doubt));
        }
        // The whole request includes the user.
        if name == "request"
            && reader.reads().iter().any(|read| read.variable == name && read.path.is_empty())
        {
            self.user()?;
        }
        if let Some(value) = self.values.borrow().get(name) {
            return value.clone();
        }
        // The last variable of a name counts, so one that is declared twice can come to depend on itself.
        let circular = Err(Failure::Unknown(format!("{name} is declared twice")));
        self.values.borrow_mut().insert(name.to_owned(), circular);
        let value = self.compute(name);
        self.values.borrow_mut().insert(name.to_owned(), value.clone());
        value
    }

    fn compute(&self, name: &str) -> Outcome<'a> {
        let review = self.review;
        let whole = |document: Option<&'a Document>| Ok(Datum::json(document.map(Document::root)));
        match name {
            "object" => whole(Some(&review.object)),
            "oldObject" => whole(review.old.as_ref()),
            "params" => whole(self.params),
            "request" => whole(Some(&review.request)),
            "request.userInfo" => Ok(Datum::json(Some(self.user()?))),
            "namespaceObject" => {
                whole(review.namespace.as_ref().map_err(|why| Failure::Unknown(why.clone()))?.as_ref())
            }
            _ => match Variable::find(&self.policy.variables, name) {
                Some(variable) => self.evaluate(&variable.expression.program),
                None => Err(Failure::Unknown("it asks the authorizer, which only a cluster has".to_owned())),
            },
        }
    }

    fn user(&self) -> Result<Value<'a>, Failure> {
        let unknown = || Failure::Unknown("it reads the user, who is not known without --user".to_owned());
        self.review.request.root().get("userInfo").ok_or_else(unknown)
    }
}
