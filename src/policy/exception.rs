//! FieldPolicyException: its CustomResourceDefinition, and how it is loaded and checked.

use std::sync::LazyLock;
use std::time::SystemTime;

use k8s_openapi::jiff::Timestamp;
use serde_json::json;
use wildmatch::WildMatch;

use super::crd::{self, list, structure, text};
use super::load::misfits;
use crate::engine::builtin::POLICY_VALID;
use crate::engine::reader::Place;
use crate::engine::{Exception, Kind, ObjectPattern, Report};
use crate::field::{Path, Reason, Segment, Violation, names};
use crate::json::{Type, Value};
use crate::kinds::Schema;

/// The kind of an exception.
pub const KIND: Kind<'static> = Kind::new("fieldgate.dev", "v1alpha1", "FieldPolicyException");

/// The resource name of exceptions.
pub const PLURAL: &str = "fieldpolicyexceptions";

/// What is said of an exception from `expires` on.
pub const EXPIRED: &str = "the exception has expired, and covers nothing";

/// How many `rules`, and how many `objects`, one exception may have.
const MAX_ENTRIES: usize = 256;

/// No rule id and no name is longer.
const MAX_GLOB_BYTES: usize = 512;

static SCHEMA: LazyLock<Schema> = LazyLock::new(|| Schema::of_json(&crd::manifest(&KIND, spec())));

/// The CustomResourceDefinition of FieldPolicyException.
pub fn crd() -> serde_json::Value {
    let description = "FieldPolicyException lets some objects break some rules. A violation that it covers is a \
        warning. It is cluster-scoped, so that a team cannot excuse itself.";
    let columns = json!([
        {"name": "Rules", "type": "string", "jsonPath": ".spec.rules"},
        {"name": "Expires", "type": "string", "jsonPath": ".spec.expires"},
    ]);
    crd::definition(&KIND, PLURAL, description, columns, json!({"spec": spec(), "status": crd::status()}))
}

fn spec() -> serde_json::Value {
    let object = json!({
        "namespace": text("A glob over the namespace. A cluster-scoped object matches none, not even *."),
        "kind": text("A glob over the kind."),
        "name": text("A glob over the name. Writers choose names, so give the namespace too."),
    });
    let properties = json!({
        "rules": list("Globs over the ids of the rules that may be broken, as in images/*.", json!({"type": "string"})),
        "objects": list(
            "The objects that may break them.",
            structure("Globs that the written object must all match. There is at least one.", &[], object),
        ),
        "reason": text("Why the exception is made, and where that is tracked."),
        "expires": text("When it ends, in RFC 3339. A bare date is the start of that day in UTC."),
    });
    structure(
        "Which objects may break which rules, and until when.",
        &["rules", "objects", "reason"],
        properties,
    )
}

/// Compiles a FieldPolicyException object, or lists all that is wrong with it.
pub fn compile(object: Value<'_>) -> Result<Exception, Vec<Violation>> {
    // Values of the wrong type are misfits, so the rest takes them for absent.
    let mut faults = misfits(object, &SCHEMA);
    let (root, mut report) = (Place::root(object), Report::default());
    let (metadata, spec) = (root.field("metadata"), root.field("spec"));
    let (rules, objects, reason) = (spec.field("rules"), spec.field("objects"), spec.field("reason"));
    check_length(&rules, &mut report);
    check_length(&objects, &mut report);
    if written(&reason).is_some_and(|reason| reason.trim().is_empty()) {
        report.required(&POLICY_VALID, &reason, "");
    }
    let exception = Exception {
        name: name(&metadata, &mut report),
        rules: rules.items().take(MAX_ENTRIES).filter_map(|rule| glob(&rule, &mut report)).collect(),
        objects: objects.items().take(MAX_ENTRIES).map(|entry| pattern(&entry, &mut report)).collect(),
        expires: expiry(&spec.field("expires"), &mut report),
    };
    faults.extend(report.into_violations());
    if faults.is_empty() { Ok(exception) } else { Err(faults) }
}

/// What makes a valid exception cover less than it seems to: its expiry, and the [`mistakes`].
pub fn warnings(exception: &Exception, now: SystemTime) -> Vec<Violation> {
    let mut warnings = mistakes(exception);
    if exception.is_expired(now) {
        warnings.push(warning(Path::of_fields("spec.expires"), EXPIRED));
    }
    warnings
}

/// The globs that can match no rule which an exception reaches.
pub fn mistakes(exception: &Exception) -> Vec<Violation> {
    let mut warnings = Vec::new();
    for (index, glob) in exception.rules.iter().map(ToString::to_string).enumerate() {
        let detail = if !glob.contains(['/', '*', '?']) {
            format!("a rule's id has two parts; for all rules of a policy or pack, write {glob}/*")
        } else if !Exception::may_reach(&glob) {
            "no exception reaches fieldgate's own rules".to_owned()
        } else {
            continue;
        };
        let rules = Path::of_fields("spec.rules");
        warnings.push(warning(
            rules.segments().iter().cloned().chain([Segment::Index(index)]).collect(),
            &detail,
        ));
    }
    warnings
}

fn warning(field: Path, detail: &str) -> Violation {
    Violation { field, reason: Reason::Invalid, value: None, detail: detail.to_owned() }
}

fn written<'a>(at: &Place<'a>) -> Option<&'a str> {
    at.value()?.as_str()
}

fn name(metadata: &Place<'_>, report: &mut Report) -> String {
    let at = metadata.field("name");
    match written(&at) {
        None if metadata.value().is_some() => {
            report.required(&POLICY_VALID, &at, "each warning names the exception");
        }
        Some(name) if !names::is_dns1123_subdomain(name) => {
            report.invalid(&POLICY_VALID, &at, crd::NAME_RULE);
        }
        _ => {}
    }
    written(&at).unwrap_or_default().to_owned()
}

fn check_length(list: &Place<'_>, report: &mut Report) {
    let count = list.items().count();
    if count > MAX_ENTRIES {
        report.too_many(&POLICY_VALID, list, count, MAX_ENTRIES);
    } else if count == 0 && list.value().is_some_and(|list| list.json_type() == Type::Array) {
        report.required(&POLICY_VALID, list, "must have at least one item");
    }
}

fn glob(at: &Place<'_>, report: &mut Report) -> Option<WildMatch> {
    match written(at)?.trim() {
        "" => report.invalid(&POLICY_VALID, at, "must not be empty; * matches everything"),
        glob if glob.len() > MAX_GLOB_BYTES => report.too_long(&POLICY_VALID, at, MAX_GLOB_BYTES),
        glob => return Some(WildMatch::new(glob)),
    };
    None
}

fn pattern(entry: &Place<'_>, report: &mut Report) -> ObjectPattern {
    let is_blank =
        |entry: Value<'_>| entry.json_type() == Type::Object && entry.members().all(Value::is_null);
    if entry.value().is_some_and(is_blank) {
        report.required(&POLICY_VALID, entry, "needs at least one of namespace, kind and name");
    }
    let [namespace, kind, name] = ["namespace", "kind", "name"].map(|key| glob(&entry.field(key), report));
    ObjectPattern { namespace, kind, name }
}

fn expiry(at: &Place<'_>, report: &mut Report) -> Option<SystemTime> {
    let time = parse_time(written(at)?);
    if time.is_none() {
        report.invalid(&POLICY_VALID, at, TIME_RULE);
    }
    time
}

/// What [`parse_time`] takes, as the detail of a violation.
pub const TIME_RULE: &str =
    "must be a date or an RFC 3339 time with its zone, as in 2027-03-01 or 2027-03-01T12:00:00Z";

/// A time in RFC 3339, or a date, which is the start of that day in UTC.
pub fn parse_time(text: &str) -> Option<SystemTime> {
    let time = text.parse::<Timestamp>().or_else(|_| format!("{text}T00:00:00Z").parse());
    time.ok().map(SystemTime::from)
}
