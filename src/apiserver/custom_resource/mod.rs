//! What the API server refuses in a custom resource, by its CustomResourceDefinition.
//!
//! A schema is read where it lies in its definition, and a pattern or rule is compiled when a value first meets it.
//! So a definition costs only as much of it as is used.

mod compiled;
mod cursor;
mod definition;
mod embedded;
mod expressions;
mod formats;
mod keywords;
mod lists;
mod rules;
mod unknown_fields;

use std::collections::HashMap;

use self::compiled::Compiled;
use self::cursor::Cursor;
use self::definition::Definition;
pub use self::rules::RULES;
use self::rules::{DEPRECATED_VERSION, SCALE, SCHEMA, VERSION};
use super::given::Given;
use super::stage::{Stage, Write};
use crate::engine::reader::Place;
use crate::engine::{Kind, Report, RuleRef, Unknown};
use crate::field::Violation;
use crate::json::{Document, Draft, Value};
use crate::kinds::{CustomKind, Schema};
use crate::manifest::Problem;

/// Stands for the five characters that the server adds to a `generateName`.
const GENERATED_SUFFIX: &str = "x7k2p";

/// The stage for the kinds whose definitions are at hand.
pub struct CustomResources {
    /// By `kind`, which several groups may share.
    definitions: HashMap<String, Vec<Definition>>,
    compiled: Compiled,
}

impl CustomResources {
    pub fn new(given: &Given<'_>) -> Self {
        let mut definitions = HashMap::<String, Vec<Definition>>::new();
        for (custom, definition) in Definition::all(given) {
            definitions.entry(custom.name().to_owned()).or_default().push(definition);
        }
        Self { definitions, compiled: Compiled::default() }
    }

    fn definition(&self, kind: &Kind<'_>) -> Option<&Definition> {
        self.definitions.get(&*kind.name)?.iter().find(|definition| definition.group() == kind.group)
    }

    fn check_object(
        &self,
        write: &Write<'_>,
        definition: &Definition,
        version: Value<'_>,
        schema: &Schema,
        report: &mut Report,
    ) {
        let Some(keywords) = version.descend(&["schema", "openAPIV3Schema"]) else { return };
        let first_finding = report.findings().len();
        let slips = unknown_fields::check(write.manifest, schema, report);

        let named = with_generated_name(write.request.object);
        let object = named.as_ref().map_or(write.request.object, Document::root);
        let root = Cursor::root(object, write.request.old, schema, keywords);
        let patterns = |source: Value<'_>| self.compiled.pattern(source, definition);
        keywords::check(&root, &patterns, report);
        embedded::check(&root, report);
        lists::check(&root, report);
        check_scale(object, version, report);

        let faults: Vec<Violation> =
            report.findings()[first_finding..].iter().map(|finding| finding.violation.clone()).collect();
        let programs = |source: Value<'_>| self.compiled.program(source, definition);
        expressions::check(&root, &faults, &programs, report);
        report.retain(|finding| !slips.iter().any(|slip| slip.explains(finding, write.manifest)));
    }
}

impl Stage for CustomResources {
    fn judges(&self, kind: &Kind<'_>) -> bool {
        self.definition(kind).is_some()
    }

    fn rules(&self) -> Vec<RuleRef> {
        RULES.iter().copied().map(RuleRef::from).collect()
    }

    fn check(&self, write: &Write<'_>, report: &mut Report) {
        let kind = &write.request.kind;
        let (Some(definition), Some(custom)) = (self.definition(kind), write.kinds.custom(kind)) else {
            return;
        };
        let root = Place::root(write.manifest);
        if !definition.is_sound() {
            let why = Unknown::Disabled("its CustomResourceDefinition has an error".into());
            report.unchecked(&SCHEMA, &root, &why);
            return;
        }
        let Some(version) = served_version(custom, kind, &root.field("apiVersion"), report) else { return };
        if let Some(schema) = custom.schema(&kind.version) {
            self.check_object(write, definition, version, schema, report);
        }
    }

    fn errors(&self) -> Vec<Problem> {
        let mut errors: Vec<Problem> =
            self.definitions.values().flatten().flat_map(Definition::errors).collect();
        errors.sort_by_cached_key(Problem::to_string);
        errors
    }
}

/// The entry of the definition's `versions` that serves `kind`.
fn served_version<'a>(
    custom: &'a CustomKind,
    kind: &Kind<'_>,
    field: &Place<'_>,
    report: &mut Report,
) -> Option<Value<'a>> {
    let is_set = |version: Value<'_>, flag: &str| version.get(flag).and_then(Value::as_bool) == Some(true);
    let served = || custom.versions().filter(|version| is_set(*version, "served"));
    let Some(version) = served().find(|version| version.text_at(&["name"]) == kind.version) else {
        let names: Vec<String> =
            served().map(|version| format!("{}/{}", kind.group, version.text_at(&["name"]))).collect();
        report.not_supported(&VERSION, field, &Vec::from_iter(names.iter().map(String::as_str)));
        return None;
    };
    if is_set(version, "deprecated") {
        let warning = version.get("deprecationWarning").and_then(Value::as_str);
        report.invalid(&DEPRECATED_VERSION, field, warning.unwrap_or("this version is deprecated"));
    }
    Some(version)
}

/// The object with the name that the server would give it, if it has only a `generateName`.
fn with_generated_name(object: Value<'_>) -> Option<Document> {
    let prefix = object.text_at(&["metadata", "generateName"]);
    if prefix.is_empty() || !object.text_at(&["metadata", "name"]).is_empty() {
        return None;
    }
    let mut named = Draft::from(object);
    let kept: String = prefix.chars().take(63 - GENERATED_SUFFIX.len()).collect();
    named.set_at(&["metadata", "name"], kept + GENERATED_SUFFIX);
    named.to_document().ok()
}

fn check_scale(object: Value<'_>, version: Value<'_>, report: &mut Report) {
    if let Some(path) = version.text_at(&["subresources", "scale", "specReplicasPath"]).strip_prefix('.') {
        check_replicas(&Place::root(object), path, report);
    }
}

/// `path` is dotted, and leads on from `place`.
fn check_replicas(place: &Place<'_>, path: &str, report: &mut Report) {
    if let Some((first, rest)) = path.split_once('.') {
        return check_replicas(&place.field(first), rest, report);
    }
    let replicas = place.field(path);
    let count = replicas.value().and_then(Value::as_integer::<i64>);
    if count.is_some_and(|count| !(0..=i64::from(i32::MAX)).contains(&count)) {
        report.invalid(&SCALE, &replicas, format!("a number of replicas must be from 0 to {}", i32::MAX));
    }
}
