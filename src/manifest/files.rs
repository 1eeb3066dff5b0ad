//! Finding and reading the files that paths stand for.

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::{MAX_FILE_BYTES, Manifests, Problem, Source, parse};

/// The path that means standard input.
pub(super) const STDIN: &str = "-";

struct Input {
    path: PathBuf,
    is_named: bool,
}

/// The objects in files, folders and `-`.
pub fn read(paths: &[PathBuf]) -> Manifests {
    read_with(paths, parse)
}

/// The same, with something other than [`parse`] to make objects of each file.
pub fn read_with(paths: &[PathBuf], parse: impl Fn(&Arc<Source>) -> Manifests + Sync) -> Manifests {
    let mut inputs: Vec<Result<Input, Problem>> = paths.iter().flat_map(|path| expand(path)).collect();
    if paths.len() > 1 {
        let mut seen = HashSet::new();
        let absolute =
            |input: &Input| std::path::absolute(&input.path).unwrap_or_else(|_| input.path.clone());
        inputs.retain(|input| input.as_ref().map_or(true, |input| seen.insert(absolute(input))));
    }
    let manifests =
        |input: Result<Input, Problem>| input.and_then(load).map_or_else(Manifests::from, |it| parse(&it));
    inputs.into_par_iter().map(manifests).collect::<Vec<_>>().into_iter().collect()
}

pub(super) fn has_manifest_extension(path: &Path) -> bool {
    path.extension()
        .is_some_and(|it| ["yaml", "yml", "json"].iter().any(|known| it.eq_ignore_ascii_case(known)))
}

/// The top folder of the git repository that holds an absolute path.
pub(super) fn repository_of(path: &Path) -> Option<&Path> {
    path.ancestors().find(|folder| folder.join(".git").exists())
}

pub(super) fn too_large() -> String {
    format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)
}

fn expand(path: &Path) -> Vec<Result<Input, Problem>> {
    if path == STDIN || !path.is_dir() {
        return vec![Ok(Input { path: path.to_owned(), is_named: true })];
    }
    let is_in_repository = path.canonicalize().is_ok_and(|path| repository_of(&path).is_some());
    // Only what is committed decides, so that CI sees the same files. Links are followed and hidden names are
    // not, which also reads a mounted ConfigMap exactly once.
    let walk = ignore::WalkBuilder::new(path)
        .ignore(false)
        .git_global(false)
        .git_exclude(false)
        .require_git(is_in_repository)
        .parents(is_in_repository)
        .follow_links(true)
        .sort_by_file_path(|a, b| a.as_os_str().cmp(b.as_os_str()))
        .build();
    let input = |entry: Result<ignore::DirEntry, ignore::Error>| match entry {
        Ok(entry) => (entry.file_type()?.is_file() && has_manifest_extension(entry.path()))
            .then(|| Ok(Input { path: entry.into_path(), is_named: false })),
        Err(error) => walk_problem(&error, path).map(Err),
    };
    walk.filter_map(input).collect()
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

fn load(Input { path, is_named }: Input) -> Result<Arc<Source>, Problem> {
    let (name, bytes, path) = if path == Path::new(STDIN) {
        ("<stdin>".to_owned(), read_bounded(io::stdin().lock(), 0), None)
    } else {
        let bytes = File::open(&path).and_then(|file| read_bounded(&file, file.metadata()?.len()));
        (path.strip_prefix(".").unwrap_or(&path).to_string_lossy().into_owned(), bytes, Some(path))
    };
    match bytes {
        Ok(Some(bytes)) => Ok(Source::decode(&name, path, is_named, &bytes)),
        Ok(None) => Err(Problem::in_file(name, too_large())),
        Err(error) => Err(Problem::in_file(name, format!("cannot be read: {error}"))),
    }
}

/// All of `reader`, unless that is past the limit. A pipe has a `length` of 0.
fn read_bounded(reader: impl Read, length: u64) -> io::Result<Option<Vec<u8>>> {
    let limit = MAX_FILE_BYTES as u64;
    if length > limit {
        return Ok(None);
    }
    let mut bytes = Vec::with_capacity(length as usize + 1);
    reader.take(limit + 1).read_to_end(&mut bytes)?;
    Ok((bytes.len() <= MAX_FILE_BYTES).then_some(bytes))
}
