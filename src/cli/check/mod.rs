//! `fieldgate check`: the webhook's verdict on files.

mod inputs;
pub(super) mod live;
mod notices;
mod stored;

use std::path::PathBuf;

use rayon::prelude::*;

pub(super) use inputs::read_inputs;
use live::Live;
pub(super) use notices::served_kinds;
use stored::Stored;

use super::engine_args::EngineArgs;
use super::{Exit, Outcome, print};
use crate::cluster;
use crate::engine::{Engine, Facts, MAX_DEPTH, Request, User, Verdict, builtin};
use crate::field::Path;
use crate::json::{Document, Value};
use crate::manifest::{self, Object, Problem, Scopes};
use crate::packs::Pack;
use crate::policy::Schemas;
use crate::policy_files;
use crate::report::{Format, Judged, Notes, Report, Skipped};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    /// The stored objects: a manifest that pairs with one is an update; repeatable
    #[arg(long, value_name = "PATH")]
    old: Vec<PathBuf>,

    /// Take the stored objects from the same paths at this git revision
    #[arg(long, value_name = "REV", conflicts_with = "old")]
    base: Option<String>,

    /// The other objects that exist in the cluster; repeatable
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,

    /// Look objects up in a cluster; without --old or --base, the stored ones too
    #[arg(long)]
    cluster: bool,

    /// The name of the user who applies the manifests
    #[arg(long, value_name = "NAME")]
    user: Option<String>,

    /// The namespace of objects that name none
    #[arg(short, long, default_value = manifest::DEFAULT_NAMESPACE)]
    #[arg(value_parser = clap::builder::NonEmptyStringValueParser::new())]
    namespace: String,

    /// The format of the report
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,

    #[command(flatten)]
    engine: EngineArgs,

    #[command(flatten)]
    connection: cluster::Args,
}

pub fn run(args: Args) -> Outcome {
    let all_paths = [&args.paths, &args.old, &args.with, &args.engine.policies].into_iter().flatten();
    if all_paths.filter(|path| path.as_os_str() == "-").count() > 1 {
        return Err("standard input (-) can be read only once".into());
    }
    let mut notes = Notes::default();
    let results = judge(&args, &mut notes);
    let mut report = new_report(args.output, &args.engine);
    print(|out| report.add(out, &results))?;
    finish(report, &notes)
}

fn judge(args: &Args, notes: &mut Notes) -> Vec<Judged> {
    let packs: Vec<&Pack> = args.engine.packs().collect();
    let (given, with) = (read_inputs(&args.paths, &packs), read_inputs(&args.with, &packs));
    // What a file that could not be read would have held is unknown, not absent.
    let is_complete = !args.with.is_empty() && with.errors.is_empty() && !args.cluster;
    notes.errors.extend(given.errors.into_iter().chain(with.errors));
    notes.warnings.extend(given.warnings);
    let existing = || with.objects.iter().chain(&given.objects);

    let mut schemas = Schemas::default();
    existing().for_each(|object| schemas.insert(object.document.clone()));
    let engine = load_engine(&args.engine, &schemas, notes);
    let (judged, skipped): (Vec<&Object>, _) = given.objects.iter().partition(|it| engine.knows(&it.kind()));
    let stored = Stored::read(args, &packs, notes);

    let mut scopes = Scopes::new(&args.namespace, existing());
    let live = args.cluster.then(|| Live::connect(&args.connection));
    let live = live.and_then(|live| live.map_err(|error| notes.errors.push(error)).ok());
    if let Some(live) = &live {
        live.discover(&judged, &mut scopes, &mut schemas);
    }
    let inventory = scopes.inventory(existing(), is_complete);
    let user = User { name: args.user.as_deref().unwrap_or_default(), info: None };
    let submitter = Submitter { scopes: &scopes, schemas: &schemas, user };
    let pairing = stored.as_ref().map(|stored| stored.pairing(&scopes));
    let outcomes: Vec<Result<Judged, Problem>> = match live {
        Some(live) => live.judge(&engine, inventory, &submitter, pairing.as_ref(), &judged),
        None => {
            let judge = |object: &&Object| {
                let submission = submitter.submit(object, pairing.as_ref().and_then(|it| it.old(object)));
                submission.outcome(&engine.judge_offline(&submission.request(), &Facts::new(&inventory)))
            };
            judged.par_iter().map(judge).collect()
        }
    };
    let results =
        outcomes.into_iter().filter_map(|outcome| outcome.map_err(|it| notes.errors.push(it)).ok()).collect();

    notes.warnings.extend(notices::duplicates(&given.objects, &scopes));
    notes.warnings.extend(notices::nameless(&judged));
    notes.warnings.extend(notices::near_misses(&skipped, &engine, &packs));
    if judged.is_empty() && notes.errors.is_empty() {
        notes.warnings.push(notices::nothing_judged(&skipped, given.others.len()));
    }
    notes.skipped.extend(skipped.into_iter().map(Skipped::object));
    notes.skipped.extend(given.others.iter().map(|other| Skipped::document(other.source.name.clone())));
    results
}

/// Makes requests of manifests, as kubectl and the API server do between them.
struct Submitter<'a> {
    scopes: &'a Scopes,
    schemas: &'a Schemas,
    user: User<'a>,
}

/// A manifest and its stored object, each with the form in which a webhook would see it, if that differs.
struct Submission<'a> {
    manifest: &'a Object,
    submitted: Option<Document>,
    old: Option<(Value<'a>, Option<Document>)>,
    namespace: &'a str,
    user: User<'a>,
}

impl Submitter<'_> {
    fn submit<'a>(&'a self, manifest: &'a Object, old: Option<Value<'a>>) -> Submission<'a> {
        let namespace = self.scopes.identity(manifest.root()).namespace;
        let complete = |object: Value<'_>, stored| {
            let submitted = manifest::as_submitted(object, stored, namespace);
            self.schemas.with_defaults(submitted.as_ref().map_or(object, Document::root)).or(submitted)
        };
        let submitted = complete(manifest.root(), old);
        Submission {
            manifest,
            submitted,
            old: old.map(|old| (old, complete(old, None))),
            namespace,
            user: self.user,
        }
    }
}

impl Submission<'_> {
    fn request(&self) -> Request<'_> {
        let object = self.submitted.as_ref().map_or(self.manifest.root(), Document::root);
        let old = self.old.as_ref().map(|(old, completed)| completed.as_ref().map_or(*old, Document::root));
        Request { user: self.user, ..Request::write(object, old, self.namespace) }
    }

    /// An object that is too deep to read is bad input, and has no verdict.
    fn outcome(&self, verdict: &Verdict) -> Result<Judged, Problem> {
        let request = self.request();
        match verdict.causes.first().filter(|cause| cause.rule.id == builtin::LIMIT.id) {
            Some(limit) if request.object.nests_deeper_than(MAX_DEPTH) => {
                Err(self.manifest.problem(&Path::default(), &limit.violation.detail))
            }
            _ => Ok(Judged::new(&request, verdict, Some(self.manifest))),
        }
    }
}

/// The packs and policies that the options ask for. If a policy is wrong, none is used.
pub(super) fn load_engine(args: &EngineArgs, schemas: &Schemas, notes: &mut Notes) -> Engine {
    let loaded = policy_files::load(&args.policies, schemas);
    notes.warnings.extend(loaded.warnings.iter().cloned());
    if !loaded.errors.is_empty() {
        notes.errors.extend(loaded.errors);
        return args.engine(Vec::new());
    }
    let engine = args.engine(loaded.validators());
    notes.warnings.extend(args.idle_actions(&engine).into_iter().map(Problem::new));
    engine
}

pub(super) fn new_report(format: Format, args: &EngineArgs) -> Report {
    Report::new(format, args.packs().flat_map(Pack::rules).chain(builtin::RULES.iter().copied()))
}

/// Ends a report, and tells how the command came out.
pub(super) fn finish(mut report: Report, notes: &Notes) -> Outcome {
    // There is nowhere left to complain of a standard error that cannot be written.
    let _ = report.write_problems(&mut anstream::stderr().lock(), notes);
    print(|out| report.finish(out, notes))?;
    Ok(match report.summary().denied {
        _ if !notes.errors.is_empty() => Exit::Unusable,
        0 => Exit::Success,
        _ => Exit::Denied,
    })
}
