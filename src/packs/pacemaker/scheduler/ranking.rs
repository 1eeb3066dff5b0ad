//! Which of two nodes is better, and which of two resources is placed first.

use std::cmp::{Ordering, Reverse};

use super::merge::Mode;
use super::{Limit, NodeId, NodeSet, ResourceId, Scheduler, Score, Strategy, Table};

impl Scheduler<'_> {
    /// The best of `among`, by one scan in name order. Being roomier is not transitive, so this is no sort.
    pub(super) fn best_node(
        &self,
        table: &Table,
        among: NodeSet,
        current: Option<NodeId>,
    ) -> Result<Option<NodeId>, Limit> {
        self.budget.steps.spend(among.len())?;
        let mut nodes = among.iter();
        let Some(mut best) = nodes.next() else { return Ok(None) };
        for node in nodes {
            if self.compare_nodes(table, node, best, current)?.is_gt() {
                best = node;
            }
        }
        Ok(Some(best))
    }

    /// Takes the best node out of `rest`. Repeating this gives the full ranking.
    pub(super) fn take_best_node(&self, table: &Table, rest: &mut NodeSet) -> Result<Option<NodeId>, Limit> {
        let best = self.best_node(table, *rest, None)?;
        *rest = *rest - NodeSet::from_iter(best);
        Ok(best)
    }

    /// The greater node is the better one.
    fn compare_nodes(
        &self,
        table: &Table,
        a: NodeId,
        b: NodeId,
        current: Option<NodeId>,
    ) -> Result<Ordering, Limit> {
        let is_active = |node| self.configuration.active.contains(node);
        let score = |node| if is_active(node) { table[node] } else { Score::MINUS_INFINITY };
        let spread = |node| (Reverse(self.load[node]), current == Some(node));
        Ok(match (score(a).cmp(&score(b)), self.configuration.strategy) {
            (Ordering::Equal, Strategy::Balanced) => self.compare_room(a, b)?.then(spread(a).cmp(&spread(b))),
            (Ordering::Equal, Strategy::Default | Strategy::Utilization) => spread(a).cmp(&spread(b)),
            (by_score, _) => by_score,
        })
    }

    /// The top-level resources, in the order in which they are assigned.
    pub(super) fn queue(&self) -> Result<Vec<ResourceId>, Limit> {
        let (zeros, mut rest, mut ranking) = (Table::zeros(self.nodes.len()), self.nodes, Vec::new());
        while let Some(node) = self.take_best_node(&zeros, &mut rest)? {
            ranking.push(node);
        }

        let mut queue = Vec::new();
        for resource in self.tree.top_level() {
            let mut urgency = vec![self.tree[resource].priority];
            if self.configuration.strategy != Strategy::Default {
                let outlook = self.outlook(resource)?;
                urgency.push(self.current_node(resource).map_or(Score::MINUS_INFINITY, |node| outlook[node]));
                urgency.extend(ranking.iter().map(|&node| outlook[node]));
            }
            queue.push((Reverse(urgency), resource));
        }
        queue.sort_unstable();
        Ok(queue.into_iter().map(|(_, resource)| resource).collect())
    }

    /// A resource's table, with the scores of all that it depends on.
    fn outlook(&self, resource: ResourceId) -> Result<Table, Limit> {
        let state = &self.states[resource];
        state.is_merging.set(true);
        let mut table = match self.tree[resource].last_member() {
            Some(last) => self.outlook(last)?,
            None => state.table.clone(),
        };
        if self.is_viable(&table) {
            for need in state.needs.iter().map(|&index| &self.colocations[index]) {
                self.merge(&mut table, need.primary, &need.partition, need.score.factor(), Mode::Upward)?;
            }
        }
        state.is_merging.set(false);
        Ok(table)
    }

    /// The first node, as they are listed, on which a part of the resource is running.
    fn current_node(&self, resource: ResourceId) -> Option<NodeId> {
        let running = self.tree[resource].primitives.iter().filter_map(|&it| self.tree[it].running_on());
        running.min_by_key(|&node| self.configuration.nodes[node].position)
    }
}
