//! Frameworks, agents, offers and calls.

use crate::packs::mesos::agent::{self, hosting};
use crate::packs::mesos::calls::{self, acknowledge};
use crate::packs::mesos::offers::{self, accepting};
use crate::packs::mesos::{constraints, framework, master};

macro_rules! inverse_offer {
    () => {
        manifest!(
            "MesosOffer",
            "inverse-1",
            "inverse_offer: {id: {value: I1}, framework_id: {value: F1}, \
            agent_id: {value: S1}, unavailability: {start: {nanoseconds: 0}}}"
        )
    };
}

macro_rules! resubscribe {
    ($type:literal, $body:literal, $fields:literal) => {
        concat!(
            "spec: {type: ",
            $type,
            ", ",
            $body,
            ": {framework_info: {id: {value: F1}, name: batch, ",
            $fields,
            "}}}"
        )
    };
}

tables! {
    under "spec.framework_info"; {
        framework::ROLE => "role Forbidden"
        framework::ROLES => "roles Forbidden" {
            "none": "spec: {framework_info: {roles: []}}" => "",
            "suppressing one is no second fault": "spec: {framework_info: {roles: [eng]}, suppressed_roles: \
                [eng]}" => "roles Forbidden",
        }
        framework::ROLES_DUPLICATE => "roles[1] Duplicate"
        framework::FAILOVER_TIMEOUT => "failover_timeout Invalid" {
            "the most": "spec: {framework_info: {failover_timeout: -9223372036}}" => "",
            "one more": "spec: {framework_info: {failover_timeout: -9223372037}}" => "failover_timeout Invalid",
        }
        framework::FILTER_EMPTY => "offer_filters[eng].min_allocatable_resources.quantities[0].quantities \
            Required"
        framework::FILTER_QUANTITY
            => "offer_filters[eng].min_allocatable_resources.quantities[0].quantities[cpus].value Invalid"
        framework::SUPPRESSED_ROLE => "spec.suppressed_roles[0] Invalid" {
            "the default role": "spec: {suppressed_roles: ['*', '*']}" => "",
        }
        framework::PRINCIPAL => "principal Forbidden" {
            "none is written": "{}" => "",
            "the user is no principal": given!("{user: admin}", "spec: {framework_info: {principal: ops}}")
                => "",
            "every user is one": given!("{user: admin, flags: [--mesos-principal-prefix=]}",
                "spec: {framework_info: {principal: ops}}")
                => "principal Forbidden",
        }
        framework::PRINCIPAL_IMMUTABLE => "principal Forbidden" {
            "removed": "{}" => "principal Forbidden",
            "added": given!("{old: {}}", "spec: {framework_info: {principal: ''}}") => "principal Forbidden",
        }
        framework::USER_IMMUTABLE => "user Forbidden"
        framework::CHECKPOINT_IMMUTABLE => "checkpoint Forbidden"
    }
    under "spec.offer_constraints.role_constraints[*].groups"; {
        constraints::ROLE => "spec.offer_constraints.role_constraints[ads] Invalid"
        constraints::EMPTY => "Required" {
            "a group": "spec: {offer_constraints: {role_constraints: {'*': {groups: [{}]}}}}"
                => "[0].attribute_constraints Required",
        }
        constraints::SELECTOR => "[0].attribute_constraints[0].selector Required" {
            "UNKNOWN": constraint!("pseudoattribute_type: UNKNOWN", "exists: {}")
                => "[0].attribute_constraints[0].selector Required",
        }
        constraints::PREDICATE => "[0].attribute_constraints[0].predicate Required"
        constraints::REGEX => "[0].attribute_constraints[0].predicate.text_matches.regex Invalid"
    }
    under "spec"; {
        framework::RESUBSCRIBE_IGNORED => "subscribe.framework_info.user Forbidden" {
            "an update may not": resubscribe!("UPDATE_FRAMEWORK", "update_framework", "user: root")
                => "update_framework.framework_info.user Forbidden framework-user-immutable",
            "the caller stands in for the stored principal":
                given!("{user: 'mesos:ops'}",
                    resubscribe!("SUBSCRIBE", "subscribe", "user: svc, principal: ops")) => "",
            "with no caller it is a change": resubscribe!("SUBSCRIBE", "subscribe", "user: svc, principal: ops")
                => "subscribe.framework_info.principal Forbidden framework-principal-immutable",
        }
        agent::CHECKPOINT => "checkpointed_resources Forbidden" {
            "on an update": given!("{old: {}}",
                concat!("spec: {agent_info: {checkpoint: false}, ",
                    list!("checkpointed_resources", volume!("db", 64)), "}")) => "",
        }
        agent::FRAMEWORK_DUPLICATE => "frameworks[1].id Duplicate"
        agent::FRAMEWORK_UNKNOWN => "tasks[0].framework_id NotFound" {
            "an executor names none": hosting!("executor_infos: [{executor_id: {value: E1}}]")
                => "executor_infos[0].framework_id NotFound",
            "an id is unreadable": concat!("spec: {frameworks: [{id: F1, name: a, user: b}], ",
                list!("tasks", known_task!("T1", "TASK_RUNNING")), "}")
                => "frameworks[0].id TypeInvalid json-type",
        }
        agent::EXECUTOR_DUPLICATE => "executor_infos[1].executor_id Duplicate"
        agent::TASK_AGENT => "tasks[0].agent_id Invalid" {
            "the name is the id": concat!("metadata: {name: S1}\n", hosting!("agent_info: {id: null}", list!("tasks", known_task!("T1", "TASK_RUNNING")))) => "",
        }
        agent::TASK_EXECUTOR => "tasks[0].executor_id NotFound" {
            "it is listed": hosting!(list!("executor_infos", executor_info!([])),
                list!("tasks", known_task!("T1", "TASK_RUNNING", "executor_id: {value: E1}"))) => "",
        }
        agent::TASK_DUPLICATE => "tasks[1].task_id Duplicate"
        master::ID_TAKEN => "agent_info.id Duplicate" {
            "by a name": "{metadata: {name: S2}, spec: {agent_info: {id: null}}}" => "agent_info.id Duplicate",
            "in another namespace": "{metadata: {namespace: other}, spec: {agent_info: {id: {value: S2}}}}"
                => "",
            "by its stored copy": "{metadata: {name: node-2}, spec: {agent_info: {id: {value: S2}}}}" => "",
        }
        offers::ONE_OF => "offer Required" {
            "both": "spec: {inverse_offer: {id: {value: I1}, framework_id: {value: F1}, unavailability: \
                {start: {nanoseconds: 0}}}}"
                => "inverse_offer Forbidden",
            "the two sorts share their ids": given!(with!(inverse_offer!()),
                "spec: {offer: {id: {value: I1}}}") => "offer.id Duplicate id-taken",
        }
        calls::TYPE => "type Required"
        calls::BODY => "get_metrics Required" {
            "SUBSCRIBE needs none": "spec: {type: SUBSCRIBE}" => "",
            "TEARDOWN does": "spec: {type: TEARDOWN}" => "teardown Required",
        }
        calls::FRAMEWORK_ID => "framework_id Required" {
            "an update is not said to differ as well": "spec: {type: UPDATE_FRAMEWORK, framework_id: null, \
                update_framework: {framework_info: {id: {value: F1}, name: a, user: b}}}" => "framework_id Required",
            "a stray body is only decoded": "spec: {accept: {operations: [{launch: {task_infos: [{name: a, \
                task_id: {value: ''}}]}}]}}"
                => "accept.operations[0].launch.task_infos[0].agent_id Required json-required",
        }
        calls::FRAMEWORK_ID_DIFFERS => "framework_id Invalid" {
            "neither has one": "spec: {type: SUBSCRIBE, framework_id: null, subscribe: {framework_info: \
                {name: a, user: b}}}" => "",
        }
        calls::FRAMEWORK_UNKNOWN => "framework_id NotFound" {
            "its offers are not blamed too": given!(with!(agent!(),
                offer!("offer-1": "O1" to "F2" on "S1")), job!()) => "framework_id NotFound",
        }
        calls::PRINCIPAL => "framework_id Forbidden" {
            "the caller has none": "given: {user: ops}" => "",
        }
        calls::AGENT_ID => "acknowledge_operation_status.agent_id Required"
        calls::AGENT_UNKNOWN => "reserve_resources.agent_id NotFound"
        calls::UUID => "acknowledge.uuid Invalid" {
            "no padding": acknowledge!("m5vOZ4e0Tx2lVQxCkKfR3g") => "",
            "15 bytes and a digit": acknowledge!("m5vOZ4e0Tx2lVQxCkKfR3") => "acknowledge.uuid Invalid",
            "version 6": acknowledge!("m5vOZ4e0bx2lVQxCkKfR3g==") => "acknowledge.uuid Invalid",
        }
        calls::ROLE => "revive.roles[0] Invalid" {
            "no role at all": "spec: {type: SUPPRESS, suppress: {roles: [eng/]}}"
                => "suppress.roles[0] Invalid role-slashes",
        }
        calls::TYPE_UNKNOWN => "type Invalid"
    }
    under "spec.accept.offer_ids"; {
        offers::NONE => "Required"
        offers::DUPLICATE => "[1] Duplicate"
        offers::UNKNOWN => "[0] NotFound" {
            "an inverse offer": given!(with!(framework!(), inverse_offer!()), accepting!("I1"))
                => "[0] NotFound",
            "as an inverse offer": "spec: {type: ACCEPT_INVERSE_OFFERS, accept_inverse_offers: \
                {inverse_offer_ids: [{value: O1}]}}"
                => "spec.accept_inverse_offers.inverse_offer_ids[0] NotFound",
            "nothing is fitted, and the other rules run": given!(with!(framework!()),
                job!([scalar!("cpus", 99)], "check: {}"))
                => "[0] NotFound; spec.accept.operations[0].launch.task_infos[0].check.type Required \
                    check-type",
        }
        offers::FRAMEWORK => "[0] Forbidden"
        offers::ROLE => "[1] Invalid" {
            "none, and the framework has two": given!(
                with!(framework!("roles: [a, b], capabilities: [{type: MULTI_ROLE}]"), agent!(), offer!()),
                    accepting!("O1")
            ) => "[0] Invalid",
        }
        offers::AGENT => "[1] Invalid"
        offers::AGENT_UNKNOWN => "[0] NotFound"
        offers::DECLINE_UNKNOWN => "spec.decline.offer_ids[0] NotFound"
    }
}
