//! The objects that a binding gives its policy as `params`.

use super::binding::ParamRef;
use super::matching::has_labels;
use super::stand_ins::StandIns;
use crate::apiserver::given::{Existing, Given, Listing};
use crate::engine::Kind;
use crate::json::Document;
use crate::kinds::{self, CRD, Kinds};

/// Why a policy cannot be given its params.
#[derive(Clone)]
pub enum Unavailable {
    /// The API server counts it as a failure of the policy, which denies whatever the binding's actions are.
    Misconfigured(String),
    /// Only a cluster can tell.
    Unknown(String),
}

/// The objects of a `paramKind`.
pub struct ParamSource {
    kind: Kind<'static>,
    listing: Listing,
    /// Those of the cluster, where the kinds that are known lack this one.
    fetched_kinds: Option<Kinds>,
}

impl ParamSource {
    pub fn new(kind: &Kind<'static>, given: &Given<'_>) -> Result<Self, Unavailable> {
        if *kind == Kind::SECRET && given.cluster.is_some() {
            return Err(Unavailable::Unknown("its params are Secrets, whose data is never read".to_owned()));
        }
        let listing = given.list(kind);
        if given.scopes.kinds.schema(kind).is_some() {
            return Ok(Self { kind: kind.clone(), listing, fetched_kinds: None });
        }
        let definitions = given.list(&CRD);
        let fetched = Kinds::with_definitions(definitions.objects.iter().map(|found| &found.document));
        if fetched.schema(kind).is_some() {
            Ok(Self { kind: kind.clone(), listing, fetched_kinds: Some(fetched) })
        } else if kinds::may_be_custom(kind) && !(definitions.is_complete && listing.objects.is_empty()) {
            Err(Unavailable::Unknown(format!("the CRD of its params, {kind}, is not given")))
        } else {
            Err(Unavailable::Misconfigured(format!("its paramKind, {kind}, does not exist")))
        }
    }

    /// What a binding may find, in any namespace.
    pub fn select(&self, reference: ParamRef, given: &Given<'_>, stand_ins: &StandIns) -> Params {
        let kinds = self.fetched_kinds.as_ref().unwrap_or(given.scopes.kinds);
        let is_namespaced = !kinds.is_cluster_scoped(&self.kind);
        let is_wanted = |found: &&Existing| match reference.name.as_str() {
            "" => has_labels(found.root(), &reference.selector),
            name => found.name() == name,
        };
        let mut candidates = Vec::new();
        for found in self.listing.objects.iter().filter(is_wanted) {
            let namespace = if is_namespaced { found.namespace.as_str() } else { "" };
            candidates.extend(stand_ins.stored(found.root(), namespace, kinds));
        }
        let unlisted = match &self.listing.failure {
            Some(failure) => Some(failure.clone()),
            None if self.listing.is_complete => None,
            None => {
                Some(format!("its params, of the kind {}, are not given by --with or --cluster", self.kind))
            }
        };
        Params { kind: self.kind.clone(), reference, is_namespaced, candidates, unlisted }
    }
}

/// The params of one binding.
pub struct Params {
    kind: Kind<'static>,
    reference: ParamRef,
    is_namespaced: bool,
    /// As the API server would have stored them.
    candidates: Vec<Document>,
    /// Why there may be more.
    unlisted: Option<String>,
}

impl Params {
    /// Those for an object in `namespace`. The policy runs once with each, and so not at all without any.
    pub fn find(&self, namespace: &str) -> Result<Vec<&Document>, Unavailable> {
        let namespace = self.namespace(namespace).map_err(Unavailable::Misconfigured)?;
        let is_here = |param: &&Document| param.root().text_at(&["metadata", "namespace"]) == namespace;
        let found: Vec<&Document> = self.candidates.iter().filter(is_here).collect();
        match &self.unlisted {
            _ if !found.is_empty() => Ok(found),
            Some(why) => Err(Unavailable::Unknown(why.clone())),
            None if self.reference.is_required => Err(Unavailable::Misconfigured(self.missing(namespace))),
            None => Ok(found),
        }
    }

    fn namespace<'a>(&'a self, of_object: &'a str) -> Result<&'a str, String> {
        let kind = &self.kind.name;
        match (self.is_namespaced, self.reference.namespace.as_str(), of_object) {
            (false, "", _) => Ok(""),
            (false, ..) => Err(format!("its binding names a namespace for {kind}, which is cluster-scoped")),
            (true, "", "") => {
                Err(format!("its binding names no namespace for {kind}, and this object has none"))
            }
            (true, "", namespace) | (true, namespace, _) => Ok(namespace),
        }
    }

    fn missing(&self, namespace: &str) -> String {
        let which = match self.reference.name.as_str() {
            "" => "that its binding selects".to_owned(),
            name => format!("named {name}"),
        };
        let place =
            if namespace.is_empty() { String::new() } else { format!(" in the namespace {namespace}") };
        format!("it needs params, and there is no {} {which}{place}", self.kind.name)
    }
}
