//! What resolving each kind of constraint needs.

use std::collections::HashMap;

use super::nodes::Nodes;
use crate::engine::reader::Place;
use crate::packs::pacemaker::model::{ResourceSet, Sets, Text, text};
use crate::packs::pacemaker::scheduler::{Allowance, Configuration, Limit, ResourceId, Written};

pub struct Constraints<'a> {
    pub configuration: Configuration<'a>,
    pub nodes: Nodes<'a>,
    /// Those that a constraint may name.
    pub resources: HashMap<&'a str, ResourceId>,
    pub pairs: Allowance,
}

/// A resource set, with its resources looked up.
pub struct Set<'a> {
    pub fields: &'a ResourceSet<'a>,
    pub resources: Vec<ResourceId>,
}

impl Set<'_> {
    pub fn head(&self) -> &[ResourceId] {
        self.resources.get(..1).unwrap_or_default()
    }

    pub fn tail(&self) -> &[ResourceId] {
        &self.resources[self.resources.len().saturating_sub(1)..]
    }
}

impl<'a> Constraints<'a> {
    pub fn resource(&self, reference: &Text<'a>) -> Option<ResourceId> {
        self.resources.get(reference.get()?).copied()
    }

    pub fn sets(&self, sets: &Sets<'a>) -> Vec<Set<'a>> {
        let set = |fields: &'a ResourceSet<'a>| Set {
            fields,
            resources: fields
                .resources
                .items()
                .iter()
                .filter_map(|reference| self.resource(reference))
                .collect(),
        };
        sets.values().map(set).collect()
    }

    /// One of the single constraints that a written one amounts to.
    pub fn written<T>(&self, source: &Written<'a, ()>, terms: T) -> Result<Written<'a, T>, Limit> {
        self.pairs.spend(usize::from(source.is_from_set))?;
        Ok(Written { id: source.id, place: source.place, is_from_set: source.is_from_set, terms })
    }
}

pub fn source<'a>(id: &Text<'a>, place: Place<'a>, sets: &Sets<'a>) -> Written<'a, ()> {
    Written { id: text(id), place, is_from_set: sets.is_present(), terms: () }
}

/// Each of one list with each of another.
pub fn each_with_each<'l>(
    ones: &'l [ResourceId],
    others: &'l [ResourceId],
) -> impl Iterator<Item = [ResourceId; 2]> {
    ones.iter().flat_map(move |&one| others.iter().map(move |&other| [one, other]))
}
