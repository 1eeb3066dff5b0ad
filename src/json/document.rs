//! The text of a JSON document, and the table of its values.

use std::fmt;
use std::sync::OnceLock;

use bytestring::ByteString;

use super::scan::{self, ParseError};
use super::table::{Escaped, Node, Span, Table, Text};

/// A well-formed JSON text. It shares its bytes with whatever it was parsed from.
pub struct Document {
    text: ByteString,
    pub(super) table: Table,
    /// The deferred values, once they have been read.
    expanded: Vec<OnceLock<Box<Self>>>,
}

impl Document {
    /// Checks and indexes `text`.
    pub fn parse(text: impl Into<ByteString>) -> Result<Self, ParseError> {
        let text = text.into();
        let table = scan::scan(&text, true)?;
        Ok(Self::new(text, table))
    }

    fn new(text: ByteString, table: Table) -> Self {
        Self { expanded: (0..table.deferred).map(|_| OnceLock::new()).collect(), text, table }
    }

    /// The memory that it takes beside its text.
    pub fn index_bytes(&self) -> usize {
        self.table.nodes.capacity() * size_of::<Node>() + self.table.escaped.capacity() * size_of::<Escaped>()
    }

    /// About the most that [`index_bytes`](Self::index_bytes) can be for a text of this length.
    pub fn max_index_bytes(length: usize) -> usize {
        (length / 2 + 1).min(scan::MAX_VALUES) * size_of::<Node>()
    }

    pub(super) fn slice(&self, span: Span) -> &str {
        self.text.get(span.start as usize..span.end as usize).unwrap_or_default()
    }

    pub(super) fn text(&self, text: Text) -> &str {
        match text {
            Text::Plain { start, length } => {
                self.slice(Span { start: start.get(), end: start.get() + length })
            }
            Text::Escaped(slot) => self.unescaped(slot),
        }
    }

    /// Whether `text` is `wanted`. Most keys that a search passes differ in length, and are never read.
    #[inline(always)]
    pub(super) fn text_is(&self, text: Text, wanted: &str) -> bool {
        match text {
            Text::Plain { length, .. } => {
                length as usize == wanted.len()
                    && text
                        .plain_bytes(self.text.as_bytes())
                        .is_some_and(|key| is_same_key(key, wanted.as_bytes()))
            }
            Text::Escaped(slot) => self.unescaped(slot) == wanted,
        }
    }

    #[cold]
    fn unescaped(&self, slot: u32) -> &str {
        let (span, decoded) = &self.table.escaped[slot as usize];
        let literal = self.slice(*span);
        // Only half a surrogate pair fails, which is no character: its escape then stands for itself.
        decoded.get_or_init(|| {
            serde_json::from_str(literal).unwrap_or_else(|_| literal[1..literal.len() - 1].into())
        })
    }

    #[cold]
    pub(super) fn expand(&self, slot: u32, span: Span) -> &Self {
        self.expanded[slot as usize].get_or_init(|| {
            let text = self.text.slice_ref(self.slice(span));
            // The first scan has checked these bytes and counted their values, so this one succeeds.
            let table = scan::scan(&text, false).unwrap_or_else(|_| Table::of_null());
            Box::new(Self::new(text, table))
        })
    }
}

/// Compares keys of one length. Most are so short that their two ends cover them, and a call of `memcmp` costs more.
#[inline(always)]
fn is_same_key(a: &[u8], b: &[u8]) -> bool {
    fn have_same_ends<const N: usize>(a: &[u8], b: &[u8]) -> bool {
        a.first_chunk::<N>() == b.first_chunk() && a.last_chunk::<N>() == b.last_chunk()
    }
    match a.len() {
        4..=8 => have_same_ends::<4>(a, b),
        9..=16 => have_same_ends::<8>(a, b),
        _ => a == b,
    }
}

/// Leaves the text out, as it may hold a secret.
impl fmt::Debug for Document {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Document({} bytes)", self.text.len())
    }
}

#[cfg(test)]
mod tests {
    use super::is_same_key;

    #[test]
    fn keys_of_any_length_differ_if_any_byte_does() {
        for length in 0..40 {
            let key = vec![b'a'; length];
            assert!(is_same_key(&key, &key.clone()));
            for position in 0..length {
                let mut other = key.clone();
                other[position] = b'b';
                assert!(!is_same_key(&key, &other), "byte {position} of {length}");
            }
        }
    }
}
