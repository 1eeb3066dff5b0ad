//! The jobs of `docs/guides/ci.md` for Helm and Kustomize, run as they are written.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use crate::harness::{Outcome, run, scratch, yaml};

const MANUAL: &str = include_str!("../../../docs/guides/ci.md");

const DEPLOYMENT: &str = "
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  selector:
    matchLabels: {app: web, LABEL}
  template:
    metadata:
      labels: {app: web, LABEL}
    spec:
      containers: [{name: web, image: web}]
";

struct Repository(PathBuf);

impl Repository {
    fn new() -> Self {
        let repository = Self(scratch("recipe"));
        repository
            .shell("git init -q && git config user.name test && git config user.email test@example.com")
            .ok();
        repository.commit(&[("README", "")]);
        repository
    }

    fn commit(&self, files: &[(&str, &str)]) {
        for (name, content) in files {
            let path = self.0.join(name);
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, content).unwrap();
        }
        self.shell("git add . && git commit -qm change").ok();
    }

    fn shell(&self, script: &str) -> Outcome {
        let binaries = Path::new(env!("CARGO_BIN_EXE_fieldgate")).parent().unwrap().display();
        let [tools, path] = ["KUBEBUILDER_ASSETS", "PATH"].map(|name| std::env::var(name).unwrap());
        let mut command = Command::new("bash");
        command.env_clear().env("PATH", format!("{binaries}:{tools}:{path}"));
        command.env("HOME", scratch("home")).env("TMPDIR", scratch("tmp"));
        run(command.current_dir(&self.0).args(["-e", "-c", script]), "")
    }

    /// Runs the last step of the manual's job that calls `renderer`.
    fn job(&self, renderer: &str) -> Outcome {
        let mut blocks = MANUAL.split("```yaml\n").skip(1).filter_map(|block| block.split("```").next());
        let steps = yaml(blocks.find(|block| block.contains(renderer)).unwrap());
        self.shell(steps.as_array().unwrap().last().unwrap()["run"].as_str().unwrap())
    }
}

#[track_caller]
fn assert_catches_selector(outcome: &Outcome) {
    assert!(
        outcome.code == Some(1) && outcome.stdout.contains("spec.selector.matchLabels[version]"),
        "{outcome}"
    );
}

#[test]
fn the_helm_job_catches_a_changed_selector() {
    let repository = Repository::new();
    let chart = |version: &str| format!("apiVersion: v2\nname: shop\nversion: {version}\n");
    let template = DEPLOYMENT.replace("LABEL", "version: {{ .Chart.Version }} ");
    repository.commit(&[
        ("charts/shop/Chart.yaml", &chart("1.0.0")),
        ("charts/shop/templates/web.yaml", &template),
    ]);
    repository.job("helm template").ok();
    repository.commit(&[("charts/shop/values.yaml", "unused: true")]);
    repository.job("helm template").ok();
    repository.commit(&[("charts/shop/Chart.yaml", &chart("1.1.0"))]);
    assert_catches_selector(&repository.job("helm template"));
}

#[test]
fn the_kustomize_job_catches_a_changed_selector() {
    let repository = Repository::new();
    let overlay = |labels: &str| format!("resources: [../../base]\nlabels: [{labels}]\n");
    repository.commit(&[
        ("base/kustomization.yaml", "resources: [web.yaml]"),
        ("base/web.yaml", &DEPLOYMENT.replace(", LABEL", "")),
        ("overlays/prod/kustomization.yaml", &overlay("")),
    ]);
    repository.job("kubectl kustomize").ok();
    repository.commit(&[("overlays/prod/kustomization.yaml", &overlay("{pairs: {version: v2}}"))]);
    repository.job("kubectl kustomize").ok();
    let with_selectors = overlay("{pairs: {version: v2}, includeSelectors: true}");
    repository.commit(&[("overlays/prod/kustomization.yaml", &with_selectors)]);
    assert_catches_selector(&repository.job("kubectl kustomize"));
}
