//! What must hold of any task that is launched, alone or in a group.

use super::examples::STATE;
use super::items::Items;
use super::ledger::Ledger;
use super::message::check_not_negative;
use super::model::{AgentCapability, Launched, TaskInfo};
use super::names::check_id;
use super::{checks, container, environment, usage};
use crate::engine::{Report, rules};

const WITH_LIMITS: &str = state!(agent: [capable!("TASK_RESOURCE_LIMITS")]);

rules! {
    ID_IN_USE = "mesos/task-id-in-use" {
        summary: "a task's id is not that of another task of its framework",
        why: "Status updates name a task by its id. A task on any agent counts, in any state, and so does an \
            earlier one of the call.",
        given: state!(agent: ["frameworks: [{id: {value: F1}, name: batch, user: svc}]",
            list!("tasks", known_task!("T1", "TASK_RUNNING"))]),
        failing: job!(),
        passing: accept!(launch!(task!("T2", "command: {value: ./run}"))),
    }
    AGENT = "mesos/task-agent" {
        summary: "a task names the agent of the offers",
        why: "It can run only where its resources are.",
        given: STATE,
        failing: accept!(launch!(concat!("{name: job, task_id: {value: T1}, agent_id: {value: S2}, command: \
            {value: ./run}, ",
            list!("resources", scalar!("cpus", 1)), "}"))),
        passing: job!(),
    }
    KILL_GRACE = "mesos/task-kill-grace" {
        summary: "a task's kill grace period is not negative",
        why: "It is how long the executor waits between SIGTERM and SIGKILL.",
        given: STATE,
        failing: job!("kill_policy: {grace_period: {nanoseconds: -1}}"),
        passing: job!("kill_policy: {grace_period: {nanoseconds: 0}}"),
    }
    MAX_COMPLETION = "mesos/task-max-completion" {
        summary: "a task's time to complete is not negative",
        why: "To have no limit, leave the field out.",
        given: STATE,
        failing: job!("max_completion_time: {nanoseconds: -1}"),
        passing: job!("max_completion_time: {nanoseconds: 60000000000}"),
    }
    NO_RESOURCES = "mesos/task-no-resources" {
        summary: "a task lists resources",
        why: "Those of its executor do not count.",
        given: STATE,
        failing: job!([]),
        passing: job!(),
    }
    LIMITS_CAPABILITY = "mesos/limits-capability" {
        summary: "a task has limits only on an agent with TASK_RESOURCE_LIMITS",
        why: "An older agent would not enforce them.",
        given: STATE,
        failing: job!("limits: {cpus: {value: 2}}"),
        passing: job!(),
    }
    LIMITS_NAME = "mesos/limits-name" {
        summary: "a task limits only cpus and mem",
        why: "A task can use no more of any other resource than it requests.",
        given: WITH_LIMITS,
        failing: job!("limits: {disk: {value: 64}}"),
        passing: job!("limits: {cpus: {value: 2}}"),
    }
    LIMITS_NO_REQUEST = "mesos/limits-no-request" {
        summary: "a task limits only what it requests",
        why: "A limit says how far it may go beyond its request. A request of 0 is none.",
        given: WITH_LIMITS,
        failing: job!("limits: {mem: {value: 64}}"),
        passing: job!([scalar!("mem", 32)], "limits: {mem: {value: 64}}"),
    }
    LIMITS_BELOW_REQUEST = "mesos/limits-below-request" {
        summary: "a task's limit is at least its request",
        why: "It could never use what it has been guaranteed. Memory is compared in whole megabytes.",
        given: WITH_LIMITS,
        failing: job!("limits: {cpus: {value: 0.5}}"),
        passing: job!("limits: {cpus: {value: 'Infinity'}}"),
    }
}

/// Returns the task's resources.
pub fn check<'a>(
    task: &TaskInfo<'a>,
    launched: Launched,
    ledger: &mut Ledger<'_>,
    report: &mut Report,
) -> Items<'a> {
    check_id(&task.task_id, report);
    check_id_is_new(task, ledger, report);
    if let Some(id) =
        task.agent_id.id().filter(|id| ledger.agent_id.as_ref().is_some_and(|offered| offered != id))
    {
        report.invalid(&AGENT, &task.agent_id, "must be the agent that the offers are from").showing(id);
    }

    if task.resources.holds_nothing() {
        report.required(&NO_RESOURCES, &task.resources, "must have at least one item");
    }
    let resources = usage::checked_items(&task.resources, ledger.allocation(), report);
    usage::check_allocation(&resources, ledger.allocation(), report);
    check_limits(task, &resources, ledger, report);

    environment::check(&task.command, report);
    container::check(&task.container, report);
    checks::check(&task.check, report);
    checks::check_health(&task.health_check, launched, report);
    if let Some(policy) = task.kill_policy.get() {
        check_not_negative(&KILL_GRACE, &policy.grace_period, report);
    }
    check_not_negative(&MAX_COMPLETION, &task.max_completion_time, report);
    resources
}

fn check_id_is_new(task: &TaskInfo<'_>, ledger: &mut Ledger<'_>, report: &mut Report) {
    let (field, Some(id)) = (&task.task_id, task.task_id.id()) else { return };
    if !ledger.task_ids.insert(id.to_owned()) {
        report.duplicate(&ID_IN_USE, field, "an earlier task of this call has this id").showing(id);
    } else if ledger.framework.is_some()
        && let Some(framework) = ledger.framework_id
        && ledger.master.knows_task(framework, id, &ID_IN_USE, field, report)
    {
        report
            .duplicate(&ID_IN_USE, field, "an agent reports a task of this framework with this id")
            .showing(id);
    }
}

fn check_limits(task: &TaskInfo<'_>, resources: &Items<'_>, ledger: &Ledger<'_>, report: &mut Report) {
    if !task.limits.entries().is_empty() {
        ledger.check_capability(
            &LIMITS_CAPABILITY,
            &task.limits.place,
            AgentCapability::TASK_RESOURCE_LIMITS,
            report,
        );
    }
    for entry in task.limits.entries() {
        let name = entry.place.key();
        if !matches!(name, "cpus" | "mem") {
            report.not_supported(&LIMITS_NAME, entry, &["cpus", "mem"]).showing(name);
            continue;
        }
        if !resources.is_sound() || resources.is_empty() {
            continue;
        }
        let Some(limit) = entry.get().and_then(|scalar| scalar.value.get()) else { continue };
        let compared = |amount: f64| if name == "mem" { amount.floor() } else { amount };
        match resources.request(name) {
            None => {
                let detail = format!("needs a request for {name} in resources");
                report.invalid(&LIMITS_NO_REQUEST, entry, detail).showing(limit);
            }
            Some(request) if compared(limit) < compared(request.as_f64()) => {
                let detail = format!("must be at least {request}, the task's request");
                report.invalid(&LIMITS_BELOW_REQUEST, entry, detail).showing(limit);
            }
            Some(_) => {}
        }
    }
}
