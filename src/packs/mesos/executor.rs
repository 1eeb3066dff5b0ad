//! Executors, on an agent or in a launch.

use super::algebra::Scalar;
use super::examples::STATE;
use super::fingerprint::Fingerprint;
use super::items::Items;
use super::ledger::Ledger;
use super::message::check_not_negative;
use super::model::{ContainerType, Executor, ExecutorType, Launched, WholeExecutor};
use super::names::check_id;
use super::{container, environment, usage};
use crate::engine::reader::Field;
use crate::engine::{Report, rules};
use crate::field::text::Quoted;

/// The master's `MIN_CPUS` and `MIN_MEM`.
const MINIMUMS: [(&str, Scalar); 2] = [("cpus", Scalar(10)), ("mem", Scalar(32_000))];

rules! {
    DEFAULT_COMMAND = "mesos/executor-default-command" {
        summary: "a DEFAULT executor has no command",
        why: "It is the one that comes with the agent.",
        given: STATE,
        failing: accept!(group!(executor!("type: DEFAULT, command: {value: ./executor}"), task!("T1"))),
        passing: accept!(group!(executor!("type: CUSTOM, command: {value: ./executor}"), task!("T1"))),
    }
    DEFAULT_CONTAINER = "mesos/executor-default-container" {
        summary: "a DEFAULT executor's container is of type MESOS",
        why: "It starts its tasks in nested containers, which Docker's containerizer does not have.",
        given: STATE,
        failing: accept!(group!(executor!("type: DEFAULT, container: {type: DOCKER, docker: {image: \
            alpine}}"), task!("T1"))),
        passing: accept!(group!(executor!("type: DEFAULT, container: {type: MESOS}"), task!("T1"))),
    }
    DEFAULT_IMAGE = "mesos/executor-default-image" {
        summary: "a DEFAULT executor has no image",
        why: "It runs from the agent's file system. Give the image to the tasks.",
        given: STATE,
        failing: accept!(group!(executor!("type: DEFAULT, container: {type: MESOS, mesos: {image: {type: \
            DOCKER}}}"), task!("T1"))),
        passing: pod!(task!("T1", "container: {type: MESOS, mesos: {image: {type: DOCKER}}}")),
    }
    COMMAND = "mesos/executor-command" {
        summary: "a CUSTOM executor, and any executor of a LAUNCH, has a command",
        why: "The agent would have nothing to start.",
        given: STATE,
        failing: custom!("type: CUSTOM"),
        passing: custom!("type: CUSTOM, command: {value: ./executor}"),
    }
    GRACE_PERIOD = "mesos/executor-grace-period" {
        summary: "an executor's shutdown grace period is not negative",
        why: "It is how long the agent waits before it destroys the container.",
        given: STATE,
        failing: custom!("command: {value: ./executor}, shutdown_grace_period: {nanoseconds: -1}"),
        passing: custom!("command: {value: ./executor}, shutdown_grace_period: {nanoseconds: 0}"),
    }
    FRAMEWORK_ID = "mesos/executor-framework-id" {
        summary: "an executor names the framework that launches it",
        why: "The master fills the id in for a LAUNCH, but not for a LAUNCH_GROUP.",
        given: STATE,
        failing: accept!(group!(concat!("executor: {type: DEFAULT, executor_id: {value: E1}, ",
            list!("resources", scalar!("cpus", 0.1), scalar!("mem", 32), scalar!("disk", 1)), "}"),
                task!("T1"))),
        passing: pod!(task!("T1")),
    }
    DIFFERS = "mesos/executor-differs" {
        summary: "an executor is the same as the one that runs under its id",
        why: "The task goes to the running one, so the difference would have no effect. Labels and the order \
            of most lists do not count.",
        given: state!(agent: [
            "frameworks: [{id: {value: F1}, name: batch, user: svc}]",
            list!("executor_infos", executor_info!("command: {value: ./executor}"))
        ]),
        failing: custom!("command: {value: ./executor --fast}"),
        passing: custom!("command: {value: ./executor}"),
    }
    SHARE_CGROUPS = "mesos/executor-share-cgroups" {
        summary: "an executor does not set `share_cgroups` to true",
        why: "Its container has no parent to share them with.",
        given: STATE,
        failing: custom!("command: {value: ./executor}, container: {type: MESOS, linux_info: {share_cgroups: \
            true}}"),
        passing: custom!("command: {value: ./executor}, container: {type: MESOS}"),
    }
}

/// What must hold of any executor, also of one that an agent reports.
pub fn check(executor: &Executor<'_>, report: &mut Report) {
    check_id(&executor.executor_id, report);
    match executor.kind.get() {
        Some(ExecutorType::DEFAULT) => check_default(executor, report),
        Some(ExecutorType::CUSTOM) if executor.command.is_absent() => {
            report.required(&COMMAND, &executor.command, "must be set for type CUSTOM");
        }
        _ => {}
    }
    check_not_negative(&GRACE_PERIOD, &executor.shutdown_grace_period, report);
    environment::check(&executor.command, report);
    container::check(&executor.container, report);
}

fn check_default(executor: &Executor<'_>, report: &mut Report) {
    let detail = "must not be set for a DEFAULT executor";
    if executor.command.is_present() {
        report.forbidden(&DEFAULT_COMMAND, &executor.command, detail);
    }
    let Some(container) = executor.container.get() else { return };
    if container.kind.get() == Some(ContainerType::DOCKER) {
        report.not_supported(&DEFAULT_CONTAINER, &container.kind, &["MESOS"]);
    }
    if let Some(mesos) = container.mesos.get().filter(|mesos| mesos.image.is_present()) {
        report.forbidden(&DEFAULT_IMAGE, &mesos.image, detail);
    }
}

/// An executor that a launch names.
pub struct Named<'a> {
    pub written: &'a Executor<'a>,
    pub resources: Items<'a>,
    /// `None` if it has a fault of its own, and so is compared with no other.
    pub fingerprint: Option<Fingerprint>,
}

impl Named<'_> {
    /// The requests that are below the least that an executor needs, each in words.
    pub fn shortages(&self) -> Vec<String> {
        let is_short = |(name, least): &(&str, Scalar)| {
            self.resources.is_sound() && self.resources.request(name) < Some(*least)
        };
        MINIMUMS
            .into_iter()
            .filter(is_short)
            .map(|(name, least)| format!("at least {least} {name}"))
            .collect()
    }
}

/// `own_rules` are those of the way in which it is launched.
pub fn check_launched<'a>(
    field: &Field<'a, WholeExecutor<'a>>,
    launched: Launched,
    own_rules: fn(&Executor<'_>, &mut Report),
    ledger: &mut Ledger<'_>,
    report: &mut Report,
) -> Option<Named<'a>> {
    let executor = field.get()?;
    let (resources, is_valid) = report.gate(|report| {
        check(&executor, report);
        own_rules(&executor, report);
        check_framework_id(&executor, launched, ledger.framework_id, report);
        if let Some(field) = executor.container.share_cgroups_written(true) {
            report.forbidden(&SHARE_CGROUPS, field, "must not be true for an executor");
        }
        let resources = usage::checked_items(&executor.resources, ledger.allocation(), report);
        usage::check_allocation(&resources, ledger.allocation(), report);
        resources
    });

    let fingerprint = is_valid.then(|| Fingerprint::of(executor, None, &resources)).flatten();
    if let Some((own, id)) = fingerprint.zip(executor.executor_id.id())
        && let Some(fields) =
            ledger.workload().executors.get(id).and_then(|running| own.differences(running.fingerprint?))
    {
        let detail =
            format!("must be the same as the running executor {}, but differs in {fields}", Quoted(id));
        report.invalid(&DIFFERS, field, detail);
    }
    Some(Named { written: executor.inner, resources, fingerprint })
}

fn check_framework_id(
    executor: &Executor<'_>,
    launched: Launched,
    expected: Option<&str>,
    report: &mut Report,
) {
    let field = &executor.framework_id;
    if field.is_absent() && launched == Launched::InGroup {
        report.required(&FRAMEWORK_ID, field, "must be set for the executor of a task group");
    } else if let Some((id, expected)) = field.id().zip(expected).filter(|(id, expected)| id != expected) {
        report
            .invalid(&FRAMEWORK_ID, field, format!("must be {}, the framework of the call", Quoted(expected)))
            .showing(id);
    }
}
