//! A colocation as its dependent feels it: a pull towards the primary's node, or a push away from it.

use super::{Colocation, Limit, NodeSet, Obstacle, ResourceId, Scheduler, Score, Table, Variant};

impl Scheduler<'_> {
    /// Applies one of its `needs` to the table of the primitive that is being assigned.
    pub(super) fn pull(&mut self, primitive: ResourceId, need: usize) -> Result<(), Limit> {
        let (colocation, mut table) = (&self.colocations[need], self.states[primitive].table.clone());
        self.pull_from(colocation.primary, colocation, &mut table)?;
        self.states[primitive].revise(table, Obstacle::Primary(need));
        Ok(())
    }

    fn pull_from(&self, id: ResourceId, colocation: &Colocation<'_>, table: &mut Table) -> Result<(), Limit> {
        self.budget.steps.spend(self.nodes.len() + self.tree[id].primitives.len())?;
        if !self.is_done(id) {
            return Ok(());
        }
        let (primary, is_mandatory) = (&self.tree[id], colocation.is_mandatory());
        let mut pull_from = |part: ResourceId| self.pull_from(part, colocation, table);
        match primary.variant {
            Variant::Primitive(_) => self.pull_from_primitive(id, colocation, table),
            // Only if the last member has a node does the whole group run.
            Variant::Group { colocated: true, .. } => {
                let member = if is_mandatory { primary.last_member() } else { primary.first_member() };
                member.map_or(Ok(()), pull_from)?;
            }
            Variant::Clone { .. } if self.tree[colocation.dependent].is_interleaved() => {
                self.pull_from_nearest_instance(id, colocation, table)?;
            }
            Variant::Clone { .. } if is_mandatory => {
                let occupied = NodeSet::from_flags(self.instances_by_node(id)?.iter().map(Option::is_some));
                table.ban(self.nodes - occupied);
            }
            // To choose whom to promote, Pacemaker sorts the instances, and those without a node come first.
            Variant::Clone { promotable: true, .. } => {
                let mut instances = primary.children.clone();
                instances.sort_by_cached_key(|&instance| self.sole_node(instance).is_some());
                instances.into_iter().try_for_each(pull_from)?;
            }
            Variant::Group { .. } | Variant::Clone { .. } => {
                primary.children.iter().try_for_each(|&child| pull_from(child))?;
            }
        }
        Ok(())
    }

    fn pull_from_primitive(&self, primary: ResourceId, colocation: &Colocation<'_>, table: &mut Table) {
        let (score, mut pulled) = (colocation.score, table.clone());
        match self.node_of(primary).map(|node| colocation.partition.matching(node)) {
            Some(matching) if colocation.is_mandatory() => pulled.ban(self.nodes - matching),
            Some(matching) => pulled.add(matching, score),
            None if score > Score::ZERO => pulled.add(self.nodes, -score),
            None => {}
        }
        // A mere preference never takes the last node away.
        if score.is_infinite() || self.is_viable(&pulled) {
            *table = pulled;
        }
    }

    /// An instance of an interleaved clone pairs with the instance on the best node that has one.
    fn pull_from_nearest_instance(
        &self,
        clone: ResourceId,
        colocation: &Colocation<'_>,
        table: &mut Table,
    ) -> Result<(), Limit> {
        let (instances, mut rest) = (self.instances_by_node(clone)?, self.nodes);
        while let Some(node) = self.take_best_node(table, &mut rest)? {
            if let Some(instance) = instances[node] {
                return self.pull_from(instance, colocation, table);
            }
        }
        if colocation.is_mandatory() {
            table.ban(self.nodes);
        }
        Ok(())
    }
}
