//! A folder that changes as a kubelet changes a mounted Secret or ConfigMap.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

/// Replaces all the files at once: each is a link through `..data`, itself a link that is swapped.
pub fn project(folder: &Path, files: &[(impl AsRef<Path>, impl AsRef<[u8]>)]) {
    let version = format!("..{:x}", fastrand::u64(..));
    fs::create_dir_all(folder.join(&version)).unwrap();
    for (name, content) in files {
        let path = folder.join(&version).join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, content).unwrap();
    }
    let previous = fs::read_link(folder.join("..data"));
    symlink(&version, folder.join("..data_tmp")).unwrap();
    fs::rename(folder.join("..data_tmp"), folder.join("..data")).unwrap();

    for entry in fs::read_dir(folder.join(&version)).unwrap() {
        let name = entry.unwrap().file_name();
        if !folder.join(&name).is_symlink() {
            symlink(Path::new("..data").join(&name), folder.join(&name)).unwrap();
        }
    }
    for link in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
        if !link.exists() {
            fs::remove_file(link).unwrap();
        }
    }
    if let Ok(previous) = previous {
        fs::remove_dir_all(folder.join(previous)).unwrap();
    }
}
