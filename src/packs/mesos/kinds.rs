//! The kinds that hold Mesos messages, and their CustomResourceDefinitions.

use serde_json::{Value, json};

use crate::engine::Kind;
use crate::packs::{Lookup, Read, Resource};

const GROUP: &str = "mesos.fieldgate.dev";
const VERSION: &str = "v1alpha1";

pub const fn kind(name: &'static str) -> Kind<'static> {
    Kind::new(GROUP, VERSION, name)
}

const fn resource(name: &'static str, plural: &'static str) -> Resource {
    Resource::new(kind(name), plural)
}

const fn read(name: &'static str, plural: &'static str) -> Read {
    Read { kind: kind(name), plural, lookup: Lookup::ByIndex }
}

pub const FRAMEWORK: &str = "MesosFramework";
pub const AGENT: &str = "MesosAgent";
pub const OFFER: &str = "MesosOffer";
pub const SCHEDULER_CALL: &str = "MesosSchedulerCall";
pub const OPERATOR_CALL: &str = "MesosOperatorCall";
pub const TASK: &str = "MesosTask";
pub const TASK_GROUP: &str = "MesosTaskGroup";

/// What `check` takes a bare task or task group for.
pub const OFFLINE: &[Kind<'static>] = &[kind(TASK), kind(TASK_GROUP)];

pub const RESOURCES: &[Resource] = &[
    resource(FRAMEWORK, "mesosframeworks"),
    resource(AGENT, "mesosagents"),
    resource(OFFER, "mesosoffers"),
    resource(SCHEDULER_CALL, "mesosschedulercalls"),
    resource(OPERATOR_CALL, "mesosoperatorcalls"),
];

/// The master's state.
pub const READS: &[Read] =
    &[read(FRAMEWORK, "mesosframeworks"), read(AGENT, "mesosagents"), read(OFFER, "mesosoffers")];

/// What a CRD says of its kind.
struct Description {
    purpose: &'static str,
    spec: &'static str,
    /// Each with its heading, and its path under `spec`.
    columns: &'static [(&'static str, &'static str)],
}

/// In the order of [`RESOURCES`].
const DESCRIPTIONS: [Description; RESOURCES.len()] = [
    Description {
        purpose: "A framework that is subscribed to the Mesos master. Calls find it by its id, or by its \
            name if it has none.",
        spec: "Mesos v1 JSON: framework_info (a FrameworkInfo, required), suppressed_roles and \
            offer_constraints.",
        columns: &[
            ("Id", "framework_info.id.value"),
            ("Framework", "framework_info.name"),
            ("Principal", "framework_info.principal"),
            ("Roles", "framework_info.roles"),
        ],
    },
    Description {
        purpose: "An agent that is registered with the Mesos master, and what runs on it. Offers and calls \
            find it by its id, or by its name if it has none.",
        spec: "Mesos v1 JSON: agent_info (an AgentInfo, required), agent_capabilities, \
            checkpointed_resources, frameworks, executor_infos, tasks and version.",
        columns: &[
            ("Id", "agent_info.id.value"),
            ("Hostname", "agent_info.hostname"),
            ("Version", "version"),
        ],
    },
    Description {
        purpose: "An outstanding Mesos offer or inverse offer. Calls find it by its id, and do not use it up.",
        spec: "Mesos v1 JSON: either offer (an Offer) or inverse_offer (an InverseOffer).",
        columns: &[
            ("Id", "offer.id.value"),
            ("Framework", "offer.framework_id.value"),
            ("Agent", "offer.agent_id.value"),
            ("Role", "offer.allocation_info.role"),
            ("Inverse", "inverse_offer.id.value"),
        ],
    },
    Description {
        purpose: "A call to the Mesos scheduler API. It is judged against the frameworks, agents and offers \
            of its namespace, and changes none of them.",
        spec: "Mesos v1 JSON: a scheduler Call, with type, framework_id, and a body named as the type in \
            lower case.",
        columns: &[("Type", "type"), ("Framework", "framework_id.value")],
    },
    Description {
        purpose: "A call to the operator API of the Mesos master. It is judged against the agents of its \
            namespace, and changes none of them.",
        spec: "Mesos v1 JSON: a master Call, with type, and a body named as the type in lower case.",
        columns: &[("Type", "type")],
    },
];

/// The CRDs. They neither prune nor default `spec`, since many rules ask whether a field was written at all.
pub fn crds() -> Vec<Value> {
    RESOURCES.iter().zip(&DESCRIPTIONS).map(|(resource, description)| crd(resource, description)).collect()
}

fn crd(Resource { kind, plural, .. }: &Resource, description: &Description) -> Value {
    let column = |(name, path): &(&str, &str)| {
        json!({"name": name, "type": "string",
        "jsonPath": format!(".spec.{path}")})
    };
    let age = json!({"name": "Age", "type": "date", "jsonPath": ".metadata.creationTimestamp"});
    json!({
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {"name": format!("{plural}.{GROUP}")},
        "spec": {
            "group": GROUP,
            "scope": "Namespaced",
            "names": {
                "kind": kind.name,
                "listKind": format!("{}List", kind.name),
                "singular": kind.name.to_lowercase(),
                "plural": plural,
                "categories": ["mesos"],
            },
            "versions": [{
                "name": VERSION,
                "served": true,
                "storage": true,
                "additionalPrinterColumns": description.columns.iter().map(column).chain([age]).collect::<Value>(),
                "schema": {"openAPIV3Schema": {
                    "type": "object",
                    "description": description.purpose,
                    "properties": {"spec": {
                        "type": "object",
                        "description": description.spec,
                        "x-kubernetes-preserve-unknown-fields": true,
                    }},
                }},
            }],
        },
    })
}
