//! Why a call to the API server failed.

use std::{fmt, iter};

use crate::engine::Unknown;
use crate::field::text::Printable;

/// How many characters of a transport error are shown.
const MAX_SHOWN: usize = 160;

/// A failed call. It names the verb and the resource, which is what a permission is granted on, and never an
/// object or a namespace: whoever reads it may have no right to know of those.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot {verb} {resource}: {cause}")]
pub struct Error {
    verb: &'static str,
    resource: String,
    pub(super) cause: Cause,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub(super) enum Cause {
    #[error("the kind is not installed")]
    NotInstalled,
    #[error("no such object")]
    NoObject,
    /// A 404 that is not about an object, so nothing is served under the path.
    #[error("the API server does not serve it")]
    NoPath,
    #[error("the API server did not accept the credentials")]
    Unauthorized,
    #[error("forbidden")]
    Forbidden,
    #[error("the object has changed since it was read")]
    Conflict,
    #[error("the API server no longer has the changes since the last read")]
    Expired,
    #[error("the API server did not answer in time")]
    Late,
    #[error("{0}")]
    Other(String),
}

impl Error {
    pub(super) fn new(verb: &'static str, resource: impl fmt::Display, cause: Cause) -> Self {
        Self { verb, resource: resource.to_string(), cause }
    }

    /// Whether the cluster does not have the kind.
    pub fn is_not_installed(&self) -> bool {
        self.cause == Cause::NotInstalled
    }

    /// Whether a write failed because another had changed or deleted the object first.
    pub fn is_overtaken(&self) -> bool {
        matches!(self.cause, Cause::Conflict | Cause::NoObject)
    }

    /// Whether a permission is missing.
    pub fn is_forbidden(&self) -> bool {
        self.cause == Cause::Forbidden
    }
}

impl From<&Error> for Unknown {
    fn from(error: &Error) -> Self {
        Self::Failed(error.to_string().into())
    }
}

impl Cause {
    pub(super) fn unreadable(error: impl fmt::Display) -> Self {
        Self::Other(format!("the answer cannot be read: {}", Printable::new(&error.to_string(), MAX_SHOWN)))
    }
}

impl From<kube::Error> for Cause {
    fn from(error: kube::Error) -> Self {
        let kube::Error::Api(status) = &error else {
            let chain = iter::successors(Some(&error as &dyn std::error::Error), |error| error.source());
            let root = chain.last().map(ToString::to_string).unwrap_or_default();
            return Self::Other(Printable::new(&root, MAX_SHOWN).to_string());
        };
        match status.code {
            401 => Self::Unauthorized,
            403 => Self::Forbidden,
            404 if status.details.as_ref().is_some_and(|details| !details.name.is_empty()) => Self::NoObject,
            404 => Self::NoPath,
            409 => Self::Conflict,
            410 => Self::Expired,
            code => Self::Other(format!("the API server answered with status {code}")),
        }
    }
}
