//! Folders of generated files, for the drift tests of the chart and of `deploy/`.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

/// The text of each file under `folder`, by its relative path.
pub fn read_folder(folder: &Path) -> BTreeMap<PathBuf, String> {
    let entries = ignore::WalkBuilder::new(folder).standard_filters(false).hidden(true).build().flatten();
    let files = entries.map(ignore::DirEntry::into_path).filter(|path| path.is_file());
    files.map(|path| (path.strip_prefix(folder).unwrap().into(), fs::read_to_string(path).unwrap())).collect()
}

/// Fails unless `folder` holds exactly these files. With `FIELDGATE_BLESS=1`, makes it so.
pub fn assert_folder_holds(folder: &Path, expected: &BTreeMap<PathBuf, String>) {
    let actual = read_folder(folder);
    let paths = expected.keys().chain(actual.keys());
    let drifted: BTreeSet<&PathBuf> = paths.filter(|path| expected.get(*path) != actual.get(*path)).collect();
    if std::env::var_os("FIELDGATE_BLESS").is_none_or(|value| value != "1") {
        let hint = "run this test with FIELDGATE_BLESS=1 to write them again";
        return assert!(drifted.is_empty(), "in {}, {drifted:?} have drifted; {hint}", folder.display());
    }
    for path in drifted {
        let target = folder.join(path);
        fs::create_dir_all(target.parent().unwrap()).unwrap();
        match expected.get(path) {
            Some(text) => fs::write(target, text).unwrap(),
            None => fs::remove_file(target).unwrap(),
        }
    }
}
