//! The Pacemaker pack against the two real things: `crm_simulate`, and an API server with the chart.

mod cib;
mod differential;
mod excuses;
mod generate;
mod regression_files;
mod simulator;

mod portable {
    use crate::harness::installed;

    const GOOD: &str = include_str!("../../examples/pacemaker/good.yaml");
    const DRBD: &str = include_str!("../../examples/pacemaker/drbd.yaml");

    #[test]
    fn roles_and_sets_are_stored_whole_and_an_impossible_promotion_is_refused() {
        let cluster = installed().create_namespace("pacemaker-roles");
        assert_eq!(cluster.apply(DRBD).warnings(), [""; 0]);
        assert_eq!(cluster.get("pacemakercluster/site")["spec"], crate::harness::yaml(DRBD)["spec"]);

        let denial =
            cluster.apply(&DRBD.replace("promotable: true", "promotable: true, promotedMax: 0")).denied();
        assert!(denial.contains("[pacemaker/promotion-impossible]"), "{denial}");
    }

    #[test]
    fn a_working_cluster_goes_in_and_an_impossible_colocation_is_refused() {
        let cluster = installed().create_namespace("pacemaker");
        assert_eq!(cluster.apply(GOOD).warnings(), [""; 0]);
        let stored = cluster.get("pacemakercluster/shop");
        assert_eq!(stored["spec"], crate::harness::yaml(GOOD)["spec"]);

        let one_rack = cluster.apply(&GOOD.replace("rack: r2", "rack: r1")).denied();
        let stuck: Vec<_> =
            one_rack.lines().filter(|it| it.ends_with("[pacemaker/colocation-unsatisfied]")).collect();
        assert_eq!(stuck.len(), 2, "{one_rack}");
        assert!(stuck[0].contains("spec.resources[1].members[0]: "), "{one_rack}");
        assert!(
            stuck[0].contains(r#"colocation "web-in-other-rack" keeps it in another rack than db"#),
            "{one_rack}"
        );

        let scattered =
            GOOD.replace("- id: db\n", "- id: db\n      colocated: false\n").replace("-INFINITY", "INFINITY");
        assert_eq!(
            cluster.create(&scattered.replace("shop", "scattered")).causes(),
            ["spec.constraints.colocations[0].with FieldValueInvalid"]
        );

        assert_eq!(cluster.get("pacemakercluster/shop")["spec"], stored["spec"]);
    }
}
