//! The status of a stored policy or exception.

use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::assessment::Assessment;
use crate::field::text::Printable;
use crate::json::Value;

const READY: &str = "Ready";
const MAX_MESSAGE_CHARS: usize = 2048;
const MAX_WARNINGS: usize = 32;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    pub(super) observed_generation: i64,
    pub(super) conditions: Vec<Condition>,
    /// `null` removes them.
    warnings: Option<Vec<String>>,
    /// As `spec.action` spells it.
    action: Option<String>,
}

impl Status {
    pub fn of(object: Value<'_>) -> Self {
        object.get("status").and_then(|status| serde_json::from_str(status.raw()).ok()).unwrap_or_default()
    }

    /// This status with what `assessment` says. The conditions of other writers stay.
    pub fn updated(&self, noun: &str, generation: i64, assessment: &Assessment) -> Self {
        let Assessment { problems, warnings, action } = assessment;
        let (status, reason) = match problems.first() {
            Some((gravest, _)) => ("False", format!("{gravest:?}")),
            None if warnings.is_empty() => ("True", "InForce".to_owned()),
            None => ("True", "InForceWithWarnings".to_owned()),
        };
        let remarks: Vec<&str> = assessment.remarks().collect();
        let unchanged = self.conditions.iter().find(|old| old.type_ == READY && old.status == status);
        let ready = Condition {
            type_: READY.to_owned(),
            status: status.to_owned(),
            reason,
            message: if remarks.is_empty() {
                format!("the {noun} is in force")
            } else {
                cut(&remarks.join("; "))
            },
            observed_generation: Some(generation),
            last_transition_time: unchanged
                .map_or(Time(Timestamp::now()), |old| old.last_transition_time.clone()),
        };
        let mut conditions = self.conditions.clone();
        match conditions.iter_mut().find(|old| old.type_ == READY) {
            Some(old) => *old = ready,
            None => conditions.push(ready),
        }
        let warnings = (!warnings.is_empty())
            .then(|| warnings.iter().take(MAX_WARNINGS).map(|text| cut(text)).collect());
        let action = action.map(|action| format!("{action:?}"));
        Self { observed_generation: generation, conditions, warnings, action }
    }
}

fn cut(text: &str) -> String {
    Printable::new(text, MAX_MESSAGE_CHARS).to_string()
}
