//! End-to-end: offline.
