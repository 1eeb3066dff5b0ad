//! What the recorded cases of `tests/conformance` do not show: messages, warnings, and what is left unsaid.

use super::CATALOGUE;
use crate::engine::{Class, Finding, Rule, Verdict};
use crate::packs::Example;

fn rule(name: &str) -> &'static Rule {
    CATALOGUE.rules().find(|rule| rule.id.strip_prefix("kubernetes/") == Some(name)).expect(name)
}

/// The verdict on a patch like those of the examples of the rule `like`.
fn judge(like: &str, patch: &str) -> Verdict {
    crate::offline::judge_example(&Example::of(&CATALOGUE, rule(like), patch).unwrap()).unwrap()
}

/// Checks rows of a patch and all its findings, each as `field rule`.
#[track_caller]
fn table(like: &str, rows: &[(&str, &[&str])]) {
    for (patch, expected) in rows {
        let verdict = judge(like, patch);
        let spell = |finding: &Finding| {
            format!("{} {}", finding.violation.field, finding.rule.id.trim_start_matches("kubernetes/"))
        };
        let found: Vec<String> = verdict.causes.iter().chain(&verdict.warnings).map(spell).collect();
        assert_eq!(found, *expected, "{patch}");
    }
}

/// Checks rows of a patch and the end of the message of its only finding.
#[track_caller]
fn messages(like: &str, rows: &[(&str, &str)]) {
    for (patch, expected) in rows {
        let verdict = judge(like, patch);
        let found: Vec<String> =
            verdict.causes.iter().chain(&verdict.warnings).map(Finding::message).collect();
        assert!(matches!(&found[..], [message] if message.ends_with(expected)), "{patch}: {found:?}");
    }
}

#[test]
fn every_failing_example_breaks_only_its_rule_and_every_passing_one_none() {
    for rule in CATALOGUE.rules() {
        let name = rule.id.strip_prefix("kubernetes/").unwrap();
        let (failing, passing) = (judge(name, rule.failing), judge(name, rule.passing));
        let found: Vec<&str> =
            failing.causes.iter().chain(&failing.warnings).map(|finding| &*finding.rule.id).collect();
        assert_eq!(found, [rule.id]);
        assert_eq!(failing.is_allowed(), rule.class == Class::Advice, "{name}");
        assert!(passing.is_allowed() && passing.warnings.is_empty(), "{name}: {passing:?}");
        assert!(rule.why.ends_with('.'), "{name}");
    }
}

#[test]
fn an_unknown_field_says_what_was_meant_and_hides_what_follows() {
    messages(
        "unknown-field",
        &[
            ("spec: {containers: [{name: web, imag: web}]}", r#"unknown field; did you mean "image"?"#),
            (
                "spec: {containers: [{name: web, image: web, volumes: []}]}",
                "it belongs one level up, in spec",
            ),
            ("spec: {imagePullPolicy: Always}", "it belongs one level down, in containers"),
            ("labels: {app: web}", "it belongs one level down, in metadata"),
            ("spec: {flavour: mild}", "Forbidden: unknown field"),
            (
                "spec: {containers: [{name: a, image: a, livenessProbe: {httpget: {port: 80}}}]}",
                r#""httpGet"?"#,
            ),
            (
                "spec: {volume: [{name: v}], containers: [{name: a, image: a, volumeMounts: [{name: v, mountPath: /v}]}]}",
                r#""volumes"?"#,
            ),
        ],
    );
    messages("cron-schedule", &[("spec: {backoffLimit: 1}", "it belongs in jobTemplate.spec")]);
    table(
        "unknown-field",
        &[(
            "spec: {containers: [{imag: web}]}",
            &["spec.containers[0].imag unknown-field", "spec.containers[0].name containers"],
        )],
    );
}

#[test]
fn a_wrong_type_raises_no_other_rule() {
    table(
        "selector-matches-template",
        &[
            ("spec: 1", &["spec field-type"]),
            ("spec: {template: []}", &["spec.template field-type"]),
            ("spec: {selector: {matchLabels: [app]}}", &["spec.selector.matchLabels field-type"]),
            (
                "spec: {template: {metadata: {labels: {app: 1}}}}",
                &["spec.template.metadata.labels[app] field-type"],
            ),
            (
                "spec: {template: {spec: {containers: {name: web}}}}",
                &["spec.template.spec.containers field-type"],
            ),
            ("spec: {strategy: {type: recreate, rollingUpdate: {}}}", &["spec.strategy.type enum"]),
            ("metadata: {name: 7}", &["metadata.name field-type"]),
        ],
    );
    table(
        "claim",
        &[(
            "spec: {resources: {requests: {storage: 8GB}}}",
            &["spec.resources.requests[storage] field-format"],
        )],
    );
    table("claim-immutable", &[("spec: {accessModes: ReadWriteOnce}", &["spec.accessModes field-type"])]);
}

#[test]
fn a_version_names_the_one_to_use() {
    messages(
        "api-version",
        &[
            ("apiVersion: batch/v1beta1", "Kubernetes 1.25 removed CronJob from it; use batch/v1"),
            (
                "{apiVersion: batch/v1beta1, given: {flags: [--kubernetes=1.25]}}",
                "removed CronJob from it; use batch/v1",
            ),
            (
                "{apiVersion: batch/v1beta1, given: {flags: [--kubernetes=1.24]}}",
                "removes CronJob from it; use batch/v1",
            ),
            ("apiVersion: apps/v1", "it has no kind CronJob; use batch/v1"),
            ("apiVersion: v1", "it has no kind CronJob; use batch/v1"),
            ("{apiVersion: autoscaling/v2beta2, kind: HorizontalPodAutoscaler}", "use autoscaling/v2"),
            (
                "{apiVersion: networking.k8s.io/v1beta1, kind: ServiceCIDR}",
                "serve ServiceCIDR in it; use networking.k8s.io/v1",
            ),
            ("kind: Cronjob", "did you mean CronJob?"),
        ],
    );
    table("api-version", &[("apiVersion: batch.example.com/v1", &[])]);
}

#[test]
fn a_change_is_named_with_its_old_value() {
    let with_variable = |name: &str| {
        let job = |value: &str| {
            format!(
                "spec: {{template: {{spec: {{containers: [{{name: a, image: a, env: [{{name: {name}, value: {value}}}]}}]}}}}}}"
            )
        };
        format!("{{{}, given: {{old: {{{}}}}}}}", job("two"), job("one"))
    };
    messages(
        "job-immutable",
        &[
            (
                &with_variable("MODE"),
                r#"Invalid value: "two": cannot change once the Job exists (was "one")"#,
            ),
            (&with_variable("API_TOKEN"), "Invalid value: cannot change once the Job exists"),
            // The pull policy would have another default, but keeps its stored value.
            (
                "spec: {template: {spec: {containers: [{name: migrate, image: migrate}]}}}",
                r#"(was "migrate:1")"#,
            ),
        ],
    );
    messages("claim-immutable", &[("spec: {accessModes: [ReadOnlyMany]}", r#"(was "ReadWriteOnce")"#)]);
    messages(
        "secret-type-immutable",
        &[(
            "{immutable: true, data: {user: Yg==}, given: {old: {immutable: true, data: {user: YQ==}}}}",
            "as the stored object is immutable",
        )],
    );
}

#[test]
fn the_kinds_without_recorded_cases_keep_their_defining_fields() {
    let update =
        |kind: &str, old: &str, new: &str| format!("{{{kind}, {new}, given: {{old: {{{kind}, {old}}}}}}}");
    let runtime = "apiVersion: node.k8s.io/v1, kind: RuntimeClass, spec: null";
    let slice = "apiVersion: discovery.k8s.io/v1, kind: EndpointSlice, spec: null";
    let driver = "apiVersion: storage.k8s.io/v1, kind: CSIDriver";
    table(
        "field-immutable",
        &[
            (&update(runtime, "handler: runc", "handler: runsc"), &["handler field-immutable"]),
            (&update(slice, "addressType: IPv4", "addressType: IPv6"), &["addressType field-immutable"]),
            (
                &update(driver, "spec: {controller: null}", "spec: {controller: null, attachRequired: true}"),
                &[],
            ),
            (
                &update(
                    driver,
                    "spec: {controller: null}",
                    "spec: {controller: null, attachRequired: false, volumeLifecycleModes: [Ephemeral]}",
                ),
                &["spec.attachRequired field-immutable", "spec.volumeLifecycleModes[0] field-immutable"],
            ),
        ],
    );
}

#[test]
fn an_object_that_its_tool_deletes_first_is_a_create() {
    let changed = |metadata: &str| format!("{{metadata: {metadata}, spec: {{completions: 2}}}}");
    table(
        "job-immutable",
        &[
            (&changed("{annotations: {helm.sh/hook: post-install}}"), &[]),
            (&changed("{annotations: {argocd.argoproj.io/hook: PreSync}}"), &[]),
            (&changed("{annotations: {argocd.argoproj.io/sync-options: 'Prune=false, Force=true'}}"), &[]),
            (&changed("{labels: {kustomize.toolkit.fluxcd.io/force: enabled}}"), &[]),
            (
                &changed("{annotations: {kustomize.toolkit.fluxcd.io/force: disabled}}"),
                &["spec.completions job-immutable"],
            ),
            (
                &changed("{annotations: {argocd.argoproj.io/sync-options: Prune=false}}"),
                &["spec.completions job-immutable"],
            ),
        ],
    );
}

#[test]
fn an_unchanged_object_is_not_pardoned_but_an_action_applies() {
    let unchanged = "spec: {replicas: -1}, given: {old: {spec: {replicas: -1}}";
    assert!(!judge("workload-counts", &format!("{{{unchanged}}}}}")).is_allowed());
    let lowered =
        judge("workload-counts", &format!("{{{unchanged}, flags: [--action, 'kubernetes/*=warn']}}}}"));
    assert!(lowered.is_allowed() && lowered.warnings.len() == 1);
}

#[test]
fn what_the_cluster_or_the_way_of_applying_decides_only_warns() {
    table(
        "selector-immutable",
        &[("spec: {strategy: {type: Recreate}}", &["spec.strategy.rollingUpdate way-of-applying"])],
    );
    table("service-immutable", &[("spec: {clusterIP: 10.96.0.7}", &["spec.clusterIP cluster-state"])]);
    table("pod-immutable", &[("spec: {nodeName: worker}", &["spec.nodeName cluster-state"])]);
    table("pod-immutable", &[("spec: {hostnameOverride: web}", &["spec.hostnameOverride cluster-state"])]);
    table(
        "pod-immutable",
        &[("spec: {volumes: [{name: model, image: {reference: model}}]}", &["spec.volumes cluster-state"])],
    );
    table(
        "storage-class-immutable",
        &[("{parameters: {}, given: {old: {parameters: {}}}}", &["parameters way-of-applying"])],
    );
    let faulty = "spec: {template: {spec: {nodeName: A}}}";
    table(
        "statefulset-immutable",
        &[
            (faulty, &["spec.template.spec.nodeName pod-settings"]),
            (
                &format!("{{{faulty}, given: {{old: {{{faulty}}}}}}}"),
                &["spec.template.spec.nodeName cluster-state"],
            ),
        ],
    );
}

#[test]
fn a_live_object_settles_what_the_cluster_has_filled_in() {
    let onto = |patch: &str, live: &str| {
        format!("{{{patch}, given: {{old: {{metadata: {{resourceVersion: '7'}}, {live}}}}}}}")
    };
    let address = "spec: {clusterIP: 10.96.0.7}";
    table(
        "service-immutable",
        &[
            (&onto(address, address), &[]),
            (&onto("spec: null", address), &[]),
            (&onto("spec: {clusterIP: 10.96.0.8}", address), &["spec.clusterIP service-immutable"]),
        ],
    );
    let growing =
        "spec: {resources: {requests: {storage: 20Gi}}}, status: {phase: Bound, capacity: {storage: 8Gi}}";
    table(
        "claim-immutable",
        &[
            (&onto("spec: {resources: {requests: {storage: 9Gi}}}", growing), &[]),
            (&onto("spec: {}", growing), &["spec.resources.requests[storage] claim-immutable"]),
            (
                &onto("spec: {storageClassName: fast}", "spec: {storageClassName: slow}"),
                &["spec.storageClassName claim-immutable"],
            ),
        ],
    );
}

#[test]
fn what_the_api_server_overwrites_or_keeps_is_no_fault() {
    table("statefulset-settings", &[("spec: {template: {spec: {hostname: a.b}}}", &[])]);
    table("job-immutable", &[("spec: {manualSelector: true}", &[])]);
    table("volume", &[("spec: {volumes: [{name: model, configMap: {}, image: {}}]}", &[])]);
}

#[test]
fn a_repeated_item_only_warns_where_client_side_apply_would_merge_it() {
    table(
        "service-immutable",
        &[
            ("spec: {ports: [{port: 80}, {port: 80, protocol: TCP}]}", &["spec.ports way-of-applying"]),
            (
                "spec: {ports: [{name: a, port: 80}, {name: a, port: 80, protocol: UDP}]}",
                &["spec.ports[1].name service-ports"],
            ),
        ],
    );
    let twice = |list: &str| {
        format!("spec: {{template: {{spec: {{{list}: [{{name: a, image: a}}, {{name: a, image: b}}]}}}}}}")
    };
    table(
        "selector-immutable",
        &[
            (&twice("containers"), &["spec.template.spec.containers way-of-applying"]),
            (&twice("initContainers"), &["spec.template.spec.initContainers[1].name containers"]),
        ],
    );
    table(
        "data-immutable",
        &[("{immutable: true, data: {workers: '4'}, binaryData: {}}", &["binaryData way-of-applying"])],
    );
}

#[test]
fn sizes_are_refused_just_past_their_limits() {
    let data = |bytes: usize| format!("data: {{a: {}}}", "x".repeat(bytes));
    table(
        "data",
        &[
            (&data(1 << 20), &[" way-of-applying"]),
            (&data((1 << 20) + 1), &["data data", " way-of-applying"]),
        ],
    );
    let note = |bytes: usize| format!("metadata: {{annotations: {{a: {}}}}}", "x".repeat(bytes - 1));
    table(
        "annotations",
        &[
            (&note(256 << 10), &[" way-of-applying"]),
            (&note((256 << 10) + 1), &["metadata.annotations annotations", " way-of-applying"]),
        ],
    );
}
