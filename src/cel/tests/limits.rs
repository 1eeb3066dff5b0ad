use serde_json::json;

use super::{POLICY_BUDGET, compile, evaluate, evaluate_on_text};
use crate::cel::{Datum, Environment, Evaluator, Failure};
use crate::json::Document;

/// The stack of a thread that the runtime starts.
fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn the_budget_stops_every_way_to_run_long() {
    let value = json!({"list": (0..3000).collect::<Vec<_>>(), "text": "ab".repeat(100_000)});
    let doubling = format!("[[1]]{}.size() > 0", ".map(a, [a, a, a, a, a, a, a, a])".repeat(12));
    let growing = format!("[self.text]{}.size() > 0", ".map(a, a + a + a + a)".repeat(12));
    let sources = [
        "self.list.all(a, self.list.all(b, self.list.all(c, true)))",
        "self.list.exists(a, self.list.exists(b, 1 / 0 == 1)) || true",
        "self.list.all(a, !(-1 in self.list))",
        "self.list.all(a, self.list == self.list)",
        "self.list.all(a, (self.list + self.list).size() > 0)",
        "self.list.all(a, !self.text.contains('c'))",
        "self.list.all(a, self.text.size() > 0)",
        "self.list.exists(a, self.text - 1 == 0)",
        "self.list.all(a, !'b'.matches(string(a)))",
        "self.list.distinct().size() > 0",
        "self.text.replace('a', self.text) != ''",
        "self.list.map(a, '').join(self.text) != ''",
        "(self.text + self.text).split('').size() > 0",
        "self.list.all(a, self.text.indexOf('c') < 0)",
        "self.list.all(a, self.list.indexOf(-1) < 0)",
        "self.list.all(a, self.list.sum() > 0)",
        "self.list.all(i, a, self.list.all(j, b, true))",
        "self.list.transformMap(i, a, self.text + 'a').size() > 0",
        "sets.equivalent(self.list, self.list)",
        "self.text.findAll('a').size() > 0",
        "[url('/' + self.text)].all(u, self.list.all(a, u.getEscapedPath() != ''))",
        "[semver('1.0.0-' + self.text)].all(v, self.list.all(a, v == v))",
        "[{'a': self.text + 'a'}].all(m, self.list.exists(a, !m.?a.hasValue()))",
        "self.list.all(a, '%.999f%.999f%.999f'.format([1e308, 1e308, 1e308]).split('') != [])",
        "self.text.matches('[ab]{1000}c')",
        "lists.range(1000000).size() > 0",
        &doubling,
        &growing,
    ];
    for source in sources {
        let error = evaluate(source, &value).expect_err(source);
        assert!(error.contains("work budget"), "{source}: {error}");
    }
}

#[test]
fn honest_work_on_a_large_object_is_within_the_budget() {
    let names: Vec<String> = (0..10_000).map(|n| format!("name-{n}")).collect();
    let map: serde_json::Map<_, _> = names.iter().map(|name| (name.clone(), json!(1))).collect();
    let source = "self.names.distinct().size() == self.map.size() && self.names.all(n, self.map[n] == 1) \
        && self.names.filter(n, n.matches('^name-[0-9]+$')).size() == 10000";
    assert_eq!(evaluate(source, &json!({"names": names, "map": map})), Ok(true));
    let pairs = "self.all(a, self.exists(b, a == b))";
    assert_eq!(evaluate(pairs, &json!(names[..300])), Ok(true));
}

#[test]
fn a_runaway_expression_leaves_the_others_their_budget_until_the_policy_has_none() {
    let document = Document::parse(r#"{"a": {"b": 1}}"#).unwrap();
    let object = Datum::json(Some(document.root()));
    let evaluator = Evaluator::new(POLICY_BUDGET);
    let holds = |source: &str| evaluator.holds(&compile(source).unwrap(), |_| Ok(object.clone()));
    for round in 0..4 {
        assert!(holds(&format!("lists.range(99999{round}) == [] || object.a.b == 1")).is_err());
        if round < 3 {
            // The runaway was the first to read the object, and had nothing left to convert it with.
            assert_eq!(holds("object.a.b == 1"), Ok(true));
        }
    }
    assert_eq!(holds("object.a.b == 1"), Err(Failure::Spent { limit: 8_000_000, owner: "a policy" }));
}

#[test]
fn results_that_feed_one_another_cannot_nest_without_end() {
    let program = compile("[[[[[[[[self]]]]]]]]").unwrap();
    let evaluator = Evaluator::new(POLICY_BUDGET);
    let nest = |inner: Datum<'static>, _| evaluator.evaluate(&program, |_| Ok(inner.clone()));
    assert!((0..30).try_fold(Datum::null(), nest).is_ok());
    assert!(matches!((0..40).try_fold(Datum::null(), nest), Err(Failure::Spent { .. })));
}

#[test]
fn no_nesting_overflows_the_stack() {
    on_small_stack(|| {
        let shapes = [
            ("(", "true", ")"),
            ("[", "1", "]"),
            ("{1:", "1", "}"),
            ("!(", "true", ")"),
            ("-(", "1", ")"),
            ("1+", "1", ""),
            ("", "self", ".a"),
            ("", "self", "[0]"),
            ("", "'a'", ".trim()"),
            ("", "'a'", ".replace('a','a')"),
            ("", "[1]", ".map(a,a)"),
            ("dyn(", "1", ")"),
            ("true?1:", "1", ""),
            ("[1].all(a,", "true", ")"),
            ("[1].all(i,a,", "true", ")"),
            ("[1].transformMap(i,a,", "1", ")"),
            ("self.?a.orValue(", "1", ")"),
            ("[1].sortBy(a,", "1", ")[0]"),
            ("false||true&&1!=-(", "1", ")"),
        ];
        for (before, middle, after) in shapes {
            let nested = |depth: usize| format!("{}{middle}{}", before.repeat(depth), after.repeat(depth));
            let environments =
                [(Environment::field_policy(&["self"]), 32), (Environment::kubernetes(&["self"]), 64)];
            for (environment, limit) in environments {
                let program =
                    (1..=limit + 8).rev().find_map(|depth| environment.compile(&nested(depth)).ok());
                let program = program.filter(|program| program.source().len() >= nested(limit / 4).len());
                let _ = Evaluator::new(POLICY_BUDGET).evaluate(&program.unwrap(), |_| Ok(Datum::null()));
                let longest = nested((4096 - middle.len()) / (before.len() + after.len()));
                let refusal = format!("an expression may nest at most {limit} deep");
                assert_eq!(environment.compile(&longest).err(), Some(refusal), "{before}{middle}{after}");
            }
        }
        assert_eq!(evaluate(&format!("{}true", "!".repeat(4000)), &json!({})), Ok(true));
        assert_eq!(evaluate(&format!("{}true", "false||".repeat(500)), &json!({})), Ok(true));
        let deep = format!("{}{}", "[".repeat(10_000), "]".repeat(10_000));
        assert!(evaluate_on_text("self == self || '%s'.format(self) == ''", deep).is_err());
    });
}
