//! Which of two nodes is better, and which of two resources is placed first.

use std::cmp::{Ordering, Reverse};

use super::merge::Mode;
use super::score::Table;
use super::state::Scheduler;
use super::{Limit, NodeId, NodeSet, ResourceId, Score, Strategy};

const MAX_HOST_NAME: usize = 253;

impl Scheduler<'_> {
    /// The best of `among`, by one scan in name order. Pacemaker's own order here is that of a hash table.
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
        let mut nodes: Vec<NodeId> = self.nodes.iter().collect();
        nodes.sort_by_cached_key(|&node| natural_order(self.configuration.nodes[node].name));
        let ranking = self.merge_sorted(&Table::zeros(nodes.len()), &nodes)?;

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

    /// The nodes, best first. Where being roomier is not transitive, each way to sort has its own result, so this
    /// is the one that Pacemaker uses.
    fn merge_sorted(&self, table: &Table, nodes: &[NodeId]) -> Result<Vec<NodeId>, Limit> {
        if nodes.len() < 2 {
            return Ok(nodes.to_vec());
        }
        let (left, right) = nodes.split_at(nodes.len() / 2);
        let (left, right) = (self.merge_sorted(table, left)?, self.merge_sorted(table, right)?);
        let (mut left, mut right, mut sorted) = (&*left, &*right, Vec::new());
        while let ([a, after_a @ ..], [b, after_b @ ..]) = (left, right) {
            let is_a_better = self.compare_nodes(table, *a, *b, None)?.then(b.cmp(a)).is_gt();
            sorted.push(if is_a_better { *a } else { *b });
            (left, right) = if is_a_better { (after_a, right) } else { (left, after_b) };
        }
        Ok([&sorted, left, right].concat())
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

/// The key that Pacemaker lists nodes by: without case, and with `n2` before `n10`.
fn natural_order(name: &str) -> Vec<(u8, u64)> {
    let is_one_number = |a: &u8, b: &u8| a.is_ascii_digit() && b.is_ascii_digit();
    let append = |number: u64, digit: &u8| number.saturating_mul(10).saturating_add((digit - b'0').into());
    let key = |part: &[u8]| match part {
        [letter] if !letter.is_ascii_digit() => (letter.to_ascii_lowercase(), 0),
        digits => (b'0', digits.iter().fold(0, append)),
    };
    name.as_bytes().chunk_by(is_one_number).take(MAX_HOST_NAME).map(key).collect()
}
