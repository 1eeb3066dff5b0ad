//! Stage 1: each field is well formed, and each name leads somewhere.

pub mod constraints;
pub mod faults;
pub mod ids;
pub mod limits;
pub mod nodes;
pub mod resources;

use self::faults::{Faults, TOO_MANY};
use super::model::{Remainder, STRATEGIES, Spec};
use crate::engine::{Report, Rule};

/// Pacemaker's own schema has passed a CIB, or will, and is laxer than ours about names. `TOO_MANY` is here only
/// because the dry run relies on it: the translation keeps within its limits.
static RULES_FOR_A_CIB: [&Rule; 4] =
    [&ids::ID_DUPLICATE, &ids::REFERENCE_NOT_FOUND, &resources::PROMOTABLE_AGENT, &TOO_MANY];

/// Judges a spec. It has a `remainder` if it came from a CIB.
pub fn check(spec: &Spec<'_>, remainder: Option<&Remainder<'_>>, report: &mut Report) {
    let faults = &mut Faults { report, only: remainder.is_some().then_some(&RULES_FOR_A_CIB) };
    faults.known(&spec.options.placement_strategy, &STRATEGIES);
    nodes::check(spec, faults);
    resources::check(spec, faults);
    constraints::check(&spec.constraints, faults);
    ids::check(spec, remainder.map_or(&[], |remainder| remainder.left_out_ids.items()), faults);
}
