//! Where everything would run, and in what order it would start.

use super::explain::why_stopped;
use super::kinds::{CIB, KIND};
use super::outcome::primitives::ABOUT_A_PRIMITIVE;
use super::scheduler::{ASSUMED_PROMOTION_SCORE, Amounts, Node, NodeSet, ResourceId, Schedule, Strategy};
use super::stages::Sound;
use crate::engine::reader::Arena;
use crate::engine::{Finding, Kind, Report};
use crate::field::text::Quoted;
use crate::json::Value;

/// A dry run, and what the rules make of it.
pub struct Forecast {
    /// There is none if the configuration is malformed, too large, or deadlocks.
    pub plan: Option<Plan>,
    /// Whether the plan leaves out parts of a CIB, so that Pacemaker's may differ.
    pub is_partial: bool,
    /// The causes and warnings.
    pub findings: Vec<Finding>,
}

/// The result of a dry run.
pub struct Plan {
    /// The nodes, as they are listed.
    pub nodes: Vec<NodeLoad>,
    /// Every primitive, as they are listed. One in a clone appears once for each instance.
    pub primitives: Vec<Placement>,
    /// The primitives that start, in rounds. Each waits for one in the round before its own.
    pub start_order: Vec<Vec<String>>,
    /// The primitives that count as having [`ASSUMED_SCORE`](Self::ASSUMED_SCORE) on every node.
    pub assumed_scores: Vec<String>,
}

/// What a node has been given.
pub struct NodeLoad {
    /// Its name.
    pub name: String,
    /// Whether it runs nothing.
    pub is_standby: bool,
    /// How much of its capacity is taken, if the placement strategy counts that.
    pub usage: Vec<Usage>,
}

/// One measure of a node's capacity.
pub struct Usage {
    /// A name such as `cpu`.
    pub measure: String,
    /// The demand of the primitives assigned to the node. One whose start is blocked keeps its share.
    pub used: i64,
    /// What the node has.
    pub capacity: i64,
}

/// Where one primitive ends up.
pub struct Placement {
    /// Its id, which for an instance of a clone ends in `:0`, `:1` and so on.
    pub id: String,
    /// The node that it runs on, or why it stays stopped.
    pub node: Result<String, String>,
    /// The node that it runs on now.
    pub running_on: Option<String>,
    /// Whether it is promoted, if it is in a promotable clone.
    pub is_promoted: Option<bool>,
}

/// A node that was to be put on standby is not in the cluster.
#[derive(Debug, thiserror::Error)]
#[error("there is no node {}; the nodes are {}", Quoted(.name), .known.join(", "))]
pub struct UnknownNode {
    name: String,
    known: Vec<String>,
}

impl Forecast {
    /// Whether `object` is a Pacemaker configuration.
    pub fn applies_to(object: Value<'_>) -> bool {
        [KIND, CIB].contains(&Kind::of(object))
    }

    /// Runs the scheduler on a configuration, with these nodes on standby too.
    pub fn of(object: Value<'_>, standby: &[String]) -> Result<Self, UnknownNode> {
        let (arena, mut report) = (Arena::new(), Report::default());
        let (mut plan, mut is_partial) = (None, false);
        if let Some(mut sound) = Sound::of(object, &arena, &mut report) {
            let configuration = &mut sound.configuration;
            for name in standby {
                let node = configuration.node_named(name).ok_or_else(|| UnknownNode {
                    name: name.clone(),
                    known: configuration.nodes.iter().map(|node| Quoted(node.name).to_string()).collect(),
                })?;
                configuration.active = configuration.active - NodeSet::only(node);
            }
            plan = sound.dry_run(&mut report).and_then(|schedule| Plan::of(&schedule));
            is_partial = sound.doubts.about_the_dry_run;
        }
        Ok(Self { plan, is_partial, findings: report.findings().to_vec() })
    }
}

impl Plan {
    /// The promotion score of a primitive that has none on any node.
    pub const ASSUMED_SCORE: i64 = ASSUMED_PROMOTION_SCORE;

    /// The ids of the primitives that are promoted, sorted.
    pub fn promoted(&self) -> Vec<&str> {
        let promoted = self.primitives.iter().filter(|primitive| primitive.is_promoted == Some(true));
        let mut ids: Vec<&str> = promoted.map(|primitive| &*primitive.id).collect();
        ids.sort_unstable();
        ids
    }

    /// Whether a finding only repeats why a primitive stays stopped.
    pub fn tells(finding: &Finding) -> bool {
        ABOUT_A_PRIMITIVE.iter().any(|rule| rule.id == finding.rule.id)
    }

    fn of(schedule: &Schedule<'_>) -> Option<Self> {
        let (tree, nodes) = (&schedule.tree, &schedule.configuration.nodes);
        let round = |primitives: Vec<ResourceId>| {
            let mut ids: Vec<String> = primitives.into_iter().map(|id| tree[id].to_string()).collect();
            ids.sort_unstable();
            ids
        };
        let node_name = |node: usize| nodes[node].name.to_owned();
        let placement = |primitive| Placement {
            id: tree[primitive].to_string(),
            node: schedule.runs_on(primitive).map(node_name).ok_or_else(|| why_stopped(schedule, primitive)),
            running_on: tree[primitive].running_on().map(node_name),
            is_promoted: tree[tree.outermost(primitive)]
                .is_promotable()
                .then(|| schedule.is_promoted(primitive)),
        };
        let assumed = schedule.configuration.tree.iter().filter(|resource| resource.has_assumed_score());
        Some(Self {
            start_order: schedule.start_rounds()?.into_iter().map(round).collect(),
            nodes: loads(schedule),
            assumed_scores: assumed.map(|primitive| primitive.id.to_owned()).collect(),
            primitives: tree.primitives().map(placement).collect(),
        })
    }
}

fn loads(schedule: &Schedule<'_>) -> Vec<NodeLoad> {
    let configuration = schedule.configuration;
    let mut used = vec![Amounts::default(); configuration.nodes.len()];
    let is_counted = configuration.strategy != Strategy::Default;
    for (resource, assignment) in schedule.tree.iter().zip(&schedule.assignments) {
        if let (Some(primitive), Some(node), true) = (resource.as_primitive(), assignment.node, is_counted) {
            used[node].add(&primitive.demand);
        }
    }

    let mut nodes: Vec<_> = configuration.nodes.iter().enumerate().collect();
    nodes.sort_by_key(|(_, node)| node.position);
    let load = |(id, node): (usize, &Node<'_>)| {
        let counted = is_counted.then(|| node.capacity.iter());
        let usage = counted.into_iter().flatten().map(|(measure, capacity)| Usage {
            measure: configuration.measures[measure].to_owned(),
            used: used[id].get(measure),
            capacity,
        });
        NodeLoad {
            name: node.name.to_owned(),
            is_standby: !configuration.active.contains(id),
            usage: usage.collect(),
        }
    };
    nodes.into_iter().map(load).collect()
}
