//! What the API server and its default plugins fill in before a policy sees an object.

use k8s_openapi::jiff::Timestamp;

use crate::apiserver::submission::{Submission, is_from_cluster};
use crate::engine::Kind;
use crate::json::{Document, Draft, Nulls, Value};
use crate::kinds::{BuiltIn, Kinds, Scopes};

const UID: &str = "00000000-0000-4000-8000-000000000000";

/// Follows a `generateName`, which is cut to leave room for it in 63 characters.
const NAME_SUFFIX: &str = "xxxxx";
const MAX_GENERATED_PREFIX: usize = 58;

/// The built-in groups, and the kinds of other groups, whose objects count their generations.
const GROUPS_WITH_GENERATIONS: [&str; 7] = [
    "admissionregistration.k8s.io",
    "apiextensions.k8s.io",
    "apps",
    "batch",
    "discovery.k8s.io",
    "flowcontrol.apiserver.k8s.io",
    "policy",
];
const KINDS_WITH_GENERATIONS: [&str; 8] = [
    "DeviceClass",
    "Ingress",
    "IngressClass",
    "NetworkPolicy",
    "Pod",
    "PodTemplate",
    "PriorityClass",
    "ReplicationController",
];

/// The taints that every Pod tolerates for five minutes, unless it says otherwise.
const NODE_TAINTS: [&str; 2] = ["node.kubernetes.io/not-ready", "node.kubernetes.io/unreachable"];
const TOLERATION_SECONDS: i64 = 300;

pub struct StandIns {
    /// A policy has no clock but `creationTimestamp`, so that is the time of the check.
    now: String,
}

impl StandIns {
    pub fn new(now: Timestamp) -> Self {
        Self { now: now.strftime("%Y-%m-%dT%H:%M:%SZ").to_string() }
    }

    /// An object that exists, from its manifest.
    pub fn stored(&self, manifest: Value<'_>, namespace: &str, kinds: &Kinds) -> Option<Document> {
        let unchanged =
            Submission::new(Scopes { kinds, default_namespace: namespace }, manifest, Some(manifest));
        self.old(unchanged.request().old?).to_document().ok()
    }

    /// The old object of an update, which has its defaults. One from a cluster lacks nothing.
    pub fn old<'a>(&'a self, object: Value<'a>) -> Draft<'a> {
        if is_from_cluster(object) {
            return object.into();
        }
        let mut stored = self.created(object);
        stored.set_at(&["metadata", "resourceVersion"], "1");
        for name in ["uid", "creationTimestamp", "generation"] {
            if let Some(written) = object.descend(&["metadata", name]) {
                stored.set_at(&["metadata", name], written);
            }
        }
        stored
    }

    /// The object of a create, which has its defaults.
    pub fn created<'a>(&'a self, object: Value<'a>) -> Draft<'a> {
        let mut created = Draft::from(object);
        created.set_at(&["metadata", "uid"], UID);
        created.set_at(&["metadata", "creationTimestamp"], self.now.as_str());
        if object.text_at(&["metadata", "name"]).is_empty() {
            let prefix = object.text_at(&["metadata", "generateName"]);
            let prefix = &prefix[..prefix.floor_char_boundary(MAX_GENERATED_PREFIX)];
            created.set_at(&["metadata", "name"], format!("{prefix}{NAME_SUFFIX}"));
        }
        if has_generations(&Kind::of(object)) {
            created.set_at(&["metadata", "generation"], 1);
        }
        run_plugins(&mut created, object);
        created
    }
}

/// The object of an update, which has its defaults and keeps what the server gave the `old` one.
pub fn updated<'a>(object: Value<'a>, written_old: Value<'_>, old: Value<'a>) -> Draft<'a> {
    let mut updated = Draft::from(object);
    for name in ["uid", "creationTimestamp", "resourceVersion", "deletionTimestamp"] {
        if let Some(kept) = old.descend(&["metadata", name]) {
            updated.set_at(&["metadata", name], kept);
        }
    }
    if let Some(generation) = old.descend(&["metadata", "generation"]).and_then(Value::as_integer::<i64>) {
        let step = i64::from(differ_in_spec(object, written_old) || differ_in_spec(written_old, object));
        updated.set_at(&["metadata", "generation"], generation.saturating_add(step));
    }
    run_plugins(&mut updated, object);
    updated
}

fn differ_in_spec(a: Value<'_>, b: Value<'_>) -> bool {
    let mut desired =
        a.members().filter(|member| !matches!(member.key(), "apiVersion" | "metadata" | "status"));
    desired.any(|member| !b.get(member.key()).is_some_and(|other| member.same_as(other, Nulls::Absent)))
}

fn has_generations(kind: &Kind<'_>) -> bool {
    let is_listed =
        GROUPS_WITH_GENERATIONS.contains(&&*kind.group) || KINDS_WITH_GENERATIONS.contains(&&*kind.name);
    BuiltIn::of(kind).is_none() || is_listed && kind.name != "ControllerRevision"
}

fn run_plugins<'a>(draft: &mut Draft<'a>, object: Value<'a>) {
    if Kind::of(object) != Kind::new("", "v1", "Pod") {
        return;
    }
    let (Some(spec), Some(written)) = (draft.get_mut("spec"), object.get("spec")) else { return };
    spec.set_default("serviceAccountName", "default");
    spec.set_default("serviceAccount", spec.text_at(&["serviceAccountName"]).to_owned());
    spec.set_default("priority", 0);
    spec.set_default("preemptionPolicy", "PreemptLowerPriority");

    let written = written.get("tolerations").into_iter().flat_map(Value::items);
    let mut tolerations: Vec<Draft<'a>> = written.clone().map(Draft::from).collect();
    for taint in NODE_TAINTS {
        if !written.clone().any(|toleration| tolerates(toleration, taint)) {
            tolerations.push(Draft::object([
                ("key", taint.into()),
                ("operator", "Exists".into()),
                ("effect", "NoExecute".into()),
                ("tolerationSeconds", TOLERATION_SECONDS.into()),
            ]));
        }
    }
    spec.set("tolerations", Draft::List(tolerations));
}

fn tolerates(toleration: Value<'_>, taint: &str) -> bool {
    ["", taint].contains(&toleration.text_at(&["key"]))
        && matches!(toleration.text_at(&["effect"]), "" | "NoExecute")
}
