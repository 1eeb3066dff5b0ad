//! Files in a system's own format, which `check` reads as if they were Kubernetes objects.

use std::ops::Range;

use crate::engine::Kind;
use crate::field::Path;
use crate::json::{Document, Value};

/// How a pack recognises a file that is no manifest.
pub enum NativeFormat {
    /// A JSON document with no `apiVersion`, named on the command line or piped in. `None` means that it is
    /// not the system's.
    Payload(fn(Value<'_>) -> Option<Payload>),
    /// A whole file that is neither YAML nor JSON. `None` means that the text is not in this format.
    Text(fn(&str) -> Option<Result<Translation, TranslationError>>),
}

/// What a system's own JSON document is to `check`.
#[derive(Debug, PartialEq, Eq)]
pub enum Payload {
    /// It is judged as the `spec` of an object of this kind, and its paths are shown without `spec.`.
    Spec(Kind<'static>),
    /// It is skipped, with this warning.
    Skipped(String),
}

type Locate = dyn Fn(&Path) -> Option<Range<usize>> + Send + Sync;

/// A file, as the object that it amounts to.
pub struct Translation {
    /// The object, with `apiVersion`, `kind` and `metadata`.
    pub object: Document,
    /// The bytes of the file that a path of the object came from, or else those of its nearest ancestor.
    pub locate: Box<Locate>,
}

/// Why a file in a pack's format cannot be read.
#[derive(Debug, thiserror::Error)]
#[error("{message}")]
pub struct TranslationError {
    /// Counted from 1.
    pub line: Option<usize>,
    /// What is wrong.
    pub message: String,
}
