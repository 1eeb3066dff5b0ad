//! Reading a long list one item at a time, in constant memory.

use super::{Arena, Decode, Dialect, Member, Place, Reader};
use crate::engine::Report;
use crate::json::Value;

/// A value of any type, which is left for a [`Scratch`] to read, or which nothing examines.
#[derive(Clone, Copy, Debug)]
pub struct Unread;

impl<'a> Decode<'a> for Unread {
    fn decode(_: Value<'a>, _: &Place<'a>, _: &mut Reader<'a, '_>) -> Option<Self> {
        Some(Self)
    }
}

/// Room for one model. Each reading takes the place of the one before, and has the size limit to itself.
pub struct Scratch {
    arena: Arena,
    dialect: Dialect,
}

impl Scratch {
    /// It allocates nothing until it is used.
    pub fn new(dialect: Dialect) -> Self {
        Self { arena: Arena::new(), dialect }
    }

    /// Reads a part of the object being judged.
    pub fn read<'s, T: Member<'s>>(&'s mut self, place: Place<'s>, report: &mut Report) -> T {
        self.arena.reset();
        Reader::new(&self.arena, self.dialect, report).read_at(place)
    }

    /// Reads a part of any other object.
    pub fn read_quietly<'s, T: Member<'s>>(&'s mut self, place: Place<'s>) -> T {
        self.arena.reset();
        Reader::quiet(&self.arena, self.dialect).read_at(place)
    }
}
