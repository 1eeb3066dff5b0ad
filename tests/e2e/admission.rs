//! End-to-end: admission.
