//! End-to-end: lookups.
