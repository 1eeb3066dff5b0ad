//! `--cluster-policies`: the policies and exceptions that a cluster stores.

use std::sync::Arc;

use super::connection::Connection;
use crate::cluster::Detail;
use crate::engine::{Exception, Kind};
use crate::field::Violation;
use crate::field::text::Quoted;
use crate::json::{Document, Value};
use crate::manifest::Problem;
use crate::policy::{self, Policy, exception};
use crate::report::Notes;

/// Whether a cluster's own rules are used.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct StoredArgs {
    /// Also use the policies and exceptions that the cluster stores, and leave out what its registration leaves out
    #[arg(long, help_heading = "Cluster")]
    pub cluster_policies: bool,

    /// Leave out what this ValidatingWebhookConfiguration leaves out [default: fieldgate's, with --cluster-policies]
    #[arg(long, value_name = "NAME", help_heading = "Cluster")]
    pub registration: Option<String>,
}

/// A valid policy, and the object that it was compiled from.
pub struct StoredPolicy {
    pub policy: Policy,
    pub object: Arc<Document>,
}

/// The stored policies, but for those with the name of one that is `given`, which stands in for them.
pub fn policies(connection: &Connection<'_>, given: &[&str], notes: &mut Notes) -> Vec<StoredPolicy> {
    let compiled = compile_all(connection, &policy::KIND, given, Policy::compile, notes);
    compiled.into_iter().map(|(policy, object)| StoredPolicy { policy, object }).collect()
}

/// The stored exceptions, likewise.
pub fn exceptions(connection: &Connection<'_>, given: &[&str], notes: &mut Notes) -> Vec<Arc<Exception>> {
    let compiled = compile_all(connection, &exception::KIND, given, exception::compile, notes);
    compiled.into_iter().map(|(exception, _)| Arc::new(exception)).collect()
}

/// Says how many stored policies are not among those `given`. A user who may not list them is told nothing.
pub fn unused(connection: &Connection<'_>, given: &[&str]) -> Option<Problem> {
    let stored = connection.list_as(Detail::Metadata, &policy::KIND).ok()?;
    let unused = match stored.iter().filter(|object| !given.contains(&name(object))).count() {
        0 => return None,
        1 => "1 policy that was".to_owned(),
        count => format!("{count} policies that were"),
    };
    Some(Problem::new(format!("the cluster stores {unused} not used; add --cluster-policies")))
}

/// As in the server, one that is invalid does not keep the others out of force.
fn compile_all<T>(
    connection: &Connection<'_>,
    kind: &Kind<'_>,
    given: &[&str],
    compile: fn(Value<'_>) -> Result<T, Vec<Violation>>,
    notes: &mut Notes,
) -> Vec<(T, Arc<Document>)> {
    let stored = connection.list(kind).unwrap_or_else(|error| {
        notes.errors.push(Problem::new(error));
        Vec::new()
    });
    let mut compiled = Vec::new();
    for object in stored.into_iter().filter(|object| !given.contains(&name(object))) {
        match compile(object.root()) {
            Ok(valid) => compiled.push((valid, object)),
            Err(faults) => {
                let subject = format!("the stored {} {} was not used", kind.name, Quoted(name(&object)));
                notes.warnings.extend(faults.iter().map(|fault| Problem::new(format!("{subject}: {fault}"))));
            }
        }
    }
    compiled
}

fn name(object: &Document) -> &str {
    object.root().text_at(&["metadata", "name"])
}
