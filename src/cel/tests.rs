use serde_json::json;

use super::*;
use crate::json::Document;

fn evaluate(source: &str, value: &serde_json::Value) -> Result<bool, String> {
    evaluate_on_text(source, value.to_string())
}

fn evaluate_on_text(source: &str, json: String) -> Result<bool, String> {
    let document = Document::parse(json).unwrap();
    let expression = Expression::compile(source).unwrap_or_else(|error| panic!("{source}: {error}"));
    let request = Request::write(document.root(), None, "shop");
    Evaluator::new(&request).holds(&expression, Some(document.root()), None)
}

/// The stack of a thread that the runtime starts.
fn on_small_stack(test: impl FnOnce() + Send + 'static) {
    std::thread::Builder::new().stack_size(2 << 20).spawn(test).unwrap().join().unwrap();
}

#[test]
fn json_behaves_as_the_values_of_cel() {
    let value = json!({"n": 3, "f": 1.5, "s": "a-b", "none": null, "list": [1, 2], "nested": [[1], [2]],
        "map": {"b": [1], "a": {"k": "v"}}, "items": [{"n": 2}, {"n": 1}, {"n": 2}]});
    let truths = [
        "self.n - 5 == -2 && self.f > 1 && type(self.n) == int && type(self.list) == list",
        "!has(self.none) && !('none' in self) && self.?none.orValue(1) == 1 && oldSelf == null && self != null",
        "[1, 2] == self.list && self.list == [1, 2.0] && [2, 1] != self.list && self.list != self.map",
        "{'a': {'k': 'v'}, 'b': [1]} == self.map && self.map != {'a': 1, 'b': [1]}",
        "[1] in self.nested && self.list in [[1, 2]] && !(3 in self.list) && 'a' in self.map",
        "optional.of([1, 2]) == self.?list && self.?list.optMap(l, l.size()).value() == 2",
        "self.map.map(k, k) == ['a', 'b'] && self.list + [3] == [1] + [2, 3] && [0] + self.list == [0, 1, 2]",
        "self.items.distinct().size() == 2 && self.items.sortBy(i, i.n)[0].n == 1",
        "self.nested.flatten() == self.list && self.list.reverse() == [2, 1] && self.list.slice(0, 1) == [1]",
        "self.s.split('-').join('+') == 'a+b' && self.s.replace('-', '', 1) == 'ab' && self.s.indexOf('b') == 2",
        "'%d %s'.format([self.n, self.list]) == '3 [1, 2]' && math.greatest(self.list) == 2",
        "lists.range(3) == [0, 1, 2] && string(base64.decode('YQ==')) == 'a'",
        r"matches(self.s, '^a') && self.s.matches(self.s) && !'ü'.matches('\\w') && !'ü'.matches('\\' + 'w')",
        "self.list.all(object, object > 0) && self.list.exists(lists, lists == 2)",
        "request.userInfo.groups == [] && request.namespace == 'shop' && duration('1m') > duration('1s')",
        "quantity('1Gi') == quantity('1024Mi') && quantity(self.f) == quantity('1500m') && !isQuantity('1GB')",
        "quantity('1k').sub(1).asInteger() == 999 && !quantity('1m').isInteger() && quantity('-1').sign() == -1",
        "quantity('1e40').asApproximateFloat() == 1e40 && quantity(self.n).isGreaterThan(quantity('2'))",
    ];
    for source in truths {
        assert_eq!(evaluate(source, &value), Ok(true), "{source}");
    }
}

#[test]
fn names_and_patterns_are_checked_at_load() {
    let cases = [
        ("slef > 1", r#"unknown variable slef; did you mean "self"?"#),
        ("self.all(x, true) && x", "unknown variable x"),
        ("self.startWith('a')", "unknown function startWith"),
        ("lists.ranges(3) == []", "unknown function ranges"),
        ("isURL(self)", "unknown function isURL"),
        ("request.user == 'a'", "unknown field user under request"),
        ("self.matches('(')", "not a valid pattern: unclosed group"),
        ("a.B{c: 1} == self", "protocol buffer"),
        ("self >", "not valid CEL at 1:7"),
        ("", "not valid CEL"),
    ];
    for (source, expected) in cases {
        let error = Expression::compile(source).err().unwrap();
        assert!(error.starts_with(expected), "{source}: {error}");
    }
}

#[test]
fn the_fields_that_are_read_are_known() {
    let expression = Expression::compile(
        "has(object.spec.a) && object.?metadata.labels['x/y'].hasValue() && object.list[0].b == self.c[object.key]",
    );
    let spell = |read: &Read| format!("{} {}", read.variable.name(), read.path.join(" "));
    let reads: Vec<String> = expression.unwrap().reads().iter().map(spell).collect();
    assert_eq!(reads, ["object spec a", "object metadata labels x/y", "object list", "self c", "object key"]);
}

#[test]
fn no_error_quotes_a_value() {
    let sources = [
        "{'a': 1}[self] == 1",
        "self - 1 == 0",
        "self + 1 == 0",
        "self < 1",
        "int(self) == 1",
        "double(self) == 1.0",
        "bool(self)",
        "timestamp(self) == null",
        "duration(self) == null",
        "timestamp(0).getHours(self) == 0",
        "base64.decode(self) == b''",
        "quantity(self) == null",
        "'a'.matches(self)",
        "self.format([]) == ''",
        "{self: 1, self: 2} == {}",
        "[1][self] == 1",
        "self",
    ];
    for source in sources {
        let error = evaluate(source, &json!("hunter2(%z")).unwrap_err();
        assert!(!error.is_empty() && !error.contains("hunter2"), "{source}: {error}");
    }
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
        "self.text.indexOf(self.text.substring(100000) + 'c') < 0",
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
    let document = Document::parse(r#"{"a": 1}"#).unwrap();
    let request = Request::write(document.root(), None, "");
    let compile = |source: &str| Expression::compile(source).unwrap();
    let runaways = [0, 1, 2, 3].map(|n| compile(&format!("lists.range(99999{n}) == [] || object.a == 1")));
    let modest = compile("object.a == 1");
    let mut evaluator = Evaluator::new(&request);
    for runaway in &runaways {
        assert_eq!(evaluator.holds(&modest, None, None), Ok(true));
        assert!(evaluator.holds(runaway, None, None).is_err());
    }
    assert!(evaluator.holds(&modest, None, None).unwrap_err().contains("for a policy"));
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
            ("[1].sortBy(a,", "1", ")[0]"),
            ("false||true&&1!=-(", "1", ")"),
        ];
        for (before, middle, after) in shapes {
            let nested = |depth: usize| format!("{}{middle}{}", before.repeat(depth), after.repeat(depth));
            let deepest =
                (1..).take_while(|depth| Expression::compile(&nested(*depth)).is_ok()).last().unwrap();
            assert!((8..=40).contains(&deepest), "{before}{middle}{after}: {deepest}");
            let _ = evaluate(&nested(deepest), &json!({}));
            let longest = nested((MAX_BYTES - middle.len()) / (before.len() + after.len()));
            assert_eq!(Expression::compile(&longest).err(), Some(too_deep()), "{before}{middle}{after}");
        }
        assert_eq!(evaluate(&format!("{}true", "!".repeat(4000)), &json!({})), Ok(true));
        assert_eq!(evaluate(&format!("{}true", "false||".repeat(500)), &json!({})), Ok(true));
        let deep = format!("{}{}", "[".repeat(10_000), "]".repeat(10_000));
        assert!(evaluate_on_text("self == self || '%s'.format(self) == ''", deep).is_err());
    });
}
