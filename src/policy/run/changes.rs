//! The checks of what an update does to a value.

use std::collections::HashSet;

use super::Run;
use super::subject::Source;
use crate::engine::is_secret_value;
use crate::field::Reason;
use crate::json::{Nulls, Type, Value};
use crate::policy::rule::{Change, Rule};
use crate::policy::scalar::{Notation, Scalar};
use crate::policy::walk::Spot;

impl<'a> Run<'a, '_> {
    /// `parsed` is the new value as the rule's `as` reads it.
    pub(super) fn change(
        &mut self,
        rule: &'a Rule,
        allowed: Change,
        spot: &Spot<'_>,
        parsed: Option<&Scalar>,
    ) {
        let (new, old) = (spot.value(), spot.old.value());
        let is_ordered = matches!(allowed, Change::Increase | Change::Decrease);
        let notation = rule.notation.or(is_ordered.then_some(Notation::Number));

        let mut order = None;
        if let Some(notation) = notation {
            let new = new.map(|new| parsed.cloned().or_else(|| self.read(rule, spot, new, notation)));
            let old = old.map(|old| notation.read(old).ok());
            match (new, old) {
                // A new value that cannot be read has been reported, and an old one may be replaced.
                (Some(None), _) | (_, Some(None)) => return,
                (new, old) => order = new.zip(old).and_then(|(new, old)| new.partial_cmp(&old)),
            }
        }

        let detail = match (allowed, new, old) {
            (Change::Append, new, Some(old)) if loses_items(new, old) => "may only be added to",
            (Change::Append, Some(new), _) if !matches!(new.json_type(), Type::Array | Type::Object) => {
                return self.wrong_type(rule, spot, "a list or a map");
            }
            (Change::Append, ..) => return,
            (Change::Nothing, Some(_), None) => "cannot be set after creation",
            (_, _, None) => return,
            (_, None, Some(_)) => "cannot be removed",
            (Change::Increase, ..) if order.is_some_and(|order| order.is_lt()) => "may only increase",
            (Change::Decrease, ..) if order.is_some_and(|order| order.is_gt()) => "may only decrease",
            (Change::Increase | Change::Decrease, ..) => return,
            (_, Some(new), Some(old))
                if order.map_or_else(|| new.same_as(old, Nulls::Absent), |order| order.is_eq()) =>
            {
                return;
            }
            (Change::Nothing, ..) => "cannot be changed",
            (Change::Set, ..) => "cannot be changed once it is set",
        };
        let finding = self.violation(rule, Source::Change, Reason::Forbidden, spot, detail);
        // Under `[*]`, the old item may be another variable than the new one.
        if let Some(old) = old
            && !is_secret_value(old, spot.old_holder())
            && let Some(previous) = old.shown()
        {
            finding.was(previous);
        }
    }
}

/// Whether an item of the old list, or an entry of the old map, is no longer there unchanged.
fn loses_items(new: Option<Value<'_>>, old: Value<'_>) -> bool {
    fn contents(value: Value<'_>) -> impl Iterator<Item = (Option<&str>, String)> {
        let items = value.items().map(|item| (None, item));
        let entries =
            value.members().filter(|entry| !entry.is_null()).map(|entry| (Some(entry.key()), entry));
        items.chain(entries).map(|(key, value)| (key, value.canonical(Nulls::Absent)))
    }
    if new.is_some_and(|new| new.raw() == old.raw()) {
        return false;
    }
    let kept: HashSet<_> = new.into_iter().flat_map(contents).collect();
    contents(old).any(|item| !kept.contains(&item))
}
