//! Loading `spec.match`.

use std::collections::BTreeSet;

use super::{Loader, is_true, text};
use crate::engine::builtin::POLICY_VALID;
use crate::engine::reader::Place;
use crate::engine::{Kind, Operation};
use crate::field::names;
use crate::json::Type;
use crate::kinds::pod_template;
use crate::policy::crd::KIND;
use crate::policy::matching::{Match, POD, Requirement, Selector};
use crate::policy::variables::Variable;

const MAX_KINDS: usize = 64;

impl Loader<'_> {
    pub(super) fn matching(&mut self, at: &Place<'_>) -> Match {
        let (kinds, listed) = (at.field("kinds"), at.field("operations"));
        let mut operations = BTreeSet::from([Operation::Create, Operation::Update]);
        self.pods = is_true(&at.field("pods"));
        if self.pods {
            self.kinds = [POD].into_iter().chain(pod_template::workloads()).collect();
            for key in [&kinds, &listed].into_iter().filter(|key| key.value().is_some()) {
                self.report.forbidden(&POLICY_VALID, key, "may not be set beside pods: true");
            }
        } else {
            if kinds.value().is_none()
                && at.value().is_some_and(|written| written.json_type() == Type::Object)
            {
                self.report.required(&POLICY_VALID, &kinds, "a policy needs kinds, or pods: true");
            }
            self.judged_kinds(&kinds);
            self.refuse_empty_list(&listed);
            if listed.value().is_some() {
                operations = listed.items().filter_map(|item| Operation::parse(text(&item)?)).collect();
            }
            if operations.contains(&Operation::Create) {
                self.warn_of_lost_pods(&kinds);
            }
        }

        let written = at.field("condition");
        let condition = self.expression(&written, &[]);
        if condition
            .as_ref()
            .is_some_and(|cel| cel.mentions(Variable::Value) || cel.mentions(Variable::OldValue))
        {
            self.report.invalid(
                &POLICY_VALID,
                &written,
                "has no field, and so no self; use object or oldObject",
            );
        }
        Match {
            pods: self.pods,
            kinds: self.kinds.clone(),
            operations: operations.into_iter().collect(),
            objects: self.selector(&at.field("objectSelector")),
            namespaces: self.selector(&at.field("namespaceSelector")),
            condition,
        }
    }

    fn judged_kinds(&mut self, list: &Place<'_>) {
        self.refuse_empty_list(list);
        if list.items().count() > MAX_KINDS {
            self.report.too_many(&POLICY_VALID, list, list.items().count(), MAX_KINDS);
        }
        for item in list.items().take(MAX_KINDS) {
            match self.kind(&item) {
                Some(kind) if could_lock_out(&kind) => {
                    let detail =
                        format!("a policy on {} could lock the cluster, or its own repair, out", kind.name);
                    self.report.forbidden(&POLICY_VALID, &item.field("kind"), detail);
                }
                Some(kind) if !self.kinds.contains(&kind) => self.kinds.push(kind),
                _ => {}
            }
        }
    }

    /// A controller's CREATE is never ratcheted.
    fn warn_of_lost_pods(&mut self, kinds: &Place<'_>) {
        let is_made_by_controllers = |item: &Place<'_>| {
            let kind = item.value().map(Kind::of);
            kind.is_some_and(|kind| {
                matches!((&*kind.group, &*kind.name), ("", "Pod") | ("apps", "ReplicaSet") | ("batch", "Job"))
            })
        };
        if let Some(item) = kinds.items().find(is_made_by_controllers) {
            let detail = "a stored workload that breaks a rule will lose its Pods, as its controller's writes are \
                denied; with match.pods: true in place of kinds, it keeps them";
            self.warn(&item, detail);
        }
    }

    fn selector(&mut self, at: &Place<'_>) -> Selector {
        let mut requirements = Vec::new();
        for label in at.field("matchLabels").entries() {
            let key = self.label_key(&label, label.key());
            let values = Vec::from_iter(self.label_value(&label));
            requirements.push(Requirement { key, values, must_have: true });
        }
        for term in at.field("matchExpressions").items() {
            let (key, listed) = (term.field("key"), term.field("values"));
            let operator = term.value().map_or("", |term| term.text_at(&["operator"]));
            match (operator, listed.items().next()) {
                ("In" | "NotIn", None) => {
                    self.report.required(&POLICY_VALID, &listed, "for In and NotIn");
                }
                ("Exists" | "DoesNotExist", Some(_)) => {
                    self.report.forbidden(
                        &POLICY_VALID,
                        &listed,
                        "may not be set for Exists and DoesNotExist",
                    );
                }
                _ => {}
            }
            requirements.push(Requirement {
                key: text(&key).map(|name| self.label_key(&key, name)).unwrap_or_default(),
                values: listed.items().filter_map(|value| self.label_value(&value)).collect(),
                must_have: matches!(operator, "In" | "Exists"),
            });
        }
        Selector(requirements)
    }

    fn label_key(&mut self, at: &Place<'_>, key: &str) -> String {
        if !names::is_qualified_name(key) {
            self.report.invalid(&POLICY_VALID, at, "no label can have this key").showing(key);
        }
        key.to_owned()
    }

    fn label_value(&mut self, at: &Place<'_>) -> Option<String> {
        match text(at)? {
            value if names::is_label_value(value) => Some(value.to_owned()),
            _ => self.invalid(at, "no label can have this value"),
        }
    }
}

/// Leader election, authentication, authorisation, and the policies themselves.
fn could_lock_out(kind: &Kind<'_>) -> bool {
    match (&*kind.group, &*kind.name) {
        ("coordination.k8s.io", "Lease") | ("authentication.k8s.io", "TokenReview") => true,
        ("authorization.k8s.io", name) => name.ends_with("Review"),
        (group, name) => group == KIND.group && name == KIND.name,
    }
}
