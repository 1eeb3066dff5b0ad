//! The data structures of a cluster, and the record of an endpoint.

use super::setting::Shape::{Amount, Block, Defaults, Flag, Int32, Int32DroppedIfZero, Int64, List, Text};
use super::setting::{Setting, TEXT};
use super::subject::{Baseline, SPEC_IMMUTABLE, Subject};
use crate::engine::reader::{Field, Section, model};
use crate::engine::{Class, Report, rules};
use crate::packs::hazelcast::release::V5_17;

const MAX_BACKUPS: i64 = 6;
const DEFAULT_BACKUPS: i32 = 1;

const MAP: Option<&str> = Some(
    "{apiVersion: hazelcast.com/v1alpha1, kind: Map, metadata: {name: carts}, spec: {hazelcastResourceName: cache}}",
);

rules! {
    BACKUP_COUNT_SUM = "hazelcast/backup-count-sum" {
        summary: "a Map, Cache, MultiMap or Queue has at most 6 backups",
        why: "Hazelcast keeps no more copies of a partition. Both sorts count, and one synchronous backup is the default.",
        base: MAP,
        failing: "spec: {asyncBackupCount: 6}",
        passing: "spec: {asyncBackupCount: 5}",
    }
    MAP_IMMUTABLE = "hazelcast/map-immutable" {
        class: Class::Transition,
        summary: "a Map keeps its name, cluster, backups, format, persistence, indexes, journal, near cache and tiers",
        why: "Hazelcast cannot change these in a running cluster. Expiry, eviction and listeners may change.",
        base: MAP,
        given: "old: {}",
        failing: "spec: {backupCount: 2}",
        passing: "spec: {timeToLiveSeconds: 600}",
    }
    TOPIC_ORDERING = "hazelcast/topic-ordering" {
        summary: "a Topic with a global order has one thread",
        why: "Several threads cannot keep one order, so the operator fails such a Topic.",
        base: Some("{apiVersion: hazelcast.com/v1alpha1, kind: Topic, metadata: {name: news},
                    spec: {hazelcastResourceName: cache}}"),
        failing: "spec: {globalOrderingEnabled: true, multiThreadingEnabled: true}",
        passing: "spec: {globalOrderingEnabled: true}",
    }
}

const IDENTITY: &[Setting] = &[("name", TEXT), ("hazelcastResourceName", TEXT)];
const USER_CODE: &[Setting] = &[("userCodeNamespace", TEXT)];
const BACKUPS: &[Setting] = &[("backupCount", Int32(DEFAULT_BACKUPS)), ("asyncBackupCount", Int32(0))];

const PERSISTENCE: Setting = ("persistenceEnabled", Flag(false));
const FORMAT: Setting = ("inMemoryFormat", Text("BINARY"));
const JOURNAL: Setting =
    ("eventJournal", Block(&[("capacity", Int32DroppedIfZero(10_000)), ("timeToLiveSeconds", Int32(0))]));

pub const CACHE: &[Setting] = &[("keyType", TEXT), ("valueType", TEXT), PERSISTENCE, FORMAT, JOURNAL];
pub const MULTI_MAP: &[Setting] = &[("binary", Flag(false)), ("collectionType", Text("SET"))];
pub const QUEUE: &[Setting] =
    &[("maxSize", Int32(0)), ("emptyQueueTTLSeconds", Int32(-1)), ("priorityComparatorClassName", TEXT)];
const REPLICATED_MAP: &[Setting] = &[("asyncFillup", Flag(true)), ("inMemoryFormat", Text("OBJECT"))];
const TOPIC: &[Setting] = &[("globalOrderingEnabled", Flag(false)), ("multiThreadingEnabled", Flag(false))];
const ENDPOINT: &[Setting] = &[("hazelcastResourceName", TEXT), ("type", TEXT), ("port", Int32(0))];

const MAP_BEFORE_5_17: &[Setting] = &[
    (
        "indexes",
        List(&Defaults(&[
            ("name", TEXT),
            ("type", TEXT),
            ("attributes", List(&TEXT)),
            ("bitMapIndexOptions", Block(&[("uniqueKey", TEXT), ("uniqueKeyTransition", TEXT)])),
        ])),
    ),
    (
        "nearCache",
        Block(&[
            ("name", Text("default")),
            FORMAT,
            ("invalidateOnChange", Flag(true)),
            ("cacheLocalEntries", Flag(true)),
            ("timeToLiveSeconds", Int64(0)),
            ("maxIdleSeconds", Int64(0)),
            ("eviction", Defaults(&[("evictionPolicy", Text("NONE")), SIZE_POLICY, ("size", Int64(0))])),
        ]),
    ),
    ("tieredStore", Block(&[("diskDeviceName", TEXT), ("memoryCapacity", Amount("256M"))])),
];

const MAP_FROM_5_17: &[Setting] = &[
    (
        "indexes",
        List(&Defaults(&[
            ("name", TEXT),
            ("type", TEXT),
            ("attributes", List(&TEXT)),
            ("bitMapIndexOptions", Block(&[("uniqueKey", TEXT), ("uniqueKeyTransformation", TEXT)])),
        ])),
    ),
    (
        "nearCache",
        Block(&[
            ("name", Text("default")),
            FORMAT,
            ("invalidateOnChange", Flag(true)),
            ("cacheLocalEntries", Flag(false)),
            ("serializeKeys", Flag(false)),
            ("timeToLiveSeconds", Int64(0)),
            ("maxIdleSeconds", Int64(0)),
            ("eviction", Defaults(&[("evictionPolicy", Text("LRU")), SIZE_POLICY, ("size", Int64(0))])),
        ]),
    ),
];

const SIZE_POLICY: Setting = ("maxSizePolicy", Text("ENTRY_COUNT"));

model! {
    struct Backups<'a> {
        synchronous: Field<'a, i32> = "backupCount",
        asynchronous: Field<'a, i32> = "asyncBackupCount",
    }

    struct Topic<'a> {
        is_ordered: Field<'a, bool> = "globalOrderingEnabled",
        is_threaded: Field<'a, bool> = "multiThreadingEnabled",
    }
}

pub fn check_map(subject: &Subject<'_, '_>, report: &mut Report) {
    let of_release = if subject.release < V5_17 { MAP_BEFORE_5_17 } else { MAP_FROM_5_17 };
    let settings = [IDENTITY, BACKUPS, &[PERSISTENCE, FORMAT, JOURNAL], of_release].concat();
    subject.keep(&MAP_IMMUTABLE, &settings, report);
    check_backups(subject, report);
}

/// Judges a Cache, a MultiMap or a Queue, which has these settings of its own.
pub fn check_with_backups(subject: &Subject<'_, '_>, own: &[Setting], report: &mut Report) {
    subject.keep(&SPEC_IMMUTABLE, &[IDENTITY, USER_CODE, BACKUPS, own].concat(), report);
    check_backups(subject, report);
}

pub fn check_replicated_map(subject: &Subject<'_, '_>, report: &mut Report) {
    subject.keep(&SPEC_IMMUTABLE, &[IDENTITY, USER_CODE, REPLICATED_MAP].concat(), report);
}

pub fn check_topic(subject: &Subject<'_, '_>, report: &mut Report) {
    subject.keep(&SPEC_IMMUTABLE, &[IDENTITY, USER_CODE, TOPIC].concat(), report);
    let topic: Section<'_, Topic<'_>> = subject.context.read_quietly(subject.spec);
    if topic.is_ordered.get() == Some(true) && topic.is_threaded.get() == Some(true) {
        report.invalid(
            &TOPIC_ORDERING,
            &topic.is_threaded,
            "must not be true together with globalOrderingEnabled",
        );
    }
}

pub fn check_endpoint(subject: &Subject<'_, '_>, report: &mut Report) {
    subject.compare(ENDPOINT, Baseline::Stored, report, |history, report| {
        history.keep(&SPEC_IMMUTABLE, ENDPOINT, report);
    });
}

fn check_backups(subject: &Subject<'_, '_>, report: &mut Report) {
    let backups: Section<'_, Backups<'_>> = subject.context.read_quietly(subject.spec);
    let Some(counts) = backups.synchronous.or(DEFAULT_BACKUPS).zip(backups.asynchronous.or(0)) else {
        return;
    };
    let total = i64::from(counts.0) + i64::from(counts.1);
    if total <= MAX_BACKUPS {
        return;
    }
    for (field, count) in [(&backups.synchronous, counts.0), (&backups.asynchronous, counts.1)] {
        let detail =
            format!("backupCount and asyncBackupCount must add up to at most {MAX_BACKUPS}, not {total}");
        report.invalid(&BACKUP_COUNT_SUM, field, detail).showing(count).amounts(counts);
    }
}

#[cfg(test)]
mod tests;
