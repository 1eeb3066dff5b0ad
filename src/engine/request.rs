//! What is being asked: one write to one object.

use super::Kind;
use crate::json::Value;

/// The verb of a write.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub enum Operation {
    Create,
    Update,
    Delete,
    Connect,
}

impl Operation {
    /// The name in an AdmissionReview.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Create => "CREATE",
            Self::Update => "UPDATE",
            Self::Delete => "DELETE",
            Self::Connect => "CONNECT",
        }
    }

    /// The operation with this name.
    pub fn parse(name: &str) -> Option<Self> {
        [Self::Create, Self::Update, Self::Delete, Self::Connect]
            .into_iter()
            .find(|known| known.as_str() == name)
    }
}

/// Who is writing.
#[derive(Clone, Copy, Debug, Default)]
pub struct User<'a> {
    /// The user name, or `""` if there is none.
    pub name: &'a str,
    /// The review's whole `userInfo`, with groups and extras. Offline there may be none.
    pub info: Option<Value<'a>>,
}

/// The part of an object that a write goes to, as in `deployments/scale`.
#[derive(Clone, Copy, Debug)]
pub struct Subresource<'a> {
    /// The parent's group.
    pub group: &'a str,
    /// The parent's version.
    pub version: &'a str,
    /// The parent's resource name: `deployments`.
    pub plural: &'a str,
    /// The subresource's own name: `scale`.
    pub name: &'a str,
}

/// One write.
#[derive(Clone, Debug)]
pub struct Request<'a> {
    /// The verb.
    pub operation: Operation,
    /// The kind of `object`.
    pub kind: Kind<'a>,
    /// Where the write goes, if not to the object as a whole.
    pub subresource: Option<Subresource<'a>>,
    /// The namespace, or `""` for a cluster-scoped object. `object` need not name it.
    pub namespace: &'a str,
    /// The name, or `""` offline where there is only a `generateName`.
    pub name: &'a str,
    /// The object to judge. On DELETE it is the stored one.
    pub object: Value<'a>,
    /// The stored object, on UPDATE and DELETE.
    pub old: Option<Value<'a>>,
    /// Who is writing.
    pub user: User<'a>,
    /// Whether the object was admitted long ago and is being audited. Rules that read the user, or a state
    /// that held only at the time of the write, do not run then.
    pub is_audit: bool,
}

impl<'a> Request<'a> {
    /// An anonymous CREATE of `object` in `namespace`, or an UPDATE if there is an `old` one.
    pub fn write(object: Value<'a>, old: Option<Value<'a>>, namespace: &'a str) -> Self {
        Self {
            operation: if old.is_some() { Operation::Update } else { Operation::Create },
            kind: Kind::of(object),
            subresource: None,
            namespace,
            name: object.text_at(&["metadata", "name"]),
            object,
            old,
            user: User::default(),
            is_audit: false,
        }
    }

    /// The DELETE of the same object.
    pub fn into_deletion(self) -> Self {
        Self { operation: Operation::Delete, old: Some(self.object), ..self }
    }
}
