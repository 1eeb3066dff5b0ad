//! What the cases of `tests/conformance/policy.jsonl` cannot show, as `check` makes no such request.

mod data;
mod exceptions;
mod library;
mod loading;
mod pods;
mod remote;
mod requests;
mod rules;
mod screen;

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::*;
use crate::engine::{
    Engine, Facts, Finding, Inventory, Kind, OnLookupError, Operation, Request, Settings, Store, Validator,
    Verdict,
};
use crate::field::Violation;
use crate::json::Document;
use crate::kinds::Kinds;

fn yaml(text: &str) -> Json {
    serde_saphyr::from_str(text).unwrap_or_else(|error| panic!("{text}: {error}"))
}

fn document(json: &Json) -> Arc<Document> {
    Arc::new(Document::parse(json.to_string()).unwrap())
}

/// The policy `p` with this `spec`. It is on Deployments unless it says otherwise.
fn manifest(mut spec: Json) -> Json {
    if spec["match"]["kinds"].is_null() && spec["match"]["pods"].is_null() {
        spec["match"]["kinds"] = json!([{"apiVersion": "apps/v1", "kind": "Deployment"}]);
    }
    json!({"apiVersion": KIND.api_version(), "kind": KIND.name, "metadata": {"name": "p"}, "spec": spec})
}

fn policy(spec: &str) -> Policy {
    Policy::compile(document(&manifest(yaml(spec))).root())
        .unwrap_or_else(|faults| panic!("{spec}: {faults:?}"))
}

/// All that is wrong with the policy of this `spec`.
fn faults_of(spec: &str) -> Vec<String> {
    Policy::compile(document(&manifest(yaml(spec))).root())
        .err()
        .unwrap_or_default()
        .iter()
        .map(brief)
        .collect()
}

/// A Deployment with these members, unless they name another kind.
fn object(members: Json) -> Arc<Document> {
    let mut object = json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": {"name": "web"}});
    members.as_object().unwrap().iter().for_each(|(key, value)| object[key] = value.clone());
    document(&object)
}

fn judge_with(policy: &Policy, request: &Request<'_>, store: &dyn Store) -> Verdict {
    Engine::new(vec![policy.clone().into_validator()], Settings::default())
        .judge_offline(request, &Facts::new(store))
}

fn judge(policy: &Policy, request: &Request<'_>) -> Verdict {
    judge_with(policy, request, &Inventory::new(true))
}

/// The verdict on a CREATE, or with an `old` object an UPDATE.
fn write(policy: &Policy, new: Json, old: Option<Json>) -> Verdict {
    let (new, old) = (object(new), old.map(object));
    judge(policy, &Request::write(new.root(), old.as_deref().map(Document::root), "shop"))
}

fn brief(violation: &Violation) -> String {
    format!("{} {:?}", violation.field, violation.reason)
}

fn causes(verdict: &Verdict) -> Vec<String> {
    verdict.causes.iter().map(|cause| brief(&cause.violation)).collect()
}

fn lines(findings: &[Finding]) -> Vec<String> {
    findings.iter().map(Finding::to_string).collect()
}
