//! A dry run of Pacemaker 2.1.5's scheduler.
//!
//! The aim is the answer that Pacemaker gives, oddities included, and not the best placement. Every node is
//! online, the cluster has quorum, and nothing has failed.
//!
//! 1. [`locations`] and [`colocations`] give each resource a table of scores, and its lists of colocations.
//! 2. [`assign`] gives each primitive a node, greedily. It calls on [`pull`] and [`merge`] for the two sides of
//!    a colocation, on [`utilization`], on [`clones`] and on [`promotion`].
//! 3. [`transition`] finds which of the starts, stops and promotions that this takes really happen, and when.

mod amounts;
mod assign;
mod budget;
mod clones;
mod colocations;
mod configuration;
mod graph;
mod groups;
mod locations;
mod merge;
mod nodes;
mod obstacles;
mod orders;
mod promotion;
mod pull;
mod ranking;
mod resource_graph;
mod roles;
mod schedule;
mod score;
mod state;
mod transition;
mod tree;
mod utilization;

pub use self::amounts::{Amounts, Measure};
pub use self::budget::{Allowance, Limit};
pub use self::configuration::{Colocation, Configuration, Location, ScoreKey, Strategy, Written};
pub use self::graph::{Edge, Graph, Step};
pub use self::nodes::{MAX_NODES, Node, NodeId, NodeSet, Partition};
pub use self::obstacles::{Hindrance, Obstacle};
pub use self::orders::{Bond, Dropped, Order, Quorum};
pub use self::promotion::ASSUMED_PROMOTION_SCORE;
pub use self::resource_graph::ResourceGraph;
pub use self::roles::{Role, Task};
pub use self::schedule::Schedule;
pub use self::score::Score;
pub use self::state::DeadEnd;
pub use self::transition::Block;
pub use self::tree::{CloneOptions, Primitive, Resource, ResourceId, Tree, Variant};
