use serde_json::json;

use super::{compile, evaluate};
use crate::cel::Read;

#[test]
fn json_behaves_as_the_values_of_cel() {
    let value = json!({"n": 3, "f": 1.5, "s": "a-b", "none": null, "list": [1, 2], "nested": [[1], [2]],
        "map": {"b": [1], "a": {"k": "v"}}, "items": [{"n": 2}, {"n": 1}, {"n": 2}]});
    let truths = [
        "self.n - 5 == -2 && self.f > 1 && type(self.n) == int && type(self.list) == list",
        "!has(self.none) && !('none' in self) && self.?none.orValue(1) == 1 && self != null",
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
        "duration('1m') > duration('1s')",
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
        ("isUrl(self)", r#"unknown function isUrl; did you mean "isURL"?"#),
        ("self.check('get')", "unknown function check"),
        ("self.all(k, k, true)", "the two variables of a macro"),
        ("self.all(k, v, true) && v", "unknown variable v"),
        ("self.findAll('(')", "not a valid pattern: unclosed group"),
        ("self.matches('(')", "not a valid pattern: unclosed group"),
        ("a.B{c: 1} == self", "protocol buffer"),
        ("self >", "not valid CEL at 1:7"),
        ("", "not valid CEL"),
    ];
    for (source, expected) in cases {
        let error = compile(source).err().unwrap();
        assert!(error.starts_with(expected), "{source}: {error}");
    }
}

#[test]
fn the_fields_that_are_read_are_known() {
    let expression = compile(
        "has(object.spec.a) && object.?metadata.labels['x/y'].hasValue() && object.list[0].b == self.c[object.key]",
    );
    let spell = |read: &Read| format!("{} {}", read.variable, read.path.join(" "));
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
        "[1, 2].transformMapEntry(i, v, {self: v}) == {}",
        "url(self) == null",
        "ip(self) == null",
        "cidr('::/0').containsCIDR(self)",
        "semver(self, true) == null",
        "'a'.findAll(self) == []",
        "[self].sum() == 1",
        "self.a == 1",
        "[1][self] == 1",
        "self",
    ];
    for source in sources {
        let error = evaluate(source, &json!("hunter2(%z")).unwrap_err();
        assert!(!error.is_empty() && !error.contains("hunter2"), "{source}: {error}");
    }
}

#[test]
fn a_name_that_looks_escaped_gets_a_warning() {
    let program =
        compile("self.x__dash__y == 1 && has(self.?a.__namespace__) && self.__proto__ == self['a__dot__b']");
    let expected = [
        "field names are not escaped here: for .x__dash__y, write ['x-y']",
        "field names are not escaped here: for .__namespace__, write ['namespace']",
    ];
    assert_eq!(program.unwrap().warnings(), expected);
}

#[test]
fn only_a_macro_over_a_list_or_map_is_a_loop() {
    for (source, has_loop) in
        [("self.all(k, v, v)", true), ("self.?a.orValue(self.b).?c.optMap(c, c)", false)]
    {
        assert_eq!(compile(source).unwrap().has_loop(), has_loop, "{source}");
    }
}

#[test]
fn every_extension_of_a_field_policy_can_be_called() {
    let truths = [
        "math.least(2, 1.5) == 1.5 && math.abs(-1) == 1 && math.sign(-2) == -1 && math.sqrt(4) == 2.0",
        "math.ceil(1.2) + math.floor(1.8) + math.round(1.5) + math.trunc(1.9) == 6.0",
        "math.isFinite(1.0) && !math.isInf(1.0) && !math.isNaN(1.0)",
        "math.bitAnd(3, 6) + math.bitOr(1, 2) + math.bitXor(3, 1) + math.bitNot(0) == 6",
        "math.bitShiftLeft(1, 3) == 8 && math.bitShiftRight(8, 3) == 1",
        "base64.encode(b'a') == 'YQ==' && 'ab'.reverse() == 'ba' && [2, 1].sort() == [1, 2]",
        "[1, 2].existsOne(n, n == 2) && 'a b'.matches('(?x) a') && [1, 'a'].size() == 2 && 1 == 1.0",
    ];
    for source in truths {
        assert_eq!(evaluate(source, &json!(null)), Ok(true), "{source}");
    }
}
