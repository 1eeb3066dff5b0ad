//! The CustomResourceDefinition of FieldPolicy.

use serde_json::{Value, json};

use super::{KIND, MAX_RULE_NESTING, PLURAL};

/// The CustomResourceDefinition of FieldPolicy.
pub fn crd() -> Value {
    let ready = |field: &str| format!(r#".status.conditions[?(@.type=="Ready")].{field}"#);
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{PLURAL}.{}", KIND.group)},
        "spec": {
            "group": KIND.group,
            "scope": "Cluster",
            "names": {
                "kind": KIND.name,
                "listKind": "FieldPolicyList",
                "plural": PLURAL,
                "singular": "fieldpolicy",
            },
            "versions": [{
                "name": KIND.version,
                "served": true,
                "storage": true,
                "subresources": {"status": {}},
                "additionalPrinterColumns": [
                    {"name": "Kind", "type": "string", "jsonPath": ".spec.match.kinds[0].kind",
                     "description": "The first kind that the policy judges."},
                    {"name": "Action", "type": "string", "jsonPath": ".spec.action"},
                    {"name": "Ready", "type": "string", "jsonPath": ready("status")},
                    {"name": "Reason", "type": "string", "jsonPath": ready("reason")},
                    {"name": "Message", "type": "string", "jsonPath": ready("message"), "priority": 1},
                    {"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"},
                ],
                "schema": {"openAPIV3Schema": {
                    "description": "FieldPolicy holds the fields of any kind to rules. fieldgate reports every \
                        violation at its field, and only warns of one that the stored object has too.",
                    "type": "object",
                    "required": ["spec"],
                    "properties": {"spec": spec(), "status": status()},
                }},
            }],
        },
    })
}

/// The schema of `spec`, which is also where the loader learns the keys that it knows.
pub(super) fn spec() -> Value {
    let mut action = choice("What a violation leads to, unless its rule says otherwise.", ACTIONS);
    action["default"] = "Deny".into();
    let properties = json!({
        "match": matching(),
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
            "CEL over object, oldObject and request. The policy applies when it is true or fails to evaluate. \
                Use it to exempt users."
        ),
    });
    structure("Which writes the policy judges.", &["kinds"], properties)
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
        "field": text(
            "The path of the values to check. a.b steps into an object, [key] into a map and [0] into a list. \
                [*] visits every item or map value; [name=*] visits every item, and pairs it with the old one \
                of the same name."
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
            "CEL over self, oldSelf, object, oldObject and request, which must be true. If it mentions oldSelf, \
                it runs only when there is an old value."
        ),
        "message": text("Replaces the detail of the rule's causes."),
        "action": choice("What a violation of this rule, or of its nested rules, leads to.", ACTIONS),
    });
    if levels > 1 {
        properties["rules"] =
            list("Rules whose fields are relative to each value of this one.", rule(levels - 1));
    }
    structure("A field, and the checks on it.", &[], properties)
}

fn status() -> Value {
    let generation =
        json!({"description": "The generation that was last read.", "type": "integer", "format": "int64"});
    json!({
        "description": "What the server made of the policy.",
        "type": "object",
        "properties": {
            "observedGeneration": generation,
            "conditions": {
                "description": "Ready says whether the whole policy is in force, and if not, what is wrong.",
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
            "warnings": list("What looks like a mistake, but does not stop the policy.", json!({"type": "string"})),
        },
    })
}

/// Unknown keys are kept for the webhook to refuse. Pruned, a misspelt check would vanish without a word.
fn structure(description: &str, required: &[&str], properties: Value) -> Value {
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

fn list(description: &str, items: Value) -> Value {
    json!({"description": description, "type": "array", "items": items})
}

fn choice(description: &str, values: &[&str]) -> Value {
    json!({"description": description, "type": "string", "enum": values})
}

fn text(description: &str) -> Value {
    json!({"description": description, "type": "string"})
}

fn flag(description: &str) -> Value {
    json!({"description": description, "type": "boolean"})
}
