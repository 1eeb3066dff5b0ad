//! Ingresses and their classes.

use super::examples::{INGRESS, INGRESS_CLASS};
use super::subject::{Int32, Objects, Optional, Subject, Text};
use super::syntax::{
    DNS_LABEL, DNS_SUBDOMAIN, IP_ADDRESS, PORT_NAME, SERVICE_NAME, Syntax, port_number, require,
};
use crate::engine::reader::{List, Place, Section, model};
use crate::engine::{Report, rules};
use crate::field::names;

rules! {
    ROUTES = "kubernetes/ingress-paths" {
        summary: "an Ingress has rules or a default backend, and each path has a type and is absolute",
        why: "An Exact or Prefix path is also plain: it has no '//', no dot segments and no escaped slash.",
        base: Some(INGRESS),
        failing: "spec: {rules: [{http: {paths: [{path: /, backend: {service: {name: web, port: {number: 80}}}}]}}]}",
        passing: "spec: {rules: [{http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]}",
    }
    HOST = "kubernetes/ingress-host" {
        summary: "an Ingress's hosts are lower-case DNS names, and its TLS Secrets have valid names",
        why: "A host has no port and is no IP address. A wildcard stands for the first label only.",
        base: Some(INGRESS),
        failing: "spec: {rules: [{host: 'shop.example.com:443'}]}",
        passing: "spec: {rules: [{host: shop.example.com}]}",
    }
    BACKEND = "kubernetes/ingress-backend" {
        summary: "a backend is a resource, or a Service with its port's name or number",
        why: "The fields serviceName and servicePort went with v1beta1.",
        base: Some(INGRESS),
        failing: "spec: {defaultBackend: {service: {port: {name: http}}}}",
        passing: "spec: {defaultBackend: {service: {port: {name: http, number: null}}}}",
    }
    CLASS = "kubernetes/ingress-class" {
        summary: "an IngressClass names its controller, and an Ingress names one class",
        why: "A new Ingress may have both the class annotation and ingressClassName only if they agree.",
        base: Some(INGRESS_CLASS),
        failing: "spec: {controller: null}",
        passing: "spec: {controller: example.com/edge}",
    }
}

const CLASS_ANNOTATION: &str = "kubernetes.io/ingress.class";

const HOST_NAME: Syntax = Syntax {
    accepts: |host| names::is_dns1123_subdomain(host.strip_prefix("*.").unwrap_or(host)),
    demand: "must be a lower-case DNS name without a port, which may start with '*.'",
};

const CONTROLLER: Syntax = Syntax {
    accepts: |name| {
        name.split_once('/')
            .is_some_and(|(domain, path)| names::is_dns1123_subdomain(domain) && !path.is_empty())
    },
    demand: "must be a domain and a path, such as example.com/ingress",
};

model! {
    struct Ingress<'a> {
        metadata: Section<'a, Metadata<'a>>,
        spec: Section<'a, Spec<'a>>,
    }
    struct Metadata<'a> {
        annotations: Place<'a>,
    }
    struct Spec<'a> {
        class_name: Text<'a> = "ingressClassName",
        default_backend: Section<'a, Backend<'a>> = "defaultBackend",
        rules: Objects<'a, HostRule<'a>>,
        tls: Objects<'a, Tls<'a>>,
    }
    struct Tls<'a> {
        hosts: List<'a, &'a str>,
        secret_name: Text<'a> = "secretName",
    }
    struct HostRule<'a> {
        host: Text<'a>,
        http: Optional<'a, Http<'a>>,
    }
    struct Http<'a> {
        paths: Objects<'a, Route<'a>>,
    }
    struct Route<'a> {
        path: Text<'a>,
        path_type: Text<'a> = "pathType",
        backend: Section<'a, Backend<'a>>,
    }
    struct Backend<'a> {
        service: Optional<'a, ServiceRef<'a>>,
        resource: Place<'a>,
    }
    struct ServiceRef<'a> {
        name: Text<'a>,
        port: Section<'a, PortRef<'a>>,
    }
    struct PortRef<'a> {
        name: Text<'a>,
        number: Int32<'a>,
    }

    struct IngressClass<'a> {
        spec: Section<'a, ClassSpec<'a>>,
    }
    struct ClassSpec<'a> {
        controller: Text<'a>,
        parameters: Optional<'a, Parameters<'a>>,
    }
    struct Parameters<'a> {
        kind: Text<'a>,
        name: Text<'a>,
        scope: Text<'a>,
        namespace: Text<'a>,
    }
}

pub fn check(subject: &Subject<'_>, report: &mut Report) {
    let Ingress { metadata, spec } = subject.read::<Ingress<'_>>().model();
    DNS_SUBDOMAIN.unless_absent(&CLASS, &spec.class_name, report);
    let annotation = metadata.annotations.entry(CLASS_ANNOTATION);
    if let (None, Some(name), Some(annotated)) =
        (subject.old, spec.class_name.non_empty(), annotation.value().and_then(|value| value.as_str()))
        && name != annotated
    {
        report.invalid(&CLASS, &annotation, "must be the same as spec.ingressClassName");
    }

    if spec.default_backend.is_present() {
        check_backend(&spec.default_backend, report);
    } else if spec.default_backend.is_absent() && spec.rules.is_empty() {
        report.invalid(&ROUTES, spec, "must have rules or a defaultBackend");
    }
    spec.rules.values().for_each(|rule| check_rule(rule, report));
    for tls in spec.tls.values() {
        tls.hosts.items().iter().for_each(|host| HOST_NAME.always(&HOST, host, report));
        DNS_SUBDOMAIN.unless_empty(&HOST, &tls.secret_name, report);
    }
}

fn check_rule(rule: &HostRule<'_>, report: &mut Report) {
    if rule.host.get().is_some_and(IP_ADDRESS.accepts) {
        report.invalid(&HOST, &rule.host, "must be a DNS name, not an IP address");
    } else {
        HOST_NAME.unless_empty(&HOST, &rule.host, report);
    }
    let Some(http) = rule.http.get() else { return };
    if http.paths.is_empty() {
        report.required(&ROUTES, &http.paths, "");
    }
    for route in http.paths.values() {
        if route.path_type.is_empty() {
            report.required(&ROUTES, &route.path_type, "must be Exact, Prefix or ImplementationSpecific");
        }
        if let (Some(path), Some(path_type)) = (route.path.or(""), route.path_type.get())
            && let Some(fault) = path_fault(path, path_type)
        {
            report.invalid(&ROUTES, &route.path, fault).showing(path);
        }
        check_backend(&route.backend, report);
    }
}

fn path_fault(path: &str, path_type: &str) -> Option<&'static str> {
    let is_plain = !["//", "/./", "/../", "%2f", "%2F"].iter().any(|part| path.contains(part))
        && !path.ends_with("/.")
        && !path.ends_with("/..");
    match path_type {
        "ImplementationSpecific" if path.is_empty() => None,
        "Exact" | "Prefix" | "ImplementationSpecific" if !path.starts_with('/') => {
            Some("must start with '/'")
        }
        "Exact" | "Prefix" if !is_plain => {
            Some("must not contain '//', '%2f', or a segment that is '.' or '..'")
        }
        _ => None,
    }
}

fn check_backend(backend: &Section<'_, Backend<'_>>, report: &mut Report) {
    if !backend.is_unreadable() && backend.service.is_absent() == backend.resource.value().is_none() {
        report.invalid(&BACKEND, backend, "must have either a service or a resource");
    }
    let Some(ServiceRef { name, port }) = backend.service.get() else { return };
    SERVICE_NAME.required(&BACKEND, name, report);
    match (port.name.or(""), port.number.or(0)) {
        (Some(""), Some(0)) => {
            report.required(&BACKEND, port, "must have a name or a number");
        }
        (Some(""), Some(_)) => port_number(&BACKEND, &port.number, report),
        (Some(_), Some(0)) => PORT_NAME.always(&BACKEND, &port.name, report),
        (Some(_), Some(_)) => {
            report.invalid(&BACKEND, port, "must have a name or a number, but not both");
        }
        _ => {}
    }
}

pub fn check_class(subject: &Subject<'_>, report: &mut Report) {
    let spec = subject.read::<IngressClass<'_>>().model().spec.model();
    CONTROLLER.required(&CLASS, &spec.controller, report);
    let Some(Parameters { kind, name, scope, namespace }) = spec.parameters.get() else { return };
    require(&CLASS, kind, report);
    require(&CLASS, name, report);
    match scope.or("Cluster") {
        Some("Namespace") => DNS_LABEL.required(&CLASS, namespace, report),
        Some("Cluster") if namespace.is_present() => {
            report.forbidden(&CLASS, namespace, "may only be set when the scope is Namespace");
        }
        _ => {}
    }
}
