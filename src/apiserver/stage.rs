//! One step on a write's way through the API server.

use super::submission::is_from_cluster;
use crate::engine::{Kind, Report, Request, RuleRef};
use crate::json::Value;
use crate::kinds::Kinds;
use crate::manifest::Problem;

/// One create or update, as it is written and as the API server reads it.
#[derive(Clone, Copy)]
pub struct Write<'a> {
    /// What admission sees: the object and the old one with their defaults.
    pub request: &'a Request<'a>,
    /// The object as its file has it.
    pub manifest: Value<'a>,
    /// The old object as its file or the cluster has it.
    pub old_manifest: Option<Value<'a>>,
    /// What is known of kinds.
    pub kinds: &'a Kinds,
}

impl Write<'_> {
    /// Whether the old object came from a cluster, so that the manifest was merged onto it.
    pub fn is_onto_live_object(&self) -> bool {
        self.old_manifest.is_some_and(is_from_cluster)
    }
}

/// A part of the API server's verdict. Its findings are never ratcheted, and only `--action` lowers them.
pub trait Stage: Send + Sync {
    /// Whether it has anything to say of this kind. An object that no stage, pack or policy judges is skipped.
    fn judges(&self, kind: &Kind<'_>) -> bool;

    /// Whether it reads more of the [`Write::request`] than its kind, namespace and name. If no stage does, the work
    /// of finding the object's defaults is saved.
    fn reads_defaults(&self, kind: &Kind<'_>, _is_update: bool) -> bool {
        self.judges(kind)
    }

    /// Every rule that it may report.
    fn rules(&self) -> Vec<RuleRef>;

    /// Judges one write. The report holds what the stages before it have found.
    fn check(&self, write: &Write<'_>, report: &mut Report);

    /// What is wrong with the definitions that it has read. It is asked after the last write.
    fn errors(&self) -> Vec<Problem> {
        Vec::new()
    }
}
