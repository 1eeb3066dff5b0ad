//! Claims, volumes and storage classes.

use super::examples::{CLAIM, STORAGE_CLASS};
use super::selector::{self, Selector};
use super::subject::{Optional, Subject, Text, quantity};
use super::syntax::{DNS_SUBDOMAIN, QUALIFIED_NAME, one_of, require};
use crate::engine::reader::{List, Place, Section, model};
use crate::engine::{Report, rules};
use crate::field::Quantity;
use crate::json::Type;

rules! {
    CLAIM_SPEC = "kubernetes/claim" {
        summary: "a claim or a PersistentVolume has a size and access modes, and a well-formed class",
        why: "The same holds for a claim template. ReadWriteOncePod stands alone, and \"\" is the way to ask for no class.",
        base: Some(CLAIM),
        failing: "spec: {accessModes: null}",
        passing: "spec: {accessModes: [ReadWriteOnce]}",
    }
    PROVISIONER = "kubernetes/storage-class" {
        summary: "a StorageClass names its provisioner, and deletes or retains its volumes",
        why: "For volumes that are made by hand, the provisioner is kubernetes.io/no-provisioner.",
        base: Some(STORAGE_CLASS),
        failing: "provisioner: null",
        passing: "provisioner: kubernetes.io/no-provisioner",
    }
}

const ACCESS_MODES: [&str; 4] = ["ReadOnlyMany", "ReadWriteMany", "ReadWriteOnce", "ReadWriteOncePod"];

model! {
    struct Claim<'a> {
        spec: Section<'a, ClaimSpec<'a>>,
    }
    /// That of a claim or of a PersistentVolume, which has a capacity in place of resources.
    pub struct ClaimSpec<'a> {
        access_modes: List<'a, &'a str> = "accessModes",
        class_name: Text<'a> = "storageClassName",
        selector: Optional<'a, Selector<'a>>,
        resources: Section<'a, Resources<'a>>,
        capacity: Place<'a>,
    }
    pub struct Resources<'a> {
        requests: Place<'a>,
    }
    struct StorageClass<'a> {
        provisioner: Text<'a>,
        reclaim_policy: Text<'a> = "reclaimPolicy",
    }
}

pub fn check_claim(subject: &Subject<'_>, report: &mut Report) {
    check_claim_spec(&subject.read::<Claim<'_>>().spec, report);
}

pub fn check_claim_spec(spec: &ClaimSpec<'_>, report: &mut Report) {
    check_modes_and_class(spec, report);
    if !spec.resources.is_unreadable() {
        check_size(&spec.resources.requests, report);
    }
    if let Some(volumes) = spec.selector.get() {
        selector::check(volumes, report);
    }
}

pub fn check_volume(subject: &Subject<'_>, report: &mut Report) {
    let spec = subject.read::<Claim<'_>>().model().spec;
    check_modes_and_class(&spec, report);
    if !spec.is_unreadable() {
        check_size(&spec.capacity, report);
    }
}

fn check_modes_and_class(spec: &ClaimSpec<'_>, report: &mut Report) {
    let modes = &spec.access_modes;
    if modes.is_empty() {
        report.required(&CLAIM_SPEC, modes, "at least one access mode is needed");
    }
    let is_other = |mode: &str| mode != "ReadWriteOncePod" && ACCESS_MODES.contains(&mode);
    if modes.values().any(|mode| mode == "ReadWriteOncePod") && modes.values().any(is_other) {
        report.forbidden(&CLAIM_SPEC, modes, "ReadWriteOncePod must be the only mode");
    }
    DNS_SUBDOMAIN.unless_empty(&CLAIM_SPEC, &spec.class_name, report);
}

fn check_size(amounts: &Place<'_>, report: &mut Report) {
    if amounts.value().is_some_and(|amounts| amounts.json_type() != Type::Object) {
        return;
    }
    let size = amounts.entry("storage");
    match size.value().map(quantity) {
        None => {
            report.required(&CLAIM_SPEC, &size, "");
        }
        Some(Some(amount)) if amount <= Quantity::default() => {
            report.invalid(&CLAIM_SPEC, &size, "must be more than 0");
        }
        Some(_) => {}
    }
}

pub fn check_class(subject: &Subject<'_>, report: &mut Report) {
    let class = subject.read::<StorageClass<'_>>();
    require(&PROVISIONER, &class.provisioner, report);
    if let Some(name) = class.provisioner.non_empty() {
        QUALIFIED_NAME.check(&PROVISIONER, &name.to_lowercase(), &class.provisioner, report);
    }
    // The schema lists it, as a PersistentVolume may have it.
    if class.reclaim_policy.get() == Some("Recycle") {
        one_of(&PROVISIONER, &class.reclaim_policy, &["Delete", "Retain"], report);
    }
}
