//! The Jet engine for stream and batch jobs.

use super::model::Spec;
use crate::engine::{Kind, Report, rules};
use crate::packs::references::References;

rules! {
    BUCKET_SECRET_EXISTS = "hazelcast/jet-bucket-secret-exists" {
        summary: "the Secret for Jet's bucket exists",
        why: "Members need its credentials to download their jobs before they start.",
        given: "with: [{apiVersion: v1, kind: Secret, metadata: {name: jobs-bucket}}]",
        failing: "spec: {jet: {bucketConfig: {bucketURI: 's3://jobs', secretName: bucket}}}",
        passing: "spec: {jet: {bucketConfig: {bucketURI: 's3://jobs', secretName: jobs-bucket}}}",
    }
    LOSSLESS_NEEDS_PERSISTENCE = "hazelcast/jet-lossless-needs-persistence" {
        summary: "lossless restart comes with persistence",
        why: "Jobs resume from snapshots, which survive a restart only on disk.",
        failing: "spec: {jet: {instance: {losslessRestartEnabled: true}}}",
        passing: "spec: {jet: {instance: {losslessRestartEnabled: true}},
                  persistence: {pvc: {accessModes: [ReadWriteOnce]}}}",
    }
}

pub fn check(spec: &Spec<'_>, references: &References<'_>, report: &mut Report) {
    let jet = &spec.jet;
    if jet.enabled.or(true) != Some(true) {
        return;
    }
    references.must_exist(&BUCKET_SECRET_EXISTS, &Kind::SECRET, jet.bucket.credentials(), report);
    let lossless_restart = &jet.instance.lossless_restart;
    if lossless_restart.get() == Some(true) && spec.persistence.is_absent() {
        report.forbidden(
            &LOSSLESS_NEEDS_PERSISTENCE,
            lossless_restart,
            "must not be true without spec.persistence",
        );
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn the_bucket_secret_is_looked_up_under_the_field_that_names_it() {
        table(
            &BUCKET_SECRET_EXISTS,
            &[
                ("a public bucket", "spec: {jet: {bucketConfig: {bucketURI: a}}}", &[]),
                ("Jet is off", "spec: {jet: {enabled: false, bucketConfig: {secretName: gone}}}", &[]),
                ("deprecated", "spec: {jet: {bucketConfig: {secret: jobs-bucket}}}", &[]),
                (
                    "deprecated and missing",
                    "spec: {jet: {bucketConfig: {secret: gone}}}",
                    &["spec.jet.bucketConfig.secret NotFound"],
                ),
                (
                    "the current field wins",
                    "spec: {jet: {bucketConfig: {secret: jobs-bucket, secretName: gone}}}",
                    &["spec.jet.bucketConfig.secretName NotFound"],
                ),
            ],
        );
    }

    #[test]
    fn lossless_restart_needs_persistence() {
        table(
            &LOSSLESS_NEEDS_PERSISTENCE,
            &[
                ("false", "spec: {jet: {instance: {losslessRestartEnabled: false}}}", &[]),
                (
                    "Jet is off",
                    "spec: {jet: {enabled: false, instance: {losslessRestartEnabled: true}}}",
                    &[],
                ),
                (
                    "Jet is on by default",
                    "spec: {jet: {instance: {losslessRestartEnabled: true}}}",
                    &["spec.jet.instance.losslessRestartEnabled Forbidden"],
                ),
            ],
        );
    }
}
