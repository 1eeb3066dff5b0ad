//! The parts of the chart that follow from the code, and the tests that keep them from drifting.
//!
//! `FIELDGATE_BLESS=1 cargo test --lib chart::` writes them again.

#[path = "../tests/chart/generated.rs"]
mod generated;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;

use serde_json::{Map, Value, json};

use crate::engine::{Kind, Validator};
use crate::kinds::Kinds;
use crate::packs::{self, Lookup, Pack};
use crate::policy::{self, exception, library};

fn chart(path: &str) -> PathBuf {
    [env!("CARGO_MANIFEST_DIR"), "charts/fieldgate", path].iter().collect()
}

fn read(path: &str) -> String {
    std::fs::read_to_string(chart(path)).unwrap()
}

fn webhook_rule(kind: &Kind<'_>, operations: &[&str], resources: &[String], scope: &str) -> Value {
    json!({
        "apiGroups": [kind.group],
        "apiVersions": [kind.version],
        "operations": operations,
        "resources": resources,
        "scope": scope,
    })
}

fn webhook_rules(pack: &Pack) -> Vec<Value> {
    let mut groups: BTreeMap<_, (&Kind<'_>, Vec<String>)> = BTreeMap::new();
    for resource in pack.resources {
        let kind = &resource.kind;
        let (_, names) =
            groups.entry((kind.api_version(), resource.operations)).or_insert((kind, Vec::new()));
        names.push(resource.plural.to_owned());
        names.extend(resource.replicas.map(|_| format!("{}/scale", resource.plural)));
    }
    let mut rules = Vec::new();
    for ((_, operations), (kind, names)) in groups {
        let operations: Vec<&str> = operations.iter().map(|operation| operation.as_str()).collect();
        rules.push(webhook_rule(kind, &operations, &names, "Namespaced"));
    }
    rules
}

/// The fewest RBAC rules that allow these lookups, each a group, a resource and how it is read.
fn rbac_rules<'a>(reads: impl Iterator<Item = (&'a str, &'a str, Lookup)>) -> Vec<Value> {
    let mut is_watched: BTreeMap<_, bool> = BTreeMap::new();
    for (group, plural, lookup) in reads {
        *is_watched.entry((group, plural)).or_default() |= lookup == Lookup::ByIndex;
    }
    let mut rules: BTreeMap<_, Vec<&str>> = BTreeMap::new();
    for ((group, plural), is_watched) in is_watched {
        let verbs: &[&str] = if is_watched { &["get", "list", "watch"] } else { &["get"] };
        rules.entry((group, verbs)).or_default().push(plural);
    }
    let rule =
        |((group, verbs), resources)| json!({"apiGroups": [group], "resources": resources, "verbs": verbs});
    rules.into_iter().map(rule).collect()
}

fn pack_summary(pack: &Pack) -> Value {
    // Secrets are granted by a value of their own, never by turning a pack on.
    let (secrets, others): (Vec<_>, Vec<_>) = pack.reads.iter().partition(|read| read.kind == Kind::SECRET);
    let reads = others.iter().map(|read| (&*read.kind.group, read.plural, read.lookup));
    let scaled = pack.resources.iter().filter(|resource| resource.replicas.is_some());
    let parents = scaled.map(|resource| (&*resource.kind.group, resource.plural, Lookup::ByName));
    json!({
        "rules": webhook_rules(pack),
        "reads": rbac_rules(reads.chain(parents)),
        "readsSecrets": !secrets.is_empty(),
    })
}

fn policy_summary() -> Value {
    let routes = Kinds::default().scale_routes();
    let parents = routes.iter().map(|route| (&*route.kind.group, &*route.plural, Lookup::ByName));
    let owners: Vec<(Kind<'_>, String)> = owner_kinds().into_iter().map(with_plural).collect();
    let owners = owners.iter().map(|(kind, plural)| (&*kind.group, plural.as_str(), Lookup::ByName));
    let context = [
        ("", "namespaces", Lookup::ByIndex),
        ("apiextensions.k8s.io", "customresourcedefinitions", Lookup::ByIndex),
    ];
    let (kind, plurals) = (policy::KIND, [policy::PLURAL, exception::PLURAL].map(str::to_owned));
    let statuses = plurals.each_ref().map(|plural| format!("{plural}/status"));
    let library: Map<_, _> =
        library::ALL.iter().map(|entry| (entry.name.to_owned(), library_reads(entry))).collect();
    json!({
        "rules": [webhook_rule(&kind, &["CREATE", "UPDATE"], &plurals, "Cluster")],
        "reads": rbac_rules(parents.chain(owners).chain(context)),
        "access": [
            {"apiGroups": [kind.group], "resources": plurals, "verbs": ["get", "list", "watch"]},
            {"apiGroups": [kind.group], "resources": statuses, "verbs": ["patch"]},
        ],
        "library": library,
    })
}

/// What any policy with `match.pods` looks up.
fn owner_kinds() -> BTreeSet<Kind<'static>> {
    library::find("image-tags").unwrap().compile().unwrap().references()
}

fn with_plural(kind: Kind<'static>) -> (Kind<'static>, String) {
    let plural = Kinds::default().plural(&kind).unwrap().to_owned();
    (kind, plural)
}

/// The RBAC rules that a policy of the library needs beyond those of any policy.
fn library_reads(entry: &library::Entry) -> Value {
    let policy = entry.compile().unwrap();
    assert!(policy.references().is_subset(&owner_kinds()), "{} looks up more by name", entry.name);
    let mut rules = Vec::new();
    for index in policy.indexes().iter().filter(|index| index.kind.name != "Namespace") {
        let (kind, plural) = with_plural(index.kind.clone());
        let mut rule =
            json!({"apiGroups": [kind.group], "resources": [plural], "verbs": ["get", "list", "watch"]});
        if let Some(only) = &index.only {
            rule["resourceNames"] = json!([only.name]);
        }
        rules.push(rule);
    }
    rules.into()
}

#[test]
fn no_policy_may_be_named_like_a_pack() {
    let taken: BTreeSet<&str> = packs::ALL.iter().map(|pack| pack.name).chain(["fieldgate"]).collect();
    assert_eq!(BTreeSet::from(policy::RESERVED_NAMES), taken);
}

#[test]
fn the_rules_rbac_and_crds_are_those_of_the_code() {
    let summaries: Map<_, _> =
        packs::ALL.iter().map(|pack| (pack.name.to_owned(), pack_summary(pack))).collect();
    let mut files =
        vec![("packs.json".to_owned(), summaries.into()), ("policies.json".to_owned(), policy_summary())];
    let crds = packs::ALL
        .iter()
        .map(|pack| (pack.name, (pack.crds)()))
        .chain([("policies", vec![policy::crd(), exception::crd()])]);
    for (owner, crds) in crds {
        for crd in crds {
            files.push((format!("crds/{owner}/{}.json", crd["metadata"]["name"].as_str().unwrap()), crd));
        }
    }
    let files = files.into_iter().map(|(path, value)| (path.into(), format!("{value:#}\n"))).collect();
    generated::assert_folder_holds(&chart("generated"), &files);
}

#[test]
fn every_pack_is_on_by_default_with_the_options_of_the_binary() {
    let mut expected: Value = packs::ALL.iter().map(|pack| (pack.name, json!({"enabled": true}))).collect();
    let packs::Options {
        hazelcast_node_discovery,
        hazelcast_operator,
        hazelcast_openshift,
        mesos_principal_prefix,
    } = packs::Options::default();
    expected["hazelcast"]["nodeDiscovery"] = hazelcast_node_discovery.into();
    expected["hazelcast"]["operator"] =
        hazelcast_operator.map_or(String::new(), |release| release.to_string()).into();
    expected["hazelcast"]["openshift"] = hazelcast_openshift.into();
    expected["mesos"]["principalPrefix"] = mesos_principal_prefix.into();
    assert_eq!(serde_saphyr::from_str::<Value>(&read("values.yaml")).unwrap()["packs"], expected);
}

#[test]
fn the_chart_has_the_version_of_the_crate() {
    let metadata: Value = serde_saphyr::from_str(&read("Chart.yaml")).unwrap();
    assert_eq!([&metadata["version"], &metadata["appVersion"]], [env!("CARGO_PKG_VERSION"); 2]);
}

#[test]
fn each_value_is_in_the_schema_and_the_readme() {
    let readme = read("README.md");
    let rows = readme.lines().filter_map(|line| line.strip_prefix("| ")?.split(" | ").next());
    let documented: BTreeSet<&str> = rows.flat_map(|cell| cell.split('`').skip(1).step_by(2)).collect();
    let values: Value = serde_saphyr::from_str(&read("values.yaml")).unwrap();
    let schema: Value = serde_json::from_str(&read("values.schema.json")).unwrap();

    let (mut pending, mut found) = (vec![(String::new(), &values, &schema)], BTreeSet::new());
    while let Some((prefix, values, schema)) = pending.pop() {
        assert_eq!(schema["additionalProperties"], false, "a misspelt key under {prefix:?} would pass");
        for (key, value) in values.as_object().unwrap() {
            let (path, schema) = (format!("{prefix}{key}"), &schema["properties"][key]);
            assert!(!schema.is_null(), "values.schema.json lacks {path}");
            if documented.contains(&*path) {
                found.insert(path);
            } else {
                assert!(value.as_object().is_some_and(|map| !map.is_empty()), "README.md lacks {path}");
                pending.push((format!("{path}."), value, schema));
            }
        }
    }
    assert_eq!(documented, found.iter().map(String::as_str).collect(), "README.md has a value that is gone");
}
