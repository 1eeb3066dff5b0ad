//! From what the policies demand to the entries that meet those demands. Nothing here does I/O.
//!
//! When a call fails, the API server goes by the entry that made it. So an entry whose failure policy is `Fail`
//! must match only the writes that some policy could deny. Entries do not overlap, and each call is judged by all
//! the policies, so a write is still judged once and its denial still has every cause.

use std::collections::{BTreeMap, BTreeSet};

use super::scope::Scope;
use crate::cluster::Resource;
use crate::engine::Operation;
use crate::policy::FailurePolicy;

/// Each entry repeats the `caBundle` and the match conditions, and etcd takes an object of 1.5 MiB at most.
pub const MAX_SCOPES: usize = 48;

/// The keys and values of all scopes together, for the same reason.
const MAX_LABELS: usize = 4096;

/// Past this many pieces, a demand is taken to be unmet.
const MAX_PIECES: usize = 1024;

/// One operation on one resource or subresource.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub group: String,
    pub resource: String,
    pub operation: String,
}

impl Target {
    pub fn new(resource: &Resource, subresource: Option<&str>, operation: Operation) -> Self {
        let plural = &resource.plural;
        Self {
            group: resource.kind.group.to_string(),
            resource: subresource.map_or_else(|| plural.clone(), |name| format!("{plural}/{name}")),
            operation: operation.as_str().to_owned(),
        }
    }
}

/// The versions in which a target is to be sent. A write of any other is converted to one of them.
pub type Versions = BTreeSet<String>;

/// Some writes that have to be sent, and what is to happen if they cannot be.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Demand {
    pub target: Target,
    pub versions: Versions,
    pub failure_policy: FailurePolicy,
    pub scope: Scope,
}

/// One entry of the registration.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Entry {
    pub failure_policy: FailurePolicy,
    pub scope: Scope,
    pub rules: BTreeMap<Target, Versions>,
}

impl Entry {
    /// The demands that it meets.
    pub fn demands(&self) -> impl Iterator<Item = Demand> {
        self.rules.iter().map(|(target, versions)| Demand {
            target: target.clone(),
            versions: versions.clone(),
            failure_policy: self.failure_policy,
            scope: self.scope.clone(),
        })
    }
}

impl Demand {
    /// Whether these entries send all of its writes, and are at least as strict about them.
    pub fn is_met_by(&self, entries: &[Entry]) -> bool {
        let helps = |entry: &&Entry| {
            entry.failure_policy <= self.failure_policy
                && entry.rules.get(&self.target).is_some_and(|versions| versions.is_superset(&self.versions))
        };
        let scopes = entries.iter().filter(helps).map(|entry| &entry.scope);
        self.scope.without(scopes, MAX_PIECES).is_some_and(|rest| rest.is_empty())
    }
}

/// A failure policy, and the writes that it is for.
type Cell = (FailurePolicy, Scope);

/// The entries for some demands.
#[derive(Debug, Default)]
pub struct Layout {
    /// In a fixed order, so that all replicas name them alike.
    pub entries: Vec<Entry>,
    /// The targets whose selectors did not fit. All their writes are sent, under the strictest failure policy.
    pub widened: BTreeSet<Target>,
}

impl Layout {
    pub fn of<'a>(demands: impl IntoIterator<Item = &'a Demand>) -> Self {
        let mut by_target = BTreeMap::<_, BTreeSet<Cell>>::new();
        for Demand { target, versions, failure_policy, scope } in demands {
            by_target.entry((target, versions)).or_default().insert((*failure_policy, scope.clone()));
        }
        let mut layout = Self::default();
        for ((target, versions), demanded) in by_target {
            let cells = match divide(&demanded) {
                Some(cells) if layout.has_room_for(&cells) => cells,
                _ => {
                    layout.widened.insert(target.clone());
                    let strictest = demanded.first().map_or(FailurePolicy::Fail, |(strictest, _)| *strictest);
                    vec![(strictest, Scope::default())]
                }
            };
            for cell in cells {
                layout.place(target, versions, cell);
            }
        }
        layout.entries.sort_by(|a, b| (a.failure_policy, &a.scope).cmp(&(b.failure_policy, &b.scope)));
        layout
    }

    fn has_room_for(&self, cells: &[Cell]) -> bool {
        let placed = self.entries.iter().map(|entry| (entry.failure_policy, &entry.scope));
        let all = placed.chain(cells.iter().map(|(failure_policy, scope)| (*failure_policy, scope)));
        let narrow: BTreeSet<_> = all.filter(|(_, scope)| !scope.is_everything()).collect();
        narrow.len() <= MAX_SCOPES
            && narrow.iter().map(|(_, scope)| scope.size()).sum::<usize>() <= MAX_LABELS
    }

    /// The API server converts a write only for an entry that lacks its version. So policies that name different
    /// versions of a resource never share an entry: each would switch the other off.
    fn place(&mut self, target: &Target, versions: &Versions, (failure_policy, scope): Cell) {
        let fits = |entry: &Entry| {
            entry.failure_policy == failure_policy
                && entry.scope == scope
                && !entry.rules.contains_key(target)
        };
        let entry = match self.entries.iter().position(fits) {
            Some(position) => &mut self.entries[position],
            None => self.entries.push_mut(Entry { failure_policy, scope, rules: BTreeMap::new() }),
        };
        entry.rules.insert(target.clone(), versions.clone());
    }
}

/// The same writes in disjoint cells. Where two overlap, the stricter one wins, as it comes first.
fn divide(demanded: &BTreeSet<Cell>) -> Option<Vec<Cell>> {
    let mut cells: Vec<Cell> = Vec::new();
    for (failure_policy, scope) in merge(demanded) {
        // Taking it out of a later scope would leave a piece for each requirement.
        if scope.requirements().count() > MAX_SCOPES {
            return None;
        }
        let pieces = scope.without(cells.iter().map(|(_, taken)| taken), MAX_SCOPES)?;
        cells.extend(pieces.into_iter().map(|piece| (failure_policy, piece)));
        if cells.len() > MAX_SCOPES {
            return None;
        }
    }
    Some(cells)
}

/// Makes one cell of those that one selector can hold.
fn merge(demanded: &BTreeSet<Cell>) -> Vec<Cell> {
    let mut merged: Vec<Cell> = Vec::new();
    for (failure_policy, scope) in demanded {
        let mut alike = merged.iter_mut().filter(|(other, _)| other == failure_policy);
        match alike.find_map(|(_, earlier)| earlier.union(scope).map(|union| (earlier, union))) {
            Some((earlier, union)) => *earlier = union,
            None => merged.push((*failure_policy, scope.clone())),
        }
    }
    merged
}
