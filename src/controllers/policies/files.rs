//! The policies of `--policy`, reloaded when their files change.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, SystemTime};

use super::in_force::InForce;
use crate::manifest::Problems;
use crate::policy::Schemas;
use crate::policy_files::{self, Loaded};

/// Files are polled, as nothing else sees through symlinks and network volumes alike.
const POLL: Duration = Duration::from_millis(250);

/// Each file with its length, and when it was made and last written. A swapped symlink leads to a new file.
type Fingerprint = BTreeSet<(PathBuf, u64, Option<SystemTime>, Option<SystemTime>)>;

pub struct Files {
    paths: Vec<PathBuf>,
    /// The CRDs given with `--with`.
    schemas: Schemas,
    in_force: Arc<InForce>,
    loaded: Fingerprint,
    last_seen: Fingerprint,
}

impl Files {
    /// Puts the policies into force, if all are valid.
    pub fn load(paths: &[PathBuf], schemas: Schemas, in_force: Arc<InForce>) -> Result<Self, Problems> {
        let loaded = fingerprint(paths);
        let files = Self { paths: paths.to_vec(), schemas, in_force, last_seen: loaded.clone(), loaded };
        files.enforce(files.read())?;
        Ok(files)
    }

    pub async fn follow(mut self) {
        loop {
            tokio::time::sleep(POLL).await;
            let poll = tokio::task::spawn_blocking(move || {
                self.poll();
                self
            });
            let Ok(files) = poll.await else { return };
            self = files;
        }
    }

    /// Reloads files that have changed and then stayed the same: a half-written one may be valid, and lack rules.
    fn poll(&mut self) {
        let before = std::mem::replace(&mut self.last_seen, fingerprint(&self.paths));
        if before != self.last_seen || before == self.loaded {
            return;
        }
        let loaded = self.read();
        if fingerprint(&self.paths) != before {
            return;
        }
        self.loaded = before;
        if let Err(Problems(errors)) = self.enforce(loaded) {
            self.in_force
                .count_invalid_files(BTreeSet::from_iter(errors.iter().map(|error| &error.file)).len());
            for error in errors {
                tracing::error!(%error, "a policy file is invalid, so the last good policies stay in force");
            }
        }
    }

    fn read(&self) -> Loaded {
        policy_files::load(&self.paths, &self.schemas)
    }

    fn enforce(&self, loaded: Loaded) -> Result<(), Problems> {
        if !loaded.errors.is_empty() {
            return Err(Problems(loaded.errors));
        }
        for warning in &loaded.warnings {
            tracing::warn!(%warning, "a policy file may hold a mistake");
        }
        let count = loaded.policies.len();
        self.in_force.set_files(loaded.policies);
        tracing::info!(policies = count, "loaded the policy files");
        Ok(())
    }
}

fn fingerprint(paths: &[PathBuf]) -> Fingerprint {
    let walk =
        |path| ignore::WalkBuilder::new(path).standard_filters(false).hidden(true).follow_links(true).build();
    (paths.iter().flat_map(walk).flatten())
        .filter_map(|entry| {
            let file = std::fs::metadata(entry.path()).ok().filter(|file| file.is_file())?;
            Some((entry.into_path(), file.len(), file.created().ok(), file.modified().ok()))
        })
        .collect()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::path::Path;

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
                files: Files::load(&[path.to_owned()], Schemas::default(), in_force)?,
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
