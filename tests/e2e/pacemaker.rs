//! End-to-end: pacemaker.
