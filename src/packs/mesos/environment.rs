//! The environment of a command. Whatever is reported here is redacted, as its line may hold a secret.

use super::examples::STATE;
use super::json::Bytes;
use super::model::{Command, Message, Secret, SecretType, Variable, VariableType};
use crate::engine::reader::Field;
use crate::engine::{Report, Rule, rules};

rules! {
    TYPE = "mesos/env-type" {
        summary: "a variable is of type VALUE or SECRET",
        why: "The type says which field holds it. It is VALUE if it is left out.",
        given: STATE,
        failing: variable!("type: UNKNOWN, value: abc"),
        passing: variable!("value: abc"),
    }
    MISSING = "mesos/env-missing" {
        summary: "a variable has the value or the secret that its type names",
        why: "It is not taken from the agent's environment. An empty string is a value.",
        given: STATE,
        failing: variable!("type: VALUE"),
        passing: variable!("type: VALUE, value: ''"),
    }
    EXTRA = "mesos/env-extra" {
        summary: "a variable does not have both a value and a secret",
        why: "It would be unclear which one the task gets.",
        given: STATE,
        failing: variable!("type: SECRET, value: abc, secret: {type: REFERENCE, reference: {name: api}}"),
        passing: variable!("type: SECRET, secret: {type: REFERENCE, reference: {name: api}}"),
    }
    SECRET_MISSING = "mesos/secret-missing" {
        summary: "a variable's secret has the reference or the value that its type names",
        why: "There would be nothing to resolve.",
        given: STATE,
        failing: variable!("type: SECRET, secret: {type: REFERENCE}"),
        passing: variable!("type: SECRET, secret: {type: REFERENCE, reference: {name: api}}"),
    }
    SECRET_EXTRA = "mesos/secret-extra" {
        summary: "a variable's secret does not have both a reference and a value",
        why: "It would be unclear which one the task gets.",
        given: STATE,
        failing: variable!("type: SECRET, secret: {type: VALUE, value: {data: YWJj}, reference: {name: api}}"),
        passing: variable!("type: SECRET, secret: {type: VALUE, value: {data: YWJj}}"),
    }
    SECRET_NUL = "mesos/secret-nul" {
        summary: "a variable's secret has no zero byte",
        why: "An environment variable ends at the first one.",
        given: STATE,
        failing: variable!("type: SECRET, secret: {type: VALUE, value: {data: YQBj}}"),
        passing: variable!("type: SECRET, secret: {type: VALUE, value: {data: YWJj}}"),
    }
}

pub fn check(command: &Message<'_, Command<'_>>, report: &mut Report) {
    command
        .get()
        .into_iter()
        .flat_map(Command::variables)
        .for_each(|variable| check_variable(variable, report));
}

fn check_variable(variable: &Variable<'_>, report: &mut Report) {
    let rules = [&MISSING, &EXTRA];
    match variable.kind.or(VariableType::VALUE) {
        Some(VariableType::UNKNOWN) => {
            report.not_supported(&TYPE, &variable.kind, &["VALUE", "SECRET"]).redacted();
        }
        Some(VariableType::VALUE) => check_either(rules, "VALUE", &variable.value, &variable.secret, report),
        Some(VariableType::SECRET) => {
            check_either(rules, "SECRET", &variable.secret, &variable.value, report);
            variable.secret.get().into_iter().for_each(|secret| check_secret(secret, report));
        }
        None => {}
    }
}

fn check_secret(secret: &Secret<'_>, report: &mut Report) {
    let rules = [&SECRET_MISSING, &SECRET_EXTRA];
    match secret.kind.get() {
        Some(SecretType::REFERENCE) => {
            return check_either(rules, "REFERENCE", &secret.reference, &secret.value, report);
        }
        Some(SecretType::VALUE) => check_either(rules, "VALUE", &secret.value, &secret.reference, report),
        Some(SecretType::UNKNOWN) | None => {}
    }
    if let Some(value) = secret.value.get()
        && value.data.get().map(Bytes::to_vec).is_some_and(|bytes| bytes.contains(&0))
    {
        report.invalid(&SECRET_NUL, &value.data, "must not contain a zero byte").redacted();
    }
}

fn check_either<A: Copy, B: Copy>(
    [missing, extra]: [&'static Rule; 2],
    kind: &str,
    named: &Field<'_, A>,
    other: &Field<'_, B>,
    report: &mut Report,
) {
    if named.is_absent() {
        report.required(missing, named, format!("must be set for type {kind}")).redacted();
    }
    if other.is_present() {
        report.forbidden(extra, other, format!("must not be set for type {kind}")).redacted();
    }
}
