//! End-to-end: chart.
