//! What is said about one object. As JSON, these types are a public interface.

use std::borrow::Cow;
use std::collections::HashSet;
use std::fmt;
use std::sync::Arc;

use serde::Serialize;

use super::{Level, printable};
use crate::engine::{Finding, Operation, Request, Standing, Verdict};
use crate::field::{Path, Shown};
use crate::manifest::{Excerpt, Object, Position, Problem};

/// The verdict on one object.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Judged {
    pub(super) api_version: String,
    pub(super) kind: String,
    pub(super) namespace: String,
    pub(super) name: String,
    operation: &'static str,
    pub(super) file: Option<Arc<str>>,
    /// From Helm's `# Source:` line.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) template: Option<String>,
    pub(super) allowed: bool,
    pub(super) causes: Vec<Cause>,
    pub(super) warnings: Vec<Cause>,
    /// How many more findings there were than the engine keeps.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(super) omitted: Option<usize>,
    #[serde(skip)]
    pub(super) is_in_file: bool,
    #[serde(skip)]
    pub(super) uid: String,
}

/// A cause or a warning.
#[derive(Serialize)]
pub(super) struct Cause {
    pub rule: Cow<'static, str>,
    pub field: String,
    reason: &'static str,
    pub message: String,
    #[serde(flatten)]
    pub place: Option<Place>,
    #[serde(skip)]
    pub previous: Option<Shown>,
    #[serde(skip)]
    pub standing: Standing,
}

/// Where a cause is in its file.
#[derive(Serialize)]
pub(super) struct Place {
    #[serde(flatten)]
    pub start: Position,
    #[serde(skip)]
    pub end: Position,
    #[serde(skip)]
    pub excerpt: Excerpt,
}

/// A document that no rule applies to. One that is no Kubernetes object has only a file.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
pub struct Skipped {
    api_version: Option<String>,
    kind: Option<String>,
    name: Option<String>,
    file: Arc<str>,
}

impl Judged {
    /// The verdict on `request`, whose object was read from `origin` unless a cluster stores it.
    pub fn new(request: &Request<'_>, verdict: &Verdict, origin: Option<&Object>) -> Self {
        let warnings = || verdict.warnings.iter().chain(&verdict.audited);
        let sensitive = verdict.causes.iter().chain(warnings()).filter(|finding| finding.is_sensitive);
        let secrets: HashSet<&Path> = sensitive.map(|finding| &finding.violation.field).collect();
        let cause = |finding| Cause::new(finding, origin, &secrets);
        Self {
            api_version: request.kind.api_version(),
            kind: request.kind.name.to_string(),
            namespace: request.namespace.to_owned(),
            name: request.name.to_owned(),
            operation: request.operation.as_str(),
            file: origin.map(|object| object.source().name.clone()),
            template: origin.and_then(Object::template).map(str::to_owned),
            allowed: verdict.is_allowed(),
            causes: verdict.causes.iter().map(cause).collect(),
            warnings: warnings().map(cause).collect(),
            omitted: Some(verdict.omitted).filter(|count| *count > 0),
            is_in_file: origin.is_some_and(is_on_disk),
            uid: request.object.text_at(&["metadata", "uid"]).to_owned(),
        }
    }

    pub(super) fn findings(&self) -> impl Iterator<Item = (Level, &Cause)> {
        Level::pair(&self.causes, &self.warnings)
    }

    /// A finding in one line that stands alone, with its place and its rule.
    pub(super) fn line(&self, cause: &Cause) -> String {
        let message = format!("{} [{}]", self.describe(cause), printable(&cause.rule));
        let position = cause.place.as_ref().map(|place| place.start);
        Problem { file: self.file.clone(), position, message }.to_string()
    }

    /// A finding in one line that stands alone, but for its rule and place.
    pub(super) fn describe(&self, cause: &Cause) -> String {
        let subject = self.subject();
        match &self.template {
            Some(template) => format!("{subject}: {cause} (rendered from {})", printable(template)),
            None => format!("{subject}: {cause}"),
        }
    }

    /// The object, with a word if it is being deleted: its place alone would suggest that it is being written.
    pub(super) fn subject(&self) -> String {
        if self.operation == Operation::Delete.as_str() {
            format!("{self} (to be deleted)")
        } else {
            self.to_string()
        }
    }
}

/// `Hazelcast default/cache`.
impl fmt::Display for Judged {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", printable(&self.kind))?;
        match (self.namespace.as_str(), self.name.as_str()) {
            (_, "") => Ok(()),
            ("", name) => write!(f, " {}", printable(name)),
            (namespace, name) => write!(f, " {}/{}", printable(namespace), printable(name)),
        }
    }
}

/// Whether an object's source is named for a file as it is now, and is no stream and no file of a git revision.
fn is_on_disk(object: &Object) -> bool {
    let source = object.source();
    source.path.as_ref().is_some_and(|path| path.ends_with(&*source.name))
}

impl Cause {
    pub fn is_unchecked(&self) -> bool {
        matches!(self.standing, Standing::Unchecked | Standing::LookupFailed)
    }

    fn new(finding: &Finding, origin: Option<&Object>, secrets: &HashSet<&Path>) -> Self {
        let field = &finding.violation.field;
        let place = |object: &Object| {
            // A string that is a file of its own, or that the rule shows only part of, may hold a password.
            let is_partly_shown = |text: String| {
                text.contains('\n')
                    || finding.violation.value.as_ref().is_some_and(|shown| *shown != Shown::from(&*text))
            };
            let hides_value = secrets.contains(field) || object.string_at(field).is_some_and(is_partly_shown);
            let (range, source) = (object.locate(field), object.source());
            let excerpt = object.excerpt(field, !hides_value);
            Place { start: source.position(range.start), end: source.position(range.end), excerpt }
        };
        Self {
            rule: finding.rule.id.clone(),
            field: origin.map_or_else(|| field.to_string(), |object| object.path_in_file(field).to_string()),
            reason: finding.violation.reason.as_str(),
            message: finding.message(),
            place: origin.map(place),
            previous: finding.previous.clone(),
            standing: finding.standing,
        }
    }
}

/// `spec.size: Invalid value: 301: must be at most 300`.
impl fmt::Display for Cause {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if !self.field.is_empty() {
            write!(f, "{}: ", self.field)?;
        }
        f.write_str(&self.message)
    }
}

impl Skipped {
    /// An object of a kind without rules.
    pub fn object(object: &Object) -> Self {
        let text = |names: &[&str]| Some(object.root().text_at(names).to_owned());
        let (api_version, kind, name) = (text(&["apiVersion"]), text(&["kind"]), text(&["metadata", "name"]));
        Self { api_version, kind, name, file: object.source().name.clone() }
    }

    /// A document that is no Kubernetes object.
    pub fn document(file: Arc<str>) -> Self {
        Self { api_version: None, kind: None, name: None, file }
    }
}
