//! Following files as they change.

use std::fmt::Display;
use std::path::PathBuf;
use std::time::Duration;
use std::{fs, thread};

/// Reading small files anew sees every kind of change, such as the swap of a symlink in a Kubernetes volume.
const POLL_INTERVAL: Duration = Duration::from_millis(500);

/// Why files could not be taken in.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{files}: {cause}")]
pub struct FileError {
    files: String,
    cause: String,
}

/// Gives the contents of `paths` to `apply` now, and again whenever they change. Only the first failure is
/// returned; after a later one, which is logged, whatever was last applied stays in force.
pub fn follow_files<const N: usize, E: Display>(
    paths: [PathBuf; N],
    apply: impl Fn(&[Vec<u8>; N]) -> Result<(), E> + Send + 'static,
) -> Result<(), FileError> {
    let files = paths.each_ref().map(|path| path.display().to_string()).join(" and ");
    let mut last_read = read(&paths);
    let failed = |cause: &dyn Display| FileError { files: files.clone(), cause: cause.to_string() };
    apply(last_read.as_ref().map_err(FileError::clone)?).map_err(|error| failed(&error))?;

    let names = files.clone();
    let follow = move || {
        loop {
            thread::sleep(POLL_INTERVAL);
            let contents = read(&paths);
            if contents == last_read {
                continue;
            }
            let outcome = contents.as_ref().map_err(FileError::to_string);
            match outcome.and_then(|contents| apply(contents).map_err(|error| error.to_string())) {
                Ok(()) => tracing::info!(files = names, "reloaded"),
                Err(cause) => {
                    tracing::error!(files = names, "not reloaded, the last good version stays: {cause}")
                }
            }
            last_read = contents;
        }
    };
    thread::Builder::new()
        .name("follow-files".to_owned())
        .spawn(follow)
        .map(drop)
        .map_err(|error| failed(&error))
}

fn read<const N: usize>(paths: &[PathBuf; N]) -> Result<[Vec<u8>; N], FileError> {
    let mut contents = [const { Vec::new() }; N];
    for (path, content) in paths.iter().zip(&mut contents) {
        *content = fs::read(path)
            .map_err(|error| FileError { files: path.display().to_string(), cause: error.to_string() })?;
    }
    Ok(contents)
}
