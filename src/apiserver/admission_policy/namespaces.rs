//! The Namespaces that selectors and `namespaceObject` read.

use std::collections::HashMap;
use std::sync::Arc;

use crate::apiserver::given::Given;
use crate::engine::Kind;
use crate::json::{Document, Draft};

pub const NAMESPACE: Kind<'static> = Kind::new("", "v1", "Namespace");

/// The label that the API server gives every Namespace.
pub const NAME_LABEL: &str = "kubernetes.io/metadata.name";

/// Every cluster has these, so a list of all that exists need not name them.
const INITIAL: [&str; 4] = ["default", "kube-node-lease", "kube-public", "kube-system"];

pub struct Namespaces(HashMap<String, Arc<Document>>);

impl Namespaces {
    pub fn new(given: &Given<'_>) -> Self {
        let listing = given.list(&NAMESPACE);
        let mut by_name = HashMap::new();
        if listing.is_complete {
            by_name.extend(INITIAL.into_iter().filter_map(|name| Some((name.to_owned(), bare(name)?))));
        }
        by_name.extend(listing.objects.iter().map(|found| (found.name().to_owned(), found.document.clone())));
        Self(by_name)
    }

    /// A Namespace as it is written, or why it is not known. One that is missing may yet be made, with any labels.
    pub fn get(&self, name: &str) -> Result<&Document, String> {
        let unknown = || format!("the Namespace {name} is not given by the files, --with or --cluster");
        self.0.get(name).map(Arc::as_ref).ok_or_else(unknown)
    }
}

fn bare(name: &str) -> Option<Arc<Document>> {
    let mut namespace = Draft::object([("apiVersion", "v1".into()), ("kind", "Namespace".into())]);
    namespace.set_at(&["metadata", "name"], name);
    namespace.to_document().ok().map(Arc::new)
}
