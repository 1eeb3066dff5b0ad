//! The EBS volume behind each block device.

use super::checks::{at_least, supported_if_set};
use super::model::{Device, LegacyDevice, Text};
use crate::engine::reader::{Field, List};
use crate::engine::{Class, Report, rules};
use crate::field::Reason;

const TYPES: [&str; 7] = ["gp2", "gp3", "io1", "io2", "sc1", "st1", "standard"];

rules! {
    TYPE_REQUIRED = "gardener/volume-type-required" {
        summary: "each volume has a type",
        why: "The controller has no default, and asks for a type even of a device that is no EBS volume.",
        failing: "providerSpec: {blockDevices: [{ebs: {volumeSize: 50}}]}",
        passing: "{}",
    }
    TYPE_SUPPORTED = "gardener/volume-type-supported" {
        summary: "a volume's type is gp2, gp3, io1, io2, sc1, st1 or standard",
        why: "These are the types that EBS offers, and letter case matters.",
        failing: "providerSpec: {blockDevices: [{ebs: {volumeType: GP3, volumeSize: 50}}]}",
        passing: "{}",
    }
    STOCK_CONTROLLER = "gardener/volume-type-stock-controller" {
        class: Class::Advice,
        summary: "a volume's type is one that a stock controller knows",
        why: "AWS offers io2 and gp3, so both are allowed. But an unpatched controller refuses io2, and in an \
              AWSMachineClass gp3 as well.",
        failing: "providerSpec: {blockDevices: [{ebs: {volumeType: io2, volumeSize: 50, iops: 3000}}]}",
        passing: "providerSpec: {blockDevices: [{ebs: {volumeType: io1, volumeSize: 50, iops: 2500}}]}",
    }
    SIZE_REQUIRED = "gardener/volume-size-required" {
        summary: "each volume has a size",
        why: "The controller asks for one even where a snapshot would give it, and reads 0 as none.",
        failing: "providerSpec: {blockDevices: [{ebs: {volumeType: gp3}}]}",
        passing: "{}",
    }
    SIZE_POSITIVE = "gardener/volume-size-positive" {
        summary: "a volume's size is positive",
        why: "It is a number of GiB.",
        failing: "providerSpec: {blockDevices: [{ebs: {volumeType: gp3, volumeSize: -50}}]}",
        passing: "{}",
    }
    IOPS_REQUIRED = "gardener/iops-required" {
        summary: "an io1 or io2 volume has IOPS",
        why: "These types are provisioned by the operations a second, for which AWS has no default.",
        failing: "providerSpec: {blockDevices: [{ebs: {volumeType: io1, volumeSize: 50}}]}",
        passing: "providerSpec: {blockDevices: [{ebs: {volumeType: io1, volumeSize: 50, iops: 2500}}]}",
    }
    IOPS_POSITIVE = "gardener/iops-positive" {
        summary: "a volume's IOPS are not negative",
        why: "AWS cannot provision that. An AWSMachineClass has its IOPS read only for io1 and io2.",
        failing: "providerSpec: {blockDevices: [{ebs: {volumeType: gp3, volumeSize: 50, iops: -3000}}]}",
        passing: "providerSpec: {blockDevices: [{ebs: {volumeType: gp3, volumeSize: 50, iops: 3000}}]}",
    }
    THROUGHPUT_POSITIVE = "gardener/throughput-positive" {
        summary: "a volume's throughput in a MachineClass is positive",
        why: "Unlike IOPS, 0 does not mean the default here. Leave the field out for that.",
        failing: "providerSpec: {blockDevices: [{ebs: {volumeType: gp3, volumeSize: 50, throughput: 0}}]}",
        passing: "providerSpec: {blockDevices: [{ebs: {volumeType: gp3, volumeSize: 50, throughput: 125}}]}",
    }
}

pub fn check(devices: &List<'_, &Device<'_>>, report: &mut Report) {
    for volume in devices.values().map(|device| &device.ebs) {
        has_type(&volume.kind, &["io2"], report);
        has_amounts(&volume.kind, &volume.size, &volume.iops, report);
        at_least(&IOPS_POSITIVE, &volume.iops, 0, report);
        at_least(&THROUGHPUT_POSITIVE, &volume.throughput, 1, report);
    }
}

pub fn check_legacy(devices: &List<'_, &LegacyDevice<'_>>, report: &mut Report) {
    for volume in devices.values().map(|device| &device.ebs) {
        has_type(&volume.kind, &["gp3", "io2"], report);
        has_amounts(&volume.kind, &volume.size, &volume.iops, report);
        if is_provisioned(&volume.kind) {
            at_least(&IOPS_POSITIVE, &volume.iops, 0, report);
        }
    }
}

fn has_type(kind: &Text<'_>, too_new: &[&str], report: &mut Report) {
    if kind.is_empty() {
        report.required(&TYPE_REQUIRED, kind, "must name a volume type");
    } else if kind.get().is_some_and(|kind| too_new.contains(&kind)) {
        let detail = "AWS offers this type, but a stock controller refuses the class";
        report.add(&STOCK_CONTROLLER, Reason::NotSupported, kind, detail);
    } else {
        supported_if_set(&TYPE_SUPPORTED, kind, &TYPES, report);
    }
}

fn has_amounts<N: Copy + Into<i64>>(
    kind: &Text<'_>,
    size: &Field<'_, N>,
    iops: &Field<'_, N>,
    report: &mut Report,
) {
    let is_missing = |amount: &Field<'_, N>| amount.is_absent() || amount.get().map(N::into) == Some(0);
    if is_missing(size) {
        report.required(&SIZE_REQUIRED, size, "must be a size in GiB, and not 0");
    } else {
        at_least(&SIZE_POSITIVE, size, 1, report);
    }
    if is_provisioned(kind) && is_missing(iops) {
        report.required(&IOPS_REQUIRED, iops, "must be set, and not 0, for io1 and io2");
    }
}

fn is_provisioned(kind: &Text<'_>) -> bool {
    matches!(kind.get(), Some("io1" | "io2"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::gardener::testing::{both, current, legacy};
    use crate::packs::testing::table;

    fn volume(fields: &str) -> String {
        format!("blockDevices: [{{ebs: {{{fields}}}}}]")
    }

    #[test]
    fn a_volume_has_a_known_type() {
        let required = &["blockDevices[0].ebs.volumeType Required"];
        both(
            &TYPE_REQUIRED,
            &[
                ("empty", &volume("volumeType: ''"), required),
                ("no ebs", "blockDevices: [{virtualName: ephemeral0}]", required),
                ("an unknown one is given", &volume("volumeType: gp4"), &[]),
            ],
        );
        for kind in TYPES.into_iter().chain(["''"]) {
            both(&TYPE_SUPPORTED, &[(kind, &volume(&format!("volumeType: {kind}")), &[])]);
        }
        both(
            &TYPE_SUPPORTED,
            &[("gp4", &volume("volumeType: gp4"), &["blockDevices[0].ebs.volumeType NotSupported"])],
        );
    }

    #[test]
    fn a_type_that_a_stock_controller_refuses_is_warned_of() {
        both(
            &STOCK_CONTROLLER,
            &[
                ("io1", &volume("volumeType: io1"), &[]),
                ("io2", &volume("volumeType: io2"), &["blockDevices[0].ebs.volumeType NotSupported"]),
            ],
        );
        let gp3 = volume("volumeType: gp3");
        current(&STOCK_CONTROLLER, &[("gp3", &gp3, &[])]);
        table(
            &STOCK_CONTROLLER,
            &[("gp3", &legacy(&gp3), &["spec.blockDevices[0].ebs.volumeType NotSupported"])],
        );
    }

    #[test]
    fn a_volume_has_a_size() {
        let [negative, zero, one] = [-1, 0, 1].map(|size| volume(&format!("volumeSize: {size}")));
        let required = &["blockDevices[0].ebs.volumeSize Required"];
        both(
            &SIZE_REQUIRED,
            &[
                ("absent", &volume(""), required),
                ("0", &zero, required),
                ("1", &one, &[]),
                ("-1", &negative, &[]),
            ],
        );
        both(
            &SIZE_POSITIVE,
            &[
                ("-1", &negative, &["blockDevices[0].ebs.volumeSize Invalid"]),
                ("0", &zero, &[]),
                ("1", &one, &[]),
            ],
        );
    }

    #[test]
    fn a_provisioned_volume_has_iops() {
        let required = &["blockDevices[0].ebs.iops Required"];
        both(
            &IOPS_REQUIRED,
            &[
                ("io1", &volume("volumeType: io1"), required),
                ("io2 with 0", &volume("volumeType: io2, iops: 0"), required),
                ("io1 with 1", &volume("volumeType: io1, iops: 1"), &[]),
                ("gp3", &volume("volumeType: gp3"), &[]),
            ],
        );
    }

    #[test]
    fn rates_are_not_negative() {
        let invalid = &["blockDevices[0].ebs.iops Invalid"];
        both(
            &IOPS_POSITIVE,
            &[
                ("0", &volume("volumeType: io1, iops: 0"), &[]),
                ("-1", &volume("volumeType: io2, iops: -1"), invalid),
            ],
        );
        let unprovisioned = volume("volumeType: gp2, iops: -1");
        current(&IOPS_POSITIVE, &[("any type", &unprovisioned, invalid)]);
        table(&IOPS_POSITIVE, &[("the legacy kind does not read them", &legacy(&unprovisioned), &[])]);
        current(
            &THROUGHPUT_POSITIVE,
            &[
                ("1", &volume("throughput: 1"), &[]),
                ("0", &volume("throughput: 0"), &["blockDevices[0].ebs.throughput Invalid"]),
            ],
        );
    }
}
