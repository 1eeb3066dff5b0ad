//! The file system as it was at a revision, across links, submodules and repositories.

use std::collections::{BTreeMap, HashSet, VecDeque};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::rc::Rc;

use super::repository::Repository;
use super::snapshot::{Entry, Snapshot};
use crate::manifest::Problem;
use crate::manifest::files::has_manifest_extension;

/// How many links one path may pass through, as on Linux.
const MAX_LINKS: usize = 40;

/// One file of the revision.
pub struct File {
    pub repository: Repository,
    /// What its repository calls it.
    pub name: String,
    pub blob: String,
    /// The absolute path by which it was reached.
    pub path: PathBuf,
    pub is_named: bool,
}

/// A name in a repository, with no link in it.
struct Place {
    snapshot: Rc<Snapshot>,
    name: String,
}

/// Collects the files that paths stood for.
pub struct History<'a> {
    revision: &'a str,
    /// By the top folders of their repositories.
    snapshots: BTreeMap<PathBuf, Result<Rc<Snapshot>, Problem>>,
    files: Vec<File>,
    /// The real paths of the entries met so far, so that links among folders lead to none of them twice.
    met: HashSet<PathBuf>,
}

impl<'a> History<'a> {
    pub fn new(revision: &'a str) -> Self {
        Self { revision, snapshots: BTreeMap::new(), files: Vec::new(), met: HashSet::new() }
    }

    pub fn files(&self) -> &[File] {
        &self.files
    }

    /// Adds the file or the manifests that an absolute path stood for. Returns whether it is in a repository.
    pub fn add(&mut self, path: &Path, is_named: bool) -> Result<bool, Problem> {
        let Some(place) = self.resolve(path)? else { return Ok(false) };
        if let Some(file) = place.file(path, is_named) {
            self.met.insert(place.snapshot.repository.top.join(&place.name));
            self.files.push(file);
            return Ok(true);
        }
        let mut folders = VecDeque::from([(path.to_owned(), place)]);
        while let Some((path, place)) = folders.pop_front() {
            folders.extend(self.add_folder(&path, &place));
        }
        Ok(true)
    }

    /// Returns the folders that its links and submodules lead to.
    fn add_folder(&mut self, folder: &Path, place: &Place) -> Vec<(PathBuf, Place)> {
        let mut further = Vec::new();
        for (name, below, entry) in place.snapshot.below(&place.name) {
            let (path, real) = (folder.join(below), place.snapshot.repository.top.join(name));
            let is_hidden = below.split('/').any(|part| part.starts_with('.'));
            if is_hidden || !self.met.insert(real.clone()) {
                continue;
            }
            let target = match entry {
                Entry::File { .. } => Some(Place { snapshot: place.snapshot.clone(), name: name.to_owned() }),
                // If it cannot be read, that is reported for the files that are there now.
                Entry::Link { .. } | Entry::Submodule { .. } => self.resolve(&real).ok().flatten(),
            };
            let Some(target) = target else { continue };
            match target.file(&path, false) {
                Some(file) if has_manifest_extension(&path) => self.files.push(file),
                Some(_) => {}
                None => further.push((path, target)),
            }
        }
        further
    }

    /// The other files that have changed or gone since, if they are manifests or have one of the `extensions`.
    pub fn changed_elsewhere(&self, extensions: &HashSet<&OsStr>) -> Result<Vec<File>, Problem> {
        let added: HashSet<PathBuf> =
            self.files.iter().map(|file| file.repository.top.join(&file.name)).collect();
        let mut files = Vec::new();
        for snapshot in self.snapshots.values().flatten() {
            let Some(tree) = &snapshot.tree else { continue };
            for name in snapshot.repository.changed_since(tree)?.split('\0') {
                let path = snapshot.repository.top.join(name);
                let is_like_named = path.extension().is_some_and(|extension| extensions.contains(extension));
                if (is_like_named || has_manifest_extension(&path)) && !added.contains(&path) {
                    let place = Place { snapshot: snapshot.clone(), name: name.to_owned() };
                    files.extend(place.file(&path, is_like_named));
                }
            }
        }
        Ok(files)
    }

    /// Follows the links of the revision, and those of today where the revision has nothing. `None` if the path
    /// leads into no repository.
    fn resolve(&mut self, path: &Path) -> Result<Option<Place>, Problem> {
        let mut path = path.to_owned();
        for _ in 0..=MAX_LINKS {
            let snapshot = path.ancestors().find(|folder| is_top(folder)).map(|top| self.snapshot(top));
            let known = snapshot.as_ref().and_then(|snapshot| snapshot.as_ref().ok());
            let next = match known {
                Some(known) => known.through_link(&path).or_else(|| {
                    if known.has(&known.name_of(&path)) { None } else { through_present_links(&path) }
                }),
                None => through_present_links(&path),
            };
            let Some(next) = next else {
                return Ok(snapshot
                    .transpose()?
                    .map(|snapshot| Place { name: snapshot.name_of(&path), snapshot }));
            };
            path = next;
        }
        Ok(None)
    }

    fn snapshot(&mut self, top: &Path) -> Result<Rc<Snapshot>, Problem> {
        if let Some(known) = self.snapshots.get(top) {
            return known.clone();
        }
        let repository = Repository { top: top.into() };
        let snapshot = self.tree(&repository).and_then(|tree| Snapshot::read(repository, tree)).map(Rc::new);
        self.snapshots.insert(top.to_owned(), snapshot.clone());
        snapshot
    }

    /// A submodule was at the commit that its superproject recorded. Only to a user who works inside it does the
    /// revision mean one of its own.
    fn tree(&mut self, repository: &Repository) -> Result<Option<String>, Problem> {
        let superproject = repository.superproject()?;
        let is_worked_in = std::env::current_dir().is_ok_and(|folder| folder.starts_with(&repository.top));
        let superproject = match superproject {
            Some(top) if !is_worked_in => self.snapshot(&top)?,
            _ => return repository.tree(self.revision),
        };
        let name = superproject.name_of(&repository.top);
        let Some(Entry::Submodule { commit }) = superproject.entries.get(&name) else {
            // It is new, or was moved here.
            return Ok(superproject
                .departed_submodules()
                .find_map(|commit| repository.tree_if_known(commit)));
        };
        match repository.tree_if_known(commit) {
            Some(tree) => Ok(Some(tree)),
            None => Err(Problem::in_file(
                name,
                format!(
                    "--base: the submodule lacks its old commit {commit}; a shallow clone must fetch it first"
                ),
            )),
        }
    }
}

impl Place {
    fn file(&self, path: &Path, is_named: bool) -> Option<File> {
        let Entry::File { blob } = self.snapshot.entries.get(&self.name)? else { return None };
        let (repository, name) = (self.snapshot.repository.clone(), self.name.clone());
        Some(File { repository, name, blob: blob.clone(), path: path.to_owned(), is_named })
    }
}

/// Whether this is the top folder of a repository, and no link to one.
fn is_top(folder: &Path) -> bool {
    folder.join(".git").exists() && through_present_links(folder).is_none()
}

/// Where a path leads today, if it passes through a link.
fn through_present_links(path: &Path) -> Option<PathBuf> {
    path.canonicalize().ok().filter(|real| real != path)
}
