//! Which rules have anything to look at in an object.
//!
//! A policy such as Pod Security has dozens of rules on fields that an ordinary object does not write. Its paths are
//! merged into one tree, so that one pass sets those rules aside. In doubt a rule runs, and only that gives a verdict.

use super::path::Step;
use super::rule::{self, Rule, RuleBits};
use crate::json::{Type, Value};

/// With fewer rules, the pass costs more than it saves.
const MIN_RULES: usize = 8;

/// These two bound the memory of an outline, and the time of a pass, which cannot be interrupted.
const MAX_BRANCHES: usize = 512;
const MAX_OBJECT_BYTES: usize = 32 << 10;

/// The paths of a policy's rules.
pub struct Outline(Branch);

/// What the rules do with a value that a path has reached.
#[derive(Default)]
struct Branch {
    /// The rules that run if there is a value at all.
    here: RuleBits,
    members: Vec<(String, Branch)>,
    /// The rules that go on into members, and so have a fault to report unless it is an object.
    need_object: RuleBits,
    items: Option<Box<Branch>>,
    need_list: RuleBits,
}

impl Outline {
    /// The outline of these rules, if it is worth having.
    pub fn of(rules: &[Rule]) -> Option<Self> {
        if rule::flatten(rules).len() < MIN_RULES {
            return None;
        }
        let (mut root, mut room) = (Branch::default(), MAX_BRANCHES);
        root.add_rules(rules, &mut room)?;
        Some(Self(root))
    }

    /// At least the rules that could report something of this object.
    pub fn rules_with_work(&self, object: Value<'_>) -> RuleBits {
        if object.raw().len() > MAX_OBJECT_BYTES { RuleBits::ALL } else { self.0.rules_with_work(object) }
    }
}

impl Branch {
    fn add_rules(&mut self, rules: &[Rule], room: &mut usize) -> Option<()> {
        for rule in rules {
            // These also judge what is not written.
            if rule.is_required || rule.needs.pairing {
                self.here |= rule.bits;
                continue;
            }
            for path in &rule.fields {
                self.add_path(path, rule, room)?;
            }
        }
        Some(())
    }

    fn add_path(&mut self, steps: &[Step], rule: &Rule, room: &mut usize) -> Option<()> {
        match steps.split_first() {
            Some((Step::Field(name) | Step::Key(name), rest)) => {
                self.need_object |= rule.bits;
                self.member(name, room)?.add_path(rest, rule, room)
            }
            Some((Step::Each | Step::EachBy(_) | Step::Items, rest)) => {
                self.need_list |= rule.bits;
                if self.items.is_none() {
                    *room = room.checked_sub(1)?;
                }
                self.items.get_or_insert_default().add_path(rest, rule, room)
            }
            None if !rule.has_checks() && rule.when.is_none() => self.add_rules(&rule.nested, room),
            None | Some((Step::Index(..) | Step::EachWithPrefix(_), _)) => {
                self.here |= rule.bits;
                Some(())
            }
        }
    }

    fn member(&mut self, name: &str, room: &mut usize) -> Option<&mut Self> {
        if !self.members.iter().any(|(known, _)| known == name) {
            *room = room.checked_sub(1)?;
            self.members.push((name.to_owned(), Self::default()));
        }
        self.members.iter_mut().find(|(known, _)| known == name).map(|(_, branch)| branch)
    }

    fn rules_with_work(&self, value: Value<'_>) -> RuleBits {
        let mut rules = self.here;
        let found = value.json_type();
        if found == Type::Object {
            for (name, branch) in &self.members {
                if let Some(member) = value.get(name) {
                    rules |= branch.rules_with_work(member);
                }
            }
        } else {
            rules |= self.need_object;
        }
        match &self.items {
            Some(branch) if found == Type::Array => {
                for item in value.items() {
                    rules |= branch.rules_with_work(item);
                }
            }
            _ => rules |= self.need_list,
        }
        rules
    }
}
