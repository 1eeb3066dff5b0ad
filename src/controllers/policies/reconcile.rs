//! The task that keeps the cluster in step with the policies in force.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use tokio::sync::{oneshot, watch};
use tokio::time::{Instant, sleep_until, timeout, timeout_at};

use super::assessment::{self, Assessment, Assessor, Problem};
use super::in_force::{InForce, Policies};
use super::registration::{self, Demand, Registration};
use super::statuses::Statuses;
use super::survey::Survey;
use crate::cluster::{Backoff, Cluster, Detail, Error, Event, Selection};
use crate::controllers::Context;
use crate::engine::Settings;
use crate::kinds::CRD;
use crate::lookups::Sources;
use crate::policy::Policy;

/// How often everything is looked at afresh. Nothing announces that a permission has been taken away.
const RESYNC: Duration = Duration::from_secs(30);

/// How long each step of a pass may wait for the API server.
const STEP_TIMEOUT: Duration = Duration::from_secs(5);

/// How long discovery may lag behind a change to a CRD.
const DISCOVERY_LAG: Duration = Duration::from_secs(1);

/// How long the first lists of indexes may hold up readiness. After that, lookups wait for them.
const WARM_UP_TIMEOUT: Duration = Duration::from_secs(10);

/// How long news of the registration may hold up readiness.
const REGISTRATION_TIMEOUT: Duration = Duration::from_secs(5);

/// When a CRD of each group last changed.
type ChangedGroups = BTreeMap<String, Instant>;

/// How a pass has ended.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Outcome {
    /// There is nothing to retry.
    Settled,
    /// Something is lacking, or has failed.
    Unsettled,
    /// Nothing was registered, as the registration has not been read yet, or has changed since.
    AwaitsRegistration,
}

/// Starts the task. It waits for `loaded`, as the registration must never be made from some of the policies.
pub fn start(
    cluster: &Cluster,
    context: &Context,
    in_force: Arc<InForce>,
    loaded: Option<oneshot::Receiver<()>>,
    may_have_policies: bool,
) {
    let (changes, changed_groups) = watch::channel(ChangedGroups::new());
    if may_have_policies {
        tokio::spawn(follow_crds(cluster.clone(), changes));
    }
    let mut reconciler = Reconciler {
        cluster: cluster.clone(),
        sources: context.sources.clone(),
        settings: context.engine.current().settings().clone(),
        policies: in_force.subscribe(),
        in_force,
        changed_groups,
        survey: Survey::default(),
        registration: context.registration.as_ref().map(|name| Registration::follow(cluster, name)),
        statuses: Statuses::default(),
        exception_statuses: Statuses::default(),
        next_expiry: None,
        logged: BTreeSet::new(),
    };
    let gate = context.readiness.gate("the first look at the cluster has not ended");
    let (sources, engine) = (context.sources.clone(), context.engine.subscribe());
    tokio::spawn(async move {
        if let Some(loaded) = loaded
            && loaded.await.is_err()
        {
            return;
        }
        let outcome = reconciler.pass_until_registered().await;
        let open_gate = async {
            let _ = timeout(WARM_UP_TIMEOUT, sources.warm_up(&engine)).await;
            gate.open();
        };
        tokio::join!(open_gate, reconciler.run(outcome));
    });
}

async fn follow_crds(cluster: Cluster, changes: watch::Sender<ChangedGroups>) {
    let on_event = |event: Event<'_>| {
        if let Event::Applied(crd) | Event::Deleted(crd) = event
            && let Some((_, group)) = crd.root().text_at(&["metadata", "name"]).split_once('.')
        {
            changes.send_modify(|groups| groups.extend([(group.to_owned(), Instant::now())]));
        }
    };
    cluster.watch(Selection { detail: Detail::Metadata, ..Selection::all(&CRD) }, on_event).await;
}

struct Reconciler {
    cluster: Cluster,
    sources: Arc<Sources>,
    settings: Settings,
    in_force: Arc<InForce>,
    policies: watch::Receiver<Policies>,
    changed_groups: watch::Receiver<ChangedGroups>,
    survey: Survey,
    registration: Option<Registration>,
    statuses: Statuses,
    exception_statuses: Statuses,
    /// When the status of an exception next changes by itself.
    next_expiry: Option<Instant>,
    /// The complaints of the last pass, each with the policy that it is about, or `""`.
    logged: BTreeSet<(String, String)>,
}

impl Reconciler {
    /// The API server does not send a policy's writes until they are registered, so readiness waits for this. On a
    /// new install, our own write of the `caBundle` often overtakes the first attempt.
    async fn pass_until_registered(&mut self) -> Outcome {
        let mut outcome = self.pass().await;
        let deadline = Instant::now() + REGISTRATION_TIMEOUT;
        while outcome == Outcome::AwaitsRegistration
            && Instant::now() < deadline
            && let Some(registration) = &mut self.registration
            && timeout_at(deadline, registration.changed()).await.is_ok()
        {
            outcome = self.pass().await;
        }
        outcome
    }

    async fn run(mut self, mut outcome: Outcome) {
        let mut backoff = Backoff::default();
        let mut resync = Instant::now() + RESYNC;
        let mut last_pass = Instant::now();
        loop {
            let is_lagging = self.invalidate_groups_changed_since(last_pass);
            let is_at_rest = outcome == Outcome::Settled && !is_lagging;
            let retry = if is_at_rest { resync } else { resync.min(Instant::now() + backoff.pause()) };
            let registration_changed = async {
                match &mut self.registration {
                    Some(registration) => registration.changed().await,
                    None => std::future::pending().await,
                }
            };
            tokio::select! {
                Ok(()) = self.policies.changed() => {}
                () = registration_changed => {}
                Ok(()) = self.changed_groups.changed() => backoff = Backoff::default(),
                () = sleep_until(self.next_expiry.map_or(retry, |expiry| expiry.min(retry))) => {}
            }
            if is_at_rest {
                backoff = Backoff::default();
            }
            if Instant::now() >= resync {
                resync = Instant::now() + RESYNC;
                self.survey.invalidate_all();
                self.statuses.resync();
                self.exception_statuses.resync();
                self.registration.iter_mut().for_each(Registration::resync);
            }
            self.invalidate_groups_changed_since(last_pass);
            last_pass = Instant::now();
            outcome = self.pass().await;
        }
    }

    /// Returns whether there is a group whose change a pass at that time may not have seen.
    fn invalidate_groups_changed_since(&mut self, pass: Instant) -> bool {
        let groups = self.changed_groups.borrow();
        let recent = groups.iter().filter(|(_, changed)| **changed + DISCOVERY_LAG > pass);
        let mut is_lagging = false;
        for (group, _) in recent {
            self.survey.invalidate_group(group);
            is_lagging = true;
        }
        is_lagging
    }

    async fn pass(&mut self) -> Outcome {
        let policies = self.policies.borrow_and_update().clone();
        self.next_expiry = None;
        self.look(&policies).await;
        let cluster = self.cluster.clone();
        let step = || cluster.until(Instant::now() + STEP_TIMEOUT);
        let demands: BTreeSet<Demand> =
            policies.in_force().flat_map(|policy| self.assessor().demands(policy)).collect();
        let registered = match &mut self.registration {
            Some(registration) => {
                registration.update(&step(), &demands, &self.survey.undiscovered_groups()).await
            }
            None => Ok(()),
        };
        if registered == Err(registration::Error::Pending) {
            return Outcome::AwaitsRegistration;
        }

        let assess = |policy: &Policy| self.assess(policy, &registered);
        let files: Vec<_> = policies.files.iter().map(|policy| (policy.name(), assess(policy))).collect();
        let stored: Vec<_> = (policies.stored.values())
            .map(|stored| match &stored.compiled {
                Some(policy) if stored.faults.is_empty() => (&**stored, assess(policy)),
                earlier => {
                    let action = earlier.as_ref().map(|policy| self.assessor().action(policy));
                    (&**stored, Assessment::of_faults(&stored.faults, action))
                }
            })
            .collect();
        let written = self.statuses.update(&step(), &stored).await;
        let (exceptions, written_too) = self.assess_exceptions(&policies).await;
        let written = written.and(written_too);

        let all = (files.iter().map(|(name, assessment)| (*name, assessment)))
            .chain(stored.iter().map(|(stored, assessment)| (&*stored.name, assessment)))
            .chain(exceptions.iter().map(|(name, assessment)| (*name, assessment)));
        let of_policies =
            all.flat_map(|(name, each)| each.remarks().map(move |why| (name.to_owned(), why.to_owned())));
        self.log(
            of_policies
                .chain(written.as_ref().err().map(|error| (String::new(), error.to_string())))
                .collect(),
        );
        let has_failed = written.is_err() || matches!(registered, Err(registration::Error::Cluster(_)));
        if self.survey.is_settled() && !has_failed { Outcome::Settled } else { Outcome::Unsettled }
    }

    /// Writes the status of the stored exceptions, and gives the assessments of all by name.
    async fn assess_exceptions<'p>(
        &mut self,
        policies: &'p Policies,
    ) -> (Vec<(&'p str, Assessment)>, Result<(), Error>) {
        let now = SystemTime::now();
        let time_left =
            policies.exceptions().filter_map(|exception| exception.expires?.duration_since(now).ok());
        self.next_expiry = time_left.min().map(|left| Instant::now() + left.min(RESYNC));

        let mut stored = Vec::new();
        for each in policies.stored_exceptions.values() {
            stored.push(match &each.compiled {
                Some(exception) if each.faults.is_empty() => {
                    (&**each, Assessment::of_exception(exception, now))
                }
                _ => (&**each, Assessment::of_faults(&each.faults, None)),
            });
        }
        let cluster = self.cluster.until(Instant::now() + STEP_TIMEOUT);
        let written = self.exception_statuses.update(&cluster, &stored).await;
        let files =
            policies.file_exceptions.iter().map(|each| (&*each.name, Assessment::of_exception(each, now)));
        (
            files.chain(stored.into_iter().map(|(each, assessment)| (&*each.name, assessment))).collect(),
            written,
        )
    }

    async fn look(&mut self, policies: &Policies) {
        let step = || self.cluster.until(Instant::now() + STEP_TIMEOUT);
        self.survey.look_at_kinds(&step(), policies.in_force().flat_map(assessment::kinds).collect()).await;
        self.in_force.set_routes(&self.survey.routes);
        let reads = policies.in_force().flat_map(|policy| self.assessor().reads(policy)).collect();
        self.survey.look_at_grants(&step(), reads).await;
    }

    fn assessor(&self) -> Assessor<'_> {
        Assessor {
            survey: &self.survey,
            secret_namespaces: self.sources.secret_namespaces(),
            settings: &self.settings,
        }
    }

    /// `registered` is how the last update of the registration ended.
    fn assess(&self, policy: &Policy, registered: &Result<(), registration::Error>) -> Assessment {
        let assessor = self.assessor();
        let mut assessment = assessor.assess(policy);
        if let Some(registration) = &self.registration {
            if let Err(error) = registered
                && !registration.meets(&assessor.demands(policy))
            {
                assessment.problems.insert((Problem::NotRegistered, error.to_string()));
            }
            assessment.warnings.extend(assessor.outage_warnings(policy, registration));
        }
        assessment
    }

    /// Logs what is new. A policy from a file has no status, so this is all that says what it lacks.
    fn log(&mut self, complaints: BTreeSet<(String, String)>) {
        for (policy, problem) in complaints.difference(&self.logged) {
            match policy.as_str() {
                "" => tracing::warn!(error = problem, "the status of the policies cannot be written"),
                _ => tracing::warn!(policy, problem, "a policy needs attention"),
            }
        }
        self.logged = complaints;
    }
}
