//! The licence, and TLS.

use super::context::Context;
use super::examples::{WITH_LICENSE, WITH_LICENSE_ON_OLDEST};
use super::model::{Spec, Text, Tls};
use super::release::{Release, V5_13, V5_15};
use crate::engine::reader::Located;
use crate::engine::{Finding, Kind, Report, Rule, rules};

const WITH_LICENSE_AND_CERTIFICATE: &str = "with:
  - {apiVersion: v1, kind: Secret, metadata: {name: license}}
  - {apiVersion: v1, kind: Secret, metadata: {name: cache-tls}}";

const THE_SAME_ON_OLDEST: &str = "
flags: [--hazelcast-operator=5.12]
with:
  - {apiVersion: v1, kind: Secret, metadata: {name: license}}
  - {apiVersion: v1, kind: Secret, metadata: {name: cache-tls}}";

rules! {
    LICENSE_REQUIRED = "hazelcast/license-required" {
        summary: "the enterprise image comes with a licence",
        why: "An enterprise member does not start without a licence key. From 5.13 on the operator runs no \
              other edition, so every Hazelcast and ManagementCenter must set `licenseKeySecretName`.",
        given: WITH_LICENSE_ON_OLDEST,
        failing: "spec: {repository: hazelcast/hazelcast-enterprise}",
        passing: "spec: {repository: hazelcast/hazelcast-enterprise, licenseKeySecretName: license}",
    }
    LICENSE_SECRET_EXISTS = "hazelcast/license-secret-exists" {
        summary: "the licence's Secret exists",
        why: "Members take the key from that Secret, and their Pods cannot start without it.",
        given: WITH_LICENSE,
        failing: "spec: {licenseKeySecretName: licence}",
        passing: "spec: {licenseKeySecretName: license}",
    }
    TLS_NEEDS_LICENSE = "hazelcast/tls-needs-license" {
        summary: "TLS comes with a licence",
        why: "Only the enterprise edition has TLS. From 5.13 on, `license-required` takes the place of this rule.",
        given: THE_SAME_ON_OLDEST,
        failing: "spec: {tls: {secretName: cache-tls}}",
        passing: "spec: {licenseKeySecretName: license, tls: {secretName: cache-tls}}",
    }
    TLS_SECRET_NAME = "hazelcast/tls-secret-name-required" {
        summary: "mutual authentication names the Secret with the certificate",
        why: "Members cannot prove who they are without a certificate and its key.",
        given: WITH_LICENSE_AND_CERTIFICATE,
        failing: "spec: {licenseKeySecretName: license, tls: {mutualAuthentication: Required}}",
        passing: "spec: {licenseKeySecretName: license, tls: {mutualAuthentication: Required, secretName: cache-tls}}",
    }
    TLS_SECRET_EXISTS = "hazelcast/tls-secret-exists" {
        summary: "the certificate's Secret exists",
        why: "The operator builds the members' key store from it.",
        given: WITH_LICENSE_AND_CERTIFICATE,
        failing: "spec: {licenseKeySecretName: license, tls: {secretName: cache-cert}}",
        passing: "spec: {licenseKeySecretName: license, tls: {secretName: cache-tls}}",
    }
}

pub fn check<'a>(spec: &Spec<'a>, release: Release, context: &Context<'a>, report: &mut Report) {
    let is_enterprise = spec.repository.get().is_some_and(|image| image.ends_with("-enterprise"));
    if release < V5_13 && is_enterprise && spec.is_unlicensed() {
        let detail = "must name the Secret with the licence key, as the image is an enterprise one";
        report.required(&LICENSE_REQUIRED, &spec.license_key_secret_name, detail);
    }
    check_license_is_named(&spec.license_key_secret_name, release, report);
    context.references.must_exist(&LICENSE_SECRET_EXISTS, &Kind::SECRET, spec.license(), report);

    let tls = &spec.tls;
    if !is_tls_on(tls, release, context, report) {
        return;
    }
    if release < V5_13 && spec.is_unlicensed() {
        needs_license(&TLS_NEEDS_LICENSE, tls, "TLS", report).gates_later_rules();
    } else if tls.secret_name.is_empty() {
        report.required(&TLS_SECRET_NAME, &tls.secret_name, "must be set for mutual authentication");
    } else {
        context.references.must_exist(&TLS_SECRET_EXISTS, &Kind::SECRET, &tls.secret_name, report);
    }
}

/// Reports a `licenseKeySecretName` that is absent in a release that always needs one.
pub fn check_license_is_named(secret_name: &Text<'_>, release: Release, report: &mut Report) {
    if release >= V5_13 && secret_name.is_empty() {
        report.required(&LICENSE_REQUIRED, secret_name, "must name the Secret with the licence key");
    }
}

/// Whether the block sets anything. The operator drops one that does not.
pub fn is_tls_on<'a>(tls: &Tls<'a>, release: Release, context: &Context<'a>, report: &mut Report) -> bool {
    let asks_for_certificates = |mode: &Text<'_>| mode.non_empty().is_some_and(|mode| mode != "None");
    let mut is_mutual = asks_for_certificates(&tls.mutual_authentication);
    if release >= V5_15 {
        let mode: Text<'_> = context.read(tls.client_authentication, report);
        is_mutual |= asks_for_certificates(&mode);
    }
    is_mutual || tls.secret_name.non_empty().is_some()
}

/// Reports an enterprise `feature` in a cluster with no licence.
pub fn needs_license<'r>(
    rule: &'static Rule,
    at: &impl Located,
    feature: &str,
    report: &'r mut Report,
) -> &'r mut Finding {
    report.required(rule, at, format!("{feature} needs an enterprise licence: set spec.licenseKeySecretName"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn the_enterprise_image_is_licensed() {
        let required = &["spec.licenseKeySecretName Required"];
        table(
            &LICENSE_REQUIRED,
            &[
                ("the community image by default", "{}", &[]),
                ("only the end counts", "spec: {repository: a-enterprise/hazelcast}", &[]),
                ("an empty name", "spec: {repository: a-enterprise, licenseKeySecretName: ''}", required),
                ("the deprecated field", "spec: {repository: a-enterprise, licenseKeySecret: license}", &[]),
                ("a missing Secret", "spec: {repository: a-enterprise, licenseKeySecretName: gone}", &[]),
            ],
        );
    }

    #[test]
    fn the_licence_is_looked_up_under_the_field_that_names_it() {
        table(
            &LICENSE_SECRET_EXISTS,
            &[
                ("missing", "spec: {licenseKeySecretName: gone}", &["spec.licenseKeySecretName NotFound"]),
                ("deprecated", "spec: {licenseKeySecret: gone}", &["spec.licenseKeySecret NotFound"]),
                (
                    "the current field wins",
                    "spec: {licenseKeySecretName: license, licenseKeySecret: gone}",
                    &[],
                ),
                (
                    "another namespace",
                    "{metadata: {namespace: shop}, spec: {licenseKeySecretName: license}}",
                    &["spec.licenseKeySecretName NotFound"],
                ),
            ],
        );
    }

    #[test]
    fn tls_is_licensed() {
        table(
            &TLS_NEEDS_LICENSE,
            &[
                (
                    "a block that sets nothing",
                    "spec: {tls: {secretName: '', mutualAuthentication: None}}",
                    &[],
                ),
                ("a Secret", "spec: {tls: {secretName: a}}", &["spec.tls Required"]),
                ("mutual", "spec: {tls: {mutualAuthentication: Optional}}", &["spec.tls Required"]),
            ],
        );
    }

    #[test]
    fn licensed_tls_has_a_certificate() {
        table(
            &TLS_SECRET_NAME,
            &[
                ("off", "spec: {licenseKeySecretName: license, tls: {}}", &[]),
                ("skipped without a licence", "spec: {tls: {mutualAuthentication: Optional}}", &[]),
                (
                    "the newer field, and no longer skipped",
                    "{spec: {tls: {clientAuthentication: Required}}, given: {flags: [--hazelcast-operator=5.15]}}",
                    &["spec.tls.secretName Required"],
                ),
                (
                    "no name",
                    "spec: {licenseKeySecretName: license, tls: {mutualAuthentication: Optional}}",
                    &["spec.tls.secretName Required"],
                ),
            ],
        );
        table(
            &TLS_SECRET_EXISTS,
            &[
                ("skipped without a licence", "spec: {tls: {secretName: gone}}", &[]),
                (
                    "missing",
                    "spec: {licenseKeySecretName: license, tls: {secretName: gone}}",
                    &["spec.tls.secretName NotFound"],
                ),
            ],
        );
    }
}
