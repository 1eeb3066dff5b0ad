use serde_json::{Value, json};

use crate::cel::{Budget, Datum, Environment, Evaluator, ListType, Schema};
use crate::json::Document;

impl Schema for &Value {
    fn type_name(&self) -> Option<&str> {
        self["type"].as_str()
    }

    fn format(&self) -> Option<&str> {
        self["format"].as_str()
    }

    fn property(self, name: &str) -> Option<Self> {
        self["properties"].get(name)
    }

    fn additional_properties(self) -> Option<Self> {
        self.get("additionalProperties")
    }

    fn items(self) -> Option<Self> {
        self.get("items")
    }

    fn list_type(self) -> ListType {
        match self["listType"].as_str() {
            Some("set") => ListType::Set,
            Some("map") => ListType::Map(vec!["name".to_owned()]),
            _ => ListType::Atomic,
        }
    }

    fn is_embedded_resource(self) -> bool {
        self["embedded"] == true
    }
}

fn assert_all_hold(properties: Value, object: Value, rules: &[&str]) {
    let schema = json!({"type": "object", "properties": properties});
    let document = Document::parse(object.to_string()).unwrap();
    for rule in rules {
        let program = Environment::kubernetes(&["self"]).compile(rule).unwrap();
        let outcome = Evaluator::new(Budget::KUBERNETES)
            .holds(&program, |_| Ok(Datum::resource(document.root(), &schema)));
        assert_eq!(outcome, Ok(true), "{rule}");
    }
}

#[test]
fn a_scalar_has_the_type_of_its_schema() {
    let of_format = |format| json!({"type": "string", "format": format});
    assert_all_hold(
        json!({"ratios": {"type": "array", "items": {"type": "number"}}, "count": {"type": "integer"}, "port": {},
            "day": of_format("date"), "at": of_format("date-time"), "for": of_format("duration"), "blob": of_format("byte")}),
        json!({"ratios": [2], "count": 2, "port": 80, "day": "2024-02-29", "at": "2024-02-29T01:00:00+01:00",
            "for": "3 days", "blob": "YQ=="}),
        &[
            "self.ratios[0] + 0.5 == 2.5 && self.count + 1 == 3 && type(self.port) == int",
            "self.day == self.at && type(self.at) == google.protobuf.Timestamp",
            "self.__for__ == duration('72h') && self.blob == b'a'",
        ],
    );
}

#[test]
fn the_names_of_properties_are_escaped_and_the_keys_of_maps_are_not() {
    let text = json!({"type": "string"});
    assert_all_hold(
        json!({"a-b.c/d__e": text, "namespace": text, "none": text, "map": {"type": "object", "additionalProperties": text}}),
        json!({"a-b.c/d__e": "x", "namespace": "n", "none": null, "map": {"a-b": "y", "none": null}}),
        &[
            "self.a__dash__b__dot__c__slash__d__underscores__e == 'x'",
            "self.namespace == 'n' && self.?__namespace__ == optional.of('n') && !has(self.none)",
            "self.map['a-b'] == 'y' && !has(self.map.a__dash__b) && self.map['none'] == null",
        ],
    );
}

#[test]
fn what_has_no_schema_is_hidden_but_counts_for_equality() {
    let (open, embedded) = (json!({"type": "object"}), json!({"type": "object", "embedded": true}));
    let pod = json!({"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "p", "labels": {}}, "spec": {}});
    assert_all_hold(
        json!({"a": open, "b": open, "c": open, "pod": embedded}),
        json!({"kind": "Probe", "metadata": {"generateName": "g", "labels": {}}, "a": {"x": 1}, "b": {"x": 1}, "c": {"x": 2}, "pod": pod}),
        &[
            "self.kind == 'Probe' && self.metadata.generateName == 'g' && !has(self.metadata.labels)",
            "self.pod.apiVersion == 'v1' && self.pod.metadata.name == 'p' && !has(self.pod.spec)",
            "!has(self.a.x) && self.a == self.b && self.a != self.c",
        ],
    );
}

#[test]
fn sets_and_map_lists_are_equal_in_any_order_and_add_without_duplicates() {
    let numbers = |list_type| json!({"type": "array", "listType": list_type, "items": {"type": "integer"}});
    let ports = json!({"type": "array", "listType": "map",
        "items": {"type": "object", "properties": {"name": {"type": "string"}, "port": {"type": "integer"}}}});
    let port = |name, port| json!({"name": name, "port": port});
    assert_all_hold(
        json!({"set": numbers("set"), "list": numbers("atomic"), "a": ports, "b": ports, "c": ports}),
        json!({"set": [1, 2], "list": [2, 1], "a": [port("x", 1), port("y", 2)], "b": [port("y", 2), port("x", 1)],
            "c": [port("z", 3), port("x", 9)]}),
        &[
            "self.set == self.list && self.list != self.set && self.set != [1, 3]",
            "self.set + [3, 1] == [3, 2, 1] && (self.set + [3, 1])[2] == 3 && size(self.list + self.set) == 4",
            "self.a == self.b && self.a != self.c && (self.a + self.c).map(p, p.port) == [9, 2, 3]",
        ],
    );
}
