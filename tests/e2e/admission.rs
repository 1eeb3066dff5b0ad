//! What a user of kubectl sees.

use crate::harness::{Authority, ControlPlane, KeyPair, Traffic, Webhook, until};

const POLARDBX: &str = "polardbxclusters.polardbx.aliyun.com";

/// A PolarDBXCluster named `orders`.
pub fn database(spec: &str) -> String {
    format!(
        "apiVersion: polardbx.aliyun.com/v1\nkind: PolarDBXCluster\nmetadata: {{name: orders}}\nspec: {spec}"
    )
}

/// A Hazelcast named `cache`.
pub fn cache(spec: &str) -> String {
    format!("apiVersion: hazelcast.com/v1alpha1\nkind: Hazelcast\nmetadata: {{name: cache}}\nspec: {spec}")
}

/// Each line of a denial after its heading, or each warning, as `field [rule]`.
fn faults<'a>(lines: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    let fault = |line: &str| Some(format!("{} [{}", line.split_once(": ")?.0, line.rsplit_once(" [")?.1));
    lines.into_iter().filter_map(fault).collect()
}

mod portable {
    use super::{cache, database, faults};
    use crate::harness::{Traffic, installed, restart_installed};

    #[test]
    fn a_good_object_goes_in() {
        let cluster = installed().create_namespace("good");
        let manifest = database("{serviceType: NodePort, privileges: [{username: app, type: RW}]}");
        assert_eq!(cluster.apply(&manifest).warnings(), [""; 0]);
        assert_eq!(cluster.get("polardbxcluster/orders")["spec"]["serviceType"], "NodePort");
    }

    #[test]
    fn three_faults_give_three_causes() {
        let cluster = installed().create_namespace("three-faults");
        let manifest =
            database("{serviceType: Public, readonly: true, privileges: [{username: a}, {username: a}]}");

        let message = cluster.apply(&manifest).denied();
        assert_eq!(message.lines().next(), Some(r#"PolarDBXCluster "orders" has 3 violations:"#));
        assert_eq!(
            faults(message.lines()),
            [
                "spec.serviceType [polardbx/service-type]",
                "spec.primaryCluster [polardbx/readonly-needs-primary]",
                "spec.privileges[1].username [polardbx/privilege-username-unique]",
            ]
        );
        // kubectl prints only the message, but an API client gets the causes too.
        assert_eq!(
            cluster.create(&manifest).causes(),
            [
                "spec.serviceType FieldValueNotSupported",
                "spec.primaryCluster FieldValueInvalid",
                "spec.privileges[1].username FieldValueDuplicate",
            ]
        );
        assert!(cluster.kubectl(&["get", "polardbxcluster/orders"]).failed().contains("NotFound"));
    }

    #[test]
    fn both_kinds_of_machine_class_are_judged() {
        let cluster = installed().create_namespace("machine-classes");
        for (kind, body, field) in [
            ("AWSMachineClass", "spec: {region: eu-west-1}", "spec.ami"),
            ("MachineClass", "provider: AWS\nproviderSpec: {region: eu-west-1}", "providerSpec.ami"),
        ] {
            let manifest = format!(
                "apiVersion: machine.sapcloud.io/v1alpha1\nkind: {kind}\nmetadata: {{name: workers}}\n{body}"
            );
            let message = cluster.apply(&manifest).denied();
            assert!(message.contains(&format!("\n{field}: Required value")), "{message}");
        }
    }

    #[test]
    fn an_immutable_change_is_refused_and_the_object_survives_force() {
        let cluster = installed().create_namespace("immutable");
        cluster.apply(&database("{shareGMS: true}")).ok();
        let stored = cluster.get("polardbxcluster/orders");

        for apply in [&["apply"][..], &["apply", "--force"], &["apply", "--server-side", "--force-conflicts"]]
        {
            let args = [apply, &["--filename=-"]].concat();
            let message = cluster.kubectl_with(&args, &database("{shareGMS: false}")).denied();
            assert_eq!(
                faults(message.lines()),
                ["spec.shareGMS [polardbx/share-gms-immutable]"],
                "{apply:?}"
            );
        }
        assert_eq!(cluster.get("polardbxcluster/orders"), stored);
    }

    #[test]
    fn scaling_past_the_limit_is_refused() {
        let cluster = installed().create_namespace("scale");
        cluster.apply(&cache("{clusterSize: 3}")).ok();
        cluster.kubectl(&["scale", "hazelcast/cache", "--replicas=300"]).ok();

        let message = cluster.kubectl(&["scale", "hazelcast/cache", "--replicas=301"]).denied();
        assert_eq!(faults(message.lines()), ["spec.clusterSize [hazelcast/cluster-size-limit]"]);
        assert_eq!(cluster.get("hazelcast/cache")["spec"]["clusterSize"], 300);
    }

    #[test]
    fn a_missing_secret_is_refused_and_one_made_a_moment_before_is_found() {
        let cluster = installed().create_namespace("secret");
        let manifest = cache("{licenseKeySecretName: licence}");
        let message = cluster.apply(&manifest).denied();
        assert_eq!(faults(message.lines()), ["spec.licenseKeySecretName [hazelcast/license-secret-exists]"]);

        // One kubectl sends both, a few milliseconds apart. A warning would mean that the rule was skipped.
        let secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: licence}";
        let both = format!("{secret}\n---\n{manifest}");
        assert_eq!(cluster.kubectl_with(&["create", "--filename=-"], &both).warnings(), [""; 0]);
    }

    #[test]
    fn a_rolling_restart_fails_no_write() {
        let cluster = installed().create_namespace("rolling-restart");
        let traffic = Traffic::start(&cluster, &database("{}"), 2);
        restart_installed();
        println!("{} writes during a rolling restart, none failed", traffic.assert_none_failed());
        cluster.apply(&database("{serviceType: Public}")).denied();
    }
}

#[test]
fn a_bad_object_from_before_the_webhook_can_be_relabelled_and_deleted() {
    let mut webhook = Webhook::new(ControlPlane::shared(), "older-object");
    let (cluster, orders) = (webhook.cluster.clone(), "polardbxcluster/orders");
    cluster.apply(&database("{serviceType: Public}")).ok();
    cluster.patch(orders, "metadata: {finalizers: [example.com/backup]}").ok();
    webhook.start(&[POLARDBX]);

    let warnings = cluster.kubectl(&["label", orders, "team=payments"]).warnings();
    assert_eq!(faults(warnings.iter().map(String::as_str)), ["spec.serviceType [polardbx/service-type]"]);
    // Only the fault that it came with is let through.
    cluster.patch(orders, "spec: {serviceType: Private}").denied();
    let message = cluster.patch(orders, "spec: {upgradeStrategy: Never}").denied();
    assert_eq!(faults(message.lines()), ["spec.upgradeStrategy [polardbx/upgrade-strategy]"]);

    // Unlike the chart's, this registration has no match condition, so the server itself judges the removal.
    cluster.kubectl(&["delete", orders, "--wait=false"]).ok();
    let updates = || webhook.replicas[0].metric("reviews_total", &[("operation", "UPDATE")]);
    let before = updates();
    cluster.patch(orders, "metadata: {finalizers: null}").ok();
    assert!(updates() > before);
    assert!(cluster.kubectl(&["get", orders]).failed().contains("NotFound"));
}

#[test]
fn the_certificate_is_swapped_under_traffic_with_no_failed_call() {
    let mut webhook = Webhook::new(ControlPlane::shared(), "certificate-swap");
    webhook.start(&[POLARDBX]);
    let replica = &webhook.replicas[0];
    let served_expiry = || replica.metric("certificate_expiry_timestamp_seconds", &[]) as i64;
    let traffic = Traffic::on_new_connections(&webhook.cluster, &database("{}"), &webhook.service);

    let authority = Authority::generate();
    let pair = authority.issue(&webhook.host());
    webhook.trust(&[&webhook.authority, &authority]);
    webhook.mount_certificate(&pair);
    until("the new certificate is served", || served_expiry() == pair.expiry);
    // From here on, the old certificate would fail every call.
    webhook.trust(&[&authority]);
    traffic.wait_for(10);

    webhook.mount_certificate(&KeyPair { key: pair.key, ..authority.issue(&webhook.host()) });
    until("a certificate with another's key is rejected", || replica.log().contains("the key does not fit"));
    assert_eq!(served_expiry(), pair.expiry);

    let writes = traffic.assert_none_failed();
    assert!(webhook.service.connections() >= writes, "a call reused a connection");
    println!("{writes} writes on new connections across a swap, none failed");
}
