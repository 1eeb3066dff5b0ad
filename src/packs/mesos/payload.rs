//! Plain Mesos JSON, as people send it to the master or give it to `mesos-execute`.

use super::json::Enumeration;
use super::ledger::Ledger;
use super::master::Master;
use super::model::{OperatorCallType, SchedulerCallType, TaskGroup, TaskInfo};
use super::{group, kinds, launch};
use crate::engine::reader::{Located, Section};
use crate::engine::{Kind, Report, Rule, Unknown};
use crate::json::Value;

/// The kind whose `spec` a document is, if it is Mesos JSON at all.
pub fn recognise(document: Value<'_>) -> Option<Kind<'static>> {
    let has = |field| document.get(field).is_some();
    let kind = document.text_at(&["type"]);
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
    Some(kinds::kind(name))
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
