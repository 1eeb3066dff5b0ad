//! The objects that configure the API server: those of the files, of `--with` and of the cluster.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::engine::Kind;
use crate::field::Path;
use crate::json::{Document, Value};
use crate::kinds::Scopes;
use crate::manifest::{Object, Problem};

/// Lists a kind in all namespaces, or tells why it cannot. A kind that is not served has no objects.
pub type ListInCluster<'a> = dyn Fn(&Kind<'static>) -> Result<Vec<Arc<Document>>, String> + 'a;

/// Where a [`Stage`](super::Stage) finds its definitions while it is being built.
pub struct Given<'a> {
    /// The objects of `--with`, and then those of the files.
    pub objects: &'a [&'a Object],
    /// Tells which namespace each ends up in.
    pub scopes: Scopes<'a>,
    /// Whether `--with` claims that nothing else exists.
    pub is_complete: bool,
    /// The cluster of `--cluster`.
    pub cluster: Option<&'a ListInCluster<'a>>,
}

/// The objects of one kind.
pub struct Listing {
    /// Each identity once, by namespace and name. A file's object stands in for the cluster's.
    pub objects: Vec<Existing>,
    /// Whether an object that is not among them does not exist.
    pub is_complete: bool,
    /// Why the cluster's objects are missing, if it could not list them.
    pub failure: Option<String>,
}

/// An object that exists, as it is written.
#[derive(Clone)]
pub struct Existing {
    /// Its namespace, or `""` if it is cluster-scoped.
    pub namespace: String,
    /// The object.
    pub document: Arc<Document>,
    origin: Option<Object>,
}

impl Given<'_> {
    /// The objects of a kind, in any of its versions. With a cluster, each call lists it.
    pub fn list(&self, kind: &Kind<'static>) -> Listing {
        let (stored, failure) = match self.cluster.map(|list| list(kind)) {
            Some(Ok(stored)) => (stored, None),
            Some(Err(failure)) => (Vec::new(), Some(failure)),
            None => (Vec::new(), None),
        };
        let mut by_identity = BTreeMap::new();
        let mut add = |existing: Existing| {
            by_identity.insert((existing.namespace.clone(), existing.name().to_owned()), existing);
        };
        for document in stored {
            let namespace = document.root().text_at(&["metadata", "namespace"]).to_owned();
            add(Existing { namespace, document, origin: None });
        }
        for &object in self.objects {
            if object.root().text_at(&["kind"]) == kind.name && object.kind().group == kind.group {
                let namespace = self.scopes.identity(object.root()).namespace.to_owned();
                add(Existing { namespace, document: object.document.clone(), origin: Some(object.clone()) });
            }
        }
        let is_complete = if self.cluster.is_some() { failure.is_none() } else { self.is_complete };
        Listing { objects: by_identity.into_values().collect(), is_complete, failure }
    }
}

impl Existing {
    /// An object outside namespaces, of a file or else of the cluster.
    pub fn cluster_scoped(document: Arc<Document>, origin: Option<Object>) -> Self {
        Self { namespace: String::new(), document, origin }
    }

    /// The whole object.
    pub fn root(&self) -> Value<'_> {
        self.document.root()
    }

    /// Its name.
    pub fn name(&self) -> &str {
        self.root().text_at(&["metadata", "name"])
    }

    /// A problem at one of its fields, with the line if it is in a file.
    pub fn problem(&self, field: &Path, message: &str) -> Problem {
        match &self.origin {
            Some(object) => object.problem(field, message),
            None => {
                let kind = self.root().text_at(&["kind"]);
                Problem::new(format!("the cluster's {kind} {}: {field}: {message}", self.name()))
            }
        }
    }
}
