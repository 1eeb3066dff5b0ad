//! The names of block devices. A lone device is the root, whatever it is called.

use std::collections::HashSet;

use super::model::{Device, LegacyDevice, Text};
use crate::engine::reader::List;
use crate::engine::{Class, Report, rules};

/// Stands for whichever name the image gives its root device.
const ROOT: &str = "/root";

rules! {
    LIST_EMPTY = "gardener/block-devices-empty" {
        class: Class::Advice,
        summary: "a MachineClass has a block device",
        why: "From v0.21 on, the AWS provider accepts such a class but cannot start a machine from it.",
        failing: "providerSpec: {blockDevices: null}",
        passing: "{}",
    }
    ROOT_REQUIRED = "gardener/root-device-required" {
        summary: "of several block devices, one is named /root",
        why: "That name marks the volume to boot from. The image's own name for it, such as /dev/xvda, does not.",
        failing: "providerSpec: {blockDevices: [{deviceName: /dev/xvda, ebs: {volumeType: gp3, volumeSize: 50}},
                  {deviceName: /dev/sdf, ebs: {volumeType: gp3, volumeSize: 200}}]}",
        passing: ROOT_AND_DATA,
    }
    NAME_FORMAT = "gardener/device-name-format" {
        summary: "of several block devices, each is named /root, /dev/sd[a-z] or /dev/xvd[a-c][a-z]",
        why: "The controller refuses any other name, even one that AWS accepts, such as /dev/xvdf. The last letter \
              of the third form is optional.",
        failing: "providerSpec: {blockDevices: [{deviceName: /root, ebs: {volumeType: gp3, volumeSize: 50}},
                  {deviceName: /dev/xvdf, ebs: {volumeType: gp3, volumeSize: 200}}]}",
        passing: ROOT_AND_DATA,
    }
    NAME_UNIQUE = "gardener/device-name-unique" {
        summary: "no two block devices share a name",
        why: "Only one volume can be attached under a name.",
        failing: "providerSpec: {blockDevices: [{deviceName: /root, ebs: {volumeType: gp3, volumeSize: 50}},
                  {deviceName: /root, ebs: {volumeType: gp3, volumeSize: 200}}]}",
        passing: ROOT_AND_DATA,
    }
}

const ROOT_AND_DATA: &str = "providerSpec: {blockDevices: [
    {deviceName: /root, ebs: {volumeType: gp3, volumeSize: 50}},
    {deviceName: /dev/sdf, ebs: {volumeType: gp3, volumeSize: 200}}]}";

pub fn check(devices: &List<'_, &Device<'_>>, report: &mut Report) {
    if devices.is_empty() {
        report.required(&LIST_EMPTY, devices, "no machine can be started without a block device");
    }
    are_well_named(devices, |device| device.name, report);
}

pub fn check_legacy(devices: &List<'_, &LegacyDevice<'_>>, report: &mut Report) {
    are_well_named(devices, |device| device.name, report);
}

fn are_well_named<'a, D: Copy>(devices: &List<'a, D>, name_of: fn(D) -> Text<'a>, report: &mut Report) {
    if devices.items().len() < 2 {
        return;
    }
    let is_known_not_root =
        |device: Option<D>| device.and_then(|device| name_of(device).or("")).is_some_and(|name| name != ROOT);
    if devices.items().iter().all(|device| is_known_not_root(device.get())) {
        report.required(&ROOT_REQUIRED, devices, format!("one of several devices must be named {ROOT}"));
    }

    let mut taken = HashSet::new();
    for field in devices.values().map(name_of) {
        let Some(name) = field.or("") else { continue };
        if name != ROOT && !is_data_device(name) {
            let detail = format!("must be {ROOT}, /dev/sd[a-z], /dev/xvd[a-c] or /dev/xvd[a-c][a-z]");
            report.invalid(&NAME_FORMAT, &field, detail).showing(name).gates_later_rules();
        } else if !taken.insert(name) {
            report.duplicate(&NAME_UNIQUE, &field, "");
        }
    }
}

fn is_data_device(name: &str) -> bool {
    let letters_after = |prefix| name.strip_prefix(prefix).map(str::as_bytes);
    matches!(letters_after("/dev/sd"), Some([b'a'..=b'z']))
        || matches!(letters_after("/dev/xvd"), Some([b'a'..=b'c'] | [b'a'..=b'c', b'a'..=b'z']))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::gardener::testing::{both, current, legacy};
    use crate::packs::testing::table;

    fn named(names: &[&str]) -> String {
        let devices: Vec<String> = names.iter().map(|name| format!("{{deviceName: '{name}'}}")).collect();
        format!("blockDevices: [{}]", devices.join(", "))
    }

    #[test]
    fn a_class_without_devices_is_warned_of() {
        current(
            &LIST_EMPTY,
            &[("none", &named(&[]), &["blockDevices Required"]), ("one", &named(&["a"]), &[])],
        );
        table(&LIST_EMPTY, &[("the legacy kind needs none", &legacy(""), &[])]);
    }

    #[test]
    fn one_of_several_is_the_root() {
        both(
            &ROOT_REQUIRED,
            &[
                ("a lone device", &named(&["/dev/sda"]), &[]),
                ("the root need not be first", &named(&["/dev/sda", "/root"]), &[]),
                ("two", &named(&["/dev/sda", "/dev/sdb"]), &["blockDevices Required"]),
                ("unnamed", "blockDevices: [{}, null]", &["blockDevices Required"]),
            ],
        );
    }

    #[test]
    fn each_of_several_has_a_known_name() {
        let good = ["/root", "/dev/sda", "/dev/sdz", "/dev/xvda", "/dev/xvdc", "/dev/xvdaa", "/dev/xvdcz"];
        both(&NAME_FORMAT, &[("good", &named(&good), &[]), ("a lone device", &named(&["disk"]), &[])]);
        for bad in
            ["", "/dev/sd", "/dev/sda1", "/dev/sdA", "/dev/sdaa", "/dev/xvdd", "/dev/xvdaaa", "x/dev/sda"]
        {
            both(&NAME_FORMAT, &[(bad, &named(&["/root", bad]), &["blockDevices[1].deviceName Invalid"])]);
        }
    }

    #[test]
    fn names_are_unique() {
        both(
            &NAME_UNIQUE,
            &[
                ("a refused name", &named(&["disk", "disk"]), &[]),
                (
                    "each later holder",
                    &named(&["/root", "/dev/sdb", "/root", "/dev/sdb"]),
                    &["blockDevices[2].deviceName Duplicate", "blockDevices[3].deviceName Duplicate"],
                ),
            ],
        );
    }
}
