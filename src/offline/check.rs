//! The webhook's verdict on manifests.

use std::path::PathBuf;

use futures_util::{StreamExt, stream};
use rayon::prelude::*;

use super::connection::{self, CONCURRENCY, Connection};
use super::inputs::{read_inputs, read_inputs_with};
use super::kubernetes::KubernetesArgs;
use super::notices;
use super::old_objects::{OldArgs, OldObjects, Pairing};
use super::setup::load_engine;
use crate::apiserver::{Server, Submission, Write, is_recreated};
use crate::engine::{Engine, Facts, Inventory, MAX_DEPTH, Request, User, Verdict, builtin};
use crate::field::Path;
use crate::json::{Document, Value};
use crate::kinds::{DEFAULT_NAMESPACE, Kinds, Scopes};
use crate::lookups::{self, Sources};
use crate::manifest::{MetadataTypes, Object, Problem};
use crate::packs::Pack;
use crate::report::{Judged, Notes, Skipped};
use crate::rule_sources::EngineArgs;

/// What is judged, and against what.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Files, folders, or - for standard input
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    old: OldArgs,

    /// The other objects that exist in the cluster; repeatable
    #[arg(long, value_name = "PATH")]
    with: Vec<PathBuf>,

    /// Look objects up in a cluster; without --old or --base, the stored ones too
    #[arg(long)]
    cluster: bool,

    /// Judge each object as its deletion
    #[arg(long, conflicts_with_all = ["old", "base", "kubernetes"])]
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
}

impl Args {
    /// Every path that is read.
    pub fn all_paths(&self) -> impl Iterator<Item = &PathBuf> {
        [&self.paths, &self.old.old, &self.with, &self.engine.policies].into_iter().flatten()
    }
}

/// The verdicts on the objects that have rules, in the order of the files. All else is told to `notes`.
pub fn run(args: &Args, notes: &mut Notes) -> Vec<Judged> {
    let packs: Vec<&Pack> = args.engine.packs().collect();
    let types = if args.kubernetes.is_on() { MetadataTypes::Unchecked } else { MetadataTypes::Checked };
    let (given, with) = (read_inputs_with(&args.paths, &packs, types), read_inputs(&args.with, &packs));
    // What a file that could not be read would have held is unknown, not absent.
    let is_complete = !args.with.is_empty() && with.errors.is_empty() && !args.cluster;
    notes.errors.extend(given.errors.into_iter().chain(with.errors));
    notes.warnings.extend(given.warnings);
    let existing: Vec<&Object> = with.objects.iter().chain(&given.objects).collect();
    let documents = || existing.iter().map(|object| &object.document);

    let connection = connect(args, notes);
    let mut kinds = Kinds::with_definitions(documents());
    let given_kinds = given.objects.iter().map(Object::kind);
    if let Some(connection) = &connection
        && args.kubernetes.is_on()
    {
        connection.discover(given_kinds.clone().map(|kind| kind.to_static()).collect(), &mut kinds);
    }
    let scopes = Scopes { kinds: &kinds, default_namespace: &args.namespace };
    let server = args.kubernetes.server(&existing, scopes, is_complete, connection.as_ref());
    let engine =
        load_engine(&args.engine, given_kinds, connection.as_ref(), server.as_ref(), &mut kinds, notes);
    let is_judged_by_server = |object: &Object| {
        object.is_manifest() && server.as_ref().is_some_and(|server| server.judges(object.root()))
    };
    let (judged, skipped): (Vec<&Object>, Vec<&Object>) =
        given.objects.iter().partition(|object| engine.knows(&object.kind()) || is_judged_by_server(object));

    let scopes = Scopes { kinds: &kinds, default_namespace: &args.namespace };
    let old_objects = OldObjects::read(&args.old, &args.paths, &packs, scopes, types, notes);
    let check = Check {
        engine: &engine,
        server: server.as_ref(),
        scopes,
        user: User { name: args.user.as_deref().unwrap_or_default(), info: None },
        deletes: args.delete,
        pairing: old_objects.as_ref().map(|old_objects| old_objects.pairing(scopes)),
    };
    let remaining = if args.delete { &existing[..with.objects.len()] } else { &existing };
    let inventory = scopes.inventory(remaining.iter().map(|object| &object.document), is_complete);
    let outcomes = match &connection {
        Some(connection) => check.all_with_cluster(&judged, inventory, connection),
        None => judged.par_iter().map(|manifest| check.without_cluster(manifest, &inventory)).collect(),
    };
    let mut results = Vec::with_capacity(outcomes.len());
    for outcome in outcomes {
        match outcome {
            Ok(result) => results.push(result),
            Err(error) => notes.errors.push(error),
        }
    }

    notes.warnings.extend(notices::duplicates(&given.objects, scopes));
    match &server {
        Some(server) => notes.errors.extend(server.errors()),
        None => notes.warnings.extend(notices::nameless(&judged)),
    }
    notes.warnings.extend(notices::near_misses(&skipped, &engine, &packs));
    if judged.is_empty() && notes.errors.is_empty() {
        notes.warnings.push(notices::nothing_judged(&skipped, given.others.len()));
    }
    notes.skipped.extend(skipped.into_iter().map(Skipped::object));
    notes.skipped.extend(given.others.iter().map(|other| Skipped::document(other.source.name.clone())));
    results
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

/// What is the same for every manifest.
struct Check<'a> {
    engine: &'a Engine,
    server: Option<&'a Server>,
    scopes: Scopes<'a>,
    user: User<'a>,
    deletes: bool,
    /// Without one, the old objects are those of the cluster, if there is a cluster.
    pairing: Option<Pairing<'a>>,
}

impl Check<'_> {
    fn without_cluster(&self, manifest: &Object, inventory: &Inventory) -> Result<Judged, Problem> {
        let old = self.pairing.as_ref().and_then(|pairing| pairing.old(manifest));
        let old = self.unless_recreated(manifest, old);
        if !self.needs_defaults(manifest, old.is_some()) {
            let request =
                Request::write(manifest.root(), old, self.scopes.identity(manifest.root()).namespace);
            return judged(manifest, &request, &self.server_verdict(manifest, old, &request));
        }
        let submission = Submission::new(self.scopes, manifest.root(), old);
        let verdict = self.engine.judge_offline(&self.request(&submission), &Facts::new(inventory));
        self.result(manifest, old, &submission, verdict)
    }

    fn all_with_cluster(
        &self,
        manifests: &[&Object],
        inventory: Inventory,
        connection: &Connection<'_>,
    ) -> Vec<Result<Judged, Problem>> {
        let sources = connection.sources(Some(inventory));
        let outcomes =
            stream::iter(manifests).map(|manifest| self.with_cluster(manifest, &sources, connection));
        connection.runtime.block_on(outcomes.buffered(CONCURRENCY).collect())
    }

    async fn with_cluster(
        &self,
        manifest: &Object,
        sources: &Sources,
        connection: &Connection<'_>,
    ) -> Result<Judged, Problem> {
        let live;
        let old = match &self.pairing {
            Some(pairing) => pairing.old(manifest),
            None => {
                let found =
                    connection.live_object(&manifest.kind(), self.scopes.identity(manifest.root())).await;
                live = found.map_err(|error| manifest.problem(&Path::default(), error.to_string()))?;
                live.as_ref().map(Document::root)
            }
        };
        let old = self.unless_recreated(manifest, old);
        let submission = match old {
            Some(stored) if self.deletes => Submission::of_stored(stored),
            _ => Submission::new(self.scopes, manifest.root(), old),
        };
        let verdict = connection::verdict(sources, self.engine, &self.request(&submission)).await;
        self.result(manifest, old, &submission, verdict)
    }

    /// The old object, unless the API server would find it gone.
    fn unless_recreated<'a>(&self, manifest: &Object, old: Option<Value<'a>>) -> Option<Value<'a>> {
        if self.server.is_some() && is_recreated(manifest.root()) { None } else { old }
    }

    /// Finding an object's defaults costs more than the rules about built-in kinds do, and they seldom need them.
    fn needs_defaults(&self, manifest: &Object, is_update: bool) -> bool {
        let kind = manifest.kind();
        self.engine.knows(&kind) || self.server.is_none_or(|server| server.reads_defaults(&kind, is_update))
    }

    fn request<'a>(&'a self, submission: &'a Submission<'_>) -> Request<'a> {
        let write = Request { user: self.user, ..submission.request() };
        if self.deletes { write.into_deletion() } else { write }
    }

    /// The API server's verdict, if it is asked for.
    fn server_verdict(
        &self,
        manifest: &Object,
        old_manifest: Option<Value<'_>>,
        request: &Request<'_>,
    ) -> Verdict {
        match self.server {
            Some(server) if manifest.is_manifest() => {
                let write =
                    Write { request, manifest: manifest.root(), old_manifest, kinds: self.scopes.kinds };
                self.engine.settings().weigh_unexcused(server.check(&write))
            }
            _ => Verdict::default(),
        }
    }

    /// The result of the API server's verdict and then the engine's.
    fn result(
        &self,
        manifest: &Object,
        old: Option<Value<'_>>,
        submission: &Submission<'_>,
        of_engine: Verdict,
    ) -> Result<Judged, Problem> {
        let request = self.request(submission);
        let mut verdict = self.server_verdict(manifest, old, &request);
        verdict.merge(of_engine);
        judged(manifest, &request, &submission.in_terms_of_manifest(verdict))
    }
}

/// An object that is too deep to read is bad input, and has no verdict.
fn judged(manifest: &Object, request: &Request<'_>, verdict: &Verdict) -> Result<Judged, Problem> {
    if let Some(cause) = verdict.causes.first()
        && cause.rule.id == builtin::LIMIT.id
        && request.object.nests_deeper_than(MAX_DEPTH)
    {
        return Err(manifest.problem(&Path::default(), &cause.violation.detail));
    }
    Ok(Judged::new(request, verdict, Some(manifest)))
}
