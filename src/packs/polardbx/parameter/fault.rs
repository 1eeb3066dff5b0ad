//! What can be wrong with a value.

/// Each has its message, which holds nothing of the template or the cluster: the writer may not be allowed
/// to read them. The graver fault is the greater.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fault {
    /// The operator admits the value, but takes it for another.
    Misread(&'static str),
    /// The operator refuses the value.
    Refused(&'static str),
}
