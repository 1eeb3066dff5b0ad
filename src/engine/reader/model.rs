//! Declaring the fields that rules read.

use super::{Place, Reader, Section};
use crate::json::Type;

/// A structure that [`model!`] declares. It is `Copy`, since the arena drops nothing.
pub trait Model<'a>: Copy + 'a {
    /// Reads the fields of the object at `place`, which need not be written.
    fn read_fields(place: Place<'a>, reader: &mut Reader<'a, '_>) -> Self;
}

/// What a field of a [`Model`] can be.
pub trait Member<'a>: Copy {
    /// Reads whatever is at `place`, or nothing.
    fn read(place: Place<'a>, reader: &mut Reader<'a, '_>) -> Self;
}

impl<'a, M: Model<'a>> Member<'a> for Section<'a, M> {
    fn read(place: Place<'a>, reader: &mut Reader<'a, '_>) -> Self {
        if place.value().is_some_and(|value| value.json_type() != Type::Object) {
            reader.wrong_type::<()>(&place, "an object");
        }
        reader.spend(&place, size_of::<M>());
        Self { place, model: reader.arena.alloc(M::read_fields(place, reader)) }
    }
}

/// A field that is left unread, for a rule to look at or to read later.
impl<'a> Member<'a> for Place<'a> {
    fn read(place: Place<'a>, _: &mut Reader<'a, '_>) -> Self {
        place
    }
}

/// Declares structures, and how to read them. A field's JSON name follows `=` where it is not its Rust name.
///
/// ```text
/// model! {
///     pub struct Spec<'a> {
///         cluster_size: Field<'a, i32> = "clusterSize",
///         tls: Field<'a, &'a Tls<'a>>,
///         jvm: Section<'a, Jvm<'a>>,
///         args: List<'a, &'a str>,
///     }
/// }
/// ```
macro_rules! model {
    (@name $field:ident) => { stringify!($field) };
    (@name $field:ident $json:literal) => { $json };
    ($(
        $(#[$meta:meta])*
        $visibility:vis struct $name:ident<$a:lifetime> {
            $($(#[$field_meta:meta])* $field:ident: $type:ty $(= $json:literal)?),+ $(,)?
        }
    )+) => {$(
        $(#[$meta])*
        #[derive(Clone, Copy)]
        // A field that no rule reads is there to have its type checked.
        #[allow(dead_code)]
        $visibility struct $name<$a> {
            $($(#[$field_meta])* pub $field: $type),+
        }

        impl<$a> $crate::engine::reader::Model<$a> for $name<$a> {
            fn read_fields(
                place: $crate::engine::reader::Place<$a>,
                reader: &mut $crate::engine::reader::Reader<$a, '_>,
            ) -> Self {
                let [$($field),+] = reader.fields(place, &[$($crate::engine::reader::model!(@name $field $($json)?)),+]);
                Self { $($field: reader.read_at($field)),+ }
            }
        }
    )+};
}
pub(crate) use model;
