//! The hazelcast pack.

use super::Pack;

/// The pack.
pub static PACK: Pack = Pack { name: "hazelcast", ..Pack::DEFAULT };
