//! The Mesos kinds on an API server with the chart: its CRDs, its registration and its permissions.

mod portable {
    use serde_json::{Value, json};

    use crate::harness::*;

    /// The objects of an example: a framework, an agent, an offer and a call.
    fn example(name: &str) -> [Value; 4] {
        let text = std::fs::read_to_string(repository(&format!("examples/mesos/{name}.yaml"))).unwrap();
        text.split("\n---\n").map(yaml).collect::<Vec<_>>().try_into().unwrap()
    }

    fn with_state(namespace: &str) -> Cluster {
        let cluster = installed().create_namespace(namespace);
        for object in &example("good")[..3] {
            cluster.create(&object.to_string()).ok();
        }
        cluster
    }

    #[test]
    fn a_launch_goes_in_with_the_state_that_it_needs() {
        let cluster = installed().create_namespace("mesos-one-file");
        let warnings = cluster
            .kubectl(&["apply", "--filename", repository("examples/mesos/good.yaml").to_str().unwrap()])
            .warnings();
        assert_eq!(warnings, [""; 0], "every rule has run");

        let table = cluster.kubectl(&["get", "mesos"]).ok();
        for shown in ["7f3a-0001", "7f3a-S1", "7f3a-O1", "ACCEPT", r#"["eng"]"#] {
            assert!(table.contains(shown), "{shown} is not in\n{table}");
        }
    }

    #[test]
    fn a_launch_that_does_not_fit_is_refused_with_the_amounts() {
        let cluster = with_state("mesos-fit");
        let ([.., good], [.., bad]) = (example("good"), example("bad"));
        let message = cluster.apply(&bad.to_string()).denied();
        assert!(
            message.contains(
                "task_infos[1].resources: Invalid value: needs 6 of cpus, but the offers have 4 left"
            ),
            "{message}"
        );
        assert_eq!(message.matches("[mesos/").count(), 5, "{message}");
        cluster.create(&good.to_string()).ok();

        // The stored call outlives its offer.
        cluster.kubectl(&["delete", "mesosoffer", "offer-1"]).ok();
        let mut again = good;
        again["metadata"]["name"] = json!("again");
        let dry_run = ["create", "--dry-run=server", "--filename=-"];
        let message =
            eventually("the offer is gone", || cluster.kubectl_with(&dry_run, &again.to_string()).denial());
        assert!(message.contains("[mesos/offer-unknown]"), "{message}");
        cluster.kubectl(&["label", "mesosschedulercall", "run-report", "done=yes"]).ok();
    }

    #[test]
    fn a_framework_keeps_its_principal() {
        let cluster = with_state("mesos-principal");
        let message =
            cluster.patch("mesosframework/batch", "spec: {framework_info: {principal: ops}}").denied();
        assert!(message.contains("spec.framework_info.principal: Forbidden"), "{message}");
        assert!(message.contains("[mesos/framework-principal-immutable]"), "{message}");
        cluster.patch("mesosframework/batch", "spec: {framework_info: {name: nightly}}").ok();
    }

    #[test]
    fn the_caller_is_the_kubernetes_user() {
        let cluster = with_state("mesos-caller");
        let [.., call] = example("good");
        let create_as = |user: &str| {
            cluster.kubectl_with(
                &["create", "--filename=-", "--as", user, "--as-group=system:masters"],
                &call.to_string(),
            )
        };
        let message = create_as("mesos:ops").denied();
        assert!(message.contains("[mesos/call-principal]"), "{message}");
        create_as("mesos:batch").ok();
    }
}
