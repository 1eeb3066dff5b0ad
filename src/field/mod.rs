//! The vocabulary of every rule: paths, violations, quantities and names.

pub mod formats;
pub mod names;
mod path;
mod quantity;
pub mod re2;
mod shown;
pub mod text;
pub mod time;
pub mod url;
mod violation;

pub use path::{Path, Segment};
pub use quantity::{Quantity, QuantityLiteral};
pub use shown::Shown;
pub use violation::{Reason, Violation};

/// The lines of a file in `tests/conformance/vectors`, which hold Kubernetes' own answers.
#[cfg(test)]
pub fn vectors(name: &str) -> Vec<serde_json::Value> {
    let path = format!("{}/tests/conformance/vectors/{name}.jsonl", env!("CARGO_MANIFEST_DIR"));
    let text = std::fs::read_to_string(path).unwrap();
    assert!(!text.is_empty());
    text.lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}
