//! The old objects of `--old` and `--base`.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::pairing::{Old, Pairing};
use super::reader::Reader;
use crate::kinds::Scopes;
use crate::manifest::{Manifests, Object, Problem, Source, absolute};
use crate::report::Notes;

/// Where the old objects are.
#[derive(Debug, clap::Args)]
#[group(id = "old_files", multiple = false)]
pub struct OldArgs {
    /// The stored objects: a manifest that pairs with one is an update; repeatable
    #[arg(long, value_name = "PATH")]
    pub old: Vec<PathBuf>,

    /// Take the stored objects from the same paths at this git revision
    #[arg(long, value_name = "REV")]
    base: Option<String>,
}

#[derive(Default)]
pub struct OldObjects {
    objects: Vec<Old>,
    /// Objects that have left a file outside the given paths.
    departed: Vec<Old>,
    /// The files that hold `objects`, or other documents.
    files: Vec<Arc<Source>>,
    is_from_git: bool,
}

impl OldObjects {
    /// The old objects of the manifests in `paths`, or `None` if the options name none.
    pub fn read(
        args: &OldArgs,
        paths: &[PathBuf],
        reader: &Reader<'_>,
        scopes: Scopes<'_>,
        notes: &mut Notes,
    ) -> Option<Self> {
        match &args.base {
            Some(base) => Some(Self::at_revision(base, paths, reader, scopes, notes)),
            None if args.old.is_empty() => None,
            None => {
                let (mut old, _) = reader.read(&args.old);
                notes.errors.append(&mut old.errors);
                Some(Self::of(old))
            }
        }
    }

    fn of(manifests: Manifests) -> Self {
        let files = files_of(&manifests);
        Self { objects: manifests.objects.into_iter().map(Old::from).collect(), files, ..Self::default() }
    }

    fn at_revision(
        base: &str,
        paths: &[PathBuf],
        reader: &Reader<'_>,
        scopes: Scopes<'_>,
        notes: &mut Notes,
    ) -> Self {
        let revision = match reader.read_at(base, paths) {
            Ok(revision) => revision,
            Err(error) => {
                notes.errors.push(error);
                return Self::default();
            }
        };
        // An error would fail the very change that mends the file.
        let as_warning = |error| Problem::new(format!("an old object is unknown: {error}"));
        notes.warnings.extend(revision.given.errors.iter().map(as_warning));
        let departed = departed(revision.changed_elsewhere.objects, reader, scopes);
        Self {
            departed: departed.into_iter().map(Old::from).collect(),
            is_from_git: true,
            ..Self::of(revision.given)
        }
    }

    pub fn pairing<'a>(&'a self, scopes: Scopes<'a>) -> Pairing<'a> {
        Pairing::new(scopes, self.objects.iter().chain(&self.departed))
    }

    /// The old objects that GitOps would prune, if `manifests` were all that it applies.
    pub fn deleted(&self, manifests: &[Object], reader: &Reader<'_>, scopes: Scopes<'_>) -> Vec<Object> {
        let unpaired = self.pairing(scopes).unpaired(&self.objects, manifests);
        // A file that git tracks and also ignores is read at the revision only.
        if self.is_from_git { departed(unpaired, reader, scopes) } else { unpaired }
    }

    /// Whether this is a file or a folder that the revision had, and that has gone since.
    pub fn had(&self, path: &Path) -> bool {
        let path = absolute(path);
        let was_there = |file: &Arc<Source>| file.path.as_ref().is_some_and(|file| file.starts_with(&path));
        self.is_from_git && !path.exists() && self.files.iter().any(was_there)
    }

    /// The names of the files whose very text is that of an old file. A copy beside its original is not among them.
    pub fn untouched_files(&self, manifests: &Manifests) -> HashSet<Arc<str>> {
        let files = files_of(manifests);
        let mut added = HashMap::<&str, isize>::new();
        files.iter().for_each(|file| *added.entry(file.text()).or_default() += 1);
        self.files.iter().for_each(|file| *added.entry(file.text()).or_default() -= 1);
        let untouched = files.iter().filter(|file| added.get(file.text()).is_some_and(|count| *count <= 0));
        untouched.map(|file| file.name.clone()).collect()
    }
}

/// Each file once.
fn files_of(manifests: &Manifests) -> Vec<Arc<Source>> {
    let sources = manifests
        .objects
        .iter()
        .map(Object::source)
        .chain(manifests.others.iter().map(|other| &other.source));
    let mut seen = HashSet::new();
    sources.filter(|source| seen.insert(Arc::as_ptr(source))).cloned().collect()
}

/// Those of `objects` that their files no longer hold. One that is still there is another environment's copy.
fn departed(mut objects: Vec<Object>, reader: &Reader<'_>, scopes: Scopes<'_>) -> Vec<Object> {
    let files: HashSet<PathBuf> = objects.iter().filter_map(|object| object.source().path.clone()).collect();
    let (now, _) = reader.read(&Vec::from_iter(files.into_iter().filter(|file| file.is_file())));
    let remaining: HashSet<_> = now
        .objects
        .iter()
        .map(|object| (object.source().path.as_ref(), scopes.identity(object.root())))
        .collect();
    objects.retain(|object| {
        !remaining.contains(&(object.source().path.as_ref(), scopes.identity(object.root())))
    });
    objects
}
