//! Finding and reading the files that paths stand for.

mod walk;

use std::collections::HashSet;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use rayon::prelude::*;

pub use walk::absolute;
pub(super) use walk::{has_manifest_extension, manifests_in};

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
        inputs.retain(|input| input.as_ref().map_or(true, |input| seen.insert(absolute(&input.path))));
    }
    let manifests = |input: Result<Input, Problem>| {
        input.and_then(load).map_or_else(Manifests::from, |source| parse(&source))
    };
    inputs.into_par_iter().map(manifests).collect::<Vec<_>>().into_iter().collect()
}

pub(super) fn too_large() -> String {
    format!("the file is larger than the limit of {} MiB", MAX_FILE_BYTES >> 20)
}

fn expand(path: &Path) -> Vec<Result<Input, Problem>> {
    if path == STDIN || !path.is_dir() {
        return vec![Ok(Input { path: path.to_owned(), is_named: true })];
    }
    let found = manifests_in(path).into_iter();
    found.map(|file| file.map(|path| Input { path, is_named: false })).collect()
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
