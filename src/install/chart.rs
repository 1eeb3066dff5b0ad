//! Keeps the chart in step with the code.
