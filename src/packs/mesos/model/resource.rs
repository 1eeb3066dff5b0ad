//! Resources, as they are written.

use super::{IdField, Labels, Marker, Message, Messages, RequiredText, Text, Texts, Volume};
use crate::engine::reader::{List, Whole, model};
use crate::packs::mesos::json::{Choice, Required, enums};

pub type WholeResource<'a> = Whole<&'a Resource<'a>>;
pub type Resources<'a> = List<'a, WholeResource<'a>>;

enums! {
    ValueType { SCALAR RANGES SET TEXT }
    ReservationType { UNKNOWN STATIC DYNAMIC }
    SourceType { UNKNOWN PATH MOUNT BLOCK RAW }
}

model! {
    pub struct Resource<'a> {
        name: RequiredText<'a>,
        kind: Required<'a, ValueType> = "type",
        scalar: Message<'a, Scalar<'a>>,
        ranges: Message<'a, Ranges<'a>>,
        set: Message<'a, Set<'a>>,
        role: Text<'a>,
        allocation_info: Message<'a, Allocation<'a>>,
        reservation: Message<'a, Reservation<'a>>,
        reservations: Messages<'a, Reservation<'a>>,
        disk: Message<'a, Disk<'a>>,
        revocable: Message<'a, Marker>,
        shared: Message<'a, Marker>,
        provider_id: IdField<'a>,
    }
    pub struct Scalar<'a> { value: Required<'a, f64> }
    pub struct Ranges<'a> { range: Messages<'a, Range<'a>> }
    pub struct Range<'a> { begin: Required<'a, u64>, end: Required<'a, u64> }
    pub struct Set<'a> { item: Texts<'a> }
    pub struct Allocation<'a> { role: Text<'a> }
    pub struct Reservation<'a> {
        kind: Choice<'a, ReservationType> = "type",
        role: Text<'a>,
        principal: Text<'a>,
        labels: Message<'a, Labels<'a>>,
    }
    pub struct Disk<'a> {
        persistence: Message<'a, Persistence<'a>>,
        volume: Message<'a, Volume<'a>>,
        source: Message<'a, DiskSource<'a>>,
    }
    pub struct Persistence<'a> { id: RequiredText<'a>, principal: Text<'a> }
    pub struct DiskSource<'a> {
        kind: Required<'a, SourceType> = "type",
        path: Message<'a, Root<'a>>,
        mount: Message<'a, Root<'a>>,
        vendor: Text<'a>,
        id: Text<'a>,
        metadata: Message<'a, Labels<'a>>,
        profile: Text<'a>,
    }
    pub struct Root<'a> { root: Text<'a> }
    pub struct Attribute<'a> {
        name: RequiredText<'a>,
        kind: Required<'a, ValueType> = "type",
        scalar: Message<'a, Scalar<'a>>,
        ranges: Message<'a, Ranges<'a>>,
        set: Message<'a, Set<'a>>,
        text: Message<'a, TextValue<'a>>,
    }
    pub struct TextValue<'a> { value: RequiredText<'a> }
}

impl<'a> Resource<'a> {
    pub fn persistence(&self) -> Option<&'a Persistence<'a>> {
        self.disk.get()?.persistence.get()
    }

    pub fn source(&self) -> Option<&'a DiskSource<'a>> {
        self.disk.get()?.source.get()
    }

    /// The reservation that counts, in whichever format it is written.
    pub fn last_reservation(&self) -> Option<&'a Reservation<'a>> {
        self.reservations.values().last().or(self.reservation.get())
    }

    /// Where the role of that reservation is written.
    pub fn reservation_role(&self) -> &Text<'a> {
        self.reservations.values().last().map_or(&self.role, |last| &last.role)
    }
}

impl Range<'_> {
    pub fn numbers(&self) -> Option<std::ops::RangeInclusive<u64>> {
        Some(self.begin.get()?..=self.end.get()?)
    }
}
