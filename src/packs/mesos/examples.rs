//! The manifests that the examples of the rules patch, and macros that spell out their long parts.
//!
//! The framework is `F1`, with the role `eng`. The offer `O1` gives it resources of the agent `S1`.

macro_rules! manifest {
    ($kind:literal, $name:literal, $($spec:expr),*) => {
        concat!(
            "{apiVersion: mesos.fieldgate.dev/v1alpha1, kind: ", $kind, ", metadata: {name: ", $name,
                "}, spec: {",
            $($spec,)* "}}"
        )
    };
}

/// A field that holds a list.
macro_rules! list {
    ($field:literal $(, $item:expr)*) => { concat!($field, ": [", $($item, ", ",)* "]") };
}

macro_rules! scalar {
    ($name:literal, $value:expr $(, $field:expr)*) => {
        concat!("{name: ", $name, ", type: SCALAR, scalar: {value: ", $value, "}", $(", ", $field,)* "}")
    };
}

macro_rules! ports {
    ($($begin:literal to $end:literal),*) => {
        concat!("{name: ports, type: RANGES, ranges: {range: [",
            $("{begin: ", $begin, ", end: ", $end, "}, ",)* "]}}")
    };
}

/// The field that reserves a resource for each role in turn.
macro_rules! reserved {
    ($($role:literal),+) => { list!("reservations" $(, concat!("{type: DYNAMIC, role: '", $role, "'}"))+) };
}

/// A volume of `eng`. What follows a semicolon goes into its `disk`.
macro_rules! volume {
    ($id:literal, $size:expr $(, $field:expr)* $(; $disk:expr)?) => {
        scalar!("disk", $size, reserved!("eng"), concat!(
            "disk: {persistence: {id: '", $id, "'}, volume: {mode: RW, container_path: data}",
                $(", ", $disk,)? "}"
        ) $(, $field)*)
    };
}

/// A disk of a resource provider, with these fields in its `source`.
macro_rules! provided {
    ($source:literal) => {
        scalar!("disk", 100, "provider_id: {value: P1}", concat!("disk: {source: {", $source, "}}"))
    };
}

macro_rules! framework {
    ($($field:expr),*) => {
        manifest!("MesosFramework", "batch", "framework_info: {id: {value: F1}, name: batch, user: svc",
            $(", ", $field,)* "}")
    };
}

macro_rules! agent {
    ($($field:expr),*) => {
        manifest!("MesosAgent", "node-1", "agent_info: {id: {value: S1}, hostname: node-1}" $(, ", ", $field)*)
    };
}

macro_rules! capable {
    ($($capability:literal),*) => { list!("agent_capabilities" $(, concat!("{type: ", $capability, "}"))*) };
}

macro_rules! offer {
    ($name:literal: $id:literal to $framework:literal on $agent:literal $(, $field:expr)*) => {
        manifest!("MesosOffer", $name, "offer: {id: {value: ", $id, "}, framework_id: {value: ", $framework,
            "}, agent_id: {value: ", $agent, "}, hostname: node-1", $(", ", $field,)* "}")
    };
    ($($resource:expr),*) => { offer!("offer-1": "O1" to "F1" on "S1", list!("resources" $(, $resource)*)) };
}

/// The objects that exist.
macro_rules! with {
    ($($object:expr),*) => { concat!("{", list!("with" $(, $object)*), "}") };
}

/// The framework, the agent with these further fields, and an offer of these resources or the usual ones.
macro_rules! state {
    (agent: [$($field:expr),*], offered: [$($resource:expr),*]) => {
        with!(framework!("role: eng"), agent!($($field),*), offer!($($resource),*))
    };
    (agent: [$($field:expr),*]) => {
        state!(agent: [$($field),*], offered: [scalar!("cpus", 4), scalar!("mem", 1024),
            scalar!("disk", 1024), ports!(31000 to 31099)])
    };
    (offered: [$($resource:expr),*]) => { state!(agent: [], offered: [$($resource),*]) };
    () => { state!(agent: []) };
}

/// A patch that sets the resources of the base offer.
macro_rules! offering {
    ($($resource:expr),*) => { concat!("spec: {offer: {", list!("resources" $(, $resource)*), "}}") };
}

/// A patch that makes the base call an ACCEPT of these operations.
macro_rules! accept {
    ($($operation:expr),*) => {
        concat!("spec: {type: ACCEPT, accept: {offer_ids: [{value: O1}], ",
            list!("operations" $(, $operation)*), "}}")
    };
}

macro_rules! operation {
    ($type:literal, $body:literal $(, $field:expr)*) => { concat!("{type: ", $type, ", ", $body, ": {",
        $($field, ", ",)* "}}") };
}

macro_rules! reserve {
    ($($resource:expr),*) => { operation!("RESERVE", "reserve", list!("resources" $(, $resource)*)) };
}

macro_rules! unreserve {
    ($($resource:expr),*) => { operation!("UNRESERVE", "unreserve", list!("resources" $(, $resource)*)) };
}

macro_rules! create {
    ($($volume:expr),*) => { operation!("CREATE", "create", list!("volumes" $(, $volume)*)) };
}

macro_rules! destroy {
    ($($volume:expr),*) => { operation!("DESTROY", "destroy", list!("volumes" $(, $volume)*)) };
}

macro_rules! launch {
    ($($task:expr),*) => { operation!("LAUNCH", "launch", list!("task_infos" $(, $task)*)) };
}

/// A LAUNCH_GROUP of these tasks under this executor.
macro_rules! group {
    ($executor:expr $(, $task:expr)*) => {
        operation!("LAUNCH_GROUP", "launch_group", $executor,
            concat!("task_group: {", list!("tasks" $(, $task)*), "}"))
    };
}

/// A task with these resources, or else with one CPU.
macro_rules! task {
    ($id:literal, [$($resource:expr),*] $(, $field:expr)*) => {
        concat!("{name: job, task_id: {value: '", $id, "'}, agent_id: {value: S1}, ",
            list!("resources" $(, $resource)*), $(", ", $field,)* "}")
    };
    ($id:literal $(, $field:expr)*) => { task!($id, [scalar!("cpus", 1)] $(, $field)*) };
}

/// A task that an agent reports.
macro_rules! known_task {
    ($id:literal, $state:literal $(, $field:expr)*) => {
        concat!("{name: job, task_id: {value: ", $id,
            "}, framework_id: {value: F1}, agent_id: {value: S1}, state: ",
            $state, $(", ", $field,)* "}")
    };
}

/// The executor `E1`, with these resources or else with the least that is asked of one.
macro_rules! executor_info {
    ([$($resource:expr),*] $(, $field:expr)*) => {
        concat!("{executor_id: {value: E1}, framework_id: {value: F1}, ",
            list!("resources" $(, $resource)*), $(", ", $field,)* "}")
    };
    ($($field:expr),*) => {
        executor_info!([scalar!("cpus", 0.1), scalar!("mem", 32), scalar!("disk", 1)] $(, $field)*)
    };
}

macro_rules! executor {
    ($($part:tt)*) => { concat!("executor: ", executor_info!($($part)*)) };
}

/// A patch that launches one task with a command, and with these resources or fields.
macro_rules! job {
    ([$($resource:expr),*] $(, $field:expr)*) => {
        accept!(launch!(task!("T1", [$($resource),*], "command: {value: ./run}" $(, $field)*)))
    };
    ($($field:expr),*) => { job!([scalar!("cpus", 1)] $(, $field)*) };
}

/// A patch that launches one task under an executor of its own.
macro_rules! custom {
    ($($part:tt)*) => { accept!(launch!(task!("T1", executor!($($part)*)))) };
}

/// A patch that launches these tasks under the default executor.
macro_rules! pod {
    ($($task:expr),*) => { accept!(group!(executor!("type: DEFAULT") $(, $task)*)) };
}

/// A patch that launches a task with this one variable in its environment.
macro_rules! variable {
    ($fields:literal) => {
        accept!(launch!(task!(
            "T1",
            concat!("command: {environment: {variables: [{name: TOKEN, ", $fields, "}]}}")
        )))
    };
}

/// A patch that gives the base framework this one constraint.
macro_rules! constraint {
    ($selector:literal, $predicate:literal) => {
        concat!(
            "spec: {offer_constraints: {role_constraints: {'*': {groups: [{attribute_constraints: \
            [{selector: {",
            $selector,
            "}, predicate: {",
            $predicate,
            "}}]}]}}}}"
        )
    };
}

/// A patch that makes the base operator call one about the agent.
macro_rules! operator {
    ($type:literal, $body:literal $(, $field:expr)*) => {
        concat!("spec: ", operation!($type, $body, "agent_id: {value: S1}" $(, $field)*))
    };
}

macro_rules! grow {
    ($volume:expr, $addition:expr) => {
        operator!(
            "GROW_VOLUME",
            "grow_volume",
            concat!("volume: ", $volume),
            concat!("addition: ", $addition)
        )
    };
}

macro_rules! shrink {
    ($volume:expr, $by:expr) => {
        operator!(
            "SHRINK_VOLUME",
            "shrink_volume",
            concat!("volume: ", $volume),
            concat!("subtract: {value: ", $by, "}")
        )
    };
}

macro_rules! create_disk {
    ($source:expr, $target:literal) => {
        accept!(operation!("CREATE_DISK", "create_disk", concat!("source: ", $source), $target))
    };
}

macro_rules! destroy_disk {
    ($source:expr) => {
        accept!(operation!("DESTROY_DISK", "destroy_disk", concat!("source: ", $source)))
    };
}

/// A patch that assumes something else than its rule does.
macro_rules! given {
    ($given:expr, $patch:expr) => {
        concat!($patch, "\ngiven: ", $given)
    };
}

pub const SCHEDULER_CALL: &str =
    manifest!("MesosSchedulerCall", "call-1", "type: TEARDOWN, framework_id: {value: F1}");
pub const OPERATOR_CALL: Option<&str> = Some(manifest!("MesosOperatorCall", "call-1", "type: GET_STATE"));
pub const FRAMEWORK: Option<&str> = Some(framework!());
pub const AGENT: Option<&str> = Some(agent!());
pub const OFFER: Option<&str> = Some(offer!());
pub const STATE: &str = state!();
pub const ONLY_FRAMEWORK: &str = with!(framework!("role: eng"));
pub const ONLY_AGENT: &str = with!(agent!());
