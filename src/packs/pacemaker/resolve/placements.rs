//! Locations and colocations.

use super::constraints::{Constraints, Set, each_with_each, source};
use crate::engine::reader::Place;
use crate::packs::pacemaker::model::{self, NODE_NAME, ROLES, Text, meaning, score, text};
use crate::packs::pacemaker::scheduler::{Colocation, Limit, Location, ResourceId, Role, Score, Written};

impl<'a> Constraints<'a> {
    pub fn add_location(&mut self, place: Place<'a>, location: &model::Location<'a>) -> Result<(), Limit> {
        let source = source(&location.id, place, &location.sets);
        let nodes = match location.rule.get() {
            Some(rule) => self.nodes.selected_by(rule),
            None => self.configuration.node_named(text(&location.node)).into_iter().collect(),
        };
        let (own_score, own_role) = (score(&location.score).unwrap_or_default(), role(&location.role));
        let mut targets: Vec<_> = self
            .resource(&location.resource)
            .map(|resource| (resource, own_score, own_role))
            .into_iter()
            .collect();
        for Set { fields, resources } in self.sets(&location.sets) {
            let (score, role) = (
                score(&fields.score).unwrap_or(own_score),
                meaning(&fields.role, &ROLES).unwrap_or(own_role),
            );
            targets.extend(resources.into_iter().map(|resource| (resource, score, role)));
        }
        for (resource, score, role) in targets {
            let location = self.written(&source, Location { resource, nodes, score, role })?;
            self.configuration.locations.push(location);
        }
        Ok(())
    }

    pub fn add_colocation(
        &mut self,
        place: Place<'a>,
        colocation: &model::Colocation<'a>,
    ) -> Result<(), Limit> {
        let source = source(&colocation.id, place, &colocation.sets);
        let own_score = score(&colocation.score).unwrap_or_default();
        let attribute = colocation.node_attribute.non_empty().unwrap_or(NODE_NAME);
        if let (Some(dependent), Some(primary)) =
            (self.resource(&colocation.resource), self.resource(&colocation.with))
        {
            let roles = [&colocation.role, &colocation.with_role].map(role);
            self.colocate(&source, [[dependent, primary]], roles, own_score, attribute)?;
        }

        let sets = self.sets(&colocation.sets);
        for (index, set) in sets.iter().enumerate() {
            let (set_role, set_score) =
                (role(&set.fields.role), score(&set.fields.score).unwrap_or(own_score));
            self.colocate(&source, pairs_within(set, set_score), [set_role; 2], set_score, attribute)?;
            // Within a set the later resource follows the earlier, but of two sets the earlier follows the later.
            if let Some(previous) = sets[..index].last() {
                let dependents = if is_sequential(previous) { previous.head() } else { &previous.resources };
                let primaries = if is_sequential(set) { set.tail() } else { &set.resources };
                let roles = [role(&previous.fields.role), set_role];
                self.colocate(&source, each_with_each(dependents, primaries), roles, own_score, attribute)?;
            }
        }
        Ok(())
    }

    fn colocate(
        &mut self,
        source: &Written<'a, ()>,
        pairs: impl IntoIterator<Item = [ResourceId; 2]>,
        [dependent_role, primary_role]: [Role; 2],
        score: Score,
        attribute: &'a str,
    ) -> Result<(), Limit> {
        let partition = self.nodes.partition(attribute);
        for [dependent, primary] in pairs {
            let terms = Colocation {
                dependent,
                dependent_role,
                primary,
                primary_role,
                score,
                partition: partition.clone(),
            };
            let colocation = self.written(source, terms)?;
            self.configuration.colocations.push(colocation);
        }
        Ok(())
    }
}

fn role(field: &Text<'_>) -> Role {
    meaning(field, &ROLES).unwrap_or_default()
}

fn is_sequential(set: &Set<'_>) -> bool {
    set.fields.sequential.get() != Some(false)
}

/// Each dependent with its primary. Together is a chain, but apart must hold between any two.
fn pairs_within(set: &Set<'_>, score: Score) -> Vec<[ResourceId; 2]> {
    let resources = &set.resources;
    if !is_sequential(set) {
        Vec::new()
    } else if score.is_negative() {
        let earlier = |&later: &ResourceId| {
            resources
                .iter()
                .take_while(move |&&earlier| earlier != later)
                .map(move |&earlier| [later, earlier])
        };
        resources.iter().flat_map(earlier).collect()
    } else if set.fields.ordering.get() == Some("Listed") {
        resources.array_windows().copied().collect()
    } else {
        resources.array_windows().map(|&[earlier, later]| [later, earlier]).collect()
    }
}
