//! The text of a file, places in it, and what is wrong there.

use std::fmt;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use crate::field::text::Printable;

/// Bytes between two remembered positions. Remembering line starts would not do: minified JSON is one line.
const STRIDE: usize = 1024;

/// `PATH_MAX`: no real name is cut.
const MAX_SHOWN_NAME: usize = 4096;

/// A line and a column in characters, both counted from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
#[allow(missing_docs)]
pub struct Position {
    pub line: usize,
    pub column: usize,
}

impl Position {
    const START: Self = Self { line: 1, column: 1 };

    fn after(self, bytes: &[u8]) -> Self {
        let characters = |bytes: &[u8]| bytes.iter().filter(|byte| *byte & 0xC0 != 0x80).count();
        match memchr::memrchr(b'\n', bytes) {
            Some(last) => Self {
                line: self.line + memchr::memchr_iter(b'\n', bytes).count(),
                column: 1 + characters(&bytes[last + 1..]),
            },
            None => Self { column: self.column + characters(bytes), ..self },
        }
    }
}

/// One file, or standard input.
pub struct Source {
    /// What messages call it.
    pub name: Arc<str>,
    /// Where it is, unless it is a stream.
    pub path: Option<PathBuf>,
    /// Whether the user asked for this very file, and not for a folder that holds it.
    pub is_named: bool,
    text: String,
    pub(super) had_invalid_bytes: bool,
    positions: OnceLock<Vec<Position>>,
}

impl Source {
    /// A text that the user asked for by this name.
    pub fn new(name: &str, content: impl AsRef<[u8]>) -> Arc<Self> {
        Self::decode(name, None, true, content.as_ref())
    }

    /// UTF-8, unless a byte-order mark says otherwise.
    pub(super) fn decode(name: &str, path: Option<PathBuf>, is_named: bool, bytes: &[u8]) -> Arc<Self> {
        let (text, _, had_invalid_bytes) = encoding_rs::UTF_8.decode(bytes);
        let (name, text) = (name.into(), text.into_owned());
        Arc::new(Self { name, path, is_named, text, had_invalid_bytes, positions: OnceLock::new() })
    }

    /// The whole text.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// Where the byte at `offset` is.
    pub fn position(&self, offset: usize) -> Position {
        let bytes = self.text.as_bytes();
        let positions = self.positions.get_or_init(|| {
            let mut at = Position::START;
            let ends = bytes.chunks(STRIDE).map(|chunk| {
                at = at.after(chunk);
                at
            });
            [Position::START].into_iter().chain(ends).collect()
        });
        let offset = offset.min(bytes.len());
        positions[offset / STRIDE].after(&bytes[offset - offset % STRIDE..offset])
    }

    /// A problem at the byte at `offset`.
    pub fn problem_at(&self, offset: usize, message: impl Into<String>) -> Problem {
        Problem { position: Some(self.position(offset)), ..Problem::in_file(self.name.clone(), message) }
    }
}

/// Something wrong with the input, as opposed to a rule's finding. It never quotes a value.
#[derive(Clone, Debug, PartialEq, Eq, serde::Serialize)]
pub struct Problem {
    /// The file, if one is to blame.
    pub file: Option<Arc<str>>,
    /// The place in that file.
    #[serde(flatten)]
    pub position: Option<Position>,
    /// What is wrong, with any text of the user's already made printable.
    pub message: String,
}

impl Problem {
    /// A problem with no file.
    pub fn new(message: impl Into<String>) -> Self {
        Self { file: None, position: None, message: message.into() }
    }

    /// A problem with a file as a whole.
    pub fn in_file(file: impl Into<Arc<str>>, message: impl Into<String>) -> Self {
        Self { file: Some(file.into()), ..Self::new(message) }
    }
}

/// `file:line:column: message`, with as much of the place as is known.
impl fmt::Display for Problem {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(file) = &self.file {
            write!(f, "{}:", Printable::new(file, MAX_SHOWN_NAME))?;
            if let Some(Position { line, column }) = self.position {
                write!(f, "{line}:{column}:")?;
            }
            f.write_str(" ")?;
        }
        f.write_str(&self.message)
    }
}

impl std::error::Error for Problem {}

/// Several problems as one error, a line each.
#[derive(Debug, thiserror::Error)]
#[error("{}", .0.iter().map(Problem::to_string).collect::<Vec<_>>().join("\n"))]
pub struct Problems(pub Vec<Problem>);
