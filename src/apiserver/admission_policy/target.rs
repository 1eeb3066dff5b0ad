//! The resource that a write goes to.

use crate::engine::Kind;
use crate::json::Value;
use crate::kinds::{self, BuiltIn, Kinds, Schema};

/// The kinds that no policy judges, so that none can lock a cluster out.
const EXEMPT: [(&str, &str); 10] = [
    ("admissionregistration.k8s.io", "ValidatingAdmissionPolicy"),
    ("admissionregistration.k8s.io", "ValidatingAdmissionPolicyBinding"),
    ("admissionregistration.k8s.io", "MutatingAdmissionPolicy"),
    ("admissionregistration.k8s.io", "MutatingAdmissionPolicyBinding"),
    ("authentication.k8s.io", "SelfSubjectReview"),
    ("authentication.k8s.io", "TokenReview"),
    ("authorization.k8s.io", "LocalSubjectAccessReview"),
    ("authorization.k8s.io", "SelfSubjectAccessReview"),
    ("authorization.k8s.io", "SelfSubjectRulesReview"),
    ("authorization.k8s.io", "SubjectAccessReview"),
];

pub struct Target<'a> {
    /// Its plural. Without its CRD, those that it is likely to have.
    pub plurals: Vec<String>,
    /// The versions that it is served in.
    pub versions: Vec<String>,
    /// Absent if its CRD is not given.
    pub schema: Option<&'a Schema>,
    /// Whether an object is the same in every version, but for its `apiVersion`.
    pub converts_plainly: bool,
}

impl<'a> Target<'a> {
    /// There is none for a kind that is exempt, or that is not served in this version.
    pub fn of(kind: &Kind<'_>, kinds: &'a Kinds) -> Option<Self> {
        if EXEMPT.contains(&(&kind.group, &kind.name)) {
            return None;
        }
        if let Some(built_in) = BuiltIn::of(kind).filter(|built_in| built_in.since.is_none()) {
            let served = BuiltIn::named(&kind.name).iter().filter(|other| other.since.is_none());
            let of_group = served.map(BuiltIn::kind).filter(|other| other.group == kind.group);
            return Some(Self {
                plurals: vec![built_in.plural.to_owned()],
                versions: of_group.map(|other| other.version.into_owned()).collect(),
                schema: built_in.schema(),
                converts_plainly: false,
            });
        }
        let Some(custom) = kinds.custom(kind) else { return Self::without_definition(kind) };
        let definition = custom.definition().root();
        let versions = served_versions(definition);
        versions.iter().any(|version| *version == kind.version).then(|| Self {
            plurals: vec![custom.plural().to_owned()],
            versions,
            schema: custom.schema(&kind.version),
            converts_plainly: definition.text_at(&["spec", "conversion", "strategy"]) != "Webhook",
        })
    }

    fn without_definition(kind: &Kind<'_>) -> Option<Self> {
        let names = kinds::likely_definition_names(kind);
        let plurals: Vec<String> = names
            .iter()
            .filter_map(|name| name.split_once('.'))
            .map(|(plural, _)| plural.to_owned())
            .collect();
        (!plurals.is_empty()).then_some(Self {
            plurals,
            versions: Vec::new(),
            schema: None,
            converts_plainly: false,
        })
    }
}

fn served_versions(definition: Value<'_>) -> Vec<String> {
    let versions = definition.descend(&["spec", "versions"]).into_iter().flat_map(Value::items);
    let served = versions.filter(|version| version.get("served").and_then(Value::as_bool) == Some(true));
    served.map(|version| version.text_at(&["name"]).to_owned()).collect()
}
