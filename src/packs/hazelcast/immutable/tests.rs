use super::*;
use crate::packs::testing::{findings, table};

fn update(old_spec: &str, spec: &str) -> String {
    format!("{{spec: {{{spec}}}, given: {{old: {{spec: {{{old_spec}}}}}}}}}")
}

fn noting(last_spec: &str) -> String {
    format!("metadata: {{annotations: {{hazelcast.com/last-successful-spec: '{last_spec}'}}}}")
}

const HA_FORBIDDEN: &[&str] = &["spec.highAvailabilityMode Forbidden"];

#[test]
fn the_high_availability_mode_is_fixed() {
    let (node, zone) = ("highAvailabilityMode: NODE", "highAvailabilityMode: ZONE");
    table(
        &HA_MODE,
        &[
            ("kept", &update(node, node), &[]),
            ("empty is absent", &update("", "highAvailabilityMode: ''"), &[]),
            ("changed", &update(node, zone), HA_FORBIDDEN),
            ("added", &update("", zone), HA_FORBIDDEN),
            ("removed", &update(node, ""), HA_FORBIDDEN),
        ],
    );
}

#[test]
fn the_baseline_is_the_last_spec_that_was_applied() {
    let node = noting(r#"{"highAvailabilityMode": "NODE"}"#);
    let zone = noting(r#"{"highAvailabilityMode": "ZONE"}"#);
    let object = |note: &str, mode: &str| format!("{note}, spec: {{highAvailabilityMode: {mode}}}");
    let write = |old: &str, new: &str| format!("{{{new}, given: {{old: {{{old}}}}}}}");
    let create = |new: &str| format!("{{{new}, given: {{old: null}}}}");
    table(
        &HA_MODE,
        &[
            ("back to it", &write(&object(&node, "ZONE"), &object(&node, "NODE")), &[]),
            ("already off it", &write(&object(&node, "ZONE"), &object(&node, "ZONE")), &[]),
            ("further off it", &write(&object(&node, "ZONE"), &object(&node, "null")), HA_FORBIDDEN),
            ("the new note is ignored", &write(&object(&node, "NODE"), &object(&zone, "ZONE")), HA_FORBIDDEN),
            (
                "an unreadable note",
                &write(&object(&noting("?"), "NODE"), &object(&zone, "ZONE")),
                HA_FORBIDDEN,
            ),
            ("a create is held to its own", &create(&object(&node, "ZONE")), HA_FORBIDDEN),
            ("a create with none", &create("spec: {highAvailabilityMode: ZONE}"), &[]),
        ],
    );
}

#[test]
fn features_are_not_turned_on_or_off() {
    for (rule, pvc_rule, name) in
        [(&PERSISTENCE_TOGGLE, &PERSISTENCE_PVC, "persistence"), (&CP_TOGGLE, &CP_PVC, "cpSubsystem")]
    {
        let (off, forbidden) = (format!("{name}: null"), format!("spec.{name} Forbidden"));
        let (turned_on, turned_off) = (update(&off, ""), update("", &off));
        table(
            rule,
            &[
                ("stays on", &update("", ""), &[]),
                ("stays off", &update(&off, &off), &[]),
                ("turned on", &turned_on, &[&forbidden]),
                ("turned off", &turned_off, &[&forbidden]),
            ],
        );
        table(pvc_rule, &[("turned on", &turned_on, &[]), ("turned off", &turned_off, &[])]);
        assert!(findings(rule, &turned_on)[0].message().contains("turned on"));
        assert!(findings(rule, &turned_off)[0].message().contains("turned off"));
    }
}

#[test]
fn claims_are_fixed() {
    for (rule, name) in [(&PERSISTENCE_PVC, "persistence"), (&CP_PVC, "cpSubsystem")] {
        let change =
            |old, new| update(&format!("{name}: {{pvc: {old}}}"), &format!("{name}: {{pvc: {new}}}"));
        let forbidden = format!("spec.{name}.pvc Forbidden");
        table(
            rule,
            &[
                (
                    "the default in bytes",
                    &change("{requestStorage: null}", "{requestStorage: 8589934592}"),
                    &[],
                ),
                (
                    "a byte more",
                    &change("{requestStorage: 8Gi}", "{requestStorage: 8589934593}"),
                    &[&forbidden],
                ),
                ("an empty class is one", &change("{}", "{storageClassName: ''}"), &[&forbidden]),
                ("no access modes", &change("{accessModes: null}", "{accessModes: []}"), &[]),
                ("their order", &change("{accessModes: [a, b]}", "{accessModes: [b, a]}"), &[&forbidden]),
                ("added", &change("null", "{accessModes: null}"), &[&forbidden]),
                ("removed", &change("{}", "null"), &[&forbidden]),
            ],
        );
    }
}

#[test]
fn the_backup_to_restore_is_fixed() {
    let change = |old, new| {
        update(&format!("persistence: {{restore: {old}}}"), &format!("persistence: {{restore: {new}}}"))
    };
    let forbidden = &["spec.persistence.restore Forbidden"];
    table(
        &RESTORE,
        &[
            ("empty is absent", &change("null", "{hotBackupResourceName: ''}"), &[]),
            ("added", &change("{}", "{hotBackupResourceName: a}"), forbidden),
            ("removed", &change("{hotBackupResourceName: a}", "null"), forbidden),
            (
                "no alias",
                &change("{bucketConfig: {secret: a}}", "{bucketConfig: {secretName: a}}"),
                forbidden,
            ),
            (
                "the default prefix",
                &change("{localConfig: {}}", "{localConfig: {pvcNamePrefix: persistence}}"),
                &[],
            ),
            ("a folder", &change("{localConfig: {}}", "{localConfig: {backupFolder: a}}"), forbidden),
            ("a local backup of defaults", &change("{}", "{localConfig: {}}"), forbidden),
        ],
    );
}

#[test]
fn the_sql_catalogue_stays_persistent() {
    let (on, off) = ("sql: {catalogPersistenceEnabled: true}", "sql: {catalogPersistenceEnabled: false}");
    let forbidden = &["spec.sql.catalogPersistenceEnabled Forbidden"];
    table(
        &SQL_CATALOG,
        &[
            ("turned on", &update(off, on), &[]),
            ("turned off", &update(on, off), forbidden),
            ("removed", &update(on, ""), forbidden),
        ],
    );
}

#[test]
fn a_cp_cluster_is_only_paused_and_resumed() {
    let forbidden = &["spec.clusterSize Forbidden"];
    table(
        &CP_NO_SCALING,
        &[
            ("the default size", &update("clusterSize: null", "clusterSize: 3"), &[]),
            ("scaled", &update("clusterSize: 5", "clusterSize: null"), forbidden),
            ("paused", &update("clusterSize: 5", "clusterSize: 0"), &[]),
            ("resumed", &update("clusterSize: 0", "clusterSize: 7"), &[]),
            ("no CP", &update("cpSubsystem: null", "cpSubsystem: null, clusterSize: 5"), &[]),
            (
                "to the running size",
                "{spec: {clusterSize: 5}, given: {old: {status: {clusterSize: 5}}}}",
                &[],
            ),
            (
                "its own status does not count",
                "{spec: {clusterSize: 5}, status: {clusterSize: 5}}",
                forbidden,
            ),
        ],
    );
}

#[test]
fn the_old_value_is_named() {
    for (rule, previous) in [
        (&HA_MODE, r#""NODE""#),
        (&PERSISTENCE_PVC, r#"{"accessModes":["ReadWriteOnce"],"requestStorage":"8Gi"}"#),
        (&RESTORE, r#"{"bucketConfig":{"bucketURI":"s3://backups/monday"}}"#),
        (&SQL_CATALOG, "true"),
        (&CP_NO_SCALING, "3"),
    ] {
        assert_eq!(findings(rule, rule.failing)[0].previous.as_ref().unwrap().to_string(), previous);
    }
}
