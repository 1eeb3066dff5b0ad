//! Namespaces, RBAC, devices, and the kinds that configure the API server itself.

use crate::json::Draft;

const RBAC_GROUP: &str = "rbac.authorization.k8s.io";

pub fn apply(type_name: &str, value: &mut Draft<'_>) {
    match type_name {
        "core.v1.Namespace" => {
            if let Some(name) = value.copy_of(&["metadata", "name"])
                && let Some(labels) =
                    value.get_mut("metadata").and_then(|metadata| metadata.object_or_default("labels"))
            {
                labels.set("kubernetes.io/metadata.name", name);
            }
        }
        "core.v1.NamespaceStatus" => value.set_default("phase", "Active"),
        "rbac.v1.RoleRef" => value.set_default("apiGroup", RBAC_GROUP),
        "rbac.v1.Subject" if matches!(value.text_at(&["kind"]), "User" | "Group") => {
            value.set_default("apiGroup", RBAC_GROUP);
        }
        "admissionregistration.v1.ValidatingWebhook" => webhook(value),
        "admissionregistration.v1.MutatingWebhook" => {
            webhook(value);
            value.set_default("reinvocationPolicy", "Never");
        }
        "admissionregistration.v1.MatchResources" => matching(value),
        "admissionregistration.v1.ValidatingAdmissionPolicySpec" => {
            value.set_default("failurePolicy", "Fail")
        }
        "admissionregistration.v1.RuleWithOperations"
        | "admissionregistration.v1.NamedRuleWithOperations" => {
            value.set_default("scope", "*");
        }
        "admissionregistration.v1.ServiceReference"
        | "apiextensions.v1.ServiceReference"
        | "apiregistration.v1.ServiceReference" => value.set_default("port", 443),
        "apiextensions.v1.CustomResourceDefinitionSpec" => definition(value),
        "flowcontrol.v1.FlowSchemaSpec" => value.set_default("matchingPrecedence", 1000),
        "flowcontrol.v1.LimitedPriorityLevelConfiguration" => {
            value.set_default("nominalConcurrencyShares", 30)
        }
        "flowcontrol.v1.QueuingConfiguration" => {
            value.set_default("queues", 64);
            value.set_default("handSize", 8);
            value.set_default("queueLengthLimit", 50);
        }
        "resource.v1.ExactDeviceRequest" | "resource.v1.DeviceSubRequest" => {
            value.set_default("allocationMode", "ExactCount");
            if value.text_at(&["allocationMode"]) == "ExactCount" {
                value.set_default("count", 1);
            }
        }
        "resource.v1.DeviceToleration" => value.set_default("operator", "Equal"),
        _ => {}
    }
}

fn webhook(webhook: &mut Draft<'_>) {
    matching(webhook);
    webhook.set_default("failurePolicy", "Fail");
    webhook.set_default("timeoutSeconds", 10);
}

fn matching(owner: &mut Draft<'_>) {
    owner.set_default("matchPolicy", "Equivalent");
    owner.set_default("namespaceSelector", Draft::EMPTY);
    owner.set_default("objectSelector", Draft::EMPTY);
}

fn definition(spec: &mut Draft<'_>) {
    spec.set_default("conversion", Draft::object([("strategy", "None".into())]));
    let kind = spec.text_at(&["names", "kind"]).to_owned();
    if let Some(names) = spec.get_mut("names")
        && !kind.is_empty()
    {
        names.set_default("singular", kind.to_lowercase());
        names.set_default("listKind", kind + "List");
    }
}
