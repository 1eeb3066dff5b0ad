//! Calls to the scheduler and operator APIs: their type, their body, and whom they come from.

use std::sync::Arc;

use super::examples::{ONLY_AGENT, ONLY_FRAMEWORK, OPERATOR_CALL};
use super::framework::{self, Change};
use super::json::{Bytes, Choice, Enumeration};
use super::ledger::{Framework, Ledger};
use super::master::{self, Master};
use super::message::check_body;
use super::model::{Accept, IdField, OperatorCall, SchedulerCall, Subscription, Texts};
use super::names::{Roles, check_role};
use super::offers::{self, Acceptor, Sort};
use super::{operations, reserve, resize, volumes};
use crate::engine::reader::{Arena, Field, Section};
use crate::engine::{Class, Report, Unknown, rules};
use crate::json::Document;

macro_rules! acknowledge {
    ($uuid:literal) => {
        concat!(
            "spec: {type: ACKNOWLEDGE, acknowledge: {agent_id: {value: S1}, task_id: {value: T1}, uuid: '",
            $uuid,
            "'}}"
        )
    };
}
#[cfg(test)]
pub(super) use acknowledge;

rules! {
    TYPE = "mesos/call-type" {
        summary: "a call has a type that Mesos knows",
        why: "The type says which field holds the body.",
        base: OPERATOR_CALL,
        failing: "spec: {type: GET_STATUS}",
        passing: "spec: {type: GET_STATE}",
    }
    BODY = "mesos/call-body" {
        summary: "a call has the body that its type needs",
        why: "The body is the field named as the type in lower case. It may be empty, but it must be there.",
        base: OPERATOR_CALL,
        failing: "spec: {type: GET_METRICS}",
        passing: "spec: {type: GET_METRICS, get_metrics: {}}",
    }
    FRAMEWORK_ID = "mesos/call-framework-id" {
        summary: "each scheduler call but SUBSCRIBE names its framework",
        why: "The master does not take it from the connection.",
        given: ONLY_FRAMEWORK,
        failing: "spec: {type: REVIVE, framework_id: null}",
        passing: "spec: {type: REVIVE}",
    }
    FRAMEWORK_ID_DIFFERS = "mesos/call-framework-id-differs" {
        summary: "a call and its FrameworkInfo have the same id, or both have none",
        why: "They name one framework.",
        failing: "spec: {type: SUBSCRIBE, subscribe: {framework_info: {name: batch, user: svc}}}",
        passing: "spec: {type: SUBSCRIBE, subscribe: {framework_info: {id: {value: F1}, name: batch, user: \
            svc}}}",
    }
    FRAMEWORK_UNKNOWN = "mesos/call-framework-unknown" {
        summary: "the framework of a scheduler call exists",
        why: "Only a framework that has subscribed may make other calls.",
        given: ONLY_FRAMEWORK,
        failing: "spec: {framework_id: {value: F2}}",
        passing: "spec: {framework_id: {value: F1}}",
    }
    PRINCIPAL = "mesos/call-principal" {
        summary: "a scheduler call comes from the principal of its framework",
        why: "Nobody may act for another's framework. This holds only if both the caller and the framework \
            have a principal.",
        given: with!(framework!("principal: batch")),
        failing: "given: {user: 'mesos:ops'}",
        passing: "given: {user: 'mesos:batch'}",
    }
    AGENT_ID = "mesos/call-agent-id" {
        summary: "resizing a volume, or acknowledging an operation, names the agent",
        why: "The field is optional for the sake of resource providers without an agent, which Mesos does \
            not have.",
        given: ONLY_FRAMEWORK,
        failing: "spec: {type: ACKNOWLEDGE_OPERATION_STATUS, acknowledge_operation_status: \
            {operation_id: {value: op-1}, uuid: m5vOZ4e0Tx2lVQxCkKfR3g==}}",
        passing: "spec: {type: ACKNOWLEDGE_OPERATION_STATUS, acknowledge_operation_status: \
            {agent_id: {value: S1}, operation_id: {value: op-1}, uuid: m5vOZ4e0Tx2lVQxCkKfR3g==}}",
    }
    AGENT_UNKNOWN = "mesos/call-agent-unknown" {
        summary: "the agent whose resources an operator changes exists",
        why: "Reservations and volumes are kept by their agent.",
        base: OPERATOR_CALL,
        given: ONLY_AGENT,
        failing: given!(with!(), operator!("RESERVE_RESOURCES", "reserve_resources",
            list!("resources", scalar!("cpus", 1, reserved!("eng"))))),
        passing: operator!("RESERVE_RESOURCES", "reserve_resources",
            list!("resources", scalar!("cpus", 1, reserved!("eng")))),
    }
    UUID = "mesos/call-uuid" {
        summary: "an acknowledgement holds the 16 bytes of a UUID, in base64",
        why: "It is the one from the status update, as it was sent. The usual form with dashes is not \
            accepted.",
        given: ONLY_FRAMEWORK,
        failing: acknowledge!("AAAAAAAAAAAAAAAAAAAAAA=="),
        passing: acknowledge!("m5vOZ4e0Tx2lVQxCkKfR3g=="),
    }
    ROLE = "mesos/call-role" {
        summary: "a framework revives and suppresses only roles that it has",
        why: "The master drops the whole call otherwise.",
        given: ONLY_FRAMEWORK,
        failing: "spec: {type: REVIVE, revive: {roles: [ads]}}",
        passing: "spec: {type: REVIVE, revive: {roles: [eng]}}",
    }
    TYPE_UNKNOWN = "mesos/call-type-unknown" {
        class: Class::Advice,
        summary: "a call is not of the type UNKNOWN",
        why: "The master finds no fault in it, and then answers that it is not implemented.",
        base: OPERATOR_CALL,
        failing: "spec: {type: UNKNOWN}",
        passing: "spec: {type: GET_HEALTH}",
    }
}

pub fn check_scheduler(call: &Section<'_, SchedulerCall<'_>>, master: &Master<'_>, report: &mut Report) {
    use super::model::SchedulerCallType::*;

    let kind = check_type(&call.kind, report);
    if kind != Some(ACCEPT)
        && let Some(accept) = call.accept.get()
    {
        operations::only_read(&accept.operations, report);
    }
    let Some(kind) = kind else { return };
    if !matches!(kind, UNKNOWN | TEARDOWN | REVIVE | SUPPRESS) {
        check_body(&BODY, &call.place, kind, report);
    }
    if kind == SUBSCRIBE {
        if let Some(body) = call.subscribe.get() {
            subscribe(&call.framework_id, body, master, report);
        }
        return;
    }

    let (arena, found) = (Arena::new(), find_framework(&call.framework_id, master, report));
    let info = found.as_ref().and_then(|found| framework::stored(found.as_ref()?.root(), &arena));
    if master
        .caller
        .zip(info.and_then(|info| info.principal.get()))
        .is_some_and(|(caller, owner)| caller != owner)
    {
        report.forbidden(&PRINCIPAL, &call.framework_id, "this framework belongs to another principal");
    }
    let framework = info.and_then(Framework::of);
    if matches!(found, Some(Some(_))) && framework.is_none() {
        let why = Unknown::Disabled("this framework is invalid, so its roles are unknown".into());
        report.unchecked(&FRAMEWORK_UNKNOWN, &call.framework_id, &why);
    }
    let roles = framework.as_ref().map(|framework| &framework.roles);
    let is_missing = matches!(found, Some(None));
    let acceptor = Acceptor {
        id: if is_missing { None } else { call.framework_id.id() },
        only_role: roles.map(only_role),
    };

    match kind {
        ACCEPT if let Some(body) = call.accept.get() => {
            accept(body, call.framework_id.id(), framework, acceptor, master, report);
        }
        DECLINE if let Some(body) = call.decline.get() => {
            offers::check_declined(&body.offer_ids, Sort::Offer, master, report)
        }
        ACCEPT_INVERSE_OFFERS if let Some(body) = call.accept_inverse_offers.get() => {
            offers::check_accepted(&body.inverse_offer_ids, Sort::Inverse, acceptor, master, report);
        }
        DECLINE_INVERSE_OFFERS if let Some(body) = call.decline_inverse_offers.get() => {
            offers::check_declined(&body.inverse_offer_ids, Sort::Inverse, master, report);
        }
        REVIVE if let Some(body) = call.revive.get() => check_roles(&body.roles, roles, report),
        SUPPRESS if let Some(body) = call.suppress.get() => check_roles(&body.roles, roles, report),
        ACKNOWLEDGE if let Some(body) = call.acknowledge.get() => check_uuid(&body.uuid, report),
        ACKNOWLEDGE_OPERATION_STATUS if let Some(body) = call.acknowledge_operation_status.get() => {
            check_uuid(&body.uuid, report);
            check_has_agent(&body.agent_id, report);
        }
        UPDATE_FRAMEWORK if let Some(body) = call.update_framework.get() => {
            let is_same = call.framework_id.is_present() && check_same_id(&call.framework_id, body, report);
            let old = if is_same { info } else { None };
            framework::check(body, old, Change::UpdateFramework, master, report);
        }
        _ => {}
    }
}

fn only_role<'a>(roles: &Roles<'a>) -> Option<&'a str> {
    if roles.len() == 1 { roles.iter().next().copied() } else { None }
}

pub fn check_operator(call: &Section<'_, OperatorCall<'_>>, master: &Master<'_>, report: &mut Report) {
    use super::model::OperatorCallType::*;

    let Some(kind) = check_type(&call.kind, report) else { return };
    if kind == GET_METRICS || !matches!(kind, UNKNOWN | SUBSCRIBE) && !kind.name().starts_with("GET_") {
        check_body(&BODY, &call.place, kind, report);
    }
    let on = |agent_id: &IdField<'_>, report: &mut Report| {
        Ledger::of_operator(master, find_agent(agent_id, master, report))
    };
    match kind {
        RESERVE_RESOURCES if let Some(body) = call.reserve_resources.get() => {
            reserve::reserve(&body.resources, &body.source, &on(&body.agent_id, report), report);
        }
        UNRESERVE_RESOURCES if let Some(body) = call.unreserve_resources.get() => {
            reserve::unreserve(&body.resources, &on(&body.agent_id, report), report);
        }
        CREATE_VOLUMES if let Some(body) = call.create_volumes.get() => {
            volumes::create(&body.volumes, &mut on(&body.agent_id, report), report);
        }
        DESTROY_VOLUMES if let Some(body) = call.destroy_volumes.get() => {
            volumes::destroy(&body.volumes, &mut on(&body.agent_id, report), report);
        }
        GROW_VOLUME if let Some(body) = call.grow_volume.get() => {
            resize::grow(
                &call.grow_volume.place,
                &body.volume,
                &body.addition,
                &on(&body.agent_id, report),
                report,
            );
        }
        SHRINK_VOLUME if let Some(body) = call.shrink_volume.get() => {
            resize::shrink(
                &call.shrink_volume.place,
                &body.volume,
                &body.subtract,
                &on(&body.agent_id, report),
                report,
            );
        }
        _ => {}
    }
}

fn check_type<E: Enumeration>(kind: &Choice<'_, E>, report: &mut Report) -> Option<E> {
    if kind.is_absent() {
        report.required(&TYPE, kind, kind.expectation()).gates_later_rules();
    } else if kind.is_unset() {
        report.invalid(&TYPE_UNKNOWN, kind, "the master does nothing with a call of this type");
    }
    kind.get()
}

fn find_framework(
    field: &IdField<'_>,
    master: &Master<'_>,
    report: &mut Report,
) -> Option<Option<Arc<Document>>> {
    if field.is_absent() {
        report.required(&FRAMEWORK_ID, field, "only SUBSCRIBE may leave it out").gates_later_rules();
    }
    let id = field.id()?;
    let found = master.find(&master::FRAMEWORKS, id, &FRAMEWORK_UNKNOWN, field, report)?;
    if found.is_none() {
        let detail = "no MesosFramework of this namespace has this id";
        report.not_found(&FRAMEWORK_UNKNOWN, field, detail).showing(id).gates_later_rules();
    }
    Some(found)
}

fn find_agent(field: &IdField<'_>, master: &Master<'_>, report: &mut Report) -> Option<Arc<Document>> {
    report.gate(|report| check_has_agent(field, report));
    let id = field.id()?;
    let found = master.find(&master::AGENTS, id, &AGENT_UNKNOWN, field, report)?;
    if found.is_none() {
        let detail = "no MesosAgent of this namespace has this id";
        report.not_found(&AGENT_UNKNOWN, field, detail).showing(id).gates_later_rules();
    }
    found
}

fn check_has_agent(field: &IdField<'_>, report: &mut Report) {
    if field.is_absent() {
        report.required(&AGENT_ID, field, "");
    }
}

fn subscribe(id: &IdField<'_>, body: &Subscription<'_>, master: &Master<'_>, report: &mut Report) {
    let is_same = check_same_id(id, body, report);
    let known_id = id.id().filter(|id| is_same && !id.is_empty());
    let found = known_id.and_then(|known| {
        master.find(&master::FRAMEWORKS, known, &framework::PRINCIPAL_IMMUTABLE, id, report)?
    });
    let arena = Arena::new();
    let old = found.as_ref().and_then(|found| framework::stored(found.root(), &arena));
    framework::check(body, old, Change::Subscribe, master, report);
}

fn check_same_id(field: &IdField<'_>, body: &Subscription<'_>, report: &mut Report) -> bool {
    let inner = body.framework_info.get().and_then(|info| info.id.id_or_empty());
    let Some((outer, inner)) = field.id_or_empty().zip(inner) else { return false };
    if outer != inner {
        let detail = "must be the same as framework_info.id";
        report.invalid(&FRAMEWORK_ID_DIFFERS, field, detail).showing(outer).gates_later_rules();
    }
    outer == inner
}

fn accept<'a>(
    body: &Accept<'_>,
    framework_id: Option<&'a str>,
    framework: Option<Framework<'a>>,
    acceptor: Acceptor<'_>,
    master: &'a Master<'a>,
    report: &mut Report,
) {
    let accepted = offers::check_accepted(&body.offer_ids, Sort::Offer, acceptor, master, report);
    if !master.is_pending() {
        operations::check_all(
            &body.operations,
            &mut Ledger::of_accept(master, framework_id, framework, accepted),
            report,
        );
    }
}

fn check_roles(list: &Texts<'_>, own: Option<&Roles<'_>>, report: &mut Report) {
    for field in list.items() {
        if check_role(field, report).zip(own).is_some_and(|(role, own)| !own.contains(role)) {
            report.invalid(&ROLE, field, "must be one of the framework's roles");
        }
    }
}

fn check_uuid(field: &Field<'_, Bytes<'_>>, report: &mut Report) {
    let detail = match field.get().map(Bytes::to_vec) {
        Some(bytes) if bytes.len() != 16 => format!("must be the 16 bytes of a UUID, not {}", bytes.len()),
        Some(bytes) if !(1..=5).contains(&(bytes[6] >> 4)) => "must be a UUID of version 1 to 5".to_owned(),
        _ => return,
    };
    report.invalid(&UUID, field, detail);
}
