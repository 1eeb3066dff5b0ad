//! The kinds that the pack judges, and those that it looks up.

use crate::engine::Kind;
use crate::packs::{Lookup, Read, Resource};

const fn kind(name: &'static str) -> Kind<'static> {
    Kind::new("polardbx.aliyun.com", "v1", name)
}

pub const CLUSTER: Kind<'static> = kind("PolarDBXCluster");
pub const PARAMETER: Kind<'static> = kind("PolarDBXParameter");
pub const TEMPLATE: Kind<'static> = kind("PolarDBXParameterTemplate");

pub const RESOURCES: &[Resource] = &[
    Resource::new(CLUSTER, "polardbxclusters"),
    Resource::new(kind("PolarDBXBackup"), "polardbxbackups"),
    Resource::new(kind("PolarDBXBackupBinlog"), "polardbxbackupbinlogs"),
    Resource::new(kind("PolarDBXClusterKnobs"), "polardbxclusterknobs"),
    Resource::new(PARAMETER, "polardbxparameters"),
];

pub const READS: &[Read] = &[
    Read { kind: CLUSTER, plural: "polardbxclusters", lookup: Lookup::ByName },
    Read { kind: TEMPLATE, plural: "polardbxparametertemplates", lookup: Lookup::ByName },
    Read { kind: PARAMETER, plural: "polardbxparameters", lookup: Lookup::ByIndex },
];
