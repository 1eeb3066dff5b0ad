//! A FieldPolicy or a FieldPolicyException that the cluster stores.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::status::Status;
use crate::engine::{Exception, Kind};
use crate::field::Violation;
use crate::json::Value;
use crate::policy::{self, Policy, exception};

/// What an object of one of our two kinds is compiled to.
pub trait Storable: Clone + Send + Sync + 'static {
    const KIND: Kind<'static>;
    const PLURAL: &'static str;
    /// What a status calls one.
    const NOUN: &'static str;

    fn compile(object: Value<'_>) -> Result<Self, Vec<Violation>>;
}

impl Storable for Policy {
    const KIND: Kind<'static> = policy::KIND;
    const PLURAL: &'static str = policy::PLURAL;
    const NOUN: &'static str = "policy";

    fn compile(object: Value<'_>) -> Result<Self, Vec<Violation>> {
        Policy::compile(object)
    }
}

impl Storable for Arc<Exception> {
    const KIND: Kind<'static> = exception::KIND;
    const PLURAL: &'static str = exception::PLURAL;
    const NOUN: &'static str = "exception";

    fn compile(object: Value<'_>) -> Result<Self, Vec<Violation>> {
        exception::compile(object).map(Arc::new)
    }
}

pub type ByName<T> = BTreeMap<String, Arc<Stored<T>>>;

/// One object.
pub struct Stored<T> {
    pub name: String,
    pub uid: String,
    pub generation: i64,
    pub resource_version: String,
    /// What it says now, or else the last valid thing that it said while this server ran.
    pub compiled: Option<T>,
    /// Why what it says now is invalid.
    pub faults: Vec<String>,
    pub status: Status,
}

impl<T: Storable> Stored<T> {
    /// Compiles `object`, unless its `spec` is that of `previous`.
    pub fn read(object: Value<'_>, previous: Option<&Self>) -> Self {
        let metadata = |field| object.text_at(&["metadata", field]).to_owned();
        let mut stored = Self {
            name: metadata("name"),
            uid: metadata("uid"),
            generation: object.descend(&["metadata", "generation"]).and_then(Value::as_integer).unwrap_or(0),
            resource_version: metadata("resourceVersion"),
            compiled: None,
            faults: Vec::new(),
            status: Status::of(object),
        };
        if let Some(previous) = previous.filter(|previous| previous.uid == stored.uid) {
            stored.compiled = previous.compiled.clone();
            if previous.has_spec_of(&stored) {
                return Self { faults: previous.faults.clone(), ..stored };
            }
        }
        // Many patterns take seconds, and the watch that calls this runs on an I/O thread.
        match tokio::task::block_in_place(|| T::compile(object)) {
            Ok(compiled) => stored.compiled = Some(compiled),
            Err(violations) => stored.faults = violations.iter().map(ToString::to_string).collect(),
        }
        stored
    }

    pub fn has_spec_of(&self, other: &Self) -> bool {
        self.uid == other.uid && self.generation == other.generation
    }
}
