//! Tasks and executors.

use super::{
    Command, Container, Duration, IdField, Labels, Message, Messages, Protocol, RequiredId, RequiredText,
    Resources, Scalar, Text,
};
use crate::engine::reader::{Field, List, Map, Redacted, Unread, Whole, model};
use crate::packs::mesos::json::{Bytes, Choice, Required, enums};

pub type WholeExecutor<'a> = Whole<&'a Executor<'a>>;

enums! {
    ExecutorType { UNKNOWN DEFAULT CUSTOM }
    CheckType { UNKNOWN COMMAND HTTP TCP }
    Visibility { FRAMEWORK CLUSTER EXTERNAL }
    TaskState {
        TASK_STAGING TASK_STARTING TASK_RUNNING TASK_KILLING TASK_FINISHED TASK_FAILED TASK_KILLED TASK_ERROR
        TASK_LOST TASK_DROPPED TASK_UNREACHABLE TASK_GONE TASK_GONE_BY_OPERATOR TASK_UNKNOWN
    }
}

impl TaskState {
    pub fn holds_resources(self) -> bool {
        use TaskState::*;
        matches!(self, TASK_STAGING | TASK_STARTING | TASK_RUNNING | TASK_KILLING | TASK_UNKNOWN)
    }
}

model! {
    /// A task that is being launched.
    pub struct TaskInfo<'a> {
        name: RequiredText<'a>,
        task_id: RequiredId<'a>,
        agent_id: RequiredId<'a>,
        resources: Resources<'a>,
        executor: Field<'a, WholeExecutor<'a>>,
        command: Message<'a, Command<'a>>,
        container: Message<'a, Container<'a>>,
        health_check: Message<'a, HealthCheck<'a>>,
        check: Message<'a, Check<'a>>,
        kill_policy: Message<'a, KillPolicy<'a>>,
        data: Redacted<Field<'a, Bytes<'a>>>,
        labels: Message<'a, Labels<'a>>,
        discovery: Message<'a, Discovery<'a>>,
        max_completion_time: Message<'a, Duration<'a>>,
        limits: Map<'a, &'a Scalar<'a>>,
    }
    pub struct TaskGroup<'a> { tasks: Messages<'a, TaskInfo<'a>> }
    /// A task that an agent reports.
    pub struct Task<'a> {
        name: RequiredText<'a>,
        task_id: RequiredId<'a>,
        framework_id: RequiredId<'a>,
        executor_id: IdField<'a>,
        agent_id: RequiredId<'a>,
        state: Required<'a, TaskState>,
        resources: Resources<'a>,
        statuses: List<'a, Unread>,
        status_update_state: Choice<'a, TaskState>,
        status_update_uuid: Field<'a, Bytes<'a>>,
        labels: Message<'a, Labels<'a>>,
        discovery: Message<'a, Discovery<'a>>,
        container: Message<'a, Container<'a>>,
        health_check: Message<'a, HealthCheck<'a>>,
        kill_policy: Message<'a, KillPolicy<'a>>,
        user: Text<'a>,
        limits: Map<'a, &'a Scalar<'a>>,
    }
    pub struct KillPolicy<'a> { grace_period: Message<'a, Duration<'a>> }
    pub struct Executor<'a> {
        kind: Choice<'a, ExecutorType> = "type",
        executor_id: RequiredId<'a>,
        framework_id: IdField<'a>,
        command: Message<'a, Command<'a>>,
        container: Message<'a, Container<'a>>,
        resources: Resources<'a>,
        name: Text<'a>,
        source: Text<'a>,
        data: Redacted<Field<'a, Bytes<'a>>>,
        discovery: Message<'a, Discovery<'a>>,
        shutdown_grace_period: Message<'a, Duration<'a>>,
        labels: Message<'a, Labels<'a>>,
    }

    pub struct Discovery<'a> {
        visibility: Required<'a, Visibility>,
        name: Text<'a>,
        environment: Text<'a>,
        location: Text<'a>,
        version: Text<'a>,
        ports: Message<'a, Ports<'a>>,
        labels: Message<'a, Labels<'a>>,
    }
    pub struct Ports<'a> { ports: Messages<'a, Port<'a>> }
    pub struct Port<'a> {
        number: Required<'a, u32>,
        name: Text<'a>,
        protocol: Text<'a>,
        visibility: Choice<'a, Visibility>,
        labels: Message<'a, Labels<'a>>,
    }

    pub struct HealthCheck<'a> {
        kind: Choice<'a, CheckType> = "type",
        command: Message<'a, Command<'a>>,
        http: Message<'a, HttpHealthCheck<'a>>,
        tcp: Message<'a, TcpHealthCheck<'a>>,
        delay_seconds: Field<'a, f64>,
        interval_seconds: Field<'a, f64>,
        timeout_seconds: Field<'a, f64>,
        grace_period_seconds: Field<'a, f64>,
        consecutive_failures: Field<'a, u32>,
    }
    pub struct HttpHealthCheck<'a> {
        protocol: Choice<'a, Protocol>,
        scheme: Text<'a>,
        port: Required<'a, u32>,
        path: Text<'a>,
        statuses: List<'a, u32>,
    }
    pub struct TcpHealthCheck<'a> { protocol: Choice<'a, Protocol>, port: Required<'a, u32> }
    pub struct Check<'a> {
        kind: Choice<'a, CheckType> = "type",
        command: Message<'a, CommandCheck<'a>>,
        http: Message<'a, HttpCheck<'a>>,
        tcp: Message<'a, TcpCheck<'a>>,
        delay_seconds: Field<'a, f64>,
        interval_seconds: Field<'a, f64>,
        timeout_seconds: Field<'a, f64>,
    }
    pub struct CommandCheck<'a> { command: Required<'a, &'a Command<'a>> }
    pub struct HttpCheck<'a> { port: Required<'a, u32>, path: Text<'a> }
    pub struct TcpCheck<'a> { port: Required<'a, u32> }
}

/// Whether a task comes in a LAUNCH or in a LAUNCH_GROUP.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Launched {
    Alone,
    InGroup,
}
