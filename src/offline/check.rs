//! The webhook's verdict on manifests.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use super::connection::Connection;
use super::exclude::Exclusions;
use super::judge::{Change, Judge, Outcome};
use super::kubernetes::KubernetesArgs;
use super::old_objects::{OldArgs, OldObjects};
use super::reader::Reader;
use super::setup::{Rules, Setup};
use super::stored_policies::StoredArgs;
use super::{definitions, notices};
use crate::apiserver::Submission;
use crate::engine::User;
use crate::kinds::{DEFAULT_NAMESPACE, Kinds, Scopes};
use crate::lookups;
use crate::manifest::{Manifests, MetadataTypes, Object, Problem};
use crate::packs::Pack;
use crate::report::{Judged, Notes, Skipped};
use crate::rule_sources::EngineArgs;

/// What is judged, and against what.
#[derive(Debug, clap::Args)]
#[group(skip)]
#[command(group = clap::ArgGroup::new("old_objects").args(["old", "base", "cluster"]).multiple(true))]
#[command(mut_arg("cluster_policies", |arg| arg.requires("cluster")))]
#[command(mut_arg("registration", |arg| arg.requires("cluster")))]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    old: OldArgs,

    /// Report only the objects that differ from their old ones
    #[arg(long, requires = "old_objects")]
    changed_only: bool,

    /// Judge an old object that no manifest pairs with as a deletion
    #[arg(long, requires = "old_files")]
    deletions: bool,

    /// Do not read the files that match this glob, which is written as in a .gitignore; repeatable
    #[arg(long, value_name = "GLOB")]
    exclude: Vec<String>,

    /// The other objects that exist in the cluster; repeatable
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,

    /// CustomResourceDefinitions, for the schemas and defaults of custom kinds; repeatable
    #[arg(long, value_name = "PATH")]
    crds: Vec<PathBuf>,

    /// Look objects up in a cluster; without --old or --base, the stored ones too
    #[arg(long)]
    cluster: bool,

    /// Judge each object as its deletion
    #[arg(long, conflicts_with_all = ["old", "base", "kubernetes", "changed_only"])]
    delete: bool,

    /// The name of the user who applies the manifests
    #[arg(long, value_name = "NAME")]
    user: Option<String>,

    /// The namespace of objects that name none
    #[arg(short, long, default_value = DEFAULT_NAMESPACE)]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    namespace: String,

    #[command(flatten)]
    kubernetes: KubernetesArgs,

    #[command(flatten)]
    pub engine: EngineArgs,

    #[command(flatten)]
    lookups: lookups::Args,

    #[command(flatten)]
    stored: StoredArgs,
}

impl Args {
    /// Every path that is read.
    pub fn all_paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.paths, &self.old.old, &self.with, &self.crds, &self.engine.policies].into_iter().flatten()
    }
}

/// The verdicts on the objects that have rules, in the order of the files, and then on the deletions. It fails only
/// for a bad option; all else is told to `notes`.
pub fn run(args: &Args, notes: &mut Notes) -> Result<Vec<Judged>, Problem> {
    let packs: Vec<&Pack> = args.engine.packs().collect();
    let exclusions = Exclusions::new(&args.exclude, args.paths.iter().chain(&args.old.old))?;
    let types = if args.kubernetes.is_on() { MetadataTypes::Unchecked } else { MetadataTypes::Checked };
    let reader = Reader { packs: &packs, exclusions: &exclusions, types };
    let (given, patches) = reader.read(&args.paths);
    let reader_of_all =
        Reader { exclusions: &Exclusions::default(), types: MetadataTypes::Checked, ..reader };
    let (with, _) = reader_of_all.read(&args.with);
    // What a file that could not be read would have held is unknown, not absent.
    let is_complete = !args.with.is_empty() && with.errors.is_empty() && !args.cluster;
    notes.errors.extend(given.errors.iter().cloned().chain(with.errors));
    notes.warnings.extend(given.warnings.iter().cloned());
    let existing: Vec<&Object> = with.objects.iter().chain(&given.objects).collect();
    let definitions = definitions::read(&args.crds, existing.iter().copied(), notes);
    let configuring: Vec<&Object> = definitions.iter().chain(existing.iter().copied()).collect();

    let connection = connect(args, notes);
    let mut kinds = Kinds::with_definitions(configuring.iter().map(|object| &object.document));
    let given_kinds = given.objects.iter().map(Object::kind);
    if let Some(connection) = &connection
        && args.kubernetes.is_on()
    {
        connection.discover(given_kinds.clone().map(|kind| kind.to_static()).collect(), &mut kinds);
    }
    let scopes = Scopes { kinds: &kinds, default_namespace: &args.namespace };
    let server = args.kubernetes.server(&configuring, scopes, is_complete, connection.as_ref());
    let setup = Setup {
        args: &args.engine,
        stored: &args.stored,
        cluster: connection.as_ref(),
        server: server.as_ref(),
    };
    let Rules { engine, registration, .. } = setup.load(given_kinds, &mut kinds, notes);
    if let Some(registration) = &registration {
        existing.iter().for_each(|object| registration.assume(object.root()));
    }

    let scopes = Scopes { kinds: &kinds, default_namespace: &args.namespace };
    let old_objects = OldObjects::read(&args.old, &args.paths, &reader, scopes, notes);
    let deleted = match &old_objects {
        Some(old_objects) if args.deletions => deleted(old_objects, &given, &reader, scopes, notes),
        _ => Vec::new(),
    };
    let judge = Judge {
        engine: &engine,
        server: server.as_ref(),
        scopes,
        user: User { name: args.user.as_deref().unwrap_or_default(), info: None },
        pairing: old_objects.as_ref().map(|old_objects| old_objects.pairing(scopes)),
        registration: registration.as_ref(),
        is_changed_only: args.changed_only,
    };
    let (judged, skipped): (Vec<&Object>, Vec<&Object>) =
        given.objects.iter().partition(|object| judge.has_rules(object));
    let deletions = deleted.iter().filter(|old| engine.knows(&old.kind())).map(Change::Delete);
    let change = if args.delete { Change::Delete } else { Change::Apply };
    let changes: Vec<Change<'_>> = judged.iter().copied().map(change).chain(deletions).collect();
    let remaining = if args.delete { &existing[..with.objects.len()] } else { &existing };
    let inventory = scopes.inventory(remaining.iter().map(|object| &object.document), is_complete);
    let outcomes = judge.all(&changes, inventory.seen_through(Submission::as_stored), connection.as_ref());
    let results = results(outcomes, notes);

    let untouched = match &old_objects {
        Some(old_objects) if args.changed_only => old_objects.untouched_files(&given),
        _ => HashSet::new(),
    };
    let is_news = |warning: &Problem| warning.file.as_ref().is_none_or(|file| !untouched.contains(file));
    notes.warnings.retain(is_news);
    notes.warnings.extend(notices::duplicates(&given.objects, scopes, &untouched));
    match &server {
        Some(server) => {
            notes.errors.extend(server.errors());
            let touched = given.objects.iter().filter(|object| !untouched.contains(&object.source().name));
            notes.warnings.extend(definitions::missing(touched, &kinds));
        }
        None => notes.warnings.extend(notices::nameless(&judged).filter(is_news)),
    }
    notes.warnings.extend(notices::near_misses(&skipped, &engine, &packs).into_iter().filter(is_news));
    if changes.is_empty() && notes.errors.is_empty() {
        notes.warnings.push(notices::nothing_judged(&skipped, patches.len(), given.others.len()));
    }
    notes.skipped.extend(skipped.into_iter().chain(&patches).map(Skipped::object));
    notes.skipped.extend(given.others.iter().map(|other| Skipped::document(other.source.name.clone())));
    Ok(results)
}

/// The cluster of `--cluster`, if it answers.
fn connect<'a>(args: &'a Args, notes: &mut Notes) -> Option<Connection<'a>> {
    if !args.cluster {
        return None;
    }
    match Connection::open(&args.lookups) {
        Ok(connection) => Some(connection),
        Err(error) => {
            notes.errors.push(error);
            None
        }
    }
}

/// The old objects that no manifest pairs with. A path that has gone whole is then no error.
fn deleted(
    old_objects: &OldObjects,
    given: &Manifests,
    reader: &Reader<'_>,
    scopes: Scopes<'_>,
    notes: &mut Notes,
) -> Vec<Object> {
    let is_of_deleted_path =
        |error: &Problem| error.file.as_deref().is_some_and(|file| old_objects.had(Path::new(file)));
    notes.errors.retain(|error| !is_of_deleted_path(error));
    if !given.errors.iter().all(is_of_deleted_path) {
        let why =
            "deletions were not judged, as what could not be read may hold the objects that seem to be gone";
        notes.warnings.push(Problem::new(why));
        return Vec::new();
    }
    old_objects.deleted(&given.objects, reader, scopes)
}

fn results(outcomes: Vec<Outcome>, notes: &mut Notes) -> Vec<Judged> {
    let mut results = Vec::with_capacity(outcomes.len());
    for outcome in outcomes {
        match outcome {
            Outcome::Judged(result) => results.push(*result),
            Outcome::Unchanged => notes.unchanged += 1,
            Outcome::LeftOut(skipped) => notes.skipped.push(skipped),
            Outcome::Failed(error) => notes.errors.push(error),
        }
    }
    results
}
