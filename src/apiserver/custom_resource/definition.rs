//! A CustomResourceDefinition, and what is wrong with it.

use std::collections::{BTreeSet, HashMap};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use crate::apiserver::built_in::decoding;
use crate::apiserver::given::{Existing, Given};
use crate::engine::reader::Place;
use crate::engine::{MAX_DEPTH, Report};
use crate::field::{Path, Reason};
use crate::json::{Document, Type, Value};
use crate::kinds::{BuiltIn, CRD, CustomKind};
use crate::manifest::{Object, Problem};

/// The most that the API server takes in one request.
const MAX_BYTES: usize = 3 << 20;

/// Past this many, more errors in one definition tell nothing new.
const MAX_ERRORS: usize = 20;

pub struct Definition {
    existing: Existing,
    /// It is examined when an object first needs it.
    is_sound: OnceLock<bool>,
    errors: Mutex<BTreeSet<(Path, String)>>,
}

impl Definition {
    /// One for each custom kind that is known.
    pub fn all<'a>(given: &Given<'a>) -> impl Iterator<Item = (&'a CustomKind, Self)> {
        let in_files: HashMap<*const Document, &Object> =
            given.objects.iter().map(|object| (Arc::as_ptr(&object.document), *object)).collect();
        given.scopes.kinds.all_custom().map(move |custom| {
            let origin = in_files.get(&Arc::as_ptr(custom.definition())).copied();
            let existing = Existing::cluster_scoped(custom.definition().clone(), origin.cloned());
            (custom, Self { existing, is_sound: OnceLock::new(), errors: Mutex::default() })
        })
    }

    pub fn group(&self) -> &str {
        self.existing.root().text_at(&["spec", "group"])
    }

    /// Whether an API server could have stored it, as far as its form tells.
    pub fn is_sound(&self) -> bool {
        *self.is_sound.get_or_init(|| {
            let faults = faults(self.existing.root());
            let is_sound = faults.is_empty();
            self.errors.lock().unwrap_or_else(PoisonError::into_inner).extend(faults);
            is_sound
        })
    }

    /// Notes an error at one of its values.
    pub fn blame(&self, value: Value<'_>, message: &str) {
        let mut errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        if errors.len() < MAX_ERRORS {
            errors.insert((path_to(&Place::root(self.existing.root()), value), message.to_owned()));
        }
    }

    pub fn errors(&self) -> Vec<Problem> {
        let errors = self.errors.lock().unwrap_or_else(PoisonError::into_inner);
        let problem = |(field, message): &(Path, String)| {
            self.existing
                .problem(field, &format!("CustomResourceDefinition {}: {message}", self.existing.name()))
        };
        errors.iter().take(MAX_ERRORS).map(problem).collect()
    }
}

fn faults(definition: Value<'_>) -> Vec<(Path, String)> {
    if definition.raw().len() > MAX_BYTES {
        return vec![(
            Path::default(),
            format!("it is larger than the {} MiB that an API server takes", MAX_BYTES >> 20),
        )];
    }
    if definition.nests_deeper_than(MAX_DEPTH) {
        return vec![(Path::default(), format!("lists and objects may be nested at most {MAX_DEPTH} deep"))];
    }
    let mut report = Report::default();
    decoding::check(definition, BuiltIn::of(&CRD).and_then(BuiltIn::schema), &mut report);
    // Helm would install it without its unknown fields.
    let mistyped = report.into_violations().into_iter().filter(|fault| fault.reason == Reason::TypeInvalid);
    let mut faults: Vec<(Path, String)> = mistyped
        .map(|fault| (fault.field.clone(), format!("{} {}", last_name(&fault.field), fault.detail)))
        .collect();

    let root = Place::root(definition);
    let spec = root.field("spec");
    let versions = spec.field("versions");
    if versions.items().next().is_none() {
        faults.push((versions.path(), "it has no versions".to_owned()));
    }
    for version in versions.items() {
        let validation = version.field("schema");
        check_structure(&validation.field("openAPIV3Schema"), &mut faults);
    }
    faults
}

/// Without the type of each value, it cannot be told which fields are unknown.
fn check_structure(schema: &Place<'_>, faults: &mut Vec<(Path, String)>) {
    let Some(keywords) = schema.value() else {
        return faults.push((schema.path(), format!("{} is missing", schema.key())));
    };
    let is_set = |flag: &str| keywords.get(flag).and_then(Value::as_bool) == Some(true);
    let may_lack_type =
        is_set("x-kubernetes-int-or-string") || is_set("x-kubernetes-preserve-unknown-fields");
    match keywords.text_at(&["type"]) {
        "array" => check_structure(&schema.field("items"), faults),
        "object" | "string" | "integer" | "number" | "boolean" => {}
        "" if may_lack_type => {}
        _ => faults.push((
            schema.field("type").path(),
            "a schema needs a type: object, array, string, integer, number or boolean".to_owned(),
        )),
    }
    for property in schema.field("properties").entries() {
        check_structure(&property, faults);
    }
    let entries = schema.field("additionalProperties");
    if entries.value().is_some_and(|entries| entries.json_type() == Type::Object) {
        check_structure(&entries, faults);
    }
}

fn last_name(field: &Path) -> &str {
    field.segments().iter().rev().find_map(|segment| segment.name()).unwrap_or_default()
}

/// The way down to `target`, whose text lies within that of each of its ancestors.
fn path_to(place: &Place<'_>, target: Value<'_>) -> Path {
    let start = target.raw().as_ptr();
    let holds_target = |child: &Place<'_>| {
        child.value().is_some_and(|value| value.raw().as_bytes().as_ptr_range().contains(&start))
    };
    match place.fields().chain(place.items()).find(holds_target) {
        Some(child) => path_to(&child, target),
        None => place.path(),
    }
}
