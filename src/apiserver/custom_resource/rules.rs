//! The rules about custom resources, as the catalogue has them.

use crate::engine::{Class, rules};

const WIDGET: &str = "{apiVersion: example.com/v1, kind: Widget, metadata: {name: gear}, spec: {}}";

/// What an example assumes: a definition of Widget, with these keywords in the schema of `spec`, and these other
/// fields in its version.
macro_rules! widgets {
    ($spec:literal $(, $version:literal)?) => {
        concat!(
            "with: [{apiVersion: apiextensions.k8s.io/v1, kind: CustomResourceDefinition,",
            " metadata: {name: widgets.example.com}, spec: {group: example.com, scope: Namespaced,",
            " names: {kind: Widget, plural: widgets}, versions: [{name: v1, served: true, storage: true,",
            " schema: {openAPIV3Schema: {type: object, properties: {spec: {type: object, ", $spec, "}}}}",
            $(", ", $version,)? "}]}}]",
        )
    };
}

rules! {
    VERSION = "kubernetes/crd-version" {
        summary: "a custom resource has a version that its definition serves",
        why: "The API server has no path for any other, and kubectl finds no match for the kind.",
        base: Some(WIDGET),
        given: widgets!("properties: {}"),
        failing: "apiVersion: example.com/v2",
        passing: "apiVersion: example.com/v1",
    }
    DEPRECATED_VERSION = "kubernetes/crd-deprecated-version" {
        class: Class::Advice,
        summary: "a custom resource has no version that its definition calls deprecated",
        why: "The API server warns of it too. A later release of the operator may no longer serve it.",
        base: Some(WIDGET),
        given: widgets!(
            "properties: {}",
            "deprecated: true}, {name: v2, served: true, storage: false, schema: {openAPIV3Schema: {type: object, \
             properties: {spec: {type: object}}}}"
        ),
        failing: "apiVersion: example.com/v1",
        passing: "apiVersion: example.com/v2",
    }
    SCHEMA = "kubernetes/crd-schema" {
        summary: "a custom resource meets each keyword of its schema",
        why: "Defaults are applied first. As in the API server, an update is not refused for a value that it leaves \
              as it was.",
        base: Some(WIDGET),
        given: widgets!("properties: {size: {type: integer, maximum: 9}}"),
        failing: "spec: {size: 10}",
        passing: "spec: {size: 9}",
    }
    LIST_TYPE = "kubernetes/crd-list-type" {
        summary: "a set has no value twice, and a map list no key",
        why: "Server-side apply tells the items apart by them. A key that is left out counts with its default.",
        base: Some(WIDGET),
        given: widgets!("properties: {zones: {type: array, items: {type: string}, x-kubernetes-list-type: set}}"),
        failing: "spec: {zones: [a, a]}",
        passing: "spec: {zones: [a, b]}",
    }
    EMBEDDED = "kubernetes/crd-embedded-resource" {
        summary: "an object inside a custom resource has an apiVersion and a kind",
        why: "The schema marks it with x-kubernetes-embedded-resource, so the API server reads it as an object.",
        base: Some(WIDGET),
        given: widgets!("properties: {template: {type: object, x-kubernetes-embedded-resource: true, \
                         x-kubernetes-preserve-unknown-fields: true}}"),
        failing: "spec: {template: {apiVersion: v1}}",
        passing: "spec: {template: {apiVersion: v1, kind: Pod}}",
    }
    SCALE = "kubernetes/crd-scale" {
        summary: "the replica count of a kind with a scale subresource fits a Scale",
        why: "An autoscaler reads it as a 32-bit number that is not negative.",
        base: Some(WIDGET),
        given: widgets!(
            "properties: {replicas: {type: integer}}",
            "subresources: {scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas}}"
        ),
        failing: "spec: {replicas: -1}",
        passing: "spec: {replicas: 0}",
    }
    VALIDATION = "kubernetes/crd-rule" {
        summary: "a custom resource meets the x-kubernetes-validations of its schema",
        why: "A rule that mentions oldSelf needs the old object. Any other only warns of a value that an update \
              leaves as it was.",
        base: Some(WIDGET),
        given: widgets!("properties: {min: {type: integer}, max: {type: integer}}, \
                         x-kubernetes-validations: [{rule: self.min <= self.max, fieldPath: .min}]"),
        failing: "spec: {min: 3, max: 2}",
        passing: "spec: {min: 2, max: 3}",
    }
}
