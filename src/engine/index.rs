//! Finding objects by a value that they hold.

use std::cmp::Ordering;
use std::fmt;

use super::Kind;
use crate::json::Value;

type KeysOf = dyn Fn(Value<'_>) -> Vec<String> + Send + Sync;

/// Says under which values the objects of a kind are found. Indexes are equal if their ids are.
pub struct Index {
    /// Names the index. It changes whenever `keys` would give other values.
    pub id: String,
    /// The kind of the objects.
    pub kind: Kind<'static>,
    /// The only name that rules ask about, so that no other object has to be watched.
    pub only: Option<OneName>,
    /// Whether rules read the objects found. If not, only values and owners are kept.
    pub keeps_objects: bool,
    /// The values of one object.
    pub keys: Box<KeysOf>,
}

/// The objects of one name.
#[derive(Clone, Debug)]
pub struct OneName {
    /// Their namespace, or `None` for any.
    pub namespace: Option<String>,
    /// The name.
    pub name: String,
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Index({})", self.id)
    }
}

impl PartialEq for Index {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Index {}

impl Ord for Index {
    fn cmp(&self, other: &Self) -> Ordering {
        self.id.cmp(&other.id)
    }
}

impl PartialOrd for Index {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}
