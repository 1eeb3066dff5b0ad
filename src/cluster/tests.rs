//! Lookups against an API server in memory.
