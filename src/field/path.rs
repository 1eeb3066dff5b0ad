//! The way from an object's root to one of its values.

use std::fmt;

use super::text::Printable;

/// The longest label or annotation key: a 253-byte prefix, a slash and a 63-byte name.
const MAX_SHOWN_KEY: usize = 317;

/// A key that is longer than this is neither shown in full nor written in a manifest.
const MAX_KEPT_KEY: usize = 4096;

/// One step of a [`Path`].
#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Segment {
    /// A field of a structure, written `.name`.
    Field(String),
    /// An item of a list, written `[0]`.
    Index(usize),
    /// An entry of a map, written `[key]`.
    Key(String),
}

impl Segment {
    /// The JSON member that this step leads to, unless it leads into a list.
    pub fn name(&self) -> Option<&str> {
        match self {
            Self::Field(name) | Self::Key(name) => Some(name),
            Self::Index(_) => None,
        }
    }
}

/// A field path as Kubernetes spells it: `spec.disks[0].tags[team]`. The root is the empty path.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Path(Vec<Segment>);

impl Path {
    /// The path through the fields that `dotted` names, as in `spec.replicas`.
    pub fn of_fields(dotted: &str) -> Self {
        dotted.split('.').map(|name| Segment::Field(name.to_owned())).collect()
    }

    /// The steps, starting at the root.
    pub fn segments(&self) -> &[Segment] {
        &self.0
    }

    /// Cuts huge keys, so that the path is cheap to keep. It displays as before.
    pub fn shorten(&mut self) {
        for segment in &mut self.0 {
            if let Segment::Field(name) | Segment::Key(name) = segment
                && name.len() > MAX_KEPT_KEY
            {
                *name = name[..name.floor_char_boundary(MAX_KEPT_KEY)].to_owned();
            }
        }
    }
}

impl FromIterator<Segment> for Path {
    fn from_iter<I: IntoIterator<Item = Segment>>(segments: I) -> Self {
        Self(segments.into_iter().collect())
    }
}

impl fmt::Display for Path {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for (position, segment) in self.0.iter().enumerate() {
            match segment {
                Segment::Field(name) if position == 0 => {
                    write!(f, "{}", Printable::new(name, MAX_SHOWN_KEY))?
                }
                Segment::Field(name) => write!(f, ".{}", Printable::new(name, MAX_SHOWN_KEY))?,
                Segment::Index(index) => write!(f, "[{index}]")?,
                Segment::Key(key) => write!(f, "[{}]", Printable::new(key, MAX_SHOWN_KEY))?,
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::Segment::{Field, Index, Key};
    use super::*;

    #[test]
    fn paths_are_spelled_as_kubernetes_does() {
        let cases = [
            (vec![], ""),
            (vec![Field("spec".into()), Field("a".into()), Index(1), Index(2)], "spec.a[1][2]"),
            (
                vec![Field("m".into()), Key("example.test/role".into()), Field("x".into())],
                "m[example.test/role].x",
            ),
            (vec![Field("tags".into()), Key(String::new())], "tags[]"),
            (vec![Field("tags".into()), Key("a\n\x1b[2J".into())], r"tags[a\n\x1b[2J]"),
        ];
        for (segments, expected) in cases {
            assert_eq!(Path::from_iter(segments).to_string(), expected);
        }
    }
}
