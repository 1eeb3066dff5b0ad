//! `Hazelcast`, as hazelcast-platform-operator v5.12.0 judges it.

mod cluster;
mod cp;
mod custom_config;
mod exposure;
mod immutable;
mod jet;
mod jvm;
mod last_spec;
mod lookups;
mod model;
mod persistence;
mod security;
mod storage;
mod wan;

use self::lookups::Lookups;
use self::model::Hazelcast;
use super::{Options, Pack, Resource};
use crate::engine::reader::{Arena, Dialect, Reader};
use crate::engine::{Facts, Kind, Report, Request, rules};

/// The pack.
pub static PACK: Pack = Pack {
    name: "hazelcast",
    title: "Hazelcast",
    resources: &[Resource::new(Kind::new("hazelcast.com", "v1alpha1", "Hazelcast"), "hazelcasts")
        .scaled_at("spec.clusterSize")],
    reads: lookups::READS,
    subjects: &[
        RULES,
        cluster::RULES,
        exposure::RULES,
        security::RULES,
        persistence::RULES,
        wan::RULES,
        jet::RULES,
        jvm::RULES,
        custom_config::RULES,
        storage::RULES,
        cp::RULES,
        last_spec::RULES,
        immutable::RULES,
    ],
    base: "{apiVersion: hazelcast.com/v1alpha1, kind: Hazelcast, metadata: {name: cache}, spec: {}}",
    validate,
    ..Pack::DEFAULT
};

rules! {
    FIELD_TYPE = "hazelcast/field-type" {
        summary: "each field has the JSON type that the CRD gives it",
        why: "The operator cannot decode the cluster otherwise. In YAML, a number in quotes is a string.",
        failing: "spec: {clusterSize: '3'}",
        passing: "spec: {clusterSize: 3}",
    }
}

const DIALECT: Dialect = Dialect::kubernetes(&FIELD_TYPE);

fn validate(request: &Request<'_>, facts: &Facts<'_>, options: &Options, report: &mut Report) {
    let arena = Arena::with_capacity(8 << 10);
    let hazelcast = Reader::new(&arena, DIALECT, report).read::<Hazelcast<'_>>(request.object);
    let (spec, lookups) = (&hazelcast.spec, Lookups { facts, namespace: request.namespace });
    cluster::check(&hazelcast, report);
    exposure::check(&spec.expose_externally, options.hazelcast_node_discovery, report);
    security::check(spec, &lookups, report);
    persistence::check(spec, &lookups, report);
    wan::check(&spec.advanced_network.wan, report);
    jet::check(spec, &lookups, report);
    jvm::check(&spec.jvm, report);
    custom_config::check(&spec.custom_config, &lookups, report);
    storage::check(spec, report);
    cp::check(spec, report);
    let own_last_spec = last_spec::check(&hazelcast, request.old.is_none(), report);
    match request.old {
        Some(old) => immutable::check_update(spec, old, &arena, report),
        None => immutable::check_create(spec, own_last_spec.as_ref(), &arena, report),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::{judge, table};
    use crate::packs::{Example, conformance};

    #[test]
    fn conformance() {
        conformance::agrees_with("hazelcast");
    }

    #[test]
    fn a_wrong_type_is_reported_at_its_own_path() {
        table(
            &FIELD_TYPE,
            &[
                ("the largest size", "spec: {clusterSize: 2147483647}", &[]),
                ("past 32 bits", "spec: {clusterSize: 2147483648}", &["spec.clusterSize TypeInvalid"]),
                ("a fraction", "spec: {clusterSize: 2.5}", &["spec.clusterSize TypeInvalid"]),
                ("a parent", "spec: {persistence: true}", &["spec.persistence TypeInvalid"]),
                ("an item", "spec: {jvm: {args: [a, 1]}}", &["spec.jvm.args[1] TypeInvalid"]),
                ("a field that no rule reads", "spec: {version: 5.4}", &[]),
                (
                    "no quantity",
                    "spec: {cpSubsystem: {pvc: {requestStorage: 8GB}}}",
                    &["spec.cpSubsystem.pvc.requestStorage TypeInvalid"],
                ),
            ],
        );
    }

    #[test]
    fn a_wrong_type_raises_no_other_rule() {
        for patch in [
            "spec: {licenseKeySecretName: 7, repository: hazelcast-enterprise, nativeMemory: {}}",
            "spec: {persistence: 7, sql: {catalogPersistenceEnabled: true}, cpSubsystem: {}}",
            "spec: {persistence: {pvc: 7}}",
            "spec: {persistence: {pvc: {accessModes: ReadWriteOnce}}}",
            "spec: {clusterSize: four, cpSubsystem: {groupSize: 7, pvc: {}}}",
            "spec: {clusterSize: 4, cpSubsystem: {groupSize: three, pvc: {}}}",
            "spec: {jet: {enabled: 7, instance: {losslessRestartEnabled: true}}}",
            "spec: {advancedNetwork: {wan: [{port: 5701, portCount: one}]}}",
            "{spec: {highAvailabilityMode: 7}, given: {old: {spec: {highAvailabilityMode: NODE}}}}",
            "{spec: {cpSubsystem: 7}, given: {old: {spec: {cpSubsystem: {pvc: {}}}}}}",
        ] {
            let verdict = judge(&Example::of(&PACK, &FIELD_TYPE, patch).unwrap());
            let rules: Vec<&str> = verdict.causes.iter().map(|cause| &*cause.rule.id).collect();
            assert_eq!(rules, [FIELD_TYPE.id], "{patch}");
        }
    }
}
