//! Paths as they were at a git revision.

use std::collections::{BTreeMap, HashSet};
use std::io::{BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use rayon::prelude::*;

use super::files::{STDIN, has_manifest_extension, repository_of, too_large};
use super::{MAX_FILE_BYTES, Manifests, Problem, Source};
use crate::field::text::{Printable, Quoted};

const MAX_SHOWN_ERROR: usize = 300;

/// What a revision holds. The path of each source is where its file would be now.
#[derive(Default)]
pub struct Revision {
    /// The paths that were asked for.
    pub given: Manifests,
    /// Other manifests that have changed or gone since, from which an object may have been moved.
    pub changed_elsewhere: Manifests,
}

/// One file of the revision.
struct Blob {
    id: String,
    /// From the top of the repository.
    path: PathBuf,
    is_named: bool,
    is_given: bool,
}

/// Reads `paths` at `revision`, each in the repository that holds it.
pub fn read(
    revision: &str,
    paths: &[PathBuf],
    parse: impl Fn(&Arc<Source>) -> Manifests + Sync,
) -> Result<Revision, Problem> {
    let mut by_repository = BTreeMap::<PathBuf, HashSet<PathBuf>>::new();
    for path in paths {
        if path == Path::new(STDIN) {
            return Err(Problem::new(
                "--base needs files in git; for standard input, give the old objects with --old",
            ));
        }
        // A path that is missing has been reported by whoever read it.
        let Ok(absolute) = path.canonicalize() else { continue };
        let top = repository_of(&absolute).ok_or_else(|| {
            Problem::in_file(path.to_string_lossy(), "--base needs a git repository, and this is in none")
        })?;
        let inside = absolute.strip_prefix(top).unwrap_or(&absolute).to_owned();
        by_repository.entry(top.to_owned()).or_default().insert(inside);
    }

    let mut found = Revision::default();
    for (top, wanted) in &by_repository {
        let repository = Repository { top };
        let blobs = repository.blobs(&repository.tree(revision)?, wanted)?;
        let contents = repository.contents(&blobs)?;
        let manifests = |(blob, content): (&Blob, Option<Vec<u8>>)| {
            let name = format!("{revision}:{}", blob.path.display());
            match content {
                Some(bytes) => {
                    parse(&Source::decode(&name, Some(top.join(&blob.path)), blob.is_named, &bytes))
                }
                None => Problem::in_file(name, too_large()).into(),
            }
        };
        let parsed: Vec<Manifests> = blobs.par_iter().zip(contents).map(manifests).collect();
        for (blob, manifests) in blobs.iter().zip(parsed) {
            if blob.is_given { &mut found.given } else { &mut found.changed_elsewhere }.append(manifests);
        }
    }
    Ok(found)
}

struct Repository<'a> {
    top: &'a Path,
}

impl Repository<'_> {
    /// The id of a revision's tree. Only that goes into other commands, so a revision is never taken for an option.
    fn tree(&self, revision: &str) -> Result<String, Problem> {
        // Apart from the revision, so that a repository that git refuses is not blamed on it.
        self.run(&["rev-parse", "--git-dir"])?;
        let id = self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")]);
        let unknown = format!(
            "--base: git knows no revision {}; a shallow clone must fetch it first",
            Quoted(revision)
        );
        Ok(id.map_err(|_| Problem::new(unknown))?.trim().to_owned())
    }

    fn blobs(&self, tree: &str, wanted: &HashSet<PathBuf>) -> Result<Vec<Blob>, Problem> {
        let changed =
            self.run(&["diff", "--name-only", "-z", "--no-renames", "--diff-filter=DM", tree, "--"])?;
        let changed: HashSet<&str> = changed.split('\0').collect();
        let wanted_extensions: HashSet<_> = wanted.iter().filter_map(|path| path.extension()).collect();
        let blob = |line: &str| {
            let (header, name) = line.split_once('\t')?;
            // Links and submodules have other modes.
            let id = header.strip_prefix("100")?.rsplit(' ').next()?;
            let path = Path::new(name);
            let is_like_named = path.extension().is_some_and(|it| wanted_extensions.contains(it));
            let is_walked = |folder: &Path| {
                let is_visible =
                    |below: &Path| !below.iter().any(|it| it.as_encoded_bytes().starts_with(b"."));
                wanted.contains(folder) && path.strip_prefix(folder).is_ok_and(is_visible)
            };
            let is_given =
                wanted.contains(path) || has_manifest_extension(path) && path.ancestors().any(is_walked);
            let is_candidate = changed.contains(name) && (has_manifest_extension(path) || is_like_named);
            let is_named = wanted.contains(path) || !is_given && is_like_named;
            (is_given || is_candidate).then(|| Blob {
                id: id.to_owned(),
                path: path.to_owned(),
                is_named,
                is_given,
            })
        };
        Ok(self.run(&["ls-tree", "-r", "-z", tree])?.split('\0').filter_map(blob).collect())
    }

    /// The bytes of each blob that is within the limit, from a single process.
    fn contents(&self, blobs: &[Blob]) -> Result<Vec<Option<Vec<u8>>>, Problem> {
        let read = || {
            // From a file, as git would stop reading a pipe while its output waits.
            let mut ids = tempfile::tempfile()?;
            ids.write_all(blobs.iter().flat_map(|blob| [&blob.id, "\n"]).collect::<String>().as_bytes())?;
            ids.rewind()?;
            let mut git = self.git(&["cat-file", "--batch"]).stdin(ids).stdout(Stdio::piped()).spawn()?;
            let mut output = BufReader::new(git.stdout.take().ok_or(std::io::ErrorKind::BrokenPipe)?);
            let contents = blobs.iter().map(|_| next_blob(&mut output)).collect();
            drop(output);
            git.wait().and(contents)
        };
        read().map_err(|error| Problem::new(format!("--base: git cat-file failed: {error}")))
    }

    fn run(&self, arguments: &[&str]) -> Result<String, Problem> {
        let output = self.git(arguments).output();
        let output = output.map_err(|error| Problem::new(format!("--base: git cannot be run: {error}")))?;
        if output.status.success() {
            return Ok(String::from_utf8_lossy(&output.stdout).into_owned());
        }
        let complaint = String::from_utf8_lossy(&output.stderr);
        let complaint = Printable::new(complaint.lines().next().unwrap_or_default(), MAX_SHOWN_ERROR);
        Err(Problem::new(format!("--base: git {} failed: {complaint}", arguments[0])))
    }

    fn git(&self, arguments: &[&str]) -> Command {
        let mut git = Command::new("git");
        git.current_dir(self.top).args(arguments).stdin(Stdio::null());
        git
    }
}

/// Reads `<id> blob <size>`, that many bytes, and a line break.
fn next_blob(output: &mut impl BufRead) -> std::io::Result<Option<Vec<u8>>> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
    let size = size.ok_or_else(|| std::io::Error::other("a file of the revision is missing"))?;
    let mut bytes = Vec::new();
    let is_within_limit = size <= MAX_FILE_BYTES as u64;
    if is_within_limit {
        output.take(size).read_to_end(&mut bytes)?;
    }
    std::io::copy(&mut output.take(size - bytes.len() as u64 + 1), &mut std::io::sink())?;
    Ok(is_within_limit.then_some(bytes))
}
