use super::*;
use crate::engine::{Class, rules};
use crate::json::Document;

rules! {
    TYPE = "test/type" { summary: "types are right" }
    UNKNOWN = "test/unknown" { class: Class::Advice }
}

const STRICT: Dialect = Dialect::kubernetes(RULES[0]);

model! {
    struct Outer<'a> {
        size: Field<'a, i32> = "clusterSize",
        ratio: Field<'a, f64>,
        flag: Field<'a, bool>,
        inner: Section<'a, Inner<'a>>,
        items: List<'a, Whole<&'a Inner<'a>>>,
        plain: List<'a, &'a Inner<'a>>,
        later: List<'a, Unread>,
        tags: Map<'a, &'a str>,
        secret: Redacted<Field<'a, &'a Inner<'a>>>,
    }
    struct Inner<'a> {
        name: Field<'a, &'a str>,
        port: Field<'a, IntOrString<'a>>,
        memory: Field<'a, Amount<'a>>,
    }
}

/// Reads `json`, lets `inspect` look at the model, and returns the findings.
fn read(dialect: Dialect, json: &str, inspect: impl FnOnce(&Outer<'_>)) -> Vec<Finding> {
    let (document, arena, mut report) = (Document::parse(json).unwrap(), Arena::new(), Report::default());
    inspect(&Reader::new(&arena, dialect, &mut report).read(document.root()));
    report.findings
}

fn faults(dialect: Dialect, json: &str) -> Vec<String> {
    read(dialect, json, |_| {}).iter().map(|finding| finding.violation.field.to_string()).collect()
}

#[test]
fn a_field_is_present_absent_or_unreadable() {
    for (json, expected) in [
        (r#"{"inner": {"name": "a"}}"#, Some(Some("a"))),
        (r#"{"inner": {"name": null}}"#, Some(None)),
        (r#"{"inner": {}}"#, Some(None)),
        ("{}", Some(None)),
        (r#"{"inner": {"name": 7}}"#, None),
        (r#"{"inner": "a"}"#, None),
    ] {
        let findings = read(STRICT, json, |outer| {
            let name = outer.inner.name;
            assert_eq!(name.readable(), expected, "{json}");
            assert_eq!(name.or("x"), expected.map(|text| text.unwrap_or("x")), "{json}");
            let states = [name.is_present(), name.is_absent(), name.is_unreadable()];
            assert_eq!(states.iter().filter(|holds| **holds).count(), 1, "{json}");
        });
        assert_eq!(findings.len(), usize::from(expected.is_none()), "{json}");
    }
}

#[test]
fn every_wrong_type_is_reported_at_its_own_path() {
    let json = r#"{"clusterSize": 2147483648, "items": [{"port": 1.5}, null, {"memory": "8GB"}], "tags": {"a.b": 1}}"#;
    assert_eq!(
        faults(STRICT, json),
        ["clusterSize", "items[0].port", "items[2].memory", "items[1]", "tags[a.b]"]
    );
}

#[test]
fn an_absent_field_has_the_path_that_it_would_have() {
    read(STRICT, r#"{"tags": {"b": "2", "a": "1"}}"#, |outer| {
        assert_eq!(outer.inner.name.place.path().to_string(), "inner.name");
        assert_eq!(outer.items.place.item(3).field("x").path().to_string(), "items[3].x");
        assert_eq!(outer.tags.entry("c").place.path().to_string(), "tags[c]");
        assert_eq!((outer.tags.entry("b").get(), outer.tags.entry("c").is_absent()), (Some("2"), true));
    });
}

#[test]
fn go_matches_names_in_any_case_and_takes_the_last() {
    let json = r#"{"clustersize": 2, "ClusterSize": 1}"#;
    read(STRICT, json, |outer| assert!(outer.size.is_absent()));
    read(Dialect { folds_case: true, ..STRICT }, json, |outer| {
        assert_eq!((outer.size.get(), outer.size.place.key()), (Some(2), "clustersize"));
    });
}

#[test]
fn a_dialect_says_what_null_is() {
    let json = r#"{"items": [null], "tags": {"a": null}}"#;
    read(STRICT, json, |outer| assert!(outer.items.has_gaps() && outer.tags.is_empty()));
    let lenient = Dialect { null_items_are_absent: true, keeps_null_entries: true, ..STRICT };
    let findings = read(lenient, json, |outer| {
        assert!(outer.items.holds_nothing() && !outer.items.is_empty() && !outer.items.has_gaps());
        assert!(outer.tags.entries()[0].is_absent());
    });
    assert!(findings.is_empty());
    read(Dialect { null_objects_are_empty: true, ..lenient }, r#"{"plain": [null]}"#, |outer| {
        let name = outer.plain.values().next().unwrap().name;
        assert_eq!((name.is_absent(), name.place.path().to_string().as_str()), (true, "plain[0].name"));
    });
}

#[test]
fn a_lone_item_has_no_index() {
    let json = r#"{"items": {"name": 7}}"#;
    assert_eq!(faults(STRICT, json), ["items"]);
    assert_eq!(faults(Dialect { wraps_single_items: true, ..STRICT }, json), ["items.name"]);
}

#[test]
fn a_quoted_scalar_is_json_or_infinite() {
    let dialect = Dialect { unquotes_scalars: true, ..STRICT };
    let json = r#"{"clusterSize": "1e3", "flag": "true"}"#;
    assert_eq!(faults(STRICT, json), ["clusterSize", "flag"]);
    read(dialect, json, |outer| assert_eq!((outer.size.get(), outer.flag.get()), (Some(1000), Some(true))));
    for (text, expected) in [
        ("2.5", Some(2.5)),
        ("-Infinity", Some(f64::NEG_INFINITY)),
        ("NaN", None),
        ("inf", None),
        ("+1", None),
        ("", None),
    ] {
        read(dialect, &format!(r#"{{"ratio": "{text}"}}"#), |outer| {
            assert_eq!(outer.ratio.get(), expected, "{text}")
        });
    }
    assert_eq!(faults(dialect, r#"{"clusterSize": "Infinity"}"#), ["clusterSize"]);
}

#[test]
fn an_unknown_field_is_reported_with_the_name_that_it_misspells() {
    let json = r#"{"cluster_size": 1, "tgas": {}, "colour": 1, "none": null}"#;
    assert!(faults(STRICT, json).is_empty());
    let findings = read(Dialect { unknown_field_rule: Some(&UNKNOWN), ..STRICT }, json, |_| {});
    let hints: Vec<_> = findings
        .iter()
        .map(|finding| finding.violation.detail.split_once("; ").map(|(_, hint)| hint))
        .collect();
    assert_eq!(hints, [Some(r#"did you mean "clusterSize"?"#), Some(r#"did you mean "tags"?"#), None]);
}

#[test]
fn a_whole_value_knows_of_faults_beneath_it() {
    read(STRICT, r#"{"items": [{"name": 7}, {"name": "a"}]}"#, |outer| {
        assert_eq!(outer.items.values().map(|item| item.is_whole).collect::<Vec<_>>(), [false, true]);
    });
}

#[test]
fn only_faults_beneath_a_redacted_field_are_sensitive() {
    let findings = read(STRICT, r#"{"flag": 1, "secret": {"name": 1234}}"#, |_| {});
    assert_eq!(findings.iter().map(|finding| finding.is_sensitive).collect::<Vec<_>>(), [false, true]);
}

/// More empty objects than one model may hold.
fn too_many(field: &str) -> String {
    format!(r#"{{"{field}": [{}{{"name": 7}}]}}"#, "{},".repeat(MAX_MODEL_BYTES / size_of::<Inner<'_>>()))
}

#[test]
fn past_the_size_limit_the_rest_is_unreadable() {
    let findings = read(STRICT, &too_many("items"), |outer| {
        let items = outer.items.items();
        assert!(items[0].is_present() && items[items.len() - 1].is_unreadable());
    });
    assert_eq!(findings.iter().map(|finding| &*finding.rule.id).collect::<Vec<_>>(), [builtin::LIMIT.id]);
}

#[test]
fn a_scratch_reads_a_list_that_is_past_the_size_limit() {
    let (mut scratch, mut report) = (Scratch::new(STRICT), Report::default());
    let findings = read(STRICT, &too_many("later"), |outer| {
        for (place, _) in outer.later.placed() {
            assert!(scratch.read::<Field<'_, &Inner<'_>>>(*place, &mut report).is_present());
        }
    });
    assert!(findings.is_empty());
    assert_eq!(report.findings.iter().map(|finding| &*finding.rule.id).collect::<Vec<_>>(), [TYPE.id]);
}
