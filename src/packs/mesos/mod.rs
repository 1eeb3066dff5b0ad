//! Frameworks, agents, offers and calls, as the Apache Mesos master judges them.

mod kinds;

use super::Pack;

/// The pack.
pub static PACK: Pack = Pack {
    name: "mesos",
    title: "Apache Mesos",
    resources: kinds::RESOURCES,
    reads: kinds::READS,
    crds: kinds::crds,
    ..Pack::DEFAULT
};
