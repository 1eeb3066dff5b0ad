//! The status of the stored policies.
//!
//! Every replica writes it, and none has a say over another: a status that is up to date with the `spec` is
//! replaced only by a replica that has news of its own.

use std::collections::HashMap;

use futures_util::future::join_all;
use k8s_openapi::apimachinery::pkg::apis::meta::v1::{Condition, Time};
use k8s_openapi::jiff::Timestamp;
use kube::api::Patch;
use serde::{Deserialize, Serialize};
use serde_json::json;

use super::assessment::Assessment;
use super::field_manager::patch_params;
use super::stored::Stored;
use crate::cluster::{Cluster, Error};
use crate::field::text::Printable;
use crate::json::Value;
use crate::policy;

const READY: &str = "Ready";
const MAX_MESSAGE_CHARS: usize = 2048;
const MAX_WARNINGS: usize = 32;

/// Each write brings another pass, so a long queue of them does not hold up a new policy.
const MAX_WRITES_A_PASS: usize = 16;

#[derive(Clone, Debug, Default, PartialEq, Deserialize, Serialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Status {
    observed_generation: i64,
    conditions: Vec<Condition>,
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
    fn updated(&self, generation: i64, assessment: &Assessment) -> Self {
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
                "the policy is in force".to_owned()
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

/// What this replica last had to say of a policy.
struct Said {
    assessment: Assessment,
    /// The resourceVersion that it said this of.
    about: String,
}

#[derive(Default)]
pub struct Statuses {
    /// By uid.
    said: HashMap<String, Said>,
}

impl Statuses {
    /// The next update corrects every status, even if nothing has changed.
    pub fn resync(&mut self) {
        self.said.clear();
    }

    pub async fn update(
        &mut self,
        cluster: &Cluster,
        assessed: &[(&Stored, Assessment)],
    ) -> Result<(), Error> {
        let due = self.due(assessed);
        let writes =
            due.iter().take(MAX_WRITES_A_PASS).map(|(stored, _, status)| write(cluster, stored, status));
        let mut outcome = Ok(());
        for ((stored, assessment, _), result) in due.iter().zip(join_all(writes).await) {
            match result {
                Ok(()) => self.note(stored, assessment),
                Err(error) if error.is_overtaken() => {}
                Err(error) => outcome = Err(error),
            }
        }
        outcome
    }

    fn due<'a>(
        &mut self,
        assessed: &'a [(&'a Stored, Assessment)],
    ) -> Vec<(&'a Stored, &'a Assessment, Status)> {
        let mut said_before = std::mem::take(&mut self.said);
        let mut due = Vec::new();
        for (stored, assessment) in assessed {
            let status = stored.status.updated(stored.generation, assessment);
            let is_outdated = stored.status.observed_generation != stored.generation;
            let is_repetition = |said: &Said| {
                said.assessment == *assessment && (!is_outdated || said.about == stored.resource_version)
            };
            match said_before.remove(&stored.uid).filter(is_repetition) {
                Some(said) => drop(self.said.insert(stored.uid.clone(), said)),
                None if status == stored.status => self.note(stored, assessment),
                None => due.push((*stored, assessment, status)),
            }
        }
        due
    }

    fn note(&mut self, stored: &Stored, assessment: &Assessment) {
        let said = Said { assessment: assessment.clone(), about: stored.resource_version.clone() };
        self.said.insert(stored.uid.clone(), said);
    }
}

async fn write(cluster: &Cluster, stored: &Stored, status: &Status) -> Result<(), Error> {
    let patch =
        Patch::Merge(json!({"metadata": {"resourceVersion": stored.resource_version}, "status": status}));
    let policies =
        kube::core::Request::new(format!("/apis/{}/{}", policy::KIND.api_version(), policy::PLURAL));
    let request = policies.patch_subresource("status", &stored.name, &patch_params(), &patch);
    let send = async { cluster.client().request_text(request.map_err(kube::Error::BuildRequest)?).await };
    cluster.call("patch", format!("{}.{}/status", policy::PLURAL, policy::KIND.group), send).await.map(drop)
}

#[cfg(test)]
mod tests {
    use super::super::assessment::Problem;
    use super::*;

    fn lacking(problems: &[(Problem, &str)]) -> Assessment {
        let problems = problems.iter().map(|(problem, why)| (*problem, (*why).to_owned())).collect();
        Assessment { problems, ..Assessment::default() }
    }

    fn stored(generation: i64, version: &str, status: &Status) -> Stored {
        let (name, uid, resource_version) = ("p".to_owned(), "1".to_owned(), version.to_owned());
        Stored {
            name,
            uid,
            generation,
            resource_version,
            policy: None,
            faults: Vec::new(),
            status: status.clone(),
        }
    }

    #[test]
    fn the_gravest_problem_is_the_reason_and_the_message_has_all() {
        let assessment = lacking(&[(Problem::PermissionMissing, "b\n"), (Problem::KindNotInstalled, "a")]);
        let status = Status::default().updated(3, &assessment);
        let ready = &status.conditions[0];
        assert_eq!([&ready.status, &ready.reason, &ready.message], ["False", "KindNotInstalled", r"a; b\n"]);
        assert_eq!((status.observed_generation, ready.observed_generation), (3, Some(3)));
        assert_eq!(status.updated(3, &assessment), status);
    }

    #[test]
    fn a_replica_does_not_answer_another_that_disagrees() {
        let (ours, theirs) = (lacking(&[]), lacking(&[(Problem::PermissionMissing, "x")]));
        let mut statuses = Statuses::default();
        let is_due = |statuses: &mut Statuses, stored: Stored, assessment: &Assessment| {
            !statuses.due(&[(&stored, assessment.clone())]).is_empty()
        };
        let (our_status, their_status) =
            (Status::default().updated(1, &ours), Status::default().updated(1, &theirs));

        assert!(is_due(&mut statuses, stored(1, "10", &Status::default()), &ours));
        assert!(!is_due(&mut statuses, stored(1, "11", &our_status), &ours));
        assert!(!is_due(&mut statuses, stored(1, "12", &their_status), &ours));
        statuses.resync();
        assert!(is_due(&mut statuses, stored(1, "12", &their_status), &ours));
        assert!(!is_due(&mut statuses, stored(1, "13", &our_status), &ours));
        assert!(is_due(&mut statuses, stored(2, "14", &our_status), &ours));
    }
}
