//! Locations, colocations and orders. One that uses anything outside the model is left out whole.

use super::resources::is_clone;
use super::traced::Traced;
use super::values::{Setting, one_of, points};
use super::{Element, Feature, Result, Translator, children, required};
use crate::packs::pacemaker::model::NODE_NAME;
use crate::packs::pacemaker::shape::MAX_CONSTRAINTS;

const OPERATORS: [(&str, &str); 4] =
    [("eq", "Eq"), ("ne", "Ne"), ("defined", "Defined"), ("not_defined", "NotDefined")];

/// XML attributes that put a constraint outside the model, unless they have the value given.
const FEATURE_ATTRIBUTES: [(&str, Option<&str>, Feature); 11] = [
    ("role", Some("Started"), Feature::Roles),
    ("rsc-role", Some("Started"), Feature::Roles),
    ("with-rsc-role", Some("Started"), Feature::Roles),
    ("first-action", Some("start"), Feature::OrderAction),
    ("then-action", Some("start"), Feature::OrderAction),
    ("require-all", None, Feature::OrderAction),
    ("rsc-pattern", None, Feature::Pattern),
    ("rsc-instance", None, Feature::IndirectReference),
    ("with-rsc-instance", None, Feature::IndirectReference),
    ("first-instance", None, Feature::IndirectReference),
    ("then-instance", None, Feature::IndirectReference),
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
        let is_modelled = self.has_modelled_features_only(element);
        let mut references = Vec::new();
        for &(attribute, field) in ends.iter().filter(|(name, _)| is_modelled || element.has_attribute(*name))
        {
            let reference = required(element, attribute)?;
            references.push((field, reference, self.target(reference)));
        }

        let mut constraints = terms(self, element)?;
        if !is_modelled || references.iter().any(|&(.., target)| target == Target::NotInSpec) {
            constraints.clear();
        }
        // A name that leads to nothing is a fault whatever else is outside the model, so it must reach the rules.
        if constraints.is_empty() && references.iter().any(|&(.., target)| target == Target::Nothing) {
            constraints.push(Traced::object(element));
        }
        references.retain(|&(.., target)| target != Target::NotInSpec);
        if !constraints.is_empty() {
            self.mapped(id, false);
        }

        let complete = |(index, constraint): (usize, Traced)| {
            let id = if index == 0 {
                id.verbatim()
            } else {
                id.gives(format!("{} (rule {})", id.text, index + 1))
            };
            let constraint = constraint.with("id", id);
            references
                .iter()
                .fold(constraint, |constraint, (field, name, _)| constraint.with(field, name.verbatim()))
        };
        Ok(constraints.into_iter().enumerate().map(complete).collect())
    }

    fn has_modelled_features_only(&mut self, constraint: Element<'x>) -> bool {
        let is_used = |&(name, modelled, _): &(&str, Option<&str>, Feature)| {
            Setting::of(constraint, name)
                .is_some_and(|value| !modelled.is_some_and(|modelled| value.is(modelled)))
        };
        let has = |name, word| Setting::of(constraint, name).is_some_and(|value| value.is(word));
        let others = [
            (has("kind", "Serialize"), Feature::OrderAction),
            (has("resource-discovery", "exclusive"), Feature::ExclusiveDiscovery),
            (children(constraint, "resource_set").next().is_some(), Feature::ResourceSet),
            (children(constraint, "lifetime").next().is_some(), Feature::Lifetime),
        ];
        let by_attribute = FEATURE_ATTRIBUTES.into_iter().filter(is_used).map(|(.., feature)| feature);
        let features: Vec<_> =
            by_attribute.chain(others.into_iter().filter_map(|(used, it)| used.then_some(it))).collect();
        features.iter().for_each(|&feature| self.outside(feature, constraint));
        features.is_empty()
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
            let is_inside =
                holder.ancestors().skip(1).take(2).any(|it| is_clone(it) || it.has_tag_name("bundle"));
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
        let location = |score| Traced::object(element).with("node", node.verbatim()).with("score", score);
        Ok(self.field(Some(score), points).map(location).into_iter().collect())
    }

    fn rule(&mut self, rule: Element<'x>) -> Option<Traced> {
        let tests = rule.children().filter(Element::is_element);
        let expressions: Vec<_> = tests.map(|test| self.expression(test)).collect();
        if rule.has_attribute("role") {
            self.outside(Feature::Roles, rule);
        }
        let Some(score) = Setting::of(rule, "score").filter(|_| !expressions.is_empty()) else {
            return self.left_out(Feature::Rule, rule);
        };
        let quantifier = match Setting::of(rule, "boolean-op") {
            Some(op) => {
                Some(op.gives(if self.read(op, one_of(["and", "or"]))? == "or" { "Any" } else { "All" }))
            }
            None => None,
        };
        let expressions = Traced::list(expressions.into_iter().collect::<Option<_>>()?, rule);
        let selector = Traced::object(rule).with("match", quantifier).with("expressions", expressions);
        let location =
            Traced::object(rule).with("score", self.field(Some(score), points)?).with("rule", selector);
        Some(location).filter(|_| !rule.has_attribute("role"))
    }

    fn expression(&mut self, test: Element<'x>) -> Option<Traced> {
        let [attribute, operation, value] =
            ["attribute", "operation", "value"].map(|name| Setting::of(test, name));
        let is_absent_or = |name, word| Setting::of(test, name).is_none_or(|setting| setting.is(word));
        let is_textual = is_absent_or("type", "string") && is_absent_or("value-source", "literal");
        let is_configured = attribute.is_some_and(|attribute| self.is_configured(attribute));
        let operator = operation.and_then(|operation| {
            let (_, operator) = OPERATORS.into_iter().find(|(name, _)| operation.is(name))?;
            (value.is_some() || operator.ends_with("Defined")).then(|| operation.gives(operator))
        });
        match (attribute, operator) {
            (Some(attribute), Some(operator)) if test.has_tag_name("expression") && is_textual => {
                let expression =
                    Traced::object(test).with("attribute", attribute.verbatim()).with("operator", operator);
                is_configured.then(|| expression.with("value", value.map(Setting::verbatim)))
            }
            _ => self.left_out(Feature::Rule, test),
        }
    }

    /// Whether the configuration alone says what value a node attribute has.
    fn is_configured(&mut self, attribute: Setting<'x>) -> bool {
        let is_configured = attribute.text == NODE_NAME || self.node_attributes.contains(attribute.text);
        if !is_configured {
            self.outside(Feature::RuntimeAttribute, attribute.element);
        }
        is_configured
    }

    fn colocation(&mut self, element: Element<'x>) -> Result<Vec<Traced>> {
        let attribute = Setting::of(element, "node-attribute");
        let is_configured = attribute.is_none_or(|attribute| self.is_configured(attribute));
        let score = match Setting::of(element, "score") {
            None => Some(required(element, "id")?.gives(0)),
            score => self.field(score, points),
        };
        let colocation = Traced::object(element).with("nodeAttribute", attribute.map(Setting::verbatim));
        Ok(score.filter(|_| is_configured).map(|score| colocation.with("score", score)).into_iter().collect())
    }

    fn order(&mut self, element: Element<'x>) -> Result<Vec<Traced>> {
        let [kind, score, symmetrical] =
            ["kind", "score", "symmetrical"].map(|name| Setting::of(element, name));
        let mapped_kind = match kind {
            Some(_) => self.field(kind, one_of(["Mandatory", "Optional", "Serialize"])),
            None => {
                self.field(score, |score| Some(if points(score)? == 0 { "Optional" } else { "Mandatory" }))
            }
        };
        let mapped_symmetry = self.field(symmetrical, Setting::as_bool);
        let is_mapped = kind.or(score).is_some() == mapped_kind.is_some()
            && symmetrical.is_some() == mapped_symmetry.is_some();
        let order = Traced::object(element).with("kind", mapped_kind).with("symmetrical", mapped_symmetry);
        Ok(is_mapped.then_some(order).into_iter().collect())
    }
}
