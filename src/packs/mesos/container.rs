//! The container of a task or executor.

use super::examples::STATE;
use super::message::check_body;
use super::model::{Container, ContainerType, Message, Volume, VolumeSourceType};
use crate::engine::reader::Place;
use crate::engine::{Class, Report, rules};

/// A patch that launches a task whose container has this one volume.
macro_rules! mounting {
    ($fields:literal) => {
        job!(concat!("container: {type: MESOS, volumes: [{mode: RW, container_path: /data, ", $fields, "}]}"))
    };
}
#[cfg(test)]
pub(super) use mounting;

rules! {
    ONE_ORIGIN = "mesos/mount-one-origin" {
        summary: "a container's volume has exactly one of `host_path`, `image` and `source`",
        why: "That is what gets mounted.",
        given: STATE,
        failing: mounting!(""),
        passing: mounting!("host_path: /srv/data"),
    }
    SOURCE_TYPE = "mesos/mount-source-type" {
        summary: "a volume's source has a type",
        why: "It is not inferred from the field that is set.",
        given: STATE,
        failing: mounting!("source: {host_path: {path: /srv/data}}"),
        passing: mounting!("source: {type: HOST_PATH, host_path: {path: /srv/data}}"),
    }
    SOURCE_BODY = "mesos/mount-source-body" {
        summary: "a volume's source has the field that its type names, and a CSI volume has \
            `static_provisioning`",
        why: "There would be nothing to mount.",
        given: STATE,
        failing: mounting!("source: {type: SANDBOX_PATH}"),
        passing: mounting!("source: {type: SANDBOX_PATH, sandbox_path: {type: SELF, path: data}}"),
    }
    DOCKER_MISSING = "mesos/docker-missing" {
        summary: "a DOCKER container has `docker`",
        why: "That field names the image.",
        given: STATE,
        failing: job!("container: {type: DOCKER}"),
        passing: job!("container: {type: DOCKER, docker: {image: alpine}}"),
    }
    DOCKER_NAME = "mesos/docker-name" {
        summary: "a DOCKER container has no parameter `name`",
        why: "The agent finds its containers by the names that it gives them.",
        given: STATE,
        failing: job!("container: {type: DOCKER, docker: {image: alpine, parameters: [{key: name, value: \
            web}]}}"),
        passing: job!("container: {type: DOCKER, docker: {image: alpine, parameters: [{key: label, value: \
            web}]}}"),
    }
    UNION = "mesos/container-union" {
        class: Class::Advice,
        summary: "a container has no settings for the other type",
        why: "They are ignored. A MESOS container names a Docker image in `mesos.image`.",
        given: STATE,
        failing: job!("container: {type: MESOS, docker: {image: alpine}}"),
        passing: job!("container: {type: MESOS, mesos: {image: {type: DOCKER, docker: {name: alpine}}}}"),
    }
}

pub fn check(container: &Message<'_, Container<'_>>, report: &mut Report) {
    let Some(container) = container.get() else { return };
    container.volumes.placed().for_each(|(place, volume)| check_volume(place, volume, report));
    match container.kind.get() {
        Some(ContainerType::DOCKER) => check_docker(container, report),
        Some(ContainerType::MESOS) if container.docker.is_present() => {
            report.forbidden(&UNION, &container.docker, "is ignored for type MESOS");
        }
        _ => {}
    }
}

fn check_docker(container: &Container<'_>, report: &mut Report) {
    if container.docker.is_absent() {
        report.required(&DOCKER_MISSING, &container.docker, "must be set for type DOCKER");
    }
    let parameters = container.docker.get().into_iter().flat_map(|docker| docker.parameters.values());
    for parameter in parameters.filter(|parameter| parameter.key.get() == Some("name")) {
        report.forbidden(&DOCKER_NAME, &parameter.key, "the agent chooses the name of the container");
    }
    if container.mesos.is_present() {
        report.forbidden(&UNION, &container.mesos, "is ignored for type DOCKER");
    }
}

fn check_volume(place: &Place<'_>, volume: &Volume<'_>, report: &mut Report) {
    let origins = [&volume.host_path.place, &volume.image.place, &volume.source.place];
    if origins.iter().filter(|origin| origin.value().is_some()).count() != 1 {
        report.invalid(&ONE_ORIGIN, place, "must have exactly one of host_path, image and source");
    }

    let Some(source) = volume.source.get() else { return };
    if source.kind.is_unset() {
        report.required(&SOURCE_TYPE, &source.kind, source.kind.expectation());
    } else if let Some(kind) = source.kind.get() {
        check_body(&SOURCE_BODY, &volume.source.place, kind, report);
    }
    if source.kind.is(VolumeSourceType::CSI_VOLUME)
        && let Some(csi) = source.csi_volume.get()
        && csi.static_provisioning.is_absent()
    {
        report.required(&SOURCE_BODY, &csi.static_provisioning, "must be set for type CSI_VOLUME");
    }
}
