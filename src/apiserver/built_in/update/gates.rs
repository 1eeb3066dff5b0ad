//! The fields that the API server drops unless a feature gate is open, so that a change to one may be no change.

use crate::json::Value;

/// Each of these names has one meaning in all the fields that an update may not change.
const GATED_FIELDS: [&str; 6] = [
    "clusterTrustBundle",
    "fileKeyRef",
    "hostnameOverride",
    "podCertificate",
    "restartPolicyRules",
    "stopSignal",
];

/// Whether a change at the fields `names` of `object`, to or from `value`, may be dropped.
pub fn is_gated(names: &[&str], value: Option<Value<'_>>, object: Value<'_>) -> bool {
    let pod = object.descend(&["spec", "template", "spec"]).or(object.get("spec"));
    match names {
        _ if names.iter().any(|name| GATED_FIELDS.contains(name)) || value.is_some_and(holds_gated_field) => {
            true
        }
        [.., "containers", "restartPolicy"] => true,
        ["spec", "dataSource" | "dataSourceRef", ..] => {
            object.descend(&["spec", "dataSourceRef", "namespace"]).is_some()
        }
        // An image volume goes with all its mounts.
        _ if names.contains(&"volumes") || names.contains(&"volumeMounts") => {
            let mut volumes = pod.and_then(|pod| pod.get("volumes")).into_iter().flat_map(Value::items);
            volumes.any(|volume| volume.get("image").is_some())
        }
        _ => false,
    }
}

fn holds_gated_field(value: Value<'_>) -> bool {
    value
        .members()
        .chain(value.items())
        .any(|inner| GATED_FIELDS.contains(&inner.key()) || holds_gated_field(inner))
}
