//! What a check is asked about, and what it remembers between values.

use std::collections::HashSet;

use smallvec::SmallVec;

use crate::json::Value;
use crate::policy::rule::Rule;
use crate::policy::variables::Expression;
use crate::policy::walk::Spot;

/// The part of a rule that a violation comes from. Each is ratcheted for itself.
#[derive(Clone, Copy, Hash)]
pub enum Source {
    When,
    Type,
    Required,
    /// The check at this position.
    Check(usize),
    Change,
}

/// The canonical texts of the values that a rule with `unique: Object` has visited under one parent.
pub type Seen = Option<HashSet<String>>;

/// One check's view of one value.
pub struct Subject<'a, 's> {
    pub rule: &'a Rule,
    pub source: Source,
    pub spot: &'s Spot<'s>,
    pub value: Value<'s>,
}

/// Longer values seldom repeat.
pub const MAX_REMEMBERED_BYTES: usize = 32;

/// What an expression last gave. The containers of a Pod mostly ask it the same, and CEL is the dearest check.
pub struct LastAnswer<'a> {
    pub expression: &'a Expression,
    /// The text of `self`, if the expression reads it.
    pub input: SmallVec<[u8; MAX_REMEMBERED_BYTES]>,
    pub holds: bool,
}
