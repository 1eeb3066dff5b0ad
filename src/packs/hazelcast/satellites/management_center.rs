//! Management Center, the web console of one or more clusters.

use super::setting::Shape::{Amount, Defaults, Flag, OptionalText};
use super::setting::{Setting, TEXT};
use super::subject::{Baseline, Subject};
use crate::engine::reader::{List, Section, model};
use crate::engine::{Class, Kind, Report, Unknown, rules};
use crate::packs::hazelcast::model::{Text, Tls};
use crate::packs::hazelcast::security::{check_license_is_named, is_tls_on};

const CONSOLE: Option<&str> = Some(
    "{apiVersion: hazelcast.com/v1alpha1, kind: ManagementCenter, metadata: {name: console},
      spec: {licenseKeySecretName: license}}",
);

const WITH_SECRETS: &str = "with:
  - {apiVersion: v1, kind: Secret, metadata: {name: cache-tls}}
  - {apiVersion: v1, kind: Secret, metadata: {name: ldap-bind}}";

rules! {
    ROUTE = "hazelcast/mc-route-needs-openshift" {
        summary: "a ManagementCenter has a route only on OpenShift",
        why: "No other cluster serves `route.openshift.io`. Without `--hazelcast-openshift` the rule is skipped, \
              with a warning.",
        base: CONSOLE,
        given: "flags: [--hazelcast-openshift=false]",
        failing: "spec: {externalConnectivity: {route: {hostname: console.example.com}}}",
        passing: "spec: {externalConnectivity: {ingress: {hostname: console.example.com}}}",
    }
    INGRESS_PATH = "hazelcast/mc-ingress-path" {
        summary: "the path of a ManagementCenter's ingress starts with a slash",
        why: "Kubernetes refuses an Ingress with any other.",
        base: CONSOLE,
        failing: "spec: {externalConnectivity: {ingress: {hostname: example.com, path: console}}}",
        passing: "spec: {externalConnectivity: {ingress: {hostname: example.com, path: /console}}}",
    }
    TLS_SECRET_NAME = "hazelcast/mc-tls-secret-name-required" {
        summary: "mutual authentication with a cluster names the Secret with the certificate",
        why: "Management Center cannot prove who it is without a certificate and its key.",
        base: CONSOLE,
        given: WITH_SECRETS,
        failing: "spec: {hazelcastClusters: [{address: cache, tls: {mutualAuthentication: Required}}]}",
        passing: "spec: {hazelcastClusters: [{address: cache,
                  tls: {mutualAuthentication: Required, secretName: cache-tls}}]}",
    }
    TLS_SECRET_EXISTS = "hazelcast/mc-tls-secret-exists" {
        summary: "the Secret for TLS with a cluster exists",
        why: "The operator builds Management Center's key store from it.",
        base: CONSOLE,
        given: WITH_SECRETS,
        failing: "spec: {hazelcastClusters: [{address: cache, tls: {secretName: cache-cert}}]}",
        passing: "spec: {hazelcastClusters: [{address: cache, tls: {secretName: cache-tls}}]}",
    }
    LDAP_SECRET_NAME = "hazelcast/mc-ldap-secret-name-required" {
        summary: "LDAP names the Secret with its credentials",
        why: "Management Center binds to the directory with them.",
        base: CONSOLE,
        given: WITH_SECRETS,
        failing: "spec: {securityProvider: {ldap: {url: 'ldap://ldap.example.com'}}}",
        passing: "spec: {securityProvider: {ldap: {url: 'ldap://ldap.example.com', credentialsSecretName: ldap-bind}}}",
    }
    LDAP_SECRET_EXISTS = "hazelcast/mc-ldap-secret-exists" {
        summary: "the Secret with the LDAP credentials exists",
        why: "Nobody could log in without it.",
        base: CONSOLE,
        given: WITH_SECRETS,
        failing: "spec: {securityProvider: {ldap: {url: 'ldap://ldap.example.com', credentialsSecretName: ldap}}}",
        passing: "spec: {securityProvider: {ldap: {url: 'ldap://ldap.example.com', credentialsSecretName: ldap-bind}}}",
    }
    PERSISTENCE_IMMUTABLE = "hazelcast/mc-persistence-immutable" {
        class: Class::Transition,
        summary: "the storage of a ManagementCenter never changes",
        why: "Kubernetes does not let the claims of a StatefulSet change. It is on by default, with 10Gi.",
        base: CONSOLE,
        given: "old: {}",
        failing: "spec: {persistence: {size: 20Gi}}",
        passing: "spec: {persistence: {size: 10240Mi}}",
    }
}

const PERSISTENCE: &[Setting] = &[
    ("enabled", Flag(true)),
    ("existingVolumeClaimName", TEXT),
    ("storageClass", OptionalText),
    ("size", Amount("10Gi")),
];

model! {
    struct Spec<'a> {
        license_key_secret_name: Text<'a> = "licenseKeySecretName",
        connectivity: Section<'a, Connectivity<'a>> = "externalConnectivity",
        clusters: List<'a, &'a Cluster<'a>> = "hazelcastClusters",
        security: Section<'a, SecurityProvider<'a>> = "securityProvider",
    }

    struct Connectivity<'a> {
        ingress: Section<'a, Ingress<'a>>,
        route: Section<'a, Route<'a>>,
    }

    struct Ingress<'a> {
        path: Text<'a>,
    }

    struct Route<'a> {
        hostname: Text<'a>,
    }

    struct Cluster<'a> {
        tls: Section<'a, Tls<'a>>,
    }

    struct SecurityProvider<'a> {
        ldap: Section<'a, Ldap<'a>>,
    }

    struct Ldap<'a> {
        secret_name: Text<'a> = "credentialsSecretName",
    }
}

pub fn check(subject: &Subject<'_, '_>, is_openshift: Option<bool>, report: &mut Report) {
    let settings = [("persistence", Defaults(PERSISTENCE))];
    subject.compare(&settings, Baseline::LastAppliedOrOwn, report, |spec, report| {
        spec.field("persistence").keep(&PERSISTENCE_IMMUTABLE, PERSISTENCE, report);
    });
    let Some(spec) = subject.read_spec::<Spec<'_>>(report) else { return };
    check_license_is_named(&spec.license_key_secret_name, subject.release, report);
    check_connectivity(&spec.connectivity, is_openshift, report);

    let references = &subject.context.references;
    for tls in spec.clusters.values().map(|cluster| &cluster.tls) {
        if is_tls_on(tls, subject.release, subject.context, report) && tls.secret_name.is_empty() {
            report.required(&TLS_SECRET_NAME, &tls.secret_name, "must be set for mutual authentication");
        }
        references.must_exist(&TLS_SECRET_EXISTS, &Kind::SECRET, &tls.secret_name, report);
    }
    let ldap = &spec.security.ldap;
    if ldap.is_present() && ldap.secret_name.is_empty() {
        report.required(&LDAP_SECRET_NAME, &ldap.secret_name, "must name the Secret with the credentials");
    }
    references.must_exist(&LDAP_SECRET_EXISTS, &Kind::SECRET, &ldap.secret_name, report);
}

fn check_connectivity(connectivity: &Connectivity<'_>, is_openshift: Option<bool>, report: &mut Report) {
    let Connectivity { ingress, route } = connectivity;
    if ingress.path.non_empty().is_some_and(|path| !path.starts_with('/')) {
        report.invalid(&INGRESS_PATH, &ingress.path, "must start with '/'");
    }
    if !route.is_present() {
        return;
    }
    match is_openshift {
        Some(true) => {}
        Some(false) => {
            report.forbidden(&ROUTE, route, "may be set only on OpenShift");
        }
        None => {
            let why = "it is not known whether this is OpenShift: set --hazelcast-openshift";
            report.unchecked(&ROUTE, route, &Unknown::Disabled(why.into()));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn a_route_needs_openshift() {
        let on = |flags| {
            format!("{{spec: {{externalConnectivity: {{route: {{}}}}}}, given: {{flags: [{flags}]}}}}")
        };
        table(
            &ROUTE,
            &[
                ("yes", &on("--hazelcast-openshift=true"), &[]),
                ("no", &on("--hazelcast-openshift=false"), &["spec.externalConnectivity.route Forbidden"]),
                ("unknown", &on(""), &[]),
            ],
        );
    }

    #[test]
    fn an_empty_storage_class_is_a_value() {
        table(
            &PERSISTENCE_IMMUTABLE,
            &[
                (
                    "class",
                    "spec: {persistence: {storageClass: ''}}",
                    &["spec.persistence.storageClass Forbidden"],
                ),
                ("claim", "spec: {persistence: {existingVolumeClaimName: ''}}", &[]),
            ],
        );
    }
}
