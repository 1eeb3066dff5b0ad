//! The arithmetic of Mesos resources: sum, difference and containment. It knows nothing of JSON or of rules.
//!
//! Every operation takes time in proportion to its smaller operand, times a logarithm, so that taking a
//! thousand tasks from one offer is a thousand small steps.

#[cfg(test)]
mod properties;
mod ranges;
mod resource;
mod sum;
mod value;

pub use ranges::Ranges;
pub use resource::{
    AllocatedTo, DiskSource, Identity, Labels, Reservation, ReservationType, Resource, SourceType,
};
pub use sum::{Entry, Sum};
pub use value::{Scalar, Value};
