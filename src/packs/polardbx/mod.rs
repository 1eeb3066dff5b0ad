//! `PolarDBXCluster`, as polardbx-operator v1.7.0 judges it.

mod checks;
mod immutable;
mod model;
mod mycnf;
mod placement;
mod replicas;
mod security;
mod settings;
mod templates;

use self::model::Cluster;
use super::{Options, Pack, Resource};
use crate::engine::reader::{Arena, Dialect, Reader};
use crate::engine::{Facts, Kind, Report, Request, rules};
use crate::json::Value;

/// The pack.
pub static PACK: Pack = Pack {
    name: "polardbx",
    title: "PolarDB-X",
    resources: &[Resource::new(
        Kind::new("polardbx.aliyun.com", "v1", "PolarDBXCluster"),
        "polardbxclusters",
    )],
    subjects: &[
        RULES,
        settings::RULES,
        mycnf::RULES,
        security::RULES,
        placement::RULES,
        replicas::RULES,
        templates::RULES,
        immutable::RULES,
    ],
    base: "{apiVersion: polardbx.aliyun.com/v1, kind: PolarDBXCluster, metadata: {name: orders}, spec: {}}",
    validate,
    ..Pack::DEFAULT
};

rules! {
    FIELD_TYPE = "polardbx/field-type" {
        summary: "each field has the JSON type that the CRD gives it",
        why: "The operator cannot decode the cluster otherwise. In YAML, an unquoted 5.7 is a float, not a version.",
        failing: "spec: {protocolVersion: 5.7}",
        passing: "spec: {protocolVersion: '5.7'}",
    }
}

const DIALECT: Dialect = Dialect::kubernetes(&FIELD_TYPE);

fn validate(request: &Request<'_>, _: &Facts<'_>, _: &Options, report: &mut Report) {
    if request.old.is_some_and(is_awaiting_restored_spec) {
        return;
    }
    let arena = Arena::with_capacity(16 << 10);
    let spec = Reader::new(&arena, DIALECT, report).read::<Cluster<'_>>(request.object).spec;
    settings::check(&spec, report);
    mycnf::check(&spec, report);
    security::check(&spec, report);
    placement::check(&spec.topology.rules, report);
    replicas::check(&spec.topology, report);
    templates::check(&spec, report);
    if let Some(old) = request.old {
        immutable::check(&spec, old, &arena, report);
    }
}

/// At this moment the operator copies a backup's spec in, which may change any field.
fn is_awaiting_restored_spec(stored: Value<'_>) -> bool {
    stored.descend(&["spec", "restore", "syncSpecWithOriginalCluster"]).and_then(Value::as_bool) == Some(true)
        && stored.text_at(&["status", "phase"]) == "Pending"
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn conformance() {
        crate::packs::conformance::agrees_with("polardbx");
    }

    #[test]
    fn a_wrong_type_is_reported_at_its_own_path() {
        table(
            &FIELD_TYPE,
            &[
                ("an integer for an int-or-string", "spec: {protocolVersion: 8}", &[]),
                ("a parent", "spec: {topology: []}", &["spec.topology TypeInvalid"]),
                ("a null item", "spec: {initReadonly: [null]}", &["spec.initReadonly[0] TypeInvalid"]),
                (
                    "past 32 bits",
                    "spec: {topology: {nodes: {cn: {replicas: 2147483648}}}}",
                    &["spec.topology.nodes.cn.replicas TypeInvalid"],
                ),
                (
                    "no quantity",
                    "spec: {topology: {nodes: {cn: {template: {resources: {limits: {memory: 8GB}}}}}}}",
                    &["spec.topology.nodes.cn.template.resources.limits[memory] TypeInvalid"],
                ),
            ],
        );
    }
}
