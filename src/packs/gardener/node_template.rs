//! The node that the autoscaler imagines when it scales a pool up from zero.

use super::checks::not_empty;
use super::model::NodeTemplate;
use crate::engine::reader::Field;
use crate::engine::{Report, rules};

const COMPLETE_TEMPLATE: &str = "nodeTemplate: {instanceType: m5.large, region: eu-west-1, zone: eu-west-1a, capacity: {cpu: 2, gpu: 0, memory: 8Gi}}";

rules! {
    CAPACITY = "gardener/node-template-capacity" {
        summary: "a node template gives its capacity of cpu, gpu and memory",
        why: "The controller refuses the class without all three. For a machine with no GPU, write 0.",
        failing: "nodeTemplate: {instanceType: m5.large, region: eu-west-1, zone: eu-west-1a,
                  capacity: {cpu: 2, memory: 8Gi}}",
        passing: COMPLETE_TEMPLATE,
    }
    FIELD_REQUIRED = "gardener/node-template-field-required" {
        summary: "a node template gives its instance type, region and zone",
        why: "They become the labels by which Pods are matched to a node that does not exist yet.",
        failing: "nodeTemplate: {instanceType: m5.large, region: eu-west-1, zone: '',
                  capacity: {cpu: 2, gpu: 0, memory: 8Gi}}",
        passing: COMPLETE_TEMPLATE,
    }
}

pub fn check(template: &Field<'_, &NodeTemplate<'_>>, report: &mut Report) {
    let Some(template) = template.get() else { return };
    for amount in ["cpu", "gpu", "memory"].map(|resource| template.capacity.entry(resource)) {
        if amount.is_absent() {
            report.required(&CAPACITY, &amount, "must be given, if only as 0");
        }
    }
    for field in [&template.instance_type, &template.region, &template.zone] {
        not_empty(&FIELD_REQUIRED, field, "", report);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn a_template_has_three_amounts() {
        table(
            &CAPACITY,
            &[
                ("no template", "{}", &[]),
                ("0 is an amount", "nodeTemplate: {capacity: {cpu: 0, gpu: '0', memory: 0}}", &[]),
                (
                    "no capacity",
                    "nodeTemplate: {}",
                    &[
                        "nodeTemplate.capacity[cpu] Required",
                        "nodeTemplate.capacity[gpu] Required",
                        "nodeTemplate.capacity[memory] Required",
                    ],
                ),
            ],
        );
    }

    #[test]
    fn a_template_says_what_and_where() {
        table(
            &FIELD_REQUIRED,
            &[
                ("given", "nodeTemplate: {instanceType: a, region: b, zone: c}", &[]),
                (
                    "absent or empty",
                    "nodeTemplate: {region: ''}",
                    &[
                        "nodeTemplate.instanceType Required",
                        "nodeTemplate.region Required",
                        "nodeTemplate.zone Required",
                    ],
                ),
            ],
        );
    }
}
