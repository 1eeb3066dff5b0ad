//! From a FieldPolicy object to a policy, or to all that is wrong with it.
//!
//! [`shape`] reports values of the wrong type, so the rest takes them for absent and says nothing more.

mod checks;
mod expressions;
mod matching;
mod paths;
mod rules;
mod shape;

use std::collections::HashSet;
use std::sync::LazyLock;

pub use shape::misfits;

use super::compiled::Compiled;
use super::crd::{self, KIND};
use super::data::{DataSources, Params};
use super::outline::Outline;
use super::reach::FailurePolicy;
use super::reads::FieldRead;
use crate::engine::builtin::POLICY_VALID;
use crate::engine::reader::Place;
use crate::engine::{Kind, Report};
use crate::field::text::on_one_line;
use crate::field::{Reason, Violation, names};
use crate::json::Value;
use crate::kinds::Schema;

/// The first parts of the ids of the engine's rules and of the packs', which no policy may share.
pub const RESERVED_NAMES: [&str; 6] =
    ["fieldgate", "polardbx", "hazelcast", "gardener", "mesos", "pacemaker"];

const MAX_SPEC_BYTES: usize = 256 << 10;
const MAX_RULES: usize = 256;
const MAX_PATTERNS: usize = 256;

/// Nested `fields` multiply, and the work of a review with them.
const MAX_PATHS: usize = 4096;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema::of_json(&crd::manifest(&KIND, crd::spec())));

/// What is left of a limit. Only the first thing past it is reported.
struct Allowance {
    left: Option<usize>,
    limit: usize,
    noun: &'static str,
}

impl Allowance {
    fn new(limit: usize, noun: &'static str) -> Self {
        Self { left: Some(limit), limit, noun }
    }

    fn take(&mut self, count: usize, at: &Place<'_>, report: &mut Report) -> Option<()> {
        self.left = self.left?.checked_sub(count);
        if self.left.is_none() {
            let detail = format!("a policy may have at most {} {}", self.limit, self.noun);
            report.add(&POLICY_VALID, Reason::TooMany, at, detail);
        }
        self.left.map(drop)
    }
}

/// What a policy says of `params` and `namespaceObject`.
#[derive(Default)]
struct DataUse {
    /// Whether `spec.params` is written, be it valid or not.
    has_params: bool,
    params: Option<Params>,
    reads_params: bool,
    reads_namespace: bool,
}

struct Loader<'r> {
    report: &'r mut Report,
    name: String,
    kinds: Vec<Kind<'static>>,
    /// Whether it has `match.pods`.
    pods: bool,
    data: DataUse,
    warnings: Vec<Violation>,
    ids: HashSet<String>,
    reads: Vec<FieldRead>,
    compiled_rules: usize,
    rules: Allowance,
    paths: Allowance,
    patterns: Allowance,
}

/// The policy, unless a fault is reported. `report` starts out empty.
pub fn compile(object: Value<'_>, report: &mut Report) -> Option<Compiled> {
    let root = Place::root(object);
    let (metadata, spec) = (root.field("metadata"), root.field("spec"));
    if spec.value().is_some_and(|spec| spec.raw().len() > MAX_SPEC_BYTES) {
        report.too_long(&POLICY_VALID, &spec, MAX_SPEC_BYTES);
        return None;
    }
    shape::check(&root, &SCHEMA, report);

    let mut loader = Loader {
        report,
        name: String::new(),
        kinds: Vec::new(),
        pods: false,
        data: DataUse::default(),
        warnings: Vec::new(),
        ids: HashSet::new(),
        reads: Vec::new(),
        compiled_rules: 0,
        rules: Allowance::new(MAX_RULES, "rules"),
        paths: Allowance::new(MAX_PATHS, "paths, where a nested rule's count once for each of its parent's"),
        patterns: Allowance::new(MAX_PATTERNS, "patterns"),
    };
    if metadata.value().is_some() {
        loader.policy_name(&metadata.field("name"));
    }
    loader.params(&spec.field("params"));
    let matching = loader.matching(&spec.field("match"));
    let rules = loader.top_rules(&spec);
    let Loader { report, name, reads, warnings, data, .. } = loader;
    report.findings().is_empty().then(|| Compiled {
        name,
        description: text(&spec.field("description")).map(on_one_line),
        matching,
        failure_policy: text(&spec.field("failurePolicy")).and_then(FailurePolicy::parse),
        // What no expression reads is not looked up.
        data: DataSources::new(data.reads_namespace, if data.reads_params { data.params } else { None }),
        outline: Outline::of(&rules),
        rules,
        reads,
        warnings,
    })
}

impl Loader<'_> {
    fn invalid<T>(&mut self, at: &Place<'_>, detail: impl Into<String>) -> Option<T> {
        self.report.invalid(&POLICY_VALID, at, detail);
        None
    }

    fn warn(&mut self, at: &Place<'_>, detail: &str) {
        let detail = detail.to_owned();
        self.warnings.push(Violation { field: at.path(), reason: Reason::Invalid, value: None, detail });
    }

    fn refuse_empty_list(&mut self, list: &Place<'_>) {
        if list.value().is_some_and(|list| list.raw().starts_with('[') && list.items().next().is_none()) {
            self.report.required(&POLICY_VALID, list, "must have at least one item");
        }
    }

    fn policy_name(&mut self, at: &Place<'_>) {
        match text(at) {
            None => {
                self.report.required(&POLICY_VALID, at, "the name is the first part of each rule's id");
            }
            Some(name) if !names::is_dns1123_subdomain(name) => {
                self.report.invalid(&POLICY_VALID, at, crd::NAME_RULE);
            }
            Some(name) if RESERVED_NAMES.contains(&name) => {
                self.report.invalid(&POLICY_VALID, at, "is taken by built-in rules, whose ids start with it");
            }
            Some(name) => name.clone_into(&mut self.name),
        }
    }

    fn kind(&mut self, at: &Place<'_>) -> Option<Kind<'static>> {
        let (api_version, name) = (at.field("apiVersion"), at.field("kind"));
        let kind = Kind::from_api_version(text(&api_version)?, text(&name)?);
        let has_group = text(&api_version)?.contains('/');
        if !names::is_dns1035_label(&kind.version) || has_group && !names::is_dns1123_subdomain(&kind.group) {
            return self.invalid(&api_version, "must be a version or a group/version, with no wildcard");
        }
        if !names::is_dns1035_label(&kind.name.to_ascii_lowercase()) {
            return self.invalid(&name, "must be a kind such as Deployment, with no wildcard");
        }
        if !has_group
            && !kind.version.strip_prefix('v').is_some_and(|rest| rest.starts_with(char::is_numeric))
        {
            return self.invalid(&api_version, "must have a version, as in apps/v1");
        }
        Some(kind.to_static())
    }
}

fn text<'a>(place: &Place<'a>) -> Option<&'a str> {
    place.value()?.as_str()
}

fn is_true(place: &Place<'_>) -> bool {
    place.value().and_then(Value::as_bool) == Some(true)
}
