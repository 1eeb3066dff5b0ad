//! End-to-end: policies.
