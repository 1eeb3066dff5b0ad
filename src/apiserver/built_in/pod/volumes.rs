//! A Pod's volumes, and where its containers mount them.

use std::collections::HashSet;

use super::model::{Container, Files, PodSpec, Projected, Volume};
use crate::apiserver::built_in::storage::check_claim_spec;
use crate::apiserver::built_in::subject::{Int32, Text};
use crate::apiserver::built_in::syntax::{DNS_LABEL, INNER_PATH, climbs, require, within};
use crate::engine::reader::Place;
use crate::engine::{Report, rules};
use crate::field::names;
use crate::json::Type;

rules! {
    VOLUME = "kubernetes/volume" {
        summary: "a volume has a name of its own and at most one source, which says what to mount",
        why: "A name is a DNS label. A volume without a source is an emptyDir.",
        failing: "spec: {volumes: [{name: data, emptyDir: {}, persistentVolumeClaim: {claimName: data}}]}",
        passing: "spec: {volumes: [{name: data, persistentVolumeClaim: {claimName: data}}]}",
    }
    VOLUME_FILE = "kubernetes/volume-file" {
        summary: "the files of a volume lie inside it, and have modes up to 0777",
        why: "JSON has no octal numbers, so the mode 0644 is 420. A token lives for at least ten minutes.",
        failing: "spec: {volumes: [{name: config, configMap: {name: web, defaultMode: 644}}]}",
        passing: "spec: {volumes: [{name: config, configMap: {name: web, defaultMode: 420}}]}",
    }
    MOUNT_NAMES_VOLUME = "kubernetes/mount-names-volume" {
        summary: "a mount names a volume of its Pod, or a claim template of its StatefulSet",
        why: "A chart that switches a volume off must switch its mount off too.",
        failing: "spec: {containers: [{name: web, image: web, volumeMounts: [{name: cache, mountPath: /cache}]}]}",
        passing: "spec: {containers: [{name: web, image: web, volumeMounts: [{name: cache, mountPath: /cache}]}], volumes: [{name: cache}]}",
    }
    MOUNT = "kubernetes/mount" {
        summary: "a mount has a path of its own, and a subPath that stays inside its volume",
        why: "Only a privileged container may also propagate its mounts back to the node.",
        failing: "spec: {containers: [{name: web, image: web, volumeMounts: [{name: cache, mountPath: /cache, subPath: /web}]}], volumes: [{name: cache}]}",
        passing: "spec: {containers: [{name: web, image: web, volumeMounts: [{name: cache, mountPath: /cache, subPath: web}]}], volumes: [{name: cache}]}",
    }
}

/// In the order in which the API server looks for them.
const SOURCES: [&str; 29] = [
    "emptyDir",
    "hostPath",
    "gitRepo",
    "gcePersistentDisk",
    "awsElasticBlockStore",
    "secret",
    "nfs",
    "iscsi",
    "glusterfs",
    "flocker",
    "persistentVolumeClaim",
    "rbd",
    "cinder",
    "cephfs",
    "quobyte",
    "downwardAPI",
    "fc",
    "flexVolume",
    "configMap",
    "azureFile",
    "vsphereVolume",
    "photonPersistentDisk",
    "portworxVolume",
    "azureDisk",
    "storageos",
    "projected",
    "scaleIO",
    "csi",
    "ephemeral",
];

/// Each of many mounts may miss each of many volumes, so the search for a near name is bounded.
const MAX_HINT_CANDIDATES: usize = 64;

const MAX_MODE: i32 = 0o777;
const MIN_TOKEN_SECONDS: i64 = 600;
const MAX_TOKEN_SECONDS: i64 = 1 << 32;

pub fn check(spec: &PodSpec<'_>, claims: &HashSet<&str>, report: &mut Report) {
    let mut names = claims.clone();
    for (place, volume) in spec.volumes.placed() {
        // A claim template replaces the volume of its name.
        if volume.name.get().is_some_and(|name| claims.contains(name)) {
            continue;
        }
        // Unless a feature gate is open, the API server drops such a volume unread.
        if place.field("image").value().is_some() {
            names.extend(volume.name.get());
            continue;
        }
        DNS_LABEL.required(&VOLUME, &volume.name, report);
        if volume.name.non_empty().is_some_and(|name| !names.insert(name)) {
            report.duplicate(&VOLUME, &volume.name, "");
        }
        check_one_source(place, report);
        check_source(volume, report);
    }
    // A mount may mean the volume whose name is missing.
    let are_all_named =
        !spec.volumes.has_gaps() && spec.volumes.values().all(|volume| volume.name.non_empty().is_some());
    for container in spec.all_containers() {
        check_mounts(container, are_all_named.then_some(&names), report);
    }
}

fn check_one_source(volume: &Place<'_>, report: &mut Report) {
    let members = volume.value().into_iter().flat_map(|volume| volume.members());
    if members.filter(|member| member.json_type() == Type::Object).count() < 2 {
        return;
    }
    let mut sources = SOURCES.iter().map(|name| volume.field(name)).filter(|source| source.value().is_some());
    let Some(first) = sources.next() else { return };
    for further in sources {
        report.forbidden(&VOLUME, &further, format!("must not be set beside {}", first.key()));
    }
}

fn check_source(volume: &Volume<'_>, report: &mut Report) {
    if let Some(config_map) = volume.config_map.get() {
        check_keyed_files(&config_map.name, config_map, report);
    }
    if let Some(secret) = volume.secret.get() {
        check_keyed_files(&secret.secret_name, secret, report);
    }
    if let Some(files) = volume.downward_api.get() {
        check_files(files, report);
    }
    if let Some(projected) = volume.projected.get() {
        check_projected(projected, report);
    }
    if let Some(host_path) = volume.host_path.get() {
        require(&VOLUME, &host_path.path, report);
        if host_path.path.get().is_some_and(climbs) {
            report.invalid(&VOLUME, &host_path.path, "must not contain '..'");
        }
    }
    if let Some(claim) = volume.claim.get() {
        require(&VOLUME, &claim.name, report);
    }
    if let Some(ephemeral) = volume.ephemeral.get() {
        match ephemeral.template.readable() {
            Some(Some(template)) => check_claim_spec(&template.spec, report),
            Some(None) => {
                report.required(&VOLUME, &ephemeral.template, "");
            }
            None => {}
        }
    }
}

fn check_projected(projected: &Projected<'_>, report: &mut Report) {
    check_mode(&projected.default_mode, report);
    for source in projected.sources.values() {
        for files in source.config_map.get().into_iter().chain(source.secret.get()) {
            check_keyed_files(&files.name, files, report);
        }
        if let Some(token) = source.token.get() {
            INNER_PATH.required(&VOLUME_FILE, &token.path, report);
            within(&VOLUME_FILE, &token.expiration, MIN_TOKEN_SECONDS..=MAX_TOKEN_SECONDS, report);
        }
    }
}

/// Checks the files that come from the ConfigMap or Secret `name`.
fn check_keyed_files(name: &Text<'_>, files: &Files<'_>, report: &mut Report) {
    require(&VOLUME, name, report);
    files.items.values().for_each(|file| require(&VOLUME_FILE, &file.key, report));
    check_files(files, report);
}

fn check_files(files: &Files<'_>, report: &mut Report) {
    check_mode(&files.default_mode, report);
    for file in files.items.values() {
        INNER_PATH.required(&VOLUME_FILE, &file.path, report);
        check_mode(&file.mode, report);
    }
}

fn check_mode(mode: &Int32<'_>, report: &mut Report) {
    if mode.get().is_some_and(|mode| !(0..=MAX_MODE).contains(&mode)) {
        report.invalid(&VOLUME_FILE, mode, "must be from 0 to 511, which is 0777 in octal");
    }
}

fn check_mounts(container: &Container<'_>, volumes: Option<&HashSet<&str>>, report: &mut Report) {
    let is_privileged = match container.security_context.readable() {
        Some(Some(context)) => context.privileged.or(false),
        Some(None) => Some(false),
        None => None,
    };
    let mut paths = HashSet::new();
    for mount in container.mounts.values() {
        require(&MOUNT_NAMES_VOLUME, &mount.name, report);
        if let (Some(name), Some(volumes)) = (mount.name.non_empty(), volumes)
            && !volumes.contains(name)
        {
            let is_cheap = volumes.len() <= MAX_HINT_CANDIDATES && names::is_dns1123_label(name);
            let hint =
                if is_cheap { names::did_you_mean(name, volumes.iter().copied()) } else { String::new() };
            report.not_found(&MOUNT_NAMES_VOLUME, &mount.name, format!("no volume has this name{hint}"));
        }
        require(&MOUNT, &mount.path, report);
        if mount.path.non_empty().is_some_and(|path| !paths.insert(path)) {
            report.invalid(&MOUNT, &mount.path, "another mount of this container has this path");
        }
        INNER_PATH.unless_empty(&MOUNT, &mount.sub_path, report);
        INNER_PATH.unless_empty(&MOUNT, &mount.sub_path_expr, report);
        if mount.sub_path.non_empty().is_some() && mount.sub_path_expr.non_empty().is_some() {
            report.invalid(&MOUNT, &mount.sub_path_expr, "must not be set beside subPath");
        }
        if mount.propagation.get() == Some("Bidirectional") && is_privileged == Some(false) {
            report.forbidden(&MOUNT, &mount.propagation, "Bidirectional needs a privileged container");
        }
    }
}
