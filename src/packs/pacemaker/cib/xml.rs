//! Elements and their attributes, and how Pacemaker reads what is in them.

use std::collections::BTreeMap;
use std::num::IntErrorKind;

use serde_json::Value;

use super::traced::{Span, Traced};
use crate::packs::TranslationError;
use crate::packs::pacemaker::explain::name;
use crate::packs::pacemaker::scheduler::Score;

pub type Element<'x> = roxmltree::Node<'x, 'x>;
pub type Result<T> = std::result::Result<T, TranslationError>;

pub fn children<'x>(parent: Element<'x>, tag: &'static str) -> impl Iterator<Item = Element<'x>> {
    parent.children().filter(move |child| child.has_tag_name(tag))
}

/// An attribute without which Pacemaker's schema refuses the whole CIB.
pub fn required<'x>(element: Element<'x>, attribute: &str) -> Result<Setting<'x>> {
    Setting::of(element, attribute).filter(|setting| !setting.text.is_empty()).ok_or_else(|| {
        fault(element, format!("<{}> must have the attribute {attribute}", name(element.tag_name().name())))
    })
}

pub fn fault(element: Element<'_>, message: impl Into<String>) -> TranslationError {
    TranslationError { line: Some(line_of(element) as usize), message: message.into() }
}

pub fn line_of(element: Element<'_>) -> u32 {
    element.document().text_pos_at(element.range().start).row
}

pub fn is_clone(element: Element<'_>) -> bool {
    element.has_tag_name("clone") || element.has_tag_name("master")
}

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
        Score::parse(self.text)
    }
}
