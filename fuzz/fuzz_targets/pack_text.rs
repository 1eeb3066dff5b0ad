//! The small languages inside the packs' strings: my.cnf, replica expressions, quantities, a ConfigMap's YAML,
//! and the spec in an annotation.

#![no_main]

use fieldgate_fuzz::judge_case;
use serde_json::json;

libfuzzer_sys::fuzz_target!(|text: &str| {
    let polardbx = json!({"object": {"apiVersion": "polardbx.aliyun.com/v1", "kind": "PolarDBXCluster", "spec": {
        "config": {"dn": {"mycnfOverwrite": text}},
        "topology": {
            "rules": {"components": {"cdc": [{"name": "a", "replicas": text}]}},
            "nodes": {"cdc": {
                "replicas": text.split(['%', '/']).next(),
                "template": {"resources": {"requests": {"cpu": text}, "limits": {"cpu": "1", "memory": text}}},
            }},
        },
    }}});
    let hazelcast = json!({
        "object": {
            "apiVersion": "hazelcast.com/v1alpha1",
            "kind": "Hazelcast",
            "metadata": {"generateName": text, "annotations": {"hazelcast.com/last-successful-spec": text}},
            "spec": {"customConfigCmName": "custom"},
        },
        "cluster": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "custom"}, "data": {"hazelcast": text}}],
    });
    judge_case(&polardbx.to_string());
    judge_case(&hazelcast.to_string());
});
