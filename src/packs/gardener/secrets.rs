//! The references to the Secrets with credentials and user data. The Secrets themselves are not looked up.

use super::checks::not_empty;
use super::model::{MachineClass, SecretRef};
use crate::engine::reader::Section;
use crate::engine::{Report, rules};

rules! {
    REQUIRED = "gardener/secret-ref-required" {
        summary: "a class refers to a Secret",
        why: "The controller takes its AWS credentials from there. In a MachineClass, `credentialsSecretRef` will \
              do as well as `secretRef`.",
        failing: "secretRef: null",
        passing: "{}",
    }
    COMPLETE = "gardener/secret-ref-complete" {
        summary: "a reference to a Secret has a name and a namespace",
        why: "It does not inherit the class's namespace. In a MachineClass, one complete reference is enough.",
        failing: "secretRef: {namespace: null}",
        passing: "{}",
    }
}

pub fn check(class: &MachineClass<'_>, report: &mut Report) {
    let references = [&class.secret_ref, &class.credentials_secret_ref];
    if references.iter().all(|reference| reference.is_absent()) {
        report.required(&REQUIRED, &class.secret_ref, "secretRef or credentialsSecretRef must be set");
    } else if references.iter().all(|reference| reference.name.is_empty() || reference.namespace.is_empty()) {
        for reference in references.into_iter().filter_map(Section::get) {
            is_complete(reference, report);
        }
    }
}

pub fn check_legacy(reference: &Section<'_, SecretRef<'_>>, report: &mut Report) {
    if reference.is_absent() {
        report.required(&REQUIRED, reference, "must refer to the Secret with the AWS credentials");
    } else {
        is_complete(reference, report);
    }
}

fn is_complete(reference: &SecretRef<'_>, report: &mut Report) {
    not_empty(&COMPLETE, &reference.name, "must name a Secret", report);
    not_empty(&COMPLETE, &reference.namespace, "must name the Secret's namespace", report);
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::gardener::testing::legacy;
    use crate::packs::testing::table;

    #[test]
    fn there_is_a_reference() {
        table(
            &REQUIRED,
            &[
                ("neither", "secretRef: null", &["secretRef Required"]),
                ("credentials alone", "{secretRef: null, credentialsSecretRef: {}}", &[]),
                (
                    "not so in the legacy kind",
                    &legacy("secretRef: null, credentialsSecretRef: {name: a, namespace: b}"),
                    &["spec.secretRef Required"],
                ),
            ],
        );
    }

    #[test]
    fn one_reference_is_complete() {
        table(
            &COMPLETE,
            &[
                ("the first", "credentialsSecretRef: {}", &[]),
                ("the second", "{secretRef: {name: ''}, credentialsSecretRef: {name: a, namespace: b}}", &[]),
                (
                    "neither",
                    "{secretRef: {name: ''}, credentialsSecretRef: {name: a}}",
                    &["secretRef.name Required", "credentialsSecretRef.namespace Required"],
                ),
                (
                    "the legacy kind has one",
                    &legacy("secretRef: {}, credentialsSecretRef: {}"),
                    &["spec.secretRef.name Required", "spec.secretRef.namespace Required"],
                ),
            ],
        );
    }
}
