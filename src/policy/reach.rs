//! Which writes the API server has to send for a policy, which it never can, and what a failed call leads to.

use super::matching::{Match, POD, Selector};
use crate::engine::Kind;
use crate::field::{Path, Reason, Violation};

/// `spec.failurePolicy`, from the strictest down.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum FailurePolicy {
    /// A write is refused if the webhook cannot be called.
    Fail,
    /// It is admitted unchecked.
    Ignore,
}

impl FailurePolicy {
    /// The name in a FieldPolicy, and in a webhook's registration.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Fail => "Fail",
            Self::Ignore => "Ignore",
        }
    }

    /// The failure policy with this name.
    pub fn parse(name: &str) -> Option<Self> {
        [Self::Fail, Self::Ignore].into_iter().find(|known| known.as_str() == name)
    }
}

impl Match {
    /// What the labels of a judged object of this kind satisfy.
    pub fn object_selector(&self, kind: &Kind<'_>) -> Selector {
        // The selector is for the labels of a workload's template, and says nothing of the workload's own.
        if self.pods && *kind != POD { Selector::default() } else { self.objects.clone() }
    }

    /// A warning for each kind of which the webhook is not sent the writes.
    pub fn unsent_kinds(&self) -> Vec<Violation> {
        let warning = |detail| Violation {
            field: Path::of_fields("spec.match.kinds"),
            reason: Reason::Invalid,
            value: None,
            detail,
        };
        self.kinds.iter().filter_map(why_unsent).map(warning).collect()
    }
}

/// Why a policy on this kind can do no good in a cluster, if that is so.
pub fn why_unsent(kind: &Kind<'_>) -> Option<String> {
    let name = &*kind.name;
    let subresource = match (&*kind.group, name) {
        (
            "admissionregistration.k8s.io",
            "ValidatingWebhookConfiguration"
            | "MutatingWebhookConfiguration"
            | "ValidatingAdmissionPolicy"
            | "ValidatingAdmissionPolicyBinding"
            | "MutatingAdmissionPolicy"
            | "MutatingAdmissionPolicyBinding",
        ) => {
            return Some(format!(
                "the API server sends no {name} to any webhook; only check and audit judge it"
            ));
        }
        ("", "ComponentStatus") => {
            return Some(format!("{name} is read-only, so there is no write to judge"));
        }
        ("", "Binding") => "pods/binding",
        ("", "PodAttachOptions") => "pods/attach",
        ("", "PodExecOptions") => "pods/exec",
        ("", "PodPortForwardOptions") => "pods/portforward",
        ("", "PodProxyOptions") => "pods/proxy",
        ("", "NodeProxyOptions") => "nodes/proxy",
        ("", "ServiceProxyOptions") => "services/proxy",
        ("policy", "Eviction") => "pods/eviction",
        ("authentication.k8s.io", "TokenRequest") => "serviceaccounts/token",
        ("autoscaling", "Scale") => "/scale",
        _ => return None,
    };
    Some(format!(
        "{name} is written to the subresource {subresource}, which is not registered for this policy"
    ))
}
