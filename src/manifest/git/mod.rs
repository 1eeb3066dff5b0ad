//! Paths as they were at a git revision.

mod history;
mod repository;
mod snapshot;

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

use super::files::{STDIN, absolute, manifests_in, too_large};
use super::{Manifests, Problem, Source};
use history::{File, History};
use repository::Repository;

/// What a revision holds. The path of each source is where its file would be now.
#[derive(Default)]
pub struct Revision {
    /// The paths that were asked for.
    pub given: Manifests,
    /// Other manifests that have changed or gone since, from which an object may have been moved.
    pub changed_elsewhere: Manifests,
}

/// Reads `paths` at `revision`, each in the repository that holds it, with links and submodules as they were then.
pub fn read(
    revision: &str,
    paths: &[PathBuf],
    parse: impl Fn(&Arc<Source>) -> Manifests + Sync,
) -> Result<Revision, Problem> {
    let mut history = History::new(revision);
    for path in paths {
        add_path(&mut history, path)?;
    }
    let untracked = add_files_behind_new_links(&mut history, paths)?;
    let changed = history.changed_elsewhere(&paths.iter().filter_map(|path| path.extension()).collect())?;

    let mut given = parse_files(revision, history.files(), &parse)?;
    given.errors.extend(untracked);
    Ok(Revision { given, changed_elsewhere: parse_files(revision, &changed, &parse)? })
}

fn add_path(history: &mut History<'_>, path: &Path) -> Result<(), Problem> {
    if path == Path::new(STDIN) {
        return Err(Problem::new(
            "--base needs files in git; for standard input, give the old objects with --old",
        ));
    }
    match history.add(&absolute(path), true) {
        Ok(true) => Ok(()),
        // Whoever reads the path as it is now reports that it is missing.
        _ if !path.exists() => Ok(()),
        Ok(false) => Err(Problem::in_file(
            path.to_string_lossy(),
            "--base needs a git repository, and this is in none",
        )),
        Err(error) => Err(error),
    }
}

/// Adds the past of the files that the folders hold now and did not then. Returns a problem for each file that
/// has no past to look at.
fn add_files_behind_new_links(history: &mut History<'_>, paths: &[PathBuf]) -> Result<Vec<Problem>, Problem> {
    let known: HashSet<PathBuf> = history.files().iter().map(|file| file.path.clone()).collect();
    let mut untracked = Vec::new();
    for file in paths.iter().filter(|path| path.is_dir()).flat_map(|path| manifests_in(path)).flatten() {
        let path = absolute(&file);
        if !known.contains(&path) && !history.add(&path, false)? {
            untracked
                .push(Problem::in_file(file.to_string_lossy(), "a link leads out of every git repository"));
        }
    }
    Ok(untracked)
}

fn parse_files(
    revision: &str,
    files: &[File],
    parse: &(impl Fn(&Arc<Source>) -> Manifests + Sync),
) -> Result<Manifests, Problem> {
    let mut by_repository = BTreeMap::<&Repository, Vec<&File>>::new();
    for file in files {
        by_repository.entry(&file.repository).or_default().push(file);
    }
    let parse_file = |(file, content): (&&File, Option<Vec<u8>>)| {
        let name = format!("{revision}:{}", file.name);
        match content {
            Some(bytes) => parse(&Source::decode(&name, Some(file.path.clone()), file.is_named, &bytes)),
            None => Problem::in_file(name, too_large()).into(),
        }
    };
    let mut parsed = Vec::new();
    for (repository, files) in by_repository {
        let contents = repository.contents(&Vec::from_iter(files.iter().map(|file| &*file.blob)))?;
        parsed.par_extend(files.par_iter().zip(contents).map(parse_file));
    }
    Ok(parsed.into_iter().collect())
}
