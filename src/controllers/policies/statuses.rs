//! Writing the status of the stored policies and exceptions.
//!
//! Every replica writes it, and none has a say over another: a status that is up to date with the `spec` is
//! replaced only by a replica that has news of its own.

use std::collections::HashMap;

use futures_util::future::join_all;
use kube::api::Patch;
use serde_json::json;

use super::assessment::Assessment;
use super::field_manager::patch_params;
use super::status::Status;
use super::stored::{Storable, Stored};
use crate::cluster::{Cluster, Error};

/// Each write brings another pass, so a long queue of them does not hold up a new policy.
const MAX_WRITES_A_PASS: usize = 16;

/// What this replica last had to say of an object.
struct Reported {
    assessment: Assessment,
    /// The resourceVersion that it said this of.
    about: String,
}

#[derive(Default)]
pub struct Statuses {
    /// By uid.
    reported: HashMap<String, Reported>,
}

impl Statuses {
    /// The next update corrects every status, even if nothing has changed.
    pub fn resync(&mut self) {
        self.reported.clear();
    }

    pub async fn update<T: Storable>(
        &mut self,
        cluster: &Cluster,
        assessed: &[(&Stored<T>, Assessment)],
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

    fn due<'a, T: Storable>(
        &mut self,
        assessed: &'a [(&'a Stored<T>, Assessment)],
    ) -> Vec<(&'a Stored<T>, &'a Assessment, Status)> {
        let mut reported_before = std::mem::take(&mut self.reported);
        let mut due = Vec::new();
        for (stored, assessment) in assessed {
            let status = stored.status.updated(T::NOUN, stored.generation, assessment);
            let is_outdated = stored.status.observed_generation != stored.generation;
            let is_repetition = |reported: &Reported| {
                reported.assessment == *assessment
                    && (!is_outdated || reported.about == stored.resource_version)
            };
            match reported_before.remove(&stored.uid).filter(is_repetition) {
                Some(reported) => {
                    self.reported.insert(stored.uid.clone(), reported);
                }
                None if status == stored.status => self.note(stored, assessment),
                None => due.push((*stored, assessment, status)),
            }
        }
        due
    }

    fn note<T>(&mut self, stored: &Stored<T>, assessment: &Assessment) {
        let reported = Reported { assessment: assessment.clone(), about: stored.resource_version.clone() };
        self.reported.insert(stored.uid.clone(), reported);
    }
}

async fn write<T: Storable>(cluster: &Cluster, stored: &Stored<T>, status: &Status) -> Result<(), Error> {
    let patch =
        Patch::Merge(json!({"metadata": {"resourceVersion": stored.resource_version}, "status": status}));
    let policies = kube::core::Request::new(format!("/apis/{}/{}", T::KIND.api_version(), T::PLURAL));
    let request = policies.patch_subresource("status", &stored.name, &patch_params(), &patch);
    let send = async { cluster.client().request_text(request.map_err(kube::Error::BuildRequest)?).await };
    cluster.call("patch", format!("{}.{}/status", T::PLURAL, T::KIND.group), send).await.map(drop)
}

#[cfg(test)]
mod tests {
    use super::super::assessment::Problem;
    use super::*;
    use crate::policy::Policy;

    fn lacking(problems: &[(Problem, &str)]) -> Assessment {
        let problems = problems.iter().map(|(problem, why)| (*problem, (*why).to_owned())).collect();
        Assessment { problems, ..Assessment::default() }
    }

    fn stored(generation: i64, version: &str, status: &Status) -> Stored<Policy> {
        let (name, uid, resource_version) = ("p".to_owned(), "1".to_owned(), version.to_owned());
        Stored {
            name,
            uid,
            generation,
            resource_version,
            compiled: None,
            faults: Vec::new(),
            status: status.clone(),
        }
    }

    #[test]
    fn the_gravest_problem_is_the_reason_and_the_message_has_all() {
        let assessment = lacking(&[(Problem::PermissionMissing, "b\n"), (Problem::KindNotInstalled, "a")]);
        let status = Status::default().updated("policy", 3, &assessment);
        let ready = &status.conditions[0];
        assert_eq!([&ready.status, &ready.reason, &ready.message], ["False", "KindNotInstalled", r"a; b\n"]);
        assert_eq!((status.observed_generation, ready.observed_generation), (3, Some(3)));
        assert_eq!(status.updated("policy", 3, &assessment), status);
    }

    #[test]
    fn a_replica_does_not_answer_another_that_disagrees() {
        let (ours, theirs) = (lacking(&[]), lacking(&[(Problem::PermissionMissing, "x")]));
        let mut statuses = Statuses::default();
        let is_due = |statuses: &mut Statuses, stored: Stored<Policy>, assessment: &Assessment| {
            !statuses.due(&[(&stored, assessment.clone())]).is_empty()
        };
        let (our_status, their_status) =
            (Status::default().updated("policy", 1, &ours), Status::default().updated("policy", 1, &theirs));

        assert!(is_due(&mut statuses, stored(1, "10", &Status::default()), &ours));
        assert!(!is_due(&mut statuses, stored(1, "11", &our_status), &ours));
        assert!(!is_due(&mut statuses, stored(1, "12", &their_status), &ours));
        statuses.resync();
        assert!(is_due(&mut statuses, stored(1, "12", &their_status), &ours));
        assert!(!is_due(&mut statuses, stored(1, "13", &our_status), &ours));
        assert!(is_due(&mut statuses, stored(2, "14", &our_status), &ours));
    }
}
