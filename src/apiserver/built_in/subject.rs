//! The object that the value rules read, and the types of its fields.

use crate::apiserver::stage::Write;
use crate::engine::reader::{Arena, Dialect, Field, IntOrString, List, Model, Reader, Section};
use crate::field::Quantity;
use crate::json::Value;

pub type Text<'a> = Field<'a, &'a str>;
pub type Int32<'a> = Field<'a, i32>;
pub type Int64<'a> = Field<'a, i64>;
pub type Flag<'a> = Field<'a, bool>;
pub type IntOrText<'a> = Field<'a, IntOrString<'a>>;
/// An object that differs from an empty one when it is absent: a pointer, in Go.
pub type Optional<'a, M> = Field<'a, &'a M>;
pub type Objects<'a, M> = List<'a, &'a M>;

/// A `null` in a list is Go's zero value.
const DIALECT: Dialect = Dialect {
    null_items_are_absent: true,
    null_objects_are_empty: true,
    ..Dialect::kubernetes(&super::decoding::FIELD_TYPE)
};

/// An object without its defaults, so that each fault is one that its author can see, at the value as written.
#[derive(Clone, Copy)]
pub struct Subject<'a> {
    arena: &'a Arena,
    pub kind: &'a str,
    /// The manifest or, as one that is applied to a live object may be partial, the two merged.
    pub object: Value<'a>,
    pub old: Option<Value<'a>>,
    /// Whether the old object came from a cluster.
    pub is_live: bool,
}

impl<'a> Subject<'a> {
    pub fn of(write: &Write<'a>, arena: &'a Arena) -> Self {
        let is_live = write.is_onto_live_object();
        let object = if is_live { write.request.object } else { write.manifest };
        Self { arena, kind: &write.request.kind.name, object, old: write.old_manifest, is_live }
    }

    /// The object as a model. A value of the wrong type, which decoding has reported, is unreadable in it.
    pub fn read<M: Model<'a>>(&self) -> Section<'a, M> {
        Reader::quiet(self.arena, DIALECT).read(self.object)
    }

    pub fn read_old<M: Model<'a>>(&self) -> Option<Section<'a, M>> {
        self.old.map(|old| Reader::quiet(self.arena, DIALECT).read(old))
    }
}

/// The amount of a quantity field, which the API server rounds up to a thousandth.
pub fn quantity(value: Value<'_>) -> Option<Quantity> {
    let text = value.as_str().map(str::trim).or(value.as_number())?;
    Some(Quantity::parse(text)?.round_up(-3))
}
