//! Lookups, as a rule sees them.

use std::sync::{Arc, Mutex};
use std::time::Duration;

use clap::{Args as _, FromArgMatches};
use futures_util::TryStreamExt;
use prometheus_client::registry::Registry;
use tokio::sync::{Semaphore, watch};
use tokio::time::Instant;

use super::{Args, Sources, Workers};
use crate::cluster::fake::Fake;
use crate::cluster::lock;
use crate::engine::{
    Engine, Fact, Facts, Hit, Index, Inventory, Kind, Report, Request, RuleRef, Scope, Settings, Unknown,
    Validator, builtin,
};
use crate::json::{Document, Value};

const WIDGET: Kind<'static> = Kind::new("example.com", "v1", "Widget");
const MAX_FETCHES: usize = 256;
const AMPLE: Duration = Duration::from_secs(60);

fn hosts() -> Arc<Index> {
    let keys = Box::new(|object: Value<'_>| vec![object.text_at(&["host"]).to_owned()]);
    Arc::new(Index { id: "hosts".into(), kind: WIDGET, only: None, keeps_objects: true, keys })
}

fn widget(name: &str, host: &str) -> Arc<Document> {
    let text = format!(
        r#"{{"apiVersion":"example.com/v1","kind":"Widget","metadata":{{"name":"{name}"}},"host":"{host}"}}"#
    );
    Arc::new(Document::parse(text).unwrap())
}

type Question = Box<dyn Fn(&Facts<'_>, &Request<'_>) -> String + Send + Sync>;

/// A validator that asks one question, and keeps the last answer.
struct Asker(Question, Mutex<String>);

impl Validator for Asker {
    fn kinds(&self) -> Vec<Kind<'static>> {
        vec![WIDGET]
    }

    fn rules(&self) -> Vec<RuleRef> {
        vec![(&builtin::LIMIT).into()]
    }

    fn indexes(&self) -> Vec<Arc<Index>> {
        vec![hosts()]
    }

    fn validate(&self, request: &Request<'_>, facts: &Facts<'_>, _: &mut Report) {
        *lock(&self.1) = self.0(facts, request);
    }
}

fn engine(question: Question) -> (Arc<Engine>, Arc<Asker>) {
    let asker = Arc::new(Asker(question, Mutex::default()));
    (Arc::new(Engine::new(vec![asker.clone()], Settings::default())), asker)
}

fn said<T>(fact: Fact<T>, present: impl Fn(T) -> String) -> String {
    match fact {
        Fact::Present(found) => present(found),
        Fact::Absent => "absent".into(),
        Fact::Unknown(Unknown::Failed(why)) => format!("failed: {why}"),
        Fact::Unknown(why) => format!("unknown: {why}"),
    }
}

fn holder(fact: Fact<Hit>) -> String {
    said(fact, |hit| format!("{}/{}", hit.namespace, hit.name))
}

struct World {
    api: Fake,
    sources: Arc<Sources>,
    patience: Duration,
    pool: Option<Semaphore>,
}

impl World {
    fn new() -> Self {
        Self::with(&[], None)
    }

    fn with(flags: &[&str], inventory: Option<Inventory>) -> Self {
        let command = Args::augment_args(clap::Command::new("test").no_binary_name(true));
        let args = Args::from_arg_matches(&command.get_matches_from(flags)).unwrap();
        let api = Fake::default();
        api.state().plural = Some("widgets");
        let sources = Arc::new(Sources::new(inventory, Some(api.client()), &args));
        Self { api, sources, patience: AMPLE, pool: None }
    }

    /// Starts watching, as the server does.
    async fn follow(&self) -> watch::Sender<Arc<Engine>> {
        let (sender, receiver) = watch::channel(engine(Box::new(|_, _| String::new())).0);
        self.sources.follow(receiver.clone());
        self.sources.warm_up(&receiver).await;
        self.calls();
        sender
    }

    /// Asks while judging the Widget `a/judged`.
    async fn ask(
        &self,
        question: impl Fn(&Facts<'_>, &Request<'_>) -> String + Send + Sync + 'static,
    ) -> String {
        let ((engine, asker), object) = (engine(Box::new(question)), widget("judged", ""));
        let request = Request::write(object.root(), None, "a");
        let deadline = Instant::now() + self.patience;
        let workers = self.pool.as_ref().map(|turns| Workers { turns, are_required: true, deadline });
        self.sources.judge(&engine, &request, deadline, workers).await;
        lock(&asker.1).clone()
    }

    async fn exists(&self, kind: Kind<'static>, namespace: &'static str, name: &str) -> String {
        let name = name.to_owned();
        self.ask(move |facts, _| said(facts.exists(&kind, namespace, &name), |()| "present".into())).await
    }

    async fn referenced(&self, host: &'static str) -> String {
        self.ask(move |facts, _| holder(facts.referenced(&hosts(), Scope::Namespace("a".into()), host))).await
    }

    async fn duplicate(&self, host: &'static str) -> String {
        self.ask(move |facts, request| holder(facts.duplicate(&hosts(), Scope::Cluster, host, request))).await
    }

    /// The calls since the last time that this was asked.
    fn calls(&self) -> Vec<String> {
        std::mem::take(&mut self.api.state().calls)
    }

    /// Waits until the index has `host`, and answers without a call.
    async fn until_indexed(&self, host: &'static str) {
        until(async || {
            self.calls();
            self.referenced(host).await.starts_with("a/") && self.calls().is_empty()
        })
        .await;
    }
}

async fn until(holds: impl AsyncFn() -> bool) {
    let wait = async {
        while !holds().await {
            tokio::time::sleep(Duration::from_millis(5)).await;
        }
    };
    tokio::time::timeout(AMPLE, wait).await.unwrap();
}

#[tokio::test]
async fn a_secret_is_asked_for_as_metadata_and_discovered_once() {
    let world = World::new();
    world.api.state().put("a", "tls", "");
    assert_eq!(world.exists(Kind::SECRET, "a", "tls").await, "present");
    assert_eq!(world.exists(Kind::SECRET, "b", "tls").await, "absent");
    let expected = [
        "discover /api/v1",
        "get metadata /namespaces/a/secrets/tls",
        "get metadata /namespaces/b/secrets/tls",
    ];
    assert_eq!(world.calls(), expected);
}

#[tokio::test]
async fn a_watched_object_takes_no_call_whether_or_not_it_is_there() {
    let world = World::new();
    world.api.state().put("a", "limits", "limits");
    let _following = world.follow().await;
    for (name, expected) in [("limits", "present"), ("other", "absent")] {
        let answer =
            world.ask(move |facts, _| said(facts.watched(&hosts(), "a", name), |_| "present".into()));
        assert_eq!(answer.await, expected);
    }
    assert_eq!(world.calls(), [""; 0]);
}

#[tokio::test]
async fn secret_lookups_can_be_off_or_limited_to_namespaces() {
    let off = World::with(&["--secret-lookups=none"], None);
    let expected = "unknown: Secret lookups are off; --secret-lookups=all turns them on";
    assert_eq!(off.exists(Kind::SECRET, "a", "tls").await, expected);
    assert_eq!(off.calls(), [""; 0]);

    let limited = World::with(&["--secret-namespace=a, c"], None);
    assert_eq!(limited.exists(Kind::SECRET, "c", "tls").await, "absent");
    assert!(limited.exists(Kind::SECRET, "b", "tls").await.contains(r#"off in namespace "b"; add it to"#));
}

#[tokio::test]
async fn what_a_user_wrote_never_changes_the_path() {
    let world = World::new();
    for name in ["", ".", "..", "../../secrets/x", "a%2Fb", &"x".repeat(100_000)] {
        assert_eq!(world.exists(WIDGET, "a", name).await, "absent");
    }
    assert_eq!(world.exists(Kind::new("../api", "v1", "Secret"), "a", "x").await, "absent");
    for namespace in ["", "a/secrets/x?"] {
        assert_eq!(world.exists(WIDGET, namespace, "x").await, "absent");
    }
    assert_eq!(world.exists(WIDGET, "a", "x?watch=1#é\n").await, "absent");
    let escaped = "get metadata /namespaces/a/widgets/x%3Fwatch=1%23%C3%A9%0A";
    assert_eq!(world.calls(), ["discover /apis/example.com/v1", escaped]);
}

#[tokio::test]
async fn a_failure_is_never_absence() {
    let mut world = World::new();
    let _engine = world.follow().await;
    let mut registry = Registry::default();
    world.sources.register(&mut registry);
    let cases = [
        (Some(403), "forbidden"),
        (Some(404), "the API server does not serve it"),
        (Some(500), "the API server answered with status 500"),
        (None, "the API server did not answer in time"),
    ];
    for (failure, why) in cases {
        world.api.state().failure = failure;
        world.api.state().is_stalled = failure.is_none();
        world.patience = if failure.is_none() { Duration::from_millis(50) } else { AMPLE };
        assert_eq!(
            world.exists(WIDGET, "a", "x").await,
            format!("failed: cannot get widgets.example.com: {why}")
        );
        assert_eq!(world.referenced("x").await, format!("failed: cannot list widgets.example.com: {why}"));
    }
    let mut metrics = String::new();
    prometheus_client::encoding::text::encode(&mut metrics, &registry).unwrap();
    for (outcome, count) in [("forbidden", 2), ("error", 4), ("timeout", 2)] {
        let line = format!(r#"lookups_total{{kind="Widget",outcome="{outcome}"}} {count}"#);
        assert!(metrics.contains(&line), "{metrics}");
    }
}

#[tokio::test]
async fn a_kind_counts_from_when_it_arrives_and_under_whatever_name() {
    let world = World::new();
    world.api.state().plural = None;
    world.api.state().put("a", "one", "x");
    let _engine = world.follow().await;
    assert_eq!([world.exists(WIDGET, "a", "one").await, world.referenced("x").await], ["absent"; 2]);
    for plural in ["widgets", "gadgets"] {
        world.api.state().plural = Some(plural);
        assert_eq!(
            [world.exists(WIDGET, "a", "one").await, world.referenced("x").await],
            ["present", "a/one"]
        );
    }
    world.until_indexed("x").await;
}

#[tokio::test(flavor = "multi_thread", worker_threads = 1)]
async fn a_review_has_a_budget_of_fetches() {
    let world = World { pool: Some(Semaphore::new(1)), ..World::new() };
    let count_absent = |facts: &Facts<'_>, _: &Request<'_>| {
        let facts = (0..MAX_FETCHES + 9).map(|n| facts.exists(&WIDGET, "a", &n.to_string()));
        facts.filter(|fact| matches!(fact, Fact::Absent)).count().to_string()
    };
    assert_eq!(world.ask(count_absent).await, MAX_FETCHES.to_string());
    assert_eq!(world.calls().iter().filter(|call| call.starts_with("get")).count(), MAX_FETCHES);
}

#[tokio::test]
async fn a_validator_that_spends_its_budget_leaves_another_its_own() {
    let greedy = |facts: &Facts<'_>, _: &Request<'_>| {
        let facts = (0..MAX_FETCHES + 44).map(|n| facts.exists(&WIDGET, "a", &n.to_string()));
        facts.filter(|fact| matches!(fact, Fact::Absent)).count().to_string()
    };
    let in_two_rounds = |facts: &Facts<'_>, _: &Request<'_>| {
        let second =
            facts.exists(&WIDGET, "a", "z-first").and_then(|()| facts.exists(&WIDGET, "a", "z-second"));
        said(second, |()| "present".into())
    };
    let (greedy, modest) = (engine(Box::new(greedy)).1, engine(Box::new(in_two_rounds)).1);
    let engine = Engine::new(vec![greedy.clone(), modest.clone()], Settings::default());
    let (world, object) = (World::new(), widget("judged", ""));
    world.api.state().put("a", "z-first", "");
    world
        .sources
        .judge(&engine, &Request::write(object.root(), None, "a"), Instant::now() + AMPLE, None)
        .await;
    assert_eq!([lock(&greedy.1).clone(), lock(&modest.1).clone()], ["256", "absent"]);

    // Nor does the second round of the one wait for all the lookups of the other.
    let position = world.calls().iter().position(|call| call.ends_with("z-second")).unwrap();
    assert!(position < 64, "{position}");
}

#[tokio::test]
async fn an_answer_that_allows_takes_no_call() {
    let world = World::new();
    world.api.state().put("a", "one", "x");
    world.api.state().put("a", "judged", "own");
    let _engine = world.follow().await;
    assert_eq!(world.referenced("x").await, "a/one");
    assert_eq!([world.duplicate("free").await, world.duplicate("own").await], ["absent"; 2]);
    assert_eq!(world.calls(), [""; 0]);
}

#[tokio::test]
async fn an_answer_that_denies_is_confirmed_past_a_lagging_watch() {
    let world = World::new();
    for n in 0..20 {
        world.api.state().put("b", &format!("{n:02}"), "taken");
    }
    world.api.state().put("a", "old", "other");
    let _engine = world.follow().await;
    world.api.state().is_lagging = true;

    assert_eq!(world.referenced("new").await, "absent");
    assert_eq!(world.calls(), ["list metadata /namespaces/a/widgets"]);
    world.api.state().put("a", "one", "new");
    assert_eq!(world.referenced("new").await, "a/one");
    assert_eq!(world.calls(), ["list metadata /namespaces/a/widgets", "get /namespaces/a/widgets/one"]);

    assert_eq!(world.duplicate("taken").await, "b/00");
    assert_eq!(world.calls(), ["get /namespaces/b/widgets/00"]);
    (0..19).for_each(|n| world.api.state().delete("b", &format!("{n:02}")));
    assert_eq!(world.duplicate("taken").await, "b/19");
    world.api.state().put("b", "19", "moved");
    assert_eq!(world.duplicate("taken").await, "absent");

    (0..50).for_each(|n| world.api.state().put("a", &format!("burst-{n}"), &format!("host-{n}")));
    assert_eq!(world.referenced("host-49").await, "a/burst-49");
}

#[tokio::test]
async fn the_misses_of_one_round_share_one_list() {
    let world = World::new();
    let _engine = world.follow().await;
    let count_absent = |facts: &Facts<'_>, _: &Request<'_>| {
        let facts =
            (0..1000).map(|n| facts.referenced(&hosts(), Scope::Namespace("a".into()), &n.to_string()));
        facts.filter(|fact| matches!(fact, Fact::Absent)).count().to_string()
    };
    assert_eq!(world.ask(count_absent).await, "1000");
    assert_eq!(world.calls().len(), 1);
}

#[tokio::test]
async fn a_broken_watch_is_not_trusted_and_heals() {
    let world = World::new();
    world.api.state().put("a", "one", "x");
    let _engine = world.follow().await;

    world.api.state().failure = Some(500);
    world.api.state().break_watches(500);
    until(async || world.duplicate("free").await.starts_with("failed: cannot list")).await;
    world.api.state().failure = None;
    world.until_indexed("x").await;

    world.api.state().is_lagging = true;
    world.api.state().delete("a", "one");
    world.api.state().put("a", "two", "y");
    world.api.state().is_lagging = false;
    world.api.state().break_watches(410);
    world.until_indexed("y").await;
    assert_eq!(world.referenced("x").await, "absent");

    world.api.state().put("a", "three", "z");
    world.until_indexed("z").await;
}

#[tokio::test]
async fn a_watch_stops_with_its_index_and_the_list_in_its_place_is_bounded() {
    let world = World::new();
    let engine = world.follow().await;
    assert_eq!(world.api.state().open_watches(), 1);
    engine.send_replace(Arc::new(Engine::new(Vec::new(), Settings::default())));
    until(async || world.api.state().open_watches() == 0).await;

    (0..5000).for_each(|n| world.api.state().put("b", &n.to_string(), &format!("host-{n}")));
    assert_eq!(world.duplicate("host-999").await, "b/999");
    world.api.state().put("b", "one-more", "");
    assert!(world.duplicate("free").await.ends_with("it has more than 5000 objects"));
}

#[tokio::test]
async fn a_single_run_asks_once_and_files_shadow_the_cluster() {
    let mut files = Inventory::new(false);
    files.insert("a", widget("edited", "after"));
    let world = World::with(&[], Some(files));
    world.api.state().put("a", "edited", "before");
    world.api.state().put("a", "live", "x");
    for (host, expected) in [("after", "a/edited"), ("before", "absent"), ("x", "a/live")] {
        assert_eq!(world.duplicate(host).await, expected);
    }
    for name in ["edited", "live", "live"] {
        assert_eq!(world.exists(WIDGET, "a", name).await, "present");
    }
    let expected =
        ["discover /apis/example.com/v1", "list /widgets", "get metadata /namespaces/a/widgets/live"];
    assert_eq!(world.calls(), expected);
}

#[tokio::test]
async fn objects_that_a_single_run_judges_at_once_share_a_call() {
    let world = World::new();
    world.api.state().put("a", "owner", "");
    let answers = futures_util::future::join_all((0..16).map(|_| world.exists(WIDGET, "a", "owner"))).await;
    assert_eq!(answers, ["present"; 16]);
    assert_eq!(world.calls(), ["discover /apis/example.com/v1", "get metadata /namespaces/a/widgets/owner"]);
}

#[tokio::test]
async fn a_list_comes_in_pages_of_whole_objects() {
    let world = World::new();
    (0..150).for_each(|n| world.api.state().put("a", &n.to_string(), "x"));
    let list = async || world.sources.cluster().unwrap().list(&WIDGET, None).try_collect::<Vec<_>>().await;
    let pages = list().await.unwrap();
    assert_eq!(pages.iter().map(|page| page.objects.len()).collect::<Vec<_>>(), [100, 50]);
    let expected = r#"{"apiVersion":"example.com/v1","kind":"Widget","metadata":{"namespace":"a","name":"0","resourceVersion":"1"},"host":"x"}"#;
    assert_eq!(pages[0].objects[0].root().raw(), expected);

    world.api.state().plural = None;
    assert!(list().await.unwrap_err().is_not_installed());
    world.api.state().plural = Some("widgets");
    world.api.state().failure = Some(403);
    assert!(list().await.unwrap_err().is_forbidden());
}
