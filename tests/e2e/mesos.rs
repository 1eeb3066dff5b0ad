//! End-to-end: mesos.
