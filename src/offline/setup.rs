//! From the options of a command to its engine.

use std::collections::BTreeSet;

use super::connection::Connection;
use crate::engine::{Engine, Kind};
use crate::kinds::Kinds;
use crate::manifest::Problem;
use crate::report::Notes;
use crate::rule_sources::EngineArgs;
use crate::rule_sources::policy_files::Compiled;

/// The packs and policies that the options ask for. If a policy is wrong, none is used.
///
/// A `cluster` is asked first about the kinds that the policies name, and about those of `given` that a pack
/// judges, so that policies are held to its definitions and objects get its defaults.
pub fn load_engine<'a>(
    args: &EngineArgs,
    given: impl IntoIterator<Item = Kind<'a>>,
    cluster: Option<&Connection<'_>>,
    kinds: &mut Kinds,
    notes: &mut Notes,
) -> Engine {
    let policies = Compiled::read(&args.policies);
    if let Some(cluster) = cluster {
        let given: BTreeSet<Kind<'static>> = given.into_iter().map(|kind| kind.to_static()).collect();
        let of_packs = args.pack_validators().into_iter().flat_map(|validator| validator.kinds());
        cluster
            .discover(of_packs.filter(|kind| given.contains(kind)).chain(policies.kinds()).collect(), kinds);
    }

    let loaded = policies.against(kinds);
    notes.warnings.extend(loaded.warnings.iter().cloned());
    if !loaded.errors.is_empty() {
        notes.errors.extend(loaded.errors);
        return args.engine(Vec::new());
    }
    let engine = args.engine(loaded.validators());
    notes.warnings.extend(engine.idle_actions().into_iter().map(Problem::new));
    engine
}
