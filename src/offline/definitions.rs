//! `--crds`: definitions of custom kinds, which say nothing of what else exists.

use std::collections::{BTreeSet, HashSet};
use std::path::PathBuf;

use memchr::memmem;

use super::notices::listed;
use crate::engine::Kind;
use crate::kinds::{self, CRD, Kinds};
use crate::manifest::{self, Object, Problem};
use crate::report::Notes;

/// The definitions in `paths` that the `objects` may need. A document that does not name one of their kinds is not
/// parsed, so a folder of a hundred costs little more than the few that are used.
pub fn read<'a>(
    paths: &[PathBuf],
    objects: impl Iterator<Item = &'a Object>,
    notes: &mut Notes,
) -> Vec<Object> {
    if paths.is_empty() {
        return Vec::new();
    }
    let wanted: HashSet<Kind<'_>> = objects.map(Object::kind).filter(kinds::may_be_custom).collect();
    let is_wanted = |text: &str| {
        let named: HashSet<&str> = named_kinds(text).collect();
        let has_group = |kind: &Kind<'_>| memmem::find(text.as_bytes(), kind.group.as_bytes()).is_some();
        wanted.iter().any(|kind| named.contains(&*kind.name) && has_group(kind))
    };
    let mut definitions = manifest::read_with(paths, |source| manifest::parse_some(source, is_wanted));
    notes.errors.extend(definitions.errors);
    definitions.objects.retain(|object| object.kind() == CRD);
    definitions.objects
}

/// The first word after each key `kind`, in YAML or JSON.
fn named_kinds(text: &str) -> impl Iterator<Item = &str> {
    let is_padding = |c: char| c.is_whitespace() || matches!(c, '"' | '\'');
    memmem::find_iter(text.as_bytes(), "kind").filter_map(move |at| {
        let value = text.get(at + "kind".len()..)?.trim_start_matches(is_padding).strip_prefix(':')?;
        let mut words =
            value.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '&' | '!' | '-' | '_'));
        // An anchor or a tag may come first.
        words.find(|word| word.starts_with(|c: char| c.is_ascii_alphabetic()))
    })
}

/// One warning that names the custom kinds among `objects` whose definitions are not at hand.
pub fn missing<'a>(objects: impl Iterator<Item = &'a Object>, kinds: &Kinds) -> Option<Problem> {
    let of_manifests: BTreeSet<Kind<'_>> =
        objects.filter(|object| object.is_manifest()).map(Object::kind).collect();
    let is_undefined = |kind: &&Kind<'_>| needs_definition(kind) && kinds.plural(kind).is_none();
    let undefined: Vec<String> = of_manifests.iter().filter(is_undefined).map(Kind::to_string).collect();
    if undefined.is_empty() {
        return None;
    }
    let kinds = listed(undefined.into_iter());
    Some(Problem::new(format!(
        "no schema was checked for {kinds}; give their CustomResourceDefinitions with --crds"
    )))
}

/// Kustomize's files never reach a cluster, and fieldgate checks its own kinds without their definitions.
fn needs_definition(kind: &Kind<'_>) -> bool {
    let is_own = kind.group == "fieldgate.dev" || kind.group.ends_with(".fieldgate.dev");
    kinds::may_be_custom(kind) && !is_own && kind.group != "kustomize.config.k8s.io"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_kind_is_found_however_it_is_written() {
        let text =
            "kind: A\n{\"kind\" : \"B\"} {kind: 'C'} kind:\n  D kind: &name E kind: !!str F the kind of G";
        assert_eq!(Vec::from_iter(named_kinds(text)), ["A", "B", "C", "D", "E", "F"]);
    }
}
