//! Sets of numbers, such as ports.

use std::collections::BTreeMap;
use std::ops::RangeInclusive;

/// A set of `u64`, held as the ends of its runs. Runs never overlap or touch, so equal sets are equal values.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Ranges {
    end_by_begin: BTreeMap<u64, u64>,
}

impl Ranges {
    pub fn is_empty(&self) -> bool {
        self.end_by_begin.is_empty()
    }

    /// The runs, in ascending order.
    pub fn runs(&self) -> impl ExactSizeIterator<Item = RangeInclusive<u64>> {
        self.end_by_begin.iter().map(|(begin, end)| *begin..=*end)
    }

    pub fn contains(&self, range: &RangeInclusive<u64>) -> bool {
        self.last_run_from(*range.start()).is_some_and(|(_, end)| end >= *range.end())
    }

    pub fn overlaps(&self, range: &RangeInclusive<u64>) -> bool {
        self.last_run_from(*range.end()).is_some_and(|(_, end)| end >= *range.start())
    }

    /// Adds the numbers of a range that is not empty.
    pub fn insert(&mut self, range: RangeInclusive<u64>) {
        let (mut first, mut last) = range.into_inner();
        while let Some((begin, end)) = self.last_run_from(last.saturating_add(1))
            && end.saturating_add(1) >= first
        {
            self.end_by_begin.remove(&begin);
            (first, last) = (first.min(begin), last.max(end));
        }
        self.end_by_begin.insert(first, last);
    }

    /// Takes away the numbers of a range that is not empty.
    pub fn remove(&mut self, range: RangeInclusive<u64>) {
        let (first, last) = range.into_inner();
        while let Some((begin, end)) = self.last_run_from(last)
            && end >= first
        {
            if end > last {
                self.end_by_begin.insert(last + 1, end);
            }
            if begin < first {
                self.end_by_begin.insert(begin, first - 1);
            } else {
                self.end_by_begin.remove(&begin);
            }
        }
    }

    /// The last run that begins at or before `number`.
    fn last_run_from(&self, number: u64) -> Option<(u64, u64)> {
        self.end_by_begin.range(..=number).next_back().map(|(begin, end)| (*begin, *end))
    }
}

impl FromIterator<RangeInclusive<u64>> for Ranges {
    fn from_iter<I: IntoIterator<Item = RangeInclusive<u64>>>(ranges: I) -> Self {
        let mut set = Self::default();
        ranges.into_iter().filter(|range| !range.is_empty()).for_each(|range| set.insert(range));
        set
    }
}
