//! The webhook's verdict on the objects that a cluster already stores.

use std::io;
use std::pin::pin;
use std::sync::Arc;

use futures_util::{StreamExt, TryStreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};

use super::connection::{self, CONCURRENCY, Connection};
use super::notices::served_kinds;
use super::publish::{Publisher, Tally};
use super::setup::{Rules, Setup};
use super::stored_policies::StoredArgs;
use crate::apiserver::Submission;
use crate::cluster;
use crate::engine::{Kind, Request, Validator};
use crate::json::Document;
use crate::kinds::Kinds;
use crate::lookups::{self, Sources};
use crate::manifest::Problem;
use crate::report::{Judged, Notes, PolicyReports};
use crate::rule_sources::EngineArgs;

/// What is judged.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Judge only the objects of this namespace [default: all, and those outside namespaces]
    #[arg(short, long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    pub namespace: Option<String>,

    #[command(flatten)]
    pub engine: EngineArgs,

    #[command(flatten)]
    lookups: lookups::Args,

    #[command(flatten)]
    stored: StoredArgs,
}

/// Takes the verdicts on one page of objects.
pub type Output<'a> = dyn FnMut(&[Judged]) -> io::Result<()> + 'a;

/// A cluster that has answered, and the rules that its objects are held to.
pub struct Audit<'a> {
    args: &'a Args,
    connection: Connection<'a>,
    sources: Sources,
    rules: Rules,
}

/// Why a kind was not judged to its end.
enum Stop {
    /// It is not installed, or lies outside the namespace.
    OutOfScope,
    Cluster(cluster::Error),
    Output(io::Error),
}

impl<'a> Audit<'a> {
    /// `None` if the cluster cannot be reached. That and what is wrong with the rules is told to `notes`.
    pub fn open(args: &'a Args, notes: &mut Notes) -> Option<Self> {
        let connection = Connection::open(&args.lookups);
        let setup = Setup {
            args: &args.engine,
            stored: &args.stored,
            cluster: connection.as_ref().ok(),
            server: None,
        };
        let rules = setup.load([], &mut Kinds::default(), notes);
        match connection {
            Ok(connection) => Some(Self { args, sources: connection.sources(None), connection, rules }),
            Err(error) => {
                notes.errors.push(error);
                None
            }
        }
    }

    /// Judges every stored object that has rules, and returns the kinds that could not be judged to their end. It
    /// fails only if `output` does; all else is told to `notes`.
    pub fn run(&self, notes: &mut Notes, output: &mut Output<'_>) -> io::Result<Vec<Kind<'static>>> {
        let (mut installed_kinds, mut judged_objects, mut failed_kinds) = (0, 0, Vec::new());
        for kind in served_kinds(&self.rules.engine, &Vec::from_iter(self.args.engine.packs())) {
            match self.connection.runtime.block_on(self.kind(kind, output)) {
                Ok(judged) => {
                    installed_kinds += 1;
                    judged_objects += judged;
                }
                Err(Stop::Cluster(error)) if error.is_not_installed() => {}
                Err(Stop::Cluster(error)) => {
                    notes.errors.push(Problem::new(error.to_string()));
                    failed_kinds.push(kind.clone());
                }
                Err(Stop::OutOfScope) => {}
                Err(Stop::Output(error)) => return Err(error),
            }
        }
        if judged_objects == 0 && notes.errors.is_empty() {
            notes.warnings.push(self.nothing_judged(installed_kinds));
        }
        Ok(failed_kinds)
    }

    /// Keeps the reports of a run in the cluster. What only a look at every object can tell is left alone after a
    /// run in one namespace.
    pub fn publish(
        &self,
        reports: &PolicyReports,
        failed_kinds: &[Kind<'static>],
        notes: &mut Notes,
    ) -> Tally {
        let mut publisher = Publisher { cluster: &self.connection.cluster, reports, tally: Tally::default() };
        self.connection.runtime.block_on(async {
            publisher.write_reports(notes).await;
            if self.args.namespace.is_some() {
                return;
            }
            if failed_kinds.is_empty() {
                publisher.delete_stale_reports(notes).await;
            }
            for stored in &self.rules.stored_policies {
                let is_complete = !stored.policy.kinds().iter().any(|kind| failed_kinds.contains(kind));
                publisher.count_violators(stored.object.root(), is_complete, notes).await;
            }
        });
        publisher.tally
    }

    /// Judges and reports a page at a time, and counts the objects.
    async fn kind(&self, kind: &Kind<'static>, output: &mut Output<'_>) -> Result<usize, Stop> {
        let (cluster, namespace) = (&self.connection.cluster, self.args.namespace.as_deref());
        let resource = cluster.resource(kind).await.map_err(Stop::Cluster)?;
        resource.filter(|resource| resource.is_namespaced || namespace.is_none()).ok_or(Stop::OutOfScope)?;

        let (progress, mut judged) = (progress_bar(kind), 0);
        let mut pages = pin!(cluster.list(kind, namespace));
        while let Some(page) = pages.next().await {
            let page = page.map_err(Stop::Cluster)?;
            progress
                .set_length(progress.position() + page.objects.len() as u64 + page.remaining.unwrap_or(0));
            let results = stream::iter(&page.objects).map(|object| self.object(object)).buffered(CONCURRENCY);
            let results: Result<Vec<Option<Judged>>, _> =
                results.inspect(|_| progress.inc(1)).try_collect().await;
            let results: Vec<Judged> = results.map_err(Stop::Cluster)?.into_iter().flatten().collect();
            judged += results.len();
            progress.suspend(|| output(&results)).map_err(Stop::Output)?;
        }
        Ok(judged)
    }

    /// `None` if the registration leaves the object out.
    async fn object(&self, object: &Arc<Document>) -> Result<Option<Judged>, cluster::Error> {
        let submission = Submission::of_stored(object.root());
        let request = Request { is_audit: true, ..submission.request() };
        let Rules { engine, registration, .. } = &self.rules;
        let verdict = connection::verdict(&self.sources, engine, registration.as_ref(), &request).await?;
        Ok(verdict.map(|verdict| Judged::new(&request, &verdict, None)))
    }

    fn nothing_judged(&self, installed_kinds: usize) -> Problem {
        if installed_kinds == 0 {
            return Problem::new("nothing was judged: no kind that has rules is installed in the cluster");
        }
        let holder = if self.args.namespace.is_some() { "the namespace holds" } else { "the cluster stores" };
        let aside =
            if self.rules.registration.is_some() { ", or the registration leaves them out" } else { "" };
        Problem::new(format!("nothing was judged: {holder} no object of a kind that has rules{aside}"))
    }
}

/// It is drawn only if standard error is a terminal, and is cleared when it is dropped.
fn progress_bar(kind: &Kind<'_>) -> ProgressBar {
    let style = ProgressStyle::with_template("{msg} [{wide_bar}] {pos}/{len}")
        .unwrap_or_else(|_| ProgressStyle::default_bar());
    let bar = ProgressBar::new(0).with_style(style.progress_chars("=> ")).with_message(kind.name.to_string());
    bar.tick();
    bar
}
