//! Property tests of the packs.
