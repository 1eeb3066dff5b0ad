//! The master's state, as the frameworks, agents and offers of a namespace hold it. Objects are found by Mesos id.

use std::cell::RefCell;
use std::collections::HashSet;
use std::sync::{Arc, LazyLock};

use super::examples::AGENT;
use super::json::DIALECT;
use super::kinds;
use crate::engine::reader::{Arena, Located, Model, Place, Reader, Section};
use crate::engine::{Fact, Facts, Hit, Index, Report, Request, Rule, Scope, Unknown, rules};
use crate::json::{Document, Value};
use crate::packs::Options;

rules! {
    ID_TAKEN = "mesos/id-taken" {
        summary: "no two frameworks, agents or offers of a namespace share a Mesos id",
        why: "Calls find them by that id. A framework or agent without one has its name for an id.",
        base: AGENT,
        given: with!(manifest!("MesosAgent", "node-2", "agent_info: {id: {value: S2}, hostname: node-2}")),
        failing: "spec: {agent_info: {id: {value: S2}}}",
        passing: "spec: {agent_info: {id: {value: S1}}}",
    }
}

pub static FRAMEWORKS: LazyLock<Arc<Index>> = LazyLock::new(|| {
    index("frameworks", kinds::FRAMEWORK, true, |object| id_or_name(object, "framework_info"))
});

pub static AGENTS: LazyLock<Arc<Index>> =
    LazyLock::new(|| index("agents", kinds::AGENT, true, |object| id_or_name(object, "agent_info")));

/// Offers and inverse offers share their ids.
pub static OFFERS: LazyLock<Arc<Index>> = LazyLock::new(|| {
    index("offers", kinds::OFFER, true, |object| {
        let id = |field| object.descend(&["spec", field, "id", "value"])?.as_str().map(str::to_owned);
        ["offer", "inverse_offer"].into_iter().filter_map(id).collect()
    })
});

/// Agents, by the framework and id of each of their tasks.
static TASKS: LazyLock<Arc<Index>> = LazyLock::new(|| {
    index("tasks", kinds::AGENT, false, |object| {
        let key = |task: Value<'_>| {
            let id = |field| task.descend(&[field, "value"])?.as_str();
            Some(task_key(id("framework_id")?, id("task_id")?))
        };
        // A lone task stands for a list of one.
        let tasks = object.descend(&["spec", "tasks"]);
        tasks.into_iter().flat_map(Value::items).chain(tasks).filter_map(key).collect()
    })
});

pub fn indexes() -> Vec<Arc<Index>> {
    [&FRAMEWORKS, &AGENTS, &OFFERS, &TASKS].map(|index| Arc::clone(index)).into()
}

fn index(
    name: &str,
    kind: &'static str,
    keeps_objects: bool,
    keys: fn(Value<'_>) -> Vec<String>,
) -> Arc<Index> {
    Arc::new(Index {
        id: format!("mesos/{name}"),
        kind: kinds::kind(kind),
        only: None,
        keeps_objects,
        keys: Box::new(keys),
    })
}

fn id_or_name(object: Value<'_>, info: &str) -> Vec<String> {
    let candidates = [object.text_at(&["spec", info, "id", "value"]), object.text_at(&["metadata", "name"])];
    Vec::from_iter(candidates.into_iter().find(|id| !id.is_empty()).map(str::to_owned))
}

/// An id may hold any character, so a length keeps the two apart.
fn task_key(framework: &str, task: &str) -> String {
    format!("{}:{framework}{task}", framework.len())
}

/// The `spec` of an object that is not being judged.
pub fn stored_spec<'a, M: Model<'a>>(object: Value<'a>, arena: &'a Arena) -> &'a M {
    spec::<M>(object, &mut Reader::quiet(arena, DIALECT)).model()
}

pub fn spec<'a, M: Model<'a>>(object: Value<'a>, reader: &mut Reader<'a, '_>) -> Section<'a, M> {
    let root = reader.arena().alloc(Place::root(object));
    reader.read_at(root.field("spec"))
}

/// What one request may ask of the master.
pub struct Master<'a> {
    pub request: &'a Request<'a>,
    /// The Mesos principal of the user who is writing.
    pub caller: Option<&'a str>,
    facts: &'a Facts<'a>,
    /// The rules that have said that they did not run, and whether a lookup had failed.
    skipped: RefCell<HashSet<(&'static str, bool)>>,
}

impl<'a> Master<'a> {
    pub fn new(request: &'a Request<'a>, facts: &'a Facts<'a>, options: &Options) -> Self {
        let user = Some(request.user.name).filter(|name| !name.is_empty() && !request.is_audit);
        let caller = user.and_then(|name| name.strip_prefix(&options.mesos_principal_prefix));
        Self { request, caller, facts, skipped: RefCell::default() }
    }

    /// Whether an answer is being fetched, so that it is no use going on.
    pub fn is_pending(&self) -> bool {
        self.facts.are_pending()
    }

    /// The object that a call means by `id`, for `rule`: `Some(None)` if there is none, `None` if that is unknown.
    pub fn find(
        &self,
        index: &Arc<Index>,
        id: &str,
        rule: &'static Rule,
        at: &impl Located,
        report: &mut Report,
    ) -> Option<Option<Arc<Document>>> {
        // The state that a call was admitted against is gone by the time of an audit.
        if self.request.is_audit {
            return None;
        }
        let hit = self.known(self.facts.referenced(index, self.scope(), id), rule, at, report)?;
        Some(hit.and_then(|hit| hit.object))
    }

    /// Whether some agent reports this task.
    pub fn knows_task(
        &self,
        framework: &str,
        task: &str,
        rule: &'static Rule,
        at: &impl Located,
        report: &mut Report,
    ) -> bool {
        let holder = self.facts.duplicate(&TASKS, self.scope(), &task_key(framework, task), self.request);
        self.known(holder, rule, at, report).flatten().is_some()
    }

    /// Reports if another object of the request's kind has `id`.
    pub fn check_id_is_free(&self, index: &Arc<Index>, id: &str, at: &impl Located, report: &mut Report) {
        let holder = self.facts.duplicate(index, self.scope(), id, self.request);
        if self.known(holder, &ID_TAKEN, at, report).flatten().is_some() {
            let detail = format!("another {} of this namespace has this id", self.request.kind.name);
            report.duplicate(&ID_TAKEN, at, detail).showing(id);
        }
    }

    /// The id of the framework or agent being judged, given the one that is written.
    pub fn own_id(&self, written: Option<&'a str>) -> Option<&'a str> {
        [written?, self.request.name].into_iter().find(|id| !id.is_empty())
    }

    fn scope(&self) -> Scope {
        Scope::Namespace(self.request.namespace.to_owned())
    }

    /// A rule says once that it did not run, however many tasks or offers it would have judged.
    fn known(
        &self,
        fact: Fact<Hit>,
        rule: &'static Rule,
        at: &impl Located,
        report: &mut Report,
    ) -> Option<Option<Hit>> {
        match fact {
            Fact::Present(hit) => Some(Some(hit)),
            Fact::Absent => Some(None),
            Fact::Unknown(why) => {
                if self.skipped.borrow_mut().insert((rule.id, matches!(why, Unknown::Failed(_)))) {
                    report.unchecked(rule, at, &why);
                }
                None
            }
        }
    }
}
