//! The kinds of polardbx-operator, as its release v1.7.0 judges them.

mod backup;
mod checks;
mod dialect;
mod immutable;
mod kinds;
mod knobs;
mod model;
mod mycnf;
mod parameter;
mod placement;
mod replicas;
mod security;
mod settings;
mod templates;

use self::dialect::DIALECT;
use self::model::Cluster;
use super::{Options, Pack};
use crate::engine::reader::{Arena, Reader};
use crate::engine::{Facts, Report, Request};
use crate::json::Value;

/// The pack.
pub static PACK: Pack = Pack {
    name: "polardbx",
    title: "PolarDB-X",
    resources: kinds::RESOURCES,
    reads: kinds::READS,
    subjects: &[
        dialect::RULES,
        settings::RULES,
        mycnf::RULES,
        security::RULES,
        placement::RULES,
        replicas::RULES,
        templates::RULES,
        immutable::RULES,
        backup::RULES,
        knobs::RULES,
        parameter::RULES,
    ],
    base: "{apiVersion: polardbx.aliyun.com/v1, kind: PolarDBXCluster, metadata: {name: orders}, spec: {}}",
    validate,
    indexes: parameter::indexes,
    ..Pack::DEFAULT
};

fn validate(request: &Request<'_>, facts: &Facts<'_>, _: &Options, report: &mut Report) {
    match &*request.kind.name {
        "PolarDBXCluster" => check_cluster(request, report),
        "PolarDBXBackup" => backup::check_backup(request, report),
        "PolarDBXBackupBinlog" => backup::check_binlog(request, report),
        "PolarDBXClusterKnobs" => knobs::check(request, report),
        "PolarDBXParameter" => parameter::check(request, facts, report),
        _ => {}
    }
}

fn check_cluster(request: &Request<'_>, report: &mut Report) {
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
    use super::dialect::FIELD_TYPE;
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
