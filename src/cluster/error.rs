//! Why a call to the API server failed.

use std::{fmt, iter};

use crate::engine::Unknown;
use crate::field::text::Printable;

/// How many characters of a transport error are shown.
const MAX_SHOWN: usize = 160;

/// A failed call. It names the verb and the resource, which is what a permission is granted on, and never an
/// object or a namespace: whoever reads it may have no right to know of those.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("cannot {verb} {resource}: {failure}")]
pub struct Error {
    verb: &'static str,
    resource: String,
    /// What went wrong.
    pub failure: Failure,
}

/// What went wrong with a call.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Failure {
    /// Discovery does not list the kind.
    #[error("the kind is not installed")]
    NotInstalled,
    /// A 404 about the object.
    #[error("no such object")]
    NoObject,
    /// A 404 that is not about an object, so nothing is served under the path.
    #[error("the API server does not serve it")]
    NoPath,
    /// A 401.
    #[error("the API server did not accept the credentials")]
    Unauthorized,
    /// A 403.
    #[error("forbidden")]
    Forbidden,
    /// A 409.
    #[error("the object has changed since it was read")]
    Conflict,
    /// A 410.
    #[error("the API server no longer has the changes since the last read")]
    Expired {
        /// For a list, the token that gives the rest of it as it is now.
        rest: Option<String>,
    },
    /// The deadline has passed.
    #[error("the API server did not answer in time")]
    Late,
    /// Anything else, in words.
    #[error("{0}")]
    Other(String),
}

impl Error {
    /// The call to `verb` this `resource` failed.
    pub fn new(verb: &'static str, resource: impl fmt::Display, failure: Failure) -> Self {
        Self { verb, resource: resource.to_string(), failure }
    }

    /// Whether the cluster does not have the kind.
    pub fn is_not_installed(&self) -> bool {
        self.failure == Failure::NotInstalled
    }

    /// Whether a write failed because another had changed or deleted the object first.
    pub fn is_overtaken(&self) -> bool {
        matches!(self.failure, Failure::Conflict | Failure::NoObject)
    }

    /// Whether a permission is missing.
    pub fn is_forbidden(&self) -> bool {
        self.failure == Failure::Forbidden
    }
}

impl From<&Error> for Unknown {
    fn from(error: &Error) -> Self {
        Self::Failed(error.to_string().into())
    }
}

impl Failure {
    /// The answer is not what was asked for.
    pub fn unreadable(error: impl fmt::Display) -> Self {
        Self::Other(format!("the answer cannot be read: {}", Printable::new(&error.to_string(), MAX_SHOWN)))
    }
}

impl From<kube::Error> for Failure {
    fn from(error: kube::Error) -> Self {
        let kube::Error::Api(status) = &error else {
            let chain = iter::successors(Some(&error as &(dyn std::error::Error + 'static)), |error| {
                (*error).source()
            });
            // The root of a failure to log in, such as a missing field, means nothing on its own.
            let telling = chain.clone().find(|error| error.is::<kube::client::AuthError>()).or(chain.last());
            let text = telling.map(ToString::to_string).unwrap_or_default();
            return Self::Other(Printable::new(&text, MAX_SHOWN).to_string());
        };
        match status.code {
            401 => Self::Unauthorized,
            403 => Self::Forbidden,
            404 if status.details.as_ref().is_some_and(|details| !details.name.is_empty()) => Self::NoObject,
            404 => Self::NoPath,
            409 => Self::Conflict,
            410 => Self::Expired { rest: status.metadata.as_ref().and_then(|list| list.continue_.clone()) },
            code => Self::Other(format!("the API server answered with status {code}")),
        }
    }
}
