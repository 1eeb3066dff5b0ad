//! Policies from files, with the file and line of whatever is wrong.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use rayon::prelude::*;

use crate::engine::{Kind, Validator};
use crate::field::{Path, Violation, names};
use crate::manifest::{self, Manifests, Object, Problem};
use crate::policy::{self, Policy, Schemas};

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

/// Loads the policies in files and folders. A folder may hold other things too, but a file that is named must
/// hold a policy.
pub fn load(paths: &[PathBuf], schemas: &Schemas) -> Loaded {
    let mut manifests = manifest::read(paths);
    if manifests.errors.is_empty() {
        let holds_policy = |path: &PathBuf| {
            let is_there = |object: &&Object| object.source().path.as_ref() == Some(path);
            manifests
                .objects
                .iter()
                .filter(is_there)
                .any(|it| is_meant_as_policy(it) || it.kind() == TEST_KIND)
        };
        let empty = paths.iter().filter(|path| path.is_file() && !holds_policy(path));
        let errors =
            empty.map(|path| Problem::in_file(path.to_string_lossy(), "holds no FieldPolicy")).collect();
        manifests.errors = errors;
    }
    compile(manifests, schemas)
}

/// Compiles the policies among what has been read.
pub fn compile(manifests: Manifests, schemas: &Schemas) -> Loaded {
    let Manifests { objects, others, errors, warnings } = manifests;
    let mut loaded = Loaded { policies: Vec::new(), errors, warnings };
    let routes = [policy::built_in_scale_routes(), schemas.scale_routes()].concat();
    let documents = objects.iter().chain(others.iter().filter_map(|other| other.content.as_ref()));
    let written: Vec<&Object> = documents.filter(|object| is_meant_as_policy(object)).collect();
    let compiled: Vec<_> = written.par_iter().map(|object| Policy::compile(object.root())).collect();

    let mut by_name = HashMap::<String, &Object>::new();
    for (object, compiled) in written.into_iter().zip(compiled) {
        let problem = |violation: &Violation| object.problem(&violation.field, violation.to_string());
        let Ok(policy) = compiled.map_err(|faults| loaded.errors.extend(faults.iter().map(problem))) else {
            continue;
        };
        if let Some(earlier) = by_name.insert(policy.name().to_owned(), object) {
            let name = Path::of_fields("metadata.name");
            let (file, line) = (&earlier.source().name, earlier.position(&name).line);
            let message = format!("there is a policy named {} already, at {file}:{line}", policy.name());
            loaded.errors.push(object.problem(&name, message));
        }
        loaded.warnings.extend(policy.warnings(schemas).iter().map(problem));
        loaded.policies.push(policy.with_scale_routes(&routes));
    }
    loaded
}

/// A policy with a slip in its `kind` or `apiVersion` must be refused, not passed over.
fn is_meant_as_policy(object: &Object) -> bool {
    let kind = object.kind();
    let has_rules = object.root().descend(&["spec", "rules"]).is_some();
    let is_near = || names::nearest(&kind.name, [&*policy::KIND.name]).is_some();
    kind.name == policy::KIND.name || has_rules && (kind.group == policy::KIND.group || is_near())
}
