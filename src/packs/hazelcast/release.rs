//! The releases of the operator, whose rules differ.

use std::fmt;
use std::str::FromStr;

use crate::engine::Report;

/// A minor release of hazelcast-platform-operator.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Release {
    major: u32,
    minor: u32,
}

pub const V5_12: Release = Release { major: 5, minor: 12 };
pub const V5_13: Release = Release { major: 5, minor: 13 };
pub const V5_15: Release = Release { major: 5, minor: 15 };
pub const V5_16: Release = Release { major: 5, minor: 16 };
pub const V5_17: Release = Release { major: 5, minor: 17 };
pub const V5_18: Release = Release { major: 5, minor: 18 };
pub const V5_19: Release = Release { major: 5, minor: 19 };

pub const OLDEST: Release = V5_12;

/// The rules only ask whether a release is at least some other, so a later one is judged as this one.
const NEWEST: Release = V5_19;

/// Runs rules for the release that the user named. If there is none, a violation denies only if the oldest
/// and the newest release both have it.
pub fn judge(named: Option<Release>, report: &mut Report, rules: impl Fn(Release, &mut Report)) {
    match named {
        Some(release) => rules(release, report),
        None => report.under_either([OLDEST, NEWEST], caveat, rules),
    }
}

fn caveat(strict: Release) -> String {
    let lenient = if strict == OLDEST { NEWEST } else { OLDEST };
    format!(" (for operator {strict}, but not {lenient}: set --hazelcast-operator)")
}

impl FromStr for Release {
    type Err = String;

    /// Takes `5.17`, and also an image tag such as `5.17.1` or `v5.17.0-snapshot`.
    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.trim();
        let mut numbers = text.strip_prefix('v').unwrap_or(text).split(['.', '-']).map(str::parse);
        let (Some(Ok(major)), Some(Ok(minor))) = (numbers.next(), numbers.next()) else {
            return Err(format!("expected a release of the operator, such as {NEWEST}"));
        };
        let release = Self { major, minor };
        if release < OLDEST {
            return Err(format!(
                "the oldest known release is {OLDEST}; this is the operator's version, not Hazelcast's"
            ));
        }
        Ok(release)
    }
}

impl fmt::Display for Release {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.major, self.minor)
    }
}
