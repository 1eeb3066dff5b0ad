//! `fieldgate serve`.

use std::io;
use std::net::{SocketAddr, TcpListener};
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use axum_server::Handle;
use prometheus_client::registry::Registry;
use tokio::sync::watch;

use super::{Exit, Outcome};
use crate::controllers::{self, Context};
use crate::engine::Engine;
use crate::lookups::{self, Sources};
use crate::offline;
use crate::rule_sources::EngineArgs;
use crate::webhook::{self, Engines, Gate, Log, LogArgs, Metrics, Readiness, TlsArgs, Webhook};

/// One thread answers over ten thousand reviews a second, and each more costs memory.
const DEFAULT_MAX_THREADS: usize = 4;

/// With the default delay, this ends inside a Pod's default grace period of 30 s.
const DRAIN_TIMEOUT: Duration = Duration::from_secs(20);

const READINESS_POLL: Duration = Duration::from_millis(250);

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Where to serve reviews over HTTPS
    #[arg(long, env = "FIELDGATE_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8443")]
    listen: String,

    /// Where to serve /healthz, /readyz and /metrics over plain HTTP
    #[arg(long, env = "FIELDGATE_OPS_LISTEN", value_name = "ADDR", default_value = "127.0.0.1:8080")]
    ops_listen: String,

    /// How long to keep answering after SIGTERM, while the Service stops sending calls here
    #[arg(long, env = "FIELDGATE_SHUTDOWN_DELAY", value_name = "SECONDS", default_value_t = 5)]
    shutdown_delay: u64,

    /// How many threads answer reviews [default: one a core, at most 4]
    #[arg(long, env = "FIELDGATE_THREADS", value_name = "COUNT")]
    threads: Option<NonZero<usize>>,

    #[command(flatten)]
    log: LogArgs,

    /// A file or folder of objects that count as existing; repeatable
    #[arg(long, env = "FIELDGATE_WITH", value_name = "PATH", help_heading = "Cluster")]
    with: Vec<PathBuf>,

    /// Look objects up in the cluster of KUBECONFIG or of the Pod
    #[arg(long, env = "FIELDGATE_CLUSTER", help_heading = "Cluster")]
    cluster: bool,

    /// The ValidatingWebhookConfiguration whose CA bundle and policy rules the server keeps right
    #[arg(
        long,
        env = "FIELDGATE_REGISTRATION",
        value_name = "NAME",
        requires = "cluster",
        help_heading = "Cluster"
    )]
    registration: Option<String>,

    /// The server's own user, whom policies do not apply to
    #[arg(long, env = "FIELDGATE_OWN_USER", value_name = "NAME", help_heading = "Cluster")]
    own_user: Option<String>,

    #[command(flatten)]
    lookups: lookups::Args,
    #[command(flatten)]
    rules: EngineArgs,
    #[command(flatten)]
    policies: controllers::policies::Args,
    #[command(flatten)]
    tls: TlsArgs,
    #[command(flatten)]
    certificates: controllers::certificates::Args,
}

pub fn run(args: Args) -> Outcome {
    let log = Log::start(&args.log)?;
    let cores = || std::thread::available_parallelism().map_or(1, NonZero::get).min(DEFAULT_MAX_THREADS);
    let threads = args.threads.map_or_else(cores, NonZero::get);
    tokio::runtime::Builder::new_multi_thread()
        .worker_threads(threads)
        .enable_all()
        .build()?
        .block_on(serve(args, &log))
}

async fn serve(args: Args, log: &Log) -> Outcome {
    let stop = stop_signal()?;
    let (listener, ops_listener) = (bind(&args.listen, "--listen")?, bind(&args.ops_listen, "--ops-listen")?);
    let inventory = if args.with.is_empty() { None } else { Some(offline::read_inventory(&args.with)?) };
    let client = if args.cluster { Some(args.lookups.connect().await?) } else { None };
    let context = Context {
        sources: Arc::new(Sources::new(inventory, client.clone(), &args.lookups)),
        client,
        registration: args.registration,
        engine: Arc::new(Engines::new(args.rules.pack_validators(), args.rules.settings())),
        certificate: Arc::default(),
        readiness: Arc::default(),
    };
    let mut registry = Registry::with_prefix("fieldgate");
    log.register(&mut registry);
    context.sources.register(&mut registry);
    context.sources.follow(context.engine.subscribe());

    let _throwaway_ca = args.tls.supply(context.certificate.clone(), args.certificates.is_enabled())?;
    let tls = args.tls.config(context.certificate.clone())?;
    controllers::certificates::start(args.certificates, &context, &mut registry)?;
    controllers::policies::start(args.policies, &args.rules, &context, &mut registry)?;
    tokio::spawn(warn_of_idle_actions(context.engine.subscribe(), context.readiness.clone()));

    let metrics = Metrics::register(&mut registry, context.certificate.clone());
    let webhook = Arc::new(Webhook::new(context.engine.clone(), context.sources, metrics, args.own_user));

    let running = context.readiness.gate("starting");
    running.open();
    tracing::info!(
        webhook = %listener.local_addr()?,
        ops = %ops_listener.local_addr()?,
        version = env!("CARGO_PKG_VERSION"),
        "listening",
    );
    let handle = Handle::new();
    let delay = Duration::from_secs(args.shutdown_delay);
    tokio::spawn(shut_down(stop, delay, running, webhook.clone(), handle.clone()));
    tokio::select! {
        served = tokio::spawn(webhook::serve_tls(listener, tls, webhook.router(), handle)) => served??,
        served = tokio::spawn(webhook::serve_ops(ops_listener, context.readiness, registry)) => served??,
    }
    tracing::info!("stopped");
    Ok(Exit::Success)
}

/// Each is logged when it loses its effect, but not before the stored policies have been read.
async fn warn_of_idle_actions(mut engine: watch::Receiver<Arc<Engine>>, readiness: Arc<Readiness>) {
    while !readiness.reasons().is_empty() {
        tokio::time::sleep(READINESS_POLL).await;
    }
    let mut logged = Vec::new();
    loop {
        let idle = engine.borrow_and_update().idle_actions();
        for warning in idle.iter().filter(|warning| !logged.contains(*warning)) {
            tracing::warn!("{warning} at present");
        }
        logged = idle;
        if engine.changed().await.is_err() {
            return;
        }
    }
}

fn bind(address: &str, flag: &str) -> Result<TcpListener, String> {
    TcpListener::bind(address)
        .map_err(|error| format!("cannot listen on {address}: {error}; choose another address with {flag}"))
}

/// Who asked the server to stop.
enum Stop {
    /// A kubelet, whose Service still sends calls here for a moment.
    Terminate,
    /// A person at a terminal, who should not have to wait.
    Interrupt,
}

/// Listens from now on, so that a signal during start-up is not fatal.
#[cfg(unix)]
fn stop_signal() -> io::Result<impl Future<Output = Stop>> {
    use tokio::signal::unix::{SignalKind, signal};
    let (mut terminate, mut interrupt) = (signal(SignalKind::terminate())?, signal(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => Stop::Terminate,
            _ = interrupt.recv() => Stop::Interrupt,
        }
    })
}

#[cfg(windows)]
fn stop_signal() -> io::Result<impl Future<Output = Stop>> {
    let (mut terminate, mut interrupt) =
        (tokio::signal::windows::ctrl_shutdown()?, tokio::signal::windows::ctrl_c()?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => Stop::Terminate,
            _ = interrupt.recv() => Stop::Interrupt,
        }
    })
}

async fn shut_down(
    stop: impl Future<Output = Stop>,
    delay: Duration,
    running: Gate,
    webhook: Arc<Webhook>,
    handle: Handle<SocketAddr>,
) {
    let delay = match stop.await {
        Stop::Terminate => delay,
        Stop::Interrupt => Duration::ZERO,
    };
    running.close("shutting down");
    webhook.drain();
    tracing::info!(delay_seconds = delay.as_secs(), "shutting down");
    tokio::time::sleep(delay).await;
    handle.graceful_shutdown(Some(DRAIN_TIMEOUT));
}
