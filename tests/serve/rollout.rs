//! Mistakes in policies and in `--action` never pass in silence.

use std::fs;

use serde_json::json;

use crate::support::{Server, config_map, policy, policy_requiring, review};

#[tokio::test]
async fn a_policy_that_does_not_compile_is_refused_during_a_rollout_too() {
    let invalid = policy("invalid-pattern", json!({"rules": [{"field": "data[a]", "pattern": "*"}]}));
    for (action, is_allowed) in [("*=audit", false), ("*=off", false), ("fieldgate/policy-valid=warn", true)]
    {
        let server = Server::start(&["--action", action]);
        let response = server.connect().await.validate(&review(invalid.clone(), None)).await;
        assert_eq!(response["allowed"], is_allowed, "{action}");
        assert!(response.to_string().contains("not a valid pattern"), "{response}");
    }
}

#[tokio::test]
async fn an_emptied_file_unloads_nothing_and_a_deleted_one_is_warned_of() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("maps.json");
    fs::write(&file, policy_requiring("owner")).unwrap();
    let server = Server::start(&["--policy", folder.path().to_str().unwrap(), "--action", "maps/*=warn"]);
    let (mut connection, faulty) = (server.connect().await, review(config_map(json!({})), None));

    fs::write(&file, "\n").unwrap();
    assert!(
        server.logged("policy file is invalid").await["error"].as_str().unwrap().contains("has been emptied")
    );
    assert!(connection.validate(&faulty).await["warnings"].is_array());
    assert_eq!(server.metric(r#"fieldgate_policies_invalid{source="files"}"#).await, Some(1));

    fs::remove_file(&file).unwrap();
    let line = server.logged("no longer in force").await;
    assert_eq!((&line["level"], &line["policy"]), (&json!("WARN"), &json!("maps")));
    assert!(connection.validate(&faulty).await["warnings"].is_null());
    server.logged(r#"--action "maps/*" matches no rule"#).await;
}

#[tokio::test]
async fn an_action_that_a_later_one_overrides_is_warned_of() {
    let server = Server::start(&["--action", "polardbx/*=deny", "--action", "*=audit"]);
    assert_eq!(server.logged(r#"--action "polardbx/*" has no effect"#).await["level"], "WARN");
}
