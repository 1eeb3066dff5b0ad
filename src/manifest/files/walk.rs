//! The manifests in a folder.

use std::collections::{HashSet, VecDeque};
use std::io;
use std::path::{Component, Path, PathBuf};
use std::sync::{Arc, Mutex, PoisonError};

use ignore::DirEntry;

use crate::manifest::Problem;

/// The manifest files below `root`, in the order of their paths, and then what could not be read.
///
/// Each folder is entered once, under the name with the fewest links. Folders that link to one another would
/// otherwise have as many names as there are orders to visit them in.
pub fn manifests_in(root: &Path) -> Vec<Result<PathBuf, Problem>> {
    let gate = Arc::new(Mutex::new(Gate::default()));
    let (mut files, mut problems) = (Vec::new(), Vec::new());
    let mut next = Some(root.to_owned());
    while let Some(folder) = next {
        for entry in walk(&folder, &gate) {
            match entry {
                Ok(entry) if is_manifest(&entry) => files.push(entry.into_path()),
                Ok(_) => {}
                Err(error) => problems.extend(walk_problem(&error, &folder)),
            }
        }
        next = gate.lock().unwrap_or_else(PoisonError::into_inner).next_link();
    }
    files.sort();
    files.into_iter().map(Ok).chain(problems.into_iter().map(Err)).collect()
}

/// Decides which folders a walk enters.
#[derive(Default)]
struct Gate {
    /// By their real paths.
    entered: HashSet<PathBuf>,
    /// Links to folders, which wait until the walk that met them has ended.
    links: VecDeque<PathBuf>,
}

impl Gate {
    fn admits(&mut self, entry: &DirEntry) -> bool {
        if !entry.file_type().is_some_and(|file_type| file_type.is_dir()) {
            return true;
        }
        if entry.path_is_symlink() {
            self.links.push_back(entry.path().to_owned());
            return false;
        }
        self.entered.insert(real(entry.path()))
    }

    fn next_link(&mut self) -> Option<PathBuf> {
        std::iter::from_fn(|| self.links.pop_front()).find(|link| !self.entered.contains(&real(link)))
    }
}

/// Only what is committed decides, so that CI sees the same files. Links are followed and hidden names are not,
/// which also reads a mounted ConfigMap exactly once.
fn walk(folder: &Path, gate: &Arc<Mutex<Gate>>) -> ignore::Walk {
    let real_folder = real(folder);
    let is_in_repository = repository_of(&real_folder).is_some();
    gate.lock().unwrap_or_else(PoisonError::into_inner).entered.insert(real_folder);
    let gate = gate.clone();
    ignore::WalkBuilder::new(folder)
        .ignore(false)
        .git_global(false)
        .git_exclude(false)
        .require_git(is_in_repository)
        .parents(is_in_repository)
        .follow_links(true)
        .sort_by_file_name(Ord::cmp)
        .filter_entry(move |entry| gate.lock().unwrap_or_else(PoisonError::into_inner).admits(entry))
        .build()
}

fn real(path: &Path) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| path.to_owned())
}

fn is_manifest(entry: &DirEntry) -> bool {
    entry.file_type().is_some_and(|file_type| file_type.is_file()) && has_manifest_extension(entry.path())
}

/// A link that loops hides nothing, and one that dangles matters only if it is named like a manifest.
fn walk_problem(error: &ignore::Error, path: &Path) -> Option<Problem> {
    match error {
        ignore::Error::WithPath { path, err } => walk_problem(err, path),
        ignore::Error::WithDepth { err, .. } => walk_problem(err, path),
        ignore::Error::Io(error)
            if error.kind() != io::ErrorKind::NotFound || has_manifest_extension(path) =>
        {
            Some(Problem::in_file(path.to_string_lossy(), format!("cannot be read: {}", error.kind())))
        }
        _ => None,
    }
}

/// Whether a file in a folder is read.
pub fn has_manifest_extension(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    ["yaml", "yml", "json"].iter().any(|known| extension.eq_ignore_ascii_case(known))
}

/// The top folder of the git repository that holds an absolute path.
fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

/// A path from the root, without `.` and `..`. Links are left as they are, so it need not exist.
pub fn absolute(path: &Path) -> PathBuf {
    let mut plain = PathBuf::new();
    for component in std::path::absolute(path).as_deref().unwrap_or(path).components() {
        if component == Component::ParentDir {
            plain.pop();
        } else {
            plain.push(component);
        }
    }
    plain
}
