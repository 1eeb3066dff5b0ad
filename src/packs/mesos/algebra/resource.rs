//! One resource: what it is, and how much of it there is.

use std::fmt;

use super::Value;
use crate::field::text::{Printable, Quoted};

/// Keys and values, sorted. An absent value is an empty one.
pub type Labels = Vec<(String, String)>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum ReservationType {
    Unknown,
    Static,
    Dynamic,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Reservation {
    pub kind: ReservationType,
    pub role: String,
    pub principal: Option<String>,
    pub labels: Option<Labels>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum SourceType {
    #[default]
    Path,
    Mount,
    Block,
    Raw,
}

/// The device behind a disk that is not the agent's root disk.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct DiskSource {
    pub kind: SourceType,
    /// Whether `path` is written, and its root.
    pub path: Option<Option<String>>,
    /// Whether `mount` is written, and its root.
    pub mount: Option<Option<String>>,
    pub vendor: Option<String>,
    pub id: Option<String>,
    pub metadata: Option<Labels>,
    pub profile: Option<String>,
}

/// The role that a resource is offered to.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum AllocatedTo {
    #[default]
    Nobody,
    /// That of the offers at hand, which nearly every resource has, and which is not copied into each.
    OffersRole,
    OtherRole(String),
}

/// All that two resources must agree in to be amounts of one thing, but for the type of their values.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Identity {
    pub name: String,
    pub allocation: AllocatedTo,
    /// Each refines the one before.
    pub reservations: Vec<Reservation>,
    /// Whether `disk` is written, even if it holds neither of the next two.
    pub has_disk: bool,
    pub source: Option<Box<DiskSource>>,
    /// The persistence id, which makes it a volume.
    pub volume_id: Option<String>,
    pub is_revocable: bool,
    pub is_shared: bool,
    pub provider: Option<String>,
}

impl Identity {
    pub fn reservation_role(&self) -> Option<&str> {
        self.reservations.last().map(|reservation| reservation.role.as_str())
    }

    pub fn is_dynamic(&self) -> bool {
        self.reservations.last().is_some_and(|reservation| reservation.kind == ReservationType::Dynamic)
    }

    pub fn is_volume(&self) -> bool {
        self.volume_id.is_some()
    }

    pub fn source_type(&self) -> Option<SourceType> {
        self.source.as_ref().map(|source| source.kind)
    }

    /// Whether it can only be taken whole.
    pub fn is_indivisible(&self) -> bool {
        let is_device = |source: &DiskSource| match source.kind {
            SourceType::Mount | SourceType::Block => true,
            SourceType::Raw => source.id.is_some(),
            SourceType::Path => false,
        };
        self.is_volume() || self.source.as_deref().is_some_and(is_device)
    }
}

/// The name, and whatever sets it apart from the plain resource of that name, but for its allocation.
impl fmt::Display for Identity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let reserved = self.reservations.last().map(|Reservation { kind, role, principal, labels }| {
            let how = if *kind == ReservationType::Static { "statically reserved" } else { "reserved" };
            let by = principal.as_ref().map(|name| format!(" by {}", Quoted(name))).unwrap_or_default();
            format!("{how} for {}{by}{}", Quoted(role), if labels.is_some() { " with labels" } else { "" })
        });
        let traits = [
            reserved,
            self.source_type().map(|kind| format!("{kind:?}").to_uppercase()),
            self.volume_id.as_ref().map(|id| format!("volume {}", Quoted(id))),
            self.is_revocable.then(|| "revocable".to_owned()),
            self.is_shared.then(|| "shared".to_owned()),
            self.provider.as_ref().map(|id| format!("provider {}", Quoted(id))),
        ];
        let traits: Vec<String> = traits.into_iter().flatten().collect();
        Printable::new(&self.name, 64).fmt(f)?;
        if traits.is_empty() { Ok(()) } else { write!(f, " ({})", traits.join(", ")) }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Resource {
    pub identity: Identity,
    pub value: Value,
}

impl Resource {
    pub fn is_empty(&self) -> bool {
        self.value.is_empty()
    }

    /// Whether the two would merge into one entry of a sum.
    pub fn adds_to(&self, other: &Self) -> bool {
        self.identity == other.identity
            && !self.identity.is_indivisible()
            && self.value.is_same_type(&other.value)
    }

    /// As its agent knows it, offered to no role.
    pub fn unallocated(&self) -> Self {
        self.with(|identity| identity.allocation = AllocatedTo::Nobody)
    }

    /// What it was before it was last reserved.
    pub fn without_last_reservation(&self) -> Self {
        self.with(|identity| drop(identity.reservations.pop()))
    }

    pub fn unreserved(&self) -> Self {
        self.with(|identity| identity.reservations.clear())
    }

    /// The disk that this volume is made from.
    pub fn bare_disk(&self) -> Self {
        self.with(|identity| {
            (identity.volume_id, identity.is_shared) = (None, false);
            identity.has_disk = identity.source.is_some();
        })
    }

    fn with(&self, change: impl FnOnce(&mut Identity)) -> Self {
        let mut changed = self.clone();
        change(&mut changed.identity);
        changed
    }
}
