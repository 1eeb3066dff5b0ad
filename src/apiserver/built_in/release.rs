//! A release of Kubernetes.

use std::fmt;
use std::str::FromStr;

/// The minor version of a release 1.x.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release(pub u32);

impl Release {
    /// The one whose schemas and rules fieldgate has.
    pub const KNOWN: Self = Self(34);
}

/// Reads `1.31`, and a version as servers report it: `v1.31.4-eks-2d5f260`.
impl FromStr for Release {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let text = text.trim();
        let minor = text.strip_prefix('v').unwrap_or(text).strip_prefix("1.");
        let minor = minor.and_then(|rest| rest.split(['.', '-', '+']).next()?.parse().ok());
        minor.map(Self).ok_or("expected a release of Kubernetes, such as 1.31")
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "1.{}", self.0)
    }
}

#[cfg(test)]
mod tests {
    use super::Release;

    #[test]
    fn a_release_is_read_as_people_and_servers_write_it() {
        for text in ["1.31", "v1.31", "1.31.4", "v1.31.4-eks-2d5f260", "1.31+"] {
            assert_eq!(text.parse(), Ok(Release(31)), "{text}");
        }
        for text in ["", "31", "2.1", "1.", "1.x", "deploy/"] {
            assert!(text.parse::<Release>().is_err(), "{text}");
        }
    }
}
