//! Loading the checks of one rule.

use std::cmp::Ordering;
use std::sync::Arc;

use super::{Loader, is_true, text};
use crate::engine::builtin::POLICY_VALID;
use crate::engine::reader::Place;
use crate::engine::{Index, Kind};
use crate::field::re2::Pattern;
use crate::field::{Reason, Shown};
use crate::json::{Nulls, Value};
use crate::policy::path::{self, Step};
use crate::policy::rule::{Check, Choices, Graph, Rivals};
use crate::policy::scalar::{Notation, Scalar, Unreadable};
use crate::policy::walk::Spot;

/// How many of the values of a `oneOf` its message lists.
const MAX_LISTED: usize = 32;

impl Loader<'_> {
    /// The checks of a rule whose values are at `paths`.
    pub(super) fn checks(
        &mut self,
        rule: &Place<'_>,
        notation: Option<Notation>,
        paths: &[Vec<Step>],
    ) -> Vec<Check> {
        let minimum = self.bound(&rule.field("minimum"), notation, Ordering::Less);
        let maximum = self.bound(&rule.field("maximum"), notation, Ordering::Greater);
        if let (Some(Check::Bound { limit: low, .. }), Some(Check::Bound { limit: high, .. })) =
            (&minimum, &maximum)
            && low > high
        {
            self.report.invalid(&POLICY_VALID, &rule.field("maximum"), "must not be below the minimum");
        }
        let checks = [
            is_true(&rule.field("forbidden")).then_some(Check::Forbidden),
            self.one_of(&rule.field("oneOf"), notation),
            self.pattern(&rule.field("pattern"), true),
            self.pattern(&rule.field("notPattern"), false),
            minimum,
            maximum,
            self.membership(&rule.field("in")),
            self.kind(&rule.field("reference")).map(Check::Reference),
            self.unique(&rule.field("unique"), paths),
            self.acyclic(&rule.field("acyclic"), paths),
            self.expression(&rule.field("expression"), paths).map(Check::Expression),
        ];
        checks.into_iter().flatten().collect()
    }

    fn scalar(&mut self, at: &Place<'_>, notation: Notation) -> Option<Scalar> {
        let value = at.value()?;
        let unreadable = match notation.read(value) {
            Ok(scalar) => return Some(scalar),
            Err(unreadable) => unreadable,
        };
        let hint = match notation {
            Notation::Number => ", unless `as` is set",
            _ if value.as_number().is_some() => ", in quotes",
            _ => "",
        };
        let reason = if unreadable == Unreadable::WrongType { Reason::TypeInvalid } else { Reason::Invalid };
        self.report.add(&POLICY_VALID, reason, at, format!("must be {}{hint}", notation.phrase()));
        None
    }

    fn bound(&mut self, at: &Place<'_>, notation: Option<Notation>, outside: Ordering) -> Option<Check> {
        let limit = self.scalar(at, notation.unwrap_or(Notation::Number))?;
        let written = at.value().map(|value| value.as_str().unwrap_or(value.raw()))?;
        let detail = format!("must be at {} {written}", if outside.is_lt() { "least" } else { "most" });
        Some(Check::Bound { limit, outside, detail })
    }

    fn one_of(&mut self, list: &Place<'_>, notation: Option<Notation>) -> Option<Check> {
        let values = list.value()?.items();
        self.refuse_empty_list(list);
        let mut choices = Choices::default();
        for (item, value) in list.items().zip(values.clone()) {
            match (notation, value.as_str()) {
                (Some(notation), _) => choices.scalars.extend(self.scalar(&item, notation)),
                (None, Some(text)) => {
                    choices.texts.insert(text.to_owned());
                }
                (None, None) => {
                    choices.others.insert(value.canonical(Nulls::Absent));
                }
            }
        }
        let mut listed: Vec<String> = values.clone().take(MAX_LISTED).map(shown_choice).collect();
        listed.extend(values.clone().nth(MAX_LISTED).map(|_| "...".to_owned()));
        choices.detail = format!("supported values: {}", listed.join(", "));
        Some(Check::OneOf(choices))
    }

    fn pattern(&mut self, at: &Place<'_>, must_match: bool) -> Option<Check> {
        let source = text(at)?;
        self.patterns.take(1, at, self.report)?;
        match Pattern::new(source) {
            Ok(pattern) => Some(Check::Pattern { pattern, must_match }),
            Err(error) => self.invalid(at, error.to_string()),
        }
    }

    fn membership(&mut self, at: &Place<'_>) -> Option<Check> {
        let paths = self.paths_from_root(at)?;
        self.read(at, &paths, &[], true);
        Some(Check::In { paths, detail: format!("must be one of {}", text(at)?) })
    }

    fn unique(&mut self, at: &Place<'_>, paths: &[Vec<Step>]) -> Option<Check> {
        let rivals = match text(at)? {
            "Object" => return Some(Check::UniqueInObject),
            "Namespace" => Rivals::SameNamespace,
            "Cluster" => Rivals::All,
            "AcrossNamespaces" => Rivals::OtherNamespaces,
            _ => return None,
        };
        if self.pods {
            let detail =
                "under match.pods it can only be Object, as the Pods of a workload all share their values";
            return self.invalid(at, detail);
        }
        let is_metadata = |path: &Vec<Step>| path.first().and_then(Step::name) == Some("metadata");
        if self.kinds.contains(&Kind::SECRET) && !paths.iter().all(is_metadata) {
            return self.invalid(at, "only the metadata of other Secrets is ever read");
        }
        let paths: Arc<[Vec<Step>]> = paths.into();
        Some(Check::UniqueAmong(rivals, self.kinds.iter().map(|kind| index(kind, paths.clone())).collect()))
    }

    fn acyclic(&mut self, at: &Place<'_>, lists: &[Vec<Step>]) -> Option<Check> {
        let (key_at, edges_at) = (at.field("key"), at.field("edges"));
        let depth = lists.iter().map(Vec::len).max().unwrap_or(0);
        let (key, edges) = (self.path(&key_at, depth), self.path(&edges_at, depth));
        let (key, mut edges) = key.zip(edges)?;
        let has_wildcard = |steps: &[Step]| steps.iter().any(|step| step.name().is_none());
        if has_wildcard(&key) {
            return self.invalid(&key_at, "must lead to one value, with no wildcard");
        }
        if !has_wildcard(&edges) {
            edges.push(Step::Items);
        }
        for (at, steps) in [(&key_at, &key), (&edges_at, &edges)] {
            self.read(at, lists, &[&[Step::Items][..], steps].concat(), false);
        }
        Some(Check::Acyclic(Graph { key, edges }))
    }
}

/// Its id is made of the kind and the paths alone, so rules on one field share a watch, and edits keep it.
fn index(kind: &Kind<'static>, paths: Arc<[Vec<Step>]>) -> Arc<Index> {
    let spelled: Vec<String> = paths.iter().map(|steps| path::spell(steps)).collect();
    let keys = move |object: Value<'_>| {
        let mut keys = Vec::new();
        for steps in paths.iter() {
            Spot::root(object, None).values(steps, |value| keys.push(value.canonical(Nulls::Absent)));
        }
        keys.sort_unstable();
        keys.dedup();
        keys
    };
    let id = format!("{kind} {}", spelled.join(", "));
    Arc::new(Index { id, kind: kind.clone(), only: None, keeps_objects: false, keys: Box::new(keys) })
}

/// Keys are sorted, as the API server stores them, so that a policy words a cause alike from a file and a cluster.
fn shown_choice(value: Value<'_>) -> String {
    if let Some(scalar) = value.shown() {
        return scalar.to_string();
    }
    let mut json: serde_json::Value = serde_json::from_str(value.raw()).unwrap_or_default();
    json.sort_all_objects();
    Shown::json(&json).to_string()
}
