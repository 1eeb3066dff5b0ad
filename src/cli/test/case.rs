//! One example of a FieldPolicyTest: a write, and what the policy must say to it.

use std::cmp::Reverse;
use std::fmt;
use std::sync::Arc;
use std::time::SystemTime;

use serde_json::json;

use crate::apiserver::Submission;
use crate::engine::{Engine, Facts, Finding, Kind, Operation, Request, Standing, User, Verdict};
use crate::field::text::Printable;
use crate::field::{Path, Reason, Segment, Violation};
use crate::json::{Document, Value};
use crate::kinds::Scopes;
use crate::policy::exception;
use crate::rule_sources::policy_files::TEST_KIND;

const MAX_SHOWN_CHARS: usize = 400;

/// What a FieldPolicyTest may hold.
pub fn test_schema() -> serde_json::Value {
    let (text, object) =
        (json!({"type": "string"}), json!({"type": "object", "required": ["apiVersion", "kind"]}));
    let list = |items: &serde_json::Value| json!({"type": "array", "items": items});
    let finding = json!({
        "type": "object",
        "required": ["field"],
        "properties": {"field": text, "reason": text, "rule": text, "message": text},
    });
    let case = json!({
        "type": "object",
        "required": ["name", "object"],
        "properties": {
            "name": text,
            "operation": {"type": "string", "enum": ["CREATE", "UPDATE", "DELETE"]},
            "object": object,
            "oldObject": object,
            "with": list(&object),
            "userInfo": {
                "type": "object",
                "properties": {"username": text, "uid": text, "groups": list(&text), "extra": {"type": "object"}},
            },
            "now": text,
            "causes": list(&finding),
            "warnings": list(&finding),
        },
    });
    json!({
        "type": "object",
        "required": ["policy", "cases"],
        "properties": {
            "apiVersion": {"type": "string", "enum": [TEST_KIND.api_version()]},
            "kind": {"type": "string", "enum": [TEST_KIND.name]},
            "metadata": {"type": "object"},
            "policy": text,
            "cases": list(&case),
        },
    })
}

/// One case of a test that fits [`test_schema`].
pub struct Case<'a> {
    index: usize,
    written: Value<'a>,
}

/// A cause or warning that one side has and the other lacks.
pub struct Difference {
    is_missing: bool,
    noun: &'static str,
    text: String,
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}: {}", if self.is_missing { "missing" } else { "unexpected" }, self.noun, self.text)
    }
}

impl<'a> Case<'a> {
    pub fn all(test: Value<'a>) -> impl Iterator<Item = Self> {
        list(test, "cases").enumerate().map(|(index, written)| Self { index, written })
    }

    pub fn name(&self) -> &'a str {
        self.written.text_at(&["name"])
    }

    pub fn written(&self) -> Value<'a> {
        self.written
    }

    /// The `rule` of each cause and warning that it expects, or `""` for one that names none.
    pub fn expected_rules(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        list(self.written, "causes")
            .chain(list(self.written, "warnings"))
            .map(|finding| finding.text_at(&["rule"]))
    }

    pub fn path(&self) -> Path {
        [Segment::Field("cases".to_owned()), Segment::Index(self.index)].into_iter().collect()
    }

    /// The time of the write, if the case states one.
    pub fn now(&self) -> Result<Option<SystemTime>, Violation> {
        let Some(written) = self.written.get("now").and_then(Value::as_str) else { return Ok(None) };
        let time = exception::parse_time(written);
        time.map(Some).ok_or_else(|| self.fault("now", Reason::Invalid, exception::TIME_RULE))
    }

    /// The verdict on the case's write, or why it is no write that the policy could see.
    pub fn judge(&self, engine: &Engine, scopes: Scopes<'_>) -> Result<Verdict, Violation> {
        let (object, old) =
            (self.written.get("object").unwrap_or(self.written), self.written.get("oldObject"));
        let operation = match (Operation::parse(self.written.text_at(&["operation"])), old) {
            (None | Some(Operation::Update), Some(_)) => Operation::Update,
            (Some(Operation::Update), None) => {
                return Err(self.fault("oldObject", Reason::Required, "for an UPDATE"));
            }
            (Some(_), Some(_)) => {
                return Err(self.fault("oldObject", Reason::Forbidden, "only an UPDATE has one"));
            }
            (operation, None) => operation.unwrap_or(Operation::Create),
        };
        // A misspelt kind would pass every case that expects no cause.
        if !engine.knows(&Kind::of(object)) {
            return Err(self.fault("object", Reason::Invalid, "is of no kind that the policy lists"));
        }

        let others: Vec<Arc<Document>> = list(self.written, "with")
            .filter_map(|other| Document::parse(other.raw()).ok())
            .map(Arc::new)
            .collect();
        let inventory = scopes.inventory(&others, true).seen_through(Submission::as_stored);
        let submission = Submission::new(scopes, object, old);
        let mut request = submission.request();
        if operation == Operation::Delete {
            request.old = Some(request.object);
        }
        let user = User {
            name: self.written.text_at(&["userInfo", "username"]),
            info: self.written.get("userInfo"),
        };
        let request = Request { operation, user, ..request };
        Ok(engine.judge_offline(&request, &Facts::new(&inventory)))
    }

    /// Causes are always compared, and warnings if the case lists any, or none.
    pub fn differences(&self, verdict: &Verdict) -> Vec<Difference> {
        let mut differences = compare("cause", list(self.written, "causes"), &verdict.causes);
        if self.written.get("warnings").is_some() {
            let warnings = verdict.warnings.iter().chain(&verdict.audited);
            differences.extend(compare("warning", list(self.written, "warnings"), warnings));
        }
        differences
    }

    fn fault(&self, key: &str, reason: Reason, detail: &str) -> Violation {
        let field = self.path().segments().iter().cloned().chain([Segment::Field(key.to_owned())]).collect();
        Violation { field, reason, value: None, detail: detail.to_owned() }
    }
}

/// The ids of the rules that found a violation, whatever it led to.
pub fn tripped_rules(verdict: &Verdict) -> impl Iterator<Item = &str> {
    let findings = verdict.causes.iter().chain(&verdict.warnings).chain(&verdict.audited);
    let violations = findings.filter(|finding| {
        matches!(finding.standing, Standing::Violated | Standing::Ratcheted | Standing::Excepted)
    });
    violations.map(|finding| &*finding.rule.id)
}

fn list<'a>(owner: Value<'a>, key: &str) -> impl Iterator<Item = Value<'a>> + use<'a> {
    owner.get(key).into_iter().flat_map(Value::items)
}

fn compare<'a>(
    noun: &'static str,
    expected: impl Iterator<Item = Value<'a>>,
    found: impl IntoIterator<Item = &'a Finding>,
) -> Vec<Difference> {
    let mut unmatched: Vec<(String, &Finding)> =
        found.into_iter().map(|finding| (finding.violation.field.to_string(), finding)).collect();
    // The most exact first, so that a loose one does not take the only finding that fits another.
    let mut expected: Vec<Value<'_>> = expected.collect();
    expected.sort_by_key(|expectation| Reverse(expectation.members().count()));

    let mut differences = Vec::new();
    for expectation in expected {
        let field = expectation.text_at(&["field"]);
        match unmatched.iter().position(|(at, finding)| at == field && fits(expectation, finding)) {
            Some(position) => {
                unmatched.remove(position);
            }
            None => differences.push(Difference { is_missing: true, noun, text: spell(expectation) }),
        }
    }
    let unexpected = |(_, finding): (_, &Finding)| {
        let text = format!("{finding} ({})", short_reason(finding.violation.reason.as_str()));
        Difference { is_missing: false, noun, text }
    };
    differences.extend(unmatched.into_iter().map(unexpected));
    differences
}

fn fits(expectation: Value<'_>, finding: &Finding) -> bool {
    let holds =
        |key, test: &dyn Fn(&str) -> bool| expectation.get(key).and_then(Value::as_str).is_none_or(test);
    let id = &*finding.rule.id;
    holds("reason", &|reason| short_reason(reason) == short_reason(finding.violation.reason.as_str()))
        && holds("rule", &|rule| id == rule || id.split_once('/').is_some_and(|(_, name)| name == rule))
        && holds("message", &|part| finding.message().contains(part))
}

fn short_reason(reason: &str) -> &str {
    reason.strip_prefix("FieldValue").unwrap_or(reason)
}

/// In the order of a finding's own line.
fn spell(expectation: Value<'_>) -> String {
    let mut text = expectation.text_at(&["field"]).to_owned();
    for (key, before, after) in [("message", ": ", ""), ("rule", " [", "]"), ("reason", " (", ")")] {
        if let Some(part) = expectation.get(key).and_then(Value::as_str) {
            text.extend([before, part, after]);
        }
    }
    Printable::new(&text, MAX_SHOWN_CHARS).to_string()
}
