//! LAUNCH, whose tasks stand or fall one by one.

use super::algebra::Sum;
use super::examples::STATE;
use super::executor::{self, Named};
use super::items::Items;
use super::ledger::Ledger;
use super::model::{Executor, ExecutorType, Launch, Launched, Message, TaskInfo};
use super::pool::{Pool, Shortfall};
use super::{task, usage};
use crate::engine::reader::{Place, Scratch};
use crate::engine::{Class, Report, rules};

rules! {
    COMMAND_OR_EXECUTOR = "mesos/launch-command-or-executor" {
        summary: "a task of a LAUNCH has either a command or an executor",
        why: "With a command, the agent supplies the executor.",
        given: STATE,
        failing: accept!(launch!(task!("T1"))),
        passing: job!(),
    }
    EXECUTOR_TYPE = "mesos/launch-executor-type" {
        summary: "the executor of a LAUNCH is of type CUSTOM, or has no type",
        why: "The DEFAULT executor runs task groups only.",
        given: STATE,
        failing: custom!("type: DEFAULT"),
        passing: custom!("type: CUSTOM, command: {value: ./executor}"),
    }
    EXECUTOR_SHARED = "mesos/launch-executor-shared" {
        summary: "the executor of a LAUNCH holds no shared volume",
        why: "The allocator counts the copies of such a volume by task. Give it to the task.",
        given: state!(offered: [scalar!("cpus", 4), scalar!("mem", 64), scalar!("disk", 1),
            volume!("db", 64, "shared: {}")]),
        failing: custom!([scalar!("cpus", 0.1), scalar!("mem", 32), volume!("db", 64, "shared: {}")],
            "command: {value: ./executor}"),
        passing: accept!(launch!(task!("T1", [volume!("db", 64, "shared: {}")],
            executor!("command: {value: ./executor}")))),
    }
    SHARE_CGROUPS = "mesos/launch-share-cgroups" {
        summary: "a task of a LAUNCH does not set `share_cgroups` to false",
        why: "Only a task in a group has a nested container that could have cgroups of its own.",
        given: STATE,
        failing: job!("container: {type: MESOS, linux_info: {share_cgroups: false}}"),
        passing: pod!(task!("T1", "container: {type: MESOS, linux_info: {share_cgroups: false}}")),
    }
    FIT = "mesos/launch-fit" {
        summary: "a task fits into what is left of the offers, with its executor unless that is running",
        why: "A resource fits only under the same reservations, and a volume or MOUNT disk only whole.",
        given: STATE,
        failing: job!([scalar!("cpus", 4.5)]),
        passing: job!([scalar!("cpus", 4)]),
    }
    EXECUTOR_SMALL = "mesos/launch-executor-small" {
        class: Class::Advice,
        summary: "the executor of a LAUNCH requests at least 0.01 cpus and 32 mem",
        why: "Between tasks, that is all that it has to run on. The master only logs this.",
        given: STATE,
        failing: custom!([], "command: {value: ./executor}"),
        passing: custom!("command: {value: ./executor}"),
    }
}

/// `is_valid` is whether the operation itself has no fault.
pub fn check_all(
    launch: &Launch<'_>,
    is_valid: bool,
    scratch: &mut Scratch,
    ledger: &mut Ledger<'_>,
    report: &mut Report,
) {
    for (place, _) in launch.task_infos.placed() {
        let (field, is_readable) =
            report.gate(|report| scratch.read::<Message<'_, TaskInfo<'_>>>(*place, report));
        if let Some(task) = field.get() {
            check(place, task, is_valid && is_readable, ledger, report);
        }
    }
}

/// Reads the tasks in an operation of another type, which the master parses and then drops.
pub fn only_read(launch: &Launch<'_>, scratch: &mut Scratch, report: &mut Report) {
    for (place, _) in launch.task_infos.placed() {
        scratch.read::<Message<'_, TaskInfo<'_>>>(*place, report);
    }
}

/// `is_valid` is whether no fault has been found in the task so far.
pub fn check(
    place: &Place<'_>,
    task: &TaskInfo<'_>,
    is_valid: bool,
    ledger: &mut Ledger<'_>,
    report: &mut Report,
) {
    let ((resources, executor), holds) = report.gate(|report| {
        let resources = task::check(task, Launched::Alone, ledger, report);
        if task.command.is_absent() == task.executor.is_absent() {
            report.invalid(&COMMAND_OR_EXECUTOR, place, "must have exactly one of command and executor");
        }
        if let Some(field) = task.container.share_cgroups_written(false) {
            report.forbidden(&SHARE_CGROUPS, field, "may be false only for a task in a group");
        }
        let executor =
            executor::check_launched(&task.executor, Launched::Alone, check_executor, ledger, report);
        match &executor {
            Some(executor) => {
                check_executor_resources(executor, report);
                usage::check_unit(&[&executor.resources, &resources], report);
            }
            None => usage::check_unit(&[&resources], report),
        }
        (resources, executor)
    });
    if is_valid
        && holds
        && let Err(shortfall) =
            start(&[resources], executor.as_ref(), Some(true), Pool::take_for_task, ledger)
    {
        report.invalid(&FIT, &task.resources, shortfall);
    }
}

/// Takes what the tasks and their executor need from the pool, and puts them on the agent.
pub fn start(
    tasks: &[Items<'_>],
    executor: Option<&Named<'_>>,
    share_cgroups: Option<bool>,
    take: fn(&mut Pool, &Sum) -> Result<(), Shortfall>,
    ledger: &mut Ledger<'_>,
) -> Result<(), Shortfall> {
    let executor = executor.and_then(|executor| Some((executor.written.executor_id.id()?, executor)));
    let new_executor = executor.filter(|(id, _)| !ledger.workload().executors.contains_key(*id));
    let needs = tasks.iter().chain(new_executor.map(|(_, it)| &it.resources)).flat_map(Items::resources);
    if let Some(pool) = &mut ledger.pool {
        take(pool, &needs.clone().collect())?;
    }
    if needs.clone().any(|resource| resource.identity.is_volume()) {
        ledger.workload().use_volumes(needs);
    }
    if let Some((id, executor)) = executor {
        ledger.workload().start_executor(id, executor.fingerprint).share_cgroups.extend(share_cgroups);
    }
    Ok(())
}

fn check_executor(executor: &Executor<'_>, report: &mut Report) {
    if executor.kind.get().is_some_and(|kind| kind != ExecutorType::CUSTOM) {
        report.not_supported(&EXECUTOR_TYPE, &executor.kind, &["CUSTOM"]);
    } else if executor.kind.is_absent() && executor.command.is_absent() {
        report.required(&executor::COMMAND, &executor.command, "must be set for the executor of a LAUNCH");
    }
}

fn check_executor_resources(executor: &Named<'_>, report: &mut Report) {
    for item in executor.resources.non_empty().filter(|item| item.identity.is_shared) {
        report.forbidden(&EXECUTOR_SHARED, &item.written.shared, "an executor must not hold a shared volume");
    }
    let shortages = executor.shortages();
    if !shortages.is_empty() {
        report.invalid(
            &EXECUTOR_SMALL,
            &executor.written.resources,
            format!("should request {}", shortages.join(" and ")),
        );
    }
}
