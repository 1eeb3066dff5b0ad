//! Policies from files, with the file and line of whatever is wrong.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use crate::engine::{Kind, Validator};
use crate::field::{Path, Violation, names};
use crate::kinds::Kinds;
use crate::manifest::{self, Manifests, Object, Problem};
use crate::policy::{self, Policy};

/// The kind of a file of examples for `fieldgate test`, which may lie beside its policy.
pub const TEST_KIND: Kind<'static> = Kind::new("fieldgate.dev", "v1alpha1", "FieldPolicyTest");

/// The policies in some files. If there is any error, the set is incomplete and must not be used.
#[derive(Default)]
pub struct Loaded {
    /// The valid policies, in the order of the files.
    pub policies: Vec<Policy>,
    /// What could not be read or compiled.
    pub errors: Vec<Problem>,
    /// What looks like a mistake.
    pub warnings: Vec<Problem>,
}

impl Loaded {
    /// The policies, as the engine takes them.
    pub fn validators(&self) -> Vec<Arc<dyn Validator>> {
        self.policies.iter().cloned().map(Policy::into_validator).collect()
    }
}

/// Loads the policies in files and folders.
pub fn load(paths: &[PathBuf], kinds: &Kinds) -> Loaded {
    Compiled::read(paths).against(kinds)
}

/// Policies that are not yet held to the schemas of their kinds, which may have to be asked for first.
pub struct Compiled {
    /// Each with the place where it is written.
    policies: Vec<(Policy, Object)>,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
}

impl Compiled {
    /// The policies in files and folders. A folder may hold other things too, but a file that is named must hold
    /// a policy.
    pub fn read(paths: &[PathBuf]) -> Self {
        let mut manifests = manifest::read(paths);
        if manifests.errors.is_empty() {
            for path in paths {
                if path.is_file() && !holds_policy(path, &manifests.objects) {
                    manifests.errors.push(Problem::in_file(path.to_string_lossy(), "holds no FieldPolicy"));
                }
            }
        }
        Self::of(manifests)
    }

    /// The policies among what has been read.
    pub fn of(manifests: Manifests) -> Self {
        let Manifests { objects, others, mut errors, warnings } = manifests;
        let documents = objects.iter().chain(others.iter().filter_map(|other| other.content.as_ref()));
        let written: Vec<&Object> = documents.filter(|object| is_meant_as_policy(object)).collect();
        let outcomes: Vec<_> = written.par_iter().map(|object| Policy::compile(object.root())).collect();

        let mut policies = Vec::new();
        let mut by_name = HashMap::<String, &Object>::new();
        for (object, outcome) in written.into_iter().zip(outcomes) {
            match outcome {
                Err(faults) => errors.extend(faults.iter().map(|fault| problem(object, fault))),
                Ok(policy) => {
                    if let Some(earlier) = by_name.insert(policy.name().to_owned(), object) {
                        errors.push(defined_again(policy.name(), object, earlier));
                    }
                    policies.push((policy, object.clone()));
                }
            }
        }
        Self { policies, errors, warnings }
    }

    /// The kinds that the policies judge.
    pub fn kinds(&self) -> impl Iterator<Item = Kind<'static>> {
        self.policies.iter().flat_map(|(policy, _)| policy.kinds())
    }

    /// Holds each policy to the schemas of its kinds, and gives it their `/scale` routes.
    pub fn against(self, kinds: &Kinds) -> Loaded {
        let mut loaded = Loaded { policies: Vec::new(), errors: self.errors, warnings: self.warnings };
        let routes = kinds.scale_routes();
        for (policy, object) in self.policies {
            loaded.warnings.extend(policy.warnings(kinds).iter().map(|warning| problem(&object, warning)));
            loaded.policies.push(policy.with_scale_routes(&routes));
        }
        loaded
    }
}

fn problem(policy: &Object, violation: &Violation) -> Problem {
    policy.problem(&violation.field, violation.to_string())
}

fn defined_again(name: &str, again: &Object, earlier: &Object) -> Problem {
    let field = Path::of_fields("metadata.name");
    let (file, line) = (&earlier.source().name, earlier.position(&field).line);
    again.problem(&field, format!("there is a policy named {name} already, at {file}:{line}"))
}

fn holds_policy(file: &PathBuf, objects: &[Object]) -> bool {
    let mut in_file = objects.iter().filter(|object| object.source().path.as_ref() == Some(file));
    in_file.any(|object| is_meant_as_policy(object) || object.kind() == TEST_KIND)
}

/// A policy with a slip in its `kind` or `apiVersion` must be refused, not passed over.
fn is_meant_as_policy(object: &Object) -> bool {
    let kind = object.kind();
    let has_rules = object.root().descend(&["spec", "rules"]).is_some();
    let is_near = || names::nearest(&kind.name, [&*policy::KIND.name]).is_some();
    kind.name == policy::KIND.name || has_rules && (kind.group == policy::KIND.group || is_near())
}
