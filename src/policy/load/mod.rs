//! From a FieldPolicy object to a policy, or to all that is wrong with it.
//!
//! [`shape`] reports values of the wrong type, so the rest takes them for absent and says nothing more.

mod checks;
mod matching;
mod rules;
mod shape;

use std::collections::HashSet;
use std::sync::LazyLock;

use serde_json::json;
pub use shape::misfits;

use super::path::{self, Step};
use super::reads::FieldRead;
use super::{Compiled, FailurePolicy, KIND, crd};
use crate::engine::builtin::POLICY_VALID;
use crate::engine::reader::Place;
use crate::engine::{Kind, Report};
use crate::field::{Reason, names};
use crate::json::Value;
use crate::policy::variables::{Expression, Variable};

const MAX_SPEC_BYTES: usize = 256 << 10;
const MAX_RULES: usize = 256;
const MAX_PATTERNS: usize = 256;

/// The steps of a path, with those of the rules that it is nested in.
const MAX_PATH_STEPS: usize = 32;

/// Nested `fields` multiply, and the work of a review with them.
const MAX_PATHS: usize = 4096;

static SCHEMA: LazyLock<serde_json::Value> = LazyLock::new(|| {
    json!({
        "type": "object",
        "required": ["apiVersion", "kind", "metadata", "spec"],
        "properties": {
            "apiVersion": {"type": "string", "enum": [KIND.api_version()]},
            "kind": {"type": "string", "enum": [KIND.name]},
            "metadata": {"type": "object"},
            "spec": crd::spec(),
            "status": {},
        },
    })
});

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

struct Loader<'r> {
    report: &'r mut Report,
    name: String,
    kinds: Vec<Kind<'static>>,
    ids: HashSet<String>,
    reads: Vec<FieldRead>,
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
        ids: HashSet::new(),
        reads: Vec::new(),
        rules: Allowance::new(MAX_RULES, "rules"),
        paths: Allowance::new(MAX_PATHS, "paths, where a nested rule's count once for each of its parent's"),
        patterns: Allowance::new(MAX_PATTERNS, "patterns"),
    };
    if metadata.value().is_some() {
        loader.policy_name(&metadata.field("name"));
    }
    let matching = loader.matching(&spec.field("match"));
    let rules = loader.top_rules(&spec);
    let Loader { report, name, reads, .. } = loader;
    let failure_policy = text(&spec.field("failurePolicy")).and_then(FailurePolicy::parse);
    report
        .findings()
        .is_empty()
        .then(|| Compiled { failure_policy, ..Compiled::new(name, matching, rules, reads) })
}

impl Loader<'_> {
    fn invalid<T>(&mut self, at: &Place<'_>, detail: impl Into<String>) -> Option<T> {
        self.report.invalid(&POLICY_VALID, at, detail);
        None
    }

    fn refuse_empty_list(&mut self, list: &Place<'_>) {
        if list.value().is_some_and(|list| list.raw().starts_with('[') && list.items().next().is_none()) {
            self.report.required(&POLICY_VALID, list, "must have at least one item");
        }
    }

    fn policy_name(&mut self, at: &Place<'_>) {
        let is_taken = |name| name == "fieldgate" || crate::packs::ALL.iter().any(|pack| pack.name == name);
        match text(at) {
            None => {
                self.report.required(&POLICY_VALID, at, "the name is the first part of each rule's id");
            }
            Some(name) if !names::is_dns1123_subdomain(name) => {
                let detail =
                    "must be at most 253 of a-z, 0-9, '-' and '.', with a letter or digit at both ends";
                self.report.invalid(&POLICY_VALID, at, detail);
            }
            Some(name) if is_taken(name) => {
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
        if !has_group && !kind.version.strip_prefix('v').is_some_and(|it| it.starts_with(char::is_numeric)) {
            return self.invalid(&api_version, "must have a version, as in apps/v1");
        }
        Some(kind.to_static())
    }

    /// A path that starts `depth` steps from the root.
    fn path(&mut self, at: &Place<'_>, depth: usize) -> Option<Vec<Step>> {
        match path::parse(text(at)?) {
            Ok(steps) if depth + steps.len() <= MAX_PATH_STEPS => Some(steps),
            Ok(_) => {
                self.invalid(at, format!("a path may have at most {MAX_PATH_STEPS} steps from the root"))
            }
            Err(why) => self.invalid(at, why),
        }
    }

    /// Notes that what is written `at` reads `steps` beneath each of `parents`, and returns those paths.
    fn read(
        &mut self,
        at: &Place<'_>,
        parents: &[Vec<Step>],
        steps: &[Step],
        is_whole: bool,
    ) -> Vec<Vec<Step>> {
        if self.paths.take(parents.len(), at, self.report).is_none() {
            return Vec::new();
        }
        let paths: Vec<Vec<Step>> = parents.iter().map(|parent| [parent, steps].concat()).collect();
        self.reads.push(FieldRead { at: at.path(), paths: paths.clone(), is_whole });
        paths
    }

    /// An expression whose `self` is at one of `paths`.
    fn expression(&mut self, at: &Place<'_>, paths: &[Vec<Step>]) -> Option<Expression> {
        self.patterns.left?;
        let expression = Expression::compile(text(at)?).map_or_else(|why| self.invalid(at, why), Some)?;
        self.patterns.take(expression.pattern_count(), at, self.report)?;
        for read in expression.reads() {
            let steps: Vec<Step> = read.path.iter().cloned().map(Step::Field).collect();
            match read.variable {
                Variable::Value | Variable::OldValue => self.read(at, paths, &steps, true),
                Variable::Object | Variable::OldObject => self.read(at, &[Vec::new()], &steps, true),
                Variable::Request => continue,
            };
        }
        Some(expression)
    }
}

fn text<'a>(place: &Place<'a>) -> Option<&'a str> {
    place.value()?.as_str()
}

fn is_true(place: &Place<'_>) -> bool {
    place.value().and_then(Value::as_bool) == Some(true)
}
