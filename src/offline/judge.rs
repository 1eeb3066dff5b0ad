//! The verdict on each manifest of `check`.

use futures_util::{StreamExt, stream};
use rayon::prelude::*;

use super::connection::{self, CONCURRENCY, Connection};
use super::pairing::Pairing;
use super::registration::Registration;
use crate::apiserver::{Server, Submission, Write, is_recreated};
use crate::engine::{Engine, Facts, Inventory, MAX_DEPTH, Request, User, Verdict, builtin};
use crate::field::Path;
use crate::json::{Document, Nulls, Value};
use crate::kinds::Scopes;
use crate::lookups::Sources;
use crate::manifest::{Object, Problem};
use crate::report::{Judged, Skipped};

/// What a change to the files asks of the cluster.
#[derive(Clone, Copy)]
pub enum Change<'a> {
    /// A manifest is created, or updates its old object.
    Apply(&'a Object),
    /// A manifest's object is deleted, or an old one that has no manifest any more.
    Delete(&'a Object),
}

/// What became of one change.
pub enum Outcome {
    Judged(Box<Judged>),
    /// The manifest is as its old object, and only changes are asked for.
    Unchanged,
    /// The API server would not call the webhook.
    LeftOut(Skipped),
    Failed(Problem),
}

/// What is the same for every manifest.
pub struct Judge<'a> {
    pub engine: &'a Engine,
    pub server: Option<&'a Server>,
    pub scopes: Scopes<'a>,
    pub user: User<'a>,
    /// Without one, the old objects are those of the cluster, if there is a cluster.
    pub pairing: Option<Pairing<'a>>,
    pub registration: Option<&'a Registration>,
    pub is_changed_only: bool,
}

impl Judge<'_> {
    pub fn has_rules(&self, object: &Object) -> bool {
        self.engine.knows(&object.kind())
            || object.is_manifest() && self.server.is_some_and(|server| server.judges(object.root()))
    }

    /// The outcome of each change, in order.
    pub fn all(
        &self,
        changes: &[Change<'_>],
        inventory: Inventory,
        connection: Option<&Connection<'_>>,
    ) -> Vec<Outcome> {
        let Some(connection) = connection else {
            return changes.par_iter().map(|change| self.without_cluster(*change, &inventory)).collect();
        };
        let sources = connection.sources(Some(inventory));
        let outcomes = stream::iter(changes).map(|change| self.with_cluster(*change, &sources, connection));
        connection.runtime.block_on(outcomes.buffered(CONCURRENCY).collect())
    }

    fn without_cluster(&self, change: Change<'_>, inventory: &Inventory) -> Outcome {
        let (manifest, old) = (change.object(), self.paired(change));
        if self.is_left_unchanged(manifest, old) {
            return Outcome::Unchanged;
        }
        let old = self.unless_recreated(manifest, old);
        if !self.needs_defaults(manifest, old.is_some()) {
            let request =
                Request::write(manifest.root(), old, self.scopes.identity(manifest.root()).namespace);
            return outcome(manifest, &request, &self.server_verdict(change, old, &request));
        }
        let submission = Submission::new(self.scopes, manifest.root(), old);
        let verdict = self.engine.judge_offline(&self.request(change, &submission), &Facts::new(inventory));
        self.merged(change, old, &submission, verdict)
    }

    async fn with_cluster(
        &self,
        change: Change<'_>,
        sources: &Sources,
        connection: &Connection<'_>,
    ) -> Outcome {
        let manifest = change.object();
        let live = match self.pairing {
            Some(_) => Ok(None),
            None => connection.live_object(&manifest.kind(), self.scopes.identity(manifest.root())).await,
        };
        let old = match &live {
            Ok(live) => self.paired(change).or(live.as_ref().map(Document::root)),
            Err(error) => return Outcome::Failed(manifest.problem(&Path::default(), error.to_string())),
        };
        if self.is_left_unchanged(manifest, old) {
            return Outcome::Unchanged;
        }
        let old = self.unless_recreated(manifest, old);
        let submission = match (change, old) {
            (Change::Delete(_), Some(stored)) => Submission::of_stored(stored),
            _ => Submission::new(self.scopes, manifest.root(), old),
        };
        let request = self.request(change, &submission);
        let verdict = match connection::verdict(sources, self.engine, self.registration, &request).await {
            Ok(Some(verdict)) => verdict,
            // The API server's own checks hold in every namespace.
            Ok(None) if self.server.is_some() => Verdict::default(),
            Ok(None) => return Outcome::LeftOut(Skipped::object(manifest)),
            Err(error) => return Outcome::Failed(manifest.problem(&Path::default(), error.to_string())),
        };
        self.merged(change, old, &submission, verdict)
    }

    fn paired(&self, change: Change<'_>) -> Option<Value<'_>> {
        let Change::Apply(manifest) = change else { return None };
        Some(self.pairing.as_ref()?.old(manifest)?.object.root())
    }

    fn is_left_unchanged(&self, manifest: &Object, old: Option<Value<'_>>) -> bool {
        let (true, Some(old)) = (self.is_changed_only, old) else { return false };
        if manifest.root().same_as(old, Nulls::Present) {
            return true;
        }
        // They may differ only in what kubectl or the API server fills in.
        let submission = Submission::new(self.scopes, manifest.root(), Some(old));
        let request = submission.request();
        request.old.is_some_and(|old| request.object.same_as(old, Nulls::Absent))
    }

    /// The old object, unless the API server would find it gone.
    fn unless_recreated<'a>(&self, manifest: &Object, old: Option<Value<'a>>) -> Option<Value<'a>> {
        if self.server.is_some() && is_recreated(manifest.root()) { None } else { old }
    }

    /// Finding an object's defaults costs more than the rules about built-in kinds do, and they seldom need them.
    fn needs_defaults(&self, manifest: &Object, is_update: bool) -> bool {
        let kind = manifest.kind();
        self.engine.knows(&kind) || self.server.is_none_or(|server| server.reads_defaults(&kind, is_update))
    }

    fn request<'a>(&'a self, change: Change<'_>, submission: &'a Submission<'_>) -> Request<'a> {
        let request = Request { user: self.user, ..submission.request() };
        match change {
            Change::Apply(_) => request,
            Change::Delete(_) => request.into_deletion(),
        }
    }

    /// The API server's verdict, if it is asked for.
    fn server_verdict(
        &self,
        change: Change<'_>,
        old_manifest: Option<Value<'_>>,
        request: &Request<'_>,
    ) -> Verdict {
        match (self.server, change) {
            (Some(server), Change::Apply(manifest)) if manifest.is_manifest() => {
                let write =
                    Write { request, manifest: manifest.root(), old_manifest, kinds: self.scopes.kinds };
                self.engine.settings().unexcused_verdict(server.check(&write))
            }
            _ => Verdict::default(),
        }
    }

    /// The outcome of the API server's verdict and then the engine's.
    fn merged(
        &self,
        change: Change<'_>,
        old: Option<Value<'_>>,
        submission: &Submission<'_>,
        of_engine: Verdict,
    ) -> Outcome {
        let request = self.request(change, submission);
        let mut verdict = self.server_verdict(change, old, &request);
        verdict.merge(of_engine);
        outcome(change.object(), &request, &submission.in_terms_of_manifest(verdict))
    }
}

impl<'a> Change<'a> {
    pub fn object(self) -> &'a Object {
        let (Self::Apply(object) | Self::Delete(object)) = self;
        object
    }
}

/// An object that is too deep to read is bad input, and has no verdict.
fn outcome(manifest: &Object, request: &Request<'_>, verdict: &Verdict) -> Outcome {
    if let Some(cause) = verdict.causes.first()
        && cause.rule.id == builtin::LIMIT.id
        && request.object.nests_deeper_than(MAX_DEPTH)
    {
        return Outcome::Failed(manifest.problem(&Path::default(), &cause.violation.detail));
    }
    Outcome::Judged(Box::new(Judged::new(request, verdict, Some(manifest))))
}
