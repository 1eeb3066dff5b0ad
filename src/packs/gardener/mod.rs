//! The gardener pack.

use super::Pack;

/// The pack.
pub static PACK: Pack = Pack { name: "gardener", ..Pack::DEFAULT };
