//! `--exclude`: files that are not read.

use std::path::{Component, Path, PathBuf};

use ignore::gitignore::{Gitignore, GitignoreBuilder};

use crate::field::text::Quoted;
use crate::manifest::{Problem, absolute};

/// Globs, as in a `.gitignore`, that start at the current folder or at one of the given ones.
pub struct Exclusions {
    globs: Gitignore,
    /// The absolute path of each, and the path as it was given.
    roots: Vec<(PathBuf, PathBuf)>,
}

impl Default for Exclusions {
    fn default() -> Self {
        Self { globs: Gitignore::empty(), roots: Vec::new() }
    }
}

impl Exclusions {
    pub fn new<'a>(globs: &[String], paths: impl Iterator<Item = &'a PathBuf>) -> Result<Self, Problem> {
        let mut builder = GitignoreBuilder::new(".");
        builder.allow_unclosed_class(false);
        for glob in globs {
            // `./a` means what `/a` does in a `.gitignore`.
            let line = if glob.starts_with("./") { &glob[1..] } else { glob };
            if builder.add_line(None, line).is_err() {
                return Err(Problem::new(format!("--exclude {} is not a valid glob", Quoted(glob))));
            }
        }
        let globs = builder.build().map_err(|error| Problem::new(format!("--exclude: {error}")))?;
        let here = absolute(Path::new("."));
        let is_below_here = |path: &Path| path.is_relative() && absolute(path).starts_with(&here);
        // A file below the current folder needs no root of its own, and pre-commit names thousands.
        let roots = paths.filter(|path| path.is_dir() || !is_below_here(path));
        let mut roots: Vec<_> = roots.map(|path| (absolute(path), without_root(path))).collect();
        roots.push((here, PathBuf::new()));
        Ok(Self { globs, roots })
    }

    pub fn covers(&self, file: &Path) -> bool {
        if self.globs.is_empty() {
            return false;
        }
        let file = absolute(file);
        self.roots.iter().any(|(root, given)| {
            let below = file.strip_prefix(root);
            below.is_ok_and(|below| self.matches(below) || self.matches(&without_root(&given.join(below))))
        })
    }

    fn matches(&self, relative: &Path) -> bool {
        !relative.as_os_str().is_empty()
            && self.globs.matched_path_or_any_parents(relative, false).is_ignore()
    }
}

fn without_root(path: &Path) -> PathBuf {
    path.components().filter(|part| matches!(part, Component::Normal(_) | Component::ParentDir)).collect()
}
