//! Calls to the scheduler and operator APIs, and the operations that they carry.

use super::{
    Duration, Id, IdField, KillPolicy, Message, Messages, RequiredId, RequiredText, Resources, Scalar,
    SourceType, Subscription, TaskGroup, Text, Texts, Unavailability, WholeExecutor, WholeResource,
};
use crate::engine::reader::{Field, List, Map, Redacted, Unread, model};
use crate::packs::mesos::json::{Bytes, Choice, Required, enums};

enums! {
    SchedulerCallType {
        UNKNOWN SUBSCRIBE TEARDOWN ACCEPT DECLINE ACCEPT_INVERSE_OFFERS DECLINE_INVERSE_OFFERS REVIVE KILL SHUTDOWN
        ACKNOWLEDGE ACKNOWLEDGE_OPERATION_STATUS RECONCILE RECONCILE_OPERATIONS MESSAGE REQUEST SUPPRESS
        UPDATE_FRAMEWORK
    }
    OperationType {
        UNKNOWN LAUNCH LAUNCH_GROUP RESERVE UNRESERVE CREATE DESTROY GROW_VOLUME SHRINK_VOLUME CREATE_DISK DESTROY_DISK
    }
    OperatorCallType {
        UNKNOWN GET_HEALTH GET_FLAGS GET_VERSION GET_METRICS GET_LOGGING_LEVEL SET_LOGGING_LEVEL LIST_FILES READ_FILE
        GET_STATE GET_AGENTS GET_FRAMEWORKS GET_EXECUTORS GET_OPERATIONS GET_TASKS GET_ROLES GET_WEIGHTS
        UPDATE_WEIGHTS GET_MASTER SUBSCRIBE RESERVE_RESOURCES UNRESERVE_RESOURCES CREATE_VOLUMES DESTROY_VOLUMES
        GROW_VOLUME SHRINK_VOLUME GET_MAINTENANCE_STATUS GET_MAINTENANCE_SCHEDULE UPDATE_MAINTENANCE_SCHEDULE
        START_MAINTENANCE STOP_MAINTENANCE DRAIN_AGENT DEACTIVATE_AGENT REACTIVATE_AGENT GET_QUOTA UPDATE_QUOTA
        SET_QUOTA REMOVE_QUOTA TEARDOWN MARK_AGENT_GONE
    }
}

model! {
    pub struct SchedulerCall<'a> {
        kind: Choice<'a, SchedulerCallType> = "type",
        framework_id: IdField<'a>,
        subscribe: Message<'a, Subscription<'a>>,
        accept: Message<'a, Accept<'a>>,
        decline: Message<'a, Decline<'a>>,
        accept_inverse_offers: Message<'a, InverseOfferIds<'a>>,
        decline_inverse_offers: Message<'a, InverseOfferIds<'a>>,
        revive: Message<'a, RoleList<'a>>,
        kill: Message<'a, Kill<'a>>,
        shutdown: Message<'a, Shutdown<'a>>,
        acknowledge: Message<'a, Acknowledge<'a>>,
        acknowledge_operation_status: Message<'a, AcknowledgeOperation<'a>>,
        reconcile: Message<'a, Reconcile<'a>>,
        reconcile_operations: Message<'a, ReconcileOperations<'a>>,
        message: Message<'a, ExecutorMessage<'a>>,
        request: Message<'a, Requests<'a>>,
        suppress: Message<'a, RoleList<'a>>,
        update_framework: Message<'a, Subscription<'a>>,
    }
    pub struct Accept<'a> {
        offer_ids: Messages<'a, Id<'a>>,
        /// Each is an [`Operation`].
        operations: List<'a, Unread>,
        filters: Message<'a, Filters<'a>>,
    }
    pub struct Decline<'a> { offer_ids: Messages<'a, Id<'a>>, filters: Message<'a, Filters<'a>> }
    pub struct InverseOfferIds<'a> { inverse_offer_ids: Messages<'a, Id<'a>>, filters: Message<'a,
        Filters<'a>> }
    pub struct Filters<'a> { refuse_seconds: Field<'a, f64> }
    pub struct RoleList<'a> { roles: Texts<'a> }
    pub struct Kill<'a> { task_id: RequiredId<'a>, agent_id: IdField<'a>, kill_policy: Message<'a,
        KillPolicy<'a>> }
    pub struct Shutdown<'a> { executor_id: RequiredId<'a>, agent_id: RequiredId<'a> }
    pub struct Acknowledge<'a> { agent_id: RequiredId<'a>, task_id: RequiredId<'a>, uuid: Required<'a,
        Bytes<'a>> }
    pub struct AcknowledgeOperation<'a> {
        agent_id: IdField<'a>,
        resource_provider_id: IdField<'a>,
        uuid: Required<'a, Bytes<'a>>,
        operation_id: RequiredId<'a>,
    }
    pub struct Reconcile<'a> { tasks: Messages<'a, TaskRef<'a>> }
    pub struct TaskRef<'a> { task_id: RequiredId<'a>, agent_id: IdField<'a> }
    pub struct ReconcileOperations<'a> { operations: Messages<'a, OperationRef<'a>> }
    pub struct OperationRef<'a> { operation_id: RequiredId<'a>, agent_id: IdField<'a>,
        resource_provider_id: IdField<'a> }
    pub struct ExecutorMessage<'a> {
        agent_id: RequiredId<'a>,
        executor_id: RequiredId<'a>,
        data: Redacted<Required<'a, Bytes<'a>>>,
    }
    pub struct Requests<'a> { requests: Messages<'a, ResourceRequest<'a>> }
    pub struct ResourceRequest<'a> { agent_id: IdField<'a>, resources: Resources<'a> }

    pub struct Operation<'a> {
        kind: Choice<'a, OperationType> = "type",
        id: IdField<'a>,
        launch: Message<'a, Launch<'a>>,
        launch_group: Message<'a, LaunchGroup<'a>>,
        reserve: Message<'a, Reserve<'a>>,
        unreserve: Message<'a, Unreserve<'a>>,
        create: Message<'a, Volumes<'a>>,
        destroy: Message<'a, Volumes<'a>>,
        grow_volume: Message<'a, Grow<'a>>,
        shrink_volume: Message<'a, Shrink<'a>>,
        create_disk: Message<'a, CreateDisk<'a>>,
        destroy_disk: Message<'a, DestroyDisk<'a>>,
    }
    pub struct Launch<'a> {
        /// Each is a [`TaskInfo`](super::TaskInfo).
        task_infos: List<'a, Unread>,
    }
    pub struct LaunchGroup<'a> { executor: Required<'a, WholeExecutor<'a>>, task_group: Required<'a,
        &'a TaskGroup<'a>> }
    pub struct Reserve<'a> { source: Resources<'a>, resources: Resources<'a> }
    pub struct Unreserve<'a> { resources: Resources<'a> }
    pub struct Volumes<'a> { volumes: Resources<'a> }
    pub struct Grow<'a> { volume: Required<'a, WholeResource<'a>>, addition: Required<'a, WholeResource<'a>> }
    pub struct Shrink<'a> { volume: Required<'a, WholeResource<'a>>, subtract: Required<'a, &'a Scalar<'a>> }
    pub struct CreateDisk<'a> {
        source: Required<'a, WholeResource<'a>>,
        target_type: Required<'a, SourceType>,
        target_profile: Text<'a>,
    }
    pub struct DestroyDisk<'a> { source: Required<'a, WholeResource<'a>> }

    pub struct OperatorCall<'a> {
        kind: Choice<'a, OperatorCallType> = "type",
        get_metrics: Message<'a, GetMetrics<'a>>,
        set_logging_level: Message<'a, SetLoggingLevel<'a>>,
        list_files: Message<'a, ListFiles<'a>>,
        read_file: Message<'a, ReadFile<'a>>,
        update_weights: Message<'a, Weights<'a>>,
        reserve_resources: Message<'a, ReserveOnAgent<'a>>,
        unreserve_resources: Message<'a, UnreserveOnAgent<'a>>,
        create_volumes: Message<'a, VolumesOnAgent<'a>>,
        destroy_volumes: Message<'a, VolumesOnAgent<'a>>,
        grow_volume: Message<'a, GrowOnAgent<'a>>,
        shrink_volume: Message<'a, ShrinkOnAgent<'a>>,
        update_maintenance_schedule: Message<'a, UpdateSchedule<'a>>,
        start_maintenance: Message<'a, Machines<'a>>,
        stop_maintenance: Message<'a, Machines<'a>>,
        drain_agent: Message<'a, Drain<'a>>,
        deactivate_agent: Message<'a, AgentRef<'a>>,
        reactivate_agent: Message<'a, AgentRef<'a>>,
        update_quota: Message<'a, UpdateQuota<'a>>,
        set_quota: Message<'a, SetQuota<'a>>,
        remove_quota: Message<'a, RemoveQuota<'a>>,
        teardown: Message<'a, FrameworkRef<'a>>,
        mark_agent_gone: Message<'a, AgentRef<'a>>,
    }
    pub struct ReserveOnAgent<'a> { agent_id: RequiredId<'a>, source: Resources<'a>, resources: Resources<'a> }
    pub struct UnreserveOnAgent<'a> { agent_id: RequiredId<'a>, resources: Resources<'a> }
    pub struct VolumesOnAgent<'a> { agent_id: RequiredId<'a>, volumes: Resources<'a> }
    pub struct GrowOnAgent<'a> {
        agent_id: IdField<'a>,
        volume: Required<'a, WholeResource<'a>>,
        addition: Required<'a, WholeResource<'a>>,
    }
    pub struct ShrinkOnAgent<'a> {
        agent_id: IdField<'a>,
        volume: Required<'a, WholeResource<'a>>,
        subtract: Required<'a, &'a Scalar<'a>>,
    }
    pub struct GetMetrics<'a> { timeout: Message<'a, Duration<'a>> }
    pub struct SetLoggingLevel<'a> { level: Required<'a, u32>, duration: Required<'a, &'a Duration<'a>> }
    pub struct ListFiles<'a> { path: RequiredText<'a> }
    pub struct ReadFile<'a> { path: RequiredText<'a>, offset: Required<'a, u64>, length: Field<'a, u64> }
    pub struct Weights<'a> { weight_infos: Messages<'a, Weight<'a>> }
    pub struct Weight<'a> { weight: Required<'a, f64>, role: Text<'a> }
    pub struct UpdateSchedule<'a> { schedule: Required<'a, &'a Schedule<'a>> }
    pub struct Schedule<'a> { windows: Messages<'a, Window<'a>> }
    pub struct Window<'a> { machine_ids: Messages<'a, Machine<'a>>, unavailability: Required<'a,
        &'a Unavailability<'a>> }
    pub struct Machines<'a> { machines: Messages<'a, Machine<'a>> }
    pub struct Machine<'a> { hostname: Text<'a>, ip: Text<'a> }
    pub struct Drain<'a> { agent_id: RequiredId<'a>, max_grace_period: Message<'a, Seconds<'a>>,
        mark_gone: Field<'a, bool> }
    pub struct Seconds<'a> { seconds: Field<'a, i64>, nanos: Field<'a, i32> }
    pub struct AgentRef<'a> { agent_id: RequiredId<'a> }
    pub struct FrameworkRef<'a> { framework_id: RequiredId<'a> }
    pub struct UpdateQuota<'a> { force: Field<'a, bool>, quota_configs: Messages<'a, QuotaConfig<'a>> }
    pub struct QuotaConfig<'a> { role: RequiredText<'a>, guarantees: Map<'a, &'a Scalar<'a>>,
        limits: Map<'a, &'a Scalar<'a>> }
    pub struct SetQuota<'a> { quota_request: Required<'a, &'a QuotaRequest<'a>> }
    pub struct QuotaRequest<'a> { force: Field<'a, bool>, role: Text<'a>, guarantee: Resources<'a> }
    pub struct RemoveQuota<'a> { role: RequiredText<'a> }
}
