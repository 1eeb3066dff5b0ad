//! Policies and exceptions from files and the library, with the file and line of whatever is wrong.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::SystemTime;

use rayon::prelude::*;

use crate::engine::{Exception, Kind, Validator};
use crate::field::{Path, Violation, names};
use crate::kinds::Kinds;
use crate::manifest::{self, Manifests, Object, Problem, Source};
use crate::policy::{self, Policy, exception, library};

/// The kind of a file of examples for `fieldgate test`, which may lie beside its policy.
pub const TEST_KIND: Kind<'static> = Kind::new("fieldgate.dev", "v1alpha1", "FieldPolicyTest");

/// The policies in some files. If there is any error, the set is incomplete and must not be used.
#[derive(Default)]
pub struct Loaded {
    /// The valid policies, in the order of the files.
    pub policies: Vec<Policy>,
    /// The valid exceptions, likewise.
    pub exceptions: Vec<Arc<Exception>>,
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

/// Loads the policies that `library` names, and those in files and folders.
pub fn load(paths: &[PathBuf], library: &[String], kinds: &Kinds) -> Loaded {
    Compiled::read(paths, library).against(kinds)
}

/// Policies that are not yet held to the schemas of their kinds, which may have to be asked for first.
pub struct Compiled {
    /// Each with the place where it is written.
    policies: Vec<(Policy, Object)>,
    exceptions: Vec<Arc<Exception>>,
    errors: Vec<Problem>,
    warnings: Vec<Problem>,
}

impl Compiled {
    /// The policies that `names` picks from the library, and those in files and folders. A folder may hold other
    /// things too, but a file that is named must hold a policy or an exception.
    pub fn read(paths: &[PathBuf], names: &[String]) -> Self {
        let mut manifests = manifest::read(paths);
        if manifests.errors.is_empty() {
            for path in paths {
                if path.is_file() && !holds_policy(path, &manifests.objects) {
                    manifests.errors.push(Problem::in_file(path.to_string_lossy(), "holds no FieldPolicy"));
                }
            }
        }
        let picked = library::ALL.iter().filter(|entry| names.iter().any(|name| name == entry.name));
        let built_in = picked
            .map(|entry| manifest::parse(&Source::new(&format!("library/{}", entry.name), entry.policy())));
        Self::of(built_in.chain([manifests]).collect())
    }

    /// The policies among what has been read.
    pub fn of(manifests: Manifests) -> Self {
        let Manifests { objects, others, mut errors, warnings } = manifests;
        let documents = objects.iter().chain(others.iter().filter_map(|other| other.content.as_ref()));
        let (excepting, written): (Vec<&Object>, Vec<&Object>) = documents
            .filter(|object| is_meant_to_load(object))
            .partition(|object| is_meant_as_exception(object));
        let outcomes: Vec<_> = written.par_iter().map(|object| Policy::compile(object.root())).collect();

        let mut policies = Vec::new();
        let mut by_name = HashMap::<String, &Object>::new();
        for (object, outcome) in written.into_iter().zip(outcomes) {
            match outcome {
                Err(faults) => errors.extend(faults.iter().map(|fault| problem(object, fault))),
                Ok(policy) => {
                    if let Some(earlier) = by_name.insert(policy.name().to_owned(), object) {
                        errors.push(defined_again("a policy", policy.name(), object, earlier));
                    }
                    policies.push((policy, object.clone()));
                }
            }
        }
        let mut compiled = Self { policies, exceptions: Vec::new(), errors, warnings };
        compiled.add_exceptions(&excepting);
        compiled
    }

    fn add_exceptions(&mut self, written: &[&Object]) {
        let mut by_name = HashMap::<String, &Object>::new();
        for &object in written {
            match exception::compile(object.root()) {
                Err(faults) => self.errors.extend(faults.iter().map(|fault| problem(object, fault))),
                Ok(valid) => {
                    if let Some(earlier) = by_name.insert(valid.name.clone(), object) {
                        self.errors.push(defined_again("an exception", &valid.name, object, earlier));
                    }
                    let warnings = exception::warnings(&valid, SystemTime::now());
                    self.warnings.extend(warnings.iter().map(|warning| problem(object, warning)));
                    self.exceptions.push(Arc::new(valid));
                }
            }
        }
    }

    /// The names of the policies.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.policies.iter().map(|(policy, _)| policy.name())
    }

    /// The kinds that the policies judge.
    pub fn kinds(&self) -> impl Iterator<Item = Kind<'static>> {
        self.policies.iter().flat_map(|(policy, _)| policy.kinds())
    }

    /// Holds each policy to the schemas of its kinds, and gives it their `/scale` routes.
    pub fn against(self, kinds: &Kinds) -> Loaded {
        let Self { policies, exceptions, errors, warnings } = self;
        let mut loaded = Loaded { policies: Vec::new(), exceptions, errors, warnings };
        let routes = kinds.scale_routes();
        for (policy, object) in policies {
            loaded.warnings.extend(policy.warnings(kinds).iter().map(|warning| problem(&object, warning)));
            loaded.policies.push(policy.with_scale_routes(&routes));
        }
        loaded
    }
}

fn problem(policy: &Object, violation: &Violation) -> Problem {
    policy.problem(&violation.field, violation.to_string())
}

fn defined_again(noun: &str, name: &str, again: &Object, earlier: &Object) -> Problem {
    let field = Path::of_fields("metadata.name");
    let (file, line) = (&earlier.source().name, earlier.position(&field).line);
    again.problem(&field, format!("there is {noun} named {name} already, at {file}:{line}"))
}

fn holds_policy(file: &PathBuf, objects: &[Object]) -> bool {
    let mut in_file = objects.iter().filter(|object| object.source().path.as_ref() == Some(file));
    in_file.any(|object| is_meant_to_load(object) || object.kind() == TEST_KIND)
}

/// A policy or an exception with a slip in its `kind` or `apiVersion` must be refused, not passed over.
fn is_meant_to_load(object: &Object) -> bool {
    let kind = object.kind();
    let known = [policy::KIND.name, exception::KIND.name];
    let has_rules = object.root().descend(&["spec", "rules"]).is_some();
    let is_near = || names::nearest(&kind.name, known.iter().map(|name| &**name)).is_some();
    known.contains(&kind.name) || has_rules && (kind.group == policy::KIND.group || is_near())
}

/// Tells the two kinds apart.
fn is_meant_as_exception(object: &Object) -> bool {
    let name = object.kind().name;
    name == exception::KIND.name
        || name != policy::KIND.name && object.root().descend(&["spec", "objects"]).is_some()
}
