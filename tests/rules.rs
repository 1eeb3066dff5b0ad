//! `fieldgate rules`, `crds` and `completions`, and every example that the project shows, through the real binary.

#![cfg(test)]

use std::fs;
use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use rayon::prelude::*;
use serde_json::{Value, json};

fn fieldgate(arguments: &[&str]) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fieldgate"));
    command.env_clear().args(arguments);
    command
}

fn stdout(arguments: &[&str]) -> String {
    let Output { status, stdout, stderr } = fieldgate(arguments).output().unwrap();
    assert!(status.success(), "{arguments:?}: {}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

fn catalogue(wanted: &str) -> Vec<Value> {
    serde_json::from_str(&stdout(&["rules", wanted, "-o", "json"])).unwrap()
}

fn items(list: &Value) -> impl Iterator<Item = &Value> {
    list.as_array().unwrap().iter()
}

fn text(value: &Value) -> &str {
    value.as_str().unwrap()
}

/// Saves an example's files and runs its command. Returns the exit code, and what `rule` reported.
fn try_out(rule: &Value, example: &Value) -> (Option<i32>, Vec<String>) {
    let folder = tempfile::tempdir().unwrap();
    for file in items(&example["files"]) {
        fs::write(folder.path().join(text(&file["name"])), text(&file["text"])).unwrap();
    }
    let mut check = fieldgate(&["check", "-o", "json"]);
    let output = check.args(items(&example["arguments"]).map(text)).current_dir(&folder).output().unwrap();
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    let findings =
        items(&report["results"]).flat_map(|it| items(&it["causes"]).chain(items(&it["warnings"])));
    let line = |finding: &Value| {
        let line =
            format!("{}: {} [{}]", text(&finding["field"]), text(&finding["message"]), text(&rule["id"]));
        line.trim_start_matches(": ").to_owned()
    };
    (output.status.code(), findings.filter(|finding| finding["rule"] == rule["id"]).map(line).collect())
}

#[test]
fn check_gives_every_printed_example_its_verdict() {
    let rules = catalogue("*");
    let faults: Vec<String> = (rules.par_iter().filter(|rule| rule["pack"] != "fieldgate"))
        .filter_map(|rule| {
            let examples = &rule["examples"];
            let printed: Vec<&str> = items(&examples["failing"]["findings"]).map(text).collect();
            let (failing, passing) =
                (try_out(rule, &examples["failing"]), try_out(rule, &examples["passing"]));
            let fails = !printed.is_empty()
                && failing.1 == printed
                && (rule["action"] == "warn" || failing.0 == Some(1));
            let passes = passing == (Some(0), Vec::new());
            (!fails || !passes)
                .then(|| format!("{}: printed {printed:?}, got {failing:?} and {passing:?}", rule["id"]))
        })
        .collect();
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_rule_is_explained_with_all_that_its_examples_assume() {
    for (id, command) in [
        ("hazelcast/cluster-size-limit", "fieldgate check failing.yaml\n"),
        ("hazelcast/tls-secret-exists", "fieldgate check failing.yaml --with existing.yaml\n"),
        ("hazelcast/cp-no-scaling", "fieldgate check failing.yaml --old stored.yaml\n"),
        (
            "hazelcast/expose-node-discovery",
            "fieldgate check passing.yaml --hazelcast-node-discovery=false\n",
        ),
    ] {
        let (explanation, rules) = (stdout(&["rules", id]), catalogue(id));
        let examples = &rules[0]["examples"];
        let files = items(&examples["failing"]["files"]).chain(items(&examples["passing"]["files"]));
        let parts = files.map(|file| &file["text"]).chain(items(&examples["failing"]["findings"])).map(text);
        for part in parts.chain([command, text(&rules[0]["summary"])]) {
            assert!(explanation.contains(part), "{id} lacks {part:?}:\n{explanation}");
        }
    }
}

#[test]
fn the_environment_does_not_change_an_explanation() {
    let arguments = ["rules", "hazelcast/cluster-size-limit"];
    let output =
        fieldgate(&arguments).env("FIELDGATE_ACTION", "*=off").env("FIELDGATE_PACK", "none").output();
    assert_eq!(String::from_utf8(output.unwrap().stdout).unwrap(), stdout(&arguments));
}

#[test]
fn the_engine_explains_its_own_rules_without_examples() {
    assert!(stdout(&["rules", "fieldgate/limit"]).starts_with("fieldgate/limit: "));
    assert!(catalogue("fieldgate").iter().all(|rule| rule["examples"].is_null()));
}

#[test]
fn a_pack_or_a_glob_narrows_the_list() {
    let listed = |arguments: &[&str]| -> Vec<String> {
        let list = stdout(arguments);
        list.lines().filter_map(|line| Some(line.strip_prefix("  ")?.split(' ').next()?.to_owned())).collect()
    };
    let of_gardener: Vec<String> =
        listed(&["rules"]).into_iter().filter(|id| id.starts_with("gardener/")).collect();
    assert!(of_gardener.contains(&"gardener/ami-required".to_owned()));
    assert_eq!(listed(&["rules", "gardener"]), of_gardener);
    assert_eq!(listed(&["rules", "gardener/iops-*"]), ["gardener/iops-required", "gardener/iops-positive"]);
}

#[test]
fn an_unknown_id_is_a_wrong_call() {
    for (id, expected) in [
        ("gardener/ami-requried", "\"gardener/ami-requried\"; did you mean gardener/ami-required?"),
        ("\x1b[2J*", r#""\x1b[2J*"; `fieldgate rules` lists all but those of policies"#),
    ] {
        let Output { status, stdout, stderr } = fieldgate(&["rules", id]).output().unwrap();
        assert_eq!((status.code(), stdout), (Some(2), Vec::new()));
        assert_eq!(
            String::from_utf8(stderr).unwrap(),
            format!("error: no rule or pack matches {expected}\n")
        );
    }
}

#[test]
fn good_examples_are_allowed_and_bad_ones_denied() {
    let entries = |folder: &Path| -> Vec<PathBuf> {
        fs::read_dir(folder).unwrap().map(|it| it.unwrap().path()).collect()
    };
    let examples = Path::new(env!("CARGO_MANIFEST_DIR")).join("examples");
    // The manual's commands run the others.
    let is_of_pack =
        |path: &&PathBuf| path.is_dir() && !path.ends_with("policies") && !path.ends_with("kubernetes");
    for folder in entries(&examples).iter().filter(is_of_pack) {
        for (prefix, is_allowed) in [("good", true), ("bad", false)] {
            let mut files = entries(folder);
            files.retain(|file| file.file_name().unwrap().to_str().unwrap().starts_with(prefix));
            files.retain(|file| file.extension().is_some_and(|extension| extension == "yaml"));
            assert!(!files.is_empty(), "{folder:?} has no {prefix} example");
            for file in files {
                let output = fieldgate(&["check", "-o", "json"]).arg(&file).output().unwrap();
                let report: Value = serde_json::from_slice(&output.stdout).unwrap();
                assert_eq!(output.status.code(), Some(i32::from(!is_allowed)), "{file:?}: {report:#}");
                assert!(items(&report["results"]).next().is_some(), "nothing in {file:?} is judged");
            }
        }
    }
}

/// `check` lets the objects of a file refer to each other in any order. A cluster is sent one after the other.
#[test]
fn good_examples_are_allowed_in_the_order_in_which_kubectl_applies_them() {
    let packs = fs::read_dir(Path::new(env!("CARGO_MANIFEST_DIR")).join("examples")).unwrap();
    let files = packs.map(|pack| pack.unwrap().path().join("good.yaml")).filter(|file| file.is_file());
    let (folder, mut after_others) = (tempfile::tempdir().unwrap(), 0);
    for file in files {
        let objects: Vec<Value> = serde_saphyr::from_multiple(&fs::read_to_string(&file).unwrap()).unwrap();
        for (position, object) in objects.iter().enumerate() {
            let earlier = json!({"apiVersion": "v1", "kind": "List", "items": objects[..position]});
            fs::write(folder.path().join("earlier.json"), earlier.to_string()).unwrap();
            fs::write(folder.path().join("next.json"), object.to_string()).unwrap();
            let mut check = fieldgate(&["check", "next.json", "--with", "earlier.json"]);
            let output = check.current_dir(&folder).output().unwrap();
            assert!(output.status.success(), "{file:?}: {}", String::from_utf8_lossy(&output.stdout));
            after_others += usize::from(position > 0);
        }
    }
    assert!(after_others > 0, "no example has several objects");
}

#[test]
fn crds_are_those_of_policies_and_of_the_chosen_packs() {
    let kinds = |arguments: &[&str]| -> Vec<String> {
        let crds: Vec<Value> = serde_saphyr::from_multiple(&stdout(arguments)).unwrap();
        assert!(crds.iter().all(|crd| crd["kind"] == "CustomResourceDefinition"));
        crds.iter().map(|crd| text(&crd["spec"]["names"]["kind"]).to_owned()).collect()
    };
    assert_eq!(kinds(&["crds", "--pack", "none"]), ["FieldPolicy", "FieldPolicyException"]);
    assert_eq!(
        kinds(&["crds", "--pack", "hazelcast,pacemaker"]),
        ["FieldPolicy", "FieldPolicyException", "PacemakerCluster"]
    );
    assert_eq!(kinds(&["crds"]), kinds(&["crds", "--pack", "pacemaker", "--pack", "mesos"]));
}

#[test]
fn completions_know_the_commands_and_their_options() {
    for shell in ["bash", "zsh", "fish", "powershell", "elvish"] {
        let script = stdout(&["completions", shell]);
        assert!(script.contains("audit") && script.contains("on-lookup-error"), "{shell}");
    }
}
