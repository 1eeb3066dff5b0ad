//! The cluster's nodes.

use std::collections::HashSet;

use super::faults::{Faults, SCORE_FORMAT, is_name};
use super::limits::MAX_NODES;
use crate::engine::rules;
use crate::field::Reason;
use crate::packs::pacemaker::model::{Item, Spec, promotion_score_of};
use crate::packs::pacemaker::scheduler::Score;

rules! {
    NODE_NAME_FORMAT = "pacemaker/node-name-format" {
        summary: "a node's name is like a host name",
        why: "It must equal the name that the machine joins the cluster under.",
        failing: "spec: {nodes: [{name: node 1}]}",
        passing: "spec: {nodes: [{name: node-1.example.com}]}",
    }
    NODE_NAME_DUPLICATE = "pacemaker/node-name-duplicate" {
        summary: "no two nodes share a name, in any case",
        why: "Pacemaker ignores case when it looks a node up, and could find either.",
        failing: "spec: {nodes: [{name: node1}, {name: NODE1}]}",
        passing: "spec: {nodes: [{name: node1}, {name: node2}]}",
    }
    ATTRIBUTE_RESERVED = "pacemaker/attribute-reserved" {
        summary: "no node attribute is named standby or maintenance, or starts with #, and each master-<id> is about a promotable primitive",
        why: "Pacemaker gives these a meaning, which the dry run would miss. Standby has a field of its own.",
        failing: "spec: {nodes: [{name: node1}, {name: node2, attributes: {standby: 'on'}}]}",
        passing: "spec: {nodes: [{name: node1}, {name: node2, standby: true}]}",
    }
}

pub(super) fn check(spec: &Spec<'_>, faults: &mut Faults<'_>) {
    if spec.nodes.is_empty() {
        faults.missing(&spec.nodes, "a cluster has at least one node");
    }
    faults.at_most(&spec.nodes, MAX_NODES);

    let promotable = spec.resources.values().filter(|item| item.is_promotable()).flat_map(Item::primitives);
    let promotable: HashSet<_> = promotable.filter_map(|primitive| primitive.id.get()).collect();
    let mut names = HashSet::new();
    for node in spec.nodes.values() {
        if let Some(name) = faults.required(&node.name) {
            if !is_name(name, |first| first.is_ascii_alphanumeric()) {
                let detail =
                    "must consist of letters, digits, '_', '.' and '-', and start with a letter or digit";
                faults.add(&NODE_NAME_FORMAT, Reason::Invalid, &node.name, detail);
            }
            if !names.insert(name.to_ascii_lowercase()) {
                faults.add(&NODE_NAME_DUPLICATE, Reason::Duplicate, &node.name, "node names ignore case");
            }
        }
        for attribute in node.attributes.entries().iter().filter(|attribute| attribute.is_present()) {
            let detail = match attribute.place.key() {
                "standby" => "use the node's field standby",
                key if promotion_score_of(key)
                    .is_some_and(|(primitive, _)| promotable.contains(primitive)) =>
                {
                    if attribute.get().and_then(Score::parse).is_none() {
                        faults.add(
                            &SCORE_FORMAT,
                            Reason::Invalid,
                            attribute,
                            "must be an integer, INFINITY or -INFINITY, as a string",
                        );
                    }
                    continue;
                }
                key if key.starts_with("master-") => {
                    "is a promotion score, and must name a primitive in a promotable clone"
                }
                key if key == "maintenance" || key.starts_with('#') => {
                    "Pacemaker gives this attribute a meaning of its own"
                }
                _ => continue,
            };
            faults.add(&ATTRIBUTE_RESERVED, Reason::Forbidden, attribute, detail);
        }
        faults.utilization(&node.utilization);
    }
}
