//! `PacemakerCluster`, judged by a dry run of Pacemaker 2.1.5's scheduler.
//!
//! There are three stages, and a cause in one ends the check: [`shape`], [`structure`], and the [`outcome`] of
//! the dry run.

mod advice;
mod cib;
mod crd;
mod examples;
mod explain;
mod model;
mod outcome;
mod plan;
mod resolve;
mod scheduler;
mod shape;
mod structure;
#[cfg(test)]
mod tests;

use self::model::{Remainder, Spec};
pub use self::plan::{Forecast, NodeLoad, Placement, Plan};
use self::scheduler::Configuration;
use super::{NativeFormat, Options, Pack, Resource};
use crate::engine::reader::{Arena, Dialect, Place, Reader, Section};
use crate::engine::{Action, Class, Facts, Kind, Ratchet, Report, Request, Rule, RuleRef};
use crate::json::Value;

const KIND: Kind<'static> = Kind::new("pacemaker.fieldgate.dev", "v1alpha1", "PacemakerCluster");
const PLURAL: &str = "pacemakerclusters";
/// What a CIB file is read as: the same `spec`, and beside it what the spec has no fields for.
const CIB: Kind<'static> = Kind::new("pacemaker.fieldgate.dev", "v1alpha1", "PacemakerCIB");

/// The pack.
pub static PACK: Pack = Pack {
    name: "pacemaker",
    title: "Pacemaker",
    resources: &[Resource::new(KIND, PLURAL)],
    subjects: &[
        shape::RULES,
        shape::nodes::RULES,
        shape::resources::RULES,
        shape::constraints::RULES,
        shape::ids::RULES,
        structure::RULES,
        outcome::RULES,
        advice::RULES,
        cib::RULES,
    ],
    base: examples::BASE,
    validate,
    ratchet: Ratchet::UnchangedSpec,
    is_slow: true,
    crds: crd::definitions,
    native_format: Some(NativeFormat::Text(cib::translate)),
    offline_kinds: &[CIB],
    ..Pack::DEFAULT
};

const DIALECT: Dialect =
    Dialect { unknown_field_rule: Some(&shape::UNKNOWN_FIELD), ..Dialect::kubernetes(&shape::FIELD_TYPE) };

fn validate(request: &Request<'_>, _: &Facts<'_>, _: &Options, report: &mut Report) {
    let (arena, root) = (Arena::new(), Place::root(request.object));
    if let Some((configuration, weight @ Weight::Full)) = up_to_dry_run(request.object, &arena, report)
        && let Some(schedule) = outcome::dry_run(&configuration, &root.field("spec"), weight, report)
    {
        outcome::check(&schedule, weight, report);
    }
}

/// Runs the first two stages, and returns what to schedule if they find no cause.
fn up_to_dry_run<'a>(
    object: Value<'a>,
    arena: &'a Arena,
    report: &mut Report,
) -> Option<(Configuration<'a>, Weight)> {
    let root = &*arena.alloc(Place::root(object));
    let ((spec, weight), is_well_formed) = report.gate(|report| {
        let mut reader = Reader::new(arena, DIALECT, report);
        let spec: Section<'a, Spec<'a>> = reader.read_at(root.field("spec"));
        let remainder: Option<Section<'a, Remainder<'a>>> =
            (Kind::of(object) == CIB).then(|| reader.read_at(root.field("cib")));
        shape::check(&spec, remainder.as_deref(), report);
        (spec, remainder.map_or(Weight::Full, |remainder| cib::check(&remainder, &spec.place, report)))
    });
    let configuration = is_well_formed.then(|| resolve::configuration(&spec))?;
    let ((), is_sound) = report.gate(|report| structure::check(&configuration, weight, report));
    advice::check(&spec, &configuration, report);
    is_sound.then_some((configuration, weight))
}

/// How much the findings after stage 1 count.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Weight {
    Full,
    /// They only warn, since the CIB has features that the model lacks, and those may set things right.
    Doubtful,
}

impl Weight {
    fn of(self, rule: &'static Rule) -> RuleRef {
        match self {
            Self::Full => rule.into(),
            Self::Doubtful => RuleRef { class: Class::Advice, action: Action::Warn, ..rule.into() },
        }
    }
}
