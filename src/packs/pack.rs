//! What a pack is made of.

use std::sync::Arc;

use super::{NativeFormat, Options};
use crate::engine::{
    Facts, Index, Kind, Operation, Ratchet, Report, Request, Rule, RuleRef, ScaleRoute, Validator,
};
use crate::json::Value;

const WRITES: &[Operation] = &[Operation::Create, Operation::Update];

/// A namespaced kind that a pack judges.
pub struct Resource {
    /// The kind.
    pub kind: Kind<'static>,
    /// Its resource name.
    pub plural: &'static str,
    /// The dotted path that `/scale` sets, if it has that subresource and a rule reads the count.
    pub replicas: Option<&'static str>,
    /// The writes that its rules judge.
    pub operations: &'static [Operation],
}

impl Resource {
    /// A kind that is judged on CREATE and UPDATE.
    pub const fn new(kind: Kind<'static>, plural: &'static str) -> Self {
        Self { kind, plural, replicas: None, operations: WRITES }
    }

    /// The same kind, with the dotted path that its `/scale` sets.
    pub const fn scaled_at(mut self, replicas: &'static str) -> Self {
        self.replicas = Some(replicas);
        self
    }

    /// The same kind, judged on these operations instead.
    pub const fn judged_on(mut self, operations: &'static [Operation]) -> Self {
        self.operations = operations;
        self
    }
}

/// How rules find objects of a kind, which decides the permissions that they need.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Lookup {
    /// With `get`.
    ByName,
    /// With `list` and `watch`, and `get` to confirm.
    ByIndex,
}

/// A kind that a pack's rules look up. The parents of `/scale` go without saying.
#[cfg_attr(not(test), allow(dead_code, reason = "the chart's RBAC is generated from it, by a test"))]
pub struct Read {
    /// The kind.
    pub kind: Kind<'static>,
    /// Its resource name.
    pub plural: &'static str,
    /// How it is looked up.
    pub lookup: Lookup,
}

type Validate = fn(&Request<'_>, &Facts<'_>, &Options, &mut Report);

/// The rules for one system, and all that the rest of fieldgate needs to know of them.
pub struct Pack {
    /// The name in `--pack`, and the first part of its rule ids.
    pub name: &'static str,
    /// The system's own name.
    pub title: &'static str,
    /// What it judges.
    pub resources: &'static [Resource],
    /// What it looks up.
    #[cfg_attr(not(test), allow(dead_code, reason = "the chart's RBAC is generated from it, by a test"))]
    pub reads: &'static [Read],
    /// Its catalogue, subject by subject.
    pub subjects: &'static [&'static [&'static Rule]],
    /// A small valid manifest, which the examples of its rules patch.
    pub base: &'static str,
    /// The options of `check` that its examples need, unless they name the same option themselves.
    pub flags: &'static [&'static str],
    /// Runs its rules.
    pub validate: Validate,
    /// What runs on the stored object of an UPDATE, for ratcheting, if not the same.
    pub validate_stored: Option<Validate>,
    /// See [`Validator::ratchet`].
    pub ratchet: Ratchet,
    /// See [`Validator::is_slow`].
    pub is_slow: bool,
    /// See [`Validator::indexes`].
    pub indexes: fn() -> Vec<Arc<Index>>,
    /// The CustomResourceDefinitions that fieldgate itself supplies for it.
    pub crds: fn() -> Vec<serde_json::Value>,
    /// The system's own file format, if `check` reads it.
    pub native_format: Option<NativeFormat>,
    /// Kinds that only `native_format` produces, and no cluster serves.
    pub offline_kinds: &'static [Kind<'static>],
}

impl Pack {
    /// A pack with no lookups, no CRDs and no file format of its own.
    pub const DEFAULT: Self = Self {
        name: "",
        title: "",
        resources: &[],
        reads: &[],
        subjects: &[],
        base: "",
        flags: &[],
        validate: |_, _, _, _| {},
        validate_stored: None,
        ratchet: Ratchet::EachViolation,
        is_slow: false,
        indexes: Vec::new,
        crds: Vec::new,
        native_format: None,
        offline_kinds: &[],
    };

    /// Its rules, in the order of the catalogue.
    pub fn rules(&self) -> impl Iterator<Item = &'static Rule> + use<> {
        self.subjects.iter().copied().flatten().copied()
    }

    /// The pack as the engine takes it.
    pub fn validator(&'static self, options: &Options) -> Arc<dyn Validator> {
        Arc::new(Configured { pack: self, options: options.clone() })
    }
}

struct Configured {
    pack: &'static Pack,
    options: Options,
}

impl Validator for Configured {
    fn kinds(&self) -> Vec<Kind<'static>> {
        self.pack
            .resources
            .iter()
            .map(|resource| &resource.kind)
            .chain(self.pack.offline_kinds)
            .cloned()
            .collect()
    }

    fn rules(&self) -> Vec<RuleRef> {
        self.pack.rules().map(RuleRef::from).collect()
    }

    fn validate(&self, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
        let resource = self.pack.resources.iter().find(|resource| resource.kind == request.kind);
        if resource.map_or(WRITES, |resource| resource.operations).contains(&request.operation) {
            (self.pack.validate)(request, facts, &self.options, report);
        }
    }

    fn validate_stored(&self, request: &Request<'_>, old: Value<'_>, facts: &Facts<'_>, report: &mut Report) {
        let create = Request { operation: Operation::Create, object: old, old: None, ..request.clone() };
        self.pack.validate_stored.unwrap_or(self.pack.validate)(&create, facts, &self.options, report);
    }

    fn judges(&self, operation: Operation) -> bool {
        self.pack.resources.iter().any(|resource| resource.operations.contains(&operation))
    }

    fn scale_routes(&self) -> Vec<ScaleRoute> {
        let route = |Resource { kind, plural, replicas, .. }: &Resource| {
            Some(ScaleRoute {
                kind: kind.clone(),
                plural: (*plural).to_owned(),
                replicas: (*replicas)?.to_owned(),
            })
        };
        self.pack.resources.iter().filter_map(route).collect()
    }

    fn indexes(&self) -> Vec<Arc<Index>> {
        (self.pack.indexes)()
    }

    fn ratchet(&self) -> Ratchet {
        self.pack.ratchet
    }

    fn is_slow(&self) -> bool {
        self.pack.is_slow
    }
}
