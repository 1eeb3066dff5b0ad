//! Reading a ValidatingAdmissionPolicyBinding.

use super::faults::{Faults, text};
use super::matching::{MatchResources, read_selector};
use crate::engine::reader::Place;
use crate::engine::{Action, Kind};
use crate::policy::Selector;

pub const BINDING: Kind<'static> =
    Kind::new("admissionregistration.k8s.io", "v1", "ValidatingAdmissionPolicyBinding");

pub struct Binding {
    pub policy_name: String,
    pub resources: MatchResources,
    pub param_ref: Option<ParamRef>,
    /// The strongest of its `validationActions`.
    pub action: Action,
}

pub struct ParamRef {
    /// Empty if `selector` finds the params.
    pub name: String,
    pub selector: Selector,
    /// Empty for that of the judged object.
    pub namespace: String,
    /// Whether `parameterNotFoundAction` is `Deny`.
    pub is_required: bool,
}

impl Binding {
    pub fn read(spec: &Place<'_>, faults: &mut Faults<'_>) -> Self {
        Self {
            policy_name: faults.text(&spec.field("policyName")).to_owned(),
            resources: MatchResources::read(&spec.field("matchResources"), faults),
            param_ref: ParamRef::read(&spec.field("paramRef"), faults),
            action: read_action(&spec.field("validationActions"), faults),
        }
    }
}

fn read_action(at: &Place<'_>, faults: &mut Faults<'_>) -> Action {
    let actions = faults.texts(at);
    let has = |wanted: &str| actions.iter().any(|action| action == wanted);
    match (has("Deny"), has("Warn")) {
        (true, true) => {
            faults.add(at, "may not have both Deny and Warn");
            Action::Deny
        }
        (true, false) => Action::Deny,
        (false, true) => Action::Warn,
        (false, false) => Action::Audit,
    }
}

impl ParamRef {
    fn read(at: &Place<'_>, faults: &mut Faults<'_>) -> Option<Self> {
        at.value()?;
        let (name, selector) = (text(&at.field("name")), at.field("selector"));
        if name.is_empty() == selector.value().is_none() {
            faults.add(at, "must have either a name or a selector");
        }
        let when_missing = at.field("parameterNotFoundAction");
        if when_missing.value().is_none() {
            faults.add(&when_missing, "is required");
        }
        Some(Self {
            name: name.to_owned(),
            selector: read_selector(&selector, faults),
            namespace: text(&at.field("namespace")).to_owned(),
            is_required: faults.choice(&when_missing, &["Allow", "Deny"]) == "Deny",
        })
    }
}
