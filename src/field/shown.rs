//! A value as a message shows it.

use std::fmt;

use super::text::{Printable, Quoted};

const MAX_SHOWN_JSON: usize = 256;

/// A value in Kubernetes' notation, already escaped and cut.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Shown(String);

impl Shown {
    /// Shows a list or map that a rule has put together from values that are safe to show.
    pub fn json(value: &serde_json::Value) -> Self {
        Self(Printable::new(&value.to_string(), MAX_SHOWN_JSON).to_string())
    }
}

impl fmt::Display for Shown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl From<&str> for Shown {
    fn from(text: &str) -> Self {
        Self(Quoted(text).to_string())
    }
}

/// Go's `%v`: the shortest digits, with an exponent below 1e-4 and from 1e6 on.
impl From<f64> for Shown {
    fn from(number: f64) -> Self {
        let scientific = format!("{number:e}");
        let parts = scientific.split_once('e').and_then(|(digits, e)| Some((digits, e.parse::<i32>().ok()?)));
        match parts {
            Some((digits, exponent)) if !(-4..6).contains(&exponent) => {
                Self(format!("{digits}e{exponent:+03}"))
            }
            _ => Self(number.to_string()),
        }
    }
}

macro_rules! shown_as_displayed {
    ($($type:ty),*) => {$(
        impl From<$type> for Shown {
            fn from(value: $type) -> Self {
                Self(value.to_string())
            }
        }
    )*};
}

shown_as_displayed!(bool, i32, i64, i128, u32, u64, usize);
