//! From the options of a command to its engine.

use std::collections::BTreeSet;
use std::sync::Arc;

use super::connection::Connection;
use super::registration::Registration;
use super::stored_policies::{self, StoredArgs, StoredPolicy};
use crate::apiserver::Server;
use crate::engine::{Engine, Exception, Kind, RuleRef, Validator, builtin};
use crate::kinds::Kinds;
use crate::manifest::Problem;
use crate::policy::Policy;
use crate::report::{Explanation, Notes};
use crate::rule_sources::EngineArgs;
use crate::rule_sources::policy_files::Compiled;

/// Where the rules of a command come from.
pub struct Setup<'a> {
    pub args: &'a EngineArgs,
    pub stored: &'a StoredArgs,
    pub cluster: Option<&'a Connection<'a>>,
    pub server: Option<&'a Server>,
}

/// What objects are held to.
pub struct Rules {
    pub engine: Engine,
    /// What says which objects the engine would be asked about. Without it, all are.
    pub registration: Option<Registration>,
    /// Those of the engine's policies that the cluster stores.
    pub stored_policies: Vec<StoredPolicy>,
}

impl Setup<'_> {
    /// The packs and policies that the options ask for. If a policy in a file is wrong, none is used.
    ///
    /// A cluster is asked first about the kinds that the policies name, and about those of `given` that a pack
    /// judges, so that policies are held to its definitions and objects get its defaults.
    pub fn load<'k>(
        &self,
        given: impl IntoIterator<Item = Kind<'k>>,
        kinds: &mut Kinds,
        notes: &mut Notes,
    ) -> Rules {
        let args = self.args;
        let policies = Compiled::read(&args.policies, &args.library);
        let stored_policies = self.stored_policies(&policies, notes);
        if let Some(cluster) = self.cluster {
            let given: BTreeSet<Kind<'static>> = given.into_iter().map(|kind| kind.to_static()).collect();
            let of_packs = args.pack_validators().into_iter().flat_map(|validator| validator.kinds());
            let of_policies =
                policies.kinds().chain(stored_policies.iter().flat_map(|stored| stored.policy.kinds()));
            cluster
                .discover(of_packs.filter(|kind| given.contains(kind)).chain(of_policies).collect(), kinds);
        }
        let registration = self.registration(notes);

        let mut loaded = policies.against(kinds);
        notes.warnings.append(&mut loaded.warnings);
        if !loaded.errors.is_empty() {
            notes.errors.extend(loaded.errors);
            return Rules { engine: args.engine(Vec::new()), registration, stored_policies: Vec::new() };
        }
        loaded.policies.extend(stored_policies.iter().map(|stored| stored.policy.clone()));
        loaded.exceptions.extend(self.stored_exceptions(&loaded.exceptions, notes));
        for policy in &loaded.policies {
            notes.explanations.extend(explanations(policy, args));
        }
        let engine =
            args.engine(loaded.validators()).with_exceptions(loaded.exceptions.into_iter().collect());
        notes.warnings.extend(idle_actions(&engine, self.server).into_iter().map(Problem::new));
        Rules { engine, registration, stored_policies }
    }

    fn stored_policies(&self, given: &Compiled, notes: &mut Notes) -> Vec<StoredPolicy> {
        let Some(cluster) = self.cluster else { return Vec::new() };
        let given: Vec<&str> = given.names().collect();
        if self.stored.cluster_policies {
            return stored_policies::policies(cluster, &given, notes);
        }
        notes.warnings.extend(stored_policies::unused(cluster, &given));
        Vec::new()
    }

    fn stored_exceptions(&self, given: &[Arc<Exception>], notes: &mut Notes) -> Vec<Arc<Exception>> {
        let given: Vec<&str> = given.iter().map(|exception| exception.name.as_str()).collect();
        match self.cluster {
            Some(cluster) if self.stored.cluster_policies => {
                stored_policies::exceptions(cluster, &given, notes)
            }
            _ => Vec::new(),
        }
    }

    /// It is an error only if the user named one that cannot be had.
    fn registration(&self, notes: &mut Notes) -> Option<Registration> {
        let (connection, name) = (self.cluster?, self.stored.registration.as_deref());
        if name.is_none() && !self.stored.cluster_policies {
            return None;
        }
        match connection.runtime.block_on(Registration::read(&connection.cluster, name)) {
            Ok(registration) => return Some(registration),
            Err(problem) if name.is_some() => notes.errors.push(problem),
            Err(problem) => notes.warnings.push(problem),
        }
        None
    }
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
