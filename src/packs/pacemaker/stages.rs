//! The three stages, in turn.

use super::doubts::Doubts;
use super::kinds::CIB;
use super::model::{Remainder, Spec};
use super::scheduler::{Configuration, Limit, Schedule};
use super::shape::faults::{FIELD_TYPE, UNKNOWN_FIELD};
use super::{advice, cib, outcome, resolve, shape, structure};
use crate::engine::reader::{Arena, Dialect, Place, Reader, Section};
use crate::engine::{Facts, Kind, Report, Request};
use crate::json::Value;
use crate::packs::Options;

const DIALECT: Dialect =
    Dialect { unknown_field_rule: Some(&UNKNOWN_FIELD), ..Dialect::kubernetes(&FIELD_TYPE) };

pub fn validate(request: &Request<'_>, _: &Facts<'_>, _: &Options, report: &mut Report) {
    let arena = Arena::new();
    let Some(sound) = Sound::of(request.object, &arena, report) else { return };
    if !sound.doubts.about_the_dry_run {
        sound.dry_run(report);
    } else if let Ok(schedule) = Schedule::of(&sound.configuration) {
        outcome::check_certain(&schedule, sound.doubts, report);
    }
}

/// A configuration in which the first two stages have found no cause.
pub struct Sound<'a> {
    pub configuration: Configuration<'a>,
    pub doubts: Doubts,
    spec: Place<'a>,
    /// Whether a dry run that is too large only warns.
    may_be_too_large: bool,
}

impl<'a> Sound<'a> {
    pub fn of(object: Value<'a>, arena: &'a Arena, report: &mut Report) -> Option<Self> {
        let is_cib = Kind::of(object) == CIB;
        let root = &*arena.alloc(Place::root(object));
        let ((spec, doubts), is_well_formed) = report.gate(|report| read(root, is_cib, arena, report));
        if !is_well_formed {
            return None;
        }
        // A few lines of sets can amount to more than is simulated, in a CIB that works.
        let may_be_too_large = doubts.about_the_dry_run || (is_cib && spec.constraints.has_sets());
        let too_large =
            |limit: &Limit| outcome::report_too_large(*limit, &spec.place, may_be_too_large, report);
        let configuration = resolve::configuration(&spec).inspect_err(too_large).ok()?;

        let ((), is_sound) = report.gate(|report| structure::check(&configuration, doubts, report));
        advice::check(&spec, &configuration, report);
        outcome::check_fencing(&spec, &configuration, report);
        is_sound.then_some(Self { configuration, doubts, spec: root.field("spec"), may_be_too_large })
    }

    /// Runs the scheduler, unless that is too much work, and reports what it leaves undone.
    pub fn dry_run(&self, report: &mut Report) -> Option<Schedule<'_>> {
        let too_large =
            |limit: &Limit| outcome::report_too_large(*limit, &self.spec, self.may_be_too_large, report);
        let schedule = Schedule::of(&self.configuration).inspect_err(too_large).ok()?;
        outcome::check(&schedule, self.doubts, report);
        Some(schedule)
    }
}

/// Stage 1.
fn read<'a>(
    root: &'a Place<'a>,
    is_cib: bool,
    arena: &'a Arena,
    report: &mut Report,
) -> (Section<'a, Spec<'a>>, Doubts) {
    let mut reader = Reader::new(arena, DIALECT, report);
    let spec: Section<'a, Spec<'a>> = reader.read_at(root.field("spec"));
    let remainder: Option<Section<'a, Remainder<'a>>> = is_cib.then(|| reader.read_at(root.field("cib")));
    shape::check(&spec, remainder.as_deref(), report);
    (spec, remainder.map(|remainder| cib::check(&remainder, &spec.place, report)).unwrap_or_default())
}
