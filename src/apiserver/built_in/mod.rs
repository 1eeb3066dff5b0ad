//! What the API server refuses in its own kinds: versions, decoding, values and updates.
//!
//! The facts are those of Kubernetes 1.34 with its default feature gates. A wrong denial is the worst fault here, so
//! a rule says nothing where it is in doubt, and only warns where the answer depends on the cluster.

mod catalogue;
mod cron;
mod data;
pub(super) mod decoding;
mod examples;
mod ingress;
mod jobs;
pub(super) mod metadata;
mod namespace;
mod pod;
mod rbac;
mod release;
mod repeats;
mod scheduling;
mod selector;
mod service;
pub(super) mod slips;
mod storage;
mod strategy;
mod subject;
mod syntax;
#[cfg(test)]
mod tests;
mod uncertain;
mod update;
mod versions;
mod workloads;

pub use self::catalogue::CATALOGUE;
pub use self::release::Release;
use self::subject::Subject;
use self::update::Update;
use self::versions::Unserved;
use super::stage::{Stage, Write};
use crate::engine::reader::Arena;
use crate::engine::{Kind, Report, RuleRef};
use crate::field::Reason;
use crate::json::Value;
use crate::kinds::BuiltIn;

/// The stage for built-in kinds, and for the metadata of every kind.
pub struct BuiltInKinds {
    /// The release that decides which versions are served.
    pub release: Release,
}

impl Stage for BuiltInKinds {
    fn judges(&self, kind: &Kind<'_>) -> bool {
        BuiltIn::of(kind).is_some() || Unserved::of(kind, self.release).is_some()
    }

    fn reads_defaults(&self, kind: &Kind<'_>, is_update: bool) -> bool {
        is_update && self.judges(kind)
    }

    fn rules(&self) -> Vec<RuleRef> {
        CATALOGUE.rules().map(RuleRef::from).collect()
    }

    fn check(&self, write: &Write<'_>, report: &mut Report) {
        let kind = &write.request.kind;
        let schema = BuiltIn::of(kind).and_then(BuiltIn::schema);
        if schema.is_none()
            && write.kinds.custom(kind).is_none()
            && let Some(unserved) = Unserved::of(kind, self.release)
        {
            unserved.report(kind, self.release, write.manifest, report);
        }
        let slips = decoding::check(write.manifest, schema, report);
        let arena = Arena::new();
        let subject = Subject::of(write, &arena);
        metadata::check(write, &subject, report);
        if let Some(schema) = schema {
            check_values(&subject, report);
            if let Some(update) = Update::of(write, schema, &arena) {
                update::check(&update, &subject, report);
                repeats::lower_to_warnings(subject.object, update.old, schema, report);
            }
        }
        report.retain(|finding| !slips.iter().any(|slip| slip.explains(finding, write.manifest)));
    }
}

/// Whether something in an object's metadata has the wrong type, which is a fault whatever its kind.
pub fn has_mistyped_metadata(manifest: Value<'_>) -> bool {
    let mut report = Report::default();
    decoding::check(manifest, None, &mut report);
    report.findings().iter().any(|finding| finding.violation.reason == Reason::TypeInvalid)
}

fn check_values(subject: &Subject<'_>, report: &mut Report) {
    match subject.kind {
        "Pod" => pod::check(subject, report),
        "Deployment" | "DaemonSet" | "StatefulSet" | "ReplicaSet" | "ReplicationController" => {
            workloads::check(subject, report);
        }
        "Namespace" => namespace::check(subject, report),
        "Job" => jobs::check_job(subject, report),
        "CronJob" => jobs::check_cron_job(subject, report),
        "Service" => service::check(subject, report),
        "Ingress" => ingress::check(subject, report),
        "IngressClass" => ingress::check_class(subject, report),
        "ConfigMap" | "Secret" => data::check(subject, report),
        "PersistentVolumeClaim" => storage::check_claim(subject, report),
        "PersistentVolume" => storage::check_volume(subject, report),
        "StorageClass" => storage::check_class(subject, report),
        "Role" | "ClusterRole" => rbac::check_role(subject, report),
        "RoleBinding" | "ClusterRoleBinding" => rbac::check_binding(subject, report),
        "HorizontalPodAutoscaler" => scheduling::check_autoscaler(subject, report),
        "PodDisruptionBudget" => scheduling::check_budget(subject, report),
        "PriorityClass" => scheduling::check_priority_class(subject, report),
        _ => {}
    }
}
