//! A map that is sorted by key, so that a verdict depends neither on a hash nor on how a file was written.

use std::cmp::Ordering;
use std::fmt;
use std::slice;

use cel::ExecutionError;
use cel::common::traits::{self, Container, Indexer, Iterable, Sizer, Zeroer};
use cel::common::types::{self, CelDouble, CelInt, CelString, Kind};
use cel::common::value::{CowVal, Val};

use super::value::{self, Boxed};

/// A string, a boolean or a number. Numbers of different types are one key if they are equal.
#[derive(Clone)]
pub enum Key<'a> {
    Text(CelString<'a>),
    Other(Boxed<'a>),
}

impl<'a> Key<'a> {
    pub fn new(key: &(dyn Val + 'a)) -> Result<Self, ExecutionError> {
        match key.downcast_ref::<CelString<'a>>() {
            Some(text) => Ok(Self::Text(text.clone())),
            None if is_scalar_key(key) => Ok(Self::Other(key.clone_as_boxed())),
            None => {
                let got = key.get_type().name().to_owned();
                Err(ExecutionError::UnexpectedType { got, want: "map key".to_owned() })
            }
        }
    }

    fn as_val(&self) -> &(dyn Val + 'a) {
        match self {
            Self::Text(text) => text,
            Self::Other(other) => other.as_ref(),
        }
    }

    fn as_text(&self) -> Option<&str> {
        match self {
            Self::Text(text) => Some(text.inner()),
            Self::Other(_) => None,
        }
    }

    /// Booleans come first, then numbers, then strings. `text` is the other key, if that is a string.
    fn compare(&self, other: &dyn Val, text: Option<&str>) -> Ordering {
        match (self, text) {
            (Self::Text(own), Some(text)) => compare_texts(own.inner(), text),
            (Self::Text(_), None) => Ordering::Greater,
            (Self::Other(_), Some(_)) => Ordering::Less,
            (Self::Other(own), None) => rank(own.as_ref()).cmp(&rank(other)),
        }
    }

    fn order(&self, other: &Self) -> Ordering {
        self.compare(other.as_val(), other.as_text())
    }
}

impl<'a> From<&'a str> for Key<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

/// As `a.cmp(b)`. Most keys differ in their first byte, which saves a call to `memcmp`.
fn compare_texts(a: &str, b: &str) -> Ordering {
    a.as_bytes().first().cmp(&b.as_bytes().first()).then_with(|| a.cmp(b))
}

fn is_scalar_key(key: &dyn Val) -> bool {
    matches!(value::kind(key), Kind::Boolean | Kind::Int | Kind::UInt | Kind::Double)
}

/// A total order, which CEL's own is not: it rounds an integer to compare it with a double.
fn rank(key: &dyn Val) -> (u8, i128) {
    if let Some(double) = key.downcast_ref::<CelDouble>().map(|double| *double.inner()) {
        let is_whole = double.fract() == 0.0 && double.abs() < u64::MAX as f64;
        return if is_whole { (1, double as i128) } else { (2, double.to_bits().into()) };
    }
    let unsigned = <&u64>::try_from(key).ok().map(|&number| i128::from(number));
    match value::integer(key).map(i128::from).or(unsigned) {
        Some(number) => (1, number),
        None => (0, i128::from(matches!(<&bool>::try_from(key), Ok(true)))),
    }
}

#[derive(Clone)]
pub struct Map<'a>(Vec<(Key<'a>, Boxed<'a>)>);

impl<'a> Map<'a> {
    /// Of entries with one key, the last counts.
    pub fn new(mut entries: Vec<(Key<'a>, Boxed<'a>)>) -> Self {
        entries.reverse();
        entries.sort_by(|(a, _), (b, _)| a.order(b));
        entries.dedup_by(|(a, _), (b, _)| a.order(b).is_eq());
        Self(entries)
    }

    fn find(&self, key: &dyn Val) -> Option<&Boxed<'a>> {
        let text = value::text(key);
        if text.is_none() && !is_scalar_key(key) {
            return None;
        }
        let position = self.0.binary_search_by(|(own, _)| own.compare(key, text)).ok()?;
        self.0.get(position).map(|(_, entry)| entry)
    }
}

/// Leaves the contents out, as they may be a secret.
impl fmt::Debug for Map<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("map")
    }
}

impl Val for Map<'_> {
    fn get_type(&self) -> &types::Type {
        Self::cel_type()
    }

    fn cel_type() -> &'static types::Type {
        &types::MAP_TYPE
    }

    fn as_container(&self) -> Option<&dyn Container> {
        Some(self)
    }

    fn as_indexer<'b, 'v>(&'b self) -> Option<&'b (dyn Indexer + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_iterable<'b, 'v>(&'b self) -> Option<&'b (dyn Iterable + 'v)>
    where
        Self: 'v,
    {
        Some(self)
    }

    fn as_sizer(&self) -> Option<&dyn Sizer> {
        Some(self)
    }

    fn as_zeroer(&self) -> Option<&dyn Zeroer> {
        Some(self)
    }

    fn equals(&self, other: &dyn Val) -> bool {
        value::kind(other) == Kind::Map && value::equal(self, other)
    }

    fn clone_as_boxed<'v>(&self) -> Boxed<'v>
    where
        Self: 'v,
    {
        Box::new(self.clone())
    }
}

impl Container for Map<'_> {
    fn contains(&self, key: &dyn Val) -> Result<bool, ExecutionError> {
        Ok(self.find(key).is_some())
    }
}

impl Indexer for Map<'_> {
    fn get<'b, 'v>(&'b self, key: &dyn Val) -> Result<CowVal<'b, 'v>, ExecutionError>
    where
        Self: 'v,
    {
        // `has()` misses often, so this is an error that allocates nothing. `library::select` words it.
        let entry = self.find(key).ok_or(ExecutionError::MissingArgumentOrTarget)?;
        Ok(CowVal::Borrowed(entry.as_ref()))
    }

    fn steal<'v>(self: Box<Self>, key: &dyn Val) -> Result<Boxed<'v>, ExecutionError>
    where
        Self: 'v,
    {
        self.get(key).map(CowVal::into_owned)
    }
}

impl Iterable for Map<'_> {
    fn iter<'b, 'v>(&'b self) -> Box<dyn traits::Iterator<'b, 'v> + 'b>
    where
        Self: 'v,
    {
        Box::new(Keys(self.0.iter()))
    }
}

impl Sizer for Map<'_> {
    fn size(&self) -> CelInt {
        CelInt::from(self.0.len() as i64)
    }
}

impl Zeroer for Map<'_> {
    fn is_zero_value(&self) -> bool {
        self.0.is_empty()
    }
}

struct Keys<'b, 'a>(slice::Iter<'b, (Key<'a>, Boxed<'a>)>);

impl<'b, 'a: 'v, 'v> traits::Iterator<'b, 'v> for Keys<'b, 'a> {
    fn next(&mut self) -> Option<&'b (dyn Val + 'v)> {
        let (key, _) = self.0.next()?;
        Some(key.as_val())
    }
}
