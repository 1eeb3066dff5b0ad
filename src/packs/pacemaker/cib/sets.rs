//! Resource sets.

use super::outside::Feature;
use super::traced::Traced;
use super::translator::Translator;
use super::values::{action, one_of, order_kind, points};
use super::xml::{Element, Result, Setting, children, required};
use crate::packs::pacemaker::shape::limits::{MAX_RESOURCES, MAX_SETS};

/// Shared sets, and sets beside several rules, are written out each time. This keeps that in bounds.
pub const MAX_SET_REFERENCES: usize = 100_000;

/// A set as it is written.
pub struct Set<'x> {
    element: Element<'x>,
    pub references: Vec<Setting<'x>>,
}

impl<'x> Translator<'x> {
    /// The sets of a constraint, unless one is not to be found, or there is more than the spec has room for.
    pub fn sets_of(&mut self, constraint: Element<'x>) -> Result<Option<Vec<Set<'x>>>> {
        let mut sets = Vec::new();
        for written in children(constraint, "resource_set") {
            let shared = written.attribute("id-ref").map(|id| self.holders.get(id).copied());
            let element = shared.unwrap_or(Some(written)).filter(|set| set.has_tag_name("resource_set"));
            let Some(element) = element else { return Ok(self.left_out(Feature::Value, written)) };
            let references = children(element, "resource_ref")
                .take(MAX_RESOURCES + 1)
                .map(|reference| required(reference, "id"));
            let references: Vec<_> = references.collect::<Result<_>>()?;
            self.set_references += references.len();
            if sets.len() == MAX_SETS
                || references.len() > MAX_RESOURCES
                || self.set_references > MAX_SET_REFERENCES
            {
                return Ok(self.left_out(Feature::Value, written));
            }
            sets.push(Set { element, references });
        }
        Ok(Some(sets))
    }

    /// The fields that a set has in this constraint, without its resources. Pacemaker ignores the others.
    pub fn set_terms(&mut self, set: &Set<'x>, constraint: Element<'x>) -> Option<Traced> {
        let setting = |name| Setting::of(set.element, name);
        let mut terms = Traced::object(set.element);
        if !constraint.has_tag_name("rsc_location") {
            terms = self.with_field(terms, "sequential", setting("sequential"), Setting::as_bool)?;
        }
        if constraint.has_tag_name("rsc_order") {
            terms = self.with_field(terms, "requireAll", setting("require-all"), Setting::as_bool)?;
            terms = self.with_field(terms, "action", setting("action"), action)?;
            return self.with_field(terms, "kind", setting("kind"), order_kind);
        }
        if constraint.has_tag_name("rsc_colocation") {
            terms = self.with_field(terms, "ordering", setting("ordering"), one_of(["Group", "Listed"]))?;
        }
        if children(constraint, "rule").next().is_none() {
            terms = self.with_field(terms, "score", setting("score"), points)?;
            terms = self.with_role(terms, "role", setting("role"))?;
        }
        Some(terms)
    }
}

impl Set<'_> {
    /// The set in the spec: these terms, and its resources.
    pub fn traced(&self, terms: Option<Traced>) -> Traced {
        let resources = self.references.iter().map(|reference| reference.verbatim()).collect();
        terms
            .unwrap_or_else(|| Traced::object(self.element))
            .with("resources", Traced::list(resources, self.element))
    }
}
