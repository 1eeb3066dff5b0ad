//! An order between two actions, which is what every kind of order constraint comes down to.

use super::Step;

#[derive(Clone, Copy)]
pub struct Order {
    pub first: Step,
    pub then: Step,
    pub bond: Bond,
    pub quorum: Quorum,
    /// Whether it is the way back that a symmetrical order implies.
    pub is_inverse: bool,
}

impl Order {
    /// Whether `first` can keep `then` from happening, where one of them brings a resource up.
    pub fn is_dependency(&self) -> bool {
        self.bond != Bond::Sequence && (self.first.task.goes_up() || self.then.task.goes_up())
    }
}

/// What it means for one action to wait for another. With each, the two happen in turn if both happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bond {
    /// Nothing more.
    Sequence,
    /// If `first` is wanted and cannot happen, `then` waits in vain. So it does with each of the bonds below.
    Firm,
    /// The same, but between the instances of interleaved clones it is a mere sequence.
    Serial,
    /// The same, unless the two are on different nodes.
    SameNode,
    /// `then` cannot happen unless `first` can.
    Needs,
    /// `then` is wanted whenever `first` is.
    Triggers,
    /// Both of those.
    Mandatory,
    /// `then` cannot happen unless `first` can, but what runs already may go on running.
    OneWay,
    /// `first` is wanted whenever `then` is: a member stops before the previous one does.
    Precedes,
    /// From a primitive's stop to its start: each brings the other about.
    Restart,
    /// `first` counts towards the quorum that `then` stands for. If it cannot happen, it is not waited for.
    Counted,
}

impl Bond {
    /// Whether `then` cannot start unless `first` can happen.
    pub fn needs_first(self) -> bool {
        matches!(self, Self::Needs | Self::Mandatory | Self::OneWay)
    }
}

/// How much of what comes first must be able to happen.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Quorum {
    All,
    /// So many instances of the clone.
    Instances(usize),
    /// One resource of a set. The orders that stem from that set all have this number.
    AnyOf(usize),
}

/// Why an order does not do what it says.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dropped {
    /// Its two ends are one action.
    Reflexive,
    /// `first` is the group of `then`, so `then` waits for it to begin and not to end.
    OwnMember,
    /// The order with this index has the same ends, and comes earlier.
    Repeats(usize),
}
