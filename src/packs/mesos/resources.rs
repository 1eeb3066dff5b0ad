//! What must hold of any resource, wherever it is written.

use std::collections::HashSet;

use super::algebra::{Ranges, Scalar};
use super::examples::OFFER;
use super::json::Enumeration;
use super::model::{self, Resource, Resources, SourceType, ValueType};
use super::reservations;
use crate::engine::{Report, rules};

rules! {
    NAME = "mesos/resource-name" {
        summary: "a resource has a name",
        why: "Resources are matched and added up by name.",
        base: OFFER,
        failing: offering!(scalar!("''", 1)),
        passing: offering!(scalar!("cpus", 1)),
    }
    TYPE = "mesos/resource-type" {
        summary: "a resource is of type SCALAR, RANGES or SET",
        why: "Text cannot be added up, so only an attribute may be of type TEXT.",
        base: OFFER,
        failing: offering!("{name: rack, type: TEXT}"),
        passing: offering!("{name: rack, type: SET, set: {item: [r1]}}"),
    }
    VALUE_MISSING = "mesos/resource-value-missing" {
        summary: "a resource has the value that its type names",
        why: "There is no default amount.",
        base: OFFER,
        failing: offering!("{name: cpus, type: SCALAR}"),
        passing: offering!(scalar!("cpus", 0)),
    }
    VALUE_EXTRA = "mesos/resource-value-extra" {
        summary: "a resource has no value of another type",
        why: "It would be unclear which of them is meant.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 1, "set: {item: [cpu0]}")),
        passing: offering!(scalar!("cpus", 1)),
    }
    SCALAR = "mesos/resource-scalar" {
        summary: "a scalar is 0, or a positive number of thousandths that fits 64 bits",
        why: "Mesos counts in whole thousandths. Less than half of one would turn into nothing.",
        base: OFFER,
        failing: offering!(scalar!("cpus", 0.0004)),
        passing: offering!(scalar!("cpus", 0.001)),
    }
    RANGE_ORDER = "mesos/resource-range-order" {
        summary: "a range does not end before it begins",
        why: "Both ends belong to a range, and the lower one comes first.",
        base: OFFER,
        failing: offering!(ports!(32000 to 31000)),
        passing: offering!(ports!(31000 to 31000)),
    }
    RANGE_OVERLAP = "mesos/resource-range-overlap" {
        summary: "no range begins within an earlier one",
        why: "The numbers that they share would be listed twice.",
        base: OFFER,
        failing: offering!(ports!(31000 to 31010, 31010 to 31020)),
        passing: offering!(ports!(31000 to 31010, 31011 to 31020)),
    }
    SET_DUPLICATE = "mesos/resource-set-duplicate" {
        summary: "a set lists each item once",
        why: "An item is there or not, so a repeat cannot stand for a second one.",
        base: OFFER,
        failing: offering!("{name: nics, type: SET, set: {item: [eth0, eth0]}}"),
        passing: offering!("{name: nics, type: SET, set: {item: [eth0, eth1]}}"),
    }
    DISK_NAME = "mesos/resource-disk-name" {
        summary: "only a resource named disk has `disk`",
        why: "Volumes and devices mean nothing for any other resource.",
        base: OFFER,
        failing: offering!(scalar!("mem", 64, "disk: {source: {type: PATH}}")),
        passing: offering!(scalar!("disk", 64, "disk: {source: {type: PATH}}")),
    }
    SOURCE_TYPE = "mesos/resource-source-type" {
        summary: "a disk's source is of type PATH, MOUNT, BLOCK or RAW",
        why: "The type decides whether the disk can be divided.",
        base: OFFER,
        failing: offering!(provided!("type: UNKNOWN")),
        passing: offering!(provided!("type: RAW")),
    }
    SOURCE_ROOT = "mesos/resource-source-root" {
        summary: "a BLOCK or RAW disk has neither `mount` nor `path`",
        why: "Such a disk has no file system, and so no root.",
        base: OFFER,
        failing: offering!(provided!("type: BLOCK, mount: {root: /mnt/a}")),
        passing: offering!(provided!("type: MOUNT, mount: {root: /mnt/a}")),
    }
    SHARED = "mesos/resource-shared" {
        summary: "only a persistent volume is shared",
        why: "Mesos can hand no other resource to several tasks at once.",
        base: OFFER,
        failing: offering!(scalar!("disk", 64, "shared: {}")),
        passing: offering!(volume!("db", 64, "shared: {}")),
    }
}

pub fn check_all(resources: &Resources<'_>, report: &mut Report) {
    resources.values().for_each(|resource| check(&resource, report));
}

pub fn check(resource: &Resource<'_>, report: &mut Report) {
    if resource.name.get() == Some("") {
        report.required(&NAME, &resource.name, "must not be empty");
    }
    check_value(resource, report);
    check_disk(resource, report);
    reservations::check(resource, report);
}

fn check_value(resource: &Resource<'_>, report: &mut Report) {
    let Some(kind) = resource.kind.get() else { return };
    match kind {
        ValueType::SCALAR => {
            if let Some(scalar) = resource.scalar.get() {
                check_scalar(scalar, report);
            }
        }
        ValueType::RANGES => {
            if let Some(ranges) = resource.ranges.get() {
                check_ranges(ranges, report);
            }
        }
        ValueType::SET => {
            if let Some(set) = resource.set.get() {
                check_set(set, report);
            }
        }
        ValueType::TEXT => {
            report.not_supported(&TYPE, &resource.kind, &["SCALAR", "RANGES", "SET"]);
            return;
        }
    }
    for (holds, place, is_absent, is_present) in [
        (
            ValueType::SCALAR,
            &resource.scalar.place,
            resource.scalar.is_absent(),
            resource.scalar.is_present(),
        ),
        (
            ValueType::RANGES,
            &resource.ranges.place,
            resource.ranges.is_absent(),
            resource.ranges.is_present(),
        ),
        (ValueType::SET, &resource.set.place, resource.set.is_absent(), resource.set.is_present()),
    ] {
        if holds == kind && is_absent {
            report.required(&VALUE_MISSING, place, format!("must be set for type {}", kind.name()));
        } else if holds != kind && is_present {
            report.forbidden(&VALUE_EXTRA, place, format!("must not be set for type {}", kind.name()));
        }
    }
}

fn check_scalar(scalar: &model::Scalar<'_>, report: &mut Report) {
    let Some(rounded) = scalar.value.get().filter(|number| *number != 0.0).map(Scalar::round) else { return };
    if rounded <= Scalar::ZERO {
        report.invalid(&SCALAR, &scalar.value, "must be 0, or at least 0.001");
    } else if rounded > Scalar::MAX {
        report.invalid(&SCALAR, &scalar.value, format!("must be at most {}", Scalar::MAX));
    }
}

fn check_ranges(ranges: &model::Ranges<'_>, report: &mut Report) {
    let mut earlier = Ranges::default();
    for (place, numbers) in ranges.range.placed().filter_map(|(place, range)| Some((place, range.numbers()?)))
    {
        let (begin, end) = (*numbers.start(), *numbers.end());
        if numbers.is_empty() {
            report.invalid(
                &RANGE_ORDER,
                place,
                format!("begin ({begin}) must not be greater than end ({end})"),
            );
            continue;
        }
        // Mesos looks at `begin` alone, and so accepts ranges that overlap in descending order.
        if earlier.contains(&(begin..=begin)) {
            report.invalid(
                &RANGE_OVERLAP,
                place,
                format!("begin ({begin}) must not lie within an earlier range"),
            );
        }
        earlier.insert(numbers);
    }
}

fn check_set(set: &model::Set<'_>, report: &mut Report) {
    let mut seen = HashSet::new();
    for (place, _) in set.item.placed().filter(|(_, item)| !seen.insert(*item)) {
        report.duplicate(&SET_DUPLICATE, place, "");
    }
}

fn check_disk(resource: &Resource<'_>, report: &mut Report) {
    let is_no_disk = resource.name.non_empty().is_some_and(|name| name != "disk");
    if is_no_disk && resource.disk.is_present() {
        report.forbidden(&DISK_NAME, &resource.disk, r#"may be set only on a resource named "disk""#);
    }
    let is_no_volume =
        resource.disk.get().map_or(resource.disk.is_absent(), |disk| disk.persistence.is_absent());
    if resource.shared.is_present() && (is_no_disk || is_no_volume) {
        report.forbidden(&SHARED, &resource.shared, "only a persistent volume may be shared");
    }

    let Some(source) = resource.source() else { return };
    match source.kind.get() {
        Some(SourceType::UNKNOWN) => {
            report.not_supported(&SOURCE_TYPE, &source.kind, &["PATH", "MOUNT", "BLOCK", "RAW"]);
        }
        Some(kind @ (SourceType::BLOCK | SourceType::RAW)) => {
            for root in [&source.mount, &source.path].into_iter().filter(|root| root.is_present()) {
                report.forbidden(&SOURCE_ROOT, root, format!("must not be set for type {}", kind.name()));
            }
        }
        _ => {}
    }
}
