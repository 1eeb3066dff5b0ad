//! How much there is of a resource.

use std::collections::BTreeSet;
use std::fmt;

use super::Ranges;
use crate::field::text::Quoted;

/// How many ranges or items a message lists.
const MAX_SHOWN: usize = 8;

/// A number of thousandths. Valid ones fit 64 bits, so no list that fits in memory overflows its sum.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Scalar(pub i128);

impl Scalar {
    pub const ZERO: Self = Self(0);
    /// The largest that Mesos can hold.
    pub const MAX: Self = Self(i64::MAX as i128);

    /// Rounds half away from zero. What is too large, infinity included, stays too large.
    pub fn round(number: f64) -> Self {
        Self((number * 1000.0).round() as i128)
    }

    pub fn as_f64(self) -> f64 {
        self.0 as f64 / 1000.0
    }

    pub fn is_whole(self) -> bool {
        self.0 % 1000 == 0
    }
}

impl fmt::Display for Scalar {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = format!("{}.{:03}", self.0 / 1000, (self.0 % 1000).abs());
        f.write_str(digits.trim_end_matches('0').trim_end_matches('.'))
    }
}

/// An amount. Amounts of different types neither add to nor contain each other.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Value {
    Scalar(Scalar),
    Ranges(Ranges),
    Set(BTreeSet<String>),
}

impl Value {
    pub fn scalar(&self) -> Option<Scalar> {
        match self {
            Self::Scalar(scalar) => Some(*scalar),
            Self::Ranges(_) | Self::Set(_) => None,
        }
    }

    pub fn is_empty(&self) -> bool {
        match self {
            Self::Scalar(scalar) => *scalar <= Scalar::ZERO,
            Self::Ranges(ranges) => ranges.is_empty(),
            Self::Set(items) => items.is_empty(),
        }
    }

    pub fn is_same_type(&self, other: &Self) -> bool {
        std::mem::discriminant(self) == std::mem::discriminant(other)
    }

    pub fn add(&mut self, other: &Self) {
        match (self, other) {
            (Self::Scalar(own), Self::Scalar(other)) => own.0 = own.0.saturating_add(other.0),
            (Self::Ranges(own), Self::Ranges(other)) => other.runs().for_each(|run| own.insert(run)),
            (Self::Set(own), Self::Set(other)) => own.extend(other.iter().cloned()),
            _ => {}
        }
    }

    pub fn subtract(&mut self, other: &Self) {
        match (self, other) {
            (Self::Scalar(own), Self::Scalar(other)) => own.0 = own.0.saturating_sub(other.0),
            (Self::Ranges(own), Self::Ranges(other)) => other.runs().for_each(|run| own.remove(run)),
            (Self::Set(own), Self::Set(other)) => {
                for item in other {
                    own.remove(item);
                }
            }
            _ => {}
        }
    }

    pub fn contains(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Scalar(own), Self::Scalar(other)) => own >= other,
            (Self::Ranges(own), Self::Ranges(other)) => other.runs().all(|run| own.contains(&run)),
            (Self::Set(own), Self::Set(other)) => own.is_superset(other),
            _ => false,
        }
    }

    /// Whether they share a number or an item. Scalars never do.
    pub fn overlaps(&self, other: &Self) -> bool {
        match (self, other) {
            (Self::Ranges(own), Self::Ranges(other)) => other.runs().any(|run| own.overlaps(&run)),
            (Self::Set(own), Self::Set(other)) => !own.is_disjoint(other),
            _ => false,
        }
    }
}

impl fmt::Display for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fn some_of(items: impl ExactSizeIterator<Item = String>) -> String {
            let rest = (items.len() > MAX_SHOWN).then(|| format!("and {} more", items.len() - MAX_SHOWN));
            items.take(MAX_SHOWN).chain(rest).collect::<Vec<_>>().join(", ")
        }
        match self {
            Self::Scalar(scalar) => scalar.fmt(f),
            Self::Ranges(ranges) => {
                write!(f, "[{}]", some_of(ranges.runs().map(|run| format!("{}-{}", run.start(), run.end()))))
            }
            Self::Set(items) => {
                write!(f, "{{{}}}", some_of(items.iter().map(|item| Quoted(item).to_string())))
            }
        }
    }
}
