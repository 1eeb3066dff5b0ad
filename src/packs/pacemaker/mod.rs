//! `PacemakerCluster`, judged by a dry run of Pacemaker 2.1.5's scheduler.

mod crd;

use super::{Pack, Resource};
use crate::engine::{Kind, Ratchet};

const KIND: Kind<'static> = Kind::new("pacemaker.fieldgate.dev", "v1alpha1", "PacemakerCluster");
const PLURAL: &str = "pacemakerclusters";

/// The pack.
pub static PACK: Pack = Pack {
    name: "pacemaker",
    title: "Pacemaker",
    resources: &[Resource { kind: KIND, plural: PLURAL, replicas: None }],
    ratchet: Ratchet::UnchangedSpec,
    is_slow: true,
    crds: crd::definitions,
    ..Pack::DEFAULT
};
