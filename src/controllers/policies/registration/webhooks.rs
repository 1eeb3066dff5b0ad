//! Entries as a ValidatingWebhookConfiguration holds them.
//!
//! The chart makes one entry for policies, and leaves its `rules` out. Any other is a copy of that one with a
//! failure policy and selectors of its own, so it follows whatever the chart's values say.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::layout::{Demand, Entry, Target, Versions};
use super::scope::{Labelled, Scope};
use crate::policy::{FailurePolicy, Requirement};

/// The name of the chart's entry. The name of each copy ends in it.
pub const TEMPLATE: &str = "policies.fieldgate.dev";

const SELECTORS: [(Labelled, &str); 2] =
    [(Labelled::Namespace, "namespaceSelector"), (Labelled::Object, "objectSelector")];

/// The `webhooks` of a registration that has the chart's entry.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Webhooks {
    pub all: Vec<Value>,
    /// The chart's entry, without its rules.
    pub template: Value,
}

impl Webhooks {
    pub fn of(all: Vec<Value>) -> Option<Self> {
        let mut template = all.iter().find(|webhook| webhook["name"] == TEMPLATE)?.clone();
        template.as_object_mut()?.shift_remove("rules");
        Some(Self { all, template })
    }

    /// Whether the chart says `Ignore`, which no policy can overrule.
    pub fn ignores_failures(&self) -> bool {
        failure_policy(&self.template) == FailurePolicy::Ignore
    }

    /// A demand, as far as the chart's entry leaves a choice.
    pub fn adapt(&self, demand: &Demand) -> Demand {
        let mut adapted = demand.clone();
        if self.ignores_failures() {
            (adapted.failure_policy, adapted.scope) = (FailurePolicy::Ignore, Scope::default());
        }
        // The old object may meet one selector and the new one the other, which the two in one would not match.
        if self.template["objectSelector"].as_object().is_some_and(|selector| !selector.is_empty()) {
            adapted.scope = adapted.scope.of_any_object();
        }
        adapted
    }

    /// The entries for policies.
    pub fn entries(&self) -> Vec<Entry> {
        let ours = self.all.iter().filter(|webhook| webhook["name"] == TEMPLATE || is_copy(webhook));
        ours.filter_map(|webhook| self.read(webhook)).collect()
    }

    /// The same, with these as the entries for policies.
    pub fn with(&self, entries: &[Entry]) -> Self {
        let needs_no_copy = |entry: &Entry| {
            entry.failure_policy == failure_policy(&self.template) && entry.scope.is_everything()
        };
        let main = entries.iter().position(needs_no_copy);
        let mut all = Vec::new();
        for webhook in self.all.iter().filter(|webhook| !is_copy(webhook)) {
            all.push(match main {
                _ if webhook["name"] != TEMPLATE => webhook.clone(),
                Some(main) => self.write(TEMPLATE, &entries[main]),
                None => self.template.clone(),
            });
        }
        let mut counts = BTreeMap::<FailurePolicy, usize>::new();
        for (_, entry) in entries.iter().enumerate().filter(|(position, _)| Some(*position) != main) {
            let count = counts.entry(entry.failure_policy).or_default();
            *count += 1;
            let prefix = entry.failure_policy.as_str().to_ascii_lowercase();
            all.push(self.write(&format!("{prefix}-{count}.{TEMPLATE}"), entry));
        }
        Self { all, template: self.template.clone() }
    }

    /// `None` if it matches nothing.
    fn read(&self, webhook: &Value) -> Option<Entry> {
        let mut requirements = Vec::new();
        for (labelled, field) in SELECTORS {
            let inherited = items(&self.template[field]["matchExpressions"]);
            let own =
                items(&webhook[field]["matchExpressions"]).iter().filter(|term| !inherited.contains(term));
            requirements.extend(own.map(|term| (labelled, read_requirement(term))));
        }
        let scope = Scope::of(requirements)?;
        Some(Entry { failure_policy: failure_policy(webhook), scope, rules: read_rules(&webhook["rules"]) })
    }

    fn write(&self, name: &str, entry: &Entry) -> Value {
        let mut webhook = self.template.clone();
        webhook["name"] = name.into();
        webhook["failurePolicy"] = entry.failure_policy.as_str().into();
        webhook["rules"] = write_rules(&entry.rules);
        for (labelled, field) in SELECTORS {
            let own = entry.scope.requirements().filter(|(of, _)| *of == labelled);
            let mut terms = items(&self.template[field]["matchExpressions"]).to_vec();
            terms.extend(own.map(|(_, requirement)| write_requirement(&requirement)));
            if !terms.is_empty() {
                webhook[field]["matchExpressions"] = terms.into();
            }
        }
        webhook
    }
}

/// Whether the server made it: `ignore-1.policies.fieldgate.dev`.
fn is_copy(webhook: &Value) -> bool {
    let prefix = webhook["name"].as_str().and_then(|name| name.strip_suffix(TEMPLATE)?.strip_suffix('.'));
    matches!(prefix.and_then(|prefix| prefix.split_once('-')), Some(("fail" | "ignore", _)))
}

fn failure_policy(webhook: &Value) -> FailurePolicy {
    webhook["failurePolicy"].as_str().and_then(FailurePolicy::parse).unwrap_or(FailurePolicy::Fail)
}

fn read_requirement(term: &Value) -> Requirement {
    Requirement {
        key: term["key"].as_str().unwrap_or_default().to_owned(),
        values: texts(&term["values"]).collect(),
        must_have: term["operator"] == "In" || term["operator"] == "Exists",
    }
}

fn write_requirement(Requirement { key, values, must_have }: &Requirement) -> Value {
    match (must_have, values.is_empty()) {
        (true, true) => json!({"key": key, "operator": "Exists"}),
        (false, true) => json!({"key": key, "operator": "DoesNotExist"}),
        (true, false) => json!({"key": key, "operator": "In", "values": values}),
        (false, false) => json!({"key": key, "operator": "NotIn", "values": values}),
    }
}

fn read_rules(rules: &Value) -> BTreeMap<Target, Versions> {
    let mut read = BTreeMap::<Target, Versions>::new();
    // A rule with a narrower scope is none of ours, and may match nothing.
    for rule in items(rules).iter().filter(|rule| rule["scope"] == "*") {
        for group in texts(&rule["apiGroups"]) {
            for resource in texts(&rule["resources"]) {
                for operation in texts(&rule["operations"]) {
                    let target = Target { group: group.clone(), resource: resource.clone(), operation };
                    read.entry(target).or_default().extend(texts(&rule["apiVersions"]));
                }
            }
        }
    }
    read
}

/// A rule for each resource, as the API server stores it.
fn write_rules(rules: &BTreeMap<Target, Versions>) -> Value {
    let mut operations = BTreeMap::<_, Vec<&str>>::new();
    for (target, versions) in rules {
        operations.entry((&target.group, &target.resource, versions)).or_default().push(&target.operation);
    }
    let rule = |((group, resource, versions), operations)| {
        json!({
            "apiGroups": [group],
            "apiVersions": versions,
            "operations": operations,
            "resources": [resource],
            "scope": "*",
        })
    };
    operations.into_iter().map(rule).collect()
}

fn items(list: &Value) -> &[Value] {
    list.as_array().map_or(&[], Vec::as_slice)
}

fn texts(list: &Value) -> impl Iterator<Item = String> {
    items(list).iter().filter_map(Value::as_str).map(str::to_owned)
}
