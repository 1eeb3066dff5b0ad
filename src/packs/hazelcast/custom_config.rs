//! The ConfigMap with the user's own Hazelcast configuration.

use std::borrow::Cow;
use std::collections::HashSet;

use granit_parser::{Event, Parser, ScalarStyle};

use super::context::Context;
use super::kinds::CONFIG_MAP;
use super::model::{Spec, Text};
use super::release::{Release, V5_13};
use crate::engine::{Report, rules};
use crate::packs::references::References;

/// The entry of `data` that the operator reads.
const KEY: &str = "hazelcast";

/// All that Kubernetes lets a ConfigMap hold.
const MAX_BYTES: usize = 1 << 20;

rules! {
    EXISTS = "hazelcast/custom-config-exists" {
        summary: "the ConfigMap with the custom configuration exists",
        why: "The operator cannot put the members' configuration together without it.",
        given: "with: [{apiVersion: v1, kind: ConfigMap, metadata: {name: tuning}, data: {hazelcast: 'cluster-name: shop'}}]",
        failing: "spec: {customConfigCmName: tunings}",
        passing: "spec: {customConfigCmName: tuning}",
    }
    HAS_KEY = "hazelcast/custom-config-key" {
        summary: "the custom configuration is under the key `hazelcast`",
        why: "The operator reads that entry of the ConfigMap's `data`, and no other.",
        given: "with:
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: misnamed}, data: {hazelcast.yaml: 'cluster-name: shop'}}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: tuning}, data: {hazelcast: 'cluster-name: shop'}}",
        failing: "spec: {customConfigCmName: misnamed}",
        passing: "spec: {customConfigCmName: tuning}",
    }
    IS_YAML = "hazelcast/custom-config-yaml" {
        summary: "the custom configuration is a YAML mapping that repeats no key",
        why: "The operator merges it with the configuration that it generates, key by key.",
        given: "with:
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: broken}, data: {hazelcast: 'cluster-name=shop'}}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: tuning}, data: {hazelcast: 'cluster-name: shop'}}",
        failing: "spec: {customConfigCmName: broken}",
        passing: "spec: {customConfigCmName: tuning}",
    }
    EXCLUSIVE = "hazelcast/custom-config-exclusive" {
        summary: "the custom configuration is in a ConfigMap or in a Secret, not in both",
        why: "From 5.13 on, the operator reads either, and has no way to merge the two.",
        given: "flags: [--hazelcast-operator=5.19]\nwith:
          - {apiVersion: v1, kind: Secret, metadata: {name: license}}
          - {apiVersion: v1, kind: ConfigMap, metadata: {name: tuning}, data: {hazelcast: 'cluster-name: shop'}}",
        failing: "spec: {licenseKeySecretName: license, customConfigCmName: tuning, customConfigSecretName: tuning}",
        passing: "spec: {licenseKeySecretName: license, customConfigCmName: tuning}",
    }
}

pub fn check_single_source<'a>(
    spec: &Spec<'a>,
    release: Release,
    context: &Context<'a>,
    report: &mut Report,
) {
    if release < V5_13 {
        return;
    }
    let secret: Text<'_> = context.read(spec.custom_config_secret, report);
    if secret.non_empty().is_some() && spec.custom_config.non_empty().is_some() {
        report.forbidden(&EXCLUSIVE, &secret, "must not be set together with customConfigCmName");
    }
}

pub fn check(reference: &Text<'_>, references: &References<'_>, report: &mut Report) {
    let Some(config_map) = references.read(&EXISTS, &CONFIG_MAP, reference, report) else { return };
    let Some(entry) = config_map.root().descend(&["data", KEY]) else {
        report.not_found(
            &HAS_KEY,
            reference,
            format!("the ConfigMap must have the key \"{KEY}\" in its data"),
        );
        return;
    };
    if let Err(fault) = entry.as_str().ok_or(Fault::NoText).and_then(is_mapping) {
        report.invalid(&IS_YAML, reference, format!("the key \"{KEY}\" of the ConfigMap {fault}"));
    }
}

/// It has no room for the text, nor for a parser's message about it: the writer may not be allowed to read either.
#[derive(Debug, PartialEq, Eq, thiserror::Error)]
enum Fault {
    #[error("must hold a string")]
    NoText,
    #[error("must hold at most {} MiB", MAX_BYTES >> 20)]
    TooLarge,
    #[error("must hold valid YAML, and does not at line {0}")]
    Syntax(usize),
    #[error("must hold a YAML mapping, not a scalar or a list")]
    NoMapping,
    #[error("must not repeat a YAML key, and does at line {0}")]
    RepeatedKey(usize),
}

/// A collection whose end is still to come.
enum Open<'a> {
    Sequence,
    Mapping { keys: HashSet<Cow<'a, str>>, expects_key: bool },
}

/// Judges the first document, as the operator reads no other. Aliases are not expanded and the parser limits
/// nesting, so the work is linear in the text.
fn is_mapping(yaml: &str) -> Result<(), Fault> {
    if yaml.len() > MAX_BYTES {
        return Err(Fault::TooLarge);
    }
    let mut open = Vec::new();
    for step in Parser::new_from_str_with_options(yaml, granit_parser::options! { emit_comments: false }) {
        let (event, span) = step.map_err(|error| Fault::Syntax(error.marker().line()))?;
        let parent = if event.is_node() { open.last_mut() } else { None };
        match (parent, &event) {
            (Some(Open::Mapping { keys, expects_key }), _) => {
                if *expects_key
                    && let Event::Scalar { value, .. } = &event
                    && !keys.insert(value.clone())
                {
                    return Err(Fault::RepeatedKey(span.start.line()));
                }
                *expects_key = !*expects_key;
            }
            (None, Event::Scalar { .. } | Event::SequenceStart { .. }) if !is_null(&event) => {
                return Err(Fault::NoMapping);
            }
            _ => {}
        }
        match event {
            Event::MappingStart { .. } => {
                open.push(Open::Mapping { keys: HashSet::new(), expects_key: true })
            }
            Event::SequenceStart { .. } => open.push(Open::Sequence),
            Event::MappingEnd { .. } | Event::SequenceEnd { .. } => {
                open.pop();
            }
            Event::DocumentEnd { .. } => break,
            _ => {}
        }
    }
    Ok(())
}

/// An empty document is a null scalar.
fn is_null(event: &Event<'_>) -> bool {
    matches!(event.scalar(), Some(("" | "~" | "null" | "Null" | "NULL", ScalarStyle::Plain { .. })))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::{findings, table};

    fn beside(contents: &str) -> String {
        format!(
            "{{spec: {{customConfigCmName: a}}, \
             given: {{with: [{{apiVersion: v1, kind: ConfigMap, metadata: {{name: a}}, {contents}}}]}}}}"
        )
    }

    #[test]
    fn the_config_map_exists_and_has_the_key() {
        let not_found = &["spec.customConfigCmName NotFound"];
        table(
            &EXISTS,
            &[
                ("an empty name", "spec: {customConfigCmName: ''}", &[]),
                ("missing", "spec: {customConfigCmName: gone}", not_found),
                ("empty", &beside("data: {}"), &[]),
            ],
        );
        table(
            &HAS_KEY,
            &[
                ("no ConfigMap", "spec: {customConfigCmName: gone}", &[]),
                ("an empty value", &beside("data: {hazelcast: ''}"), &[]),
                ("binary data", &beside("binaryData: {hazelcast: YTogYg==}"), not_found),
            ],
        );
    }

    #[test]
    fn the_value_is_yaml_text() {
        let invalid = &["spec.customConfigCmName Invalid"];
        table(
            &IS_YAML,
            &[
                ("a mapping", &beside("data: {hazelcast: 'a: b'}"), &[]),
                ("a list", &beside("data: {hazelcast: '[a]'}"), invalid),
                ("no string", &beside("data: {hazelcast: {a: b}}"), invalid),
            ],
        );
    }

    #[test]
    fn a_mapping_or_nothing_passes() {
        let cases = [
            ("", Ok(())),
            ("# later\n", Ok(())),
            ("---\n", Ok(())),
            ("\u{feff}a: b\r\nc: d\r\n", Ok(())),
            ("a: a\nb: {a: a}\nc: [a, a, {a: 1}, {a: 1}]\n", Ok(())),
            ("a: &x {b: 1}\nc: *x\nd: {<<: *x, b: 2}\n", Ok(())),
            ("a: 1\n---\n- ignored\n", Ok(())),
            ("'null'", Err(Fault::NoMapping)),
            ("- a: 1\n", Err(Fault::NoMapping)),
            ("a: {b: 1}\n'a': 2\n", Err(Fault::RepeatedKey(2))),
            ("a:\n- b: 1\n  c:\n  b: 2\n", Err(Fault::RepeatedKey(4))),
            ("a: 1\nb: *nowhere\n", Err(Fault::Syntax(2))),
        ];
        for (yaml, expected) in cases {
            assert_eq!(is_mapping(yaml), expected, "{yaml:?}");
        }
    }

    #[test]
    fn the_read_is_bounded() {
        assert_eq!(is_mapping(&"\n".repeat(MAX_BYTES)), Ok(()));
        assert_eq!(is_mapping(&"\n".repeat(MAX_BYTES + 1)), Err(Fault::TooLarge));
        assert_eq!(
            is_mapping(&format!("a: {}{}", "[".repeat(9999), "]".repeat(9999))),
            Err(Fault::Syntax(1))
        );
        let doublings = (1..99).map(|level| format!("k{level}: &a{level} [*a{0}, *a{0}]\n", level - 1));
        assert_eq!(is_mapping(&format!("k0: &a0 x\n{}", doublings.collect::<String>())), Ok(()));
    }

    #[test]
    fn the_text_is_never_echoed() {
        for yaml in ["hunter2", "{hunter2: 1, hunter2: 2}", "a: *hunter2", "a: [hunter2"] {
            let found = findings(&IS_YAML, &beside(&format!("data: {{hazelcast: '{yaml}'}}")));
            assert!(matches!(&found[..], [finding] if !finding.to_string().contains("hunter2")), "{found:?}");
        }
    }
}
