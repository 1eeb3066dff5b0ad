//! The messages of Mesos's v1 API. All of their fields are here, as any other one earns a warning.

mod call;
mod cluster;
mod container;
mod resource;
mod task;

pub use call::*;
pub use cluster::*;
pub use container::*;
pub use resource::*;
pub use task::*;

use super::json::Required;
use crate::engine::reader::{Field, List, Model, Place, Reader, model};

pub type Text<'a> = Field<'a, &'a str>;
pub type RequiredText<'a> = Required<'a, &'a str>;
pub type Texts<'a> = List<'a, &'a str>;
/// An optional message.
pub type Message<'a, M> = Field<'a, &'a M>;
pub type Messages<'a, M> = List<'a, &'a M>;
pub type IdField<'a> = Message<'a, Id<'a>>;
pub type RequiredId<'a> = Required<'a, &'a Id<'a>>;

model! {
    pub struct Id<'a> { value: RequiredText<'a> }
    pub struct Labels<'a> { labels: Messages<'a, Label<'a>> }
    pub struct Label<'a> { key: RequiredText<'a>, value: Text<'a> }
    pub struct Parameter<'a> { key: RequiredText<'a>, value: RequiredText<'a> }
    pub struct Duration<'a> { nanoseconds: Required<'a, i64> }
}

/// A message with no fields, which says something by being there.
#[derive(Clone, Copy)]
pub struct Marker;

impl<'a> Model<'a> for Marker {
    fn read_fields(place: Place<'a>, reader: &mut Reader<'a, '_>) -> Self {
        let [] = reader.fields(place, &[]);
        Self
    }
}

impl<'a> IdField<'a> {
    /// The id, if it is there and readable.
    pub fn id(&self) -> Option<&'a str> {
        self.get()?.value.get()
    }

    /// The id as Mesos compares it: an absent one is empty. `None` if it is unreadable.
    pub fn id_or_empty(&self) -> Option<&'a str> {
        self.readable()?.map_or(Some(""), |id| id.value.get())
    }
}

impl<'a> Message<'a, Labels<'a>> {
    /// The keys and values, sorted, since their order means nothing.
    pub fn pairs(&self) -> Vec<(&'a str, &'a str)> {
        let labels = self.get().into_iter().flat_map(|labels| labels.labels.values());
        sorted(
            labels.map(|label| (label.key.get().unwrap_or_default(), label.value.get().unwrap_or_default())),
        )
    }
}

pub fn sorted<T: Ord>(items: impl Iterator<Item = T>) -> Vec<T> {
    let mut items: Vec<T> = items.collect();
    items.sort_unstable();
    items
}
