//! FieldPolicy: the checks that the packs make in Rust, for any kind, in YAML.
#![allow(missing_docs)]

mod crd;

use std::collections::BTreeSet;
use std::sync::Arc;

pub use crd::crd;

use crate::engine::{Facts, Kind, Operation, Report, Request, RuleRef, ScaleRoute, Validator};
use crate::field::Violation;
use crate::json::{Document, Value};

pub const KIND: Kind<'static> = Kind::new("fieldgate.dev", "v1alpha1", "FieldPolicy");
pub const PLURAL: &str = "fieldpolicies";
const MAX_RULE_NESTING: usize = 5;

pub fn validator() -> Arc<dyn Validator> {
    Arc::new(Policy {})
}
pub fn built_in_scale_routes() -> Vec<ScaleRoute> {
    Vec::new()
}

#[derive(Clone)]
pub struct Policy {}

impl Policy {
    pub fn compile(_: Value<'_>) -> Result<Self, Vec<Violation>> {
        Err(Vec::new())
    }
    pub fn name(&self) -> &str {
        ""
    }
    pub fn operations(&self) -> &[Operation] {
        &[]
    }
    pub fn pod_subresources(&self) -> &'static [&'static str] {
        &[]
    }
    pub fn references(&self) -> BTreeSet<Kind<'static>> {
        BTreeSet::new()
    }
    pub fn reads_namespaces(&self) -> bool {
        false
    }
    pub fn reads_replicas(&self, _: &str) -> bool {
        false
    }
    pub fn with_scale_routes(&self, _: &[ScaleRoute]) -> Self {
        self.clone()
    }
    pub fn warnings(&self, _: &Schemas) -> Vec<Violation> {
        Vec::new()
    }
    pub fn into_validator(self) -> Arc<dyn Validator> {
        Arc::new(self)
    }
}

impl Validator for Policy {
    fn kinds(&self) -> Vec<Kind<'static>> {
        Vec::new()
    }
    fn rules(&self) -> Vec<RuleRef> {
        Vec::new()
    }
    fn validate(&self, _: &Request<'_>, _: &Facts<'_>, _: &mut Report) {}
}

#[derive(Default)]
pub struct Schemas {}

impl Schemas {
    pub fn insert(&mut self, _: Arc<Document>) {}
    pub fn scale_routes(&self) -> Vec<ScaleRoute> {
        Vec::new()
    }
    pub fn with_defaults(&self, _: Value<'_>) -> Option<Document> {
        None
    }
}
