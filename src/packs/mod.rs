//! The systems that fieldgate knows out of the box. No pack knows another.

#[cfg(test)]
pub mod conformance;
mod example;
pub mod gardener;
pub mod hazelcast;
pub mod mesos;
mod native;
mod options;
pub mod pacemaker;
mod pack;
pub mod polardbx;
#[cfg(test)]
mod properties;
mod references;
#[cfg(test)]
pub mod testing;

pub use example::Example;
pub use native::{NativeFormat, Payload, Translation, TranslationError};
pub use options::Options;
pub use pack::{Lookup, Pack, Read, Resource};

/// The registry. Dispatch, the catalogue, the CRDs and the chart's rules and RBAC all follow from it.
pub static ALL: &[&Pack] =
    &[&polardbx::PACK, &hazelcast::PACK, &gardener::PACK, &mesos::PACK, &pacemaker::PACK];
