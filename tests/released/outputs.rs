//! Rule ids, and the keys of the JSON that commands print.

use super::*;

fn json(words: &str) -> Value {
    serde_json::from_str(&printed(words)).unwrap_or_else(|error| panic!("`{words}` prints no JSON: {error}"))
}

#[test]
fn rule_ids_and_their_actions() {
    let rules = json("rules -o json");
    let promise = |rule: &Value| format!("{} {}", text(&rule["id"]), text(&rule["action"]));
    let mut promises: Promises = items(&rules).iter().map(promise).collect();
    add_keys("rules: ", &rules, &mut promises);
    assert_kept("rules", &promises);
}

#[test]
fn json_keys() {
    let check = "check faulty.yaml stored.yaml route.yaml unreadable.yaml --policy policy.yaml";
    let calls = [
        ("check", format!("{check} -o json")),
        ("sarif", format!("{check} -o sarif")),
        ("plan", "plan stored.yaml -o json".to_owned()),
        ("plan", "plan stored.yaml --standby node2 -o json".to_owned()),
    ];
    let mut promises = Promises::new();
    for (name, call) in calls {
        add_keys(&format!("{name}: "), &json(&call), &mut promises);
    }
    assert_kept("json-keys", &promises);
}
