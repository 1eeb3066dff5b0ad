//! Scores, and the table of them that each resource has.

use std::fmt;
use std::num::IntErrorKind;
use std::ops::{Add, AddAssign, Index, IndexMut, Neg};

use super::{NodeId, NodeSet};

const INFINITY: i32 = 1_000_000;

/// A preference for a node. Any negative score forbids it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub struct Score(i32);

impl Score {
    pub const ZERO: Self = Self(0);
    pub const ONE: Self = Self(1);
    pub const INFINITY: Self = Self(INFINITY);
    pub const MINUS_INFINITY: Self = Self(-INFINITY);
    /// Marks a node that a gentle merge has set aside. It is gone when that merge ends.
    pub(super) const PARKED: Self = Self(i32::MIN);

    pub fn clamped(points: i64) -> Self {
        Self(points.clamp((-INFINITY).into(), INFINITY.into()) as i32)
    }

    /// The plain sum of two promotion scores in a group. Pacemaker lets it pass the infinities.
    pub(super) fn unclamped_sum(self, other: Self) -> Self {
        Self(self.0.saturating_add(other.0))
    }

    /// The score that a word stands for.
    pub fn named(word: &str) -> Option<Self> {
        match word {
            "INFINITY" | "+INFINITY" => Some(Self::INFINITY),
            "-INFINITY" => Some(Self::MINUS_INFINITY),
            _ => None,
        }
    }

    /// The score in a text, such as an XML attribute. A number of any size is clamped.
    pub fn parse(text: &str) -> Option<Self> {
        match text.trim().parse::<i64>() {
            Ok(points) => Some(Self::clamped(points)),
            Err(error) if *error.kind() == IntErrorKind::PosOverflow => Some(Self::INFINITY),
            Err(error) if *error.kind() == IntErrorKind::NegOverflow => Some(Self::MINUS_INFINITY),
            Err(_) => Self::named(text.trim()),
        }
    }

    pub fn points(self) -> i32 {
        self.0
    }

    pub fn is_negative(self) -> bool {
        self.0 < 0
    }

    pub fn is_infinite(self) -> bool {
        self == Self::INFINITY || self == Self::MINUS_INFINITY
    }

    /// The share of infinity. Pacemaker computes it in 32 bits, and the rounding decides ties.
    pub(super) fn factor(self) -> f32 {
        self.0 as f32 / INFINITY as f32
    }

    /// What would round to nothing counts as one point, with the factor's sign alone.
    pub(super) fn scaled(self, factor: f32) -> Self {
        let product = f64::from(factor * self.0 as f32);
        match (product + 0.5_f64.copysign(product)) as i32 {
            0 if self != Self::ZERO => Self(if factor > 0.0 { 1 } else { -1 }),
            rounded => Self(rounded),
        }
    }
}

/// A ban outweighs a requirement, and either outweighs every finite score.
impl Add for Score {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        if self.min(other) <= Self::MINUS_INFINITY {
            Self::MINUS_INFINITY
        } else if self.max(other) >= Self::INFINITY {
            Self::INFINITY
        } else {
            Self((self.0 + other.0).clamp(-INFINITY, INFINITY))
        }
    }
}

impl AddAssign for Score {
    fn add_assign(&mut self, other: Self) {
        *self = *self + other;
    }
}

impl Neg for Score {
    type Output = Self;

    fn neg(self) -> Self {
        Self(-self.0)
    }
}

impl fmt::Display for Score {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::INFINITY => f.write_str("INFINITY"),
            Self::MINUS_INFINITY => f.write_str("-INFINITY"),
            Self(points) => points.fmt(f),
        }
    }
}

/// A score for each node.
#[derive(Clone, Debug, Default)]
pub struct Table(Vec<Score>);

impl Table {
    pub fn zeros(nodes: usize) -> Self {
        Self(vec![Score::ZERO; nodes])
    }

    pub fn add(&mut self, nodes: NodeSet, score: Score) {
        nodes.iter().for_each(|node| self[node] += score);
    }

    pub fn ban(&mut self, nodes: NodeSet) {
        self.add(nodes, Score::MINUS_INFINITY);
    }

    /// The nodes whose score passes the test.
    pub fn nodes_where(&self, test: impl Fn(Score) -> bool) -> NodeSet {
        NodeSet::from_flags(self.0.iter().map(|&score| test(score)))
    }

    /// The nodes that no negative score forbids.
    pub fn allowed(&self) -> NodeSet {
        self.nodes_where(|score| !score.is_negative())
    }
}

impl Index<NodeId> for Table {
    type Output = Score;

    fn index(&self, node: NodeId) -> &Score {
        &self.0[node]
    }
}

impl IndexMut<NodeId> for Table {
    fn index_mut(&mut self, node: NodeId) -> &mut Score {
        &mut self.0[node]
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn infinities_absorb_and_sums_are_clamped() {
        assert_eq!(Score::INFINITY + Score::MINUS_INFINITY, Score::MINUS_INFINITY);
        assert_eq!(Score::INFINITY + Score(-999_999), Score::INFINITY);
        assert_eq!(Score(600_000) + Score(600_000), Score::INFINITY);
        assert_eq!(Score(-5) + Score(7), Score(2));
        assert_eq!(Score::clamped(i64::MIN), Score::MINUS_INFINITY);
    }

    #[test]
    fn scaling_rounds_away_from_zero_and_never_to_nothing() {
        assert_eq!(Score(5).scaled(0.5), Score(3));
        assert_eq!(Score(-5).scaled(0.5), Score(-3));
        assert_eq!(Score(-5).scaled(Score(10).factor()), Score(1));
        assert_eq!(Score(5).scaled(Score(-10).factor()), Score(-1));
        assert_eq!(Score::ZERO.scaled(1.0), Score::ZERO);
    }
}
