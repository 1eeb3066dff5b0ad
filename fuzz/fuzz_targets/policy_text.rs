//! The small languages of a policy. The first character of the input picks one, and the rest is written in it.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((language, text)) = input.split_at_checked(1) else { return };
    let ordered = |kind| json!({"field": "spec.text", "as": kind, "mayOnly": "Increase", "maximum": text});
    let rule = match language {
        "f" => json!({"field": text, "required": true, "immutable": true, "unique": "Object"}),
        "p" => json!({"field": "spec.text", "pattern": text}),
        "e" => json!({"field": "spec", "expression": text}),
        "d" => ordered("Duration"),
        "v" => ordered("Version"),
        "q" => ordered("Quantity"),
        _ => return,
    };
    let sample = |text: &str| {
        let items = json!([{"name": "a", "size": "1Gi"}, {"name": "b", "port": 80}]);
        json!({"apiVersion": "example.com/v1", "kind": "Sample", "metadata": {"name": "a"},
               "spec": {"text": text, "count": 3, "items": items, "labels": {"a.b/c": "d"}}})
    };
    let is_allowed = |rule: serde_json::Value, old: Option<serde_json::Value>| {
        let policy = json!({"apiVersion": "fieldgate.dev/v1alpha1", "kind": "FieldPolicy", "metadata": {"name": "a"},
            "spec": {"match": {"kinds": [{"apiVersion": "example.com/v1", "kind": "Sample"}]}, "rules": [rule]}});
        let case = json!({"object": sample(text), "oldObject": old, "policy": policy});
        fieldgate_fuzz::judge_case(&case.to_string()).map(|verdict| verdict.is_allowed())
    };
    is_allowed(rule.clone(), Some(sample("0")));

    // Under `dyn`, an expression has no direct form, and the interpreter must give the same verdict.
    if language == "e"
        && let Some(direct) = is_allowed(rule, None)
        && let Some(interpreted) =
            is_allowed(json!({"field": "spec", "expression": format!("dyn({text}\n)")}), None)
    {
        assert_eq!(direct, interpreted);
    }
});
