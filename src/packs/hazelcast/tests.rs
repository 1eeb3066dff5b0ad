use super::PACK;
use super::dialect::FIELD_TYPE;
use super::release::Release;
use crate::engine::Verdict;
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
        let verdict = verdict(patch, &["--hazelcast-operator=5.12"]);
        let rules: Vec<&str> = verdict.causes.iter().map(|cause| &*cause.rule.id).collect();
        assert_eq!(rules, [FIELD_TYPE.id], "{patch}");
    }
}

fn verdict(patch: &str, flags: &[&str]) -> Verdict {
    let mut example = Example::of(&PACK, &FIELD_TYPE, patch).unwrap();
    example.flags = flags.iter().map(ToString::to_string).collect();
    judge(&example)
}

#[test]
fn the_other_kinds_and_releases_conform() {
    conformance::agrees_with("operator-kinds");
}

#[test]
fn a_release_is_written_as_a_version_or_a_tag() {
    for text in ["5.17", "5.17.3", "v5.17.0", " 5.17 ", "5.17-snapshot"] {
        assert_eq!(text.parse::<Release>().unwrap().to_string(), "5.17");
    }
    for text in ["", "5", "latest", "5.x", "5.11", "5.5.0"] {
        assert!(text.parse::<Release>().is_err(), "{text}");
    }
    let denying_rules = |flag| {
        let causes =
            verdict("spec: {advancedNetwork: {clientServerSocketEndpointConfig: {port: 8080}}}", &[flag])
                .causes;
        Vec::from_iter(causes.into_iter().map(|cause| cause.rule.id))
    };
    assert_eq!(
        denying_rules("--hazelcast-operator=6.0"),
        ["hazelcast/license-required", "hazelcast/client-port-reserved"]
    );
}

#[test]
fn what_one_release_refuses_warns_whatever_the_action() {
    let found = verdict("spec: {advancedNetwork: {wan: [{serviceType: NodePort}]}}", &["--action=*=deny"]);
    assert!(found.is_allowed());
    assert_eq!(
        Vec::from_iter(found.warnings.iter().map(ToString::to_string)),
        [
            "spec.advancedNetwork.wan[0].serviceType: Forbidden: must be ClusterIP or LoadBalancer \
             (for operator 5.12, but not 5.19: set --hazelcast-operator) [hazelcast/wan-service-type]",
            "spec.licenseKeySecretName: Required value: must name the Secret with the licence key \
             (for operator 5.19, but not 5.12: set --hazelcast-operator) [hazelcast/license-required]",
        ]
    );
}

#[test]
fn a_stored_fault_of_the_oldest_release_still_excuses() {
    let partial = "pvc: {accessModes: [ReadWriteOnce]}, startupAction: PartialStart";
    let spec = format!("spec: {{persistence: {{{partial}, clusterDataRecoveryPolicy: FullRecoveryOnly}}}}");
    assert!(!verdict(&spec, &[]).is_allowed());
    let update = format!("{{{spec}, given: {{old: {{spec: {{persistence: {{{partial}}}}}}}}}}}");
    assert!(verdict(&update, &[]).is_allowed());
}

/// So that an upgrade of fieldgate, with no new option, denies no cluster that it allowed.
#[test]
fn an_unknown_release_denies_nothing_that_either_end_allows() {
    let mut denied = 0;
    for case in ["hazelcast", "operator-kinds"].into_iter().flat_map(conformance::cases) {
        let is_allowed = |flags: &[&str]| {
            let flags = flags.iter().map(ToString::to_string).collect();
            judge(&Example { flags, ..conformance::example_of(&case) }).is_allowed()
        };
        if !is_allowed(&[]) {
            denied += 1;
            assert!(!is_allowed(&["--hazelcast-operator=5.12"]), "{}", case["id"]);
            assert!(!is_allowed(&["--hazelcast-operator=5.19"]), "{}", case["id"]);
        }
    }
    assert!(denied > 100, "only {denied} cases are denied");
}

#[test]
fn a_field_of_another_release_is_ignored() {
    for (patch, has_it, lacks_it) in [
        ("spec: {env: 7}", "5.13", "5.12"),
        ("spec: {liteMember: {env: 7}}", "5.17", "5.16"),
        ("spec: {tls: {clientAuthentication: 7}}", "5.15", "5.14"),
        ("spec: {persistence: {pvcName: 7}}", "5.16", "5.15"),
        ("spec: {localDevices: 7}", "5.16", "5.17"),
        ("spec: {cpSubsystem: {groupSize: three}}", "5.12", "5.13"),
        ("spec: {advancedNetwork: {wan: [{portCount: one}]}}", "5.12", "5.13"),
    ] {
        let is_refused = |release| {
            let causes = verdict(patch, &["--hazelcast-operator", release]).causes;
            causes.iter().any(|cause| cause.rule.id == FIELD_TYPE.id)
        };
        assert!(is_refused(has_it) && !is_refused(lacks_it), "{patch}");
    }
}
