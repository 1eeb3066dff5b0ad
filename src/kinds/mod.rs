//! The one place that knows a kind: its scope, plural, schema, merge keys, `/scale` and Pod template.
//!
//! Kubernetes' own kinds come from an embedded table, and others from their CustomResourceDefinitions. What the
//! API server does with an object of a kind is in `apiserver`.

mod built_in;
mod custom;
pub mod pod_template;
mod registry;
mod schema;
mod scope;

pub use built_in::{BuiltIn, object_meta};
pub use custom::{CRD, CustomKind, likely_definition_names, may_be_custom};
pub use registry::Kinds;
pub use schema::{ListType, Property, Schema, ValueType};
pub use scope::{DEFAULT_NAMESPACE, Identity, Scopes};
