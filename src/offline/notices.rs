//! Warnings about what was given, as opposed to what it holds.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use crate::engine::{Engine, Kind};
use crate::field::Path;
use crate::field::text::Printable;
use crate::kinds::{Identity, Scopes};
use crate::manifest::{Object, Position, Problem};
use crate::packs::Pack;

const MAX_SHOWN_NAME: usize = 320;
const MAX_LISTED: usize = 5;

/// A warning for each identity that several objects have, unless all their files are `untouched`.
pub fn duplicates(objects: &[Object], scopes: Scopes<'_>, untouched: &HashSet<Arc<str>>) -> Vec<Problem> {
    let mut first_of = HashMap::with_capacity(objects.len());
    let mut repeats = BTreeMap::<usize, Vec<&Object>>::new();
    for (place, object) in objects.iter().enumerate() {
        let identity = scopes.identity(object.root());
        let first = *first_of.entry(identity).or_insert(place);
        if first != place && !identity.name.is_empty() && object.is_manifest() {
            repeats.entry(first).or_default().push(object);
        }
    }
    let is_touched = |object: &Object| !untouched.contains(&object.source().name);
    repeats.retain(|first, later| is_touched(&objects[*first]) || later.iter().copied().any(is_touched));
    let warning = |(first, later): (usize, Vec<&Object>)| {
        let place = |object: &&Object| {
            let Position { line, .. } = object.position(&Path::default());
            format!("{}:{line}", object.source().name)
        };
        let Identity { kind, name, .. } = scopes.identity(objects[first].root());
        let (name, places) = (printable(&format!("{kind} {name}")), listed(later.iter().map(place)));
        let message = format!("{name} is defined again at {places}; the one applied last replaces the rest");
        objects[first].problem(&Path::default(), message)
    };
    repeats.into_iter().map(warning).collect()
}

/// A warning for each manifest that no API server would take, whatever the rules say.
pub fn nameless<'a>(objects: &'a [&Object]) -> impl Iterator<Item = Problem> + 'a {
    let lacks = |object: &Object, field| object.root().text_at(&["metadata", field]).is_empty();
    let nameless = objects
        .iter()
        .filter(move |object| object.is_manifest() && lacks(object, "name") && lacks(object, "generateName"));
    nameless.map(|object| object.problem(&Path::of_fields("metadata.name"), "this object has no name"))
}

/// A warning for each skipped object whose kind is nearly one that has rules.
pub fn near_misses(skipped: &[&Object], engine: &Engine, packs: &[&Pack]) -> Vec<Problem> {
    let known = served_kinds(engine, packs);
    let mut meant_by = HashMap::new();
    let mut warnings = Vec::new();
    for object in skipped {
        let kind = object.kind();
        let nearest = || {
            known
                .iter()
                .copied()
                .filter(|known| is_near(&kind, known))
                .max_by_key(|known| known.version == kind.version)
        };
        if let Some(meant) = *meant_by.entry(kind.clone()).or_insert_with(nearest) {
            let field = Path::of_fields(if meant.name == kind.name { "apiVersion" } else { "kind" });
            let (kind, meant) = (printable(&kind.to_string()), printable(&meant.to_string()));
            warnings.push(
                object.problem(&field, format!("{kind} has no rules and was skipped; did you mean {meant}?")),
            );
        }
    }
    warnings
}

/// The kinds with rules that a cluster can serve.
pub fn served_kinds<'a>(engine: &'a Engine, packs: &[&Pack]) -> BTreeSet<&'a Kind<'static>> {
    let mut kinds = engine.kinds();
    kinds.retain(|kind| !packs.iter().any(|pack| pack.offline_kinds.contains(kind)));
    kinds
}

/// Whether the two differ only in version, in letter case, by one slip of the finger, or by a forgotten group.
fn is_near(written: &Kind<'_>, known: &Kind<'_>) -> bool {
    let slips = |a: &str, b: &str| match a.trim().len().abs_diff(b.len()) {
        0 | 1 => strsim::osa_distance(&a.trim().to_lowercase(), &b.to_lowercase()),
        more => more,
    };
    let lacks_group = written.group.is_empty() && written.version == known.version && written.version != "v1";
    slips(&written.name, &known.name) + if lacks_group { 0 } else { slips(&written.group, &known.group) } <= 1
}

pub fn nothing_judged(skipped: &[&Object], patches: usize, other_documents: usize) -> Problem {
    let kinds: BTreeSet<Kind<'_>> = skipped.iter().map(|object| object.kind()).collect();
    let why = match (kinds.len(), other_documents) {
        (0, _) if patches > 0 => "every object is a Kustomize patch".into(),
        (0, 0) => "no document was found (a folder is searched for .yaml, .yml and .json files that are not ignored)".into(),
        (0, _) => "no document is a Kubernetes object, with an apiVersion and a kind".into(),
        _ => format!("no pack or policy in use has rules for {}", listed(kinds.iter().map(Kind::to_string))),
    };
    Problem::new(format!("nothing was judged: {why}"))
}

/// The first few `items`, and the number of the rest.
pub fn listed(items: impl ExactSizeIterator<Item = String>) -> String {
    let rest = items.len().saturating_sub(MAX_LISTED);
    let first = items.take(MAX_LISTED).map(|item| printable(&item)).collect::<Vec<_>>().join(", ");
    if rest == 0 { first } else { format!("{first} and {rest} more") }
}

fn printable(text: &str) -> String {
    Printable::new(text, MAX_SHOWN_NAME).to_string()
}
