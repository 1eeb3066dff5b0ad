//! The other kinds of the Hazelcast and PolarDB-X operators, with the chart's registration and permissions.

mod portable {
    use crate::harness::*;

    fn hazelcast(kind: &str, name: &str, spec: &str) -> String {
        format!(
            "apiVersion: hazelcast.com/v1alpha1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n"
        )
    }

    fn polardbx(kind: &str, name: &str, spec: &str) -> String {
        format!(
            "apiVersion: polardbx.aliyun.com/v1\nkind: {kind}\nmetadata: {{name: {name}}}\nspec: {{{spec}}}\n"
        )
    }

    #[test]
    fn every_good_example_goes_in_at_the_first_attempt() {
        for pack in ["gardener", "hazelcast", "mesos", "pacemaker", "polardbx"] {
            let cluster = installed().create_namespace(&format!("example-{pack}"));
            cluster
                .apply(&std::fs::read_to_string(repository(&format!("examples/{pack}/good.yaml"))).unwrap())
                .ok();
        }
    }

    #[test]
    fn a_map_keeps_its_backups() {
        let cluster = installed().create_namespace("operators-map");
        let map = |fields| hazelcast("Map", "carts", &format!("hazelcastResourceName: cache, {fields}"));
        cluster.apply(&map("")).ok();
        cluster.apply(&map("backupCount: 1, timeToLiveSeconds: 60")).ok();
        let message = cluster.apply(&map("backupCount: 2")).denied();
        assert!(message.contains("spec.backupCount: Forbidden"), "{message}");
        assert!(message.contains("(was 1) [hazelcast/map-immutable]"), "{message}");
        cluster.kubectl(&["delete", "maps.hazelcast.com/carts"]).ok();
    }

    #[test]
    fn a_backup_outlives_the_cluster_that_restores_from_it() {
        let cluster = installed().create_namespace("operators-backup");
        for name in ["nightly", "weekly"] {
            cluster.apply(&hazelcast("HotBackup", name, "hazelcastResourceName: cache")).ok();
        }
        let restore =
            "persistence: {pvc: {accessModes: [ReadWriteOnce]}, restore: {hotBackupResourceName: nightly}}";
        cluster.apply(&hazelcast("Hazelcast", "restored", restore)).ok();
        cluster.patch("hazelcast/restored", "metadata: {finalizers: [example.com/hold]}").ok();
        // Each replica learns of the cluster from a watch of its own, so the first denial may come late.
        let refusal = || cluster.kubectl(&["delete", "hotbackup/nightly", "--dry-run=server"]).denial();
        let message = eventually("the backup is in use", refusal);
        assert!(message.contains("metadata.name: Forbidden"), "{message}");
        assert!(message.contains("[hazelcast/hot-backup-in-use]"), "{message}");
        cluster.kubectl(&["delete", "hotbackup/weekly"]).ok();

        // This is how the namespace controller deletes.
        let all = "/apis/hazelcast.com/v1alpha1/namespaces/operators-backup/hotbackups?dryRun=All";
        until("the collection is refused", || {
            cluster.api().delete(all).message().contains("hot-backup-in-use")
        });

        cluster.kubectl(&["delete", "hazelcast/restored", "--wait=false"]).ok();
        assert_eq!(cluster.kubectl(&["delete", "hotbackup/nightly"]).warnings(), [""; 0]);
        cluster.patch("hazelcast/restored", "metadata: {finalizers: null}").ok();
    }

    #[test]
    fn parameters_are_held_to_their_template_and_their_cluster() {
        let cluster = installed().create_namespace("operators-parameters");
        let limits = "topology: {nodes: {dn: {template: {resources: {limits: {cpu: 4, memory: 8Gi}}}}}}";
        cluster.apply(&polardbx("PolarDBXCluster", "orders", limits)).ok();
        let entries = "nodeType: {dn: {paramList: [{name: threads, unit: INT, optional: '[1-16]'}]}}";
        cluster.apply(&polardbx("PolarDBXParameterTemplate", "stock", entries)).ok();
        let parameters = |name, factor| {
            let list = format!("[{{name: threads, value: '{{DBInstanceClassCPU*{factor}}}'}}]");
            let spec =
                format!("clusterName: orders, templateName: stock, nodeType: {{dn: {{paramList: {list}}}}}");
            polardbx("PolarDBXParameter", name, &spec)
        };

        let too_many = cluster.create(&parameters("tuning", 5));
        assert_eq!(too_many.causes(), ["spec.nodeType.dn.paramList[0].value FieldValueInvalid"]);
        assert_eq!(cluster.apply(&parameters("tuning", 4)).warnings(), [""; 0], "every rule has run");
        let dry_run = ["create", "--dry-run=server", "--filename=-"];
        let rival = || cluster.kubectl_with(&dry_run, &parameters("rival", 4)).denial();
        let message = eventually("the first is seen", rival);
        assert!(message.contains("[polardbx/parameter-unique]"), "{message}");
    }
}
