//! Which old object each manifest replaces.

use std::collections::{HashMap, HashSet};
use std::path::{Path, PathBuf};

use super::likeness::Paths;
use crate::kinds::{Identity, Scopes};
use crate::manifest::{Object, absolute};

/// An old object, and the absolute path of its file.
pub struct Old {
    pub object: Object,
    pub path: PathBuf,
}

impl From<Object> for Old {
    fn from(object: Object) -> Self {
        Self { path: path_of(&object), object }
    }
}

pub struct Pairing<'a> {
    scopes: Scopes<'a>,
    by_identity: HashMap<Identity<'a>, Copies<'a>>,
}

/// The old objects of one identity, as `staging/` and `prod/` may each have one.
enum Copies<'a> {
    One(&'a Old),
    Several(Vec<&'a Old>, Paths<'a>),
}

impl<'a> Copies<'a> {
    fn new(mut copies: Vec<&'a Old>) -> Self {
        if let [only] = copies[..] {
            return Self::One(only);
        }
        copies.sort_by(|a, b| a.path.cmp(&b.path));
        let paths = Paths::new(copies.iter().map(|old| old.path.as_path()));
        Self::Several(copies, paths)
    }
}

impl<'a> Pairing<'a> {
    pub fn new(scopes: Scopes<'a>, old_objects: impl Iterator<Item = &'a Old>) -> Self {
        let mut copies = HashMap::<Identity<'a>, Vec<&Old>>::new();
        for old in old_objects {
            copies.entry(scopes.identity(old.object.root())).or_default().push(old);
        }
        copies.retain(|identity, _| !identity.name.is_empty());
        let by_identity =
            copies.into_iter().map(|(identity, copies)| (identity, Copies::new(copies))).collect();
        Self { scopes, by_identity }
    }

    /// The old object of a manifest. Of several with its identity, it is that with the most like path.
    pub fn old(&self, manifest: &Object) -> Option<&'a Old> {
        match self.by_identity.get(&self.scopes.identity(manifest.root()))? {
            Copies::One(only) => Some(only),
            Copies::Several(copies, paths) => copies.get(paths.most_like(&path_of(manifest))).copied(),
        }
    }

    /// Those of `old_objects` that have names, and that none of the `manifests` replaces.
    pub fn unpaired(&self, old_objects: &'a [Old], manifests: &[Object]) -> Vec<Object> {
        let key = |old: &'a Old| (self.scopes.identity(old.object.root()), old.path.as_path());
        let mut seen: HashSet<_> =
            manifests.iter().filter_map(|manifest| self.old(manifest)).map(key).collect();
        let mut unpaired = Vec::new();
        for old in old_objects {
            let (identity, path) = key(old);
            if !identity.name.is_empty() && seen.insert((identity, path)) {
                unpaired.push(old.object.clone());
            }
        }
        unpaired
    }
}

fn path_of(object: &Object) -> PathBuf {
    absolute(object.source().path.as_deref().unwrap_or(Path::new("")))
}
