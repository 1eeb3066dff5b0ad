//! The bounds on a dry run. `merge` follows every path between resources, so its cost can be exponential.

use std::cell::Cell;

pub const MAX_PRIMITIVES: usize = 5000;
pub const MAX_MERGES: usize = 1_000_000;
pub const MAX_DEPTH: usize = 500;
/// Two sets give a constraint for each pair of their resources.
pub const MAX_PAIRS: usize = 20_000;
/// Bounds all the work that is no merge, which grows with the product of several lists' lengths.
pub const MAX_STEPS: usize = 200_000_000;

/// The bound that stopped a dry run.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Limit {
    #[error("the dry run is limited to {MAX_PRIMITIVES} primitives, counting each instance of a clone")]
    Primitives,
    #[error("the dry run is limited to {MAX_MERGES} merges of colocated resources' scores")]
    Merges,
    #[error("the dry run is limited to chains of {MAX_DEPTH} colocated resources")]
    Depth,
    #[error("the dry run is limited to {MAX_STEPS} steps")]
    Steps,
    #[error("the dry run is limited to resource sets that amount to {MAX_PAIRS} single constraints")]
    Pairs,
}

/// How much is left of one bound.
pub struct Allowance {
    left: Cell<usize>,
    limit: Limit,
}

impl Allowance {
    fn new(amount: usize, limit: Limit) -> Self {
        Self { left: Cell::new(amount), limit }
    }

    /// What the resource sets of one configuration may amount to.
    pub fn of_pairs() -> Self {
        Self::new(MAX_PAIRS, Limit::Pairs)
    }

    pub fn spend(&self, amount: usize) -> Result<(), Limit> {
        self.left.set(self.left.get().checked_sub(amount).ok_or(self.limit)?);
        Ok(())
    }

    pub fn refund(&self, amount: usize) {
        self.left.set(self.left.get() + amount);
    }
}

pub struct Budget {
    pub merges: Allowance,
    pub steps: Allowance,
    pub nested_assignments: Allowance,
    pub nested_merges: Allowance,
}

impl Default for Budget {
    fn default() -> Self {
        Self {
            merges: Allowance::new(MAX_MERGES, Limit::Merges),
            steps: Allowance::new(MAX_STEPS, Limit::Steps),
            nested_assignments: Allowance::new(MAX_DEPTH, Limit::Depth),
            nested_merges: Allowance::new(MAX_DEPTH, Limit::Depth),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_budget_can_be_spent_to_the_last_step_and_no_further() {
        let budget = Budget::default();
        assert_eq!(budget.steps.spend(MAX_STEPS), Ok(()));
        assert_eq!(budget.steps.spend(1), Err(Limit::Steps));
    }
}
