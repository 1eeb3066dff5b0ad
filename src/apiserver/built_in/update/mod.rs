//! What an update may not change. Each finding is at the field that changed, with its old value.

mod changes;
pub mod data;
mod gates;
pub mod job;
pub mod pod;
pub mod service;
pub mod storage;

use std::collections::BTreeSet;

pub use self::changes::Update;
use super::examples::{DEPLOYMENT, INGRESS_CLASS, ROLE_BINDING, STATEFUL_SET};
use super::subject::Subject;
use crate::engine::{Class, Report, rules};
use crate::field::Reason::{Forbidden, Invalid};
use crate::json::Value;

rules! {
    SELECTOR = "kubernetes/selector-immutable" {
        class: Class::Transition,
        summary: "a workload keeps its selector",
        why: "Its Pods would be left without an owner. Keep versions and chart names out of a selector; to change \
              one, delete the workload first or give it a new name.",
        base: Some(DEPLOYMENT),
        given: "old: {}",
        failing: "spec: {selector: {matchLabels: {tier: front}}, template: {metadata: {labels: {tier: front}}}}",
        passing: "spec: {template: {metadata: {labels: {tier: front}}}}",
    }
    STATEFUL_SET_SPEC = "kubernetes/statefulset-immutable" {
        class: Class::Transition,
        summary: "a StatefulSet keeps its serviceName, podManagementPolicy and volumeClaimTemplates",
        why: "That includes the size and the labels of a claim template. Grow the claims themselves, then delete the \
              StatefulSet with --cascade=orphan and apply it again.",
        base: Some(STATEFUL_SET),
        given: "old: {}",
        failing: "spec: {podManagementPolicy: Parallel}",
        passing: "spec: {podManagementPolicy: OrderedReady}",
    }
    ROLE_REF = "kubernetes/role-ref-immutable" {
        class: Class::Transition,
        summary: "a binding keeps its roleRef",
        why: "Whoever may edit the subjects of a binding must not be able to swap its role. Make a new binding.",
        base: Some(ROLE_BINDING),
        given: "old: {}",
        failing: "roleRef: {name: writer}",
        passing: "subjects: [{kind: User, name: ci}]",
    }
    CLASS_FIELD = "kubernetes/field-immutable" {
        class: Class::Transition,
        summary: "a class, a driver, a quota or an EndpointSlice keeps the fields that define it",
        why: "These are a PriorityClass's value and preemptionPolicy, an IngressClass's controller, a RuntimeClass's \
              handler, a CSIDriver's attachRequired and volumeLifecycleModes, a ResourceQuota's scopes and an \
              EndpointSlice's addressType.",
        base: Some(INGRESS_CLASS),
        given: "old: {}",
        failing: "spec: {controller: example.com/edge-v2}",
        passing: "metadata: {labels: {version: v2}}",
    }
}

pub fn check(update: &Update<'_>, subject: &Subject<'_>, report: &mut Report) {
    match update.kind {
        "Deployment" | "DaemonSet" | "ReplicaSet" => {
            update.freeze(&SELECTOR, Invalid, "spec.selector", report)
        }
        "StatefulSet" => check_stateful_set(update, report),
        "Job" => job::check(update, report),
        "Pod" => pod::check(update, report),
        "Service" => service::check(subject, report),
        "PersistentVolumeClaim" => storage::check_claim(update, report),
        "PersistentVolume" => storage::check_volume(update, report),
        "StorageClass" => storage::check_class(update, report),
        "ConfigMap" | "Secret" => data::check(update, subject, report),
        "RoleBinding" | "ClusterRoleBinding" => update.freeze(&ROLE_REF, Invalid, "roleRef", report),
        "PriorityClass" => {
            update.freeze(&CLASS_FIELD, Forbidden, "value", report);
            update.freeze(&CLASS_FIELD, Invalid, "preemptionPolicy", report);
        }
        "CSIDriver" => {
            update.freeze(&CLASS_FIELD, Invalid, "spec.attachRequired", report);
            update.freeze(&CLASS_FIELD, Invalid, "spec.volumeLifecycleModes", report);
        }
        "IngressClass" => update.freeze(&CLASS_FIELD, Invalid, "spec.controller", report),
        "RuntimeClass" => update.freeze(&CLASS_FIELD, Invalid, "handler", report),
        "EndpointSlice" => update.freeze(&CLASS_FIELD, Invalid, "addressType", report),
        "ResourceQuota" if scopes(update.new) != scopes(update.old) => {
            update.freeze(&CLASS_FIELD, Invalid, "spec.scopes", report);
        }
        _ => {}
    }
}

fn check_stateful_set(update: &Update<'_>, report: &mut Report) {
    update.freeze(&SELECTOR, Forbidden, "spec.selector", report);
    update.freeze(&STATEFUL_SET_SPEC, Forbidden, "spec.serviceName", report);
    update.freeze(&STATEFUL_SET_SPEC, Forbidden, "spec.podManagementPolicy", report);
    for change in update.changes("spec.volumeClaimTemplates") {
        if !matches!(change.names()[..], [_, _, "apiVersion" | "kind"]) {
            update.refuse(&STATEFUL_SET_SPEC, Forbidden, &change, report);
        }
    }
}

fn scopes(quota: Value<'_>) -> BTreeSet<&str> {
    quota.descend(&["spec", "scopes"]).into_iter().flat_map(Value::items).filter_map(Value::as_str).collect()
}
