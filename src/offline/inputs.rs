//! Manifests, and files in the packs' own formats.

use std::path::PathBuf;
use std::sync::Arc;

use crate::apiserver::Submission;
use crate::engine::Inventory;
use crate::field::Path;
use crate::kinds::{DEFAULT_NAMESPACE, Kinds, Scopes};
use crate::manifest::{self, Manifests, MetadataTypes, Object, Position, Problem, Problems, Source};
use crate::packs::{NativeFormat, Pack, Payload, Translation, TranslationError};

/// The objects in `paths`. A file that is named itself, or piped in, may be in a format of one of the `packs`.
pub fn read_inputs(paths: &[PathBuf], packs: &[&Pack]) -> Manifests {
    manifest::read_with(paths, |source| parse(source, packs, MetadataTypes::Checked))
}

/// The objects in `paths`, as all that a cluster holds.
pub fn read_inventory(paths: &[PathBuf]) -> Result<Inventory, Problems> {
    let objects = manifest::read(paths).into_objects()?;
    let documents = || objects.iter().map(|object| &object.document);
    let scopes =
        Scopes { kinds: &Kinds::with_definitions(documents()), default_namespace: DEFAULT_NAMESPACE };
    Ok(scopes.inventory(documents(), true).seen_through(Submission::as_stored))
}

pub(super) fn parse(source: &Arc<Source>, packs: &[&Pack], types: MetadataTypes) -> Manifests {
    if !source.is_named {
        return manifest::parse_with(source, types);
    }
    let formats: Vec<&NativeFormat> = packs.iter().filter_map(|pack| pack.native_format.as_ref()).collect();
    match formats.iter().find_map(|format| translate(format, source)) {
        Some(Ok(Translation { object, locate })) => Object::translated(object, source.clone(), locate).into(),
        Some(Err(TranslationError { line, message })) => {
            let position = line.map(|line| Position { line, column: 1 });
            Problem { position, ..Problem::in_file(source.name.clone(), message) }.into()
        }
        None => with_payloads(manifest::parse_with(source, types), &formats),
    }
}

/// Makes an object of each other document that a pack takes for a `spec`.
fn with_payloads(mut manifests: Manifests, formats: &[&NativeFormat]) -> Manifests {
    for other in std::mem::take(&mut manifests.others) {
        if let Some(content) = &other.content {
            let problem = |message| content.problem(&Path::default(), message);
            match formats.iter().find_map(|format| recognise(format, content)) {
                Some(Payload::Spec(kind)) => {
                    match content.as_payload_of(&kind) {
                        Ok(object) => manifests.objects.push(object),
                        Err(error) => manifests.errors.push(problem(error.to_string())),
                    }
                    continue;
                }
                Some(Payload::Skipped(warning)) => manifests.warnings.push(problem(warning)),
                None => {}
            }
        }
        manifests.others.push(other);
    }
    manifests
}

fn translate(format: &NativeFormat, source: &Source) -> Option<Result<Translation, TranslationError>> {
    if let NativeFormat::Text(translate) = format { translate(source.text()) } else { None }
}

fn recognise(format: &NativeFormat, content: &Object) -> Option<Payload> {
    let NativeFormat::Payload(recognise) = format else { return None };
    let is_bare_json = content.is_json() && content.root().get("apiVersion").is_none();
    if is_bare_json { recognise(content.root()) } else { None }
}
