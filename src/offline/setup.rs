//! From the options of a command to its engine.

use std::collections::BTreeSet;

use super::connection::Connection;
use crate::apiserver::Server;
use crate::engine::{Engine, Kind, RuleRef, builtin};
use crate::kinds::Kinds;
use crate::manifest::Problem;
use crate::policy::Policy;
use crate::report::{Explanation, Notes};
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
    server: Option<&Server>,
    kinds: &mut Kinds,
    notes: &mut Notes,
) -> Engine {
    let policies = Compiled::read(&args.policies, &args.library);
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
    for policy in &loaded.policies {
        notes.explanations.extend(explanations(policy, args));
    }
    let engine = args.engine(loaded.validators()).with_exceptions(loaded.exceptions.into_iter().collect());
    notes.warnings.extend(idle_actions(&engine, server).into_iter().map(Problem::new));
    engine
}

/// What a policy says of its rules.
fn explanations(policy: &Policy, args: &EngineArgs) -> impl Iterator<Item = (String, Explanation)> {
    let has_examples = args.library.iter().any(|name| name == policy.name());
    policy.documented_rules().filter_map(move |rule| {
        let summary = rule.summary.or(rule.description).or(policy.description())?;
        let why = rule.description.unwrap_or(summary);
        Some((
            rule.id.id.to_string(),
            Explanation { summary: summary.to_owned(), why: why.to_owned(), has_examples },
        ))
    })
}

fn idle_actions(engine: &Engine, server: Option<&Server>) -> Vec<String> {
    let actions = &engine.settings().actions;
    match server {
        Some(server) if !actions.0.is_empty() => {
            let own = builtin::RULES.iter().map(|rule| RuleRef::from(*rule)).collect();
            actions.without_effect(&[engine.rules(), server.rules(), own].concat())
        }
        _ => engine.idle_actions(),
    }
}
