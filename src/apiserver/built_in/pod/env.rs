//! The environment of a container.

use std::collections::HashSet;

use super::model::{Container, EnvFrom, ValueFrom, Variable};
use crate::apiserver::built_in::metadata::check_prefix;
use crate::apiserver::built_in::subject::Text;
use crate::apiserver::built_in::syntax::{DATA_KEY, DNS_SUBDOMAIN, QUALIFIED_NAME, Syntax, require};
use crate::apiserver::built_in::uncertain::WAY_OF_APPLYING;
use crate::engine::{Report, rules};

rules! {
    ENV_NAME = "kubernetes/env-name" {
        summary: "an environment variable has a name, of printable ASCII without '='",
        why: "A process gets its environment as NAME=value.",
        failing: "spec: {containers: [{name: web, image: web, env: [{name: MODE=fast}]}]}",
        passing: "spec: {containers: [{name: web, image: web, env: [{name: MODE, value: fast}]}]}",
    }
    ENV_SOURCE = "kubernetes/env-source" {
        summary: "a variable has a value or one source, and a source says in full what to read",
        why: "A ConfigMap or Secret is named with its key. Of the Pod, only some fields can be read.",
        failing: "spec: {containers: [{name: web, image: web, env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: status.nodeName}}}]}]}",
        passing: "spec: {containers: [{name: web, image: web, env: [{name: NODE, valueFrom: {fieldRef: {fieldPath: spec.nodeName}}}]}]}",
    }
}

const VARIABLE_NAME: Syntax = Syntax {
    accepts: |name| name.bytes().all(|byte| matches!(byte, b' '..=b'~') && byte != b'='),
    demand: "must be printable ASCII without '='",
};

const READABLE_FIELDS: [&str; 9] = [
    "metadata.name",
    "metadata.namespace",
    "metadata.uid",
    "spec.nodeName",
    "spec.serviceAccountName",
    "status.hostIP",
    "status.hostIPs",
    "status.podIP",
    "status.podIPs",
];

/// The API server knows these from field selectors and volumes, and so refuses them with another reason.
const OTHER_KNOWN_FIELDS: [&str; 5] =
    ["metadata.annotations", "metadata.labels", "spec.restartPolicy", "spec.schedulerName", "status.phase"];

const READABLE_RESOURCES: [&str; 6] = [
    "limits.cpu",
    "limits.ephemeral-storage",
    "limits.memory",
    "requests.cpu",
    "requests.ephemeral-storage",
    "requests.memory",
];

pub fn check(container: &Container<'_>, report: &mut Report) {
    let mut names = HashSet::new();
    for variable in container.env.values() {
        VARIABLE_NAME.required(&ENV_NAME, &variable.name, report);
        if variable.name.non_empty().is_some_and(|name| !names.insert(name)) {
            let detail = "server-side apply refuses a variable that a container sets twice";
            report.duplicate(&WAY_OF_APPLYING, &variable.name, detail);
        }
        if let Some(source) = variable.value_from.get() {
            check_source(variable, source, report);
        }
    }
    for (place, EnvFrom { prefix, config_map, secret }) in container.env_from.placed() {
        VARIABLE_NAME.unless_empty(&ENV_NAME, prefix, report);
        if config_map.is_absent() == secret.is_absent() {
            report.invalid(&ENV_SOURCE, place, "must have either a configMapRef or a secretRef");
        }
        for source in config_map.get().into_iter().chain(secret.get()) {
            require(&ENV_SOURCE, &source.name, report);
            check_prefix(&ENV_SOURCE, &DNS_SUBDOMAIN, &source.name, report);
        }
    }
}

fn check_source(variable: &Variable<'_>, source: &ValueFrom<'_>, report: &mut Report) {
    let ValueFrom { field, resource, config_map_key, secret_key, file_key } = source;
    let places = [field.place, resource.place, config_map_key.place, secret_key.place];
    let count = places.iter().filter(|place| place.value().is_some()).count();
    // A fileKeyRef is a source only behind a feature gate.
    if count > 1 || count == 0 && file_key.value().is_none() {
        let detail = "must have exactly one of fieldRef, resourceFieldRef, configMapKeyRef and secretKeyRef";
        report.invalid(&ENV_SOURCE, &variable.value_from, detail);
    } else if variable.value.non_empty().is_some() {
        report.invalid(&ENV_SOURCE, &variable.value_from, "must not be set beside a value");
    }
    if let Some(field) = field.get() {
        check_field_path(&field.path, report);
    }
    if let Some(reference) = resource.get() {
        check_resource(&reference.resource, report);
    }
    for reference in config_map_key.get().into_iter().chain(secret_key.get()) {
        DNS_SUBDOMAIN.always(&ENV_SOURCE, &reference.name, report);
        DATA_KEY.required(&ENV_SOURCE, &reference.key, report);
    }
}

fn check_field_path(field: &Text<'_>, report: &mut Report) {
    require(&ENV_SOURCE, field, report);
    let Some(path) = field.non_empty() else { return };
    match path.strip_suffix("']").and_then(|path| path.split_once("['")) {
        Some(("metadata.labels", key)) => QUALIFIED_NAME.check(&ENV_SOURCE, key, field, report),
        Some(("metadata.annotations", key)) => {
            QUALIFIED_NAME.check(&ENV_SOURCE, &key.to_lowercase(), field, report);
        }
        // `spec.host` is the first name of `spec.nodeName`.
        _ if READABLE_FIELDS.contains(&path) || path == "spec.host" => {}
        _ if OTHER_KNOWN_FIELDS.contains(&path) => {
            report.not_supported(&ENV_SOURCE, field, &READABLE_FIELDS);
        }
        _ => {
            let fields = READABLE_FIELDS.join(", ");
            let detail =
                format!("must be one of {fields}, metadata.labels['KEY'] and metadata.annotations['KEY']");
            report.invalid(&ENV_SOURCE, field, detail);
        }
    }
}

fn check_resource(field: &Text<'_>, report: &mut Report) {
    require(&ENV_SOURCE, field, report);
    if let Some(resource) = field.non_empty()
        && !READABLE_RESOURCES.contains(&resource)
        && !resource.starts_with("limits.hugepages-")
        && !resource.starts_with("requests.hugepages-")
    {
        report.not_supported(&ENV_SOURCE, field, &READABLE_RESOURCES);
    }
}
