//! Questions about other objects, and their answers.

use std::sync::Arc;

use super::{Index, Kind};
use crate::json::Document;

/// Something that is there, is not there, or could not be looked up. Only [`Fact::Absent`] proves a reference wrong.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub enum Fact<T> {
    Present(T),
    Absent,
    Unknown(Unknown),
}

impl<T> Fact<T> {
    /// Turns what is present into another fact.
    pub fn and_then<U>(self, next: impl FnOnce(T) -> Fact<U>) -> Fact<U> {
        match self {
            Self::Present(found) => next(found),
            Self::Absent => Fact::Absent,
            Self::Unknown(why) => Fact::Unknown(why),
        }
    }
}

/// Why a fact is unknown.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unknown {
    /// Neither files nor a cluster were given.
    #[error("other objects are not known without --with or --cluster")]
    NoSource,
    /// The user turned this lookup off. The text says which, and how to turn it on.
    #[error("{0}")]
    Disabled(Arc<str>),
    /// The lookup failed or timed out. The text says why, and holds nothing that was looked up.
    #[error("{0}")]
    Failed(Arc<str>),
    /// The answer is being fetched. What a rule reports in the meantime is thrown away.
    #[error("the lookup has not finished")]
    Pending,
}

/// An object that a lookup found.
#[derive(Clone, Debug)]
pub struct Hit {
    /// Its namespace, or `""`.
    pub namespace: String,
    /// Its name.
    pub name: String,
    /// The object itself, if the query or the index asks for it.
    pub object: Option<Arc<Document>>,
}

/// The objects that match a query, by namespace and name. The list is never empty.
pub type Answer = Fact<Vec<Hit>>;

impl From<Vec<Hit>> for Answer {
    fn from(hits: Vec<Hit>) -> Self {
        if hits.is_empty() { Self::Absent } else { Self::Present(hits) }
    }
}

/// Where an indexed lookup looks.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Scope {
    /// In this namespace.
    Namespace(String),
    /// In every namespace but this one.
    OtherNamespaces(String),
    /// Anywhere.
    Cluster,
}

/// Which answer of an index would deny, and so is first confirmed with the API server: a watch lags.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Confirm {
    /// That there is no such object: it may have been made a moment ago.
    Miss,
    /// That there is one: it may have been deleted a moment ago.
    Hit,
    /// Either, as a rule reads the object. The engine confirms it once the write would be denied.
    OnDenial,
}

/// A lookup by name.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct NamedQuery {
    /// The kind.
    pub kind: Kind<'static>,
    /// The namespace. It is ignored if the kind is cluster-scoped.
    pub namespace: String,
    /// The name as a user wrote it, which may be no valid name at all.
    pub name: String,
    /// Whether the rule reads the object, or only asks if it exists. Never true of a Secret.
    pub reads_object: bool,
}

/// A lookup by an indexed value.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct IndexQuery {
    /// The index.
    pub index: Arc<Index>,
    /// Where to look.
    pub scope: Scope,
    /// The value.
    pub key: String,
    /// The namespace and name of an object to leave out.
    pub except: Option<(String, String)>,
    /// Which answer must not be stale.
    pub confirm: Confirm,
}

/// A question about other objects.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Query {
    Named(NamedQuery),
    Indexed(IndexQuery),
}

impl Query {
    /// A lookup by name does. Those of one round to one index share theirs.
    pub(super) fn takes_own_call(&self) -> bool {
        matches!(self, Self::Named(_))
    }
}

/// Answers that need no I/O.
pub trait Store: Sync {
    /// The answer, or `None` if it has to be fetched.
    fn answer(&self, query: &Query) -> Option<Answer>;
}

/// The store of a run with neither files nor a cluster.
pub struct NoSource;

impl Store for NoSource {
    fn answer(&self, _: &Query) -> Option<Answer> {
        Some(Fact::Unknown(Unknown::NoSource))
    }
}
