//! The kinds that the pack judges.

use crate::engine::Kind;

pub const KIND: Kind<'static> = Kind::new("pacemaker.fieldgate.dev", "v1alpha1", "PacemakerCluster");
pub const PLURAL: &str = "pacemakerclusters";
/// What a CIB file is read as: the same `spec`, and beside it what the spec has no fields for.
pub const CIB: Kind<'static> = Kind::new("pacemaker.fieldgate.dev", "v1alpha1", "PacemakerCIB");
