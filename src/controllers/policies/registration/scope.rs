//! Sets of writes, told apart by labels.
//!
//! An entry of a registration has one selector for Namespaces and one for objects, and a selector cannot say "or".
//! So a union or a difference of scopes may take several.

use std::collections::{BTreeMap, BTreeSet};

use crate::policy::Requirement;

/// Whose labels a requirement reads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Labelled {
    Namespace,
    Object,
}

/// What one label may be.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Allowed {
    absent: bool,
    /// Whether it may have any value but the `listed` ones, or only those.
    unlisted: bool,
    listed: BTreeSet<String>,
}

impl Allowed {
    fn by(requirement: &Requirement) -> Self {
        let Requirement { values, must_have, .. } = requirement;
        Self {
            absent: !must_have,
            unlisted: *must_have == values.is_empty(),
            listed: values.iter().cloned().collect(),
        }
    }

    fn allows(&self, value: &str) -> bool {
        self.listed.contains(value) != self.unlisted
    }

    fn and(&self, other: &Self) -> Self {
        let unlisted = self.unlisted && other.unlisted;
        let is_listed = |value: &&String| (self.allows(value) && other.allows(value)) != unlisted;
        let listed = self.listed.union(&other.listed).filter(is_listed).cloned().collect();
        Self { absent: self.absent && other.absent, unlisted, listed }
    }

    fn is_one_of_a_list(&self) -> bool {
        !self.absent && !self.unlisted
    }

    fn requirements(&self, key: &str) -> Vec<Requirement> {
        let requirement = |must_have, values| Requirement { key: key.to_owned(), values, must_have };
        let listed = Vec::from_iter(self.listed.iter().cloned());
        match (self.absent, self.unlisted) {
            (true, _) => vec![requirement(false, listed)],
            (false, true) if !listed.is_empty() => {
                vec![requirement(true, Vec::new()), requirement(false, listed)]
            }
            (false, _) => vec![requirement(true, listed)],
        }
    }
}

/// The writes whose labels meet some requirements. There is at least one such write, and by default it is all of them.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Scope(BTreeMap<(Labelled, String), Allowed>);

impl Scope {
    /// `None` if the requirements contradict each other.
    pub fn of(requirements: impl IntoIterator<Item = (Labelled, Requirement)>) -> Option<Self> {
        Self::default().and_all(requirements)
    }

    pub fn is_everything(&self) -> bool {
        self.0.is_empty()
    }

    pub fn requirements(&self) -> impl Iterator<Item = (Labelled, Requirement)> {
        self.0.iter().flat_map(|((labelled, key), allowed)| {
            allowed.requirements(key).into_iter().map(|requirement| (*labelled, requirement))
        })
    }

    /// How many keys and values it takes to write down.
    pub fn size(&self) -> usize {
        self.0.values().map(|allowed| 1 + allowed.listed.len()).sum()
    }

    /// The same, whatever the object's own labels are.
    pub fn of_any_object(&self) -> Self {
        let mut wider = self.clone();
        wider.0.retain(|(labelled, _), _| *labelled == Labelled::Namespace);
        wider
    }

    /// Both together, if they differ only in the values that they list for one label: one team's and another's.
    pub fn union(&self, other: &Self) -> Option<Self> {
        if !self.0.keys().eq(other.0.keys()) {
            return None;
        }
        let mut union = self.clone();
        let mut differing =
            union.0.values_mut().zip(other.0.values()).filter(|(ours, theirs)| **ours != **theirs);
        match (differing.next(), differing.next()) {
            (None, _) => {}
            (Some((ours, theirs)), None) if ours.is_one_of_a_list() && theirs.is_one_of_a_list() => {
                ours.listed.extend(theirs.listed.iter().cloned());
            }
            (Some(_), _) => return None,
        }
        Some(union)
    }

    /// What is in none of `others`, in disjoint pieces. `None` if that takes more than `limit` of them.
    pub fn without<'a>(&self, others: impl IntoIterator<Item = &'a Self>, limit: usize) -> Option<Vec<Self>> {
        let mut pieces = vec![self.clone()];
        for other in others {
            pieces = pieces.iter().flat_map(|piece| piece.without_one(other)).take(limit + 1).collect();
            if pieces.len() > limit {
                return None;
            }
        }
        Some(pieces)
    }

    /// The writes that fail the first requirement of `other`, those that meet it and fail the second, and so on.
    fn without_one(&self, other: &Self) -> Vec<Self> {
        if self.clone().and_all(other.requirements()).is_none() {
            return vec![self.clone()];
        }
        let mut pieces = Vec::new();
        let mut rest = self.clone();
        for (labelled, requirement) in other.requirements() {
            let opposite = Requirement { must_have: !requirement.must_have, ..requirement.clone() };
            if let Some(piece) = rest.clone().and_all([(labelled, opposite)]) {
                pieces.push(piece);
                rest.narrow(labelled, &requirement);
            }
        }
        pieces
    }

    fn and_all(mut self, requirements: impl IntoIterator<Item = (Labelled, Requirement)>) -> Option<Self> {
        for (labelled, requirement) in requirements {
            self.narrow(labelled, &requirement);
        }
        let is_impossible = |allowed: &Allowed| allowed.is_one_of_a_list() && allowed.listed.is_empty();
        if self.0.values().any(is_impossible) { None } else { Some(self) }
    }

    fn narrow(&mut self, labelled: Labelled, requirement: &Requirement) {
        let required = Allowed::by(requirement);
        let label = self.0.entry((labelled, requirement.key.clone()));
        label.and_modify(|allowed| *allowed = allowed.and(&required)).or_insert(required);
    }
}
