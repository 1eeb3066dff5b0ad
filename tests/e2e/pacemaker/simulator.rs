//! What the real scheduler does with a CIB, read from the transition graph that `crm_simulate` saves.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::path::Path;
use std::process::Command;

use roxmltree::Node;
use serde_json::Value;

use super::cib::{list, text};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Transition {
    /// The node of each primitive that runs in the end.
    pub placement: BTreeMap<String, String>,
    pub promoted: BTreeSet<String>,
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
    /// The first transition of a cluster in which these primitives run, or `None` if `crm_simulate` fails.
    pub fn of(cib: &Path, running: BTreeMap<String, String>) -> Option<Self> {
        let graph = simulate(cib, &["--save-graph"])?;
        let graph = roxmltree::Document::parse(&graph).unwrap();
        let synapses = graph.descendants().filter(|node| node.has_tag_name("synapse"));
        Some(Self::execute(running, synapses.map(action).collect()))
    }

    /// Stands for a scheduler that aborts, as it does when an action would wait for itself.
    pub fn aborted() -> Self {
        Self { is_deadlocked: true, ..Self::default() }
    }

    /// The transition after the first. It overwrites `cib` with the state in between.
    pub fn second(cib: &Path) -> Option<Self> {
        std::fs::write(cib, simulate(cib, &["--simulate", "--save-output"])?).unwrap();
        Self::of(cib, BTreeMap::new())
    }

    /// Performs each action once its inputs are done. One that waits for an action which is not there never runs.
    fn execute(mut placement: BTreeMap<String, String>, mut pending: BTreeMap<&str, Action<'_>>) -> Self {
        let mut promoted = BTreeSet::new();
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
                ("promote", Some((primitive, _))) => {
                    promoted.insert(primitive.to_owned());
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
        Self { placement, promoted, start_order, is_deadlocked: !pending.is_empty(), cannot_stop }
    }

    /// Whether the JSON of `fieldgate plan` has the same nodes and the same promotions.
    pub fn places_like(&self, plan: &Value) -> bool {
        let running = plan["placement"].as_object().unwrap().iter().filter(|(_, node)| !node.is_null());
        let placement: BTreeMap<_, _> = running.map(|(id, node)| (id.clone(), text(node))).collect();
        let promoted: BTreeSet<_> = list(&plan["promoted"]).iter().map(text).collect();
        placement == self.placement && promoted == self.promoted
    }

    /// The ids, as they are written, of the primitives of which at least one instance runs in the end.
    pub fn running(&self) -> impl Iterator<Item = &str> {
        self.placement.keys().filter_map(|id| id.split(':').next())
    }
}

/// The file that `crm_simulate` writes for the last of these options. It writes none if it crashes.
fn simulate(cib: &Path, options: &[&str]) -> Option<String> {
    let saved = cib.with_extension("saved");
    let mut simulate = Command::new("crm_simulate");
    simulate.arg("--quiet").arg("--xml-file").arg(cib).args(options).arg(&saved);
    simulate.output().expect("crm_simulate is needed: install pacemaker-cli-utils");
    let text = std::fs::read_to_string(&saved).ok()?;
    std::fs::remove_file(saved).unwrap();
    Some(text)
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
