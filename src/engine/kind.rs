//! The group, version and kind of an object.

use std::borrow::Cow;
use std::fmt;

use crate::json::Value;

/// A group, version and kind. The core group is `""`.
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
#[allow(missing_docs)]
pub struct Kind<'a> {
    pub group: Cow<'a, str>,
    pub version: Cow<'a, str>,
    pub name: Cow<'a, str>,
}

impl<'a> Kind<'a> {
    /// Secrets, whose data is never read or shown.
    pub const SECRET: Kind<'static> = Kind::new("", "v1", "Secret");

    /// A kind from its three parts.
    pub const fn new(group: &'a str, version: &'a str, name: &'a str) -> Self {
        Self { group: Cow::Borrowed(group), version: Cow::Borrowed(version), name: Cow::Borrowed(name) }
    }

    /// A kind as a manifest names it.
    pub fn from_api_version(api_version: &'a str, name: &'a str) -> Self {
        let (group, version) = api_version.split_once('/').unwrap_or(("", api_version));
        Self::new(group, version, name)
    }

    /// The kind that an object says it is.
    pub fn of(object: Value<'a>) -> Self {
        Self::from_api_version(object.text_at(&["apiVersion"]), object.text_at(&["kind"]))
    }

    /// The group and version as a manifest has them.
    pub fn api_version(&self) -> String {
        if self.group.is_empty() {
            self.version.to_string()
        } else {
            format!("{}/{}", self.group, self.version)
        }
    }

    /// A copy that borrows from this one.
    pub fn borrowed(&self) -> Kind<'_> {
        Kind::new(&self.group, &self.version, &self.name)
    }

    /// A copy that borrows nothing.
    pub fn to_static(&self) -> Kind<'static> {
        let own = |part: &str| Cow::Owned(part.to_owned());
        Kind { group: own(&self.group), version: own(&self.version), name: own(&self.name) }
    }
}

impl fmt::Display for Kind<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}", self.api_version(), self.name)
    }
}
