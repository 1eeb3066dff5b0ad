//! Policies from files.
