//! Network interfaces.

use super::checks::{at_least, not_empty, supported_if_set};
use super::model::{Interface, LegacyInterface, Text};
use crate::engine::reader::List;
use crate::engine::{Report, rules};

rules! {
    INTERFACE_REQUIRED = "gardener/network-interface-required" {
        summary: "a class has a network interface",
        why: "It is what places the machine in a subnet.",
        failing: "providerSpec: {networkInterfaces: []}",
        passing: "{}",
    }
    SUBNET = "gardener/subnet-required" {
        summary: "each interface names its subnet",
        why: "The controller does not fall back on a default subnet.",
        failing: "providerSpec: {networkInterfaces: [{securityGroupIDs: [sg-0b2]}]}",
        passing: "{}",
    }
    SECURITY_GROUP_REQUIRED = "gardener/security-group-required" {
        summary: "each interface has a security group",
        why: "The controller does not fall back on the network's default group.",
        failing: "providerSpec: {networkInterfaces: [{subnetID: subnet-0a1}]}",
        passing: "{}",
    }
    SECURITY_GROUP_BLANK = "gardener/security-group-blank" {
        summary: "no security group id is blank",
        why: "AWS refuses the whole request. A blank id is usually a template variable that was not set.",
        failing: "providerSpec: {networkInterfaces: [{subnetID: subnet-0a1, securityGroupIDs: [sg-0b2, '']}]}",
        passing: "providerSpec: {networkInterfaces: [{subnetID: subnet-0a1, securityGroupIDs: [sg-0b2, sg-0c3]}]}",
    }
    INTERFACE_TYPE = "gardener/interface-type-supported" {
        summary: "an interface of a MachineClass is of type interface, efa or efa-only",
        why: "An instance cannot be launched with any other.",
        failing: "providerSpec: {networkInterfaces: [{subnetID: subnet-0a1, securityGroupIDs: [sg-0b2],
                  interfaceType: trunk}]}",
        passing: "providerSpec: {networkInterfaces: [{subnetID: subnet-0a1, securityGroupIDs: [sg-0b2],
                  interfaceType: efa}]}",
    }
    INDEX_RANGE = "gardener/interface-index-range" {
        summary: "the device and card indexes of a MachineClass's interface are not negative",
        why: "AWS counts both from 0.",
        failing: "providerSpec: {networkInterfaces: [{subnetID: subnet-0a1, securityGroupIDs: [sg-0b2],
                  deviceIndex: -1}]}",
        passing: "providerSpec: {networkInterfaces: [{subnetID: subnet-0a1, securityGroupIDs: [sg-0b2],
                  deviceIndex: 0}]}",
    }
}

pub fn check(interfaces: &List<'_, &Interface<'_>>, report: &mut Report) {
    has_interface(interfaces, report);
    for interface in interfaces.values() {
        is_attached(&interface.subnet, &interface.security_groups, report);
        if !interface.kind.is_empty() {
            supported_if_set(&INTERFACE_TYPE, &interface.kind, &["interface", "efa", "efa-only"], report);
        }
        at_least(&INDEX_RANGE, &interface.device_index, 0, report);
        at_least(&INDEX_RANGE, &interface.card_index, 0, report);
    }
}

pub fn check_legacy(interfaces: &List<'_, &LegacyInterface<'_>>, report: &mut Report) {
    has_interface(interfaces, report);
    for interface in interfaces.values() {
        is_attached(&interface.subnet, &interface.security_groups, report);
    }
}

fn has_interface(interfaces: &List<'_, impl Copy>, report: &mut Report) {
    if interfaces.is_empty() {
        report.required(&INTERFACE_REQUIRED, interfaces, "must have at least one interface");
    }
}

fn is_attached(subnet: &Text<'_>, security_groups: &List<'_, &str>, report: &mut Report) {
    not_empty(&SUBNET, subnet, "must name a subnet", report);
    if security_groups.is_empty() {
        report.required(&SECURITY_GROUP_REQUIRED, security_groups, "must list at least one security group");
    }
    for group in security_groups.items() {
        not_empty(&SECURITY_GROUP_BLANK, group, "must name a security group", report);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::gardener::testing::{both, current};

    #[test]
    fn there_is_an_interface() {
        both(
            &INTERFACE_REQUIRED,
            &[
                ("absent", "networkInterfaces: null", &["networkInterfaces Required"]),
                ("empty", "networkInterfaces: []", &["networkInterfaces Required"]),
                ("one", "networkInterfaces: [{}]", &[]),
            ],
        );
    }

    #[test]
    fn each_interface_has_a_subnet() {
        let second = &["networkInterfaces[1].subnetID Required"];
        both(
            &SUBNET,
            &[
                ("empty", "networkInterfaces: [{subnetID: a}, {subnetID: ''}]", second),
                ("null is an empty interface", "networkInterfaces: [{subnetID: a}, null]", second),
            ],
        );
        current(
            &SUBNET,
            &[
                ("any letter case", "networkInterfaces: [{subnetId: a}]", &[]),
                (
                    "as it is spelled",
                    "networkInterfaces: [{subnetId: ''}]",
                    &["networkInterfaces[0].subnetId Required"],
                ),
            ],
        );
    }

    #[test]
    fn each_interface_has_security_groups() {
        let interfaces = "networkInterfaces: [{securityGroupIDs: ['', a, null]}, {securityGroupIDs: []}]";
        both(
            &SECURITY_GROUP_REQUIRED,
            &[("none", interfaces, &["networkInterfaces[1].securityGroupIDs Required"])],
        );
        both(
            &SECURITY_GROUP_BLANK,
            &[(
                "each blank",
                interfaces,
                &[
                    "networkInterfaces[0].securityGroupIDs[0] Required",
                    "networkInterfaces[0].securityGroupIDs[2] Required",
                ],
            )],
        );
    }

    #[test]
    fn type_and_indexes_are_valid() {
        current(
            &INTERFACE_TYPE,
            &[
                ("known", "networkInterfaces: [{interfaceType: efa-only}, {interfaceType: ''}]", &[]),
                (
                    "capitals",
                    "networkInterfaces: [{interfaceType: EFA}]",
                    &["networkInterfaces[0].interfaceType NotSupported"],
                ),
            ],
        );
        current(
            &INDEX_RANGE,
            &[
                ("0", "networkInterfaces: [{deviceIndex: 0, networkCardIndex: 0}]", &[]),
                (
                    "-1",
                    "networkInterfaces: [{deviceIndex: -1, networkCardIndex: -1}]",
                    &[
                        "networkInterfaces[0].deviceIndex Invalid",
                        "networkInterfaces[0].networkCardIndex Invalid",
                    ],
                ),
            ],
        );
    }
}
