//! How a command ends, and how it prints.

use std::io::{self, Write};

/// How a command that ran to its end came out. Each is an exit code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Exit {
    Success = 0,
    /// Something is denied, or an example failed.
    Denied = 1,
    /// The call was wrong, or input could not be read.
    Unusable = 2,
}

/// An error ends the command with [`Exit::Unusable`], and is printed as it displays, so it names its own cause.
pub type Outcome = Result<Exit, Box<dyn std::error::Error + Send + Sync>>;

/// Writes to standard output, without colour unless it is a terminal. A reader that has gone away is no error.
pub fn print(write: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> io::Result<()> {
    let buffered: Box<dyn Write> = Box::new(io::BufWriter::with_capacity(64 << 10, io::stdout().lock()));
    let mut out = anstream::AutoStream::new(buffered, anstream::AutoStream::choice(&io::stdout()));
    match write(&mut out).and_then(|()| out.flush()) {
        Err(error) if error.kind() == io::ErrorKind::BrokenPipe => Ok(()),
        result => result,
    }
}
