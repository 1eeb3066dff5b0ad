//! Manifests, and files in the packs' own formats.

use std::path::PathBuf;
use std::sync::Arc;

use crate::field::Path;
use crate::manifest::{self, Manifests, MetadataTypes, Object, Position, Problem, Source};
use crate::packs::{NativeFormat, Pack, Translation, TranslationError};

/// The objects in `paths`. A file that is named itself, or piped in, may be in a format of one of the `packs`.
pub fn read_inputs(paths: &[PathBuf], packs: &[&Pack]) -> Manifests {
    read_inputs_with(paths, packs, MetadataTypes::Checked)
}

pub(super) fn read_inputs_with(paths: &[PathBuf], packs: &[&Pack], types: MetadataTypes) -> Manifests {
    manifest::read_with(paths, |source| parse(source, packs, types))
}

pub(super) fn parse(source: &Arc<Source>, packs: &[&Pack], types: MetadataTypes) -> Manifests {
    let formats = || packs.iter().filter_map(|pack| pack.native_format.as_ref()).filter(|_| source.is_named);
    match formats().find_map(|format| translate(format, source)) {
        Some(Ok(Translation { object, locate })) => Object::translated(object, source.clone(), locate).into(),
        Some(Err(TranslationError { line, message })) => {
            let position = line.map(|line| Position { line, column: 1 });
            Problem { position, ..Problem::in_file(source.name.clone(), message) }.into()
        }
        None => {
            let mut manifests = manifest::parse_with(source, types);
            for other in std::mem::take(&mut manifests.others) {
                match other
                    .content
                    .as_ref()
                    .and_then(|content| formats().find_map(|it| as_payload(it, content)))
                {
                    Some(Ok(object)) => manifests.objects.push(object),
                    Some(Err(error)) => manifests.errors.push(error),
                    None => manifests.others.push(other),
                }
            }
            manifests
        }
    }
}

fn translate(format: &NativeFormat, source: &Source) -> Option<Result<Translation, TranslationError>> {
    if let NativeFormat::Text(translate) = format { translate(source.text()) } else { None }
}

fn as_payload(format: &NativeFormat, content: &Object) -> Option<Result<Object, Problem>> {
    let NativeFormat::Payload(kind_of) = format else { return None };
    let payload =
        Some(content.root()).filter(|root| content.is_json() && root.get("apiVersion").is_none())?;
    let object = content.as_payload_of(&kind_of(payload)?);
    Some(object.map_err(|error| content.problem(&Path::default(), error.to_string())))
}
