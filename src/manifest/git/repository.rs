//! The git commands.

use std::io::{self, BufRead, BufReader, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::Arc;

use crate::field::text::{Printable, Quoted};
use crate::manifest::{MAX_FILE_BYTES, Problem};

const MAX_SHOWN_ERROR: usize = 300;

/// The ways to write "the first parent of" after a revision.
const PARENT_SUFFIXES: [&str; 4] = ["^", "~", "^1", "~1"];

/// A git repository with a working tree.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Repository {
    /// The real path of its top folder.
    pub top: Arc<Path>,
}

impl Repository {
    /// The top folder of the repository that has this one as a submodule. It fails if git refuses the repository.
    pub fn superproject(&self) -> Result<Option<PathBuf>, Problem> {
        let top = self.run(&["rev-parse", "--show-superproject-working-tree"])?;
        Ok(top.strip_suffix('\n').map(PathBuf::from))
    }

    /// The id of a revision's tree, or `None` for the time before the first commit.
    pub fn tree(&self, revision: &str) -> Result<Option<String>, Problem> {
        let tree = self.tree_if_known(revision);
        if tree.is_some() || self.precedes_first_commit(revision) {
            return Ok(tree);
        }
        let revision = Quoted(revision);
        Err(Problem::new(format!(
            "--base: git knows no revision {revision}; a shallow clone must fetch it first"
        )))
    }

    /// Only this id goes into other commands, so a revision is never taken for an option.
    pub fn tree_if_known(&self, revision: &str) -> Option<String> {
        let id = self.run(&["rev-parse", "--verify", "--end-of-options", &format!("{revision}^{{tree}}")]);
        Some(id.ok()?.trim().to_owned())
    }

    /// Whether a revision that git does not know is `HEAD` on a branch without commits, or the parent of a commit
    /// that has none.
    fn precedes_first_commit(&self, revision: &str) -> bool {
        if matches!(revision, "HEAD" | "@") {
            return self.run(&["symbolic-ref", "--quiet", "HEAD"]).is_ok();
        }
        let Some(child) = PARENT_SUFFIXES.iter().find_map(|suffix| revision.strip_suffix(suffix)) else {
            return false;
        };
        // A shallow clone hides a commit's parents from all but the commit's own text.
        let commit = self.run(&["cat-file", "commit", "--end-of-options", child]);
        commit.is_ok_and(|text| text.lines().nth(1).is_some_and(|line| !line.starts_with("parent ")))
    }

    /// A line for each file, link and submodule of a tree, with a NUL after each.
    pub fn list(&self, tree: &str) -> Result<String, Problem> {
        self.run(&["ls-tree", "-r", "-z", tree])
    }

    /// The names of a tree's files that have changed or gone since, with a NUL after each.
    pub fn changed_since(&self, tree: &str) -> Result<String, Problem> {
        self.run(&["diff", "--name-only", "-z", "--no-renames", "--diff-filter=DMT", tree, "--"])
    }

    /// The bytes of each blob that is within the limit, from a single process.
    pub fn contents(&self, blobs: &[&str]) -> Result<Vec<Option<Vec<u8>>>, Problem> {
        if blobs.is_empty() {
            return Ok(Vec::new());
        }
        self.cat_file(blobs).map_err(|error| Problem::new(format!("--base: git cat-file failed: {error}")))
    }

    fn cat_file(&self, blobs: &[&str]) -> io::Result<Vec<Option<Vec<u8>>>> {
        // From a file, as git would stop reading a pipe while its output waits.
        let mut ids = tempfile::tempfile()?;
        ids.write_all((blobs.join("\n") + "\n").as_bytes())?;
        ids.rewind()?;
        let mut git = self.git(&["cat-file", "--batch"]).stdin(ids).stdout(Stdio::piped()).spawn()?;
        let mut output = BufReader::new(git.stdout.take().ok_or(io::ErrorKind::BrokenPipe)?);
        let contents = blobs.iter().map(|_| next_blob(&mut output)).collect();
        drop(output);
        git.wait().and(contents)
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
        git.current_dir(&self.top).args(arguments).stdin(Stdio::null());
        // A hook inherits these, and they would point git at the hook's repository from inside any other.
        git.env_remove("GIT_DIR").env_remove("GIT_WORK_TREE").env_remove("GIT_INDEX_FILE");
        git
    }
}

/// Reads `<id> blob <size>`, that many bytes, and a line break.
fn next_blob(output: &mut impl BufRead) -> io::Result<Option<Vec<u8>>> {
    let mut header = String::new();
    output.read_line(&mut header)?;
    let size = header.split_whitespace().nth(2).and_then(|size| size.parse::<u64>().ok());
    let size = size.ok_or_else(|| io::Error::other("a file of the revision is missing"))?;
    let mut bytes = Vec::new();
    let is_within_limit = size <= MAX_FILE_BYTES as u64;
    if is_within_limit {
        output.take(size).read_to_end(&mut bytes)?;
    }
    io::copy(&mut output.take(size - bytes.len() as u64 + 1), &mut io::sink())?;
    Ok(is_within_limit.then_some(bytes))
}
