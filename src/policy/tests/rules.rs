//! The edges of checks and ratcheting, their messages, and their bounds.

use super::*;

#[test]
fn updates_are_paired_and_ratcheted_exactly() {
    // The rule, the old `spec`, the new one, and the causes.
    let rows: &[(&str, &str, &str, &[&str])] = &[
        // Items of one name pair in order, wherever others have moved.
        (
            "{field: 'spec.l[k=*].v', immutable: true}",
            "l: [{k: 1, v: a}, {k: 1, v: b}]",
            "l: [{k: 2}, {k: 1, v: a}, {k: 1.0, v: b}]",
            &[],
        ),
        (
            "{field: 'spec.l[k=*].v', immutable: true}",
            "l: [{k: 1, v: a}, {k: 1, v: b}]",
            "l: [{k: 1, v: a}, {k: 1, v: a}]",
            &["spec.l[1].v Forbidden"],
        ),
        ("{field: 'spec.l[k=*].v', immutable: true}", "l: [{k: 1, v: a}]", "l: [{k: '1', v: b}]", &[]),
        // One old fault excuses one new one, even in an item with no name.
        (
            "{field: 'spec.l[k=*].v', maximum: 1}",
            "l: [{k: a, v: 2}]",
            "l: [{k: a, v: 2}, {k: a, v: 2}]",
            &["spec.l[1].v Invalid"],
        ),
        ("{field: 'spec.l[k=*].v', maximum: 1}", "l: [{v: 2}]", "{l: [{v: 2}], x: 1}", &[]),
        // What was stored in the wrong shape can be kept, or repaired.
        ("{field: spec.s.size, immutable: true}", "s: big", "s: {size: 1}", &[]),
        ("{field: spec.a, mayOnly: Increase}", "a: '8'", "{a: '8', x: 1}", &[]),
        ("{field: spec.a, mayOnly: Increase}", "a: '8'", "a: 2", &[]),
        ("{field: spec.a, mayOnly: Append}", "a: [x]", "a: x", &["spec.a Forbidden"]),
        ("{field: spec.a, mayOnly: Append}", "a: x", "a: z", &["spec.a TypeInvalid"]),
        ("{field: 'spec.l[0]', mayOnly: Set}", "l: [a]", "x: 1", &["spec.l[0] Forbidden"]),
        // CEL that reads the object in a way that cannot be followed depends on all of its content.
        (
            "{field: spec.a, expression: 'object[self].size() > 5'}",
            "a: spec",
            "{a: spec, x: 1}",
            &["spec.a Invalid"],
        ),
        (
            "{field: spec, when: 'object.spec.m > 0', rules: [{field: a, maximum: 1}]}",
            "{a: 2, m: 1}",
            "{a: 2, m: 2}",
            &["spec.a Invalid"],
        ),
        (
            "{field: spec, when: 'object.spec.m > 0', rules: [{field: a, maximum: 1}]}",
            "{a: 2, m: 1}",
            "{a: 2, m: 1, x: 1}",
            &[],
        ),
        // An old cycle may move, but not grow.
        (
            "{field: spec.l, acyclic: {key: k, edges: e}}",
            "l: [{k: a, e: [a]}]",
            "l: [{k: b}, {k: a, e: [b, a]}]",
            &[],
        ),
        (
            "{field: spec.l, acyclic: {key: k, edges: e}}",
            "l: [{k: a, e: [a]}]",
            "l: [{k: b, e: [b]}, {k: a, e: [a]}]",
            &["spec.l[0].e[0] Invalid"],
        ),
    ];
    for (rule, old, new, expected) in rows {
        let [new, old] = [new, old].map(|spec| json!({"spec": yaml(spec)}));
        let verdict = write(&policy(&format!("rules: [{rule}]")), new.clone(), Some(old));
        assert_eq!(causes(&verdict), *expected, "{rule} on {new}");
    }
}

#[test]
fn a_condition_on_the_operation_does_not_stop_ratcheting() {
    let policy = policy(
        "{match: {condition: \"request.operation == 'UPDATE'\"}, rules: [{field: spec.a, maximum: 1}]}",
    );
    let verdict = write(&policy, yaml("spec: {a: 2, x: 1}"), Some(yaml("spec: {a: 2}")));
    assert_eq!((verdict.causes.len(), verdict.warnings.len()), (0, 1));
}

#[test]
fn a_guard_is_asked_only_where_there_is_something_to_check() {
    let rows: &[(&str, &str, &[&str])] = &[
        ("{field: spec.a, when: 'oldObject.spec.isFrozen', immutable: true}", "a: 1", &[]),
        (
            "{field: spec, when: 'oldSelf.isFrozen', rules: [{field: a, expression: 'self == oldSelf'}]}",
            "a: 1",
            &[],
        ),
        ("{field: spec.s.size, when: 'object.spec.v == 2', required: true}", "{s: big, v: 1}", &[]),
        (
            "{field: spec.s.size, when: 'object.spec.v == 2', required: true}",
            "{s: big, v: 2}",
            &["spec.s TypeInvalid"],
        ),
        ("{fields: [spec.s.a, spec.s.b], required: true}", "s: big", &["spec.s TypeInvalid"]),
    ];
    for (rule, spec, expected) in rows {
        let verdict = write(&policy(&format!("rules: [{rule}]")), json!({"spec": yaml(spec)}), None);
        assert_eq!(causes(&verdict), *expected, "{rule} on {spec}");
    }
}

#[test]
fn messages_say_what_must_hold() {
    let rows = [
        ("oneOf: [a, 1, [b]]", "c", r#"Unsupported value: "c": supported values: "a", 1, ["b"]"#),
        ("pattern: '^\\d$'", "c", r#"Invalid value: "c": must match '^\d$'"#),
        ("as: Quantity, minimum: 1Gi", "1G", r#"Invalid value: "1G": must be at least 1Gi"#),
        ("as: Duration", "5", r#"Invalid value: must be a duration such as "90s" or "1h30m", not a number"#),
        ("immutable: true", "8", "Forbidden: cannot be changed (was 7)"),
        ("mayOnly: Increase", "6", "Forbidden: may only increase (was 7)"),
        ("in: 'spec.l[*]'", "6", "Not found: 6: must be one of spec.l[*]"),
        ("expression: \"self\\n  > 6\"", "6", "Invalid value: 6: must satisfy self > 6"),
        ("maximum: 7, message: too big", "8", "Invalid value: 8: too big"),
        (
            "expression: 'self.b == 1', message: too big",
            "{}",
            "Invalid value: too big (the expression could not be evaluated: no such key: b)",
        ),
    ];
    for (check, value, expected) in rows {
        let policy = policy(&format!("rules: [{{field: spec.a, {check}}}]"));
        let verdict = write(&policy, json!({"spec": {"a": yaml(value)}}), Some(yaml("spec: {a: 7}")));
        assert_eq!(lines(&verdict.causes), [format!("spec.a: {expected} [p/0]")]);
    }
}

#[test]
fn a_duplicate_names_its_rival_only_within_the_namespace() {
    let policy = policy("rules: [{field: spec.a, unique: Cluster}]");
    let mut inventory = Inventory::new(true);
    inventory.insert("billing", object(yaml("{metadata: {name: ledger}, spec: {a: 1}}")));
    let web = object(yaml("spec: {a: 1}"));
    let message = |namespace| {
        judge_with(&policy, &Request::write(web.root(), None, namespace), &inventory).causes[0].message()
    };
    assert_eq!(message("billing"), r#"Duplicate value: 1: already used by Deployment "ledger""#);
    assert_eq!(message("shop"), "Duplicate value: 1: already used in another namespace");
}

#[test]
fn no_check_shows_the_value_of_a_secret() {
    let policy = policy(
        "{match: {kinds: [{apiVersion: v1, kind: Secret}]}, rules: [
            {fields: ['data[*]', 'stringData[*]'], oneOf: [x], pattern: '^x', notPattern: h, minimum: 1, in: type,
                reference: {apiVersion: v1, kind: Secret}, unique: Object, immutable: true, expression: 'int(self) > 1'},
            {field: 'data[*]', as: Version},
            {field: type, expression: 'object.data[object.data.a] == self'},
            {field: data.graph, acyclic: {key: k, edges: e}}]}",
    );
    let secret = |value: &str| {
        let data = json!({"a": value, "b": value, "graph": [{"k": value, "e": [value]}]});
        json!({"apiVersion": "v1", "kind": "Secret", "type": "Opaque", "data": data, "stringData": {"a": value}})
    };
    let verdict = write(&policy, secret("hunter2"), Some(secret("hunter1")));
    let rules: BTreeSet<_> = verdict.causes.iter().map(|cause| &*cause.rule.id).collect();
    assert_eq!(rules, BTreeSet::from(["p/0", "p/1", "p/2", "p/3"]));
    assert!(!format!("{verdict:?}").contains("hunter"), "{verdict:?}");
}

#[test]
fn a_long_cycle_is_found_without_recursion_and_spelled_in_part() {
    let length = 20_000;
    let items: Vec<Json> =
        (0..length).map(|n| json!({"k": n.to_string(), "e": [((n + 1) % length).to_string()]})).collect();
    let policy = policy("rules: [{field: spec, acyclic: {key: k, edges: e}}]");
    let verdict = write(&policy, json!({"spec": items}), None);
    assert_eq!(verdict.causes.len() + verdict.omitted, length);
    assert!(verdict.causes[0].violation.detail.ends_with("14 -> 15 -> ... -> 0"));
}

#[test]
fn a_huge_key_is_not_copied_for_every_fault_beneath_it() {
    let policy = policy("rules: [{field: 'spec[*][*]', maximum: 1}]");
    let verdict = write(&policy, json!({"spec": {"k".repeat(1 << 20): vec![2; 20_000]}}), None);
    assert!(verdict.causes.len() < 16);
    assert_eq!(verdict.causes.len() + verdict.omitted, 20_000);
}

#[test]
fn a_new_fault_cannot_hide_among_more_old_ones_than_a_report_keeps() {
    let policy = policy("rules: [{field: 'data[*]', maximum: 1}]");
    let with_last = |last: u8, name: &str| json!({"metadata": {"name": name}, "data": ([vec![2; 10_100], vec![last]].concat())});
    assert!(write(&policy, with_last(2, "a"), Some(with_last(2, "b"))).is_allowed());
    assert!(!write(&policy, with_last(3, "a"), Some(with_last(2, "a"))).is_allowed());
}
