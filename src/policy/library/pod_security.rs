//! The Pod Security Standards as they stood in an earlier release of Kubernetes.

use serde_json::Value;

use super::entries::{BASELINE, Error, RESTRICTED};
use crate::policy::validator::Policy;

/// A level of the standards that refuses something.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Level {
    Baseline,
    Restricted,
}

/// The rules that came later than 1.0, each with its minor release.
const LATER_RULES: [(&str, u32); 7] = [
    ("privilege-escalation", 8),
    ("seccomp", 19),
    ("seccomp-set", 19),
    ("capabilities-dropped", 22),
    ("capabilities-added", 22),
    ("run-as-user", 23),
    ("host-probes", 34),
];

/// The values that were allowed later than 1.0.
const LATER_VALUES: [(&str, u32); 8] = [
    ("net.ipv4.ip_local_reserved_ports", 27),
    ("net.ipv4.tcp_fin_timeout", 29),
    ("net.ipv4.tcp_keepalive_intvl", 29),
    ("net.ipv4.tcp_keepalive_probes", 29),
    ("net.ipv4.tcp_keepalive_time", 29),
    ("container_engine_t", 31),
    ("net.ipv4.tcp_rmem", 32),
    ("net.ipv4.tcp_wmem", 32),
];

/// Since this release, a Pod that says it is for Windows needs none of Linux's settings.
const WINDOWS_EXEMPT_SINCE: u32 = 25;

/// The policy of a level in the release 1.`minor`, or else in the latest that the library knows.
pub fn pod_security(level: Level, minor: Option<u32>) -> Result<Policy, Error> {
    let entry = if level == Level::Baseline { &BASELINE } else { &RESTRICTED };
    entry.compile_edited(|policy| turn_back(&mut policy["spec"], minor.unwrap_or(u32::MAX)))
}

/// Takes what came after 1.`minor` out of a rule or a spec, and out of the rules in it.
fn turn_back(rule: &mut Value, minor: u32) {
    let is_later = |table: &[(&str, u32)], text: &Value| {
        table.iter().any(|(name, since)| text == name && minor < *since)
    };
    if let Some(values) = rule.get_mut("oneOf").and_then(Value::as_array_mut) {
        values.retain(|value| !is_later(&LATER_VALUES, value));
    }
    if minor < WINDOWS_EXEMPT_SINCE && rule["when"].as_str().is_some_and(|when| when.contains("'windows'")) {
        rule["when"] = Value::Null;
    }
    if let Some(nested) = rule.get_mut("rules").and_then(Value::as_array_mut) {
        for rule in nested.iter_mut() {
            turn_back(rule, minor);
        }
        nested.retain(|rule| {
            !is_later(&LATER_RULES, &rule["name"]) && !rule["rules"].as_array().is_some_and(Vec::is_empty)
        });
    }
}
