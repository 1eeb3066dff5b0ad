//! The functions that the crate has as Kubernetes has them.

use super::function::Body::{Crate, CrateInUtc};
use super::function::Price::{Copy, Fixed, Read};
use super::function::{Function, global, method};

pub const FUNCTIONS: &[Function] = &[
    global("size", Copy, Crate),
    method("size", Copy, Crate),
    global("type", Copy, Crate),
    global("dyn", Copy, Crate),
    method("getFullYear", Read, CrateInUtc),
    method("getMonth", Read, CrateInUtc),
    method("getDayOfYear", Read, CrateInUtc),
    method("getDayOfMonth", Read, CrateInUtc),
    method("getDate", Read, CrateInUtc),
    method("getDayOfWeek", Read, CrateInUtc),
    method("getHours", Read, CrateInUtc),
    method("getMinutes", Read, CrateInUtc),
    method("getSeconds", Read, CrateInUtc),
    method("getMilliseconds", Read, CrateInUtc),
];

/// What a FieldPolicy has and Kubernetes lacks.
pub const EXTENSIONS: &[Function] = &[
    global("base64.encode", Read, Crate),
    global("base64.decode", Read, Crate),
    // The macros `math.greatest` and `math.least` call these two.
    global("math.@max", Read, Crate),
    global("math.@min", Read, Crate),
    global("math.abs", Fixed, Crate),
    global("math.sign", Fixed, Crate),
    global("math.sqrt", Fixed, Crate),
    global("math.ceil", Fixed, Crate),
    global("math.floor", Fixed, Crate),
    global("math.round", Fixed, Crate),
    global("math.trunc", Fixed, Crate),
    global("math.isInf", Fixed, Crate),
    global("math.isNaN", Fixed, Crate),
    global("math.isFinite", Fixed, Crate),
    global("math.bitAnd", Fixed, Crate),
    global("math.bitOr", Fixed, Crate),
    global("math.bitXor", Fixed, Crate),
    global("math.bitNot", Fixed, Crate),
    global("math.bitShiftLeft", Fixed, Crate),
    global("math.bitShiftRight", Fixed, Crate),
];

/// Only a cluster has an authorizer, so these never get a target. They are known so that a policy compiles.
pub const AUTHORIZER: &[Function] = &[
    method("path", Fixed, Crate),
    method("group", Fixed, Crate),
    method("serviceAccount", Fixed, Crate),
    method("resource", Fixed, Crate),
    method("subresource", Fixed, Crate),
    method("namespace", Fixed, Crate),
    method("name", Fixed, Crate),
    method("fieldSelector", Fixed, Crate),
    method("labelSelector", Fixed, Crate),
    method("check", Fixed, Crate),
    method("allowed", Fixed, Crate),
    method("reason", Fixed, Crate),
    method("errored", Fixed, Crate),
    method("error", Fixed, Crate),
];
