//! The chart's values, and the fields of our custom resources.

use super::*;

#[test]
fn chart_values() {
    let this_chart = concat!(env!("CARGO_MANIFEST_DIR"), "/charts/fieldgate");
    let chart = env::var("FIELDGATE_TEST_CHART").unwrap_or(this_chart.into());
    let read = |name: &str| fs::read_to_string(Path::new(&chart).join(name)).unwrap();
    let schema: Value = serde_json::from_str(&read("values.schema.json")).unwrap();

    let mut promises = Promises::new();
    add_fields("", &schema, &schema, &mut promises);
    add_defaults("", &serde_saphyr::from_str(&read("values.yaml")).unwrap(), &mut promises);
    assert_kept("chart-values", &promises);
}

/// The API server drops a stored field that its definition no longer has.
#[test]
fn fields_of_custom_resources() {
    let definitions: Vec<Value> = serde_saphyr::from_multiple(&printed("crds")).unwrap();
    let mut promises = Promises::new();
    for definition in &definitions {
        let (name, spec) = (text(&definition["metadata"]["name"]), &definition["spec"]);
        for version in items(&spec["versions"]).iter().filter(|version| version["served"] == true) {
            let kind = format!("{}/{}", text(&spec["names"]["kind"]), text(&version["name"]));
            promises.insert(format!("{kind} is served as {name}, {}", text(&spec["scope"])));
            let schema = &version["schema"]["openAPIV3Schema"];
            add_fields(&kind, schema, schema, &mut promises);
        }
    }
    assert_kept("custom-resources", &promises);
}

/// Adds each thing that a schema accepts, so that a narrower schema lacks a line.
fn add_fields(path: &str, schema: &Value, root: &Value, promises: &mut Promises) {
    if let Some(reference) = schema["$ref"].as_str() {
        return add_fields(path, root.pointer(reference.trim_start_matches('#')).unwrap(), root, promises);
    }
    let types = schema["type"].as_str().into_iter().chain(items(&schema["type"]).iter().map(text));
    promises.extend(types.map(|name| format!("{path} takes {name}").trim_start().to_owned()));
    promises.extend(items(&schema["enum"]).iter().map(|value| format!("{path} takes {value}")));
    for flag in ["x-kubernetes-preserve-unknown-fields", "x-kubernetes-int-or-string"] {
        if schema[flag] == true {
            promises.insert(format!("{path} has {flag}"));
        }
    }

    for (name, field) in schema["properties"].as_object().into_iter().flatten() {
        let path = format!("{path}.{name}");
        if !items(&schema["required"]).iter().any(|required| required == name) {
            promises.insert(format!("{path} is optional"));
        }
        add_fields(&path, field, root, promises);
    }
    for (keyword, step) in [("items", "[]"), ("additionalProperties", ".*")] {
        if schema[keyword].is_object() {
            add_fields(&format!("{path}{step}"), &schema[keyword], root, promises);
        }
    }
}

fn add_defaults(path: &str, value: &Value, promises: &mut Promises) {
    match value {
        Value::Object(members) if !members.is_empty() => {
            members.iter().for_each(|(key, member)| add_defaults(&format!("{path}.{key}"), member, promises));
        }
        _ => {
            promises.insert(format!("{path} defaults to {value}"));
        }
    }
}
