//! A colocation as its dependent feels it: a pull towards the primary's node, or a push away from it.

use super::score::Table;
use super::state::Scheduler;
use super::{Colocation, Limit, NodeSet, Obstacle, ResourceId, Role, Score, Variant};

/// One colocation at work on the primitive that is being assigned.
struct Pull<'a> {
    colocation: &'a Colocation<'a>,
    /// The primitive's role, as far as it is known.
    role: Role,
    table: Table,
    listed: NodeSet,
    /// Whether the primitive stays stopped even if the colocation is one that gives way.
    is_stranded: bool,
}

impl Scheduler<'_> {
    /// Applies one of its `needs` to the table of the primitive that is being assigned.
    pub(super) fn pull(&mut self, primitive: ResourceId, need: usize) -> Result<(), Limit> {
        let (colocation, state) = (&self.colocations[need], &self.states[primitive]);
        let mut pull = Pull {
            colocation,
            role: state.assignment.role,
            table: state.table.clone(),
            listed: state.listed,
            is_stranded: false,
        };
        self.pull_from(colocation.primary, &mut pull)?;

        let is_aversion = colocation.score.is_negative() && !colocation.score.is_infinite();
        let gives_way = is_aversion || colocation.dependent_role == Role::Promoted;
        if !gives_way || pull.is_stranded || self.is_viable(&pull.table) {
            self.states[primitive].revise(pull.table, Obstacle::Primary(need));
        }
        Ok(())
    }

    fn pull_from(&self, id: ResourceId, pull: &mut Pull<'_>) -> Result<(), Limit> {
        self.budget.steps.spend(self.nodes.len() + self.tree[id].primitives.len())?;
        if !self.is_done(id) {
            return Ok(());
        }
        let (primary, colocation) = (&self.tree[id], pull.colocation);
        match primary.variant {
            Variant::Primitive(_) => self.pull_from_primitive(id, pull),
            Variant::Group { .. } => {
                for &member in colocation.members_that_count(primary) {
                    self.pull_from(member, pull)?;
                }
            }
            Variant::Clone(clone) if clone.is_promotable && colocation.primary_role != Role::Started => {
                self.pull_from_role(id, pull);
            }
            Variant::Clone(_) if self.interleaves(colocation) => self.pull_from_nearest_instance(id, pull)?,
            Variant::Clone(_) if colocation.is_mandatory() => {
                let occupied: NodeSet = self.placed_instances(id).map(|(_, node)| node).collect();
                pull.table.ban(self.nodes - occupied);
            }
            Variant::Clone(_) => {
                for &instance in &self.states[id].instances {
                    self.pull_from(instance, pull)?;
                }
            }
        }
        Ok(())
    }

    fn pull_from_primitive(&self, primary: ResourceId, pull: &mut Pull<'_>) {
        let (colocation, score) = (pull.colocation, pull.colocation.score);
        let roles =
            [(colocation.dependent_role, pull.role), (colocation.primary_role, self.role_of(primary))];
        // A pull needs the roles that it names. A push, oddly, needs them to be absent.
        let applies = |(named, actual): (Role, Role)| {
            named == Role::Started || (named == actual) != score.is_negative()
        };
        if !roles.into_iter().all(applies) {
            return;
        }

        let mut pulled = pull.table.clone();
        match self.node_of(primary).map(|node| colocation.partition.matching(node)) {
            Some(matching) if colocation.is_mandatory() => pulled.ban(self.nodes - matching),
            Some(matching) => pulled.add(matching, score),
            None if score > Score::ZERO => pulled.add(self.nodes, -score),
            None => {}
        }
        // A mere preference never takes the last node away.
        if score.is_infinite() || self.is_viable(&pulled) {
            pull.table = pulled;
        }
    }

    /// Only the instances in the role that the colocation names count.
    fn pull_from_role(&self, clone: ResourceId, pull: &mut Pull<'_>) {
        let colocation = pull.colocation;
        let in_role = self
            .placed_instances(clone)
            .filter(|&(instance, _)| self.role_of(instance) == colocation.primary_role);
        if !colocation.is_mandatory() {
            in_role
                .for_each(|(_, node)| pull.table.add(colocation.partition.matching(node), colocation.score));
        } else if (colocation.dependent_role, colocation.primary_role) != (Role::Promoted, Role::Promoted) {
            // The dependent also takes over the score that the instance had there. The node attribute plays no part.
            let mut scores = vec![Score::MINUS_INFINITY; self.nodes.len()];
            for (instance, node) in in_role {
                let mut assignments =
                    self.tree[instance].primitives.iter().map(|&part| &self.states[part].assignment);
                scores[node] =
                    assignments.find(|part| part.node.is_some()).map_or(Score::ZERO, |part| part.score);
            }
            self.nodes.iter().for_each(|node| pull.table[node] += scores[node]);
        }
    }

    /// An instance of an interleaved clone pairs with the instance on the best node that has one.
    fn pull_from_nearest_instance(&self, clone: ResourceId, pull: &mut Pull<'_>) -> Result<(), Limit> {
        let (instances, mut rest) = (self.instances_by_node(clone)?, pull.listed);
        while let Some(node) = self.take_best_node(&pull.table, &mut rest)? {
            if let Some(instance) = instances[node] {
                return self.pull_from(instance, pull);
            }
        }
        if pull.colocation.is_mandatory() {
            pull.table.ban(self.nodes);
            pull.is_stranded = true;
        }
        Ok(())
    }
}
