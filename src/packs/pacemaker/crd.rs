//! The CustomResourceDefinition of `PacemakerCluster`.
//!
//! Its schema has types and descriptions only. Whatever else the API server checked would be reported alone,
//! before the webhook could give every reason at once.

use serde_json::{Value, json};

use super::kinds::{KIND, PLURAL};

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
        "stonithEnabled": boolean("Whether fencing is enabled, which takes a stonith resource. Default: false."),
    });
    let node = json!({
        "name": string("The node's name. Required."),
        "standby": boolean("Whether the node runs nothing. Default: false."),
        "attributes": map("What rules and colocations compare. #uname, the node's name, is built in, and master-<id> is a promotion score.", "string"),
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
        "targetRole": string("Started or Stopped, and in a promotable clone also Promoted or Unpromoted. Default: the group's, or Started."),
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
        "ordered": boolean("Whether instances start, and are promoted, one after another. Default: false."),
        "min": integer("How many instances must be able to run before what is ordered after the clone. Default: 0."),
        "globallyUnique": boolean("Whether instances differ, so that several can share a node. Default: false."),
        "nodeMax": integer("The most instances of a globally unique clone on one node. Default: 1."),
        "promotable": boolean("Whether instances can be promoted. Default: false."),
        "promotedMax": integer("The most promoted instances. Default: 1."),
        "promotedNodeMax": integer("The most promoted instances on one node. Default: 1."),
    });
    let mut fields = primitive();
    fields["members"] = list("The primitives of a group.", primitive());
    fields["ordered"] = boolean("Whether each member starts after the previous one. Default: true.");
    fields["colocated"] = boolean("Whether each member runs with the previous one. Default: true.");
    fields["clone"] = object("Makes this a clone, which runs on several nodes.", clone);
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
        "resource": string("The resource that gets the score. Either this or resourceSets is required."),
        "role": string("Promoted makes it a score for where to promote. Also Started or Unpromoted. Default: Started."),
        "resourceSets": list("The resources that get the score.", resource_set(json!({
            "role": string("The role, for this set. Default: the location's."),
            "score": score("The score, for this set. Default: the location's."),
        }))),
        "score": score("Any negative total forbids a node. Required."),
        "node": string("The node that the score is for. Either this or rule is required."),
        "rule": object("Selects the nodes that the score is for.", rule),
    })
}

fn colocation() -> Value {
    json!({
        "id": constraint_id(),
        "resource": string("The dependent, which is placed second. Required without resourceSets."),
        "with": string("The primary, which is placed first. Required without resourceSets."),
        "role": string("The dependent's role: Started, Promoted or Unpromoted. Default: Started, which is any."),
        "withRole": string("The primary's role: Started, Promoted or Unpromoted. Default: Started, which is any."),
        "resourceSets": list("Each set is placed with the next one.", resource_set(json!({
            "sequential": boolean("Whether the resources of the set are also colocated with each other. Default: true."),
            "ordering": string("With Group each follows the previous one, and with Listed the next. Default: Group."),
            "role": string("The role of its resources: Started, Promoted or Unpromoted. Default: Started."),
            "score": score("The score within the set. Default: the colocation's."),
        }))),
        "score": score("Positive keeps them together, and negative apart. Required."),
        "nodeAttribute": string("Nodes count as the same if they agree in this attribute. Default: #uname."),
    })
}

fn order() -> Value {
    json!({
        "id": constraint_id(),
        "first": string("The resource that acts first. Required without resourceSets."),
        "then": string("The resource that acts after it. Required without resourceSets."),
        "firstAction": string("Start, Stop, Promote or Demote. Default: Start."),
        "thenAction": string("Start, Stop, Promote or Demote. Default: firstAction."),
        "requireAll": boolean("If false, one instance of a clone in first is enough. Default: true."),
        "resourceSets": list("Each set acts before the next one.", resource_set(json!({
            "sequential": boolean("Whether the resources of the set also act one after another. Default: true."),
            "requireAll": boolean("If false, one resource of the set is enough for the next set. Default: true."),
            "action": string("Start, Stop, Promote or Demote. Default: Start."),
            "kind": string("The kind within the set. Default: the order's."),
        }))),
        "kind": string("Mandatory, or Optional or Serialize to apply only when both act. Default: Mandatory."),
        "symmetrical": boolean("Whether they also stop in the reverse order. Default: true."),
    })
}

fn resource_set(mut fields: Value) -> Value {
    fields["resources"] = json!({"description": "The ids of its resources. Required.", "type": "array", "items": {"type": "string"}});
    fields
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
