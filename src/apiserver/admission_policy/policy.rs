//! Reading a ValidatingAdmissionPolicy.

use super::expression::{Expression, VARIABLES, Variable};
use super::faults::{Faults, text};
use super::matching::MatchResources;
use crate::cel::Environment;
use crate::engine::Kind;
use crate::engine::reader::Place;
use crate::field::Reason;

pub const POLICY: Kind<'static> =
    Kind::new("admissionregistration.k8s.io", "v1", "ValidatingAdmissionPolicy");

/// A variable may use the one before it, and each such use recurses.
const MAX_VARIABLES: usize = 256;

const MAX_PATTERN_BYTES: usize = 64 << 20;

/// The user is a variable of its own, so that the rest of the request can be known without it.
const BUILT_IN_VARIABLES: [&str; 6] =
    ["object", "oldObject", "request", "request.userInfo", "namespaceObject", "authorizer"];

pub struct Policy {
    pub constraints: MatchResources,
    pub param_kind: Option<Kind<'static>>,
    /// Whether `failurePolicy` is `Ignore`.
    pub ignores_errors: bool,
    pub conditions: Vec<Expression>,
    pub variables: Vec<Variable>,
    pub validations: Vec<Validation>,
    /// Their values go to the audit log. Only an error in one shows in a verdict.
    pub audit_annotations: Vec<Expression>,
}

pub struct Validation {
    pub expression: Expression,
    pub message: String,
    pub message_expression: Option<Expression>,
    pub reason: Reason,
}

impl Policy {
    pub fn read(spec: &Place<'_>, faults: &mut Faults<'_>) -> Self {
        let matching = spec.field("matchConstraints");
        if matching.field("resourceRules").items().next().is_none() {
            faults.add(&matching.field("resourceRules"), "is required");
        }
        let constraints = MatchResources::read(&matching, faults);
        let param_kind = read_param_kind(&spec.field("paramKind"), faults);

        let mut compiler = Compiler::new(param_kind.is_some(), faults);
        let conditions = compiler.each(&spec.field("matchConditions"), "expression");
        compiler.declare(&spec.field("variables"));
        let (validations, annotations) = (spec.field("validations"), spec.field("auditAnnotations"));
        if validations.items().chain(annotations.items()).next().is_none() {
            compiler.faults.add(&validations, "is required without auditAnnotations");
        }
        Self {
            constraints,
            param_kind,
            ignores_errors: text(&spec.field("failurePolicy")) == "Ignore",
            conditions,
            validations: validations.items().filter_map(|item| compiler.validation(&item)).collect(),
            audit_annotations: compiler.each(&annotations, "valueExpression"),
            variables: compiler.variables,
        }
    }
}

fn read_param_kind(at: &Place<'_>, faults: &mut Faults<'_>) -> Option<Kind<'static>> {
    at.value()?;
    Some(
        Kind::from_api_version(faults.text(&at.field("apiVersion")), faults.text(&at.field("kind")))
            .to_static(),
    )
}

struct Compiler<'f, 'a> {
    environment: Environment,
    variables: Vec<Variable>,
    pattern_bytes: usize,
    faults: &'f mut Faults<'a>,
}

impl<'f, 'a> Compiler<'f, 'a> {
    fn new(has_params: bool, faults: &'f mut Faults<'a>) -> Self {
        let mut environment = Environment::kubernetes(&BUILT_IN_VARIABLES);
        if has_params {
            environment.declare("params".to_owned());
        }
        Self { environment, variables: Vec::new(), pattern_bytes: 0, faults }
    }

    fn compile(&mut self, at: &Place<'_>) -> Option<Expression> {
        let source = self.faults.text(at);
        if source.is_empty() || self.pattern_bytes > MAX_PATTERN_BYTES {
            return None;
        }
        let program = match self.environment.compile(source) {
            Ok(program) => program,
            Err(fault) => {
                self.faults.add(at, &fault);
                return None;
            }
        };
        self.pattern_bytes += program.pattern_bytes();
        if self.pattern_bytes > MAX_PATTERN_BYTES {
            let limit = MAX_PATTERN_BYTES >> 20;
            self.faults.add(at, &format!("the patterns of a policy may compile to at most {limit} MiB"));
        }
        Some(Expression::new(program, &self.variables))
    }

    fn each(&mut self, list: &Place<'_>, field: &str) -> Vec<Expression> {
        list.items().filter_map(|item| self.compile(&item.field(field))).collect()
    }

    /// Each variable sees those before it.
    fn declare(&mut self, list: &Place<'_>) {
        if list.items().count() > MAX_VARIABLES {
            self.faults.add(list, &format!("may have at most {MAX_VARIABLES} items"));
        }
        for item in list.items() {
            let name = format!("{VARIABLES}{}", self.faults.text(&item.field("name")));
            if self.variables.len() < MAX_VARIABLES
                && let Some(expression) = self.compile(&item.field("expression"))
            {
                self.variables.push(Variable { name: name.clone(), expression });
            }
            self.environment.declare(name);
        }
    }

    fn validation(&mut self, at: &Place<'_>) -> Option<Validation> {
        let expression = self.compile(&at.field("expression"));
        let worded = at.field("messageExpression");
        let message_expression = if text(&worded).is_empty() { None } else { self.compile(&worded) };
        let reasons = ["Invalid", "Forbidden", "Unauthorized", "RequestEntityTooLarge"];
        let reason = match self.faults.choice(&at.field("reason"), &reasons) {
            "Forbidden" | "Unauthorized" => Reason::Forbidden,
            _ => Reason::Invalid,
        };
        let message = text(&at.field("message")).trim().to_owned();
        Some(Validation { expression: expression?, message, message_expression, reason })
    }
}
