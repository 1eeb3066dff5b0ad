//! Locations, colocations and orders. One that uses anything outside the model is left out whole.

use super::outside::Feature;
use super::sets::MAX_SET_REFERENCES;
use super::traced::Traced;
use super::translator::Translator;
use super::values::{action, order_kind, points};
use super::xml::{Element, Result, Setting, children, is_clone, required};
use crate::packs::pacemaker::shape::limits::MAX_CONSTRAINTS;

/// XML attributes that put a constraint outside the model.
const FEATURE_ATTRIBUTES: [(&str, Feature); 5] = [
    ("rsc-pattern", Feature::Pattern),
    ("rsc-instance", Feature::IndirectReference),
    ("with-rsc-instance", Feature::IndirectReference),
    ("first-instance", Feature::IndirectReference),
    ("then-instance", Feature::IndirectReference),
];

/// What the name in a constraint leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Target {
    InSpec,
    NotInSpec,
    Nothing,
}

/// The XML attributes that name resources, each with its field in the spec.
type Ends = &'static [(&'static str, &'static str)];

/// Maps all of a constraint but its id and its ends. A location gives one for each of its rules.
type Terms<'x> = fn(&mut Translator<'x>, Element<'x>) -> Result<Vec<Traced>>;

impl<'x> Translator<'x> {
    pub fn constraints(&mut self, section: Element<'x>) -> Result<Traced> {
        children(section, "rsc_ticket").for_each(|ticket| self.outside(Feature::Ticket, ticket));
        let kinds: [(&str, &'static str, Ends, Terms<'x>); 3] = [
            ("locations", "rsc_location", &[("rsc", "resource")], Self::location),
            ("colocations", "rsc_colocation", &[("rsc", "resource"), ("with-rsc", "with")], Self::colocation),
            ("orders", "rsc_order", &[("first", "first"), ("then", "then")], Self::order),
        ];
        let mut constraints = Traced::object(section);
        for (field, tag, ends, terms) in kinds {
            let mut list = Vec::new();
            for element in children(section, tag) {
                for constraint in self.constraint(element, ends, terms)? {
                    if self.has_room(&list, MAX_CONSTRAINTS, element) {
                        list.push(constraint);
                    }
                }
            }
            constraints = constraints.with(field, Traced::list(list, section));
        }
        Ok(constraints)
    }

    fn constraint(&mut self, element: Element<'x>, ends: Ends, terms: Terms<'x>) -> Result<Vec<Traced>> {
        let id = required(element, "id")?;
        let has_modelled_features_only = self.has_modelled_features_only(element);
        let Some(mut sets) = self.sets_of(element)? else { return Ok(Vec::new()) };
        let mut references = Vec::new();
        for &(attribute, field) in ends {
            if sets.is_empty() && (has_modelled_features_only || element.has_attribute(attribute)) {
                references.push((field, required(element, attribute)?));
            }
        }
        // A name that leads to something outside the model is noted, and goes no further.
        let mut targets = Vec::new();
        let mut is_kept = |reference: Setting<'x>| {
            let target = self.target(reference);
            targets.push(target);
            target != Target::NotInSpec
        };
        references.retain(|&(_, reference)| is_kept(reference));
        sets.iter_mut().for_each(|set| set.references.retain(|&reference| is_kept(reference)));

        let set_terms: Vec<_> = sets.iter().map(|set| self.set_terms(set, element)).collect();
        let mut constraints = terms(self, element)?;
        let copies = constraints.len().saturating_sub(1);
        self.set_references += copies * sets.iter().map(|set| set.references.len()).sum::<usize>();
        let is_too_large = !sets.is_empty() && self.set_references > MAX_SET_REFERENCES;
        if is_too_large {
            self.outside(Feature::Value, element);
        }
        if !has_modelled_features_only
            || is_too_large
            || targets.contains(&Target::NotInSpec)
            || set_terms.iter().any(Option::is_none)
        {
            constraints.clear();
        }
        // A name that leads to nothing is a fault whatever else is outside the model, so it must reach the rules.
        if constraints.is_empty() && targets.contains(&Target::Nothing) {
            constraints.push(Traced::object(element));
        }
        if !constraints.is_empty() {
            self.mapped(id, false);
        }

        let sets: Vec<_> = sets.iter().zip(set_terms).map(|(set, terms)| set.traced(terms)).collect();
        let complete = |(index, constraint): (usize, Traced)| {
            let id = if index == 0 {
                id.verbatim()
            } else {
                id.gives(format!("{} (rule {})", id.text, index + 1))
            };
            let sets = (!sets.is_empty()).then(|| Traced::list(sets.clone(), element));
            let constraint = constraint.with("id", id).with("resourceSets", sets);
            references
                .iter()
                .fold(constraint, |constraint, (field, name)| constraint.with(field, name.verbatim()))
        };
        Ok(constraints.into_iter().enumerate().map(complete).collect())
    }

    fn has_modelled_features_only(&mut self, constraint: Element<'x>) -> bool {
        let is_exclusive =
            Setting::of(constraint, "resource-discovery").is_some_and(|mode| mode.is("exclusive"));
        let others = [
            (is_exclusive, Feature::ExclusiveDiscovery),
            (children(constraint, "lifetime").next().is_some(), Feature::Lifetime),
        ];
        let mut uses =
            FEATURE_ATTRIBUTES.map(|(name, feature)| (constraint.has_attribute(name), feature)).to_vec();
        uses.extend(others);
        uses.retain(|&(is_used, _)| is_used);
        uses.iter().for_each(|&(_, feature)| self.outside(feature, constraint));
        uses.is_empty()
    }

    fn target(&mut self, reference: Setting<'x>) -> Target {
        if self.nameable.contains(reference.text) {
            return Target::InSpec;
        }
        let holder = self.holders.get(reference.text).copied();
        if holder.is_none() && !reference.text.contains(':') {
            return Target::Nothing;
        }
        let is_plain = |holder: Element<'x>| {
            let is_inside = holder
                .ancestors()
                .skip(1)
                .take(2)
                .any(|ancestor| is_clone(ancestor) || ancestor.has_tag_name("bundle"));
            !is_inside
                && (is_clone(holder) || holder.has_tag_name("primitive") || holder.has_tag_name("group"))
        };
        // A plain resource is missing from the spec because of a feature that has been noted already.
        if !holder.is_some_and(is_plain) {
            self.outside(Feature::IndirectReference, reference.element);
        }
        Target::NotInSpec
    }

    fn location(&mut self, element: Element<'x>) -> Result<Vec<Traced>> {
        if children(element, "rule").next().is_some() {
            return Ok(children(element, "rule").filter_map(|rule| self.rule(rule)).collect());
        }
        let (node, score) = (required(element, "node")?, required(element, "score")?);
        let location = Traced::object(element).with("node", node.verbatim());
        let location = self.with_field(location, "score", Some(score), points);
        Ok(location
            .and_then(|location| self.with_role(location, "role", Setting::of(element, "role")))
            .into_iter()
            .collect())
    }

    fn colocation(&mut self, element: Element<'x>) -> Result<Vec<Traced>> {
        let score = match Setting::of(element, "score") {
            None => Some(required(element, "id")?.gives(0)),
            score => self.field(score, points),
        };
        Ok(self.colocation_terms(element, score).into_iter().collect())
    }

    fn colocation_terms(&mut self, element: Element<'x>, score: Option<Traced>) -> Option<Traced> {
        let setting = |name| Setting::of(element, name);
        let attribute = setting("node-attribute");
        if attribute.is_some_and(|attribute| !self.is_configured(attribute)) {
            return None;
        }
        let terms = Traced::object(element)
            .with("nodeAttribute", attribute.map(Setting::verbatim))
            .with("score", score?);
        let terms = self.with_role(terms, "role", setting("rsc-role"))?;
        self.with_role(terms, "withRole", setting("with-rsc-role"))
    }

    fn order(&mut self, element: Element<'x>) -> Result<Vec<Traced>> {
        Ok(self.order_terms(element).into_iter().collect())
    }

    fn order_terms(&mut self, element: Element<'x>) -> Option<Traced> {
        let (setting, terms) = (|name| Setting::of(element, name), Traced::object(element));
        let kind_of_score = |score| Some(if points(score)? == 0 { "Optional" } else { "Mandatory" });
        let terms = match setting("kind") {
            None => self.with_field(terms, "kind", setting("score"), kind_of_score)?,
            kind => self.with_field(terms, "kind", kind, order_kind)?,
        };
        let terms = self.with_field(terms, "symmetrical", setting("symmetrical"), Setting::as_bool)?;
        let terms = self.with_field(terms, "requireAll", setting("require-all"), Setting::as_bool)?;
        let terms = self.with_field(terms, "firstAction", setting("first-action"), action)?;
        self.with_field(terms, "thenAction", setting("then-action"), action)
    }
}
