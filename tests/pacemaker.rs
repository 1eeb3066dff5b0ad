//! `fieldgate plan`, and CIB files in `fieldgate check`, as their users run them.

#![cfg(test)]

use std::io::{Seek, Write};
use std::process::Command;

use serde_json::{Value, json};

const GOOD: &str = include_str!("../examples/pacemaker/good.yaml");
const BAD: &str = include_str!("../examples/pacemaker/bad.yaml");
const DRBD: &str = include_str!("../examples/pacemaker/drbd.yaml");
const CIB: &str = include_str!("../examples/pacemaker/cib.xml");

struct Ended {
    code: i32,
    stdout: String,
    stderr: String,
}

/// Runs a command line on this standard input.
fn fieldgate(line: &str, input: &str) -> Ended {
    let mut stdin = tempfile::tempfile().unwrap();
    stdin.write_all(input.as_bytes()).and_then(|()| stdin.rewind()).unwrap();
    let mut command = Command::new(env!("CARGO_BIN_EXE_fieldgate"));
    let output = command.env_clear().args(line.split(' ')).stdin(stdin).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8(bytes).unwrap());
    Ended { code: output.status.code().unwrap(), stdout, stderr }
}

impl Ended {
    fn json(&self) -> Value {
        serde_json::from_str(&self.stdout).unwrap()
    }
}

fn line_of(text: &str, needle: &str) -> usize {
    text.lines().position(|line| line.contains(needle)).unwrap() + 1
}

#[test]
fn the_json_has_the_placement_and_the_start_order() {
    let plan = fieldgate("plan - -o json", GOOD);
    assert_eq!((plan.code, &*plan.stderr), (0, ""));
    assert_eq!(
        plan.json(),
        json!({
            "placement": {
                "db-fs": "node2", "db-server": "node2", "db-vip": "node2", "web-vip": "node3", "web-httpd": "node3",
                "ping:0": "node1", "ping:1": "node3", "ping:2": "node2",
            },
            "startOrder": [["db-fs", "ping:0", "ping:1", "ping:2"], ["db-server"], ["db-vip"], ["web-vip"], ["web-httpd"]],
            "promoted": [],
        })
    );
}

#[test]
fn the_json_has_the_promotions_and_the_scores_that_are_assumed() {
    let assumed = fieldgate("plan - -o json", DRBD).json();
    assert_eq!(assumed["promoted"], json!(["drbd:1"]));
    assert_eq!(assumed["assumedPromotionScores"], json!({"drbd": 1000}));

    let scored = DRBD.replace("{name: node1}", "{name: node1, attributes: {master-drbd: '100'}}");
    let scored = fieldgate("plan - -o json", &scored).json();
    assert_eq!((&scored["promoted"], &scored["placement"]["web"]), (&json!(["drbd:0"]), &json!("node1")));
    assert_eq!(scored.get("assumedPromotionScores"), None);
}

#[test]
fn several_cibs_are_each_judged_in_full() {
    let expected = [
        ("drbd-banned", json!(["no-allowed-node"]), json!([])),
        ("drbd-cycle", json!(["order-cycle", "order-cycle"]), json!([])),
        ("drbd-web", json!([]), json!(["promotion-tie"])),
        ("no-fencing", json!(["no-fence-device"]), json!([])),
        ("postgresql", json!([]), json!([])),
        ("set-against-group", json!(["order-cycle"]), json!([])),
    ];
    let files: Vec<_> =
        expected.iter().map(|(name, ..)| format!("tests/pacemaker/cibs/{name}.xml")).collect();
    let report = fieldgate(&format!("check -o json {}", files.join(" ")), "").json();
    let rules = |findings: &Value| -> Value {
        let ids = findings.as_array().unwrap().iter().map(|finding| finding["rule"].as_str().unwrap());
        ids.map(|id| id.trim_start_matches("pacemaker/")).collect()
    };
    for (index, (name, causes, warnings)) in expected.into_iter().enumerate() {
        let result = &report["results"][index];
        assert_eq!([rules(&result["causes"]), rules(&result["warnings"])], [causes, warnings], "{name}");
    }
}

#[test]
fn two_cibs_are_not_one_object_defined_again() {
    let checked = fieldgate(
        "check - tests/pacemaker/cibs/postgresql.xml",
        include_str!("pacemaker/cibs/postgresql.xml"),
    );
    assert_eq!(checked.code, 0);
    assert!(!(checked.stdout + &checked.stderr).contains("defined again"));
}

#[test]
fn the_manual_shows_what_is_printed() {
    let manual = include_str!("../docs/packs/pacemaker.md");
    for (line, input, code) in [("plan -", BAD, 1), ("plan -", DRBD, 0), ("plan - --standby birch", CIB, 0)] {
        let plan = fieldgate(line, input);
        assert_eq!((plan.code, &*plan.stderr), (code, ""));
        assert!(plan.stdout.starts_with("NODE") && manual.contains(&plan.stdout), "{}", plan.stdout);
    }
}

#[test]
fn a_node_on_standby_shows_what_moves_and_what_stops() {
    let running = GOOD.replace(r#"{id: web-vip, "#, "{id: web-vip, runningOn: node1, ");
    assert!(fieldgate("plan -", &running).stdout.contains("web-vip (from node1), web-httpd"));

    let without_node3 = fieldgate("plan - -o json --standby NODE3", GOOD);
    assert_eq!(without_node3.code, 1);
    assert_eq!(without_node3.json()["placement"]["web-vip"], Value::Null);
    assert!(
        without_node3.stderr.contains(&format!(":{}:", line_of(GOOD, "id: web-vip"))),
        "{}",
        without_node3.stderr
    );

    let unknown = fieldgate("plan - --standby node9", GOOD);
    assert_eq!(unknown.code, 2);
    assert_eq!(
        unknown.stderr,
        "error: there is no node \"node9\"; the nodes are \"node1\", \"node2\", \"node3\"\n"
    );
}

#[test]
fn there_is_no_plan_for_what_cannot_be_ordered() {
    for (kind, rule) in [("Mandatory", "order-cycle"), ("Optional", "order-deadlock"), ("Other", "enum")] {
        let plan = fieldgate(
            "plan - -o json",
            &format!("{GOOD}      - {{id: back, first: web, then: db, kind: {kind}}}\n"),
        );
        assert_eq!((plan.code, &*plan.stdout), (1, ""));
        assert!(plan.stderr.ends_with(&format!("[pacemaker/{rule}]\n")), "{}", plan.stderr);
    }
}

#[test]
fn one_cluster_is_picked_from_a_file() {
    let other = "apiVersion: v1\nkind: Namespace\nmetadata: {name: shop}\n";
    let several = [other, GOOD, &BAD.replace("name: shop", "name: depot")].join("---\n");
    assert_eq!(fieldgate("plan - --name shop", &several).code, 0);
    assert_eq!(fieldgate("plan - --name depot", &several).code, 1);
    for (input, message) in
        [(&*several, r#"choose with --name from "shop", "depot""#), (other, "has no PacemakerCluster")]
    {
        let plan = fieldgate("plan -", input);
        assert!(plan.code == 2 && plan.stderr.contains(message), "{}", plan.stderr);
    }
}

#[test]
fn a_cause_in_a_cib_has_its_line_and_its_ids() {
    assert_eq!(fieldgate("check -", CIB).code, 0);
    let report = fieldgate(
        "check - -o json",
        &CIB.replace(r#"operation="ne" value="san""#, r#"operation="ne" value="nas""#),
    );
    let cause = &report.json()["results"][0]["causes"][0];
    assert_eq!(report.code, 1);
    assert_eq!(cause["field"], "spec.resources[2].members[0]");
    assert_eq!(cause["line"], line_of(CIB, r#"id="nfs-fs""#));
    assert_eq!(
        cause["message"],
        r#"Invalid value: "nfs-fs": has no node to run on: on every node, location "nfs-needs-san" scores -INFINITY"#
    );
}

#[test]
fn a_cib_outside_the_model_has_a_plan_of_the_rest() {
    let plan = fieldgate("plan - -o json", &CIB.replace(r#"kind="Mandatory""#, r#"first-instance="0""#));
    assert_eq!(plan.code, 0);
    assert_eq!(plan.json()["startOrder"][0][0], "backup");
    let warning = format!(
        r#"indirect-reference is outside the model, at "nfs-then-backup" on line {}"#,
        line_of(CIB, "nfs-then-backup")
    );
    assert!(
        plan.stderr.contains(&warning) && plan.stderr.ends_with("Pacemaker's may differ\n"),
        "{}",
        plan.stderr
    );
}

#[test]
fn a_cib_reads_the_same_however_it_was_saved() {
    let expected = fieldgate("plan -", CIB).stdout;
    let declared = format!("\u{feff}<?xml version=\"1.0\"?>\n<!-- saved -->\n{CIB}");
    for saved in [CIB.replace('\n', "\r\n"), CIB.replace('\n', ""), CIB.replace('"', "'"), declared] {
        assert_eq!(fieldgate("plan -", &saved).stdout, expected);
    }
    let broken = fieldgate("plan -", &CIB.replace("</group>", "</clone>"));
    assert!(
        broken.code == 2 && broken.stderr.contains(&format!(":{}:", line_of(CIB, "</group>"))),
        "{}",
        broken.stderr
    );
}

#[test]
fn names_in_a_cib_reach_the_terminal_as_text() {
    let plan = fieldgate(
        "plan - --standby alder,cedar",
        &CIB.replace("birch", "b&#10;&#x9b;2J").replace("nfs-vip", "v&#13;"),
    );
    assert!(plan.stdout.contains(r"b\n\u009b2J") && plan.stdout.contains(r"v\r"), "{}", plan.stdout);
    assert!(!plan.stdout.contains(['\r', '\u{9b}']));
}
