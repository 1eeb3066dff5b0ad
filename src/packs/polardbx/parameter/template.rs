//! The entries of a PolarDBXParameterTemplate.

use std::cell::OnceCell;
use std::collections::HashMap;

use super::value::Allowed;
use crate::json::Value;

/// The entries for one role, by name. Each is parsed when a value first needs it.
pub struct Entries<'a>(HashMap<&'a str, (Value<'a>, OnceCell<Allowed<'a>>)>);

impl<'a> Entries<'a> {
    /// Of several entries with one name, the last counts.
    pub fn of(template: Value<'a>, role: &str) -> Self {
        let list = template.descend(&["spec", "nodeType", role, "paramList"]);
        let entries = list.into_iter().flat_map(Value::items);
        Self(entries.map(|entry| (entry.text_at(&["name"]), (entry, OnceCell::new()))).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// What the entry of this name allows, if there is one.
    pub fn allowed(&self, name: &str) -> Option<&Allowed<'a>> {
        let (entry, allowed) = self.0.get(name)?;
        Some(allowed.get_or_init(|| Allowed::by(*entry)))
    }
}
