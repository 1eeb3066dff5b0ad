//! Which versions of the built-in kinds a release serves.

use super::examples::CRON_JOB;
use super::release::Release;
use crate::engine::reader::Place;
use crate::engine::{Class, Kind, Report, Unknown, rules};
use crate::field::Reason;
use crate::json::Value;
use crate::kinds::BuiltIn;

rules! {
    API_VERSION = "kubernetes/api-version" {
        summary: "the release serves the object's kind in its apiVersion",
        why: "Beta versions are removed a few releases after the stable one arrives. `helm template` cannot see what a \
              cluster serves, so give it --kube-version and --api-versions.",
        base: Some(CRON_JOB),
        failing: "apiVersion: batch/v1beta1",
        passing: "apiVersion: batch/v1",
    }
    UNSTABLE_VERSION = "kubernetes/api-version-unstable" {
        class: Class::Advice,
        summary: "the object's apiVersion is one that every cluster of later releases serves",
        why: "A version that a later release removes will stop an upgrade, and a newer alpha or beta version is served \
              only where it is switched on. Of an object in such a version, only the metadata is checked.",
        base: Some(CRON_JOB),
        given: "flags: [--kubernetes=1.24]",
        failing: "apiVersion: batch/v1beta1",
        passing: "apiVersion: batch/v1",
    }
}

const WORKLOADS: &[&str] = &["Deployment", "DaemonSet", "ReplicaSet", "StatefulSet", "ControllerRevision"];
const RBAC: &[&str] = &["Role", "ClusterRole", "RoleBinding", "ClusterRoleBinding"];
const FLOW_CONTROL: &[&str] = &["FlowSchema", "PriorityLevelConfiguration"];
const WEBHOOKS: &[&str] = &["MutatingWebhookConfiguration", "ValidatingWebhookConfiguration"];

/// An apiVersion, its kinds, and the first release without them.
const REMOVED: &[(&str, &[&str], u32)] = &[
    (
        "extensions/v1beta1",
        &["Deployment", "DaemonSet", "ReplicaSet", "NetworkPolicy", "PodSecurityPolicy"],
        16,
    ),
    ("apps/v1beta1", &["Deployment", "StatefulSet", "ControllerRevision"], 16),
    ("apps/v1beta2", WORKLOADS, 16),
    ("extensions/v1beta1", &["Ingress"], 22),
    ("networking.k8s.io/v1beta1", &["Ingress", "IngressClass"], 22),
    ("rbac.authorization.k8s.io/v1beta1", RBAC, 22),
    ("scheduling.k8s.io/v1beta1", &["PriorityClass"], 22),
    ("storage.k8s.io/v1beta1", &["StorageClass", "CSIDriver", "CSINode", "VolumeAttachment"], 22),
    ("admissionregistration.k8s.io/v1beta1", WEBHOOKS, 22),
    ("apiextensions.k8s.io/v1beta1", &["CustomResourceDefinition"], 22),
    ("apiregistration.k8s.io/v1beta1", &["APIService"], 22),
    ("coordination.k8s.io/v1beta1", &["Lease"], 22),
    ("certificates.k8s.io/v1beta1", &["CertificateSigningRequest"], 22),
    ("batch/v2alpha1", &["CronJob"], 21),
    ("rbac.authorization.k8s.io/v1alpha1", RBAC, 23),
    ("scheduling.k8s.io/v1alpha1", &["PriorityClass"], 23),
    ("node.k8s.io/v1alpha1", &["RuntimeClass"], 24),
    ("batch/v1beta1", &["CronJob"], 25),
    ("policy/v1beta1", &["PodDisruptionBudget", "PodSecurityPolicy"], 25),
    ("discovery.k8s.io/v1beta1", &["EndpointSlice"], 25),
    ("events.k8s.io/v1beta1", &["Event"], 25),
    ("node.k8s.io/v1beta1", &["RuntimeClass"], 25),
    ("autoscaling/v2beta1", &["HorizontalPodAutoscaler"], 25),
    ("autoscaling/v2beta2", &["HorizontalPodAutoscaler"], 26),
    ("flowcontrol.apiserver.k8s.io/v1beta1", FLOW_CONTROL, 26),
    ("storage.k8s.io/v1beta1", &["CSIStorageCapacity"], 27),
    ("flowcontrol.apiserver.k8s.io/v1beta2", FLOW_CONTROL, 29),
    ("flowcontrol.apiserver.k8s.io/v1beta3", FLOW_CONTROL, 32),
];

/// How a kind that the known release does not serve relates to one that it does.
pub enum Unserved {
    /// Releases before this one served it.
    RemovedIn(Release),
    /// This later release brings it.
    AddedIn(Release),
    /// A cluster may have switched it on.
    Optional,
    /// The kind is built in, but was never in this apiVersion.
    WrongVersion,
    /// Its apiVersion has a kind of nearly its name.
    Misspelt(Kind<'static>),
}

impl Unserved {
    /// `None` for what may be a custom resource.
    pub fn of(kind: &Kind<'_>, release: Release) -> Option<Self> {
        let (api_version, name) = (kind.api_version(), &*kind.name);
        if let Some((.., minor)) =
            REMOVED.iter().find(|(version, names, _)| *version == api_version && names.contains(&name))
        {
            return Some(Self::RemovedIn(Release(*minor)));
        }
        let is_stable = !kind.version.contains("alpha") && !kind.version.contains("beta");
        if let Some(minor) = BuiltIn::of(kind).and_then(|known| known.since) {
            return Some(if is_stable { Self::AddedIn(Release(minor)) } else { Self::Optional });
        }
        // Only the alpha and beta versions of recent releases are on record.
        let namesakes = BuiltIn::named(name);
        let is_young =
            namesakes.iter().any(|known| known.since.is_some() && known.kind().group == kind.group);
        if is_young && !is_stable && release != Release::KNOWN {
            return Some(Self::Optional);
        }
        // A CustomResourceDefinition's group has a dot.
        let is_built_in_group = !kind.group.contains('.') || served().any(|known| known.group == kind.group);
        if is_built_in_group && namesakes.iter().any(|known| known.since.is_none()) {
            return Some(Self::WrongVersion);
        }
        let mut siblings =
            served().filter(|known| known.group == kind.group && known.version == kind.version);
        siblings.find(|known| is_slip(name, &known.name)).map(Self::Misspelt)
    }

    pub fn report(&self, kind: &Kind<'_>, release: Release, object: Value<'_>, report: &mut Report) {
        let root = Place::root(object);
        let (name, advice) = (&kind.name, advice(kind));
        let (rule, field, detail) = match self {
            Self::RemovedIn(removal) if release >= *removal => {
                (&API_VERSION, "apiVersion", format!("Kubernetes {removal} removed {name} from it{advice}"))
            }
            Self::RemovedIn(removal) => (
                &UNSTABLE_VERSION,
                "apiVersion",
                format!("Kubernetes {removal} removes {name} from it{advice}"),
            ),
            Self::AddedIn(arrival) if release >= *arrival => {
                let why = Unknown::Disabled(
                    format!("the fields of {name} are newer than Kubernetes {}", Release::KNOWN).into(),
                );
                report.unchecked(&UNSTABLE_VERSION, &root.field("apiVersion"), &why);
                return;
            }
            Self::AddedIn(arrival) => {
                (&UNSTABLE_VERSION, "apiVersion", format!("{name} comes to it with Kubernetes {arrival}"))
            }
            Self::Optional => {
                (&UNSTABLE_VERSION, "apiVersion", format!("only some clusters serve {name} in it{advice}"))
            }
            Self::WrongVersion => (&API_VERSION, "apiVersion", format!("it has no kind {name}{advice}")),
            Self::Misspelt(meant) => {
                (&API_VERSION, "kind", format!("there is no such kind; did you mean {}?", meant.name))
            }
        };
        report.add(rule, Reason::NotSupported, &root.field(field), detail);
    }
}

fn served() -> impl Iterator<Item = Kind<'static>> {
    BuiltIn::all().iter().filter(|known| known.since.is_none()).map(BuiltIn::kind)
}

/// Whether two names differ in their letter case, and by at most one slip of the finger.
fn is_slip(written: &str, known: &str) -> bool {
    written.len().abs_diff(known.len()) <= 1
        && strsim::osa_distance(&written.to_lowercase(), &known.to_lowercase()) <= 1
}

/// The end of a message that names the version to use: the newest, and of the same group if that has the kind.
fn advice(kind: &Kind<'_>) -> String {
    let namesakes = served().filter(|known| known.name == kind.name);
    match namesakes.max_by_key(|known| (known.group == kind.group, known.version.clone())) {
        Some(successor) => format!("; use {}", successor.api_version()),
        None if kind.name == "PodSecurityPolicy" => {
            "; label the Namespace for Pod Security instead".to_owned()
        }
        None => String::new(),
    }
}
