//! A task's check and health check.

use super::environment;
use super::examples::STATE;
use super::json::Choice;
use super::message::check_body;
use super::model::{Check, CheckType, Command, HealthCheck, Launched, Message, Text};
use crate::engine::reader::{Field, Place};
use crate::engine::{Report, rules};

rules! {
    TYPE = "mesos/check-type" {
        summary: "a check or health check has a type",
        why: "The master infers one only for a COMMAND or HTTP health check in a LAUNCH.",
        given: STATE,
        failing: job!("health_check: {tcp: {port: 80}}"),
        passing: job!("health_check: {type: TCP, tcp: {port: 80}}"),
    }
    BODY = "mesos/check-body" {
        summary: "a check has the field that its type names",
        why: "That field says what to run or to connect to.",
        given: STATE,
        failing: job!("check: {type: TCP}"),
        passing: job!("check: {type: TCP, tcp: {port: 80}}"),
    }
    COMMAND_VALUE = "mesos/check-command-value" {
        summary: "the command of a check has a value",
        why: "Unlike a task, a check does not fall back on the entrypoint of an image.",
        given: STATE,
        failing: job!("health_check: {type: COMMAND, command: {arguments: [--ping]}}"),
        passing: job!("health_check: {type: COMMAND, command: {value: ./ping}}"),
    }
    HTTP_PATH = "mesos/check-http-path" {
        summary: "the path of an HTTP check starts with a slash",
        why: "It is put right after the port.",
        given: STATE,
        failing: job!("check: {type: HTTP, http: {port: 80, path: health}}"),
        passing: job!("check: {type: HTTP, http: {port: 80, path: /health}}"),
    }
    HTTP_SCHEME = "mesos/check-http-scheme" {
        summary: "the scheme of an HTTP health check is http or https",
        why: "The master takes no other, and none in capitals.",
        given: STATE,
        failing: job!("health_check: {type: HTTP, http: {port: 443, scheme: HTTPS}}"),
        passing: job!("health_check: {type: HTTP, http: {port: 443, scheme: https}}"),
    }
    SECONDS = "mesos/check-seconds" {
        summary: "the times of a check are not negative",
        why: "They are how long the executor waits.",
        given: STATE,
        failing: job!("check: {type: TCP, tcp: {port: 80}, timeout_seconds: -1}"),
        passing: job!("check: {type: TCP, tcp: {port: 80}, timeout_seconds: 0}"),
    }
}

pub fn check(field: &Message<'_, Check<'_>>, report: &mut Report) {
    let Some(check) = field.get() else { return };
    match check_type(&field.place, &check.kind, report) {
        Some(CheckType::COMMAND) if let Some(body) = check.command.get() => {
            check_command(&body.command, report)
        }
        Some(CheckType::HTTP) if let Some(http) = check.http.get() => check_path(&http.path, report),
        _ => {}
    }
    check_seconds(&[&check.delay_seconds, &check.interval_seconds, &check.timeout_seconds], report);
}

pub fn check_health(field: &Message<'_, HealthCheck<'_>>, launched: Launched, report: &mut Report) {
    let Some(check) = field.get() else { return };
    let inferred = match (check.command.is_absent(), check.http.is_absent()) {
        _ if launched == Launched::InGroup || !check.kind.is_absent() => None,
        (false, true) => Some(CheckType::COMMAND),
        (true, false) => Some(CheckType::HTTP),
        _ => None,
    };
    match inferred.or_else(|| check_type(&field.place, &check.kind, report)) {
        Some(CheckType::COMMAND) => check_command(&check.command, report),
        Some(CheckType::HTTP) if let Some(http) = check.http.get() => {
            if http.scheme.get().is_some_and(|scheme| !matches!(scheme, "http" | "https")) {
                report.not_supported(&HTTP_SCHEME, &http.scheme, &["http", "https"]);
            }
            check_path(&http.path, report);
        }
        _ => {}
    }
    check_seconds(
        &[&check.delay_seconds, &check.interval_seconds, &check.timeout_seconds, &check.grace_period_seconds],
        report,
    );
}

fn check_type(check: &Place<'_>, kind: &Choice<'_, CheckType>, report: &mut Report) -> Option<CheckType> {
    if kind.is_unset() {
        report.required(&TYPE, kind, kind.expectation());
        return None;
    }
    kind.get().inspect(|kind| check_body(&BODY, check, *kind, report))
}

fn check_command(command: &Message<'_, Command<'_>>, report: &mut Report) {
    if let Some(command) = command.get().filter(|command| command.value.is_absent()) {
        report.required(
            &COMMAND_VALUE,
            &command.value,
            "must be a shell command, or the path of an executable",
        );
    }
    environment::check(command, report);
}

fn check_path(path: &Text<'_>, report: &mut Report) {
    if path.get().is_some_and(|path| !path.starts_with('/')) {
        report.invalid(&HTTP_PATH, path, "must start with '/'");
    }
}

fn check_seconds(fields: &[&Field<'_, f64>], report: &mut Report) {
    for field in fields.iter().filter(|field| field.get().is_some_and(|seconds| seconds < 0.0)) {
        report.invalid(&SECONDS, field, "must not be negative");
    }
}
