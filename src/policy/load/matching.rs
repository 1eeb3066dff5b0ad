//! Loading `spec.match`.

use std::collections::BTreeSet;

use super::{Loader, text};
use crate::engine::builtin::POLICY_VALID;
use crate::engine::reader::Place;
use crate::engine::{Kind, Operation};
use crate::field::names;
use crate::policy::KIND;
use crate::policy::matching::{Match, Requirement, Selector};
use crate::policy::variables::Variable;

const MAX_KINDS: usize = 64;

impl Loader<'_> {
    pub(super) fn matching(&mut self, at: &Place<'_>) -> Match {
        self.judged_kinds(&at.field("kinds"));

        let listed = at.field("operations");
        self.refuse_empty_list(&listed);
        let operations = match listed.value() {
            Some(_) => listed.items().filter_map(|item| Operation::parse(text(&item)?)).collect(),
            None => BTreeSet::from([Operation::Create, Operation::Update]),
        };

        let written = at.field("condition");
        let condition = self.expression(&written, &[]);
        if condition
            .as_ref()
            .is_some_and(|it| it.mentions(Variable::Value) || it.mentions(Variable::OldValue))
        {
            self.report.invalid(
                &POLICY_VALID,
                &written,
                "has no field, and so no self; use object or oldObject",
            );
        }
        Match {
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
