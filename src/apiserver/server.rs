//! The API server's own verdict on a write, with no cluster.

use super::admission_policy::AdmissionPolicies;
use super::built_in::{BuiltInKinds, Release, has_mistyped_metadata};
use super::custom_resource::CustomResources;
use super::given::Given;
use super::pod_security::PodSecurity;
use super::stage::{Stage, Write};
use crate::engine::reader::Place;
use crate::engine::{Kind, MAX_DEPTH, Report, RuleRef, builtin};
use crate::field::Reason;
use crate::json::Value;
use crate::manifest::Problem;

/// The stages that a write goes through, in the API server's order.
pub struct Server {
    stages: Vec<Box<dyn Stage>>,
}

impl Server {
    /// The server of a release, with the definitions that it is `given`.
    pub fn new(release: Release, given: &Given<'_>) -> Self {
        let stages: Vec<Box<dyn Stage>> = vec![
            Box::new(BuiltInKinds { release }),
            Box::new(CustomResources::new(given)),
            Box::new(PodSecurity::new(given)),
            Box::new(AdmissionPolicies::new(given)),
        ];
        Self { stages }
    }

    /// Whether any stage has something to say of this manifest.
    pub fn judges(&self, manifest: Value<'_>) -> bool {
        let kind = Kind::of(manifest);
        self.stages.iter().any(|stage| stage.judges(&kind)) || has_mistyped_metadata(manifest)
    }

    /// Whether any stage needs the defaults of an object of this kind.
    pub fn reads_defaults(&self, kind: &Kind<'_>, is_update: bool) -> bool {
        self.stages.iter().any(|stage| stage.reads_defaults(kind, is_update))
    }

    /// Every rule of every stage.
    pub fn rules(&self) -> Vec<RuleRef> {
        self.stages.iter().flat_map(|stage| stage.rules()).collect()
    }

    /// What all stages find, also where the real server would stop at the first.
    pub fn check(&self, write: &Write<'_>) -> Report {
        let mut report = Report::about(&write.request.kind);
        if write.manifest.nests_deeper_than(MAX_DEPTH) {
            let detail = format!("lists and objects may be nested at most {MAX_DEPTH} deep");
            report.add(&builtin::LIMIT, Reason::TooMany, &Place::root(write.manifest), detail);
        } else {
            self.stages.iter().for_each(|stage| stage.check(write, &mut report));
        }
        report
    }

    /// What is wrong with the definitions that the stages have read so far.
    pub fn errors(&self) -> Vec<Problem> {
        self.stages.iter().flat_map(|stage| stage.errors()).collect()
    }
}

/// Whether the tool that deploys this manifest deletes the old object first, so that the write is a create.
pub fn is_recreated(manifest: Value<'_>) -> bool {
    let annotation = |key: &str| manifest.text_at(&["metadata", "annotations", key]);
    let mut sync_options = annotation("argocd.argoproj.io/sync-options").split(',').map(str::trim);
    let flux_force = |map: &str| manifest.text_at(&["metadata", map, "kustomize.toolkit.fluxcd.io/force"]);
    !annotation("helm.sh/hook").is_empty()
        || !annotation("argocd.argoproj.io/hook").is_empty()
        || sync_options.any(|option| matches!(option, "Force=true" | "Replace=true"))
        || ["annotations", "labels"].into_iter().any(|map| flux_force(map).eq_ignore_ascii_case("enabled"))
}
