//! The policies of `--library`, and the policies and exceptions of `--policy`, reloaded when their files change.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::in_force::InForce;
use crate::kinds::Kinds;
use crate::manifest::{Problem, Problems};
use crate::rule_sources::policy_files::{self, Loaded};
use crate::webhook::FilePoller;

/// A failed redirection leaves no bytes in a file, and `echo >` a line break.
const MAX_BLANK_BYTES: u64 = 64;

pub struct Files {
    paths: Vec<PathBuf>,
    library: Vec<String>,
    /// The CRDs given with `--with`.
    kinds: Kinds,
    in_force: Arc<InForce>,
    poller: FilePoller,
    /// The names of the policies and exceptions in force, and the files that were not blank when those were read.
    names: BTreeSet<String>,
    exceptions: BTreeSet<String>,
    filled: Vec<PathBuf>,
}

impl Files {
    /// Puts the policies into force, if all are valid.
    pub fn load(
        paths: &[PathBuf],
        library: &[String],
        kinds: Kinds,
        in_force: Arc<InForce>,
    ) -> Result<Self, Problems> {
        let poller = FilePoller::new(paths);
        let loaded = policy_files::load(paths, library, &kinds);
        let mut files = Self {
            paths: paths.to_vec(),
            library: library.to_vec(),
            kinds,
            in_force,
            poller,
            names: BTreeSet::new(),
            exceptions: BTreeSet::new(),
            filled: Vec::new(),
        };
        files.enforce(loaded)?;
        Ok(files)
    }

    /// Reloads the policies if their files have changed.
    pub fn poll(&mut self) {
        let Some(loaded) = self.poller.poll(|| policy_files::load(&self.paths, &self.library, &self.kinds))
        else {
            return;
        };
        if let Err(Problems(errors)) = self.enforce(loaded) {
            self.in_force
                .count_invalid_files(BTreeSet::from_iter(errors.iter().map(|error| &error.file)).len());
            for error in errors {
                tracing::error!(%error, "a policy file is invalid, so the last good policies stay in force");
            }
        }
    }

    fn enforce(&mut self, loaded: Loaded) -> Result<(), Problems> {
        if !loaded.errors.is_empty() {
            return Err(Problems(loaded.errors));
        }
        let names: BTreeSet<String> = loaded.policies.iter().map(|policy| policy.name().to_owned()).collect();
        let exceptions: BTreeSet<String> =
            loaded.exceptions.iter().map(|exception| exception.name.clone()).collect();
        if !self.names.is_subset(&names) || !self.exceptions.is_subset(&exceptions) {
            self.refuse_emptied_files()?;
        }
        for warning in &loaded.warnings {
            tracing::warn!(%warning, "a policy file may hold a mistake");
        }
        self.in_force.set_files(loaded.policies, loaded.exceptions);
        for policy in self.names.difference(&names) {
            tracing::warn!(policy, "a policy has left the files, and is no longer in force");
        }
        tracing::info!(policies = names.len(), exceptions = exceptions.len(), "loaded the policy files");
        (self.names, self.exceptions) = (names, exceptions);
        self.filled = self.poller.files().filter(|file| !is_blank(file)).map(Path::to_owned).collect();
        Ok(())
    }

    /// A file is far more often emptied by accident than on purpose.
    fn refuse_emptied_files(&self) -> Result<(), Problems> {
        let why = "has been emptied; delete it to take its policies out of force";
        let emptied = self.filled.iter().filter(|file| is_blank(file));
        let errors: Vec<Problem> =
            emptied.map(|file| Problem::in_file(file.to_string_lossy(), why)).collect();
        if errors.is_empty() { Ok(()) } else { Err(Problems(errors)) }
    }
}

fn is_blank(path: &Path) -> bool {
    fs::metadata(path).is_ok_and(|file| file.len() <= MAX_BLANK_BYTES)
        && fs::read(path).is_ok_and(|bytes| bytes.trim_ascii().is_empty())
}

#[cfg(test)]
mod tests {
    use prometheus_client::registry::Registry;

    use super::*;
    use crate::engine::Settings;
    use crate::webhook::Engines;

    fn policy(rule: &str) -> String {
        format!(
            "apiVersion: fieldgate.dev/v1alpha1\nkind: FieldPolicy\nmetadata: {{name: p}}\nspec:\n  \
             match: {{kinds: [{{apiVersion: v1, kind: ConfigMap}}]}}\n  rules:\n  - {{field: data, {rule}}}\n"
        )
    }

    struct Server {
        engine: Arc<Engines>,
        registry: Registry,
        files: Files,
    }

    impl Server {
        fn start(path: &Path) -> Result<Self, Problems> {
            let engine = Arc::new(Engines::new(Vec::new(), Settings::default()));
            let mut registry = Registry::default();
            let in_force = Arc::new(InForce::new(engine.clone(), &mut registry));
            Ok(Self {
                files: Files::load(&[path.to_owned()], &[], Kinds::default(), in_force)?,
                engine,
                registry,
            })
        }

        fn rules_after(&mut self, polls: usize) -> Vec<String> {
            (0..polls).for_each(|_| self.files.poll());
            self.engine.current().rules().iter().map(|rule| rule.id.to_string()).collect()
        }

        fn counts_invalid(&self, files: usize) -> bool {
            let mut text = String::new();
            prometheus_client::encoding::text::encode(&mut text, &self.registry).unwrap();
            text.contains(&format!("policies_invalid{{source=\"files\"}} {files}"))
        }
    }

    #[test]
    fn a_bad_file_stops_the_start_and_is_named_with_its_line() {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("p.yaml"), policy("requierd: true")).unwrap();
        let errors = Server::start(folder.path()).err().unwrap();
        assert!(errors.to_string().contains("p.yaml:7:"), "{errors}");
    }

    #[test]
    fn only_a_finished_and_valid_edit_replaces_the_policies() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("p.yaml");
        fs::write(&file, policy("name: first, required: true")).unwrap();
        let mut server = Server::start(&file).unwrap();

        fs::write(&file, "").unwrap();
        assert_eq!(server.rules_after(1), ["p/first"]);
        fs::write(&file, policy("name: bad, pattern: '('")).unwrap();
        assert_eq!(server.rules_after(2), ["p/first"]);
        assert!(server.counts_invalid(1));
        fs::remove_file(&file).unwrap();
        assert_eq!(server.rules_after(2), ["p/first"]);
        fs::write(&file, policy("name: second, required: true")).unwrap();
        assert_eq!(server.rules_after(2), ["p/second"]);
        assert!(server.counts_invalid(0));
    }

    #[cfg(unix)]
    #[test]
    fn a_volume_is_followed_through_its_symlink_swap() {
        use std::os::unix::fs::symlink;

        let volume = tempfile::tempdir().unwrap();
        let publish = |version: &str| {
            let hidden = format!("..{version}");
            fs::create_dir(volume.path().join(&hidden)).unwrap();
            let text = policy(&format!("name: {version}, required: true"));
            fs::write(volume.path().join(&hidden).join("p.yaml"), text).unwrap();
            symlink(hidden, volume.path().join("..data_tmp")).unwrap();
            fs::rename(volume.path().join("..data_tmp"), volume.path().join("..data")).unwrap();
        };
        publish("one");
        symlink("..data/p.yaml", volume.path().join("p.yaml")).unwrap();
        let mut server = Server::start(volume.path()).unwrap();
        assert_eq!(server.rules_after(0), ["p/one"]);

        publish("three");
        assert_eq!(server.rules_after(2), ["p/three"]);
        fs::remove_file(volume.path().join("p.yaml")).unwrap();
        assert_eq!(server.rules_after(2), [""; 0]);
    }
}
