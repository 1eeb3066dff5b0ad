//! The lookups that each validator has asked the API server for.
//!
//! Each has a budget of its own, and a fair share of each round, so that what one asks for never decides what
//! another learns.

use std::collections::{BTreeMap, BTreeSet};
use std::mem;

use super::Query;

/// How many objects one pack or policy may look up by name in one review.
pub(super) const MAX_LOOKUPS: usize = 256;

/// How many of them go into a round that other validators are waiting for as well.
const SHARE_OF_ROUND: usize = 16;

/// A validator's position among those that judge the request, or `None` for the engine itself.
type Asker = Option<usize>;

/// What has been asked for.
#[derive(Default)]
pub(super) struct Wanted {
    pub asker: Asker,
    charged: BTreeMap<Asker, BTreeSet<Query>>,
    pending: BTreeMap<Asker, BTreeSet<Query>>,
}

impl Wanted {
    /// Charges a query to the asker, once, even if another has had it fetched. Returns whether the budget covers it.
    pub(super) fn charge(&mut self, query: &Query) -> bool {
        let charged = self.charged.entry(self.asker).or_default();
        charged.contains(query) || charged.len() < MAX_LOOKUPS && charged.insert(query.clone())
    }

    pub(super) fn add(&mut self, query: Query) {
        self.pending.entry(self.asker).or_default().insert(query);
    }

    pub(super) fn is_asker_waiting(&self) -> bool {
        self.pending.contains_key(&self.asker)
    }

    pub(super) fn is_anyone_waiting(&self) -> bool {
        !self.pending.is_empty()
    }

    /// The queries of a round, and whether that is all of them. Those left out will be asked again.
    pub(super) fn take_round(&mut self) -> (Vec<Query>, bool) {
        let share = if self.pending.len() > 1 { SHARE_OF_ROUND } else { MAX_LOOKUPS };
        let (mut round, mut is_all) = (BTreeSet::new(), true);
        for queries in mem::take(&mut self.pending).into_values() {
            let (single, batched): (Vec<Query>, Vec<Query>) =
                queries.into_iter().partition(Query::takes_own_call);
            is_all &= single.len() <= share;
            round.extend(single.into_iter().take(share).chain(batched));
        }
        (round.into_iter().collect(), is_all)
    }
}
