//! Running the nodes. Throughout, `None` means that only the interpreter can tell.

use std::cell::{Cell, RefCell};
use std::{iter, ptr};

use bumpalo::Bump;
use bumpalo::collections::{String as ArenaString, Vec as ArenaVec};

use super::node::{Chain, Node, Operator};
use crate::cel::meter::{BYTES_PER_STEP, STATE_BYTES_PER_STEP};
use crate::field::re2::Pattern;
use crate::json::{Type, Value};

/// The nodes, items and pieces of text that one evaluation may pass. That takes about as long as the interpreter's
/// shortest runs, so like any other check of one value it needs no budget.
const ALLOWANCE: usize = 1024;

/// Looking for a member counts one for this many values in the map, most of which are stepped over.
const VALUES_PER_STEP: usize = 16;

/// Any integer can be written in this many. Reading a longer number would not be counted.
const MAX_NUMBER_BYTES: usize = 24;

/// A series that has made this much gives no more answers.
const MAX_SERIES_BYTES: usize = 16 << 10;

/// What a variable holds. As for the interpreter, `null` members are absent.
#[derive(Clone, Copy)]
pub enum Input<'a> {
    Json(Value<'a>),
    Null,
    /// Only the interpreter can be given it.
    Other,
}

impl<'a> From<Option<Value<'a>>> for Input<'a> {
    fn from(json: Option<Value<'a>>) -> Self {
        json.map_or(Self::Null, Self::Json)
    }
}

#[derive(Clone, Copy)]
enum Plain<'a> {
    Null,
    Bool(bool),
    Int(i64),
    Text(&'a str),
    /// A list or a map of the input.
    Json(Value<'a>),
    List(&'a [Plain<'a>]),
}

impl<'a> Plain<'a> {
    fn of(json: Value<'a>) -> Option<Self> {
        match json.json_type() {
            Type::Null => Some(Self::Null),
            Type::Bool => json.as_bool().map(Self::Bool),
            Type::Number if json.raw().len() > MAX_NUMBER_BYTES => None,
            Type::Number => json.as_integer().map(Self::Int),
            Type::String => json.as_str().map(Self::Text),
            Type::Array | Type::Object => Some(Self::Json(json)),
        }
    }
}

/// The variables of the loops around a node, from the nearest.
struct Locals<'l, 'a> {
    nearest: Plain<'a>,
    outer: Option<&'l Self>,
}

type Scope<'l, 'a> = Option<&'l Locals<'l, 'a>>;

/// Evaluations that share their invariant parts. The containers of a Pod mostly ask the same of the rest of it.
pub struct Series<'a> {
    /// Holds the texts and lists that the expressions make.
    arena: &'a Bump,
    invariants: RefCell<Vec<(&'a Node, Plain<'a>)>>,
}

impl<'a> Series<'a> {
    /// A series that has had no evaluation yet.
    pub fn new(arena: &'a Bump) -> Self {
        Self { arena, invariants: RefCell::default() }
    }

    pub(super) fn holds(&self, node: &'a Node, variable: &dyn Fn(usize) -> Input<'a>) -> Option<bool> {
        if self.arena.allocated_bytes() > MAX_SERIES_BYTES {
            return None;
        }
        Run { variable, series: self, left: Cell::new(ALLOWANCE) }.truth(node, None)
    }
}

struct Run<'r, 'a> {
    variable: &'r dyn Fn(usize) -> Input<'a>,
    series: &'r Series<'a>,
    left: Cell<usize>,
}

impl<'a> Run<'_, 'a> {
    fn spend(&self, amount: usize) -> Option<()> {
        self.left.get().checked_sub(amount).map(|left| self.left.set(left))
    }

    fn value(&self, node: &'a Node, scope: Scope<'_, 'a>) -> Option<Plain<'a>> {
        self.spend(1)?;
        Some(match node {
            Node::Null => Plain::Null,
            Node::Bool(truth) => Plain::Bool(*truth),
            Node::Int(integer) => Plain::Int(*integer),
            Node::Text(text) => Plain::Text(text),
            Node::List(items) => self.list(items.iter().map(|item| self.value(item, scope)))?,
            Node::Variable(position) => match (self.variable)(*position) {
                Input::Json(json) => Plain::of(json)?,
                Input::Null => Plain::Null,
                Input::Other => return None,
            },
            Node::Local(distance) => iter::successors(scope, |locals| locals.outer).nth(*distance)?.nearest,
            Node::Invariant(part) => self.invariant(part, scope)?,
            Node::Select(chain) => Plain::of(self.follow(chain, scope)??)?,
            Node::HasValue(chain) => Plain::Bool(self.follow(chain, scope)?.is_some()),
            Node::OrValue(chain, fallback) => match self.follow(chain, scope)? {
                Some(found) => Plain::of(found)?,
                None => self.value(fallback, scope)?,
            },
            Node::Not(operand) => Plain::Bool(!self.truth(operand, scope)?),
            Node::And(both) => Plain::Bool(self.truth(&both[0], scope)? && self.truth(&both[1], scope)?),
            Node::Or(either) => Plain::Bool(self.truth(&either[0], scope)? || self.truth(&either[1], scope)?),
            Node::Conditional(operands) => {
                let [condition, then, otherwise] = &**operands;
                self.value(if self.truth(condition, scope)? { then } else { otherwise }, scope)?
            }
            Node::Binary(operator, operands) => {
                let [left, right] = &**operands;
                self.apply(*operator, self.value(left, scope)?, self.value(right, scope)?)?
            }
            Node::Size(operand) => Plain::Int(self.size(self.value(operand, scope)?)?.try_into().ok()?),
            Node::Matches(text, pattern) => {
                let text = self.text(text, scope)?;
                self.spend(pattern.steps(text) / STATE_BYTES_PER_STEP)?;
                Plain::Bool(pattern.is_match(text))
            }
            Node::FindAll(text, pattern) => self.find_all(pattern, self.text(text, scope)?)?,
            Node::Exists { range, condition } => {
                let is_met = |nearest| self.truth(condition, Some(&Locals { nearest, outer: scope }));
                Plain::Bool(self.any(self.value(range, scope)?, is_met)?)
            }
        })
    }

    fn invariant(&self, part: &'a Node, scope: Scope<'_, 'a>) -> Option<Plain<'a>> {
        let invariants = &self.series.invariants;
        if let Some((_, known)) = invariants.borrow().iter().find(|(node, _)| ptr::eq(*node, part)) {
            return Some(*known);
        }
        let value = self.value(part, scope)?;
        invariants.borrow_mut().push((part, value));
        Some(value)
    }

    fn truth(&self, node: &'a Node, scope: Scope<'_, 'a>) -> Option<bool> {
        if let Plain::Bool(truth) = self.value(node, scope)? { Some(truth) } else { None }
    }

    fn text(&self, node: &'a Node, scope: Scope<'_, 'a>) -> Option<&'a str> {
        let text = match node {
            Node::Text(text) => text,
            _ if let Plain::Text(text) = self.value(node, scope)? => text,
            _ => return None,
        };
        self.spend(text.len() / BYTES_PER_STEP).map(|()| text)
    }

    /// What the chain leads to, if its optional steps lead anywhere.
    fn follow(&self, chain: &'a Chain, scope: Scope<'_, 'a>) -> Option<Option<Value<'a>>> {
        let Plain::Json(root) = self.value(&chain.root, scope)? else { return None };
        let mut found = Some(root);
        for (position, key) in chain.keys.iter().enumerate() {
            // A key that errs does so even after a step has led nowhere.
            let key = self.text(key, scope)?;
            if let Some(map) = found {
                found = self.member(map, key)?;
            }
            if found.is_none() && position < chain.required {
                return None;
            }
        }
        Some(found)
    }

    /// Of members with one name, CEL takes the last.
    fn member(&self, map: Value<'a>, key: &str) -> Option<Option<Value<'a>>> {
        if map.json_type() != Type::Object {
            return None;
        }
        if map.surely_lacks(key) {
            return Some(None);
        }
        let (mut members, mut found) = (map.members(), None);
        self.spend(members.max_count() / VALUES_PER_STEP)?;
        while let Some(member) = members.next_named(key) {
            found = Some(member).filter(|member| !member.is_null()).or(found);
        }
        Some(found)
    }

    /// Whether the test holds of some item of a list, or some key of a map.
    fn any(&self, range: Plain<'a>, test: impl Fn(Plain<'a>) -> Option<bool>) -> Option<bool> {
        let ends_search = |outcome: &Option<bool>| *outcome != Some(false);
        let outcome = match range {
            Plain::List(items) => items.iter().map(|item| test(*item)).find(ends_search),
            Plain::Json(list) if list.json_type() == Type::Array => {
                list.items().map(|item| test(Plain::of(item)?)).find(ends_search)
            }
            Plain::Json(map) => {
                let test_key = |member: Value<'a>| {
                    self.spend(1)?;
                    Some(!member.is_null() && test(Plain::Text(member.key()))?)
                };
                map.members().map(test_key).find(ends_search)
            }
            _ => return None,
        };
        outcome.unwrap_or(Some(false))
    }

    fn apply(&self, operator: Operator, left: Plain<'a>, right: Plain<'a>) -> Option<Plain<'a>> {
        if let (Plain::Text(left), Plain::Text(right)) = (left, right) {
            self.spend((left.len() + right.len()) / BYTES_PER_STEP)?;
        }
        let truth = match (operator, left, right) {
            (Operator::Equals, ..) => self.are_equal(left, right)?,
            (Operator::In, ..) => self.any(right, |item| self.are_equal(left, item))?,
            (Operator::Is(order), Plain::Int(left), Plain::Int(right)) => left.cmp(&right) == order,
            (Operator::StartsWith, Plain::Text(text), Plain::Text(part)) => text.starts_with(part),
            (Operator::EndsWith, Plain::Text(text), Plain::Text(part)) => text.ends_with(part),
            (Operator::Contains, Plain::Text(text), Plain::Text(part)) => text.contains(part),
            (Operator::Add, Plain::Int(left), Plain::Int(right)) => {
                return left.checked_add(right).map(Plain::Int);
            }
            (Operator::Add, Plain::Text(left), Plain::Text(right)) => {
                return Some(Plain::Text(self.joined(left, right)));
            }
            _ => return None,
        };
        Some(Plain::Bool(truth))
    }

    fn joined(&self, left: &str, right: &str) -> &'a str {
        let mut both = ArenaString::with_capacity_in(left.len() + right.len(), self.series.arena);
        both.push_str(left);
        both.push_str(right);
        both.into_bump_str()
    }

    fn are_equal(&self, left: Plain<'a>, right: Plain<'a>) -> Option<bool> {
        self.spend(1)?;
        match (left, right) {
            (Plain::Null, other) | (other, Plain::Null) => Some(matches!(other, Plain::Null)),
            (Plain::Bool(left), Plain::Bool(right)) => Some(left == right),
            (Plain::Int(left), Plain::Int(right)) => Some(left == right),
            (Plain::Text(left), Plain::Text(right)) => {
                self.spend(left.len() / BYTES_PER_STEP).map(|()| left == right)
            }
            _ => None,
        }
    }

    /// Not of a map, whose keys may repeat.
    fn size(&self, value: Plain<'a>) -> Option<usize> {
        match value {
            Plain::Text(text) => self.spend(text.len() / BYTES_PER_STEP).map(|()| text.chars().count()),
            Plain::List(items) => Some(items.len()),
            Plain::Json(list) if list.json_type() == Type::Array => {
                list.items().try_fold(0, |count, _| self.spend(1).map(|()| count + 1))
            }
            _ => None,
        }
    }

    fn find_all(&self, pattern: &Pattern, text: &'a str) -> Option<Plain<'a>> {
        // Each match may take a search of all the text.
        let price = 1 + pattern.steps(text) / STATE_BYTES_PER_STEP;
        self.spend(price)?;
        let matched = |found| self.spend(price).and(text.get(found)).map(Plain::Text);
        self.list(pattern.find_all(text).map(matched))
    }

    fn list(&self, items: impl Iterator<Item = Option<Plain<'a>>>) -> Option<Plain<'a>> {
        let mut list = ArenaVec::new_in(self.series.arena);
        for item in items {
            list.push(item?);
        }
        Some(Plain::List(list.into_bump_slice()))
    }
}
