//! Writing the AdmissionReview that answers one.

use std::collections::BTreeMap;
use std::fmt::Write;

use serde::Serialize;

use super::review::API_VERSION;
use crate::engine::{Action, Finding, Request, Verdict};
use crate::field::text::{Printable, Quoted};

/// How many findings of one action an answer lists.
pub const MAX_CAUSES: usize = 100;

/// Past 4096 characters in all, an API server cuts each warning to 256 and drops the rest without a word.
const MAX_WARNINGS: usize = 16;
const MAX_WARNING_CHARS: usize = 256;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Review<'a> {
    api_version: &'static str,
    kind: &'static str,
    response: Response<'a>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Response<'a> {
    uid: &'a str,
    allowed: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    status: Option<Status<'a>>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    warnings: Vec<String>,
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    audit_annotations: BTreeMap<&'static str, String>,
}

#[derive(Serialize)]
struct Status<'a> {
    code: u16,
    reason: &'static str,
    message: String,
    details: Details<'a>,
}

#[derive(Serialize)]
struct Details<'a> {
    group: &'a str,
    kind: &'a str,
    name: &'a str,
    causes: Vec<Cause>,
}

#[derive(Serialize)]
struct Cause {
    reason: &'static str,
    field: String,
    message: String,
}

/// The body that tells the API server of `verdict`.
pub fn answer(uid: &str, request: Option<&Request<'_>>, verdict: &Verdict) -> Vec<u8> {
    let mut audit_annotations = BTreeMap::new();
    if !verdict.audited.is_empty() {
        audit_annotations.insert("violations", lines(verdict, Action::Audit).join("\n"));
    }
    let response = Response {
        uid,
        allowed: verdict.is_allowed(),
        status: (!verdict.is_allowed()).then(|| denial(request, verdict)),
        warnings: warnings(verdict),
        audit_annotations,
    };
    let mut body = Vec::with_capacity(192);
    // Strings, numbers and a map with string keys always serialise, and a vector takes any write.
    let _ = serde_json::to_writer(
        &mut body,
        &Review { api_version: API_VERSION, kind: "AdmissionReview", response },
    );
    body
}

/// 403 and not 422, on which `kubectl apply --force` deletes the live object.
fn denial<'a>(request: Option<&'a Request<'_>>, verdict: &'a Verdict) -> Status<'a> {
    let kind = verdict.judged_as.as_ref().or(request.map(|request| &request.kind));
    let (group, kind) = kind.map_or(("", ""), |kind| (&*kind.group, &*kind.name));
    let name = request.map_or("", |request| request.name);

    // Clients print the message and not the causes, so it stands alone.
    let count = verdict.count(Action::Deny);
    let mut message = match request {
        Some(_) if count == 1 => format!("{} {} has 1 violation:", Printable::new(kind, 63), Quoted(name)),
        Some(_) => format!("{} {} has {count} violations:", Printable::new(kind, 63), Quoted(name)),
        None => "the review could not be judged:".to_owned(),
    };
    for line in lines(verdict, Action::Deny) {
        let _ = write!(message, "\n{line}");
    }
    let cause = |finding: &Finding| Cause {
        reason: finding.violation.reason.as_str(),
        field: finding.violation.field.to_string(),
        message: finding.message(),
    };
    let causes = verdict.causes.iter().take(MAX_CAUSES).map(cause).collect();
    Status { code: 403, reason: "Forbidden", message, details: Details { group, kind, name, causes } }
}

/// A line for each of the first findings, and a last one that counts the rest.
fn lines(verdict: &Verdict, action: Action) -> Vec<String> {
    let findings = verdict.findings(action);
    let rest = verdict.count(action) - findings.len().min(MAX_CAUSES);
    let shown = findings.iter().take(MAX_CAUSES).map(Finding::to_string);
    shown.chain((rest > 0).then(|| format!("and {rest} more"))).collect()
}

fn warnings(verdict: &Verdict) -> Vec<String> {
    let count = verdict.count(Action::Warn);
    let shown = if count > MAX_WARNINGS { MAX_WARNINGS - 1 } else { count };
    let rest = (count > shown).then(|| format!("and {} more warnings", count - shown));
    verdict.warnings.iter().take(shown).map(warning).chain(rest).collect()
}

/// A line that is too long loses its middle, so that it keeps its field and its rule.
fn warning(finding: &Finding) -> String {
    let line = finding.to_string();
    let excess = line.chars().count().saturating_sub(MAX_WARNING_CHARS);
    if excess == 0 {
        return line;
    }
    let (head, gap) = (MAX_WARNING_CHARS * 5 / 8, " ... ");
    line.chars().take(head).chain(gap.chars()).chain(line.chars().skip(head + gap.len() + excess)).collect()
}

#[cfg(test)]
mod tests {
    use serde_json::{Value, json};

    use super::*;
    use crate::engine::builtin;
    use crate::field::Reason;

    fn findings(count: usize, detail: &str) -> Vec<Finding> {
        vec![Finding::on_object(&builtin::LIMIT, Reason::Invalid, detail); count]
    }

    fn response(verdict: &Verdict) -> Value {
        serde_json::from_slice::<Value>(&answer("u", None, verdict)).unwrap()["response"].take()
    }

    #[test]
    fn an_allowed_review_says_nothing_else() {
        assert_eq!(response(&Verdict::default()), json!({"uid": "u", "allowed": true}));
    }

    #[test]
    fn causes_past_the_limit_are_counted() {
        for (count, last_line) in [(100, "Invalid value: x [fieldgate/limit]"), (101, "and 1 more")] {
            let status = &response(&Verdict { causes: findings(count, "x"), ..Verdict::default() })["status"];
            assert_eq!(status["details"]["causes"].as_array().unwrap().len(), 100);
            assert_eq!(status["message"].as_str().unwrap().lines().last(), Some(last_line));
        }
    }

    #[test]
    fn warnings_fit_what_an_api_server_passes_on() {
        let response =
            response(&Verdict { warnings: findings(20, &"é\n".repeat(300)), ..Verdict::default() });
        let warnings: Vec<&str> =
            response["warnings"].as_array().unwrap().iter().filter_map(Value::as_str).collect();
        assert_eq!((warnings.len(), warnings[15]), (16, "and 5 more warnings"));
        assert_eq!(warnings[0].chars().count(), 256);
        assert!(warnings[0].ends_with("[fieldgate/limit]") && !warnings[0].contains('\n'));
    }
}
