//! End-to-end tests against a real control plane.

mod admission;
mod chart;
mod faults;
mod lookups;
mod mesos;
mod offline;
mod pacemaker;
mod policies;
