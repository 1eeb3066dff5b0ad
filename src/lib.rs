//! A Kubernetes validating admission webhook that refuses a bad write with every reason at once, each at its field.
//!
//! fieldgate is used through its command line. The library offers that command line, [`run`], and nothing else.

mod apiserver;
mod cel;
#[cfg(test)]
mod chart;
mod cli;
mod cluster;
mod controllers;
mod engine;
mod field;
mod json;
mod kinds;
mod lookups;
mod manifest;
mod offline;
mod packs;
mod policy;
mod report;
mod rule_sources;
mod webhook;

pub use cli::run;

/// What this repository's benchmarks and fuzz targets reach for. It is no stable interface.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! expose {
        ($($module:ident),*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    expose!(apiserver, cluster, engine, field, json, kinds, lookups, manifest, packs, policy, webhook);
}
