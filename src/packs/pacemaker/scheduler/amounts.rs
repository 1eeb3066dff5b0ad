//! Capacities and demands.

use std::collections::BTreeMap;

/// An index into the configuration's names of utilization, such as `cpu`.
pub type Measure = usize;

/// The steps that looking one amount up is charged as.
const LOOKUP_COST: usize = 8;

/// A capacity or a demand. A missing measure is 0.
#[derive(Clone, Debug, Default)]
pub struct Amounts(BTreeMap<Measure, i64>);

impl Amounts {
    pub fn get(&self, measure: Measure) -> i64 {
        self.0.get(&measure).copied().unwrap_or(0)
    }

    pub fn iter(&self) -> impl Iterator<Item = (Measure, i64)> {
        self.0.iter().map(|(&measure, &amount)| (measure, amount))
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    pub fn add(&mut self, other: &Self) {
        other.iter().for_each(|(measure, amount)| *self.0.entry(measure).or_default() += amount);
    }

    /// A demand only ever fits what a node lacks if it is 0, so the capacity gains no measure.
    pub(super) fn consume(&mut self, demand: &Self) {
        for (measure, amount) in demand.iter() {
            self.0.entry(measure).and_modify(|free| *free -= amount);
        }
    }

    /// Undoes [`consume`](Self::consume).
    pub(super) fn release(&mut self, demand: &Self) {
        for (measure, amount) in demand.iter() {
            self.0.entry(measure).and_modify(|free| *free += amount);
        }
    }

    /// The steps that going through it takes.
    pub(super) fn cost(&self) -> usize {
        self.0.len() * LOOKUP_COST
    }
}

impl FromIterator<(Measure, i64)> for Amounts {
    fn from_iter<I: IntoIterator<Item = (Measure, i64)>>(amounts: I) -> Self {
        Self(amounts.into_iter().collect())
    }
}
