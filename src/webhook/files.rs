//! Following files as they change: certificates and policies alike.

use std::collections::BTreeSet;
use std::fmt::Display;
use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{io, mem, thread};

/// Files are polled, as nothing else sees through symlinks and network volumes alike.
const POLL_INTERVAL: Duration = Duration::from_millis(250);

/// What tells one version of a file from the next. A swapped symlink leads to a new file.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct Version {
    path: PathBuf,
    length: u64,
    created: Option<SystemTime>,
    modified: Option<SystemTime>,
    /// It also moves when a file becomes readable, or is overwritten by a copy that keeps its times.
    #[cfg(unix)]
    inode_changed: (i64, i64),
}

impl Version {
    fn new(path: PathBuf, file: &Metadata) -> Self {
        #[cfg(unix)]
        use std::os::unix::fs::MetadataExt;
        Self {
            path,
            length: file.len(),
            created: file.created().ok(),
            modified: file.modified().ok(),
            #[cfg(unix)]
            inode_changed: (file.ctime(), file.ctime_nsec()),
        }
    }
}

/// Some files and folders, and how far their changes have been read.
pub struct FilePoller {
    paths: Vec<PathBuf>,
    last_read: BTreeSet<Version>,
    last_seen: BTreeSet<Version>,
}

impl FilePoller {
    /// Make it before the first read, so that no change is missed.
    pub fn new(paths: &[PathBuf]) -> Self {
        let versions = versions(paths);
        Self { paths: paths.to_vec(), last_read: versions.clone(), last_seen: versions }
    }

    /// The files that were there at the last poll.
    pub fn files(&self) -> impl Iterator<Item = &Path> {
        self.last_seen.iter().map(|version| version.path.as_path())
    }

    /// Runs `read` if the files have changed and then stayed the same: a half-written one may be valid.
    pub fn poll<T>(&mut self, read: impl FnOnce() -> T) -> Option<T> {
        let before = mem::replace(&mut self.last_seen, versions(&self.paths));
        if before != self.last_seen || before == self.last_read {
            return None;
        }
        let contents = read();
        if versions(&self.paths) != before {
            return None;
        }
        self.last_read = before;
        Some(contents)
    }

    /// Calls `poll` at intervals, on a thread of its own, for as long as the process runs.
    pub fn repeat(mut poll: impl FnMut() + Send + 'static) -> io::Result<()> {
        let repeat = move || {
            loop {
                thread::sleep(POLL_INTERVAL);
                poll();
            }
        };
        thread::Builder::new().name("poll-files".to_owned()).spawn(repeat).map(drop)
    }
}

fn versions(paths: &[PathBuf]) -> BTreeSet<Version> {
    let mut versions = BTreeSet::new();
    for path in paths {
        let walk =
            ignore::WalkBuilder::new(path).standard_filters(false).hidden(true).follow_links(true).build();
        for entry in walk.flatten() {
            if let Some(file) = fs::metadata(entry.path()).ok().filter(Metadata::is_file) {
                versions.insert(Version::new(entry.into_path(), &file));
            }
        }
    }
    versions
}

/// Why files could not be taken in.
#[derive(Debug, thiserror::Error)]
#[error("{files}: {cause}")]
pub struct FileError {
    files: String,
    cause: String,
}

impl FileError {
    fn new(paths: &[PathBuf], cause: impl Display) -> Self {
        Self { files: names(paths), cause: cause.to_string() }
    }
}

/// Gives the contents of `paths` to `apply` now, and again whenever they change. Only the first failure is
/// returned; after a later one, which is logged, whatever was last applied stays in force.
pub fn follow_files<const N: usize, E: Display>(
    paths: [PathBuf; N],
    apply: impl Fn(&[Vec<u8>; N]) -> Result<(), E> + Send + 'static,
) -> Result<(), FileError> {
    let mut poller = FilePoller::new(&paths);
    apply(&read(&paths)?).map_err(|cause| FileError::new(&paths, cause))?;

    let followed = paths.clone();
    let reload = move || {
        let Some(contents) = poller.poll(|| read(&followed)) else { return };
        let files = names(&followed);
        match contents.and_then(|contents| apply(&contents).map_err(|cause| FileError::new(&followed, cause)))
        {
            Ok(()) => tracing::info!(files, "reloaded"),
            Err(error) => tracing::error!(files, "not reloaded, the last good version stays: {error}"),
        }
    };
    FilePoller::repeat(reload).map_err(|cause| FileError::new(&paths, cause))
}

fn read<const N: usize>(paths: &[PathBuf; N]) -> Result<[Vec<u8>; N], FileError> {
    let mut contents = [const { Vec::new() }; N];
    for (path, content) in paths.iter().zip(&mut contents) {
        *content = fs::read(path).map_err(|cause| FileError::new(std::slice::from_ref(path), cause))?;
    }
    Ok(contents)
}

fn names(paths: &[PathBuf]) -> String {
    paths.iter().map(|path| path.display().to_string()).collect::<Vec<String>>().join(" and ")
}
