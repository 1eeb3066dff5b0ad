//! Kustomize's patches, which look like objects and are only parts of some.

use std::collections::{BTreeSet, HashSet};
use std::path::{Path, PathBuf};

use crate::engine::Kind;
use crate::json::Value;
use crate::manifest::{self, Manifests, Object, Problem, Source, absolute};

const KUSTOMIZATION_FILES: [&str; 3] = ["kustomization.yaml", "kustomization.yml", "Kustomization"];

/// The lists of a kustomization whose items are the paths of patches, or have one under `path`.
const PATCH_LISTS: [&str; 3] = ["patches", "patchesStrategicMerge", "patchesJson6902"];

/// Takes the patches out of `manifests`, with the complaints about their files, and returns them.
pub fn take_patches(manifests: &mut Manifests) -> Vec<Object> {
    let files = patch_files(manifests);
    let is_patch_file = |path: &Path| !files.is_empty() && files.contains(&absolute(path));
    for problems in [&mut manifests.errors, &mut manifests.warnings] {
        problems.retain(|problem| !file_of(problem).is_some_and(is_patch_file));
    }
    let is_patch = |object: &mut Object| {
        object.source().path.as_deref().is_some_and(is_patch_file) || is_written_as_patch(object)
    };
    manifests.objects.extract_if(.., is_patch).collect()
}

/// The files that are named as patches by a kustomization among `manifests`, or in a folder above one of them.
fn patch_files(manifests: &Manifests) -> HashSet<PathBuf> {
    let sources = documents(manifests).filter_map(|document| document.source().path.as_deref());
    let folders: BTreeSet<&Path> =
        sources.chain(manifests.errors.iter().filter_map(file_of)).filter_map(Path::parent).collect();
    let folders: Vec<PathBuf> = folders.into_iter().map(|folder| absolute(&folder.join("."))).collect();
    let above: BTreeSet<&Path> = folders.iter().flat_map(|folder| folder.ancestors()).collect();
    let on_disk = above.into_iter().flat_map(|folder| KUSTOMIZATION_FILES.map(|name| folder.join(name)));
    let on_disk = manifest::read(&Vec::from_iter(on_disk.filter(|file| file.is_file())));

    let mut files = HashSet::new();
    for document in documents(manifests).chain(documents(&on_disk)) {
        let Some(folder) = kustomization_folder(document.source()) else { continue };
        let patches = PATCH_LISTS.iter().filter_map(|list| document.root().get(list)).flat_map(Value::items);
        let paths = patches.filter_map(|patch| patch.get("path").unwrap_or(patch).as_str());
        files.extend(paths.map(|path| absolute(&folder.join(path))));
    }
    files
}

/// A kustomization need not have an `apiVersion` and a `kind`.
fn documents(manifests: &Manifests) -> impl Iterator<Item = &Object> {
    manifests.objects.iter().chain(manifests.others.iter().filter_map(|other| other.content.as_ref()))
}

fn kustomization_folder(source: &Source) -> Option<&Path> {
    let path = source.path.as_deref()?;
    if KUSTOMIZATION_FILES.iter().any(|name| path.ends_with(name)) { path.parent() } else { None }
}

fn file_of(problem: &Problem) -> Option<&Path> {
    problem.file.as_deref().map(Path::new)
}

/// A ControllerRevision is a whole object, whose `data` is a patch.
fn is_written_as_patch(object: &Object) -> bool {
    holds_directive(object.root()) && object.kind() != Kind::new("apps", "v1", "ControllerRevision")
}

/// Whether `$patch` says anywhere in a value how to merge it.
fn holds_directive(value: Value<'_>) -> bool {
    // Most objects are passed at the speed of a search for a word.
    if !value.raw().contains(r#""$patch""#) {
        return false;
    }
    matches!(value.text_at(&["$patch"]), "delete" | "replace" | "merge")
        || value.members().chain(value.items()).any(holds_directive)
}
