//! The kinds that make Pods, and where their templates lie.

use crate::engine::Kind;

const TEMPLATE: &[&str] = &["spec", "template"];

static WORKLOADS: [(Kind<'static>, &[&str]); 7] = [
    (Kind::new("apps", "v1", "Deployment"), TEMPLATE),
    (Kind::new("apps", "v1", "ReplicaSet"), TEMPLATE),
    (Kind::new("apps", "v1", "StatefulSet"), TEMPLATE),
    (Kind::new("apps", "v1", "DaemonSet"), TEMPLATE),
    (Kind::new("batch", "v1", "Job"), TEMPLATE),
    (Kind::new("batch", "v1", "CronJob"), &["spec", "jobTemplate", "spec", "template"]),
    (Kind::new("", "v1", "ReplicationController"), TEMPLATE),
];

/// The kinds that have a Pod template.
pub fn workloads() -> impl Iterator<Item = Kind<'static>> {
    WORKLOADS.iter().map(|(kind, _)| kind.clone())
}

/// The fields that lead to a workload's template, which has `metadata` and `spec` as a Pod has.
pub fn path(kind: &Kind<'_>) -> Option<&'static [&'static str]> {
    WORKLOADS.iter().find(|(workload, _)| workload == kind).map(|(_, path)| *path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::kinds::BuiltIn;

    #[test]
    fn each_path_leads_to_a_pod_template() {
        for kind in workloads() {
            let root = BuiltIn::of(&kind).and_then(BuiltIn::schema).unwrap();
            let template =
                path(&kind).unwrap().iter().fold(root, |schema, name| schema.member(name).unwrap());
            assert_eq!(template.name, "core.v1.PodTemplateSpec", "{kind}");
        }
    }
}
