//! From resources as they are written to those of the algebra, in the form that the master gives them.

use std::ops::Deref;

use super::algebra::{self, AllocatedTo, DiskSource, Identity, Reservation, Resource, Scalar, Sum, Value};
use super::model::{self, Message, ReservationType, Resources, SourceType, Text, ValueType, WholeResource};
use super::resources;
use crate::engine::Report;
use crate::engine::reader::{Field, Place};

/// Where a resource gets its allocation role from.
#[derive(Clone, Copy)]
pub enum Allocation<'a> {
    /// From its `allocation_info` alone, as in an operator call.
    AsWritten,
    /// From there, or else from the offers, which have this role.
    Offered(&'a str),
    /// It has none. The offers' role may be unknown, and then an absent role must not differ from a written one.
    Ignored,
}

/// A resource that has passed its rules.
pub struct Item<'a> {
    pub place: &'a Place<'a>,
    pub written: &'a model::Resource<'a>,
    pub resource: Resource,
}

impl<'a> Item<'a> {
    pub fn check(
        field: &'a Field<'a, WholeResource<'a>>,
        allocation: Allocation<'_>,
        report: &mut Report,
    ) -> Option<Self> {
        let written = field.get()?;
        let ((), is_valid) = report.gate(|report| resources::check(&written, report));
        if !is_valid || !written.is_whole {
            return None;
        }
        Some(Self { place: &field.place, written: written.inner, resource: upgrade(&written, allocation)? })
    }

    /// The role that it is allocated to, if that is known.
    pub fn allocation_role<'r>(&'r self, allocation: Allocation<'r>) -> Option<&'r str> {
        match (self.written.allocation_info.get(), allocation) {
            (Some(info), _) => info.role.get(),
            (None, Allocation::Offered(role)) => Some(role),
            (None, _) => None,
        }
    }
}

impl Deref for Item<'_> {
    type Target = Resource;

    fn deref(&self) -> &Resource {
        &self.resource
    }
}

/// The resources of a list that have passed their rules.
#[derive(Default)]
pub struct Items<'a> {
    items: Vec<Item<'a>>,
    has_gaps: bool,
}

impl<'a> Items<'a> {
    /// Runs the rules of any resource on each.
    pub fn check(list: &Resources<'a>, allocation: Allocation<'_>, report: &mut Report) -> Self {
        Self::passing(list, |field| Item::check(field, allocation, report))
    }

    /// Those for which `check` gives an item.
    pub fn passing(
        list: &Resources<'a>,
        mut check: impl FnMut(&'a Field<'a, WholeResource<'a>>) -> Option<Item<'a>>,
    ) -> Self {
        let mut checked =
            Self { items: Vec::with_capacity(list.items().len()), has_gaps: list.is_unreadable() };
        for field in list.items().iter().filter(|field| !field.is_absent()) {
            match check(field) {
                Some(item) => checked.items.push(item),
                None => checked.has_gaps = true,
            }
        }
        checked
    }

    /// Keeps the list out of every sum, for a fault of the list as a whole.
    pub fn mark_unsound(&mut self) {
        self.has_gaps = true;
    }

    /// The resources of an object that is not being judged.
    pub fn of_fact(list: &Resources<'a>, allocation: Allocation<'_>) -> Self {
        Self::check(list, allocation, &mut Report::default())
    }

    /// Whether the whole list has passed, so that it may be added up.
    pub fn is_sound(&self) -> bool {
        !self.has_gaps
    }

    /// Those that count in a sum.
    pub fn non_empty(&self) -> impl Iterator<Item = &Item<'a>> + Clone {
        self.items.iter().filter(|item| !item.is_empty())
    }

    pub fn into_non_empty(mut self) -> Vec<Item<'a>> {
        self.items.retain(|item| !item.is_empty());
        self.items
    }

    pub fn resources(&self) -> impl Iterator<Item = &Resource> + Clone {
        self.non_empty().map(|item| &item.resource)
    }

    pub fn sum(&self) -> Option<Sum> {
        self.is_sound().then(|| self.resources().collect())
    }

    /// The total of the scalars with this name, whatever their identity. `None` if there are none.
    pub fn request(&self, name: &str) -> Option<Scalar> {
        let amounts = self
            .resources()
            .filter(|resource| resource.identity.name == name)
            .filter_map(|resource| resource.value.scalar());
        amounts.reduce(|total, amount| Scalar(total.0 + amount.0))
    }
}

impl<'a> Deref for Items<'a> {
    type Target = [Item<'a>];

    fn deref(&self) -> &[Item<'a>] {
        &self.items
    }
}

fn upgrade(written: &model::Resource<'_>, allocation: Allocation<'_>) -> Option<Resource> {
    let allocation = match (allocation, written.allocation_info.get().map(|info| info.role.get())) {
        (Allocation::Ignored, _) | (Allocation::AsWritten, None) | (_, Some(None)) => AllocatedTo::Nobody,
        (Allocation::Offered(_), None) => AllocatedTo::OffersRole,
        (Allocation::Offered(offered), Some(Some(role))) if role == offered => AllocatedTo::OffersRole,
        (_, Some(Some(role))) => AllocatedTo::OtherRole(role.to_owned()),
    };
    let identity = Identity {
        name: owned(&written.name)?,
        allocation,
        reservations: reservations(written),
        has_disk: written.disk.is_present(),
        source: written.source().and_then(source).map(Box::new),
        volume_id: written.persistence().and_then(|persistence| owned(&persistence.id)),
        is_revocable: written.revocable.is_present(),
        is_shared: written.shared.is_present(),
        provider: written.provider_id.id().map(str::to_owned),
    };
    let value = match written.kind.get()? {
        ValueType::SCALAR => Value::Scalar(Scalar::round(written.scalar.get()?.value.get()?)),
        ValueType::RANGES => {
            Value::Ranges(written.ranges.get()?.range.values().filter_map(model::Range::numbers).collect())
        }
        ValueType::SET => Value::Set(written.set.get()?.item.values().map(str::to_owned).collect()),
        ValueType::TEXT => return None,
    };
    Some(Resource { identity, value })
}

fn reservations(written: &model::Resource<'_>) -> Vec<Reservation> {
    let reservation = |kind, role: &str, details: Option<&model::Reservation<'_>>| Reservation {
        kind,
        role: role.to_owned(),
        principal: details.and_then(|details| owned(&details.principal)),
        labels: details.and_then(|details| labels(&details.labels)),
    };
    if written.reservations.holds_nothing() {
        let old = written.reservation.get();
        let kind =
            if old.is_some() { algebra::ReservationType::Dynamic } else { algebra::ReservationType::Static };
        return Vec::from_iter(
            written.role.get().filter(|role| *role != "*").map(|role| reservation(kind, role, old)),
        );
    }
    let upgraded = written.reservations.values().map(|new| {
        let kind = match new.kind.get() {
            Some(ReservationType::STATIC) => algebra::ReservationType::Static,
            Some(ReservationType::DYNAMIC) => algebra::ReservationType::Dynamic,
            Some(ReservationType::UNKNOWN) | None => algebra::ReservationType::Unknown,
        };
        reservation(kind, new.role.get().unwrap_or_default(), Some(new))
    });
    upgraded.collect()
}

fn source(written: &model::DiskSource<'_>) -> Option<DiskSource> {
    Some(DiskSource {
        kind: match written.kind.get()? {
            SourceType::PATH => algebra::SourceType::Path,
            SourceType::MOUNT => algebra::SourceType::Mount,
            SourceType::BLOCK => algebra::SourceType::Block,
            SourceType::RAW => algebra::SourceType::Raw,
            SourceType::UNKNOWN => return None,
        },
        path: written.path.get().map(|path| owned(&path.root)),
        mount: written.mount.get().map(|mount| owned(&mount.root)),
        vendor: owned(&written.vendor),
        id: owned(&written.id),
        metadata: labels(&written.metadata),
        profile: owned(&written.profile),
    })
}

fn labels(written: &Message<'_, model::Labels<'_>>) -> Option<algebra::Labels> {
    let own = |(key, value): (&str, &str)| (key.to_owned(), value.to_owned());
    written.is_present().then(|| written.pairs().into_iter().map(own).collect())
}

fn owned(text: &Text<'_>) -> Option<String> {
    text.get().map(str::to_owned)
}
