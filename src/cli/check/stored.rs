//! The old objects of `--old` and `--base`, and which manifest each belongs to.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::{Args, inputs, read_inputs};
use crate::json::Value;
use crate::manifest::{Identity, Object, Problem, Scopes, git};
use crate::packs::Pack;
use crate::report::Notes;

#[derive(Default)]
pub struct Stored {
    objects: Vec<Object>,
    /// Objects that have left a file outside the given paths.
    departed: Vec<Object>,
}

impl Stored {
    /// `None` if the options name no old objects.
    pub fn read(args: &Args, packs: &[&Pack], notes: &mut Notes) -> Option<Self> {
        let Some(base) = &args.base else {
            let old = (!args.old.is_empty()).then(|| read_inputs(&args.old, packs))?;
            notes.errors.extend(old.errors);
            return Some(Self { objects: old.objects, ..Self::default() });
        };
        let revision = git::read(base, &args.paths, |source| inputs::parse(source, packs));
        let revision = revision.map_err(|error| notes.errors.push(error)).unwrap_or_default();
        // An error would fail the very change that mends the file.
        let as_warning = |error: Problem| Problem::new(format!("an old object is unknown: {error}"));
        notes.warnings.extend(revision.given.errors.into_iter().map(as_warning));
        let departed = departed(revision.changed_elsewhere.objects, packs, &args.namespace);
        Some(Self { objects: revision.given.objects, departed })
    }

    pub fn pairing<'a>(&'a self, scopes: &'a Scopes) -> Pairing<'a> {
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
fn departed(mut objects: Vec<Object>, packs: &[&Pack], namespace: &str) -> Vec<Object> {
    let scopes = Scopes::new(namespace, []);
    let files: HashSet<PathBuf> = objects.iter().filter_map(|object| object.source().path.clone()).collect();
    let now = read_inputs(&Vec::from_iter(files.into_iter().filter(|file| file.is_file())), packs).objects;
    let remaining: HashSet<_> =
        now.iter().map(|it| (it.source().path.as_ref(), scopes.identity(it.root()))).collect();
    objects.retain(|it| !remaining.contains(&(it.source().path.as_ref(), scopes.identity(it.root()))));
    objects
}

pub struct Pairing<'a> {
    scopes: &'a Scopes,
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
