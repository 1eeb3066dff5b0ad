//! Native memory, and the local devices of tiered storage.

use super::context::Context;
use super::examples::{LICENSED, WITH_LICENSE, WITH_LICENSE_ON_NEWEST, WITH_LICENSE_ON_OLDEST};
use super::model::{LocalDevice, Spec};
use super::release::{Release, V5_13, V5_17};
use super::security::needs_license;
use crate::engine::reader::{Amount, Field, List, Section, model};
use crate::engine::{Report, rules};
use crate::field::Quantity;

/// The CRD's default for the size of native memory: 512M.
const DEFAULT_NATIVE_BYTES: i64 = 512_000_000;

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
        why: "Only the enterprise edition keeps data outside the Java heap. From 5.13 on, \
              `license-required` takes the place of this rule.",
        given: WITH_LICENSE_ON_OLDEST,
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
    NATIVE_MEMORY_WITHIN_LIMIT = "hazelcast/native-memory-within-limit" {
        summary: "native memory fits in the container's memory limit",
        why: "The member would be killed as it filled that memory. The default size is 512M, and the operator \
              refuses this from 5.17 on.",
        base: Some(LICENSED),
        given: WITH_LICENSE_ON_NEWEST,
        failing: "spec: {nativeMemory: {size: 4Gi}, resources: {limits: {memory: 2Gi}}}",
        passing: "spec: {nativeMemory: {size: 4Gi}, resources: {limits: {memory: 6Gi}}}",
    }
    TIERED_NEEDS_LICENSE = "hazelcast/tiered-needs-license" {
        summary: "local devices come with a licence",
        why: "Only the enterprise edition has tiered storage. From 5.13 on, `license-required` takes the \
              place of this rule.",
        base: Some(TIERED),
        given: WITH_LICENSE_ON_OLDEST,
        failing: "spec: {licenseKeySecretName: null}",
        passing: "{}",
    }
    TIERED_NEEDS_NATIVE_MEMORY = "hazelcast/tiered-needs-native-memory" {
        summary: "local devices come with native memory",
        why: "Native memory is the upper tier, from which entries move to a device. There are no \
              local devices from 5.17 on.",
        base: Some(TIERED),
        given: WITH_LICENSE_ON_OLDEST,
        failing: "spec: {nativeMemory: null}",
        passing: "{}",
    }
    DEVICE_PVC = "hazelcast/local-device-pvc-required" {
        summary: "each local device has a volume claim",
        why: "The claim is the storage behind the device.",
        base: Some(TIERED),
        given: WITH_LICENSE_ON_OLDEST,
        failing: "spec: {localDevices: [{name: ssd}]}",
        passing: "{}",
    }
    DEVICE_ACCESS_MODES = "hazelcast/local-device-access-modes-required" {
        summary: "each local device's volume claim has an access mode",
        why: "Kubernetes refuses a claim without one, so no member would start.",
        base: Some(TIERED),
        given: WITH_LICENSE_ON_OLDEST,
        failing: "spec: {localDevices: [{name: ssd, pvc: {}}]}",
        passing: "{}",
    }
}

model! {
    struct Resources<'a> {
        limits: Section<'a, Limits<'a>>,
    }

    struct Limits<'a> {
        memory: Field<'a, Amount<'a>>,
    }
}

pub fn check<'a>(spec: &Spec<'a>, release: Release, context: &Context<'a>, report: &mut Report) {
    let native_memory = &spec.native_memory;
    if native_memory.is_present() {
        if release < V5_13 && spec.is_unlicensed() {
            needs_license(&NATIVE_MEMORY_NEEDS_LICENSE, native_memory, "native memory", report);
        }
        let allocator = &native_memory.allocator_type;
        if spec.persistence.is_present() && allocator.or("STANDARD").is_some_and(|kind| kind != "POOLED") {
            report.required(&NATIVE_MEMORY_POOLED, allocator, "must be POOLED when persistence is on");
        }
    }

    if release < V5_17 {
        check_devices(spec, release, context, report);
    } else if native_memory.is_present() {
        check_within_limit(spec, context, report);
    }
}

fn check_within_limit<'a>(spec: &Spec<'a>, context: &Context<'a>, report: &mut Report) {
    let field: Field<'_, Amount<'_>> = context.read(spec.native_memory.size, report);
    let resources: Section<'_, Resources<'_>> = context.read(spec.resources, report);
    let (Some(size), Some(limit)) = (field.readable(), resources.limits.memory.get()) else { return };
    let size = size.map_or_else(|| Quantity::from(DEFAULT_NATIVE_BYTES), Amount::quantity);
    if size > limit.quantity() {
        let default = if field.is_absent() { ", and is 512M by default" } else { "" };
        let detail = format!("must be at most the memory limit, {limit}{default}");
        report.invalid(&NATIVE_MEMORY_WITHIN_LIMIT, &field, detail).amounts((size, limit.quantity()));
    }
}

fn check_devices<'a>(spec: &Spec<'a>, release: Release, context: &Context<'a>, report: &mut Report) {
    let native_memory = &spec.native_memory;
    let local_devices: List<'_, &LocalDevice<'_>> = context.read(spec.local_devices, report);
    if local_devices.values().next().is_some() {
        if release < V5_13 && spec.is_unlicensed() {
            needs_license(&TIERED_NEEDS_LICENSE, &local_devices, "tiered storage", report);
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
    fn native_memory_fits_the_limit() {
        let invalid = &["spec.nativeMemory.size Invalid"];
        let limited =
            |limit| format!("spec: {{nativeMemory: {{}}, resources: {{limits: {{memory: {limit}}}}}}}");
        let lowered = format!("{{{}, given: {{old: {{{}}}}}}}", limited("100M"), limited("200M"));
        table(
            &NATIVE_MEMORY_WITHIN_LIMIT,
            &[
                ("no limit", "spec: {nativeMemory: {size: 1Pi}}", &[]),
                ("no native memory", "spec: {resources: {limits: {memory: 1}}}", &[]),
                ("the default size", &limited("512M"), &[]),
                ("a byte less", &limited("511999999"), invalid),
                ("a stored excess does not excuse a greater one", &lowered, invalid),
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
