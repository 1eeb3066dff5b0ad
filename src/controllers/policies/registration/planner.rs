//! What to write next. Nothing here does I/O.
//!
//! Replicas may disagree for a while, as a volume is updated or a Deployment rolls. So that they do not undo each
//! other's writes without end, each adds what it misses at once, but removes only when it has news of its own.

use std::collections::BTreeSet;

use serde_json::Value;

use super::layout::{Demand, Entry, Layout, Target};
use super::webhooks::Webhooks;

#[derive(Default)]
pub struct Planner {
    /// What this replica wanted when it last removed what it did not want, and the chart's entry at that time.
    pruned_for: Option<(BTreeSet<Demand>, Value)>,
    /// The targets whose selectors did not fit into the last plan.
    pub widened: BTreeSet<Target>,
}

impl Planner {
    /// What is to replace `stored`, if anything. Nothing is removed in the `undiscovered` groups, where more may be
    /// wanted than is known.
    pub fn plan(
        &mut self,
        stored: &Webhooks,
        wanted: &BTreeSet<Demand>,
        undiscovered: &BTreeSet<&str>,
    ) -> Option<Webhooks> {
        let entries = stored.entries();
        let adapted: Vec<Demand> = wanted.iter().map(|demand| stored.adapt(demand)).collect();
        let registered: Vec<Demand> =
            entries.iter().flat_map(Entry::demands).map(|demand| stored.adapt(&demand)).collect();
        let spared = registered.iter().filter(|demand| undiscovered.contains(&*demand.target.group));
        let exact = Layout::of(adapted.iter().chain(spared));
        let mut next = stored.with(&exact.entries);
        self.widened = exact.widened;

        let has_news = (self.pruned_for.as_ref())
            .is_none_or(|(demands, template)| demands != wanted || *template != stored.template);
        if next != *stored && !has_news {
            if adapted.iter().all(|demand| demand.is_met_by(&entries)) {
                return None;
            }
            next = stored.with(&Layout::of(adapted.iter().chain(&registered)).entries);
        }
        if next == *stored { None } else { Some(next) }
    }

    /// The plan for these has been carried out.
    pub fn done(&mut self, stored: &Webhooks, wanted: &BTreeSet<Demand>) {
        self.pruned_for = Some((wanted.clone(), stored.template.clone()));
    }

    /// The next plan removes what is not wanted, even if nothing has changed.
    pub fn resync(&mut self) {
        self.pruned_for = None;
    }
}
