//! The cluster's name and size.

use super::model::{Hazelcast, Metadata};
use crate::engine::{Report, rules};
use crate::field::names::is_dns1035_label;

/// The most members that the operator supports.
const MAX_CLUSTER_SIZE: i32 = 300;

/// The API server keeps this much of a `generateName`, and adds five characters.
const MAX_NAME_PREFIX: usize = 58;

rules! {
    NAME_DNS_LABEL = "hazelcast/name-dns-label" {
        summary: "the name is a DNS-1035 label",
        why: "The operator makes a Service of the same name, which allows no dot, no leading digit and at most \
              63 characters.",
        failing: "metadata: {name: cache.eu}",
        passing: "metadata: {name: cache-eu}",
    }
    SIZE_LIMIT = "hazelcast/cluster-size-limit" {
        summary: "a cluster has at most 300 members",
        why: "The operator does not start a larger one. The limit holds for `kubectl scale` too.",
        failing: "spec: {clusterSize: 301}",
        passing: "spec: {clusterSize: 300}",
    }
}

pub fn check(hazelcast: &Hazelcast<'_>, report: &mut Report) {
    name_is_dns_label(&hazelcast.metadata, report);
    if hazelcast.spec.size().is_some_and(|size| size > MAX_CLUSTER_SIZE) {
        report.invalid(
            &SIZE_LIMIT,
            &hazelcast.spec.cluster_size,
            format!("must be at most {MAX_CLUSTER_SIZE}"),
        );
    }
}

fn name_is_dns_label(metadata: &Metadata<'_>, report: &mut Report) {
    const LABEL: &str = "1 to 63 of a-z, 0-9 and '-', starting with a letter and not ending in '-'";
    match (metadata.name.or(""), metadata.generate_name.or("")) {
        (Some(""), Some(prefix)) if !prefix.is_empty() => {
            let generated: String = prefix.chars().take(MAX_NAME_PREFIX).chain(['x'; 5]).collect();
            if !is_dns1035_label(&generated) {
                let detail = format!("generateName must lead to a name of {LABEL}");
                report.invalid(&NAME_DNS_LABEL, &metadata.name, detail).showing(prefix);
            }
        }
        (Some(""), None) => {}
        (Some(name), _) if !is_dns1035_label(name) => {
            report.invalid(&NAME_DNS_LABEL, &metadata.name, format!("must be {LABEL}")).showing(name);
        }
        _ => {}
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn the_name_suits_a_service() {
        let invalid = &["metadata.name Invalid"];
        let named = |length| format!("metadata: {{name: {}}}", "a".repeat(length));
        let dot_after = |length| format!("metadata: {{name: null, generateName: {}.}}", "a".repeat(length));
        table(
            &NAME_DNS_LABEL,
            &[
                ("63 characters", &named(63), &[]),
                ("64 characters", &named(64), invalid),
                ("a leading digit", "metadata: {name: 1a}", invalid),
                ("a trailing hyphen", "metadata: {name: a-}", invalid),
                ("a capital", "metadata: {name: aB}", invalid),
                ("no name at all", "metadata: {name: null}", invalid),
                ("a prefix may end in a hyphen", "metadata: {name: null, generateName: a-}", &[]),
                ("a dot that is kept", &dot_after(57), invalid),
                ("a dot that is cut off", &dot_after(58), &[]),
                ("a name wins over a prefix", "metadata: {name: a, generateName: '1'}", &[]),
            ],
        );
    }

    #[test]
    fn the_size_is_limited() {
        table(
            &SIZE_LIMIT,
            &[
                ("the default", "{}", &[]),
                ("300", "spec: {clusterSize: 300}", &[]),
                ("301", "spec: {clusterSize: 301}", &["spec.clusterSize Invalid"]),
            ],
        );
    }
}
