//! What every EC2 instance needs.

use super::checks::not_empty;
use super::examples::LEGACY_CLASS;
use super::model::{LegacySpec, ProviderSpec, Text};
use crate::engine::{Report, rules};

rules! {
    AMI = "gardener/ami-required" {
        summary: "a class names its machine image",
        why: "An instance has nothing to boot without one.",
        failing: "providerSpec: {ami: null}",
        passing: "{}",
    }
    REGION = "gardener/region-required" {
        summary: "a class names its region",
        why: "The region decides which AWS endpoint is asked for the machine, and there is no default.",
        failing: "providerSpec: {region: null}",
        passing: "{}",
    }
    MACHINE_TYPE = "gardener/machine-type-required" {
        summary: "a class names its machine type",
        why: "There is no default. The field is `machineType`, though AWS speaks of instance types.",
        failing: "providerSpec: {machineType: null, instanceType: m5.large}",
        passing: "{}",
    }
    KEY_NAME = "gardener/key-name-required" {
        summary: "an AWSMachineClass names an SSH key pair",
        why: "The controller makes no machine of this kind without one. In a MachineClass it is optional.",
        base: Some(LEGACY_CLASS),
        failing: "spec: {keyName: null}",
        passing: "{}",
    }
}

pub fn check(spec: &ProviderSpec<'_>, report: &mut Report) {
    is_complete(&spec.ami, &spec.region, &spec.machine_type, report);
}

pub fn check_legacy(spec: &LegacySpec<'_>, report: &mut Report) {
    is_complete(&spec.ami, &spec.region, &spec.machine_type, report);
    not_empty(&KEY_NAME, &spec.key_name, "must name an SSH key pair", report);
}

fn is_complete(ami: &Text<'_>, region: &Text<'_>, machine_type: &Text<'_>, report: &mut Report) {
    not_empty(&AMI, ami, "must name a machine image", report);
    not_empty(&REGION, region, "must name an AWS region", report);
    not_empty(&MACHINE_TYPE, machine_type, "must name an EC2 instance type", report);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::gardener::testing::both;
    use crate::packs::testing::table;

    #[test]
    fn image_region_and_type_are_given() {
        for (rule, field) in [(&AMI, "ami"), (&REGION, "region"), (&MACHINE_TYPE, "machineType")] {
            let required = format!("{field} Required");
            both(
                rule,
                &[
                    ("absent", &format!("{field}: null"), &[&required]),
                    ("empty", &format!("{field}: ''"), &[&required]),
                    ("nothing is trimmed", &format!("{field}: ' '"), &[]),
                ],
            );
        }
    }

    #[test]
    fn a_legacy_class_has_a_key_pair() {
        table(
            &KEY_NAME,
            &[
                ("empty", "spec: {keyName: ''}", &["spec.keyName Required"]),
                ("given", "spec: {keyName: a}", &[]),
            ],
        );
    }
}
