//! A colocation as its primary feels it: it goes where its dependents would like to be.

use super::score::Table;
use super::state::Scheduler;
use super::{Limit, Obstacle, Partition, ResourceId, Score};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Mode {
    /// From primaries to their dependents.
    Plain,
    /// From dependents to their primaries.
    Upward,
    /// Like `Plain`, but no node that was allowed ends up forbidden. A clone needs all the nodes that it has.
    Gentle,
    /// Like `Plain`, but the first resource may take the last node away.
    Binding,
}

impl Scheduler<'_> {
    pub(super) fn merge_followers(&mut self, primary: ResourceId, mode: Mode) -> Result<(), Limit> {
        for index in self.states[primary].followers.clone() {
            // A loop may lead back to the primary, and must find its table as it was.
            let (follower, mut table) = (&self.colocations[index], self.states[primary].table.clone());
            self.merge(&mut table, follower.dependent, &follower.partition, follower.score.factor(), mode)?;
            self.states[primary].revise(table, Obstacle::Dependent(index));
        }
        Ok(())
    }

    /// Adds a share of the scores of `resource` to `table`, and then of the resources that are colocated with it.
    pub(super) fn merge(
        &self,
        table: &mut Table,
        resource: ResourceId,
        partition: &Partition<'_>,
        factor: f32,
        mode: Mode,
    ) -> Result<(), Limit> {
        self.budget.merges.spend(1)?;
        let state = &self.states[resource];
        if state.is_merging.replace(true) {
            return Ok(());
        }
        self.budget.nested_merges.spend(1)?;

        let is_viable = match self.tree[resource].first_member() {
            Some(first) => {
                self.merge(table, first, partition, factor, mode)?;
                self.is_viable(table)
            }
            None => self.add_share(table, &state.table, partition, factor, mode),
        };
        if is_viable {
            let colocations = match (mode, self.tree[resource].last_member()) {
                (Mode::Upward, _) => &state.needs,
                // Pacemaker has just reached these through the first member, and counts them again.
                (_, Some(last)) => &self.states[last].followers,
                (_, None) => &state.followers,
            };
            let mode = if mode == Mode::Binding { Mode::Plain } else { mode };
            for next in colocations.iter().map(|&index| &self.colocations[index]) {
                let other_end = if mode == Mode::Upward { next.primary } else { next.dependent };
                self.merge(table, other_end, &next.partition, factor.signum() * next.score.factor(), mode)?;
            }
            if mode == Mode::Gentle {
                table
                    .nodes_where(|score| score == Score::PARKED)
                    .iter()
                    .for_each(|node| table[node] = Score::ONE);
            }
        }

        self.budget.nested_merges.refund(1);
        state.is_merging.set(false);
        Ok(())
    }

    /// Adds `factor` of `scores` to `table`, unless that would take the last node away. Says whether a node is left.
    fn add_share(
        &self,
        table: &mut Table,
        scores: &Table,
        partition: &Partition<'_>,
        factor: f32,
        mode: Mode,
    ) -> bool {
        let mut sum = table.clone();
        for &class in &partition.classes {
            let candidates = (class & self.configuration.active).iter();
            let best = candidates.map(|node| scores[node]).max().unwrap_or(Score::MINUS_INFINITY);
            // That a resource to be avoided cannot run somewhere is no reason to go there.
            if factor < 0.0 && best.is_negative() {
                continue;
            }
            let share = best.scaled(factor);
            for node in class.iter() {
                sum[node] = match (table[node], table[node] + share) {
                    (Score::PARKED, _) => Score::PARKED,
                    (old, new) if mode != Mode::Gentle || !new.is_negative() || old.is_negative() => new,
                    (Score::ZERO, _) => Score::ZERO,
                    _ => Score::PARKED,
                };
            }
        }
        let is_viable = self.is_viable(&sum);
        if is_viable || mode == Mode::Binding {
            *table = sum;
        }
        is_viable
    }
}
