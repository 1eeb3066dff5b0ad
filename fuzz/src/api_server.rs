//! The API server's own verdict, as `check --kubernetes` works it out.

use std::hint::black_box;

use fieldgate::internals::apiserver::{Given, Release, Server, Submission, Write};
use fieldgate::internals::engine::Settings;
use fieldgate::internals::json::{Document, Value};
use fieldgate::internals::kinds::{DEFAULT_NAMESPACE, Kinds, Scopes};
use fieldgate::internals::manifest::{self, Object, Source};

/// Judges a text in the form of a conformance case, whose `cluster` has the definitions, policies and params.
/// It asserts that each cause has a place in the manifest.
pub fn judge_as_api_server(text: &str) {
    let Ok(case) = Document::parse(text) else { return };
    let case = case.root();
    let Some(manifest) = case.get("object").and_then(read) else { return };
    let old = case.get("oldObject").and_then(read);
    let existing: Vec<Object> =
        case.get("cluster").into_iter().flat_map(Value::items).filter_map(read).collect();

    let kinds = Kinds::with_definitions(existing.iter().map(|object| &object.document));
    let scopes = Scopes { kinds: &kinds, default_namespace: DEFAULT_NAMESPACE };
    let given = Given { objects: &Vec::from_iter(&existing), scopes, is_complete: true, cluster: None };
    let server = Server::new(Release::KNOWN, &given);

    let old_manifest = old.as_ref().map(Object::root);
    let submission = Submission::new(scopes, manifest.root(), old_manifest);
    let write =
        Write { request: &submission.request(), manifest: manifest.root(), old_manifest, kinds: &kinds };
    let verdict =
        submission.in_terms_of_manifest(Settings::default().unexcused_verdict(server.check(&write)));
    for finding in verdict.causes.iter().chain(&verdict.warnings) {
        assert!(manifest.source().text().get(manifest.locate(&finding.violation.field)).is_some());
        black_box(finding.violation.to_string());
    }
    black_box(server.errors());
}

fn read(object: Value<'_>) -> Option<Object> {
    manifest::parse(&Source::new("input.json", object.raw())).objects.pop()
}
