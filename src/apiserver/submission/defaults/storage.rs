//! Volumes, claims, their classes and drivers, and Secrets.

use std::collections::HashSet;

use base64::Engine;
use base64::prelude::BASE64_STANDARD;

use crate::json::Draft;

const DEFAULT_FILE_MODE: i64 = 0o644;

pub fn apply(type_name: &str, value: &mut Draft<'_>) {
    match type_name {
        "core.v1.Volume" => volume(value),
        "core.v1.ConfigMapVolumeSource"
        | "core.v1.DownwardAPIVolumeSource"
        | "core.v1.ProjectedVolumeSource"
        | "core.v1.SecretVolumeSource" => value.set_default("defaultMode", DEFAULT_FILE_MODE),
        "core.v1.ServiceAccountTokenProjection" => value.set_default("expirationSeconds", 3600),
        "core.v1.AzureDiskVolumeSource" => {
            value.set_default("cachingMode", "ReadWrite");
            value.set_default("kind", "Shared");
            value.set_default("fsType", "ext4");
        }
        "core.v1.ISCSIVolumeSource" | "core.v1.ISCSIPersistentVolumeSource" => {
            value.set_default("iscsiInterface", "default");
        }
        "core.v1.RBDVolumeSource" | "core.v1.RBDPersistentVolumeSource" => {
            value.set_default("pool", "rbd");
            value.set_default("user", "admin");
            value.set_default("keyring", "/etc/ceph/keyring");
        }
        "core.v1.ScaleIOVolumeSource" | "core.v1.ScaleIOPersistentVolumeSource" => {
            value.set_default("storageMode", "ThinProvisioned");
            value.set_default("fsType", "xfs");
        }
        "core.v1.PersistentVolumeClaimSpec" => value.set_default("volumeMode", "Filesystem"),
        "core.v1.PersistentVolumeClaim" | "core.v1.PersistentVolume" => {
            if let Some(status) = value.get_mut("status") {
                status.set_default("phase", "Pending");
            }
        }
        "core.v1.PersistentVolumeSpec" => {
            value.set_default("persistentVolumeReclaimPolicy", "Retain");
            value.set_default("volumeMode", "Filesystem");
        }
        "storage.v1.StorageClass" => {
            value.set_default("reclaimPolicy", "Delete");
            value.set_default("volumeBindingMode", "Immediate");
        }
        "storage.v1.CSIDriverSpec" => {
            value.set_default("attachRequired", true);
            value.set_default("fsGroupPolicy", "ReadWriteOnceWithFSType");
            value.set_default("volumeLifecycleModes", Draft::List(vec!["Persistent".into()]));
        }
        "core.v1.Secret" => {
            value.set_default("type", "Opaque");
            merge_string_data(value);
        }
        _ => {}
    }
}

/// A volume without a source is an empty folder.
fn volume(volume: &mut Draft<'_>) {
    if volume.members_mut().is_some_and(|members| members.iter().all(|(name, _)| name == "name")) {
        volume.set("emptyDir", Draft::EMPTY);
    }
}

/// `stringData` goes into `data`, where it wins. If a value in it is no string, it stays where it is written.
fn merge_string_data(secret: &mut Draft<'_>) {
    let Some(plain) = secret.get_mut("stringData").and_then(Draft::members_mut) else { return };
    let mut encoded = Vec::with_capacity(plain.len());
    for (key, value) in plain.iter() {
        let Some(text) = value.as_str() else { return };
        encoded.push((key.clone(), Draft::from(BASE64_STANDARD.encode(text))));
    }
    let Some(data) = secret.object_or_default("data").and_then(Draft::members_mut) else { return };
    let replaced: HashSet<_> = encoded.iter().map(|(key, _)| key.clone()).collect();
    data.retain(|(key, _)| !replaced.contains(key));
    data.extend(encoded);
    secret.remove("stringData");
}
