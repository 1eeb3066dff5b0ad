//! Name/value sets, and the values that the spec takes from them.

use std::cmp::Reverse;

use serde_json::Value;

use super::outside::Feature;
use super::traced::Traced;
use super::translator::Translator;
use super::xml::{Element, Setting, Settings, children};
use crate::packs::pacemaker::model::{ACTIONS, ORDER_KINDS};
use crate::packs::pacemaker::scheduler::Score;
use crate::packs::pacemaker::shape::limits::AMOUNTS;

impl<'x> Translator<'x> {
    /// The name/value sets `tag` of an element. The first set to define a name wins.
    pub fn settings(&mut self, element: Element<'x>, tag: &'static str) -> Settings<'x> {
        let mut sets: Vec<_> = children(element, tag).collect();
        sets.sort_by_cached_key(|&set| {
            let score = Setting::of(set, "score").and_then(Setting::as_score).unwrap_or_default();
            (set.attribute("id") != Some("cib-bootstrap-options"), Reverse(score))
        });

        let mut settings = Settings::new();
        for set in sets {
            if set.has_attribute("id-ref") || children(set, "rule").next().is_some() {
                self.outside(Feature::ConditionalAttributes, set);
                continue;
            }
            // Old schemas wrap the pairs in an element of their own.
            let wrapped = children(set, "attributes").flat_map(|wrapper| children(wrapper, "nvpair"));
            for pair in children(set, "nvpair").chain(wrapped) {
                let value = Setting::of(pair, "value");
                if pair.has_attribute("id-ref") || value.is_some_and(|value| value.is("#default")) {
                    self.outside(Feature::ConditionalAttributes, pair);
                } else if let (Some(name), Some(value)) = (pair.attribute("name"), value) {
                    settings.entry(name).or_insert(value);
                }
            }
        }
        settings
    }

    /// Reads a setting. A value that the spec has no place for is outside the model.
    pub fn read<T>(
        &mut self,
        setting: Setting<'x>,
        parse: impl FnOnce(Setting<'x>) -> Option<T>,
    ) -> Option<T> {
        parse(setting).or_else(|| self.left_out(Feature::Value, setting.element))
    }

    /// A field of the spec, if there is a setting for it that can be read.
    pub fn field<T: Into<Value>>(
        &mut self,
        setting: Option<Setting<'x>>,
        parse: impl FnOnce(Setting<'x>) -> Option<T>,
    ) -> Option<Traced> {
        Some(setting?.gives(self.read(setting?, parse)?))
    }

    /// Adds a field if there is a setting for it. With one that cannot be read, the whole object is left out.
    pub fn with_field<T: Into<Value>>(
        &mut self,
        object: Traced,
        name: &str,
        setting: Option<Setting<'x>>,
        parse: impl FnOnce(Setting<'x>) -> Option<T>,
    ) -> Option<Traced> {
        if setting.is_none() { Some(object) } else { Some(object.with(name, self.field(setting, parse)?)) }
    }

    /// The same, for the role in a constraint.
    pub fn with_role(&mut self, object: Traced, name: &str, setting: Option<Setting<'x>>) -> Option<Traced> {
        match setting {
            Some(stopped) if stopped.is("Stopped") => self.left_out(Feature::Roles, stopped.element),
            Some(started) if started.is("Started") => Some(object),
            _ => self.with_field(object, name, setting, role),
        }
    }

    /// Notes `feature` if a boolean setting has the value `switch`.
    pub fn outside_if(&mut self, setting: Option<Setting<'x>>, switch: bool, feature: Feature) {
        if let Some(setting) = setting
            && self.read(setting, Setting::as_bool) == Some(switch)
        {
            self.outside(feature, setting.element);
        }
    }

    pub fn utilization(&mut self, element: Element<'x>) -> Traced {
        let amount = |setting: Setting<'x>| setting.as_integer().filter(|amount| AMOUNTS.contains(amount));
        let settings = self.settings(element, "utilization").into_iter();
        settings.fold(Traced::object(element), |map, (name, setting)| {
            map.with(name, self.field(Some(setting), amount))
        })
    }
}

/// Reads a setting that has one of these values, in any case.
pub fn one_of<const N: usize>(words: [&'static str; N]) -> impl FnOnce(Setting<'_>) -> Option<&'static str> {
    move |setting| words.into_iter().find(|word| setting.is(word))
}

/// Reads a role under its present or its former name.
pub fn role(setting: Setting<'_>) -> Option<&'static str> {
    let former =
        [("Master", "Promoted"), ("Slave", "Unpromoted")].into_iter().find(|(name, _)| setting.is(name));
    former.map(|(_, role)| role).or_else(|| one_of(["Started", "Stopped", "Promoted", "Unpromoted"])(setting))
}

pub fn action(setting: Setting<'_>) -> Option<&'static str> {
    one_of(ACTIONS.map(|(name, _)| name))(setting)
}

pub fn order_kind(setting: Setting<'_>) -> Option<&'static str> {
    one_of(ORDER_KINDS.map(|(name, _)| name))(setting)
}

pub fn points(setting: Setting<'_>) -> Option<i32> {
    setting.as_score().map(Score::points)
}
