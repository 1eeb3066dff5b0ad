use super::*;
use crate::packs::testing::table;

fn wan(entries: &str) -> String {
    format!("spec: {{advancedNetwork: {{wan: [{entries}]}}}}")
}

fn changed(old: &str, new: &str) -> String {
    format!("{{{}, given: {{old: {{{}}}}}}}", wan(new), wan(old))
}

#[test]
fn the_service_type_is_supported() {
    table(
        &SERVICE_TYPE,
        &[
            ("supported", &wan("{serviceType: ClusterIP}, {serviceType: ''}, {}"), &[]),
            (
                "unknown",
                &wan("{}, {serviceType: Headless}"),
                &["spec.advancedNetwork.wan[1].serviceType Forbidden"],
            ),
        ],
    );
}

#[test]
fn numbers_are_not_negative() {
    table(
        &PORT_NEGATIVE,
        &[
            ("zero", &wan("{port: 0, portCount: 0}"), &[]),
            (
                "both",
                &wan("{port: -1, portCount: -1}"),
                &[
                    "spec.advancedNetwork.wan[0].port Invalid",
                    "spec.advancedNetwork.wan[0].portCount Invalid",
                ],
            ),
        ],
    );
}

#[test]
fn ranges_are_disjoint() {
    let (second, third) = ("spec.advancedNetwork.wan[1] Invalid", "spec.advancedNetwork.wan[2] Invalid");
    let largest = format!("{{port: {0}, portCount: {0}}}", i64::MAX);
    table(
        &PORTS_OVERLAP,
        &[
            ("neighbours", &wan("{port: 10, portCount: 5}, {port: 15}, {port: 9}"), &[]),
            ("the last port", &wan("{port: 10, portCount: 5}, {port: 14}"), &[second]),
            ("the first port", &wan("{port: 10, portCount: 5}, {port: 9, portCount: 2}"), &[second]),
            ("a count of 0 is one port", &wan("{port: 10, portCount: 0}, {port: 10}"), &[second]),
            (
                "inside a wide one",
                &wan("{port: 10, portCount: 90}, {port: 20}, {port: 50}"),
                &[second, third],
            ),
            ("around two", &wan("{port: 20}, {port: 50}, {port: 10, portCount: 90}"), &[third]),
            (
                "a refused entry still takes its ports",
                &wan("{port: 10}, {port: 10, portCount: 5}, {port: 14}"),
                &[second, third],
            ),
            ("a negative entry takes none", &wan("{port: 10, portCount: -1}, {port: 10}"), &[]),
            ("the largest numbers", &wan(&format!("{largest}, {largest}")), &[second]),
        ],
    );
}

#[test]
fn ranges_leave_reserved_ports_alone() {
    let first = &["spec.advancedNetwork.wan[0] Invalid"];
    table(
        &PORTS_RESERVED,
        &[
            ("around them", &wan("{port: 5700}, {port: 5703, portCount: 2378}, {port: 8082}"), &[]),
            ("clients", &wan("{port: 5700, portCount: 2}"), first),
            ("members", &wan("{port: 5702}"), first),
            ("REST", &wan("{port: 5703, portCount: 2379}"), first),
            ("all three are one fault", &wan("{port: 1, portCount: 9000}"), first),
            (
                "a stored range is excused",
                &changed("{port: 5701}", "{port: 5701, portCount: 1, name: a}"),
                &[],
            ),
            ("a wider one is not", &changed("{port: 5701}", "{port: 5701, portCount: 2}"), first),
        ],
    );
}
