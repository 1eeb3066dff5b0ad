//! Plain Mesos JSON, as people send it to the master or give it to `mesos-execute`.

use super::json::Enumeration;
use super::ledger::Ledger;
use super::master::Master;
use super::model::{OperatorCallType, SchedulerCallType, TaskGroup, TaskInfo};
use super::{group, kinds, launch};
use crate::engine::reader::{Located, Section};
use crate::engine::{Report, Rule, Unknown};
use crate::json::Value;
use crate::packs::Payload;

/// The calls of an agent's operator API that the master's does not have.
const AGENT_CALLS: [&str; 19] = [
    "GET_AGENT",
    "GET_CONTAINERS",
    "GET_RESOURCE_PROVIDERS",
    "LAUNCH_NESTED_CONTAINER",
    "LAUNCH_NESTED_CONTAINER_SESSION",
    "WAIT_NESTED_CONTAINER",
    "KILL_NESTED_CONTAINER",
    "REMOVE_NESTED_CONTAINER",
    "ATTACH_CONTAINER_INPUT",
    "ATTACH_CONTAINER_OUTPUT",
    "LAUNCH_CONTAINER",
    "WAIT_CONTAINER",
    "KILL_CONTAINER",
    "REMOVE_CONTAINER",
    "ADD_RESOURCE_PROVIDER_CONFIG",
    "UPDATE_RESOURCE_PROVIDER_CONFIG",
    "REMOVE_RESOURCE_PROVIDER_CONFIG",
    "MARK_RESOURCE_PROVIDER_GONE",
    "PRUNE_IMAGES",
];

/// Two of these are the names of scheduler calls too.
const EXECUTOR_CALLS: [&str; 4] = ["SUBSCRIBE", "UPDATE", "MESSAGE", "HEARTBEAT"];

/// What a document is, if it is Mesos JSON at all.
pub fn recognise(document: Value<'_>) -> Option<Payload> {
    let has = |field| document.get(field).is_some();
    let kind = document.text_at(&["type"]);
    if let Some(api) = agent_api(document, kind) {
        let warning = format!(
            "{kind} is a call of the Mesos {api}, and was skipped: only calls to the master have rules"
        );
        return Some(Payload::Skipped(warning));
    }
    let is_scheduler_type =
        SchedulerCallType::named(kind).is_some() && OperatorCallType::named(kind).is_none();
    let name = if is_scheduler_type || ["framework_id", "subscribe", "framework_info"].into_iter().any(has) {
        kinds::SCHEDULER_CALL
    } else if !kind.is_empty() && kind.bytes().all(|byte| byte.is_ascii_uppercase() || byte == b'_') {
        kinds::OPERATOR_CALL
    } else if has("task_id") {
        kinds::TASK
    } else if document.get("tasks")?.items().any(|task| task.get("task_id").is_some()) {
        kinds::TASK_GROUP
    } else {
        return None;
    };
    Some(Payload::Spec(kinds::kind(name)))
}

/// The API of an agent that a call belongs to, if it is none of the master's.
fn agent_api(call: Value<'_>, kind: &str) -> Option<&'static str> {
    let is_a_schedulers =
        call.descend(&["subscribe", "framework_info"]).or(call.descend(&["message", "agent_id"])).is_some();
    if AGENT_CALLS.contains(&kind) {
        Some("agent API")
    } else if EXECUTOR_CALLS.contains(&kind) && call.get("executor_id").is_some() && !is_a_schedulers {
        Some("executor API")
    } else {
        None
    }
}

pub fn check_task(task: &Section<'_, TaskInfo<'_>>, master: &Master<'_>, report: &mut Report) {
    launch::check(&task.place, task, true, &mut Ledger::blank(master), report);
    has_no_offers(&launch::FIT, &task.resources, report);
}

pub fn check_group(group: &Section<'_, TaskGroup<'_>>, master: &Master<'_>, report: &mut Report) {
    group::check_tasks(group, None, &mut Ledger::blank(master), report);
    has_no_offers(&group::FIT, &group.tasks, report);
}

fn has_no_offers(rule: &'static Rule, at: &impl Located, report: &mut Report) {
    let why = "the rules that need a framework, an agent or an offer run only on a whole ACCEPT call";
    report.unchecked(rule, at, &Unknown::Disabled(why.into()));
}
