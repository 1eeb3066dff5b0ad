//! Gardener's machine classes for AWS.
//!
//! The *legacy* kind, `AWSMachineClass`, is judged as by machine-controller-manager v0.48.3. A `MachineClass` whose
//! provider is AWS is judged as by its AWS provider v0.28.0, and its node template as by the manager v0.62.1.

mod checks;
mod devices;
mod examples;
mod identity;
mod instance;
mod model;
mod network;
mod node_template;
mod options;
mod placement;
mod secrets;
mod tags;
#[cfg(test)]
mod testing;
mod volumes;

use self::model::{LegacyClass, MachineClass, ProviderSpec};
use super::{Options, Pack, Resource};
use crate::engine::reader::{Arena, Dialect, Field, Place, Reader};
use crate::engine::{Action, Class, Facts, Kind, Report, Request, RuleRef, Unknown, builtin, rules};
use crate::json::Value;

const LEGACY_KIND: Kind<'static> = Kind::new("machine.sapcloud.io", "v1alpha1", "AWSMachineClass");

/// The pack.
pub static PACK: Pack = Pack {
    name: "gardener",
    title: "Gardener",
    resources: &[
        Resource::new(Kind::new("machine.sapcloud.io", "v1alpha1", "MachineClass"), "machineclasses"),
        Resource::new(LEGACY_KIND, "awsmachineclasses"),
    ],
    subjects: &[
        RULES,
        identity::RULES,
        instance::RULES,
        tags::RULES,
        network::RULES,
        devices::RULES,
        volumes::RULES,
        options::RULES,
        placement::RULES,
        secrets::RULES,
        node_template::RULES,
    ],
    base: examples::CLASS,
    validate,
    ..Pack::DEFAULT
};

rules! {
    FIELD_TYPE = "gardener/field-type" {
        summary: "each known field has the JSON type that the controller expects",
        why: "The CRD of MachineClass leaves `providerSpec` open, so a wrong type would show only when a machine \
              fails to start. Integers there have 32 bits.",
        failing: "providerSpec: {spotPrice: 0.25}",
        passing: "providerSpec: {spotPrice: '0.25'}",
    }
    PROVIDER_CASE = "gardener/provider-case" {
        class: Class::Advice,
        summary: "a MachineClass for AWS spells its provider in capitals",
        why: "The AWS provider turns any other spelling away, and no other rule judges such a class.",
        failing: "provider: aws",
        passing: "provider: AWS",
    }
    PROVIDER_SPEC_REQUIRED = "gardener/provider-spec-required" {
        summary: "a MachineClass has a provider spec",
        why: "It holds everything that AWS is told about the machine.",
        failing: "providerSpec: null",
        passing: "{}",
    }
}

/// Go reads a `null` in a list as an empty item.
const DIALECT: Dialect =
    Dialect { null_items_are_absent: true, null_objects_are_empty: true, ..Dialect::kubernetes(&FIELD_TYPE) };

/// No schema prunes or checks a `providerSpec`: it goes as written to Go's JSON decoder.
const PROVIDER_DIALECT: Dialect = Dialect { folds_case: true, keeps_null_entries: true, ..DIALECT };

fn validate(request: &Request<'_>, _: &Facts<'_>, _: &Options, report: &mut Report) {
    if request.kind == LEGACY_KIND {
        return check_legacy(request.object, report);
    }
    match request.object.text_at(&["provider"]) {
        "AWS" => check(request.object, report),
        provider => report_other_provider(provider, request.object, report),
    }
}

fn report_other_provider(provider: &str, object: Value<'_>, report: &mut Report) {
    let class = Place::root(object);
    let field = class.field("provider");
    if provider.eq_ignore_ascii_case("AWS") {
        report.invalid(&PROVIDER_CASE, &field, "the AWS provider serves only \"AWS\"");
    }
    // A report must not pass the class off as checked. Its writer has done nothing wrong, and is not told.
    let notice = RuleRef { action: Action::Audit, ..RuleRef::from(&builtin::RULES_SKIPPED) };
    let why = Unknown::Disabled("there are rules only for the provider \"AWS\"".into());
    report.unchecked(notice, &field, &why);
}

fn check(object: Value<'_>, report: &mut Report) {
    let arena = Arena::with_capacity(8 << 10);
    let class = Reader::new(&arena, DIALECT, report).read::<MachineClass<'_>>(object);
    let spec: Field<'_, &ProviderSpec<'_>> =
        Reader::new(&arena, PROVIDER_DIALECT, report).read_at(class.provider_spec);
    if let Some(spec) = spec.get() {
        identity::check(&spec.iam, report);
        instance::check(spec, report);
        tags::check(&spec.tags, report);
        network::check(&spec.network_interfaces, report);
        devices::check(&spec.block_devices, report);
        volumes::check(&spec.block_devices, report);
        options::check(spec, report);
        placement::check(spec, report);
    } else if spec.is_absent() {
        report.required(&PROVIDER_SPEC_REQUIRED, &spec, "must describe the machine").gates_later_rules();
    }
    secrets::check(&class, report);
    node_template::check(&class.node_template, report);
}

fn check_legacy(object: Value<'_>, report: &mut Report) {
    let arena = Arena::with_capacity(4 << 10);
    let class = Reader::new(&arena, DIALECT, report).read::<LegacyClass<'_>>(object);
    let spec = &class.spec;
    identity::check_legacy(&class, report);
    instance::check_legacy(spec, report);
    tags::check(&spec.tags, report);
    network::check_legacy(&spec.network_interfaces, report);
    devices::check_legacy(&spec.block_devices, report);
    volumes::check_legacy(&spec.block_devices, report);
    secrets::check_legacy(&spec.secret_ref, report);
}

#[cfg(test)]
mod tests {
    use super::testing::{both, legacy};
    use super::*;
    use crate::engine::Standing;
    use crate::packs::testing::{judge, table};
    use crate::packs::{Example, conformance};

    #[test]
    fn conformance() {
        conformance::agrees_with("gardener");
    }

    #[test]
    fn a_wrong_type_is_reported_at_its_own_path() {
        both(
            &FIELD_TYPE,
            &[
                ("an unknown key", "fork: 1", &[]),
                ("a field that no other rule reads", "monitoring: 'true'", &["monitoring TypeInvalid"]),
                ("a tag", "tags: {team: 7}", &["tags[team] TypeInvalid"]),
                (
                    "a fraction",
                    "blockDevices: [{ebs: {iops: 1.5}}]",
                    &["blockDevices[0].ebs.iops TypeInvalid"],
                ),
            ],
        );
        let sized = |size: i64| format!("blockDevices: [{{ebs: {{volumeSize: {size}, throughput: 1}}}}]");
        table(
            &FIELD_TYPE,
            &[
                ("32 bits", &format!("providerSpec: {{{}}}", sized((1 << 31) - 1)), &[]),
                (
                    "past them",
                    &format!("providerSpec: {{{}}}", sized(1 << 31)),
                    &["providerSpec.blockDevices[0].ebs.volumeSize TypeInvalid"],
                ),
                ("the legacy kind has 64", &legacy(&sized(i64::MAX)), &[]),
                ("and no CPU options", &legacy("cpuOptions: 7"), &[]),
                ("as it is spelled", "providerSpec: {SpotPRICE: 1}", &["providerSpec.SpotPRICE TypeInvalid"]),
                ("case matters elsewhere", "NodeTemplate: 7", &[]),
                ("another provider", "{provider: GCP, providerSpec: 7}", &[]),
            ],
        );
    }

    #[test]
    fn a_wrong_type_raises_no_other_rule() {
        for patch in [
            "providerSpec: 7",
            "providerSpec: {iam: 7}",
            "providerSpec: {iam: {name: 7}}",
            "providerSpec: {tags: 7}",
            "providerSpec: {networkInterfaces: [7]}",
            "providerSpec: {blockDevices: [7, {deviceName: /dev/sdb, ebs: {volumeType: gp2, volumeSize: 1}}]}",
            "providerSpec: {blockDevices: [{ebs: 7}]}",
            "providerSpec: {cpuOptions: {coreCount: two, threadsPerCore: 2}}",
            "providerSpec: {placement: {tenancy: 7, hostId: h-1}}",
            "providerSpec: {instanceMarketOptions: {marketType: 7}}",
            "{secretRef: 7, credentialsSecretRef: {}}",
            "nodeTemplate: {capacity: 7, instanceType: a, region: b, zone: c}",
        ] {
            let verdict = judge(&Example::of(&PACK, &FIELD_TYPE, patch).unwrap());
            let rules: Vec<&str> = verdict.causes.iter().map(|cause| &*cause.rule.id).collect();
            assert_eq!(rules, [FIELD_TYPE.id], "{patch}");
        }
    }

    #[test]
    fn another_providers_class_is_noted_as_not_checked() {
        let verdict = |patch| judge(&Example::of(&PACK, &PROVIDER_CASE, patch).unwrap());
        assert!(verdict("provider: AWS").audited.is_empty());
        for patch in ["provider: GCP", "provider: null"] {
            let verdict = verdict(patch);
            assert!(verdict.is_allowed() && verdict.warnings.is_empty(), "{patch}");
            assert_eq!(verdict.audited[0].standing, Standing::Unchecked);
            assert_eq!(verdict.audited[0].violation.field.to_string(), "provider");
        }
    }

    #[test]
    fn only_aws_in_capitals_is_judged() {
        table(
            &PROVIDER_CASE,
            &[
                ("mixed case", "provider: Aws", &["provider Invalid"]),
                ("another", "provider: GCP", &[]),
                ("none", "provider: null", &[]),
            ],
        );
        table(
            &PROVIDER_SPEC_REQUIRED,
            &[
                ("absent", "providerSpec: null", &["providerSpec Required"]),
                ("a wrong type is not missing", "providerSpec: []", &[]),
                ("lower case", "{provider: aws, providerSpec: null}", &[]),
            ],
        );
    }
}
