//! A Pod, and the Pod template of a workload.

pub mod env;
mod model;
pub mod ports;
pub mod probes;
pub mod resources;
pub mod security;
pub mod settings;
pub mod volumes;

use std::collections::HashSet;

use self::model::PodSpec;
pub use self::model::{ClaimTemplate, Template};
use super::metadata;
use super::subject::Subject;
use super::syntax::{DNS_LABEL, require};
use crate::engine::{Report, rules};

rules! {
    CONTAINERS = "kubernetes/containers" {
        summary: "a Pod has containers, each with an image and a name of its own",
        why: "A name is a DNS label, and is shared with the init containers. Ephemeral containers can only be added \
              to a running Pod.",
        failing: "spec: {containers: [{name: web}]}",
        passing: "spec: {containers: [{name: web, image: web}]}",
    }
}

pub fn check(subject: &Subject<'_>, report: &mut Report) {
    let spec = subject.read::<Template<'_>>().model().spec.model();
    check_spec(spec, &HashSet::new(), report);
    settings::check_host_name(spec, report);
    // A template may have a space here, and its Pods are then refused.
    for container in spec.all_containers() {
        if container.image.get().is_some_and(|image| image.trim() != image) {
            report.invalid(&CONTAINERS, &container.image, "must not start or end with white space");
        }
    }
    if subject.old.is_none() {
        forbid_ephemeral_containers(spec, report);
    }
}

/// Checks the template of any workload but a StatefulSet.
pub fn check_template(template: &Template<'_>, report: &mut Report) {
    check_stateful_template(template, &HashSet::new(), report);
    settings::check_host_name(&template.spec, report);
}

/// Checks the template of a StatefulSet, which gives its Pods their host names and the volumes of its `claims`.
pub fn check_stateful_template(template: &Template<'_>, claims: &HashSet<&str>, report: &mut Report) {
    metadata::check_labels(&template.metadata.labels, report);
    metadata::check_annotations(&template.metadata.annotations, report);
    check_spec(&template.spec, claims, report);
    forbid_ephemeral_containers(&template.spec, report);
}

fn check_spec(spec: &PodSpec<'_>, claims: &HashSet<&str>, report: &mut Report) {
    if spec.containers.is_empty() {
        report.required(&CONTAINERS, &spec.containers, "a Pod needs at least one container");
    }
    let mut names = HashSet::new();
    for container in spec.all_containers() {
        DNS_LABEL.required(&CONTAINERS, &container.name, report);
        if container.name.non_empty().is_some_and(|name| !names.insert(name)) {
            report.duplicate(&CONTAINERS, &container.name, "");
        }
        require(&CONTAINERS, &container.image, report);
        env::check(container, report);
        resources::check(container, report);
    }
    ports::check(spec, report);
    probes::check(spec, report);
    volumes::check(spec, claims, report);
    security::check(spec, report);
    settings::check(spec, report);
}

fn forbid_ephemeral_containers(spec: &PodSpec<'_>, report: &mut Report) {
    if spec.ephemeral_containers.items().next().is_some() {
        report.forbidden(&CONTAINERS, &spec.ephemeral_containers, "may only be added to a running Pod");
    }
}
