//! The objects that a `Hazelcast` refers to, each by name and in its own namespace.

use std::sync::Arc;

use super::model::Text;
use crate::engine::{Fact, Facts, Kind, Report, Rule};
use crate::json::Document;
use crate::packs::{Lookup, Read};

pub const CONFIG_MAP: Kind<'static> = Kind::new("", "v1", "ConfigMap");
pub const HOT_BACKUP: Kind<'static> = Kind::new("hazelcast.com", "v1alpha1", "HotBackup");

pub const READS: &[Read] = &[
    Read { kind: Kind::SECRET, plural: "secrets", lookup: Lookup::ByName },
    Read { kind: CONFIG_MAP, plural: "configmaps", lookup: Lookup::ByName },
    Read { kind: HOT_BACKUP, plural: "hotbackups", lookup: Lookup::ByName },
];

/// What the examples of licensed features assume.
pub const WITH_LICENSE: &str = "with: [{apiVersion: v1, kind: Secret, metadata: {name: license}}]";

pub struct Lookups<'a> {
    pub facts: &'a Facts<'a>,
    pub namespace: &'a str,
}

impl Lookups<'_> {
    /// Reports a `reference` that is given and names no object.
    pub fn must_exist(
        &self,
        rule: &'static Rule,
        kind: &Kind<'_>,
        reference: &Text<'_>,
        report: &mut Report,
    ) {
        if let Some(name) = reference.non_empty() {
            found(self.facts.exists(kind, self.namespace, name), rule, kind, reference, report);
        }
    }

    /// The same, for a rule that goes on to read the object.
    pub fn read(
        &self,
        rule: &'static Rule,
        kind: &Kind<'_>,
        reference: &Text<'_>,
        report: &mut Report,
    ) -> Option<Arc<Document>> {
        found(self.facts.object(kind, self.namespace, reference.non_empty()?), rule, kind, reference, report)
    }
}

fn found<T>(
    fact: Fact<T>,
    rule: &'static Rule,
    kind: &Kind<'_>,
    reference: &Text<'_>,
    report: &mut Report,
) -> Option<T> {
    match fact {
        Fact::Present(found) => return Some(found),
        Fact::Absent => {
            report.not_found(rule, reference, format!("must name a {} in this namespace", kind.name))
        }
        Fact::Unknown(why) => report.unchecked(rule, reference, &why),
    };
    None
}
