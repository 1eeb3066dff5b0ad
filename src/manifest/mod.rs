//! YAML and JSON as kubectl reads them, with the place of every value.
//!
//! A [`Source`] is split into parts, one for each document. A part is parsed into a tree, from which each object is
//! written out as compact JSON. The same tree leads from a field back to its place in the file.

mod excerpt;
mod files;
pub mod git;
mod json;
mod lenient;
mod object;
mod part;
mod scalar;
mod source;
#[cfg(test)]
mod tests;
mod tree;
mod unpack;
mod yaml;

use std::sync::Arc;

pub use excerpt::Excerpt;
pub use files::{absolute, read, read_with};
pub use object::Object;
pub use source::{Position, Problem, Problems, Source};
pub use unpack::{MetadataTypes, parse, parse_some, parse_with};

/// The most that a file may hold, with its aliases expanded.
const MAX_FILE_BYTES: usize = 256 << 20;

/// What some files hold, in the order of the files.
#[derive(Default)]
pub struct Manifests {
    /// The Kubernetes objects, with lists unpacked.
    pub objects: Vec<Object>,
    /// The documents that are something else.
    pub others: Vec<Other>,
    /// What could not be read.
    pub errors: Vec<Problem>,
    /// What kubectl would drop in silence.
    pub warnings: Vec<Problem>,
}

/// A document that is no Kubernetes object, such as a chart's values.
pub struct Other {
    /// Its file.
    pub source: Arc<Source>,
    /// What it holds, if JSON can express that.
    pub content: Option<Object>,
}

impl Manifests {
    /// The objects, if everything could be read.
    pub fn into_objects(self) -> Result<Vec<Object>, Problems> {
        if self.errors.is_empty() { Ok(self.objects) } else { Err(Problems(self.errors)) }
    }

    /// Adds what comes after.
    pub fn append(&mut self, mut later: Self) {
        self.objects.append(&mut later.objects);
        self.others.append(&mut later.others);
        self.errors.append(&mut later.errors);
        self.warnings.append(&mut later.warnings);
    }
}

impl From<Object> for Manifests {
    fn from(object: Object) -> Self {
        Self { objects: vec![object], ..Self::default() }
    }
}

impl From<Problem> for Manifests {
    fn from(error: Problem) -> Self {
        Self { errors: vec![error], ..Self::default() }
    }
}

impl FromIterator<Self> for Manifests {
    fn from_iter<I: IntoIterator<Item = Self>>(pieces: I) -> Self {
        let mut pieces = pieces.into_iter();
        let mut all = pieces.next().unwrap_or_default();
        pieces.for_each(|piece| all.append(piece));
        all
    }
}
