//! Verdicts on the wire, and what they leave in logs and metrics.

use serde_json::{Value, json};

use crate::support::{
    Connection, Protocol, RECORDED_CREATE, Server, Volume, cluster, config_map, policy, policy_requiring,
    review, volume_of,
};

#[tokio::test]
async fn a_recorded_review_is_allowed_over_both_protocols() {
    let server = Server::start(&[]);
    for protocol in [Protocol::Http1, Protocol::Http2] {
        let mut connection = Connection::open(server.address, &server.trust(), protocol).await.unwrap();
        let response = connection.answer("/validate?timeout=10s", RECORDED_CREATE).await;
        assert_eq!(
            response,
            json!({"uid": "4548c958-fd9a-452d-a515-59af96cb1f23", "allowed": true}),
            "{protocol:?}"
        );
    }
}

#[tokio::test]
async fn a_denial_has_every_cause_and_leaves_no_value_in_the_log() {
    let server = Server::start(&[]);
    let edited = cluster(json!({"upgradeStrategy": "Blue\u{1b}[2JGreen", "shareGMS": true}));
    let response = server.connect().await.validate(&review(edited, Some(cluster(json!({}))))).await;
    let unsupported =
        r#"Unsupported value: "Blue\x1b[2JGreen": supported values: "Recreate", "RollingUpgrade""#;
    let forbidden = "Forbidden: cannot be changed (was false)";
    let message = format!(
        "PolarDBXCluster \"orders\" has 2 violations:\n\
         spec.upgradeStrategy: {unsupported} [polardbx/upgrade-strategy]\n\
         spec.shareGMS: {forbidden} [polardbx/share-gms-immutable]"
    );
    let causes = json!([
        {"reason": "FieldValueNotSupported", "field": "spec.upgradeStrategy", "message": unsupported},
        {"reason": "FieldValueForbidden", "field": "spec.shareGMS", "message": forbidden},
    ]);
    let details = json!({"group": "polardbx.aliyun.com", "kind": "PolarDBXCluster", "name": "orders", "causes": causes});
    let status = json!({"code": 403, "reason": "Forbidden", "message": message, "details": details});
    assert_eq!(response, json!({"uid": "the-uid", "allowed": false, "status": status}));

    let line = server.logged("denied").await;
    assert_eq!(
        (&line["name"], &line["user"], &line["count"]),
        (&json!("orders"), &json!("deployer"), &json!(2))
    );
    assert!(!line.to_string().contains("Green"), "{line}");
    let metrics = server.ops("/metrics").await;
    for sample in [
        r#"fieldgate_reviews_total{kind="PolarDBXCluster",operation="UPDATE",verdict="denied"} 1"#,
        r#"fieldgate_violations_total{rule="polardbx/share-gms-immutable",action="deny"} 1"#,
        "fieldgate_review_duration_seconds_count 1",
    ] {
        assert!(metrics.lines().any(|line| line == sample), "{sample} is not in {metrics}");
    }
}

#[tokio::test]
async fn warn_tells_the_writer_and_audit_does_not() {
    let server = Server::start(&["--action", "polardbx/service-type=warn", "--action", "*/upgrade-*=audit"]);
    let object = cluster(json!({"serviceType": "x", "upgradeStrategy": "y"}));
    let response = server.connect().await.validate(&review(object, None)).await;
    assert_eq!(response["allowed"], true);
    assert!(
        matches!(&response["warnings"].as_array().unwrap()[..], [only] if only.to_string().contains("spec.serviceType"))
    );
    assert!(
        response["auditAnnotations"]["violations"].as_str().unwrap().ends_with("[polardbx/upgrade-strategy]")
    );
    assert_eq!(
        server.logged("audited").await["violations"],
        "polardbx/upgrade-strategy at spec.upgradeStrategy"
    );
}

#[tokio::test]
async fn what_no_rule_matches_is_allowed_untouched() {
    let server = Server::start(&[]);
    let mut connection = server.connect().await;
    let bad = cluster(json!({"serviceType": "x"}));
    for change in [
        json!({"subResource": "status"}),
        json!({"operation": "DELETE", "object": null}),
        json!({"operation": "CONNECT", "object": null, "oldObject": null}),
        json!({"kind": {"group": "polardbx.aliyun.com", "version": "v2", "kind": "Never\"Seen"}}),
    ] {
        let mut review = review(bad.clone(), Some(cluster(json!({}))));
        review["request"].as_object_mut().unwrap().extend(change.as_object().unwrap().clone());
        assert_eq!(
            connection.validate(&review).await,
            json!({"uid": "the-uid", "allowed": true}),
            "{change}"
        );
    }
    assert!(!server.ops("/metrics").await.contains("Never"));
}

#[tokio::test]
async fn a_scale_is_judged_as_an_update_of_its_parent() {
    let parent =
        "{apiVersion: hazelcast.com/v1alpha1, kind: Hazelcast, metadata: {name: cache, namespace: shop}}";
    let files = Volume::new(&[("parent.yaml", parent)]);
    let server = Server::start(&["--with", &files.path("parent.yaml"), "--hazelcast-operator=5.12"]);
    let mut connection = server.connect().await;
    for (spec, field) in [(json!({}), Value::Null), (json!({"replicas": 301}), json!("spec.clusterSize"))] {
        let scale = json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": {"name": "cache"}, "spec": spec});
        let mut review = review(scale.clone(), Some(scale));
        review["request"]["subResource"] = json!("scale");
        review["request"]["resource"] =
            json!({"group": "hazelcast.com", "version": "v1alpha1", "resource": "hazelcasts"});
        let response = connection.validate(&review).await;
        assert_eq!(
            (&response["status"]["details"]["causes"][0]["field"], &response["warnings"]),
            (&field, &Value::Null)
        );
    }
}

#[tokio::test]
async fn policies_have_a_route_of_their_own_and_spare_nodes_and_the_server() {
    let files = Volume::new(&[("policy.json", &policy_requiring("owner"))]);
    let server =
        Server::start(&["--policy", &files.path("policy.json"), "--own-user", "system:serviceaccount:a:b"]);
    let mut connection = server.connect().await;
    let (by_policy, by_pack) = (config_map(json!({})), cluster(json!({"serviceType": "x"})));
    let node = json!({"username": "system:node:n1", "groups": ["system:nodes"]});
    let cases = [
        ("/validate", json!({"username": "deployer"}), [false, false]),
        ("/validate/packs", json!({"username": "deployer"}), [true, false]),
        ("/validate/policies", json!({"username": "deployer"}), [false, true]),
        ("/validate", node.clone(), [true, false]),
        ("/validate/policies", node, [true, true]),
        ("/validate", json!({"username": "system:node:n1"}), [false, false]),
        ("/validate", json!({"username": "system:serviceaccount:a:b"}), [true, false]),
    ];
    for (path, user, expected) in cases {
        for (object, is_allowed) in [&by_policy, &by_pack].into_iter().zip(expected) {
            let mut review = review(object.clone(), None);
            review["request"]["userInfo"] = user.clone();
            assert_eq!(
                connection.answer(path, review.to_string()).await["allowed"],
                is_allowed,
                "{path} {user} {object}"
            );
        }
    }
}

#[tokio::test]
async fn the_value_of_a_variable_that_is_named_as_a_secret_is_never_shown() {
    let rule = json!({"field": "data.env[*].value", "immutable": true, "pattern": "^$"});
    let files = volume_of(&[policy("p", json!({"rules": [rule]}))]);
    let server = Server::start(&["--policy", &files.path("objects.json")]);
    let with_env = |entries: [(&str, &str); 3]| {
        config_map(json!({"env": entries.map(|(name, value)| json!({"name": name, "value": value}))}))
    };
    let old = with_env([("DB_PASSWORD", "hunter1"), ("API_TOKEN", "hunter2"), ("PIN_SECRET", "hunter3")]);
    let new = with_env([("DB_PASSWORD", "hunter4"), ("API_TOKEN", "hunter5"), ("LOG_LEVEL", "debug")]);
    let response = server.connect().await.validate(&review(new, Some(old))).await.to_string();
    assert!(response.contains("has 6 violations") && response.contains("debug"), "{response}");
    assert!(!response.contains("hunter"), "{response}");
}
