//! XML attributes and name/value sets, and how Pacemaker reads what is in them.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::num::IntErrorKind;

use serde_json::Value;

use super::traced::{Span, Traced};
use super::{Element, Feature, Translator, children};
use crate::packs::pacemaker::scheduler::Score;
use crate::packs::pacemaker::shape::AMOUNTS;

/// The text of an XML attribute, or the value of a name/value pair.
#[derive(Clone, Copy)]
pub struct Setting<'x> {
    pub text: &'x str,
    /// The element that has the attribute.
    pub element: Element<'x>,
    attribute: roxmltree::Attribute<'x, 'x>,
}

/// The settings of one element by name, from all of its sets of one kind.
pub type Settings<'x> = BTreeMap<&'x str, Setting<'x>>;

impl<'x> Setting<'x> {
    pub fn of(element: Element<'x>, name: &str) -> Option<Self> {
        let attribute = element.attribute_node(name)?;
        Some(Self { text: attribute.value(), element, attribute })
    }

    pub fn is(self, word: &str) -> bool {
        self.text.eq_ignore_ascii_case(word)
    }

    pub fn span(self) -> Span {
        self.attribute.range_value()
    }

    /// A value of the spec that stems from this setting.
    pub fn gives(self, value: impl Into<Value>) -> Traced {
        Traced::plain(value, self.span())
    }

    pub fn verbatim(self) -> Traced {
        self.gives(self.text)
    }

    pub fn as_bool(self) -> Option<bool> {
        let is_any = |words: [&str; 5]| words.into_iter().any(|word| self.is(word));
        is_any(["true", "on", "yes", "y", "1"])
            .then_some(true)
            .or(is_any(["false", "off", "no", "n", "0"]).then_some(false))
    }

    /// An integer of any size, as the nearest that fits.
    pub fn as_integer(self) -> Option<i64> {
        match self.text.trim().parse::<i64>() {
            Err(error) if *error.kind() == IntErrorKind::PosOverflow => Some(i64::MAX),
            Err(error) if *error.kind() == IntErrorKind::NegOverflow => Some(i64::MIN),
            parsed => parsed.ok(),
        }
    }

    pub fn as_score(self) -> Option<Score> {
        Score::named(self.text.trim()).or_else(|| self.as_integer().map(Score::clamped))
    }
}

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

pub fn points(setting: Setting<'_>) -> Option<i32> {
    setting.as_score().map(Score::points)
}
