//! Which of several paths is most like another.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ffi::OsStr;
use std::path::Path;

/// A name in a path.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Name<'a> {
    Folder(&'a OsStr),
    File(&'a OsStr),
}

fn names(path: &Path) -> impl Iterator<Item = Name<'_>> {
    path.parent().into_iter().flatten().map(Name::Folder).chain(path.file_name().map(Name::File))
}

/// Paths, indexed by their names, so that finding one does not take a look at each.
pub struct Paths<'a> {
    count: usize,
    /// The position of the last with each path.
    by_path: HashMap<&'a Path, usize>,
    /// The positions of those that have each name, in order.
    by_name: HashMap<Name<'a>, Vec<usize>>,
}

impl<'a> Paths<'a> {
    pub fn new(paths: impl Iterator<Item = &'a Path>) -> Self {
        let mut index = Self { count: 0, by_path: HashMap::new(), by_name: HashMap::new() };
        for (position, path) in paths.enumerate() {
            index.count += 1;
            index.by_path.insert(path, position);
            for name in names(path) {
                let holders = index.by_name.entry(name).or_default();
                if holders.last() != Some(&position) {
                    holders.push(position);
                }
            }
        }
        index
    }

    /// The position of the path itself, or else of the last that shares its rarest names. Folders count before the
    /// file, which is the likelier to be renamed.
    pub fn most_like(&self, path: &Path) -> usize {
        if let Some(position) = self.by_path.get(path) {
            return *position;
        }
        let shared = names(path).filter_map(|name| Some((name, self.by_name.get(&name)?)));
        let mut telling: Vec<_> = shared.filter(|(_, holders)| holders.len() < self.count).collect();
        telling.sort_by_key(|(name, holders)| (matches!(name, Name::File(_)), holders.len()));

        let mut lists = telling.into_iter().map(|(_, holders)| holders.as_slice());
        let Some(mut candidates) = lists.next().map(Cow::Borrowed) else {
            return self.count.saturating_sub(1);
        };
        for holders in lists {
            let both = intersection(&candidates, holders);
            if !both.is_empty() {
                candidates = both.into();
            }
        }
        candidates.last().copied().unwrap_or_default()
    }
}

/// Of two sorted lists, in the time of the shorter.
fn intersection(a: &[usize], b: &[usize]) -> Vec<usize> {
    let (shorter, longer) = if a.len() < b.len() { (a, b) } else { (b, a) };
    shorter.iter().copied().filter(|position| longer.binary_search(position).is_ok()).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_rarest_shared_names_decide() {
        let old =
            ["/k8s/eu/prod/a.yaml", "/k8s/eu/test/a.yaml", "/k8s/eu/test/b.yaml", "/k8s/us/prod/a.yaml"];
        let paths = Paths::new(old.iter().map(Path::new));
        let cases = [
            ("/k8s/eu/test/a.yaml", 1),
            ("/deploy/eu/prod/a.yaml", 0),
            ("/deploy/eu/prod/b.yaml", 0),
            ("/deploy/test/a.yaml", 1),
            ("/k8s/prod/us/c.yaml", 3),
            ("/elsewhere/c.yaml", 3),
        ];
        for (new, expected) in cases {
            assert_eq!(paths.most_like(Path::new(new)), expected, "{new}");
        }
    }

    #[test]
    fn a_renamed_folder_takes_no_look_at_every_pair() {
        // That would be 2.5 billion comparisons of paths.
        let in_folder =
            |top: &str| Vec::from_iter((0..50_000).map(|n| format!("/{top}/{}/{n}/a.yaml", n % 2)));
        let (old, new) = (in_folder("old"), in_folder("new"));
        let paths = Paths::new(old.iter().map(Path::new));
        assert!((2..50_000).all(|n| paths.most_like(Path::new(&new[n])) == n));
    }
}
