//! `PacemakerCluster`, judged by a dry run of Pacemaker 2.1.5's scheduler.
//!
//! There are three stages, and a cause in one ends the check: [`shape`], [`structure`], and the [`outcome`] of
//! the dry run.

mod advice;
mod cib;
mod crd;
mod doubts;
mod examples;
mod excuses;
mod explain;
mod kinds;
mod model;
mod outcome;
mod plan;
mod resolve;
mod scheduler;
mod shape;
mod stages;
mod structure;
#[cfg(test)]
mod tests;

use self::kinds::{CIB, KIND, PLURAL};
pub use self::plan::{Forecast, NodeLoad, Placement, Plan};
use super::{NativeFormat, Pack, Resource};
use crate::engine::Ratchet;

/// The pack.
pub static PACK: Pack = Pack {
    name: "pacemaker",
    title: "Pacemaker",
    resources: &[Resource::new(KIND, PLURAL)],
    subjects: &[
        shape::faults::RULES,
        shape::nodes::RULES,
        shape::resources::RULES,
        shape::constraints::RULES,
        shape::ids::RULES,
        structure::RULES,
        outcome::RULES,
        outcome::primitives::RULES,
        advice::RULES,
        cib::RULES,
    ],
    base: examples::BASE,
    validate: stages::validate,
    ratchet: Ratchet::UnchangedSpec,
    is_slow: true,
    crds: crd::definitions,
    native_format: Some(NativeFormat::Text(cib::translate)),
    offline_kinds: &[CIB],
    ..Pack::DEFAULT
};
