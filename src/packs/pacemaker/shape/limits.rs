//! The sizes and ranges that a spec keeps within.

use std::ops::RangeInclusive;

use crate::packs::pacemaker::scheduler;

pub const MAX_NODES: usize = scheduler::MAX_NODES;
pub const MAX_RESOURCES: usize = 500;
pub const MAX_MEMBERS: usize = 100;
pub const MAX_CONSTRAINTS: usize = 2000;
pub const MAX_SETS: usize = 100;
pub const INSTANCES: RangeInclusive<i64> = 1..=MAX_NODES as i64;
/// For the options that count some of a clone's instances.
pub const SOME_INSTANCES: RangeInclusive<i64> = 0..=MAX_NODES as i64;
/// Pacemaker keeps utilization in a C `int`.
pub const AMOUNTS: RangeInclusive<i64> = 0..=i32::MAX as i64;
