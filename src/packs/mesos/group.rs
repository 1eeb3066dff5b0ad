//! LAUNCH_GROUP, whose tasks and executor stand or fall together.

use super::examples::STATE;
use super::executor::{self, Named};
use super::fingerprint::Fingerprint;
use super::items::Items;
use super::ledger::Ledger;
use super::model::{
    CheckType, Container, ContainerType, Executor, ExecutorType, LaunchGroup, Launched, Message, TaskGroup,
    TaskInfo,
};
use super::pool::Pool;
use super::{launch, task, usage};
use crate::engine::reader::Place;
use crate::engine::{Report, rules};

rules! {
    EXECUTOR_TYPE = "mesos/group-executor-type" {
        summary: "the executor of a task group is of type DEFAULT or CUSTOM",
        why: "Unlike in a LAUNCH, the type must be written.",
        given: STATE,
        failing: accept!(group!(executor!(), task!("T1"))),
        passing: pod!(task!("T1")),
    }
    EXECUTOR_MINIMUM = "mesos/group-executor-minimum" {
        summary: "the executor of a task group requests at least 0.01 cpus, 32 mem and some disk",
        why: "It needs resources of its own to run and to keep its sandbox.",
        given: STATE,
        failing: accept!(group!(executor!([scalar!("cpus", 0.1), scalar!("mem", 32)], "type: DEFAULT"),
            task!("T1"))),
        passing: pod!(task!("T1")),
    }
    EXECUTOR_DIFFERS = "mesos/group-executor-differs" {
        summary: "a task of a group names no executor but the group's",
        why: "All of them run under that one. The field is best left out.",
        given: STATE,
        failing: pod!(task!("T1", executor!("type: DEFAULT, name: other"))),
        passing: pod!(task!("T1", executor!("type: DEFAULT"))),
    }
    DOCKER = "mesos/group-docker" {
        summary: "the containers of a task group are of type MESOS",
        why: "Its tasks run in nested containers, which Docker's containerizer does not have. They can still \
            use Docker images.",
        given: STATE,
        failing: pod!(task!("T1", "container: {type: DOCKER, docker: {image: alpine}}")),
        passing: pod!(task!("T1",
            "container: {type: MESOS, mesos: {image: {type: DOCKER, docker: {name: alpine}}}}")),
    }
    NETWORK_HEALTH = "mesos/group-network-health" {
        summary: "a task of a group that has a network of its own has no HTTP or TCP health check",
        why: "The executor makes such a check from its own network.",
        given: STATE,
        failing: pod!(task!("T1",
            "container: {type: MESOS, network_infos: [{name: db}]}, health_check: {type: TCP, tcp: {port: \
                80}}")),
        passing: pod!(task!("T1",
            "container: {type: MESOS, network_infos: [{name: db}]}, health_check: {type: COMMAND, command: \
                {value: ./ping}}")),
    }
    LIMITS = "mesos/group-limits" {
        summary: "a task of a group has limits only with `share_cgroups` set to false",
        why: "Limits are set on cgroups, and by default it shares those of the executor.",
        given: state!(agent: [capable!("TASK_RESOURCE_LIMITS")]),
        failing: pod!(task!("T1", "limits: {cpus: {value: 2}}")),
        passing: pod!(task!("T1",
            "limits: {cpus: {value: 2}}, container: {type: MESOS, linux_info: {share_cgroups: false}}")),
    }
    SHARE_CGROUPS = "mesos/group-share-cgroups" {
        summary: "all tasks under one executor agree on `share_cgroups`",
        why: "The executor's cgroups either hold all of its tasks or none. Tasks that it was given earlier \
            count too.",
        given: STATE,
        failing: pod!(task!("T1", "container: {type: MESOS, linux_info: {share_cgroups: false}}"), task!("T2")),
        passing: pod!(task!("T1", "container: {type: MESOS, linux_info: {share_cgroups: true}}"), task!("T2")),
    }
    FIT = "mesos/group-fit" {
        summary: "a task group fits into what is left of the offers, with its executor unless that is running",
        why: "A group is launched whole or not at all. Each use of a shared volume takes a copy of it.",
        given: STATE,
        failing: pod!(task!("T1", [scalar!("cpus", 2)]), task!("T2", [scalar!("cpus", 2)])),
        passing: pod!(task!("T1", [scalar!("cpus", 2)]), task!("T2", [scalar!("cpus", 1.9)])),
    }
}

/// `is_valid` is whether no fault has been found in the operation so far.
pub fn check(
    place: &Place<'_>,
    group: &LaunchGroup<'_>,
    is_valid: bool,
    ledger: &mut Ledger<'_>,
    report: &mut Report,
) {
    let ((executor, tasks), holds) = report.gate(|report| {
        let executor =
            executor::check_launched(&group.executor, Launched::InGroup, check_executor, ledger, report);
        executor.iter().for_each(|executor| check_minimum(executor, report));
        let tasks = group.task_group.get().map(|tasks| check_tasks(tasks, executor.as_ref(), ledger, report));
        (executor, tasks.unwrap_or_default())
    });
    let share_cgroups =
        group.task_group.get().and_then(|group| group.tasks.values().next()?.container.shares_cgroups());
    if is_valid
        && holds
        && let Err(shortfall) =
            launch::start(&tasks, executor.as_ref(), share_cgroups, Pool::take_for_group, ledger)
    {
        report.invalid(&FIT, place, shortfall);
    }
}

/// Returns the resources of each task.
pub fn check_tasks<'a>(
    group: &TaskGroup<'a>,
    executor: Option<&Named<'a>>,
    ledger: &mut Ledger<'_>,
    report: &mut Report,
) -> Vec<Items<'a>> {
    let check_one = |task: &TaskInfo<'a>| {
        let resources = task::check(task, Launched::InGroup, ledger, report);
        check_member(task, report);
        check_same_executor(task, executor, ledger, report);
        resources
    };
    let tasks: Vec<Items<'a>> = group.tasks.values().map(check_one).collect();
    usage::check_unit(
        &Vec::from_iter(executor.map(|executor| &executor.resources).into_iter().chain(&tasks)),
        report,
    );
    check_share_cgroups(group, executor, ledger, report);
    tasks
}

fn check_executor(executor: &Executor<'_>, report: &mut Report) {
    if executor.kind.is_unset() {
        report.required(&EXECUTOR_TYPE, &executor.kind, executor.kind.expectation());
    }
    // A rule of its own says the same of a DEFAULT executor.
    if !executor.kind.is(ExecutorType::DEFAULT) {
        check_not_docker(&executor.container, report);
    }
}

fn check_minimum(executor: &Named<'_>, report: &mut Report) {
    let mut shortages = executor.shortages();
    if executor.resources.is_sound() && executor.resources.request("disk").is_none() {
        shortages.push("some disk".to_owned());
    }
    if !shortages.is_empty() {
        report.invalid(
            &EXECUTOR_MINIMUM,
            &executor.written.resources,
            format!("must request {}", shortages.join(" and ")),
        );
    }
}

fn check_not_docker(container: &Message<'_, Container<'_>>, report: &mut Report) {
    if let Some(container) =
        container.get().filter(|container| container.kind.get() == Some(ContainerType::DOCKER))
    {
        report.not_supported(&DOCKER, &container.kind, &["MESOS"]);
    }
}

fn check_member(task: &TaskInfo<'_>, report: &mut Report) {
    check_not_docker(&task.container, report);
    if let Some(check) = task
        .health_check
        .get()
        .filter(|check| check.kind.is(CheckType::HTTP) || check.kind.is(CheckType::TCP))
        && task.container.get().is_some_and(|container| container.network_infos.values().next().is_some())
    {
        report.forbidden(
            &NETWORK_HEALTH,
            &check.kind,
            "must be COMMAND for a task with container.network_infos",
        );
    }
    if !task.limits.entries().is_empty() && task.container.shares_cgroups() == Some(true) {
        report.forbidden(&LIMITS, &task.limits, "needs container.linux_info.share_cgroups to be false");
    }
}

fn check_same_executor(
    task: &TaskInfo<'_>,
    executor: Option<&Named<'_>>,
    ledger: &Ledger<'_>,
    report: &mut Report,
) {
    let Some(own) = task.executor.get() else { return };
    let resources = Items::check(&own.resources, ledger.allocation(), report);
    let Some(executor) = executor else { return };
    let other_framework =
        own.framework_id.id_or_empty().filter(|id| Some(*id) != executor.written.framework_id.id());
    if let Some(fields) = executor
        .fingerprint
        .and_then(|fingerprint| fingerprint.differences(Fingerprint::of(own, other_framework, &resources)?))
    {
        let detail =
            format!("must be left out or be the same as the group's executor, but differs in {fields}");
        report.invalid(&EXECUTOR_DIFFERS, &task.executor, detail);
    }
}

fn check_share_cgroups(
    group: &TaskGroup<'_>,
    executor: Option<&Named<'_>>,
    ledger: &mut Ledger<'_>,
    report: &mut Report,
) {
    let mut complain = |task: &TaskInfo<'_>, value: bool, others: &str| {
        let linux = task.container.place.field("linux_info");
        report
            .invalid(
                &SHARE_CGROUPS,
                &linux.field("share_cgroups"),
                format!("must be {}, as for {others}", !value),
            )
            .showing(value);
    };
    let mut tasks = group.tasks.values().filter_map(|task| Some((task, task.container.shares_cgroups()?)));
    let Some((first, shares)) = tasks.next() else { return };
    let running = executor
        .and_then(|executor| executor.written.executor_id.id())
        .and_then(|id| ledger.workload().executors.get(id));
    if running.is_some_and(|running| running.share_cgroups.contains(&!shares)) {
        complain(first, shares, "the tasks that this executor has already");
    }
    tasks
        .filter(|(_, own)| *own != shares)
        .for_each(|(task, own)| complain(task, own, "the first task of the group"));
}
