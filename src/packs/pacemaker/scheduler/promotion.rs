//! Choosing which instances of a promotable clone to promote, once each has its node.

use std::cmp::Reverse;

use super::merge::Mode;
use super::state::Scheduler;
use super::{CloneOptions, Hindrance, Limit, NodeId, Obstacle, ResourceId, Role, Score, ScoreKey, Variant};

/// Agents publish their scores at run time. Where the configuration has none, every node counts as fit.
pub const ASSUMED_PROMOTION_SCORE: i64 = 1000;

/// An instance that may be promoted.
pub struct Candidate {
    instance: ResourceId,
    /// What speaks for promoting this instance. With less than 0 it is not promoted.
    merit: Score,
    /// The same, with what speaks for its node. It decides first.
    rank: Score,
    /// What made one of them negative.
    hindrance: Option<Hindrance>,
}

impl Candidate {
    fn add(&mut self, score: Score, cause: Hindrance) {
        self.merit += score;
        self.hindrance = if self.merit.is_negative() { self.hindrance.or(Some(cause)) } else { None };
    }
}

impl Scheduler<'_> {
    /// Draws each instance to the nodes where it has a score, and lets those with the best scores choose first.
    pub(super) fn add_promotion_scores(&mut self, clone: ResourceId) -> Result<Vec<Candidate>, Limit> {
        self.budget.steps.spend(self.tree[clone].primitives.len() * self.nodes.len())?;
        let draws = self.scores_place(clone);
        let mut candidates = Vec::new();
        for &instance in &self.tree[clone].children {
            let mut merit = self.tree[instance].priority;
            for node in (self.states[instance].listed & self.configuration.active).iter() {
                let score = self.promotion_score(instance, node).unwrap_or_default();
                if draws {
                    self.states[instance].table[node] += score.max(Score::ZERO);
                }
                merit = merit.max(score);
            }
            candidates.push(Candidate { instance, merit, rank: Score::ZERO, hindrance: None });
        }
        self.sort_instances(clone, &mut candidates);
        Ok(candidates)
    }

    pub(super) fn choose_roles(
        &mut self,
        clone: ResourceId,
        options: &CloneOptions,
        mut candidates: Vec<Candidate>,
    ) -> Result<(), Limit> {
        for candidate in &mut candidates {
            if let Some(node) = self.sole_node(candidate.instance) {
                self.find_merit(clone, candidate, node)?;
                candidate.rank = candidate.merit;
            }
        }
        self.rank_by_node(clone, &mut candidates)?;
        self.sort_instances(clone, &mut candidates);

        if !self.scores_place(clone) {
            // Without scores, Pacemaker sorts the instances that have no node first.
            let mut instances = self.tree[clone].children.clone();
            instances.sort_by_cached_key(|&instance| self.sole_node(instance).is_some());
            self.states[clone].instances = instances;
        }

        let (mut promoted, mut promoted_on) = (0, vec![0; self.nodes.len()]);
        for Candidate { instance, hindrance, .. } in candidates {
            let Some(node) = self.sole_node(instance) else { continue };
            let is_at_limit =
                promoted >= options.promoted_max || promoted_on[node] >= options.promoted_node_max;
            let mut members = self.tree[instance].children.iter().copied();
            let hindrance = hindrance
                .or(members
                    .find(|&member| self.tree[member].priority.is_negative())
                    .map(Hindrance::MemberPriority))
                .or(is_at_limit.then_some(Hindrance::Limit));
            self.states[instance].assignment.hindrance = hindrance;
            if hindrance.is_none() {
                promoted += 1;
                promoted_on[node] += 1;
            }
            for &primitive in &self.tree[instance].primitives {
                let assignment = &mut self.states[primitive].assignment;
                if assignment.node.is_some() {
                    assignment.role = if hindrance.is_none() { Role::Promoted } else { Role::Unpromoted };
                }
            }
        }
        Ok(())
    }

    /// Whether a clone's promotion scores have a say in where things run. At first agents have published none, so
    /// assumed ones have a say only where a constraint waits for them.
    fn scores_place(&self, clone: ResourceId) -> bool {
        let is_assumed = |&primitive: &ResourceId| self.tree[primitive].has_assumed_score();
        !self.tree[clone].primitives.iter().all(is_assumed) || self.configuration.names_a_role()
    }

    fn sort_instances(&mut self, clone: ResourceId, candidates: &mut [Candidate]) {
        candidates.sort_by_key(|candidate| Reverse((candidate.rank, candidate.merit)));
        self.states[clone].instances = candidates.iter().map(|candidate| candidate.instance).collect();
    }

    /// The sum of the scores of an instance's primitives, if one has any. One that may not run there has none.
    fn promotion_score(&self, instance: ResourceId, node: NodeId) -> Option<Score> {
        let is_unique = self.tree[self.tree.outermost(instance)].as_clone()?.is_unique;
        let score = |&id: &ResourceId| {
            let resource = &self.tree[id];
            if self.states[id].table[node].is_negative() {
                return None;
            }
            if resource.has_assumed_score() {
                return Some(Score::clamped(
                    ASSUMED_PROMOTION_SCORE + i64::from(self.favoured == Some(node)),
                ));
            }
            let of = |instance| {
                self.configuration.promotion_scores.get(&ScoreKey {
                    primitive: resource.origin,
                    instance,
                    node,
                })
            };
            if is_unique { of(resource.instance) } else { of(resource.instance).or(of(None)) }.copied()
        };
        self.tree[instance].primitives.iter().filter_map(score).reduce(Score::unclamped_sum)
    }

    fn find_merit(
        &mut self,
        clone: ResourceId,
        candidate: &mut Candidate,
        node: NodeId,
    ) -> Result<(), Limit> {
        let instance = candidate.instance;
        candidate.merit = Score::ZERO;
        if let Some(&member) =
            self.tree[instance].children.iter().find(|&&member| self.node_of(member).is_none())
        {
            candidate.add(Score::MINUS_INFINITY, Hindrance::StoppedMember(member));
        } else if self.role_of(instance) == Role::Unpromoted {
            candidate.add(Score::MINUS_INFINITY, Hindrance::TargetRole);
        } else {
            let score = self.promotion_score(instance, node);
            candidate.merit = score.unwrap_or(-Score::ONE);
            candidate.hindrance = candidate.merit.is_negative().then_some(Hindrance::Score(score));
        }

        self.budget.steps.spend(self.configuration.locations.len())?;
        for (index, location) in self.configuration.locations.iter().enumerate().rev() {
            if location.resource == clone && location.role == Role::Promoted && location.nodes.contains(node)
            {
                candidate.add(location.score, Hindrance::Location(index));
            }
        }
        // A group has passed its colocations on to its first member by now, so they do not count here.
        for need in self.states[instance].needs.clone() {
            self.weigh_need(candidate, need, self.colocations[need].primary)?;
        }
        Ok(())
    }

    /// Applies a colocation of the candidate's role with `primary`, which is its primary or a part of that.
    fn weigh_need(
        &mut self,
        candidate: &mut Candidate,
        need: usize,
        primary: ResourceId,
    ) -> Result<(), Limit> {
        let (tree, colocation, cause) = (self.tree, &self.colocations[need], Hindrance::Colocation(need));
        self.budget.steps.spend(tree[primary].primitives.len())?;
        let (Some(node), true) = (self.node_of(candidate.instance), self.is_done(primary)) else {
            return Ok(());
        };
        let (role, primary_role) = (colocation.dependent_role, colocation.primary_role);
        match tree[primary].variant {
            Variant::Primitive(_) if role == Role::Started => {}
            Variant::Primitive(_) => {
                let Some(primary_node) = self.node_of(primary) else { return Ok(()) };
                if !colocation.partition.matching(node).contains(primary_node) {
                    if colocation.is_mandatory() && role == Role::Promoted {
                        candidate.add(Score::MINUS_INFINITY, cause);
                    }
                } else if primary_role.covers(self.role_of(primary)) {
                    candidate.add(
                        if role == Role::Promoted { colocation.score } else { -colocation.score },
                        cause,
                    );
                }
            }
            Variant::Group { .. } => {
                for &member in colocation.members_that_count(&tree[primary]) {
                    self.weigh_need(candidate, need, member)?;
                }
            }
            Variant::Clone(clone)
                if clone.is_promotable && primary_role != Role::Started && role == Role::Promoted =>
            {
                if self
                    .placed_instances(primary)
                    .any(|(other, on)| on == node && self.role_of(other) == primary_role)
                {
                    candidate.add(colocation.score, cause);
                } else if colocation.is_mandatory() {
                    candidate.add(Score::MINUS_INFINITY, cause);
                }
            }
            Variant::Clone(_) if self.interleaves(colocation) => match self.instances_by_node(primary)?[node]
            {
                Some(partner) => self.weigh_need(candidate, need, partner)?,
                None if colocation.is_mandatory() => {
                    self.unassign(candidate.instance, Obstacle::Primary(need))
                }
                None => {}
            },
            Variant::Clone(_) if colocation.is_mandatory() => {}
            Variant::Clone(_) => {
                for instance in self.states[primary].instances.clone() {
                    self.weigh_need(candidate, need, instance)?;
                }
            }
        }
        Ok(())
    }

    /// Adds the merits to the clone's own table, and then the scores of all that is colocated with its promoted role.
    fn rank_by_node(&mut self, clone: ResourceId, candidates: &mut [Candidate]) -> Result<(), Limit> {
        let mut running = Vec::new();
        for candidate in candidates.iter_mut().filter(|candidate| candidate.hindrance.is_none()) {
            running.extend(self.sole_node(candidate.instance).map(|node| (candidate, node)));
        }
        let state = &self.states[clone];
        let mut table = state.table.clone();
        running.iter().for_each(|(candidate, node)| table[*node] += candidate.merit);

        state.is_merging.set(true);
        for &index in &state.needs {
            let need = &self.colocations[index];
            if need.dependent_role == Role::Promoted {
                let mode = if need.is_mandatory() { Mode::Binding } else { Mode::Plain };
                self.merge(&mut table, need.primary, &need.partition, need.score.factor(), mode)?;
                for (candidate, node) in &mut running {
                    let cause = candidate.hindrance.or(Some(Hindrance::Colocation(index)));
                    candidate.hindrance = if table[*node].is_negative() { cause } else { None };
                }
            }
        }
        for follower in state.followers.iter().map(|&index| &self.colocations[index]) {
            if follower.primary_role == Role::Promoted {
                self.merge(
                    &mut table,
                    follower.dependent,
                    &follower.partition,
                    follower.score.factor(),
                    Mode::Gentle,
                )?;
            }
        }
        state.is_merging.set(false);

        for (candidate, node) in running {
            candidate.rank = table[node];
            if !candidate.rank.is_negative() {
                candidate.hindrance = None;
            }
        }
        self.states[clone].table = table;
        Ok(())
    }
}
