//! An agent's account of itself and of what runs on it.

use std::collections::HashSet;

use super::examples::AGENT;
use super::json::DIALECT;
use super::master::{self, Master};
use super::model::{Executor, IdField, Message, Registration, Task, TaskState};
use super::names::check_id;
use super::{executor, framework, resources};
use crate::engine::reader::Scratch;
use crate::engine::{Operation, Report, rules};
use crate::field::text::Quoted;

/// A patch that gives the base agent the framework, and these fields.
macro_rules! hosting {
    ($($field:expr),*) => { concat!("spec: {frameworks: [{id: {value: F1}, name: batch, user: svc}]",
        $(", ", $field,)* "}") };
}
#[cfg(test)]
pub(super) use hosting;

rules! {
    CHECKPOINT = "mesos/agent-checkpoint" {
        summary: "a new agent with checkpointed resources has checkpointing on",
        why: "It could not have stored them otherwise. The master asks this at the first registration only.",
        base: AGENT,
        failing: concat!("spec: {agent_info: {checkpoint: false}, ",
            list!("checkpointed_resources", volume!("db", 64)), "}"),
        passing: concat!("spec: {", list!("checkpointed_resources", volume!("db", 64)), "}"),
    }
    FRAMEWORK_DUPLICATE = "mesos/agent-framework-duplicate" {
        summary: "an agent lists each framework once",
        why: "The master would have two accounts of one framework.",
        base: AGENT,
        failing: "spec: {frameworks: [{id: {value: F1}, name: batch, user: svc}, {id: {value: F1}, name: \
            web, user: svc}]}",
        passing: "spec: {frameworks: [{id: {value: F1}, name: batch, user: svc}, {id: {value: F2}, name: \
            web, user: svc}]}",
    }
    FRAMEWORK_UNKNOWN = "mesos/agent-framework-unknown" {
        summary: "an agent lists the framework of each of its executors and tasks",
        why: "After a failover, the master learns of running frameworks from that list.",
        base: AGENT,
        failing: concat!("spec: {", list!("tasks", known_task!("T1", "TASK_RUNNING")), "}"),
        passing: hosting!(list!("tasks", known_task!("T1", "TASK_RUNNING"))),
    }
    EXECUTOR_DUPLICATE = "mesos/agent-executor-duplicate" {
        summary: "an agent lists each executor of a framework once",
        why: "Its resources would be counted twice.",
        base: AGENT,
        failing: hosting!(list!("executor_infos", executor_info!([]), executor_info!([]))),
        passing: hosting!(list!("executor_infos", executor_info!([]))),
    }
    TASK_AGENT = "mesos/agent-task-agent" {
        summary: "an agent's tasks name that agent",
        why: "An agent can speak only for itself.",
        base: AGENT,
        failing: hosting!("agent_info: {id: {value: S2}}", list!("tasks", known_task!("T1", "TASK_RUNNING"))),
        passing: hosting!(list!("tasks", known_task!("T1", "TASK_RUNNING"))),
    }
    TASK_EXECUTOR = "mesos/agent-task-executor" {
        summary: "an agent lists the executor that a running task names",
        why: "A task cannot run without its executor. One that has ended may outlive it.",
        base: AGENT,
        failing: hosting!(list!("tasks", known_task!("T1", "TASK_RUNNING", "executor_id: {value: E1}"))),
        passing: hosting!(list!("tasks", known_task!("T1", "TASK_FINISHED", "executor_id: {value: E1}"))),
    }
    TASK_DUPLICATE = "mesos/agent-task-duplicate" {
        summary: "an agent lists each task of a framework once",
        why: "The master does not check this, and aborts when it meets the second.",
        base: AGENT,
        failing: hosting!(list!("tasks", known_task!("T1", "TASK_FAILED"), known_task!("T1", "TASK_RUNNING"))),
        passing: hosting!(list!("tasks", known_task!("T1", "TASK_FAILED"), known_task!("T2", "TASK_RUNNING"))),
    }
}

/// The ids of a list. Nothing can be said to be missing from it if one of them was unreadable.
#[derive(Default)]
struct Listed<T> {
    ids: HashSet<T>,
    has_gaps: bool,
}

impl<T: Eq + std::hash::Hash> Listed<T> {
    /// Adds an id, and returns whether it was there already.
    fn repeats(&mut self, id: Option<T>) -> bool {
        self.has_gaps |= id.is_none();
        id.is_some_and(|id| !self.ids.insert(id))
    }

    fn lacks(&self, id: &T) -> bool {
        !self.has_gaps && !self.ids.contains(id)
    }
}

/// A framework's id, and that of one of its executors or tasks.
fn scoped(framework: &IdField<'_>, id: &IdField<'_>) -> Option<(String, String)> {
    Some((framework.id_or_empty()?.to_owned(), id.id()?.to_owned()))
}

#[derive(Default)]
struct Roster<'a> {
    agent_id: Option<&'a str>,
    frameworks: Listed<String>,
    executors: Listed<(String, String)>,
    tasks: Listed<(String, String)>,
}

pub fn check(spec: &Registration<'_>, master: &Master<'_>, report: &mut Report) {
    let mut roster = Roster::default();
    if let Some(info) = spec.agent_info.get() {
        check_id(&info.id, report);
        roster.agent_id = master.own_id(info.id.id_or_empty());
        if let Some(id) = roster.agent_id {
            master.check_id_is_free(&master::AGENTS, id, &info.id, report);
        }
        resources::check_all(&info.resources, report);
        if master.request.operation == Operation::Create
            && info.checkpoint.get() == Some(false)
            && spec.checkpointed_resources.values().next().is_some()
        {
            report.forbidden(
                &CHECKPOINT,
                &spec.checkpointed_resources,
                "must be empty while agent_info.checkpoint is false",
            );
        }
    }
    resources::check_all(&spec.checkpointed_resources, report);

    roster.frameworks.has_gaps = spec.frameworks.has_gaps();
    for info in spec.frameworks.values() {
        framework::check_info(info, report);
        let id = info.id.id_or_empty();
        if roster.frameworks.repeats(id.map(str::to_owned)) {
            report.duplicate(&FRAMEWORK_DUPLICATE, &info.id, "").showing(id.unwrap_or_default());
        }
    }

    let mut scratch = Scratch::new(DIALECT);
    roster.executors.has_gaps = spec.executor_infos.has_gaps();
    for (place, _) in spec.executor_infos.placed() {
        match scratch.read::<Message<'_, Executor<'_>>>(*place, report).get() {
            Some(executor) => roster.check_executor(executor, report),
            None => roster.executors.has_gaps = true,
        }
    }
    for (place, _) in spec.tasks.placed() {
        if let Some(task) = scratch.read::<Message<'_, Task<'_>>>(*place, report).get() {
            roster.check_task(task, report);
        }
    }
}

impl Roster<'_> {
    fn check_executor(&mut self, executor: &Executor<'_>, report: &mut Report) {
        executor::check(executor, report);
        resources::check_all(&executor.resources, report);
        self.check_framework(&executor.framework_id, report);
        if self.executors.repeats(scoped(&executor.framework_id, &executor.executor_id)) {
            let id = executor.executor_id.id().unwrap_or_default();
            report.duplicate(&EXECUTOR_DUPLICATE, &executor.executor_id, "").showing(id);
        }
    }

    fn check_task(&mut self, task: &Task<'_>, report: &mut Report) {
        check_id(&task.task_id, report);
        if self.tasks.repeats(scoped(&task.framework_id, &task.task_id)) {
            report
                .duplicate(&TASK_DUPLICATE, &task.task_id, "")
                .showing(task.task_id.id().unwrap_or_default());
        }
        if let Some((own, named)) = self.agent_id.zip(task.agent_id.id()).filter(|(own, named)| own != named)
        {
            report
                .invalid(&TASK_AGENT, &task.agent_id, format!("must be {}, this agent's id", Quoted(own)))
                .showing(named);
        }
        if self.check_framework(&task.framework_id, report)
            && task.state.get() == Some(TaskState::TASK_RUNNING)
            && let Some(executor) =
                scoped(&task.framework_id, &task.executor_id).filter(|key| self.executors.lacks(key))
        {
            let detail = "a running task's executor must be in executor_infos, under the same framework";
            report.not_found(&TASK_EXECUTOR, &task.executor_id, detail).showing(executor.1.as_str());
        }
        resources::check_all(&task.resources, report);
    }

    fn check_framework(&self, field: &IdField<'_>, report: &mut Report) -> bool {
        let Some(id) = field.id_or_empty().filter(|id| self.frameworks.lacks(&(*id).to_owned())) else {
            return true;
        };
        report
            .not_found(&FRAMEWORK_UNKNOWN, field, "must be the id of one of frameworks")
            .showing(id)
            .gates_later_rules();
        false
    }
}
