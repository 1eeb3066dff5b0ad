//! The direct form of an expression answers as the interpreter does, or not at all.

use bumpalo::Bump;
use proptest::prelude::*;
use proptest::sample::select;
use serde_json::json;

use super::POLICY_BUDGET;
use crate::cel::{Datum, Direct, Environment, Evaluator, Input, Program, Series};
use crate::json::Document;

fn compile(source: &str) -> (Program, Option<Direct>) {
    let compiled = Environment::field_policy(&["self", "x", "y"]).compile_with_direct(source, &["self"]);
    compiled.unwrap_or_else(|error| panic!("{source}: {error}"))
}

/// The direct answer where every variable is `json`, once the interpreter has confirmed it.
fn confirmed((program, direct): &(Program, Option<Direct>), json: &str) -> Option<bool> {
    let document = Document::parse(json).unwrap();
    let answer = direct.as_ref()?.holds(&|_| Input::Json(document.root()))?;
    let interpreted =
        Evaluator::new(POLICY_BUDGET).holds(program, |_| Ok(Datum::without_nulls(Some(document.root()))));
    assert_eq!(
        interpreted.map_err(|failure| failure.to_string()),
        Ok(answer),
        "{} on {json}",
        program.source()
    );
    Some(answer)
}

const ORDINARY: &str = r#"{"n": 3, "whole": 2.0, "half": 0.5, "s": "é-b", "none": null, "on": true,
    "list": ["a", "b"], "map": {"k": "v", "gone": null}, "twice": 1, "twice": 2, "\u0065scaped": "\u0061"}"#;

#[test]
fn everyday_expressions_are_answered() {
    let truths = [
        "self.n == 3 && self.n != 4 && self.n > 2 && self.n <= 3 && self.n + 1 >= 4 && self.whole == 2",
        "has(self.map.k) && !has(self.none) && !has(self.?other.k) && self.?map.k.hasValue()",
        "self.?none.?k.orValue('d') == 'd' && self.map[?'k'].orValue('') == 'v' && self.map['k'] != null",
        "self.s.startsWith('é') && self.s.endsWith('-' + 'b') && self.s.contains('-') && self.s.size() == 3",
        "'a' in self.list && 'k' in self.map && !('gone' in self.map) && self.n in [1, 3] && size(self.list) == 2",
        "self.list.all(a, self.list.exists(b, a == b)) && self.map.all(key, key == 'k')",
        "self.?other.orValue({}).all(key, false) && (self.on ? 'a' : 'b') == 'a' && (true || self.other)",
        "self.s.matches('^.-') && 'a, b'.findAll(r'[^,\\s]+').all(part, part in self.list)",
        "self.twice == 2 && self.escaped == 'a'",
    ];
    for source in truths {
        assert_eq!(confirmed(&compile(source), ORDINARY), Some(true), "{source}");
        assert_eq!(confirmed(&compile(&format!("!({source})")), ORDINARY), Some(false), "{source}");
    }
}

#[test]
fn errors_and_other_forms_are_left_to_the_interpreter() {
    for source in [
        "self.other == 1",
        "self.other == 1 || true",
        "self.s.?k.hasValue()",
        "self.half < 1",
        "self.n + 9223372036854775807 > 0",
        "self.list == self.list",
        "self.list[0] == 'a'",
        "self.list.exists_one(a, a == 'a')",
        "self.s.matches(self.s)",
        "self.n",
    ] {
        assert_eq!(confirmed(&compile(source), ORDINARY), None, "{source}");
    }
}

#[test]
fn large_values_are_left_to_the_interpreter_and_its_budget() {
    let keys: serde_json::Map<_, _> = (0..20_000).map(|key| (format!("k{key}"), json!(1))).collect();
    let value = json!({"list": vec![1; 2_000], "few": vec![1; 50], "map": keys, "text": "a".repeat(1 << 20)});
    for source in [
        "self.list.all(a, true)",
        "2 in self.list",
        "self.list.size() > 0",
        "self.few.all(a, self.few.all(b, true))",
        "has(self.map.k1)",
        "self.map.exists(key, false)",
        "self.text.contains('b')",
        "self.text.matches('b')",
        "self.text.findAll('a').size() > 0",
    ] {
        let compiled = compile(source);
        assert!(compiled.1.is_some(), "{source}");
        assert_eq!(confirmed(&compiled, &value.to_string()), None, "{source}");
    }
    assert_eq!(confirmed(&compile("self == 1"), &format!("1.{}", "0".repeat(100))), None);
}

#[test]
fn a_series_stops_answering_before_it_holds_much_memory() {
    let direct = compile("(self + self).size() > 0").1.unwrap();
    let (document, arena) = (Document::parse(json!("a".repeat(1000)).to_string()).unwrap(), Bump::new());
    let series = Series::new(&arena);
    let answers: Vec<_> =
        (0..1000).map(|_| direct.holds_in(&series, &|_| Input::Json(document.root()))).collect();
    assert_eq!((answers[0], answers[999]), (Some(true), None));
    assert!(arena.allocated_bytes() < 64 << 10);
}

fn json_text() -> impl Strategy<Value = String> {
    let scalars =
        ["null", "true", "0", "1", "1.0", "1.5", "1e19", r#""""#, r#""a""#, r#""\u0062""#, r#""é,a""#];
    select(scalars.map(str::to_owned).to_vec()).prop_recursive(3, 12, 3, |inner| {
        let member = (select(vec!["a", "b", r"\u0061"]), inner.clone())
            .prop_map(|(key, value)| format!(r#""{key}": {value}"#));
        prop_oneof![
            1 => prop::collection::vec(inner, 0..3).prop_map(|items| format!("[{}]", items.join(","))),
            3 => prop::collection::vec(member, 0..4).prop_map(|members| format!("{{{}}}", members.join(","))),
        ]
    })
}

/// One of the forms, with operands in the places of `<A>` and `<B>`.
fn filled(
    forms: &'static [&'static str],
    operand: BoxedStrategy<String>,
) -> impl Strategy<Value = String> + use<> {
    let fill = |(form, a, b): (&str, String, String)| form.replace("<A>", &a).replace("<B>", &b);
    (select(forms), operand.clone(), operand).prop_map(fill)
}

fn operand() -> BoxedStrategy<String> {
    const LEAVES: &[&str] =
        &["self", "x", "y", "self.a", "x.b", "y.a.b", "null", "true", "1", "'a'", "'b'", "''", "[]", "{}"];
    const FORMS: &[&str] = &[
        "x.?a.orValue(<A>)",
        "self.?a.b.orValue(<A>)",
        "self.a.?b.orValue(<A>)",
        "self[?<A>].orValue(<B>)",
        "self.?b[?<A>].orValue(<B>)",
        "self.?b[<A>].orValue(<B>)",
        "self[<A>]",
        "(<A> + <B>)",
        "[<A>, <B>]",
        "size(<A>)",
        "(<A>).findAll('[^,]*')",
        "(has(x.a) ? <A> : <B>)",
    ];
    select(LEAVES).prop_map(str::to_owned).prop_recursive(2, 4, 2, |inner| filled(FORMS, inner)).boxed()
}

fn condition() -> impl Strategy<Value = String> {
    const TESTS: &[&str] = &[
        "<A> == <B>",
        "<A> != null",
        "<A> < <B>",
        "<A> >= 1",
        "<A> in <B>",
        "(<A>).startsWith(<B>)",
        "(<A>).endsWith('a')",
        "(<A>).contains(<B>)",
        "(<A>).matches('^a')",
        "has((<A>).a)",
        "has(x.?a.b)",
        "has(x.?b.a.b)",
        "(<A>).?a.hasValue()",
        "x.?a.?b.hasValue()",
        "(<A>).exists(x, x == <B>)",
        "(<A>).all(y, y != <B>)",
    ];
    const CONNECTIVES: &[&str] = &[
        "!(<A>)",
        "(<A> && <B>)",
        "(<A> || <B>)",
        "(<A> ? <B> : false)",
        "self.all(x, <A>)",
        "x.exists(y, <A>)",
        "['a', 1].exists(x, <A>)",
    ];
    filled(TESTS, operand()).prop_recursive(2, 4, 2, |inner| filled(CONNECTIVES, inner))
}

proptest! {
    #![proptest_config(ProptestConfig { failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn any_answer_is_that_of_the_interpreter(source in condition(), values in prop::collection::vec(json_text(), 24)) {
        let compiled = compile(&source);
        for json in values {
            confirmed(&compiled, &json);
        }
    }

    #[test]
    fn what_a_series_remembers_changes_no_answer(source in condition(), values in prop::collection::vec(json_text(), 12)) {
        let (_, Some(direct)) = compile(&source) else { return Ok(()) };
        let documents: Vec<_> = values.into_iter().map(|json| Document::parse(json).unwrap()).collect();
        for fixed in &documents {
            let arena = Bump::new();
            let series = Series::new(&arena);
            for varying in &documents {
                let variable = |position| Input::Json(if position == 0 { varying } else { fixed }.root());
                prop_assert_eq!(direct.holds_in(&series, &variable), direct.holds(&variable));
            }
        }
    }
}
