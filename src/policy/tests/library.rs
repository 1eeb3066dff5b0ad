//! What the library's own cases, which `fieldgate test` runs, do not show.

use super::*;
use crate::engine::{NoSource, Step, WorkLimit};
use crate::policy::library::{self, Level};

#[test]
fn every_policy_loads_without_a_warning_and_explains_each_rule() {
    for entry in library::ALL {
        let policy = entry.compile().unwrap();
        assert_eq!(policy.name(), entry.name);
        assert_eq!(policy.warnings(&Default::default()), [], "{}", entry.name);
        assert!(policy.description().is_some(), "{}", entry.name);
        for rule in policy.documented_rules() {
            assert!(rule.summary.is_some() && rule.description.is_some(), "{}", rule.id.id);
        }
    }
}

#[test]
fn an_earlier_release_has_the_controls_of_its_day() {
    let is_allowed = |level, minor, spec: &str| {
        let pod = json!({"apiVersion": "v1", "kind": "Pod", "spec": yaml(spec)});
        write(&library::pod_security(level, minor).unwrap(), pod, None).is_allowed()
    };
    let probe = "containers: [{name: a, livenessProbe: {tcpSocket: {host: db}}}]";
    let sysctl = "securityContext: {sysctls: [{name: net.ipv4.tcp_rmem}]}";
    let windows = "{os: {name: windows}, securityContext: {runAsNonRoot: true}, containers: [{name: a}]}";
    for (level, spec, since, is_allowed_since) in [
        (Level::Baseline, probe, 34, false),
        (Level::Baseline, sysctl, 32, true),
        (Level::Restricted, windows, 25, true),
    ] {
        assert_eq!(is_allowed(level, Some(since - 1), spec), !is_allowed_since, "{spec}");
        assert_eq!(is_allowed(level, Some(since), spec), is_allowed_since, "{spec}");
        assert_eq!(is_allowed(level, None, spec), is_allowed_since, "{spec}");
    }
    assert!(is_allowed(
        Level::Restricted,
        Some(0),
        "{securityContext: {runAsNonRoot: true}, containers: [{name: a}]}"
    ));
}

/// Handing a review to a worker thread costs more than these rules do.
#[test]
fn a_confined_deployment_is_judged_on_the_thread_that_read_it() {
    let review =
        Document::parse(include_str!("../../../benches/reviews/deployment-restricted.json")).unwrap();
    let request = Request::write(review.root().descend(&["request", "object"]).unwrap(), None, "shop");
    let policy = library::pod_security(Level::Restricted, None).unwrap();
    let engine = Engine::new(vec![policy.into_validator()], Settings::default());
    let mut facts = Facts::new(&NoSource);
    facts.limit_work(WorkLimit::brief());
    let Step::Done(verdict) = engine.judge(&request, &facts) else { panic!("it needs a lookup") };
    assert!(!engine.is_slow(&request) && !facts.is_out_of_time());
    assert!(verdict.judged_as.is_some() && verdict.is_allowed() && verdict.warnings.is_empty());
}
