//! What the real scheduler does with a CIB, read from the transition graph that `crm_simulate` saves.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::process::Command;

use roxmltree::Node;
use serde_json::Value;

use super::cib::{list, primitives, text};

#[derive(Debug, PartialEq, Eq)]
pub struct Transition {
    /// The node of each primitive that runs in the end.
    pub placement: BTreeMap<String, String>,
    pub start_order: Vec<BTreeSet<String>>,
    /// Whether some actions wait for each other.
    pub is_deadlocked: bool,
    /// Whether a stop is among them, or waits for them.
    pub cannot_stop: bool,
}

struct Action<'a> {
    operation: &'a str,
    /// The primitive and the node, unless it is a pseudo-action.
    target: Option<(&'a str, &'a str)>,
    inputs: Vec<&'a str>,
}

impl Transition {
    pub fn of(spec: &Value, cib: &Path) -> Self {
        let graph = cib.with_extension("graph");
        let mut simulate = Command::new("crm_simulate");
        simulate.arg("--quiet").arg("--xml-file").arg(cib).arg("--save-graph").arg(&graph);
        let output = simulate.output().expect("crm_simulate is needed: install pacemaker-cli-utils");
        assert!(output.status.success(), "{}: {}", cib.display(), String::from_utf8_lossy(&output.stderr));
        let graph = std::fs::read_to_string(graph).unwrap();
        let graph = roxmltree::Document::parse(&graph).unwrap();
        let synapses = graph.descendants().filter(|node| node.has_tag_name("synapse"));
        Self::execute(spec, synapses.map(action).collect())
    }

    /// Performs each action once its inputs are done. One that waits for an action which is not there never runs.
    fn execute(spec: &Value, mut pending: BTreeMap<&str, Action<'_>>) -> Self {
        let running = list(&spec["resources"]).iter().flat_map(primitives);
        let mut placement: BTreeMap<_, _> =
            running.filter_map(|it| Some((text(&it["id"]), text(it.get("runningOn")?)))).collect();
        let mut start_order = Vec::<BTreeSet<String>>::new();
        // For each action that is done, the longest chain of starts that ends with it.
        let mut done = HashMap::<&str, usize>::new();
        while let Some((id, action)) = pending
            .extract_if(.., |_, action| action.inputs.iter().all(|input| done.contains_key(input)))
            .next()
        {
            let mut starts = action.inputs.iter().map(|input| done[input]).max().unwrap_or(0);
            match (action.operation, action.target) {
                ("stop", Some((primitive, node))) => placement.retain(|id, on| id != primitive || on != node),
                ("start", Some((primitive, node))) => {
                    placement.insert(primitive.to_owned(), node.to_owned());
                    start_order.resize(start_order.len().max(starts + 1), BTreeSet::new());
                    start_order[starts].insert(primitive.to_owned());
                    starts += 1;
                }
                _ => {}
            }
            done.insert(id, starts);
        }

        // Of the actions that are left, only those on or behind a cycle always have a pending input.
        let waits = |action: &Action<'_>, pending: &BTreeMap<&str, _>| {
            action.inputs.iter().any(|it| pending.contains_key(it))
        };
        while let Some((&id, _)) = pending.iter().find(|(_, action)| !waits(action, &pending)) {
            pending.remove(id);
        }
        let cannot_stop = pending.values().any(|action| action.operation == "stop");
        Self { placement, start_order, is_deadlocked: !pending.is_empty(), cannot_stop }
    }

    /// The verdict that this result implies: nothing deadlocks, and each primitive runs or is excused.
    pub fn is_acceptable(&self, spec: &Value) -> bool {
        let running: BTreeSet<&str> = self.placement.keys().filter_map(|id| id.split(':').next()).collect();
        let excused = excused(spec);
        let mut ids =
            list(&spec["resources"]).iter().flat_map(primitives).map(|primitive| text(&primitive["id"]));
        !self.is_deadlocked && ids.all(|id| running.contains(&*id) || excused.contains(&id))
    }
}

fn action<'a>(synapse: Node<'a, '_>) -> (&'a str, Action<'a>) {
    let within = |tag| {
        synapse.descendants().filter(move |it| it.has_tag_name(tag)).filter_map(|it| it.first_element_child())
    };
    let action = within("action_set").next().unwrap();
    let primitive = action.children().find(|child| child.has_tag_name("primitive"));
    // An instance of a clone has its number only in the long id.
    let id = primitive.and_then(|primitive| primitive.attribute("long-id").or(primitive.attribute("id")));
    let parsed = Action {
        operation: action.attribute("operation").unwrap(),
        target: id.zip(action.attribute("on_node")),
        inputs: within("trigger").map(|input| input.attribute("id").unwrap()).collect(),
    };
    (action.attribute("id").unwrap(), parsed)
}

/// The primitives that are disabled, or depend on one that is.
fn excused(spec: &Value) -> BTreeSet<String> {
    let mut excused = BTreeSet::new();
    let mut contents = HashMap::<String, Vec<String>>::new();
    let mut dependencies = Vec::new();
    for resource in list(&spec["resources"]) {
        let ids: Vec<_> = primitives(resource).iter().map(|primitive| text(&primitive["id"])).collect();
        for (primitive, id) in primitives(resource).iter().zip(&ids) {
            let role = primitive.get("targetRole").unwrap_or(&resource["targetRole"]);
            excused.extend((role == "Stopped").then(|| id.clone()));
            contents.insert(id.clone(), vec![id.clone()]);
        }
        if resource["ordered"] != false || resource["colocated"] != false {
            dependencies.extend(ids.array_windows().cloned());
        }
        contents.insert(text(&resource.get("clone").unwrap_or(resource)["id"]), ids);
    }
    let mut seen = BTreeSet::new();
    for order in list(&spec["constraints"]["orders"]) {
        let [first, then] = ["first", "then"].map(|end| text(&order[end]));
        let is_effective = seen.insert([first.clone(), then.clone()]) && !contents[&first].contains(&then);
        dependencies.extend((is_effective && order["kind"] != "Optional").then_some([first, then]));
    }
    let mandatory = list(&spec["constraints"]["colocations"]).iter().filter(|it| it["score"] == "INFINITY");
    dependencies.extend(mandatory.map(|colocation| ["with", "resource"].map(|end| text(&colocation[end]))));

    for _ in 0..dependencies.len() {
        for [needed, dependent] in &dependencies {
            if contents[needed].iter().any(|id| excused.contains(id)) {
                excused.extend(contents[dependent].iter().cloned());
            }
        }
    }
    excused
}
