//! The defaults of built-in kinds, by Go type.
//!
//! A structure gets its defaults after those inside it, and after its zero values have been dropped. A default
//! that is itself a zero value is mostly in the table already, as the field's unset value.

mod api_machinery;
mod network;
mod pod;
mod resources;
mod storage;
mod workloads;

pub use network::is_externally_accessible;
pub use resources::qos_class;

use crate::json::Draft;

/// Gives `value` the defaults of the type with this name, such as `core.v1.Container`.
pub fn apply(type_name: &str, value: &mut Draft<'_>) {
    pod::apply(type_name, value);
    resources::apply(type_name, value);
    workloads::apply(type_name, value);
    network::apply(type_name, value);
    storage::apply(type_name, value);
    api_machinery::apply(type_name, value);
}
