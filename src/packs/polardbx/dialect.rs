//! How the operator's objects are read.

use crate::engine::reader::Dialect;
use crate::engine::rules;

rules! {
    FIELD_TYPE = "polardbx/field-type" {
        summary: "each field has the JSON type that the CRD gives it",
        why: "The operator cannot decode the object otherwise. In YAML, an unquoted 5.7 is a float, not a version.",
        failing: "spec: {protocolVersion: 5.7}",
        passing: "spec: {protocolVersion: '5.7'}",
    }
}

pub const DIALECT: Dialect = Dialect::kubernetes(&FIELD_TYPE);
