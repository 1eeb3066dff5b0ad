//! The CP subsystem, whose members agree by Raft.

use super::context::Context;
use super::examples::ON_OLDEST;
use super::model::{CpSubsystem, Spec};
use super::persistence::{check_claim_name, lacks_claim};
use super::release::{Release, V5_13};
use crate::engine::reader::Field;
use crate::engine::{Report, rules};

const GROUP_SIZES: [i32; 3] = [3, 5, 7];

// Hazelcast's own defaults, in seconds.
const DEFAULT_SESSION_TTL: i32 = 300;
const DEFAULT_HEARTBEAT_INTERVAL: i32 = 5;
const DEFAULT_AUTO_REMOVAL: i32 = 14_400;

pub const CP_CLUSTER: &str = "
apiVersion: hazelcast.com/v1alpha1
kind: Hazelcast
metadata: {name: cache}
spec: {clusterSize: 3, cpSubsystem: {pvc: {accessModes: [ReadWriteOnce]}}}";

rules! {
    GROUP_SIZE = "hazelcast/cp-group-size" {
        summary: "a CP group has 3, 5 or 7 members, and no more than the cluster",
        why: "A Raft group needs an odd number of members for a majority, and takes them from the cluster. \
              Only CRDs before 5.13 have `groupSize`.",
        base: Some(CP_CLUSTER),
        given: ON_OLDEST,
        failing: "spec: {cpSubsystem: {groupSize: 5}}",
        passing: "spec: {clusterSize: 5, cpSubsystem: {groupSize: 5}}",
    }
    CLUSTER_SIZE = "hazelcast/cp-cluster-size" {
        summary: "a CP cluster with no group size has 3, 5 or 7 members, or is paused at 0",
        why: "The whole cluster is then one Raft group, which needs an odd number of members for a majority.",
        base: Some(CP_CLUSTER),
        failing: "spec: {clusterSize: 4}",
        passing: "spec: {clusterSize: 5}",
    }
    PVC_REQUIRED = "hazelcast/cp-pvc-required" {
        summary: "the CP subsystem has a volume claim, or shares that of persistence",
        why: "A CP member that restarts without its log cannot rejoin its group. From 5.16 on, `pvcName` \
              may name the claim instead.",
        base: Some(CP_CLUSTER),
        failing: "spec: {cpSubsystem: {pvc: null}}",
        passing: "{}",
    }
    TTL_ABOVE_HEARTBEAT = "hazelcast/cp-ttl-above-heartbeat" {
        summary: "a CP session lives longer than the interval between heartbeats",
        why: "Otherwise a session expires between two heartbeats, and its locks are released. The defaults are \
              300 and 5 seconds.",
        base: Some(CP_CLUSTER),
        failing: "spec: {cpSubsystem: {sessionTTLSeconds: 5}}",
        passing: "spec: {cpSubsystem: {sessionTTLSeconds: 30}}",
    }
    TTL_WITHIN_AUTO_REMOVAL = "hazelcast/cp-ttl-within-auto-removal" {
        summary: "a CP session lives no longer than a missing member is kept",
        why: "Hazelcast refuses to start otherwise. The defaults are 300 and 14,400 seconds, and 0 keeps a \
              missing member for ever.",
        base: Some(CP_CLUSTER),
        failing: "spec: {cpSubsystem: {sessionTTLSeconds: 600, missingCpMemberAutoRemovalSeconds: 300}}",
        passing: "spec: {cpSubsystem: {sessionTTLSeconds: 600, missingCpMemberAutoRemovalSeconds: 3600}}",
    }
}

pub fn check<'a>(spec: &Spec<'a>, release: Release, context: &Context<'a>, report: &mut Report) {
    let Some(cp) = spec.cp_subsystem.get() else { return };
    let group_size: Field<'_, i32> =
        if release < V5_13 { context.read(cp.group_size, report) } else { Field::ignored(cp.group_size) };
    match (group_size.readable(), spec.size()) {
        (Some(Some(group)), _) if !GROUP_SIZES.contains(&group) => {
            report.invalid(&GROUP_SIZE, &group_size, "must be 3, 5 or 7");
        }
        (Some(Some(group)), Some(size)) if group > size => {
            report.invalid(&GROUP_SIZE, &group_size, format!("must be at most the cluster size, {size}"));
        }
        (Some(None), Some(size)) if size != 0 && !GROUP_SIZES.contains(&size) => {
            report.invalid(
                &CLUSTER_SIZE,
                &spec.cluster_size,
                "must be 0, 3, 5 or 7 when the CP subsystem is on",
            );
        }
        _ => {}
    }
    check_claim_name(&cp.pvc, cp.pvc_name, release, context, report);
    if lacks_claim(&cp.pvc, cp.pvc_name, release, context)
        && lacks_claim(&spec.persistence.pvc, spec.persistence.pvc_name, release, context)
    {
        report.required(&PVC_REQUIRED, &cp.pvc, "must be set, unless spec.persistence has a pvc");
    }
    session_ttl_fits(cp, report);
}

fn session_ttl_fits(cp: &CpSubsystem<'_>, report: &mut Report) {
    let Some(ttl) = cp.session_ttl.or(DEFAULT_SESSION_TTL) else { return };
    if let Some(heartbeat) = cp.heartbeat_interval.or(DEFAULT_HEARTBEAT_INTERVAL)
        && ttl <= heartbeat
    {
        let detail = format!("must be above sessionHeartbeatIntervalSeconds, {heartbeat}");
        report.invalid(&TTL_ABOVE_HEARTBEAT, &cp.session_ttl, detail).showing(ttl).amounts((ttl, heartbeat));
    }
    if let Some(removal) = cp.auto_removal.or(DEFAULT_AUTO_REMOVAL)
        && removal != 0
        && ttl > removal
    {
        let detail = format!("must be at most missingCpMemberAutoRemovalSeconds, {removal}");
        report
            .invalid(&TTL_WITHIN_AUTO_REMOVAL, &cp.session_ttl, detail)
            .showing(ttl)
            .amounts((ttl, removal));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    const TTL_INVALID: &[&str] = &["spec.cpSubsystem.sessionTTLSeconds Invalid"];

    fn cp(fields: &str) -> String {
        format!("spec: {{cpSubsystem: {{{fields}}}}}")
    }

    fn changed(old: &str, new: &str) -> String {
        format!("{{{}, given: {{old: {{{}}}}}}}", cp(new), cp(old))
    }

    #[test]
    fn a_group_is_odd_and_fits_the_cluster() {
        let invalid = &["spec.cpSubsystem.groupSize Invalid"];
        let sized =
            |size, group| format!("spec: {{clusterSize: {size}, cpSubsystem: {{groupSize: {group}}}}}");
        table(
            &GROUP_SIZE,
            &[
                ("3 of 4", &sized(4, 3), &[]),
                ("7 of 7", &sized(7, 7), &[]),
                ("7 of 6", &sized(6, 7), invalid),
                ("even", &sized(9, 4), invalid),
                ("9", &sized(9, 9), invalid),
                ("0 is a value", &sized(3, 0), invalid),
            ],
        );
    }

    #[test]
    fn without_a_group_size_the_cluster_is_the_group() {
        for size in 0..=9 {
            let expected: &[&str] =
                if [0, 3, 5, 7].contains(&size) { &[] } else { &["spec.clusterSize Invalid"] };
            table(&CLUSTER_SIZE, &[(&size.to_string(), &format!("spec: {{clusterSize: {size}}}"), expected)]);
        }
        table(
            &CLUSTER_SIZE,
            &[
                ("off", "spec: {clusterSize: 4, cpSubsystem: null}", &[]),
                ("a group size", "spec: {clusterSize: 4, cpSubsystem: {groupSize: 3}}", &[]),
            ],
        );
    }

    #[test]
    fn there_is_a_claim_for_the_log() {
        table(
            &PVC_REQUIRED,
            &[
                ("shared", "spec: {cpSubsystem: {pvc: null}, persistence: {pvc: {}}}", &[]),
                (
                    "persistence has none either",
                    "spec: {cpSubsystem: {pvc: null}, persistence: {}}",
                    &["spec.cpSubsystem.pvc Required"],
                ),
            ],
        );
    }

    #[test]
    fn a_session_outlives_a_heartbeat() {
        let stored = "sessionHeartbeatIntervalSeconds: 300";
        table(
            &TTL_ABOVE_HEARTBEAT,
            &[
                ("6 against the default", &cp("sessionTTLSeconds: 6"), &[]),
                ("5 against the default", &cp("sessionTTLSeconds: 5"), TTL_INVALID),
                ("the default against 299", &cp("sessionHeartbeatIntervalSeconds: 299"), &[]),
                ("the default against 300", &cp(stored), TTL_INVALID),
                (
                    "the same times are excused",
                    &changed(stored, &format!("{stored}, sessionTTLSeconds: 300")),
                    &[],
                ),
                ("others are not", &changed(stored, "sessionHeartbeatIntervalSeconds: 400"), TTL_INVALID),
            ],
        );
    }

    #[test]
    fn a_session_ends_before_its_member_is_removed() {
        let removal = |seconds| format!("missingCpMemberAutoRemovalSeconds: {seconds}");
        table(
            &TTL_WITHIN_AUTO_REMOVAL,
            &[
                ("14400 against the default", &cp("sessionTTLSeconds: 14400"), &[]),
                ("14401 against the default", &cp("sessionTTLSeconds: 14401"), TTL_INVALID),
                ("never removed", &cp(&removal(0)), &[]),
                ("only 0 means never", &cp(&removal(-1)), TTL_INVALID),
                ("other times are not excused", &changed(&removal(299), &removal(200)), TTL_INVALID),
            ],
        );
    }
}
