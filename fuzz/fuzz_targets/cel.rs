//! An expression with Kubernetes' libraries compiles or is refused, and then runs within its budget.

#![no_main]

use serde_json::json;

libfuzzer_sys::fuzz_target!(|expression: &str| {
    // These are the fields that the conformance vectors read.
    let object = json!({"apiVersion": "example.com/v1", "kind": "Probe", "metadata": {"name": "probe"}, "spec": {
        "n": 3, "half": 0.5, "whole": 2.0, "big": 9_007_199_254_740_993_i64, "huge": 1e19, "neg": -2,
        "s": "Hello", "broken": "(", "text": "1e3s", "on": true, "nothing": null, "empty": {},
        "m": {"a": 1, "b": 2}, "dashed": {"x-y": 1, "namespace": "n", "if": 2, "in": 3},
        "bytes": [1], "ints": [3, 1, 2], "numbers": [1, 2.5], "mixed": [1, "a", null],
        "items": [{"name": "a"}, {"name": "b", "port": 443}],
    }});
    let configuration = |kind: &str, spec: serde_json::Value| {
        let api_version = "admissionregistration.k8s.io/v1";
        json!({"apiVersion": api_version, "kind": kind, "metadata": {"name": "probe"}, "spec": spec})
    };
    let everything =
        json!({"apiGroups": ["*"], "apiVersions": ["*"], "operations": ["*"], "resources": ["*"]});
    let policy = json!({"matchConstraints": {"resourceRules": [everything]}, "validations": [{"expression": expression}]});
    let cluster = [
        configuration("ValidatingAdmissionPolicy", policy),
        configuration(
            "ValidatingAdmissionPolicyBinding",
            json!({"policyName": "probe", "validationActions": ["Deny"]}),
        ),
    ];
    fieldgate_fuzz::judge_as_api_server(&json!({"object": object, "cluster": cluster}).to_string());
});
