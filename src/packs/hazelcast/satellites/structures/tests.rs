use super::*;
use crate::packs::hazelcast::dialect::FIELD_TYPE;
use crate::packs::testing::{findings, table};

fn update(release: &str, old: &str, new: &str) -> String {
    let flags = if release.is_empty() { String::new() } else { format!("--hazelcast-operator={release}") };
    format!("{{spec: {{{new}}}, given: {{flags: [{flags}], old: {{spec: {{{old}}}}}}}}}")
}

#[test]
fn blocks_are_compared_with_the_defaults_of_the_release() {
    let near_cache = &["spec.nearCache Forbidden"];
    let lru = "nearCache: {eviction: {evictionPolicy: LRU}}";
    let tiered = ("tieredStore: {}", "tieredStore: {memoryCapacity: 1G}");
    table(
        &MAP_IMMUTABLE,
        &[
            ("LRU is a change", &update("5.16", "nearCache: {}", lru), near_cache),
            ("and then the default", &update("5.17", "nearCache: {}", lru), &[]),
            ("so it only warns", &update("", "nearCache: {}", lru), &[]),
            ("a change in any release", &update("", "nearCache: {}", "nearCache: {name: a}"), near_cache),
            ("removed", &update("", "nearCache: {}", ""), near_cache),
            ("the default amount", &update("5.12", tiered.0, "tieredStore: {memoryCapacity: 256000k}"), &[]),
            ("another", &update("5.16", tiered.0, tiered.1), &["spec.tieredStore Forbidden"]),
            ("no tiers any more", &update("5.17", tiered.0, tiered.1), &[]),
        ],
    );
}

#[test]
fn indexes_are_an_ordered_list() {
    let indexes = &["spec.indexes Forbidden"];
    let on = |attributes| format!("indexes: [{{type: HASH, attributes: [{attributes}]}}]");
    table(
        &MAP_IMMUTABLE,
        &[
            ("kept", &update("", &on("a, b"), &on("a, b")), &[]),
            ("reordered", &update("", &on("a, b"), &on("b, a")), indexes),
            ("longer", &update("", &on("a"), &on("a, b")), indexes),
            ("no attributes either way", &update("", &on(""), "indexes: [{type: HASH}]"), &[]),
            ("a wrong type is no change", &update("", &on("a"), &on("7")), &[]),
        ],
    );
}

#[test]
fn a_wrong_type_is_reported_once_at_its_own_path() {
    let of_map = |spec| format!("{{kind: Map, spec: {spec}}}");
    table(
        &FIELD_TYPE,
        &[
            (
                "deep",
                &of_map("{indexes: [{attributes: [a, 7]}]}"),
                &["spec.indexes[0].attributes[1] TypeInvalid"],
            ),
            ("a null item", &of_map("{indexes: [null]}"), &["spec.indexes[0] TypeInvalid"]),
            ("a block", &of_map("{nearCache: true}"), &["spec.nearCache TypeInvalid"]),
            ("the spec", "{kind: JetJob, spec: 7}", &["spec TypeInvalid"]),
        ],
    );
}

#[test]
fn the_message_names_the_default_that_was_in_force() {
    assert_eq!(
        findings(&MAP_IMMUTABLE, MAP_IMMUTABLE.failing)[0].message(),
        "Forbidden: cannot be changed once the object exists (was 1)"
    );
}

#[test]
fn the_largest_counts_do_not_overflow() {
    let both = &["spec.backupCount Invalid", "spec.asyncBackupCount Invalid"];
    table(
        &BACKUP_COUNT_SUM,
        &[("both", "spec: {backupCount: 2147483647, asyncBackupCount: 2147483647}", both)],
    );
}
