//! Native memory, and the local devices of tiered storage.

use super::lookups::WITH_LICENSE;
use super::model::Spec;
use super::security::needs_license;
use crate::engine::{Report, rules};

const TIERED: &str = "
apiVersion: hazelcast.com/v1alpha1
kind: Hazelcast
metadata: {name: cache}
spec:
  licenseKeySecretName: license
  nativeMemory: {}
  localDevices: [{name: ssd, pvc: {accessModes: [ReadWriteOnce]}}]";

rules! {
    NATIVE_MEMORY_NEEDS_LICENSE = "hazelcast/native-memory-needs-license" {
        summary: "native memory comes with a licence",
        why: "Only the enterprise edition keeps data outside the Java heap.",
        given: WITH_LICENSE,
        failing: "spec: {nativeMemory: {size: 2Gi}}",
        passing: "spec: {nativeMemory: {size: 2Gi}, licenseKeySecretName: license}",
    }
    NATIVE_MEMORY_POOLED = "hazelcast/native-memory-pooled" {
        summary: "native memory beside persistence uses the POOLED allocator",
        why: "Persistence does not work with the default allocator, STANDARD.",
        given: WITH_LICENSE,
        failing: "spec: {licenseKeySecretName: license, persistence: {pvc: {accessModes: [ReadWriteOnce]}},
                  nativeMemory: {}}",
        passing: "spec: {licenseKeySecretName: license, persistence: {pvc: {accessModes: [ReadWriteOnce]}},
                  nativeMemory: {allocatorType: POOLED}}",
    }
    TIERED_NEEDS_LICENSE = "hazelcast/tiered-needs-license" {
        summary: "local devices come with a licence",
        why: "Only the enterprise edition has tiered storage.",
        base: Some(TIERED),
        given: WITH_LICENSE,
        failing: "spec: {licenseKeySecretName: null}",
        passing: "{}",
    }
    TIERED_NEEDS_NATIVE_MEMORY = "hazelcast/tiered-needs-native-memory" {
        summary: "local devices come with native memory",
        why: "Native memory is the upper tier, from which entries move to a device.",
        base: Some(TIERED),
        given: WITH_LICENSE,
        failing: "spec: {nativeMemory: null}",
        passing: "{}",
    }
    DEVICE_PVC = "hazelcast/local-device-pvc-required" {
        summary: "each local device has a volume claim",
        why: "The claim is the storage behind the device.",
        base: Some(TIERED),
        given: WITH_LICENSE,
        failing: "spec: {localDevices: [{name: ssd}]}",
        passing: "{}",
    }
    DEVICE_ACCESS_MODES = "hazelcast/local-device-access-modes-required" {
        summary: "each local device's volume claim has an access mode",
        why: "Kubernetes refuses a claim without one, so no member would start.",
        base: Some(TIERED),
        given: WITH_LICENSE,
        failing: "spec: {localDevices: [{name: ssd, pvc: {}}]}",
        passing: "{}",
    }
}

pub fn check(spec: &Spec<'_>, report: &mut Report) {
    let Spec { native_memory, local_devices, .. } = spec;
    if native_memory.is_present() {
        if spec.is_unlicensed() {
            needs_license(&NATIVE_MEMORY_NEEDS_LICENSE, native_memory, "native memory", report);
        }
        let allocator = &native_memory.allocator_type;
        if spec.persistence.is_present() && allocator.or("STANDARD").is_some_and(|kind| kind != "POOLED") {
            report.required(&NATIVE_MEMORY_POOLED, allocator, "must be POOLED when persistence is on");
        }
    }

    if local_devices.values().next().is_some() {
        if spec.is_unlicensed() {
            needs_license(&TIERED_NEEDS_LICENSE, local_devices, "tiered storage", report);
        }
        if native_memory.is_absent() {
            report.required(
                &TIERED_NEEDS_NATIVE_MEMORY,
                native_memory,
                "must be set beside spec.localDevices",
            );
        }
    }
    for pvc in local_devices.values().map(|device| &device.pvc) {
        if pvc.is_absent() {
            report.required(&DEVICE_PVC, pvc, "a local device needs a volume claim");
        } else if pvc.access_modes.is_empty() {
            report.required(&DEVICE_ACCESS_MODES, &pvc.access_modes, "must list an access mode");
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn native_memory_is_licensed() {
        table(
            &NATIVE_MEMORY_NEEDS_LICENSE,
            &[
                ("off", "{}", &[]),
                ("on, though empty", "spec: {nativeMemory: {}}", &["spec.nativeMemory Required"]),
                ("the deprecated field", "spec: {nativeMemory: {}, licenseKeySecret: license}", &[]),
            ],
        );
    }

    #[test]
    fn persistent_native_memory_is_pooled() {
        let required = &["spec.nativeMemory.allocatorType Required"];
        table(
            &NATIVE_MEMORY_POOLED,
            &[
                ("no persistence", "spec: {nativeMemory: {}}", &[]),
                ("no native memory", "spec: {persistence: {}}", &[]),
                ("the default", "spec: {persistence: {}, nativeMemory: {}}", required),
                ("STANDARD", "spec: {persistence: {}, nativeMemory: {allocatorType: STANDARD}}", required),
            ],
        );
    }

    #[test]
    fn tiered_storage_needs_a_licence_and_native_memory() {
        let bare = "spec: {licenseKeySecretName: null, nativeMemory: null}";
        let no_device = "spec: {licenseKeySecretName: null, nativeMemory: null, localDevices: []}";
        for (rule, expected) in [
            (&TIERED_NEEDS_LICENSE, "spec.localDevices Required"),
            (&TIERED_NEEDS_NATIVE_MEMORY, "spec.nativeMemory Required"),
        ] {
            table(rule, &[("a device", bare, &[expected]), ("none", no_device, &[])]);
        }
    }

    #[test]
    fn each_device_has_a_usable_claim() {
        let devices =
            "spec: {localDevices: [{pvc: {accessModes: [ReadWriteOnce]}}, {}, {pvc: {accessModes: []}}]}";
        table(&DEVICE_PVC, &[("the second", devices, &["spec.localDevices[1].pvc Required"])]);
        table(
            &DEVICE_ACCESS_MODES,
            &[("the third", devices, &["spec.localDevices[2].pvc.accessModes Required"])],
        );
    }
}
