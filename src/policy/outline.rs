//! The paths of a policy's rules, merged into one tree, so that a [screen](super::screen) follows each step once.

use std::sync::Arc;

use super::path::Step;
use super::rule::{Rule, RuleBits};

/// It bounds the memory of an outline. A policy that needs more has none.
const MAX_STEPS: usize = 4096;

/// What the rules do with the value that a path has reached, and with all that lies in it.
#[derive(Default)]
pub struct Outline {
    /// The rules that have to run if there is a value at all.
    pub unscreened: RuleBits,
    /// The rules whose field this is.
    pub ends: Vec<End>,
    /// The rules whose required field is missing if there is no value.
    pub required_by: Vec<Arc<Rule>>,
    pub members: Vec<(String, Outline)>,
    /// By the prefix of their keys.
    pub entries: Vec<(String, Outline)>,
    /// The rules that go on into members, and so have a fault to report unless it is an object.
    pub need_object: RuleBits,
    pub items: Option<Box<Outline>>,
    pub need_list: RuleBits,
}

/// A rule at its field.
pub struct End {
    pub rule: Arc<Rule>,
    /// Its nested rules, if they depend on its `when`. Otherwise they are merged with all others.
    pub guarded: Option<Outline>,
}

impl Outline {
    /// The outline of these rules from the root, unless it is too large.
    pub fn of(rules: &[Arc<Rule>]) -> Option<Self> {
        let (mut root, mut room) = (Self::default(), MAX_STEPS);
        root.add_rules(rules, &mut room)?;
        Some(root)
    }

    fn add_rules(&mut self, rules: &[Arc<Rule>], room: &mut usize) -> Option<()> {
        for rule in rules {
            // A screen does not see the old object.
            if rule.needs.pairing {
                self.unscreened |= rule.bits;
                continue;
            }
            for path in &rule.fields {
                self.add_path(path, rule, room)?;
            }
        }
        Some(())
    }

    fn add_path(&mut self, steps: &[Step], rule: &Arc<Rule>, room: &mut usize) -> Option<()> {
        let Some((step, rest)) = steps.split_first() else { return self.add_end(rule, room) };
        *room = room.checked_sub(1)?;
        let next = match step {
            Step::Field(name) | Step::Key(name) => {
                self.need_object |= rule.bits;
                named(&mut self.members, name)
            }
            Step::EachWithPrefix(prefix) => {
                self.need_object |= rule.bits;
                named(&mut self.entries, prefix)
            }
            Step::Each | Step::EachBy(_) | Step::Items => {
                self.need_list |= rule.bits;
                self.items.get_or_insert_default()
            }
            Step::Index(..) => {
                self.unscreened |= rule.bits;
                return Some(());
            }
        };
        // A wildcard in what is absent leads to no field, so none is missing.
        if rule.is_required && rest.iter().all(|step| step.name().is_some()) {
            next.required_by.push(rule.clone());
        }
        next.add_path(rest, rule, room)
    }

    fn add_end(&mut self, rule: &Arc<Rule>, room: &mut usize) -> Option<()> {
        let mut end = End { rule: rule.clone(), guarded: None };
        if rule.when.is_some() && !rule.nested.is_empty() {
            end.guarded.get_or_insert_default().add_rules(&rule.nested, room)?;
        } else {
            self.add_rules(&rule.nested, room)?;
        }
        if rule.when.is_some() || rule.has_checks() {
            self.ends.push(end);
        }
        Some(())
    }
}

fn named<'o>(outlines: &'o mut Vec<(String, Outline)>, name: &str) -> &'o mut Outline {
    let (_, outline) = match outlines.iter().position(|(known, _)| known == name) {
        Some(position) => &mut outlines[position],
        None => outlines.push_mut((name.to_owned(), Outline::default())),
    };
    outline
}
