//! A Kubernetes validating admission webhook that refuses a bad write with every reason at once, each at its field.
//!
//! fieldgate is used through its command line. The library offers that command line, [`run`], and nothing else.

mod cel;
mod cli;
mod cluster;
mod engine;
mod field;
mod install;
mod json;
mod manifest;
mod packs;
mod policy;
mod report;
mod webhook;

pub use cli::run;

/// What this repository's benchmarks and fuzz targets reach for. It is no stable interface.
#[cfg(feature = "internals")]
#[doc(hidden)]
pub mod internals {
    macro_rules! expose {
        ($($module:ident),*) => { $(pub mod $module { pub use crate::$module::*; })* };
    }
    expose!(cluster, engine, field, json, manifest, packs, policy, webhook);
}
