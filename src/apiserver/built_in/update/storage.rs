//! The update of a claim, a PersistentVolume or a StorageClass.

use super::changes::{Change, Update};
use crate::apiserver::built_in::examples::{CLAIM, STORAGE_CLASS, VOLUME};
use crate::apiserver::built_in::subject::quantity;
use crate::apiserver::built_in::uncertain::{CLUSTER_STATE, EMPTY_MAP, WAY_OF_APPLYING};
use crate::engine::{Class, Report, rules};
use crate::field::Reason::{Forbidden, Invalid};

rules! {
    CLAIM_SPEC = "kubernetes/claim-immutable" {
        class: Class::Transition,
        summary: "a PersistentVolumeClaim keeps its spec, but may grow",
        why: "Another class or access mode means another volume. Whether a claim can grow is up to its class.",
        base: Some(CLAIM),
        given: "old: {}",
        failing: "spec: {resources: {requests: {storage: 8G}}}",
        passing: "spec: {resources: {requests: {storage: 9G}}}",
    }
    VOLUME_SPEC = "kubernetes/volume-immutable" {
        class: Class::Transition,
        summary: "a PersistentVolume keeps its source, its volumeMode and, once it has one, its nodeAffinity",
        why: "They say where the data is. Its capacity, access modes, class and reclaim policy may change.",
        base: Some(VOLUME),
        given: "old: {}",
        failing: "spec: {nfs: {path: /attic}}",
        passing: "spec: {capacity: {storage: 16Gi}}",
    }
    CLASS_SPEC = "kubernetes/storage-class-immutable" {
        class: Class::Transition,
        summary: "a StorageClass keeps its provisioner, parameters, reclaimPolicy and volumeBindingMode",
        why: "Delete the class and create it again. The volumes that it has made are not affected.",
        base: Some(STORAGE_CLASS),
        given: "old: {}",
        failing: "reclaimPolicy: Retain",
        passing: "allowVolumeExpansion: true",
    }
}

pub fn check_claim(update: &Update<'_>, report: &mut Report) {
    for change in update.changes("spec") {
        match change.names()[1..] {
            ["volumeAttributesClassName"] => {}
            ["resources", "requests", "storage"] => check_size(update, &change, report),
            // These may be set once, by the manifest or else by the cluster.
            ["volumeName" | "storageClassName"] if change.old.is_none() => {
                if !update.is_live {
                    let detail = "can be added only if the cluster has not filled in another value";
                    report.forbidden(&CLUSTER_STATE, &change.place, detail);
                }
            }
            _ => update.refuse(&CLAIM_SPEC, Forbidden, &change, report),
        }
    }
}

fn check_size(update: &Update<'_>, change: &Change<'_>, report: &mut Report) {
    let (Some(size), Some(old_size)) =
        (change.place.value().and_then(quantity), change.old.and_then(quantity))
    else {
        return;
    };
    let status = update.old_manifest.get("status");
    // A request that the volume never grew to can be taken back.
    let capacity = status.and_then(|status| status.descend(&["capacity", "storage"])).and_then(quantity);
    if size < old_size && capacity.is_none_or(|capacity| size <= capacity) {
        change.report(&CLAIM_SPEC, Forbidden, "a claim cannot shrink", report);
    } else if update.is_live && status.is_some_and(|status| status.text_at(&["phase"]) != "Bound") {
        change.report(&CLUSTER_STATE, Forbidden, "a claim cannot be resized until it is bound", report);
    }
}

pub fn check_volume(update: &Update<'_>, report: &mut Report) {
    for change in update.changes("spec") {
        match change.names()[1..] {
            [
                "capacity" | "accessModes" | "claimRef" | "persistentVolumeReclaimPolicy" | "mountOptions",
                ..,
            ]
            | ["storageClassName" | "volumeAttributesClassName"] => {}
            ["nodeAffinity"] | ["csi", "controllerExpandSecretRef"] if change.old.is_none() => {}
            ["nodeAffinity" | "volumeMode", ..] => update.refuse(&VOLUME_SPEC, Invalid, &change, report),
            _ => update.refuse(&VOLUME_SPEC, Forbidden, &change, report),
        }
    }
}

pub fn check_class(update: &Update<'_>, report: &mut Report) {
    for field in ["provisioner", "parameters", "reclaimPolicy"] {
        update.freeze(&CLASS_SPEC, Forbidden, field, report);
    }
    update.freeze(&CLASS_SPEC, Invalid, "volumeBindingMode", report);
    let is_empty_map = update.manifest.get("parameters").is_some_and(|parameters| parameters.raw() == "{}");
    if !is_empty_map || update.old.get("parameters").is_some() {
        return;
    }
    if update.is_live || update.old_manifest.get("parameters").is_some() {
        report.forbidden(&WAY_OF_APPLYING, update.place("parameters"), EMPTY_MAP);
    } else {
        let detail = "cannot be added once the StorageClass exists, even as an empty map";
        report.forbidden(&CLASS_SPEC, update.place("parameters"), detail);
    }
}
