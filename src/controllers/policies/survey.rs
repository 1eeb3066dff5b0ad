//! What the cluster says about the kinds that policies name, and about our right to read them.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::sync::Arc;

use futures_util::{StreamExt, stream};
use k8s_openapi::api::authorization::v1::{
    ResourceAttributes, SelfSubjectAccessReview, SelfSubjectAccessReviewSpec,
};
use kube::api::{Api, PostParams};

use crate::cluster::{Cluster, Error, Resource};
use crate::engine::{Kind, ScaleRoute};
use crate::json::Document;
use crate::kinds::{self, CRD, Kinds};

const CONCURRENT_QUESTIONS: usize = 8;

/// A kind that the cluster serves.
pub struct Installed {
    pub resource: Arc<Resource>,
    pub definition: Definition,
}

/// The CRD of a kind.
pub enum Definition {
    Known(Arc<Document>),
    /// The kind is built in, or served by an aggregated API server.
    Absent,
    Forbidden,
}

/// A permission. It displays as `get deployments.apps`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Read {
    pub resource: Arc<Resource>,
    pub verb: &'static str,
    /// `None` stands for all.
    pub namespace: Option<String>,
    /// So it does here.
    pub name: Option<String>,
}

impl fmt::Display for Read {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.verb, self.resource)?;
        self.name.iter().try_for_each(|name| write!(f, " named {name}"))?;
        self.namespace.iter().try_for_each(|namespace| write!(f, " in namespace {namespace}"))
    }
}

/// The last answer to each of some questions. A failure never replaces an answer, so an outage changes nothing.
pub struct Answers<Q, A> {
    known: BTreeMap<Q, Result<A, Error>>,
    /// The questions that need not be asked again yet.
    settled: BTreeSet<Q>,
}

impl<Q, A> Default for Answers<Q, A> {
    fn default() -> Self {
        Self { known: BTreeMap::new(), settled: BTreeSet::new() }
    }
}

impl<Q: Ord + Clone, A> Answers<Q, A> {
    /// The answer, if the question was among the last that were asked.
    pub fn get(&self, question: &Q) -> Option<&Result<A, Error>> {
        self.known.get(question)
    }

    /// Asks those `questions` that are not settled, and forgets all others. A final answer settles its question.
    async fn ask<F: Future<Output = Result<A, Error>>>(
        &mut self,
        questions: BTreeSet<Q>,
        ask: impl Fn(Q) -> F,
        is_final: fn(&A) -> bool,
    ) {
        self.known.retain(|question, _| questions.contains(question));
        self.settled.retain(|question| questions.contains(question));
        let asks: Vec<_> = questions
            .difference(&self.settled)
            .map(|question| {
                let (question, answer) = (question.clone(), ask(question.clone()));
                async { (question, answer.await) }
            })
            .collect();
        let mut answers = stream::iter(asks).buffer_unordered(CONCURRENT_QUESTIONS);
        while let Some((question, answer)) = answers.next().await {
            if answer.as_ref().is_ok_and(is_final) {
                self.settled.insert(question.clone());
            }
            if answer.is_ok() || !matches!(self.known.get(&question), Some(Ok(_))) {
                self.known.insert(question, answer);
            }
        }
    }

    fn are_settled(&self) -> bool {
        self.settled.len() == self.known.len()
    }
}

#[derive(Default)]
pub struct Survey {
    /// `None` is a kind that is not installed.
    pub kinds: Answers<Kind<'static>, Option<Installed>>,
    pub grants: Answers<Read, bool>,
    pub schemas: Kinds,
    pub routes: Vec<ScaleRoute>,
}

impl Survey {
    pub async fn look_at_kinds(&mut self, cluster: &Cluster, kinds: BTreeSet<Kind<'static>>) {
        self.kinds.ask(kinds, |kind| look_at(cluster, kind), Option::is_some).await;
        self.schemas = Kinds::default();
        for installed in self.kinds.known.values().flatten().flatten() {
            if let Definition::Known(crd) = &installed.definition {
                self.schemas.insert(crd.clone());
            }
        }
        self.routes = self.schemas.scale_routes();
    }

    pub async fn look_at_grants(&mut self, cluster: &Cluster, reads: BTreeSet<Read>) {
        self.grants.ask(reads, |read| is_granted(cluster, read), |is_granted| *is_granted).await;
    }

    pub fn installed(&self, kind: &Kind<'static>) -> Option<&Installed> {
        self.kinds.get(kind)?.as_ref().ok()?.as_ref()
    }

    /// The groups in which it is not known how some kind is served.
    pub fn undiscovered_groups(&self) -> BTreeSet<&str> {
        let kinds = self.kinds.known.iter().filter(|(_, answer)| answer.is_err()).map(|(kind, _)| kind);
        let grants = self.grants.known.iter().filter(|(_, answer)| answer.is_err());
        kinds.chain(grants.map(|(read, _)| &read.resource.kind)).map(|kind| &*kind.group).collect()
    }

    /// Whether every kind is installed, and every permission granted.
    pub fn is_settled(&self) -> bool {
        self.kinds.are_settled() && self.grants.are_settled()
    }

    /// The kinds of this group are looked at again next time.
    pub fn invalidate_group(&mut self, group: &str) {
        self.kinds.settled.retain(|kind| kind.group != group);
    }

    /// Everything is looked at again next time.
    pub fn invalidate_all(&mut self) {
        self.kinds.settled.clear();
        self.grants.settled.clear();
    }
}

async fn look_at(cluster: &Cluster, kind: Kind<'static>) -> Result<Option<Installed>, Error> {
    let Some(resource) = cluster.discover(&kind).await? else { return Ok(None) };
    let crd = if kinds::may_be_custom(&kind) {
        cluster.get(&CRD, "", &resource.to_string()).await
    } else {
        Ok(None)
    };
    let definition = match crd {
        Ok(Some(crd)) => Definition::Known(Arc::new(crd)),
        Ok(None) => Definition::Absent,
        Err(error) if error.is_forbidden() => Definition::Forbidden,
        Err(error) => return Err(error),
    };
    Ok(Some(Installed { resource, definition }))
}

async fn is_granted(cluster: &Cluster, read: Read) -> Result<bool, Error> {
    let attributes = ResourceAttributes {
        verb: Some(read.verb.to_owned()),
        group: Some(read.resource.kind.group.to_string()),
        resource: Some(read.resource.plural.clone()),
        namespace: read.namespace,
        name: read.name,
        ..ResourceAttributes::default()
    };
    let spec = SelfSubjectAccessReviewSpec { resource_attributes: Some(attributes), ..Default::default() };
    let (review, params) = (SelfSubjectAccessReview { spec, ..Default::default() }, PostParams::default());
    let reviews = Api::all(cluster.client().clone());
    let answer = cluster.call("create", "selfsubjectaccessreviews", reviews.create(&params, &review)).await?;
    Ok(answer.status.is_some_and(|status| status.allowed))
}
