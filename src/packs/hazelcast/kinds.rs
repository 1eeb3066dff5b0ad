//! The kinds that the pack judges, and those that it looks up.

use crate::engine::{Kind, Operation};
use crate::packs::{Lookup, Read, Resource};

const fn kind(name: &'static str) -> Kind<'static> {
    Kind::new("hazelcast.com", "v1alpha1", name)
}

pub const HAZELCAST: Kind<'static> = kind("Hazelcast");
pub const HOT_BACKUP: Kind<'static> = kind("HotBackup");
pub const CONFIG_MAP: Kind<'static> = Kind::new("", "v1", "ConfigMap");

pub const RESOURCES: &[Resource] = &[
    Resource::new(HAZELCAST, "hazelcasts").scaled_at("spec.clusterSize"),
    Resource::new(kind("Cache"), "caches"),
    Resource::new(kind("HazelcastEndpoint"), "hazelcastendpoints"),
    Resource::new(kind("JetJob"), "jetjobs"),
    Resource::new(kind("JetJobSnapshot"), "jetjobsnapshots"),
    Resource::new(kind("ManagementCenter"), "managementcenters"),
    Resource::new(kind("Map"), "maps"),
    Resource::new(kind("MultiMap"), "multimaps"),
    Resource::new(kind("Queue"), "queues"),
    Resource::new(kind("ReplicatedMap"), "replicatedmaps"),
    Resource::new(kind("Topic"), "topics"),
    Resource::new(kind("WanReplication"), "wanreplications"),
    Resource::new(kind("WanSync"), "wansyncs"),
    Resource::new(HOT_BACKUP, "hotbackups").judged_on(&[Operation::Delete]),
];

pub const READS: &[Read] = &[
    Read { kind: Kind::SECRET, plural: "secrets", lookup: Lookup::ByName },
    Read { kind: CONFIG_MAP, plural: "configmaps", lookup: Lookup::ByName },
    Read { kind: HOT_BACKUP, plural: "hotbackups", lookup: Lookup::ByName },
    Read { kind: HAZELCAST, plural: "hazelcasts", lookup: Lookup::ByIndex },
];
