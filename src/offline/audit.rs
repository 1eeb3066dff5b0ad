//! The webhook's verdict on the objects that a cluster already stores.

use std::io;
use std::pin::pin;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};

use super::connection::{self, CONCURRENCY, Connection};
use super::notices::served_kinds;
use super::setup::load_engine;
use crate::apiserver::Submission;
use crate::cluster;
use crate::engine::{Engine, Kind, Request};
use crate::json::Document;
use crate::kinds::Kinds;
use crate::lookups::{self, Sources};
use crate::manifest::Problem;
use crate::report::{Judged, Notes};
use crate::rule_sources::EngineArgs;

/// What is judged.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {
    /// Judge only the objects of this namespace [default: all, and those outside namespaces]
    #[arg(short, long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    namespace: Option<String>,

    #[command(flatten)]
    pub engine: EngineArgs,

    #[command(flatten)]
    lookups: lookups::Args,
}

/// Takes the verdicts on one page of objects.
pub type Output<'a> = dyn FnMut(&[Judged]) -> io::Result<()> + 'a;

/// Judges every stored object that has rules. It fails only if `output` does; all else is told to `notes`.
pub fn run(args: &Args, notes: &mut Notes, output: &mut Output<'_>) -> io::Result<()> {
    let connection = Connection::open(&args.lookups);
    let engine = load_engine(&args.engine, [], connection.as_ref().ok(), None, &mut Kinds::default(), notes);
    let connection = match connection {
        Ok(connection) => connection,
        Err(error) => {
            notes.errors.push(error);
            return Ok(());
        }
    };

    let namespace = args.namespace.as_deref();
    let audit =
        Audit { sources: connection.sources(None), connection: &connection, engine: &engine, namespace };
    let (mut installed_kinds, mut judged_objects) = (0, 0);
    for kind in served_kinds(&engine, &Vec::from_iter(args.engine.packs())) {
        match connection.runtime.block_on(audit.kind(kind, output)) {
            Ok(judged) => {
                installed_kinds += 1;
                judged_objects += judged;
            }
            Err(Stop::Cluster(error)) if error.is_not_installed() => {}
            Err(Stop::Cluster(error)) => notes.errors.push(Problem::new(error.to_string())),
            Err(Stop::OutOfScope) => {}
            Err(Stop::Output(error)) => return Err(error),
        }
    }
    if judged_objects == 0 && notes.errors.is_empty() {
        notes.warnings.push(nothing_judged(installed_kinds, namespace));
    }
    Ok(())
}

struct Audit<'a> {
    connection: &'a Connection<'a>,
    sources: Sources,
    engine: &'a Engine,
    namespace: Option<&'a str>,
}

/// Why a kind was not judged to its end.
enum Stop {
    /// It is not installed, or lies outside the namespace.
    OutOfScope,
    Cluster(cluster::Error),
    Output(io::Error),
}

impl Audit<'_> {
    /// Judges and reports a page at a time, and counts the objects.
    async fn kind(&self, kind: &Kind<'static>, output: &mut Output<'_>) -> Result<u64, Stop> {
        let resource = self.connection.cluster.resource(kind).await.map_err(Stop::Cluster)?;
        resource
            .filter(|resource| resource.is_namespaced || self.namespace.is_none())
            .ok_or(Stop::OutOfScope)?;

        let progress = progress_bar(kind);
        let mut pages = pin!(self.connection.cluster.list(kind, self.namespace));
        while let Some(page) = pages.next().await {
            let page = page.map_err(Stop::Cluster)?;
            progress
                .set_length(progress.position() + page.objects.len() as u64 + page.remaining.unwrap_or(0));
            let results = stream::iter(&page.objects).map(|object| self.object(object)).buffered(CONCURRENCY);
            let results: Vec<Judged> = results.inspect(|_| progress.inc(1)).collect().await;
            progress.suspend(|| output(&results)).map_err(Stop::Output)?;
        }
        Ok(progress.position())
    }

    async fn object(&self, object: &Arc<Document>) -> Judged {
        let submission = Submission::of_stored(object.root());
        let request = Request { is_audit: true, ..submission.request() };
        Judged::new(&request, &connection::verdict(&self.sources, self.engine, &request).await, None)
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

fn nothing_judged(installed_kinds: usize, namespace: Option<&str>) -> Problem {
    Problem::new(match (installed_kinds, namespace) {
        (0, _) => "nothing was judged: no kind that has rules is installed in the cluster",
        (_, None) => "nothing was judged: the cluster stores no object of a kind that has rules",
        (_, Some(_)) => "nothing was judged: the namespace holds no object of a kind that has rules",
    })
}
