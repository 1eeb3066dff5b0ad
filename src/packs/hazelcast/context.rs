//! What the rules have at hand beside the object.

use super::dialect::DIALECT;
use super::release::{self, Release};
use crate::engine::Report;
use crate::engine::reader::{Arena, Member, Place, Reader};
use crate::packs::references::References;

pub struct Context<'a> {
    pub arena: &'a Arena,
    pub references: References<'a>,
    /// The release that the user named.
    pub operator: Option<Release>,
}

impl<'a> Context<'a> {
    /// Runs rules that differ between releases.
    pub fn by_release(&self, report: &mut Report, rules: impl Fn(Release, &mut Report)) {
        release::judge(self.operator, report, rules);
    }

    /// Reads a field that the model left unread, as only some releases have it.
    pub fn read<T: Member<'a>>(&self, place: Place<'a>, report: &mut Report) -> T {
        Reader::new(self.arena, DIALECT, report).read_at(place)
    }

    /// Reads a field whose type has been checked already.
    pub fn read_quietly<T: Member<'a>>(&self, place: Place<'a>) -> T {
        Reader::quiet(self.arena, DIALECT).read_at(place)
    }
}
