//! How the operator's objects are read.

use crate::engine::reader::Dialect;
use crate::engine::rules;

rules! {
    FIELD_TYPE = "hazelcast/field-type" {
        summary: "each field has the JSON type that the CRD gives it",
        why: "The operator cannot decode the object otherwise. In YAML, a number in quotes is a string.",
        failing: "spec: {clusterSize: '3'}",
        passing: "spec: {clusterSize: 3}",
    }
}

pub const DIALECT: Dialect = Dialect::kubernetes(&FIELD_TYPE);
