//! What a class is called, and the instance profile that its machines act as.

use super::checks::not_empty;
use super::examples::LEGACY_CLASS;
use super::model::{Iam, LegacyClass, Metadata};
use crate::engine::reader::Section;
use crate::engine::{Report, rules};

const MAX_NAME_BYTES: usize = 63;

rules! {
    NAME_REQUIRED = "gardener/name-required" {
        summary: "an AWSMachineClass has a name, or a prefix for one",
        why: "Machines refer to their class by name.",
        base: Some(LEGACY_CLASS),
        failing: "metadata: {name: null}",
        passing: "metadata: {name: null, generateName: workers-}",
    }
    NAME_FORMAT = "gardener/name-format" {
        summary: "an AWSMachineClass's name is up to 63 of a-z, 0-9 and '-'",
        why: "The API server stores a longer or a dotted name, but the controller makes no machine from it.",
        base: Some(LEGACY_CLASS),
        failing: "metadata: {name: workers-m5.large}",
        passing: "metadata: {name: workers-m5-large}",
    }
    IAM_NAME = "gardener/iam-name-required" {
        summary: "an AWSMachineClass names its instance profile",
        why: "The controller reads only the name for this kind, so an ARN does not replace it.",
        base: Some(LEGACY_CLASS),
        failing: "spec: {iam: {name: null, arn: 'arn:aws:iam::111122223333:instance-profile/shop-nodes'}}",
        passing: "{}",
    }
    IAM_NAME_OR_ARN = "gardener/iam-name-or-arn" {
        summary: "a MachineClass gives its instance profile by name or by ARN, and not both",
        why: "A machine needs exactly one profile, and the two could name different ones.",
        failing: "providerSpec: {iam: {arn: 'arn:aws:iam::111122223333:instance-profile/shop-nodes'}}",
        passing: "providerSpec: {iam: {name: null, arn: 'arn:aws:iam::111122223333:instance-profile/shop-nodes'}}",
    }
}

pub fn check(iam: &Section<'_, Iam<'_>>, report: &mut Report) {
    if iam.name.is_empty() && iam.arn.is_empty() {
        report.invalid(&IAM_NAME_OR_ARN, iam, "must have a name or an arn");
    } else if iam.name.non_empty().is_some() && iam.arn.non_empty().is_some() {
        report.invalid(&IAM_NAME_OR_ARN, iam, "must not have both a name and an arn");
    }
}

pub fn check_legacy(class: &LegacyClass<'_>, report: &mut Report) {
    let Metadata { name, generate_name } = class.metadata.model();
    if generate_name.is_empty() {
        not_empty(&NAME_REQUIRED, name, "name or generateName must be set", report);
    }
    for field in [name, generate_name] {
        if field.get().is_some_and(|text| !is_class_name(text)) {
            report.invalid(
                &NAME_FORMAT,
                field,
                format!("must be at most {MAX_NAME_BYTES} of a-z, 0-9 and '-'"),
            );
        }
    }
    not_empty(&IAM_NAME, &class.spec.iam.name, "must name an instance profile", report);
}

fn is_class_name(name: &str) -> bool {
    name.len() <= MAX_NAME_BYTES && name.bytes().all(|byte| matches!(byte, b'a'..=b'z' | b'0'..=b'9' | b'-'))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::gardener::testing::{current, legacy};
    use crate::packs::testing::table;

    #[test]
    fn a_legacy_class_has_a_plain_name() {
        table(
            &NAME_REQUIRED,
            &[
                ("both empty", "metadata: {name: '', generateName: ''}", &["metadata.name Required"]),
                ("a prefix", "metadata: {name: '', generateName: a}", &[]),
            ],
        );
        let named = |length| format!("metadata: {{name: {}}}", "a".repeat(length));
        table(
            &NAME_FORMAT,
            &[
                ("63 bytes", &named(63), &[]),
                ("64 bytes", &named(64), &["metadata.name Invalid"]),
                ("a digit first", "metadata: {name: 1--a}", &[]),
                (
                    "each field",
                    "metadata: {name: a.b, generateName: A}",
                    &["metadata.name Invalid", "metadata.generateName Invalid"],
                ),
            ],
        );
    }

    #[test]
    fn a_legacy_class_names_its_profile() {
        table(
            &IAM_NAME,
            &[
                ("no iam", "spec: {iam: null}", &["spec.iam.name Required"]),
                ("an ARN beside it", "spec: {iam: {arn: a}}", &[]),
            ],
        );
    }

    #[test]
    fn a_class_gives_its_profile_one_way() {
        current(
            &IAM_NAME_OR_ARN,
            &[
                ("a name", "iam: {arn: ''}", &[]),
                ("an ARN", "iam: {name: '', arn: a}", &[]),
                ("both", "iam: {arn: a}", &["iam Invalid"]),
                ("neither", "iam: null", &["iam Invalid"]),
            ],
        );
        table(&IAM_NAME_OR_ARN, &[("the legacy kind may have both", &legacy("iam: {name: a, arn: b}"), &[])]);
    }
}
