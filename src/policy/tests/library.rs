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
    facts.limit_work(WorkLimit::brief_but_untimed());
    let Step::Done(verdict) = engine.judge(&request, &facts) else { panic!("it needs a lookup") };
    assert!(!engine.is_slow(&request) && !facts.is_out_of_time());
    assert!(verdict.judged_as.is_some() && verdict.is_allowed() && verdict.warnings.is_empty());
}

#[test]
fn only_a_long_loop_is_left_to_a_worker() {
    let policy = policy("rules: [{field: spec.items, expression: 'self.all(a, self.all(b, a + b >= 0))'}]");
    let engine = Engine::new(vec![policy.into_validator()], Settings::default());
    for (count, needs_worker) in [(3, false), (100, true)] {
        let object = object(json!({"spec": {"items": vec![1; count]}}));
        let request = Request::write(object.root(), None, "shop");
        let mut facts = Facts::new(&NoSource);
        facts.limit_work(WorkLimit::brief_but_untimed());
        engine.judge(&request, &facts);
        assert_eq!(facts.is_out_of_time(), needs_worker, "{count}");

        facts.limit_work(WorkLimit::default());
        assert!(engine.judge_offline(&request, &facts).is_allowed(), "{count}");
    }
}
