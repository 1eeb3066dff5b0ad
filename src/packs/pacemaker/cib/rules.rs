//! The rules of locations.

use super::outside::Feature;
use super::traced::Traced;
use super::translator::Translator;
use super::values::{one_of, points};
use super::xml::{Element, Setting};
use crate::packs::pacemaker::model::NODE_NAME;

const OPERATORS: [(&str, &str); 4] =
    [("eq", "Eq"), ("ne", "Ne"), ("defined", "Defined"), ("not_defined", "NotDefined")];

impl<'x> Translator<'x> {
    pub fn rule(&mut self, rule: Element<'x>) -> Option<Traced> {
        let tests = rule.children().filter(Element::is_element);
        let expressions: Vec<_> = tests.map(|test| self.expression(test)).collect();
        // Pacemaker 2.1.5 ignores such a rule, which is hardly what was meant.
        if Setting::of(rule, "role").is_some_and(|role| role.is("Started")) {
            return self.left_out(Feature::Roles, rule);
        }
        if expressions.is_empty() {
            return self.left_out(Feature::Rule, rule);
        }
        let Some(score) = Setting::of(rule, "score") else {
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
        self.with_role(location, "role", Setting::of(rule, "role"))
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
    pub fn is_configured(&mut self, attribute: Setting<'x>) -> bool {
        let is_configured = attribute.text == NODE_NAME || self.node_attributes.contains(attribute.text);
        if !is_configured {
            self.outside(Feature::RuntimeAttribute, attribute.element);
        }
        is_configured
    }
}
