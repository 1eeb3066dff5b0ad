//! The names of files and objects, as a report shows them.

use crate::field::text::Printable;

/// `PATH_MAX`: no real file or object name is cut.
const MAX_SHOWN_NAME: usize = 4096;

pub fn printable(name: &str) -> Printable<'_> {
    Printable::new(name, MAX_SHOWN_NAME)
}
