//! Which primitives of a spec may stay stopped. It shares no code with fieldgate.

use std::collections::{BTreeSet, HashMap};

use serde_json::Value;

use super::cib::{list, primitives, text};

/// A resource, and what happens to it.
type Step = (String, String);

/// One of the pairs that an order amounts to.
struct Link {
    first: Step,
    then: Step,
    is_optional: bool,
    /// Whether `then` waits for a number of resources or instances, so that no other order can repeat it.
    is_counted: bool,
}

/// The primitives that are disabled or held back from promotion on purpose, and those that depend on them.
pub fn excused(spec: &Value) -> BTreeSet<String> {
    let (mut excused, mut unpromoted) = (BTreeSet::new(), BTreeSet::new());
    let mut contents = HashMap::<String, Vec<String>>::new();
    // What is needed, whether it must be promoted, and what needs it.
    let mut needs = Vec::new();
    for resource in list(&spec["resources"]) {
        let name = text(&resource.get("clone").unwrap_or(resource)["id"]);
        let ids: Vec<_> = primitives(resource).iter().map(|primitive| text(&primitive["id"])).collect();
        for (primitive, id) in primitives(resource).iter().zip(&ids) {
            let role = primitive.get("targetRole").unwrap_or(&resource["targetRole"]);
            excused.extend((role == "Stopped").then(|| id.clone()));
            unpromoted.extend((role == "Unpromoted").then(|| name.clone()));
            contents.insert(id.clone(), vec![id.clone()]);
        }
        if resource["ordered"] != false || resource["colocated"] != false {
            needs.extend(
                ids.array_windows().map(|[previous, member]| (previous.clone(), false, member.clone())),
            );
        }
        contents.insert(name, ids);
    }
    for Link { first, then, is_optional, .. } in links(spec) {
        let is_own_member = contents[&first.0].contains(&then.0);
        if !is_optional && !is_own_member && (goes_up(&first) || goes_up(&then)) {
            needs.push((first.0, first.1 == "Promote", then.0));
        }
    }
    needs.extend(list(&spec["constraints"]["colocations"]).iter().flat_map(mandatory_pairs));

    for _ in 0..needs.len() {
        for (needed, must_be_promoted, dependent) in &needs {
            let is_held_back = *must_be_promoted && unpromoted.contains(needed);
            if is_held_back || contents[needed].iter().any(|id| excused.contains(id)) {
                excused.extend(contents[dependent].iter().cloned());
            }
        }
    }
    excused
}

/// Whether a start or a promotion waits for a stop or a demotion. That can take a second transition.
pub fn waits_for_a_stop(spec: &Value) -> bool {
    links(spec).iter().any(|link| !link.is_optional && !goes_up(&link.first) && goes_up(&link.then))
}

/// Whether it matters to any constraint which instances are promoted.
pub fn names_a_role(spec: &Value) -> bool {
    let constraints = &spec["constraints"];
    constraints["locations"].to_string().contains("Promoted")
        || constraints["colocations"].to_string().contains("romoted")
        || links(spec).iter().any(|link| link.first.1 == "Promote" || link.then.1 == "Promote")
}

fn goes_up((_, action): &Step) -> bool {
    action == "Start" || action == "Promote"
}

fn names(set: &Value) -> Vec<String> {
    list(&set["resources"]).iter().map(text).collect()
}

fn mandatory_pairs(colocation: &Value) -> Vec<(String, bool, String)> {
    let (sets, is_mandatory) = (list(&colocation["resourceSets"]), colocation["score"] == "INFINITY");
    let mut pairs = Vec::new();
    if sets.is_empty() && is_mandatory {
        pairs.push((
            text(&colocation["with"]),
            colocation["withRole"] == "Promoted",
            text(&colocation["resource"]),
        ));
    }
    for set in sets.iter().filter(|set| set["sequential"] != false) {
        if set.get("score").unwrap_or(&colocation["score"]) == "INFINITY" {
            for [earlier, later] in names(set).array_windows().cloned() {
                let (with, resource) =
                    if set["ordering"] == "Listed" { (later, earlier) } else { (earlier, later) };
                pairs.push((with, set["role"] == "Promoted", resource));
            }
        }
    }
    for [set, next] in sets.array_windows().filter(|_| is_mandatory) {
        for resource in edge(set, set["sequential"] != false, 0) {
            let primaries = edge(next, next["sequential"] != false, names(next).len() - 1);
            pairs.extend(
                primaries.into_iter().map(|with| (with, next["role"] == "Promoted", resource.clone())),
            );
        }
    }
    pairs
}

/// The one resource that stands for a chain, or else all of the set.
fn edge(set: &Value, is_chain: bool, index: usize) -> Vec<String> {
    if is_chain { vec![names(set).remove(index)] } else { names(set) }
}

/// The links of all orders, without those that repeat an earlier one.
fn links(spec: &Value) -> Vec<Link> {
    let mut links = Vec::new();
    for order in list(&spec["constraints"]["orders"]) {
        let action = |value: &Value| value.as_str().unwrap_or("Start").to_owned();
        let mut link = |first: Step, then: Step, kind: &Value, is_counted: bool| {
            let is_optional = kind == "Optional";
            let is_symmetrical =
                order["symmetrical"] != false && order["kind"] != "Serialize" && kind != "Serialize";
            let inverse =
                Link { first: inverted(&then), then: inverted(&first), is_optional, is_counted: false };
            // Pacemaker enforces a count whatever the kind of the order.
            links.push(Link { first, then, is_optional: is_optional && !is_counted, is_counted });
            links.extend(is_symmetrical.then_some(inverse));
        };
        let sets = list(&order["resourceSets"]);
        if sets.is_empty() {
            let first = (text(&order["first"]), action(&order["firstAction"]));
            let then =
                (text(&order["then"]), action(order.get("thenAction").unwrap_or(&order["firstAction"])));
            let mut clones = list(&spec["resources"]).iter().map(|resource| &resource["clone"]);
            let is_counted = clones
                .find(|clone| clone["id"] == order["first"])
                .is_some_and(|clone| clone.get("min").map_or(order["requireAll"] == false, |min| min != 0));
            link(first, then, &order["kind"], is_counted);
        }
        for (index, set) in sets.iter().enumerate() {
            let step = |set: &Value, name: &String| (name.clone(), action(&set["action"]));
            let (kind, members) = (set.get("kind").unwrap_or(&order["kind"]), names(set));
            for (position, first) in members.iter().enumerate() {
                let reach =
                    if kind == "Serialize" { members.len() } else { usize::from(set["sequential"] != false) };
                for then in members[position + 1..].iter().take(reach) {
                    link(step(set, first), step(set, then), kind, false);
                }
            }
            let Some(previous) = sets[..index].last() else { continue };
            let is_any = previous["requireAll"] == false && goes_up(&step(previous, &String::new()));
            for first in edge(previous, !is_any && previous["sequential"] == true, names(previous).len() - 1)
            {
                for then in edge(set, !is_any && set["sequential"] == true, 0) {
                    link(step(previous, &first), step(set, &then), &order["kind"], is_any);
                }
            }
        }
    }
    let mut seen = BTreeSet::new();
    links.retain(|link| link.is_counted || seen.insert((link.first.clone(), link.then.clone())));
    links
}

fn inverted((resource, action): &Step) -> Step {
    let opposite = match &**action {
        "Start" => "Stop",
        "Stop" => "Start",
        "Promote" => "Demote",
        _ => "Promote",
    };
    (resource.clone(), opposite.to_owned())
}
