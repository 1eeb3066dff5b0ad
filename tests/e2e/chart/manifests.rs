//! `deploy/`, which is the chart with its default values.

#[path = "../../chart/generated.rs"]
mod generated;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use super::*;

const HEADER: &str = "# Generated from charts/fieldgate. To write it again: FIELDGATE_BLESS=1 tests/e2e/run chart::manifests\n";

/// A kustomization of these files and folders.
fn kustomization(comment: &str, resources: impl IntoIterator<Item = impl AsRef<Path>>) -> String {
    let item = |resource: &Path| format!("  - {}\n", resource.display());
    let resources: String = resources.into_iter().map(|resource| item(resource.as_ref())).collect();
    format!(
        "# {comment}\napiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization\nresources:\n{resources}"
    )
}

/// Rendered text, less blank lines at the ends of documents and whatever says that Helm manages it.
fn without_helm(text: &str) -> String {
    let marks = ["# Source: ", "app.kubernetes.io/managed-by: ", "helm.sh/"];
    let lines = text.lines().filter(|line| !marks.iter().any(|mark| line.trim_start().starts_with(mark)));
    let text = lines.collect::<Vec<_>>().join("\n");
    text.split("\n---\n").map(str::trim_end).collect::<Vec<_>>().join("\n---\n") + "\n"
}

#[test]
fn they_are_what_the_chart_renders() {
    let output = scratch("rendered");
    render(&["--output-dir", output.to_str().unwrap()]).ok();
    let mut server = generated::read_folder(&output.join("fieldgate/templates"));
    let crds = server.remove(Path::new("crds.yaml")).unwrap();
    let labels = "  labels:\n    pod-security.kubernetes.io/enforce: restricted\n";
    let namespace = format!("apiVersion: v1\nkind: Namespace\nmetadata:\n  name: {NAMESPACE}\n{labels}");
    server.insert("namespace.yaml".into(), namespace);

    let top = kustomization("Install with `kubectl apply -k deploy`.", ["crds", "server"]);
    let kept = kustomization("Deleting these deletes every object of their kinds.", ["crds.yaml"]);
    let removable = kustomization("Uninstall with `kubectl delete -k deploy/server`.", server.keys());
    let files = [
        ("kustomization.yaml", top),
        ("crds/kustomization.yaml", kept),
        ("crds/crds.yaml", crds),
        ("server/kustomization.yaml", removable),
    ];
    let files = files.into_iter().map(|(path, text)| (PathBuf::from(path), text));
    let files = files.chain(server.into_iter().map(|(name, text)| (Path::new("server").join(name), text)));
    let files: BTreeMap<_, _> =
        files.map(|(path, text)| (path, HEADER.to_owned() + &without_helm(&text))).collect();
    generated::assert_folder_holds(&repository("deploy"), &files);
}

#[test]
fn they_install_apply_again_and_uninstall() {
    let plane = new_cluster();
    let mut workload = plane.install_manifests(NAMESPACE);
    workload.scale(2);
    assert_works_through_kubectl(&plane);

    // With no replica to put it back, a field that applying again removed would stay removed.
    workload.scale(0);
    let state = || {
        (plane.webhooks("fieldgate"), workload.cluster.get("secret/fieldgate-certificates")["data"].clone())
    };
    let before = state();
    plane.kubectl(&["apply", "--kustomize", "deploy"]).ok();
    plane.kubectl(&["apply", "--server-side", "--kustomize", "deploy"]).ok();
    assert!(state() == before, "applying again changed the registration or the Secret");

    // No controller is running that would finish deleting the namespace.
    plane.kubectl(&["delete", "--kustomize", "deploy/server", "--wait=false"]).ok();
    plane.sync_registrations();
    plane.create(INVALID).ok();
    plane.api().get("/apis/fieldgate.dev/v1alpha1/fieldpolicies").ok();
}
