//! Fields that are compared by what they mean to the operator: with their defaults, whatever their notation.

use crate::engine::Report;
use crate::engine::reader::{self, Arena, Decode, Field, Place, Reader, Unread};
use crate::field::{Quantity, Shown};
use crate::packs::hazelcast::dialect::DIALECT;
use crate::packs::hazelcast::model::AnyObject;

/// A field's name and shape.
pub type Setting = (&'static str, Shape);

/// The type of a field, with its default.
#[derive(Clone, Copy)]
pub enum Shape {
    Flag(bool),
    Int32(i32),
    Int64(i64),
    /// The operator drops a 0 whenever it writes the object, and the API server then fills in the default.
    /// That is no change, or the operator could not even add its finalizer.
    Int32DroppedIfZero(i32),
    Amount(&'static str),
    /// `""` is absent.
    Text(&'static str),
    /// `""` is a value.
    OptionalText,
    /// Text that is compared in the form that this function gives it.
    Rewritten(fn(&str) -> String),
    /// Text of which it only matters whether there is any.
    AnyText,
    /// An object that turns something on by being there.
    Block(&'static [Setting]),
    /// An object whose defaults hold with or without it.
    Defaults(&'static [Setting]),
    /// An ordered list.
    List(&'static Shape),
}

/// Text with no default.
pub const TEXT: Shape = Shape::Text("");

/// What a field means, leaving aside the fields inside it.
#[derive(PartialEq)]
enum Meaning {
    Flag(bool),
    Integer(i64),
    Amount(Quantity),
    Text(Option<String>),
    IsPresent(bool),
    Length(usize),
}

impl Shape {
    /// Reports each value at or beneath `place` that has the wrong type.
    pub fn check_types(self, place: Place<'_>, report: &mut Report) {
        if place.value().is_none() || self.meaning(place, Some(report)).is_none() {
            return;
        }
        match self {
            Self::Block(settings) | Self::Defaults(settings) => check_types(settings, place, report),
            Self::List(shape) => place.items().for_each(|item| shape.check_types(item, report)),
            _ => {}
        }
    }

    /// Whether the field has changed. What has the wrong type has not.
    pub fn differs(self, old: Place<'_>, new: Place<'_>) -> bool {
        let (Some(was), Some(now)) = (self.meaning(old, None), self.meaning(new, None)) else { return false };
        match self {
            Self::Int32DroppedIfZero(default) if was == Meaning::Integer(0) => {
                now != was && now != Meaning::Integer(default.into())
            }
            _ if was != now => true,
            Self::Block(settings) | Self::Defaults(settings) => {
                settings.iter().any(|(name, shape)| shape.differs(old.field(name), new.field(name)))
            }
            Self::List(shape) => old.items().zip(new.items()).any(|(old, new)| shape.differs(old, new)),
            _ => false,
        }
    }

    /// The value at `place`, for a message, if it is a scalar that is written or has a default.
    pub fn shown(self, place: Place<'_>) -> Option<Shown> {
        match (self, self.meaning(place, None)?) {
            (_, Meaning::Flag(flag)) => Some(flag.into()),
            (_, Meaning::Integer(number)) => Some(number.into()),
            (_, Meaning::Text(text)) => text.as_deref().map(Shown::from),
            (Self::Amount(default), _) => place.value().map_or(Some(default.into()), |amount| amount.shown()),
            _ => None,
        }
    }

    /// `None` if the value has the wrong type, which goes into `report` if there is one.
    fn meaning(self, place: Place<'_>, report: Option<&mut Report>) -> Option<Meaning> {
        let arena = Arena::new();
        let reader = &mut match report {
            Some(report) => Reader::new(&arena, DIALECT, report),
            None => Reader::quiet(&arena, DIALECT),
        };
        Some(match self {
            Self::Flag(default) => Meaning::Flag(read(place, reader)?.unwrap_or(default)),
            Self::Int32(default) | Self::Int32DroppedIfZero(default) => {
                Meaning::Integer(read(place, reader)?.unwrap_or(default).into())
            }
            Self::Int64(default) => Meaning::Integer(read(place, reader)?.unwrap_or(default)),
            Self::Amount(default) => Meaning::Amount(match read::<reader::Amount<'_>>(place, reader)? {
                Some(amount) => amount.quantity(),
                None => Quantity::parse(default)?,
            }),
            Self::Text(default) => {
                let written = read::<&str>(place, reader)?.unwrap_or_default();
                Meaning::Text([written, default].into_iter().find(|text| !text.is_empty()).map(str::to_owned))
            }
            Self::OptionalText => Meaning::Text(read::<&str>(place, reader)?.map(str::to_owned)),
            Self::Rewritten(rewrite) => {
                Meaning::Text(Some(rewrite(read::<&str>(place, reader)?.unwrap_or_default())))
            }
            Self::AnyText => {
                Meaning::IsPresent(read::<&str>(place, reader)?.is_some_and(|text| !text.is_empty()))
            }
            Self::Block(_) => Meaning::IsPresent(read::<&AnyObject>(place, reader)?.is_some()),
            Self::Defaults(_) => {
                read::<&AnyObject>(place, reader)?;
                Meaning::IsPresent(true)
            }
            Self::List(_) => {
                Meaning::Length(read::<&[Field<'_, Unread>]>(place, reader)?.map_or(0, <[_]>::len))
            }
        })
    }
}

/// Reports each of these settings of the object at `parent` that has the wrong type.
pub fn check_types(settings: &[Setting], parent: Place<'_>, report: &mut Report) {
    for (name, shape) in settings {
        shape.check_types(parent.field(name), report);
    }
}

/// Whether a value is written and what it is, or `None` if it is unreadable.
fn read<'a, T: Decode<'a>>(place: Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Option<T>> {
    reader.read_at::<Field<'a, T>>(place).readable()
}
