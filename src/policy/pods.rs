//! `match.pods`: a policy that is written for a Pod judges the templates of workloads too.

use super::compiled::Compiled;
use super::owner::{self, Owner};
use crate::engine::reader::Place;
use crate::engine::{Fact, Facts, Kind, Operation, Report, Request, Unknown, only_changes_custody};
use crate::json::{Nulls, Value};
use crate::kinds::pod_template;

/// Where a ControllerRevision keeps the Pod template of its StatefulSet.
const REVISION_TEMPLATE: &[&str] = &["data", "spec", "template"];

/// Judges a Pod or a workload, and excuses what must not keep a stored workload from having Pods.
pub fn validate(policy: &Compiled, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
    let path = template_path(&request.kind);
    judge_template(policy, request, path, facts, report);
    if report.findings().is_empty() {
        return;
    }
    match request.old {
        Some(old) if is_untouched(request.object, old, path) => report.excuse_all(),
        None if report.awaits_excuse() => excuse_by_owner(policy, request, facts, report),
        _ => {}
    }
}

/// Judges the stored object of an UPDATE. Nothing is excused, as its findings are what excuses.
pub fn validate_stored(policy: &Compiled, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
    judge_template(policy, request, template_path(&request.kind), facts, report);
}

/// A Pod is its own template.
fn template_path(kind: &Kind<'_>) -> &'static [&'static str] {
    pod_template::path(kind).unwrap_or_default()
}

fn judge_template(
    policy: &Compiled,
    request: &Request<'_>,
    path: &[&str],
    facts: &Facts<'_>,
    report: &mut Report,
) {
    let old = request.old.and_then(|old| old.descend(path));
    at_place(&Place::root(request.object), path, |place| {
        if let Some(object) = place.value() {
            policy.judge(&Request { object, old, ..request.clone() }, *place, facts, report);
        }
    });
}

/// A place borrows those above it, so it can be lent, but not returned.
fn at_place(place: &Place<'_>, path: &[&str], visit: impl FnOnce(&Place<'_>)) {
    match path.split_first() {
        Some((name, rest)) => at_place(&place.field(name), rest, visit),
        None => visit(place),
    }
}

/// Whether an UPDATE changes nothing that a Pod would run with: it scales, adopts, or ends a Job.
fn is_untouched(object: Value<'_>, old: Value<'_>, path: &[&str]) -> bool {
    if path.is_empty() {
        return only_changes_custody(object, old);
    }
    object.descend(path).zip(old.descend(path)).is_some_and(|(new, old)| new.same_as(old, Nulls::Absent))
}

fn excuse_by_owner(policy: &Compiled, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
    if !request.is_audit && !owner::is_workload_controller(request.user.name) {
        return;
    }
    let owner = match Owner::of(request, facts) {
        Fact::Present(owner) => owner,
        Fact::Unknown(why) if !request.is_audit => return suspend(report, "owner", &why),
        Fact::Absent | Fact::Unknown(_) => return,
    };
    let faults_of = |object: Value<'_>, path: &[&str]| {
        let (kind, name) = (owner.kind.borrowed(), owner.name());
        let create = Request { operation: Operation::Create, kind, name, object, ..request.clone() };
        let mut faults = Report::about(&owner.kind);
        judge_template(policy, &create, path, facts, &mut faults);
        faults
    };
    let current = faults_of(owner.object.root(), template_path(&owner.kind));
    if request.is_audit {
        return report.remove_shared(&current);
    }
    let remark = format!("allowed, as its {} {} has this fault too", owner.kind.name, owner.name()).into();
    report.excuse_shared(&current, Some(&remark));
    if !report.awaits_excuse() {
        return;
    }
    match owner.revision_of(request, facts) {
        Fact::Present(revision) => {
            let remark =
                format!("allowed, as an earlier revision of {} has this fault too", owner.name()).into();
            report.excuse_shared(&faults_of(revision.root(), REVISION_TEMPLATE), Some(&remark));
        }
        Fact::Absent => {}
        Fact::Unknown(why) => suspend(report, "ControllerRevision", &why),
    }
}

fn suspend(report: &mut Report, unknown: &str, why: &Unknown) {
    report.suspend_excusable(why, &format!("its {unknown} may excuse this, but is not known: {why}").into());
}
