//! What every format does.

use std::io::{self, Write};

use super::{Judged, Notes, Summary};

/// One format.
pub trait Writer {
    fn result(&mut self, out: &mut dyn Write, result: &Judged) -> io::Result<()>;

    fn finish(&mut self, out: &mut dyn Write, notes: &Notes, summary: &Summary) -> io::Result<()>;
}
