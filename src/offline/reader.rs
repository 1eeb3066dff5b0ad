//! The files of `check`, less those that are excluded and less Kustomize's patches.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::exclude::Exclusions;
use super::{inputs, kustomize};
use crate::manifest::git::{self, Revision};
use crate::manifest::{self, Manifests, MetadataTypes, Object, Problem, Source};
use crate::packs::Pack;

pub struct Reader<'a> {
    pub packs: &'a [&'a Pack],
    pub exclusions: &'a Exclusions,
    pub types: MetadataTypes,
}

impl Reader<'_> {
    /// What `paths` hold, and apart from that the patches.
    pub fn read(&self, paths: &[PathBuf]) -> (Manifests, Vec<Object>) {
        let mut manifests = manifest::read_with(paths, |source| self.parse(source));
        let patches = self.sort_out(&mut manifests);
        (manifests, patches)
    }

    /// What `paths` held at a git revision.
    pub fn read_at(&self, revision: &str, paths: &[PathBuf]) -> Result<Revision, Problem> {
        let mut revision = git::read(revision, paths, |source| self.parse(source))?;
        self.sort_out(&mut revision.given);
        self.sort_out(&mut revision.changed_elsewhere);
        Ok(revision)
    }

    fn parse(&self, source: &Arc<Source>) -> Manifests {
        if source.path.as_deref().is_some_and(|path| self.exclusions.covers(path)) {
            return Manifests::default();
        }
        inputs::parse(source, self.packs, self.types)
    }

    /// Returns the patches.
    fn sort_out(&self, manifests: &mut Manifests) -> Vec<Object> {
        // A file that cannot be read never gets as far as being parsed.
        let is_excluded = |file: &str| self.exclusions.covers(Path::new(file));
        manifests.errors.retain(|error| !error.file.as_deref().is_some_and(is_excluded));
        kustomize::take_patches(manifests)
    }
}
