//! End-to-end: faults.
