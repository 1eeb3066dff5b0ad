//! The old objects of `--old` and `--base`, and which manifest each belongs to.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::inputs::{self, read_inputs, read_inputs_with};
use crate::json::Value;
use crate::kinds::{Identity, Scopes};
use crate::manifest::{MetadataTypes, Object, Problem, git};
use crate::packs::Pack;
use crate::report::Notes;

/// Where the old objects are.
#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct OldArgs {
    /// The stored objects: a manifest that pairs with one is an update; repeatable
    #[arg(long, value_name = "PATH")]
    pub old: Vec<PathBuf>,

    /// Take the stored objects from the same paths at this git revision
    #[arg(long, value_name = "REV", conflicts_with = "old")]
    base: Option<String>,
}

#[derive(Default)]
pub struct OldObjects {
    objects: Vec<Object>,
    /// Objects that have left a file outside the given paths.
    departed: Vec<Object>,
}

impl OldObjects {
    /// The old objects of the manifests in `paths`, or `None` if the options name none.
    pub fn read(
        args: &OldArgs,
        paths: &[PathBuf],
        packs: &[&Pack],
        scopes: Scopes<'_>,
        types: MetadataTypes,
        notes: &mut Notes,
    ) -> Option<Self> {
        match &args.base {
            Some(base) => Some(Self::at_revision(base, paths, packs, scopes, notes)),
            None if args.old.is_empty() => None,
            None => {
                let old = read_inputs_with(&args.old, packs, types);
                notes.errors.extend(old.errors);
                Some(Self { objects: old.objects, departed: Vec::new() })
            }
        }
    }

    fn at_revision(
        base: &str,
        paths: &[PathBuf],
        packs: &[&Pack],
        scopes: Scopes<'_>,
        notes: &mut Notes,
    ) -> Self {
        let revision =
            match git::read(base, paths, |source| inputs::parse(source, packs, MetadataTypes::Checked)) {
                Ok(revision) => revision,
                Err(error) => {
                    notes.errors.push(error);
                    return Self::default();
                }
            };
        // An error would fail the very change that mends the file.
        let as_warning = |error: Problem| Problem::new(format!("an old object is unknown: {error}"));
        notes.warnings.extend(revision.given.errors.into_iter().map(as_warning));
        let departed = departed(revision.changed_elsewhere.objects, packs, scopes);
        Self { objects: revision.given.objects, departed }
    }

    pub fn pairing<'a>(&'a self, scopes: Scopes<'a>) -> Pairing<'a> {
        let mut candidates = HashMap::<_, Vec<_>>::new();
        for object in self.objects.iter().chain(&self.departed) {
            candidates.entry(scopes.identity(object.root())).or_default().push((absolute(object), object));
        }
        candidates.retain(|identity, _| !identity.name.is_empty());
        candidates.values_mut().for_each(|copies| copies.sort_by(|(a, _), (b, _)| a.cmp(b)));
        Pairing { scopes, candidates }
    }
}

/// Those of `objects` that their files no longer hold. One that is still there is another environment's copy.
fn departed(mut objects: Vec<Object>, packs: &[&Pack], scopes: Scopes<'_>) -> Vec<Object> {
    let files: HashSet<PathBuf> = objects.iter().filter_map(|object| object.source().path.clone()).collect();
    let now = read_inputs(&Vec::from_iter(files.into_iter().filter(|file| file.is_file())), packs).objects;
    let remaining: HashSet<_> =
        now.iter().map(|it| (it.source().path.as_ref(), scopes.identity(it.root()))).collect();
    objects.retain(|it| !remaining.contains(&(it.source().path.as_ref(), scopes.identity(it.root()))));
    objects
}

pub struct Pairing<'a> {
    scopes: Scopes<'a>,
    /// The old objects of each identity, in the order of their files' paths.
    candidates: HashMap<Identity<'a>, Vec<(PathBuf, &'a Object)>>,
}

impl<'a> Pairing<'a> {
    /// The old object of a manifest. Where `staging/` and `prod/` both have one, it is that with the more like path.
    pub fn old(&self, manifest: &Object) -> Option<Value<'a>> {
        let copies = self.candidates.get(&self.scopes.identity(manifest.root()))?;
        let (_, old) = match copies.as_slice() {
            [only] => only,
            _ => {
                let path = absolute(manifest);
                let same = copies[..copies.partition_point(|(old, _)| *old <= path)]
                    .last()
                    .filter(|(old, _)| *old == path);
                same.or_else(|| copies.iter().max_by_key(|(old, _)| likeness(old, &path)))?
            }
        };
        Some(old.root())
    }
}

fn absolute(object: &Object) -> PathBuf {
    let path = object.source().path.clone().unwrap_or_default();
    path.canonicalize().unwrap_or(path)
}

/// The number of names that two paths share. Folders count before the file, which is the likelier to be renamed.
fn likeness(a: &Path, b: &Path) -> (usize, bool) {
    let folders = |path| Path::parent(path).into_iter().flatten();
    (folders(a).filter(|name| folders(b).any(|other| other == *name)).count(), a.file_name() == b.file_name())
}
