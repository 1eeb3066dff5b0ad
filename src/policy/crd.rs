//! The CustomResourceDefinition of FieldPolicy, and what that of FieldPolicyException shares with it.

use serde_json::{Value, json};

use crate::engine::Kind;

/// The kind of a policy.
pub const KIND: Kind<'static> = Kind::new("fieldgate.dev", "v1alpha1", "FieldPolicy");

/// The resource name of policies.
pub const PLURAL: &str = "fieldpolicies";

pub const MAX_RULE_NESTING: usize = 5;

/// What a `metadata.name` must be, as the detail of a violation.
pub(super) const NAME_RULE: &str =
    "must be at most 253 of a-z, 0-9, '-' and '.', with a letter or digit at both ends";

/// The CustomResourceDefinition of FieldPolicy.
pub fn crd() -> Value {
    let description = "FieldPolicy holds the fields of any kind to rules. fieldgate reports every violation at its \
        field, and only warns of one that the stored object has too.";
    let columns = json!([
        {"name": "Kind", "type": "string", "jsonPath": ".spec.match.kinds[0].kind",
         "description": "The first kind that the policy judges."},
        {"name": "Pods", "type": "boolean", "jsonPath": ".spec.match.pods",
         "description": "Whether it judges Pods and the workloads that make them."},
        {"name": "Action", "type": "string", "jsonPath": ".status.action"},
        {"name": "Violators", "type": "integer", "jsonPath": ".status.violators"},
    ]);
    let mut status = status();
    status["properties"]["action"] = choice(
        "The strongest action among the rules in force, after the server's --action.",
        &["Deny", "Warn", "Audit", "Off"],
    );
    status["properties"]["violators"] = json!({
        "description": "How many stored objects broke the policy at the last scheduled audit.",
        "type": "integer",
        "format": "int64",
    });
    definition(&KIND, PLURAL, description, columns, json!({"spec": spec(), "status": status}))
}

/// The definition of a cluster-scoped kind with a Ready condition, whose columns follow `columns`.
pub(super) fn definition(
    kind: &Kind<'_>,
    plural: &str,
    description: &str,
    columns: Value,
    properties: Value,
) -> Value {
    let ready = |field: &str| format!(r#".status.conditions[?(@.type=="Ready")].{field}"#);
    let common = [
        json!({"name": "Ready", "type": "string", "jsonPath": ready("status")}),
        json!({"name": "Reason", "type": "string", "jsonPath": ready("reason")}),
        json!({"name": "Message", "type": "string", "jsonPath": ready("message"), "priority": 1}),
        json!({"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"}),
    ];
    let columns: Value = columns.as_array().into_iter().flatten().cloned().chain(common).collect();
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{}", kind.group)},
        "spec": {
            "group": kind.group,
            "scope": "Cluster",
            "names": {
                "kind": kind.name,
                "listKind": format!("{}List", kind.name),
                "plural": plural,
                "singular": kind.name.to_ascii_lowercase(),
            },
            "versions": [{
                "name": kind.version,
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": columns,
                "schema": {"openAPIV3Schema": {
                    "description": description,
                    "type": "object",
                    "required": ["spec"],
                    "properties": properties,
                }},
            }],
        },
    })
}

/// The schema of a whole object of this kind, as a file has it.
pub(super) fn manifest(kind: &Kind<'_>, spec: Value) -> Value {
    json!({
        "type": "object",
        "required": ["apiVersion", "kind", "metadata", "spec"],
        "properties": {
            "apiVersion": {"type": "string", "enum": [kind.api_version()]},
            "kind": {"type": "string", "enum": [kind.name]},
            "metadata": {"type": "object"},
            "spec": spec,
            "status": {},
        },
    })
}

/// The schema of `spec`, which is also where the loader learns the keys that it knows.
pub(super) fn spec() -> Value {
    let mut action = choice("What a violation leads to, unless its rule says otherwise.", ACTIONS);
    action["default"] = "Deny".into();
    let properties = json!({
        "description": text("What the policy asks for, in a sentence."),
        "match": matching(),
        "params": params(),
        "action": action,
        "failurePolicy": choice(
            "Whether a write that the policy could deny fails, or is admitted unchecked, while the webhook cannot \
                be called. The default is Fail, unless the registration says Ignore for all policies.",
            &["Fail", "Ignore"],
        ),
        "rules": list("The rules. All of them run, and each reports for itself.", rule(MAX_RULE_NESTING)),
    });
    structure("Which writes are judged, and by which rules.", &["match", "rules"], properties)
}

const ACTIONS: &[&str] = &["Deny", "Warn", "Audit"];

fn matching() -> Value {
    let properties = json!({
        "pods": flag(
            "In place of kinds and operations: the policy is written for a Pod, and judges each CREATE and UPDATE \
                of a Pod and of the Pod template of a workload. A stored workload keeps its Pods."
        ),
        "kinds": list("The kinds that are judged. There are no wildcards.", kind("A kind.")),
        "operations": list(
            "The operations that are judged; by default CREATE and UPDATE. On DELETE, fields are read from the \
                stored object.",
            choice("An operation.", &["CREATE", "UPDATE", "DELETE"]),
        ),
        "objectSelector": selector("Selects by the object's labels. It matches if the new or the old object does."),
        "namespaceSelector": selector(
            "Selects by the labels of the object's Namespace. It is ignored for cluster-scoped kinds."
        ),
        "condition": text(
            "CEL without self. The policy applies when it is true or fails to evaluate. Use it to exempt users."
        ),
    });
    structure("Which writes the policy judges. It needs kinds or pods.", &[], properties)
}

fn params() -> Value {
    let properties = json!({
        "apiVersion": text("The group and version, as in v1."),
        "kind": text("The kind, as in ConfigMap. It may not be Secret."),
        "name": text("The object's name."),
        "namespace": text("Its namespace; by default that of the judged object."),
    });
    let description = "The object that is params in CEL. If it is not there, params is null.";
    structure(description, &["apiVersion", "kind", "name"], properties)
}

fn kind(description: &str) -> Value {
    let properties = json!({
        "apiVersion": text("The group and version, as in apps/v1."),
        "kind": text("The kind, as in Deployment."),
    });
    structure(description, &["apiVersion", "kind"], properties)
}

fn selector(description: &str) -> Value {
    let requirement = json!({
        "key": text("The label's key."),
        "operator": choice("How the label is tested.", &["In", "NotIn", "Exists", "DoesNotExist"]),
        "values": list("The values, for In and NotIn.", json!({"type": "string"})),
    });
    let properties = json!({
        "matchLabels": {
            "description": "Labels that must have these values.",
            "type": "object",
            "additionalProperties": {"type": "string"},
        },
        "matchExpressions": list(
            "Requirements that must all hold.",
            structure("A requirement on one label.", &["key", "operator"], requirement),
        ),
    });
    structure(description, &[], properties)
}

/// A schema cannot refer to itself, so each of the `levels` of nested rules is written out.
fn rule(levels: usize) -> Value {
    let graph = json!({
        "key": text("The field that names an item."),
        "edges": text("The field of an item that lists the names of other items."),
    });
    let mut properties = json!({
        "name": text("Gives the rule the id <policy>/<name>. By default its position stands for the name."),
        "summary": text("What holds when the rule passes, in one line, for reports."),
        "description": text("What goes wrong otherwise, for reports."),
        "field": text(
            "The path of the values to check. a.b steps into an object, [key] into a map and [0] into a list. \
                [*] visits every item or map value; [name=*] visits every item, and pairs it with the old one \
                of the same name. Under match.pods, spec.allContainers stands for the three lists of containers."
        ),
        "fields": list("Several paths, in place of field.", json!({"type": "string"})),
        "when": text("CEL. The rule and its nested rules apply only to values for which it is true."),
        "as": choice("Parses the value, so that checks compare by meaning.", &["Quantity", "Duration", "Version"]),
        "required": flag("The value must be there, and be no empty string, list or map."),
        "forbidden": flag("The value must be absent."),
        "oneOf": list("The value must be one of these.", any("An allowed value.")),
        "pattern": text("An RE2 expression that must match somewhere in the string."),
        "notPattern": text("An RE2 expression that must match nowhere in the string."),
        "minimum": any("The lowest value allowed: a number, or a value of the type in as."),
        "maximum": any("The highest value allowed: a number, or a value of the type in as."),
        "immutable": flag("An update may not change, add or remove the value."),
        "mayOnly": choice(
            "What an update may do beside adding the value: nothing (Set), raise it, lower it, or add items to it.",
            &["Set", "Increase", "Decrease", "Append"],
        ),
        "in": text("A path from the object's root. The value must equal one of the values there."),
        "reference": kind("The value must name an object of this kind, in the same namespace if the kind has any."),
        "unique": choice(
            "Where the value may not repeat: within the object, or in another object of the kind that is in the \
                same namespace, anywhere, or in another namespace.",
            &["Object", "Namespace", "Cluster", "AcrossNamespaces"],
        ),
        "acyclic": structure("The value is a list whose items name one another in no cycle.", &["key", "edges"], graph),
        "expression": text(
            "CEL over self, oldSelf, object, oldObject, request, namespaceObject and params, which must be true. \
                If it mentions oldSelf, it runs only when there is an old value."
        ),
        "message": text("Replaces the detail of the rule's causes."),
        "messageExpression": text("CEL that gives the detail of the rule's causes. If it fails, message stands."),
        "action": choice("What a violation of this rule, or of its nested rules, leads to.", ACTIONS),
    });
    if levels > 1 {
        properties["rules"] =
            list("Rules whose fields are relative to each value of this one.", rule(levels - 1));
    }
    structure("A field, and the checks on it.", &[], properties)
}

pub(super) fn status() -> Value {
    let generation =
        json!({"description": "The generation that was last read.", "type": "integer", "format": "int64"});
    json!({
        "description": "What the server made of it.",
        "type": "object",
        "properties": {
            "observedGeneration": generation,
            "conditions": {
                "description": "Ready says whether all of it is in force, and if not, what is wrong.",
                "type": "array",
                "x-kubernetes-list-type": "map",
                "x-kubernetes-list-map-keys": ["type"],
                "items": {
                    "type": "object",
                    "required": ["type", "status"],
                    "properties": {
                        "type": text("The condition's name."),
                        "status": choice("Whether it holds.", &["True", "False", "Unknown"]),
                        "reason": text("Why, in one word."),
                        "message": text("Why, in full."),
                        "observedGeneration": generation,
                        "lastTransitionTime":
                            {"description": "When the status last changed.", "type": "string", "format": "date-time"},
                    },
                },
            },
            "warnings": list("What looks like a mistake, but does not stop it.", json!({"type": "string"})),
        },
    })
}

/// Unknown keys are kept for the webhook to refuse. Pruned, a misspelt check would vanish without a word.
pub(super) fn structure(description: &str, required: &[&str], properties: Value) -> Value {
    let mut schema = any(description);
    schema["type"] = "object".into();
    if !required.is_empty() {
        schema["required"] = required.into();
    }
    schema["properties"] = properties;
    schema
}

fn any(description: &str) -> Value {
    json!({"description": description, "x-kubernetes-preserve-unknown-fields": true})
}

pub(super) fn list(description: &str, items: Value) -> Value {
    json!({"description": description, "type": "array", "items": items})
}

fn choice(description: &str, values: &[&str]) -> Value {
    json!({"description": description, "type": "string", "enum": values})
}

pub(super) fn text(description: &str) -> Value {
    json!({"description": description, "type": "string"})
}

fn flag(description: &str) -> Value {
    json!({"description": description, "type": "boolean"})
}
