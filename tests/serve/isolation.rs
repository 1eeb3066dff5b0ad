//! Several packs and policies on one write.

use serde_json::{Value, json};

use crate::support::{Server, cluster, config_map, policy, review, volume_of};

fn fields(response: &Value) -> Vec<&str> {
    let causes = response["status"]["details"]["causes"].as_array().into_iter().flatten();
    causes.map(|cause| cause["field"].as_str().unwrap()).collect()
}

#[tokio::test]
async fn each_entry_that_denies_lists_the_causes_of_both() {
    let kinds = json!([{"apiVersion": "polardbx.aliyun.com/v1", "kind": "PolarDBXCluster"}]);
    let rules = json!([{"name": "owner", "field": "spec.owner", "required": true}]);
    let files = volume_of(&[policy("p", json!({"match": {"kinds": kinds}, "rules": rules}))]);
    let server = Server::start(&["--policy", &files.path("objects.json"), "--own-user", "fieldgate"]);
    let mut connection = server.connect().await;

    let both = ["spec.serviceType", "spec.owner"];
    let cases: [(Value, &str, [&[&str]; 2]); 4] = [
        (json!({"serviceType": "x"}), "deployer", [&both, &both]),
        (json!({"serviceType": "x", "owner": "a"}), "deployer", [&["spec.serviceType"], &[]]),
        (json!({}), "deployer", [&[], &["spec.owner"]]),
        (json!({"serviceType": "x"}), "fieldgate", [&["spec.serviceType"], &[]]),
    ];
    for (spec, user, expected) in cases {
        let mut review = review(cluster(spec), None);
        review["request"]["userInfo"]["username"] = json!(user);
        for (path, expected) in ["/validate/packs", "/validate/policies"].into_iter().zip(expected) {
            assert_eq!(
                fields(&connection.answer(path, review.to_string()).await),
                expected,
                "{path} {review}"
            );
        }
    }
    // A violation is counted by the entry whose rule it breaks.
    assert_eq!(server.metric(r#"fieldgate_violations_total{rule="p/owner",action="deny"}"#).await, Some(2));
}

#[tokio::test]
async fn a_scale_is_judged_only_by_the_policies_that_read_the_count() {
    let on_deployments = |name, action, rule| {
        let kinds = json!([{"apiVersion": "apps/v1", "kind": "Deployment"}]);
        policy(name, json!({"match": {"kinds": kinds}, "action": action, "rules": [rule]}))
    };
    let metadata = json!({"name": "web", "namespace": "shop"});
    let files = volume_of(&[
        on_deployments("size", "Audit", json!({"field": "spec.replicas", "maximum": 3})),
        on_deployments(
            "who",
            "Deny",
            json!({"field": "kind", "expression": "request.userInfo.username == 'ci'"}),
        ),
        json!({"apiVersion": "apps/v1", "kind": "Deployment", "metadata": metadata, "spec": {"replicas": 1}}),
    ]);
    let objects = files.path("objects.json");
    let server = Server::start(&["--policy", &objects, "--with", &objects]);

    let scale = |replicas: u8| json!({"apiVersion": "autoscaling/v1", "kind": "Scale", "metadata": metadata, "spec": {"replicas": replicas}});
    let mut review = review(scale(5), Some(scale(1)));
    review["request"]["subResource"] = json!("scale");
    review["request"]["resource"] = json!({"group": "apps", "version": "v1", "resource": "deployments"});
    let response = server.connect().await.validate(&review).await;
    assert_eq!(response["allowed"], true, "{response}");
    assert!(response["auditAnnotations"]["violations"].as_str().unwrap().ends_with("[size/0]"));
}

#[tokio::test]
async fn a_limit_denies_no_write_that_only_an_audit_policy_reads() {
    let files =
        volume_of(&[policy("p", json!({"action": "Audit", "rules": [{"field": "data", "required": true}]}))]);
    let server = Server::start(&["--policy", &files.path("objects.json")]);
    let mut connection = server.connect().await;
    let text = review(config_map(json!("deep")), None).to_string();
    let too_deep = text.replace("\"deep\"", &("[".repeat(200) + &"]".repeat(200)));
    let too_large = text + &" ".repeat(40 << 20);
    for body in [too_deep, too_large] {
        let response = connection.answer("/validate?timeout=30s", body).await;
        assert_eq!(response["allowed"], true, "{response}");
        assert!(response["auditAnnotations"]["violations"].as_str().unwrap().ends_with("[fieldgate/limit]"));
    }
}

#[tokio::test]
async fn a_denial_counts_only_its_own_causes() {
    let rules = json!([{"field": "data[*]", "maximum": 0}]);
    let files = volume_of(&[
        policy("audited", json!({"action": "Audit", "rules": rules})),
        policy("owner", json!({"rules": [{"field": "owner", "required": true}]})),
    ]);
    let server = Server::start(&["--policy", &files.path("objects.json")]);
    let body = review(config_map(json!(vec![1; 10_500])), None).to_string();
    let response = server.connect().await.answer("/validate?timeout=30s", body).await;
    assert!(response["status"]["message"].as_str().unwrap().contains("has 1 violation:"), "{response}");
    assert!(response["auditAnnotations"]["violations"].as_str().unwrap().ends_with("\nand 10400 more"));
    let audited = r#"fieldgate_violations_total{rule="audited/0",action="audit"}"#;
    assert_eq!(server.metric(audited).await, Some(10_500));
}
