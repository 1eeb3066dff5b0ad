//! `fieldgate audit`: what the webhook would say to the objects that a cluster already stores.

use std::io;
use std::pin::pin;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use indicatif::{ProgressBar, ProgressStyle};

use super::check::live::{self, Live};
use super::check::{finish, load_engine, new_report, served_kinds};
use super::engine_args::EngineArgs;
use super::{Outcome, print};
use crate::cluster::{self, Sources};
use crate::engine::{Engine, Kind, Request};
use crate::json::Document;
use crate::manifest::Problem;
use crate::policy::Schemas;
use crate::report::{Format, Judged, Notes, Report};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Judge only the objects of this namespace [default: all, and those outside namespaces]
    #[arg(short, long, value_parser = clap::builder::NonEmptyStringValueParser::new())]
    namespace: Option<String>,

    /// The format of the report
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,

    #[command(flatten)]
    engine: EngineArgs,

    #[command(flatten)]
    connection: cluster::Args,
}

pub fn run(args: Args) -> Outcome {
    let mut notes = Notes::default();
    let mut report = new_report(args.output, &args.engine);
    let engine = load_engine(&args.engine, &Schemas::default(), &mut notes);
    match Live::connect(&args.connection) {
        Err(error) => notes.errors.push(error),
        Ok(live) => {
            let namespace = args.namespace.as_deref();
            let audit = Audit { sources: live.sources(None), live: &live, engine: &engine, namespace };
            let mut installed = 0;
            for kind in served_kinds(&engine, &Vec::from_iter(args.engine.packs())) {
                match live.runtime.block_on(audit.kind(kind, &mut report)) {
                    Ok(()) => installed += 1,
                    Err(Stop::Cluster(error)) if error.is_not_installed() => {}
                    Err(Stop::Cluster(error)) => notes.errors.push(Problem::new(error.to_string())),
                    Err(Stop::OutOfScope) => {}
                    Err(Stop::Output(error)) => return Err(error.into()),
                }
            }
            if report.summary().judged == 0 && notes.errors.is_empty() {
                notes.warnings.push(nothing_judged(installed, namespace));
            }
        }
    }
    finish(report, &notes)
}

struct Audit<'a> {
    live: &'a Live<'a>,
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
    /// Judges and reports a page at a time.
    async fn kind(&self, kind: &Kind<'static>, report: &mut Report) -> Result<(), Stop> {
        let resource = self.live.cluster.resource(kind).await.map_err(Stop::Cluster)?;
        resource.filter(|it| it.is_namespaced || self.namespace.is_none()).ok_or(Stop::OutOfScope)?;

        let progress = progress_bar(kind);
        let mut pages = pin!(self.live.cluster.list(kind, self.namespace));
        while let Some(page) = pages.next().await {
            let page = page.map_err(Stop::Cluster)?;
            progress
                .set_length(progress.position() + page.objects.len() as u64 + page.remaining.unwrap_or(0));
            let results =
                stream::iter(&page.objects).map(|object| self.object(object)).buffered(live::CONCURRENCY);
            let results: Vec<Judged> = results.inspect(|_| progress.inc(1)).collect().await;
            progress.suspend(|| print(|out| report.add(out, &results))).map_err(Stop::Output)?;
        }
        Ok(())
    }

    async fn object(&self, object: &Arc<Document>) -> Judged {
        let namespace = object.root().text_at(&["metadata", "namespace"]);
        let request = Request { is_audit: true, ..Request::write(object.root(), None, namespace) };
        Judged::new(&request, &live::verdict(&self.sources, self.engine, &request).await, None)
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
