//! The mesos pack.

use super::Pack;

/// The pack.
pub static PACK: Pack = Pack { name: "mesos", ..Pack::DEFAULT };
