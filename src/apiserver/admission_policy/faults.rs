//! What is wrong with a policy or a binding, each at its line.

use crate::apiserver::built_in::{BuiltInKinds, Release};
use crate::apiserver::given::Existing;
use crate::apiserver::stage::{Stage, Write};
use crate::engine::reader::Place;
use crate::engine::{Class, Kind, Report, Request};
use crate::field::Segment;
use crate::json::Value;
use crate::kinds::Kinds;
use crate::manifest::Problem;

/// The most that a policy or binding may have in its `spec`.
const MAX_SPEC_BYTES: usize = 256 << 10;

/// The faults of one definition. One that has any is not used.
pub struct Faults<'a> {
    definition: &'a Existing,
    problems: Vec<Problem>,
}

impl<'a> Faults<'a> {
    /// Reads the `spec` of a definition, if it has the fields and types of its `kind`.
    pub fn read<T>(
        definition: &'a Existing,
        kind: &Kind<'_>,
        read: impl FnOnce(&Place<'_>, &mut Self) -> T,
    ) -> Result<T, Vec<Problem>> {
        let mut faults = Self { definition, problems: Vec::new() };
        let root = Place::root(definition.root());
        let spec = root.field("spec");
        if spec.value().is_some_and(|spec| spec.raw().len() > MAX_SPEC_BYTES) {
            faults.add(&spec, &format!("may have at most {} KiB", MAX_SPEC_BYTES >> 10));
        } else {
            faults.decode(kind);
        }
        if !faults.problems.is_empty() {
            return Err(faults.problems);
        }
        let read = read(&spec, &mut faults);
        if faults.problems.is_empty() { Ok(read) } else { Err(faults.problems) }
    }

    /// Judges it as any other object of a built-in kind is judged.
    fn decode(&mut self, kind: &Kind<'_>) {
        let mut report = Report::default();
        let manifest = self.definition.root();
        let request = Request { kind: kind.borrowed(), ..Request::write(manifest, None, "") };
        let write = Write { request: &request, manifest, old_manifest: None, kinds: &Kinds::default() };
        BuiltInKinds { release: Release::KNOWN }.check(&write, &mut report);
        for finding in report.findings().iter().filter(|finding| finding.rule.class != Class::Advice) {
            let field = &finding.violation.field;
            if field.segments().first().and_then(Segment::name) == Some("spec") {
                self.problems.push(self.definition.problem(field, &finding.message()));
            }
        }
    }

    pub fn add(&mut self, at: &Place<'_>, fault: &str) {
        self.problems.push(self.definition.problem(&at.path(), fault));
    }

    /// A string that must be there.
    pub fn text<'v>(&mut self, at: &Place<'v>) -> &'v str {
        let text = text(at);
        if text.is_empty() {
            self.add(at, "is required");
        }
        text
    }

    /// A list of strings that must have one.
    pub fn texts(&mut self, at: &Place<'_>) -> Vec<String> {
        let texts = texts(at);
        if texts.is_empty() {
            self.add(at, "is required");
        }
        texts
    }

    /// A string that must be one of `choices`, if it is there.
    pub fn choice<'v>(&mut self, at: &Place<'v>, choices: &[&str]) -> &'v str {
        if at.value().is_some() && !choices.contains(&text(at)) {
            self.add(at, &format!("must be one of {}", choices.join(", ")));
        }
        text(at)
    }
}

pub fn text<'v>(at: &Place<'v>) -> &'v str {
    at.value().and_then(Value::as_str).unwrap_or_default()
}

pub fn texts(at: &Place<'_>) -> Vec<String> {
    at.items().map(|item| text(&item).to_owned()).collect()
}
