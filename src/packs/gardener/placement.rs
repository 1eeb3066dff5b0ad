//! Where a `MachineClass`'s machines run, and on what terms.

use super::checks::{at_least, supported_if_set};
use super::model::ProviderSpec;
use crate::engine::{Report, rules};

const MARKET_TYPES: [&str; 3] = ["spot", "capacity-block", "interruptible-capacity-reservation"];

rules! {
    RESERVATION_EXCLUSIVE = "gardener/capacity-reservation-exclusive" {
        summary: "a capacity reservation is chosen in one way: by preference, by id or by group",
        why: "They are alternatives, and the provider refuses a class with two of them.",
        failing: "providerSpec: {capacityReservation: {capacityReservationId: cr-0d4, capacityReservationPreference: open}}",
        passing: "providerSpec: {capacityReservation: {capacityReservationId: cr-0d4}}",
    }
    TENANCY = "gardener/tenancy-supported" {
        summary: "the tenancy is default, dedicated or host",
        why: "AWS knows no other. Leave the field out for the default.",
        failing: "providerSpec: {placement: {tenancy: shared}}",
        passing: "providerSpec: {placement: {tenancy: default}}",
    }
    AFFINITY = "gardener/affinity-supported" {
        summary: "the affinity is default or host",
        why: "It says only whether an instance restarts on the same dedicated host.",
        failing: "providerSpec: {placement: {tenancy: host, affinity: dedicated}}",
        passing: "providerSpec: {placement: {tenancy: host, affinity: host}}",
    }
    HOST_ID = "gardener/host-id-needs-host-tenancy" {
        summary: "a host id comes with host tenancy",
        why: "With any other tenancy, AWS chooses the host.",
        failing: "providerSpec: {placement: {hostId: h-0e5, tenancy: dedicated}}",
        passing: "providerSpec: {placement: {hostId: h-0e5, tenancy: host}}",
    }
    PARTITION = "gardener/partition-number-range" {
        summary: "a partition number is at least 1",
        why: "AWS counts the partitions of a placement group from 1.",
        failing: "providerSpec: {placement: {groupId: pg-0f6, partitionNumber: 0}}",
        passing: "providerSpec: {placement: {groupId: pg-0f6, partitionNumber: 1}}",
    }
    MARKET_TYPE = "gardener/market-type-supported" {
        summary: "the market type is spot, capacity-block or interruptible-capacity-reservation",
        why: "On demand is no market type: leave `instanceMarketOptions` out for that.",
        failing: "providerSpec: {instanceMarketOptions: {marketType: on-demand}}",
        passing: "providerSpec: {instanceMarketOptions: {marketType: spot}}",
    }
}

pub fn check(spec: &ProviderSpec<'_>, report: &mut Report) {
    let ProviderSpec { reservation, placement, market_options, .. } = spec;
    let ways = [
        reservation.preference.non_empty().is_some(),
        reservation.id.is_present(),
        reservation.group.is_present(),
    ];
    if ways.into_iter().filter(|is_used| *is_used).count() > 1 {
        let detail = "must have only one of a preference, an id and a resource group";
        report.forbidden(&RESERVATION_EXCLUSIVE, reservation, detail);
    }

    supported_if_set(&TENANCY, &placement.tenancy, &["default", "dedicated", "host"], report);
    supported_if_set(&AFFINITY, &placement.affinity, &["default", "host"], report);
    if placement.host.is_present() && placement.tenancy.or("default").is_some_and(|tenancy| tenancy != "host")
    {
        report.forbidden(&HOST_ID, &placement.host, "must not be set unless tenancy is host");
    }
    at_least(&PARTITION, &placement.partition, 1, report);

    if market_options.is_present()
        && let Some(market) = market_options.kind.or("")
        && !MARKET_TYPES.contains(&market)
    {
        report.not_supported(&MARKET_TYPE, &market_options.kind, &MARKET_TYPES).showing(market);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::gardener::testing::current;

    #[test]
    fn a_reservation_is_chosen_one_way() {
        let chosen = |preference, id, group| {
            format!(
                "capacityReservation: {{capacityReservationPreference: {preference}, capacityReservationId: {id}, \
                 capacityReservationResourceGroupArn: {group}}}"
            )
        };
        let forbidden = &["capacityReservation Forbidden"];
        current(
            &RESERVATION_EXCLUSIVE,
            &[
                ("an empty preference is none", &chosen("''", "a", "null"), &[]),
                ("a preference and a group", &chosen("open", "null", "a"), forbidden),
                ("an empty id is one", &chosen("null", "''", "a"), forbidden),
                ("all three are one fault", &chosen("open", "a", "b"), forbidden),
            ],
        );
    }

    #[test]
    fn tenancy_and_affinity_are_known() {
        current(
            &TENANCY,
            &[
                ("dedicated", "placement: {tenancy: dedicated}", &[]),
                ("empty is set", "placement: {tenancy: ''}", &["placement.tenancy NotSupported"]),
            ],
        );
        current(
            &AFFINITY,
            &[
                ("default", "placement: {affinity: default}", &[]),
                ("empty is set", "placement: {affinity: ''}", &["placement.affinity NotSupported"]),
            ],
        );
    }

    #[test]
    fn a_host_needs_host_tenancy() {
        current(
            &HOST_ID,
            &[
                ("host", "placement: {hostId: a, tenancy: host}", &[]),
                ("no tenancy", "placement: {hostId: ''}", &["placement.hostId Forbidden"]),
            ],
        );
    }

    #[test]
    fn partitions_count_from_one() {
        current(
            &PARTITION,
            &[
                ("1", "placement: {partitionNumber: 1}", &[]),
                ("0", "placement: {partitionNumber: 0}", &["placement.partitionNumber Invalid"]),
            ],
        );
    }

    #[test]
    fn market_options_name_a_market() {
        current(
            &MARKET_TYPE,
            &[
                ("no options", "", &[]),
                ("known", "instanceMarketOptions: {marketType: interruptible-capacity-reservation}", &[]),
                ("no type", "instanceMarketOptions: {}", &["instanceMarketOptions.marketType NotSupported"]),
            ],
        );
    }
}
