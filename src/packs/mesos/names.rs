//! Ids and roles.

use std::collections::HashSet;

use super::examples::{AGENT, FRAMEWORK};
use super::json::is_space;
use super::model::{IdField, Text};
use crate::engine::{Report, rules};

/// An id becomes the name of a directory, so this is `NAME_MAX`.
const MAX_ID_BYTES: usize = 255;

macro_rules! agent_id {
    ($($part:expr),+) => { concat!("spec: {agent_info: {id: {value: '", $($part,)+ "'}}}") };
}

macro_rules! times_five {
    ($text:expr) => {
        concat!($text, $text, $text, $text, $text)
    };
}

rules! {
    ID_EMPTY = "mesos/id-empty" {
        summary: "the id of a task, executor, agent or volume is not empty",
        why: "The agent names a directory after it.",
        base: AGENT,
        failing: agent_id!(""),
        passing: agent_id!("7f3a-S1"),
    }
    ID_TOO_LONG = "mesos/id-too-long" {
        summary: "an id has at most 255 bytes",
        why: "The agent names a directory after it, and a file name can be no longer.",
        base: AGENT,
        failing: agent_id!(times_five!(times_five!("0123456789")), "-S1234"),
        passing: agent_id!(times_five!(times_five!("0123456789")), "-S123"),
    }
    ID_DOTS = "mesos/id-dots" {
        summary: "an id is neither `.` nor `..`",
        why: "As the name of a directory, it would lead out of the sandbox.",
        base: AGENT,
        failing: agent_id!(".."),
        passing: agent_id!("node..1"),
    }
    ID_CHARACTERS = "mesos/id-characters" {
        summary: "an id has no slash, backslash or control character",
        why: "The agent names a directory after it. Spaces and letters beyond ASCII are fine.",
        base: AGENT,
        failing: agent_id!("rack/1"),
        passing: agent_id!("rack 1"),
    }
    ROLE_EMPTY = "mesos/role-empty" {
        summary: "a role is not empty",
        why: "An empty role is not the default one, which is `*`.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {role: ''}}",
        passing: "spec: {framework_info: {role: '*'}}",
    }
    ROLE_SLASHES = "mesos/role-slashes" {
        summary: "each slash of a role stands between two parts",
        why: "A role is a path in the tree of roles, and no node of it is without a name.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {role: eng/}}",
        passing: "spec: {framework_info: {role: eng/ci}}",
    }
    ROLE_PART = "mesos/role-part" {
        summary: "no part of a role is `.`, `..` or `*`",
        why: "Roles name directories on the agent, and `*` means the default role only on its own.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {role: eng/*}}",
        passing: "spec: {framework_info: {role: eng/all}}",
    }
    ROLE_DASH = "mesos/role-dash" {
        summary: "no part of a role starts with a dash",
        why: "Roles name directories on the agent, and such a name reads as an option.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {role: eng/-ci}}",
        passing: "spec: {framework_info: {role: eng-ci}}",
    }
    ROLE_CHARACTERS = "mesos/role-characters" {
        summary: "a role has no whitespace and no DEL",
        why: "The master refuses such a role wherever it is written.",
        base: FRAMEWORK,
        failing: "spec: {framework_info: {role: data science}}",
        passing: "spec: {framework_info: {role: data-science}}",
    }
}

pub type Roles<'a> = HashSet<&'a str>;

pub fn check_id(id: &IdField<'_>, report: &mut Report) {
    if let Some(id) = id.get() {
        check_id_text(&id.value, report);
    }
}

pub fn check_id_text(field: &Text<'_>, report: &mut Report) {
    let Some(id) = field.get() else { return };
    if id.is_empty() {
        report.required(&ID_EMPTY, field, "must not be empty");
    }
    if id.len() > MAX_ID_BYTES {
        report.too_long(&ID_TOO_LONG, field, MAX_ID_BYTES);
    }
    if matches!(id, "." | "..") {
        report.invalid(&ID_DOTS, field, "must not be '.' or '..'");
    }
    if id.bytes().any(|byte| matches!(byte, b'/' | b'\\') || byte.is_ascii_control()) {
        report.invalid(&ID_CHARACTERS, field, "must not contain a slash, a backslash or a control character");
    }
}

/// Returns the role if it is written and valid.
pub fn check_role<'a>(field: &Text<'a>, report: &mut Report) -> Option<&'a str> {
    let role = field.get()?;
    let has_part = |is_bad: fn(&str) -> bool| role.split('/').any(is_bad);
    let faults = [
        (&ROLE_EMPTY, role.is_empty(), "must not be empty"),
        (
            &ROLE_SLASHES,
            !role.is_empty() && has_part(str::is_empty),
            "must not start or end with '/', or contain '//'",
        ),
        (
            &ROLE_PART,
            role != "*" && has_part(|part| matches!(part, "." | ".." | "*")),
            "no part may be '.', '..' or '*'",
        ),
        (&ROLE_DASH, has_part(|part| part.starts_with('-')), "no part may start with '-'"),
        (
            &ROLE_CHARACTERS,
            role.bytes().any(|byte| is_space(byte) || byte == 0x7f),
            "must not contain whitespace or DEL",
        ),
    ];
    let mut valid = Some(role);
    for (rule, _, detail) in faults.into_iter().filter(|(_, is_broken, _)| *is_broken) {
        report.invalid(rule, field, detail);
        valid = None;
    }
    valid
}
