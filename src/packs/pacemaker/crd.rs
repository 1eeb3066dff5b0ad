//! The CustomResourceDefinition of `PacemakerCluster`.
//!
//! Its schema has types and descriptions only. Whatever else the API server checked would be reported alone,
//! before the webhook could give every reason at once.

use serde_json::{Value, json};

use super::{KIND, PLURAL};

pub fn definitions() -> Vec<Value> {
    let root = object(
        "A Pacemaker configuration. It is admitted only if the scheduler would start every resource.",
        json!({"spec": spec()}),
    );
    vec![json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{PLURAL}.{}", KIND.group)},
        "spec": {
            "group": KIND.group,
            "scope": "Namespaced",
            "names": {
                "kind": KIND.name,
                "listKind": format!("{}List", KIND.name),
                "plural": PLURAL,
                "singular": KIND.name.to_lowercase(),
            },
            "versions": [{
                "name": KIND.version,
                "served": true,
                "storage": true,
                "schema": {"openAPIV3Schema": root},
            }],
        },
    })]
}

fn spec() -> Value {
    let options = json!({
        "symmetricCluster": boolean("If false, a resource runs only where a location names it. Default: true."),
        "placementStrategy": string("Default, which ignores utilization, or Utilization, Minimal or Balanced."),
    });
    let node = json!({
        "name": string("The node's name. Required."),
        "standby": boolean("Whether the node runs nothing. Default: false."),
        "attributes": map("What rules and colocations compare. #uname, the node's name, is built in.", "string"),
        "utilization": map("The node's capacity. A missing name is 0.", "integer"),
    });
    let constraints = json!({
        "locations": list("Where resources prefer to run.", location()),
        "colocations": list("Which resources run together, or apart.", colocation()),
        "orders": list("Which resources start before which.", order()),
    });
    object(
        "The nodes, resources and constraints.",
        json!({
            "options": object("Cluster options.", options),
            "nodes": list("The cluster's nodes. Required.", node),
            "resources": list("Groups, which have members, and primitives. Their order matters.", resource()),
            "constraints": object("Each names a primitive or group outside a clone, or a clone.id.", constraints),
        }),
    )
}

fn primitive() -> Value {
    json!({
        "id": string("Unique among resources, clones, members and constraints. Required."),
        "priority": integer("Higher is placed first. Default: the group's, or 0."),
        "targetRole": string("Started or Stopped. Default: the group's, or Started."),
        "stickiness": score("The preference for runningOn. Default: the group's, or 0."),
        "agent": string("ocf:<provider>:<type> or <class>:<type>. Required of a primitive."),
        "utilization": map("A primitive's demand.", "integer"),
        "runningOn": string("The node that a primitive outside a clone runs on now."),
    })
}

fn resource() -> Value {
    let clone = json!({
        "id": string("The id that constraints use. Required."),
        "max": integer("The number of instances. Default: the number of nodes."),
        "interleave": boolean("Whether to depend only on the same node's instance of another clone. Default: false."),
        "promotable": boolean("Whether instances can be promoted. Promotion is not simulated. Default: false."),
    });
    let mut fields = primitive();
    fields["members"] = list("The primitives of a group.", primitive());
    fields["ordered"] = boolean("Whether each member starts after the previous one. Default: true.");
    fields["colocated"] = boolean("Whether each member runs with the previous one. Default: true.");
    fields["clone"] = object("Makes this a clone, with at most one instance on a node.", clone);
    fields
}

fn location() -> Value {
    let expression = json!({
        "attribute": string("A node attribute, or #uname. Required."),
        "operator": string("Eq, Ne, Defined or NotDefined. Required."),
        "value": string("What Eq and Ne compare with, ignoring ASCII case."),
    });
    let rule = json!({
        "match": string("Whether All expressions must hold, or Any. Default: All."),
        "expressions": list("Tests of a node's attributes. Required.", expression),
    });
    json!({
        "id": constraint_id(),
        "resource": string("The resource that gets the score. Required."),
        "score": score("Any negative total forbids a node. Required."),
        "node": string("The node that the score is for. Either this or rule is required."),
        "rule": object("Selects the nodes that the score is for.", rule),
    })
}

fn colocation() -> Value {
    json!({
        "id": constraint_id(),
        "resource": string("The dependent, which is placed second. Required."),
        "with": string("The primary, which is placed first. Required."),
        "score": score("Positive keeps them together, and negative apart. Required."),
        "nodeAttribute": string("Nodes count as the same if they agree in this attribute. Default: #uname."),
    })
}

fn order() -> Value {
    json!({
        "id": constraint_id(),
        "first": string("The resource that starts first. Required."),
        "then": string("The resource that starts after it. Required."),
        "kind": string("Mandatory, or Optional to apply only when both start. Default: Mandatory."),
        "symmetrical": boolean("Whether they also stop in the reverse order. Default: true."),
    })
}

fn constraint_id() -> Value {
    string("The constraint's name in messages. Required.")
}

fn string(description: &str) -> Value {
    json!({"description": description, "type": "string"})
}

fn boolean(description: &str) -> Value {
    json!({"description": description, "type": "boolean"})
}

fn integer(description: &str) -> Value {
    json!({"description": description, "type": "integer"})
}

fn score(description: &str) -> Value {
    let description = format!("An integer, INFINITY or -INFINITY. {description}");
    json!({"description": description, "x-kubernetes-int-or-string": true})
}

fn map(description: &str, values: &str) -> Value {
    json!({"description": description, "type": "object", "additionalProperties": {"type": values}})
}

fn object(description: &str, fields: Value) -> Value {
    json!({"description": description, "type": "object", "properties": fields})
}

fn list(description: &str, item_fields: Value) -> Value {
    json!({"description": description, "type": "array", "items": {"type": "object", "properties": item_fields}})
}
