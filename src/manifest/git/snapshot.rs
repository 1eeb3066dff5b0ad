//! One repository at one commit.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::repository::Repository;
use crate::manifest::Problem;
use crate::manifest::files::absolute;

/// The modes of a tree's entries. Every other is a file's.
const LINK_MODE: &str = "120000";
const SUBMODULE_MODE: &str = "160000";

pub enum Entry {
    File { blob: String },
    Link { target: PathBuf },
    Submodule { commit: String },
}

pub struct Snapshot {
    pub repository: Repository,
    /// `None` before the first commit.
    pub tree: Option<String>,
    /// By their names from the top of the repository. Folders have none.
    pub entries: BTreeMap<String, Entry>,
}

impl Snapshot {
    pub fn read(repository: Repository, tree: Option<String>) -> Result<Self, Problem> {
        let listing = tree.as_deref().map(|tree| repository.list(tree)).transpose()?.unwrap_or_default();
        let (mut entries, mut link_names, mut link_blobs) = (BTreeMap::new(), Vec::new(), Vec::new());
        for (mode, id, name) in listing.split('\0').filter_map(columns) {
            if mode == LINK_MODE {
                link_names.push(name);
                link_blobs.push(id);
            } else if mode == SUBMODULE_MODE {
                entries.insert(name.to_owned(), Entry::Submodule { commit: id.to_owned() });
            } else {
                entries.insert(name.to_owned(), Entry::File { blob: id.to_owned() });
            }
        }
        for (name, target) in link_names.into_iter().zip(repository.contents(&link_blobs)?) {
            let target = String::from_utf8_lossy(&target.unwrap_or_default()).into_owned().into();
            entries.insert(name.to_owned(), Entry::Link { target });
        }
        Ok(Self { repository, tree, entries })
    }

    /// What git calls an absolute path in the repository.
    pub fn name_of(&self, path: &Path) -> String {
        let inside = path.strip_prefix(&self.repository.top).unwrap_or(path);
        inside.to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/")
    }

    /// Whether there was a file or a folder of this name.
    pub fn has(&self, name: &str) -> bool {
        self.entries.contains_key(name) || self.below(name).next().is_some()
    }

    /// All that a folder held, at any depth: each entry with its name, and with its name from that folder on.
    pub fn below(&self, folder: &str) -> impl Iterator<Item = (&str, &str, &Entry)> {
        let prefix = if folder.is_empty() { String::new() } else { format!("{folder}/") };
        let from_folder_on = self.entries.range(prefix.clone()..);
        from_folder_on.map_while(move |(name, entry)| Some((&**name, name.strip_prefix(&prefix)?, entry)))
    }

    /// Where an absolute path led, if it or one of its folders was a link.
    pub fn through_link(&self, path: &Path) -> Option<PathBuf> {
        path.ancestors().take_while(|link| *link != &*self.repository.top).find_map(|link| {
            let Entry::Link { target } = self.entries.get(&self.name_of(link))? else { return None };
            Some(absolute(&link.parent()?.join(target).join(path.strip_prefix(link).ok()?)))
        })
    }

    /// The commits of the submodules that are no longer checked out where they were.
    pub fn departed_submodules(&self) -> impl Iterator<Item = &str> {
        self.entries.iter().filter_map(|(name, entry)| match entry {
            Entry::Submodule { commit } if !self.repository.top.join(name).exists() => Some(&**commit),
            _ => None,
        })
    }
}

/// The mode, id and name in `<mode> <type> <id>\t<name>`.
fn columns(line: &str) -> Option<(&str, &str, &str)> {
    let (header, name) = line.split_once('\t')?;
    Some((header.split(' ').next()?, header.rsplit(' ').next()?, name))
}
