//! The pacemaker pack.

use super::Pack;

/// The pack.
pub static PACK: Pack = Pack { name: "pacemaker", ..Pack::DEFAULT };
