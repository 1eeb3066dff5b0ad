//! Decoding a manifest strictly, as kubectl asks the API server to: its fields, types and enums.

use base64::Engine as _;
use base64::alphabet::STANDARD;
use base64::engine::{GeneralPurpose, GeneralPurposeConfig};

use super::examples::SECRET;
use super::slips::{self, Holder, Slip};
use super::uncertain::WAY_OF_APPLYING;
use crate::engine::reader::Place;
use crate::engine::{Class, Report, rules};
use crate::field::text::Quoted;
use crate::field::time::is_date_time;
use crate::field::{QuantityLiteral, Reason, Segment, Violation};
use crate::json::{Type, Value};
use crate::kinds::{Property, Schema, ValueType, object_meta};

rules! {
    UNKNOWN_FIELD = "kubernetes/unknown-field" {
        summary: "every field is one that its kind has, at that level",
        why: "kubectl has the API server refuse such a field. Tools that do not, such as Helm 3, lose it in silence. \
              The usual causes are a slip in its name and wrong indentation.",
        failing: "spec: {containers: [{name: web, image: web, nodeSelector: {disk: ssd}}]}",
        passing: "spec: {nodeSelector: {disk: ssd}}",
    }
    LATER_FIELD = "kubernetes/later-field" {
        class: Class::Advice,
        summary: "every field is one that Kubernetes 1.34 has",
        why: "A later release has added the field. Its value is not checked, and a cluster of 1.34 refuses it.",
        failing: "spec: {workloadRef: {name: web}}",
        passing: "spec: {schedulerName: batch}",
    }
    FIELD_TYPE = "kubernetes/field-type" {
        summary: "each field has the JSON type of its schema",
        why: "Nothing is converted. In YAML, 8080 and true need quotes to be strings, and a number in quotes is none.",
        failing: "metadata: {annotations: {prometheus.io/port: 8080}}",
        passing: "metadata: {annotations: {prometheus.io/port: '8080'}}",
    }
    FIELD_FORMAT = "kubernetes/field-format" {
        summary: "quantities, base64, times and 32-bit numbers can be read",
        why: "A quantity's suffix is one of n, u, m, k, M, G, T, P, E, Ki, Mi, Gi, Ti, Pi and Ei. Base64 needs its \
              padding; plain text belongs in a Secret's stringData.",
        base: Some(SECRET),
        failing: "data: {user: admin}",
        passing: "data: {user: YWRtaW4=}",
    }
    ENUM = "kubernetes/enum" {
        summary: "a field with a fixed set of values has one of them",
        why: "Letter case counts.",
        failing: "spec: {restartPolicy: never}",
        passing: "spec: {restartPolicy: Never}",
    }
}

/// Go ignores the bits that are left over in the last character.
const BASE64: GeneralPurpose =
    GeneralPurpose::new(&STANDARD, GeneralPurposeConfig::new().with_decode_allow_trailing_bits(true));

/// Past this many unknown fields, no hint is looked for.
pub const MAX_SLIPS: usize = 100;

/// Reports all that cannot be decoded, in one walk. It returns the unknown fields that plainly mean another.
///
/// Without the `schema` of a built-in kind, only the metadata is decoded.
pub fn check(manifest: Value<'_>, schema: Option<&Schema>, report: &mut Report) -> Vec<Slip> {
    let mut decoder =
        Decoder { report, slips: Vec::new(), is_secret: manifest.text_at(&["kind"]) == "Secret" };
    let root = Place::root(manifest);
    match (schema, object_meta()) {
        (Some(schema), _) => decoder.value(&root, schema, None),
        (None, Some(metadata)) => decoder.value(&root.field("metadata"), metadata, None),
        (None, None) => {}
    }
    decoder.slips
}

/// Reports what cannot be decoded in the `metadata` of an object that is embedded in another.
pub fn check_metadata(metadata: &Place<'_>, report: &mut Report) {
    if let Some(schema) = object_meta() {
        Decoder { report, slips: Vec::new(), is_secret: false }.value(metadata, schema, None);
    }
}

/// The bytes in base64 text, which may have line breaks.
pub fn base64_bytes(text: &str) -> Option<Vec<u8>> {
    BASE64.decode(text.replace(['\r', '\n'], "")).ok()
}

struct Decoder<'r> {
    report: &'r mut Report,
    slips: Vec<Slip>,
    is_secret: bool,
}

impl Decoder<'_> {
    /// `holder` is the nearest structure around `place`.
    fn value(&mut self, place: &Place<'_>, schema: &Schema, holder: Option<Holder<'_>>) {
        let Some(value) = place.value() else { return };
        match (schema.value_type, value.json_type()) {
            (ValueType::Object, Type::Object) => match schema.additional_properties() {
                Some(values) => place.entries().for_each(|entry| self.value(&entry, values, holder)),
                None if schema.is_closed() => self.structure(Holder { place, schema }, holder),
                None => {}
            },
            (ValueType::Array, Type::Array) => {
                if let Some(items) = schema.items() {
                    place.items().for_each(|item| self.value(&item, items, holder));
                }
            }
            (ValueType::Integer | ValueType::IntOrString, Type::Number) => self.integer(place, schema, value),
            (ValueType::String | ValueType::Quantity, Type::String) => {
                self.text(place, schema, value.as_str().unwrap_or_default());
            }
            // Go also reads bytes from a list of numbers.
            (_, Type::Array) if schema.format == "byte" && value.items().all(is_byte) => {}
            (expected, _) if expected.admits(value) => {}
            (expected, found) => self.wrong_type(place, expected, found),
        }
    }

    fn structure(&mut self, here: Holder<'_>, above: Option<Holder<'_>>) {
        for field in here.place.fields() {
            match here.schema.property(field.key()) {
                Some(Property { since: Some(minor), .. }) => {
                    let detail =
                        format!("this field comes with Kubernetes 1.{minor}, and its value is not checked");
                    self.report.forbidden(&LATER_FIELD, &field, detail);
                }
                Some(known) => self.value(&field, known.schema(), Some(here)),
                None if field.value().is_none() => {
                    let detail = "unknown field, which only client-side apply drops for being null";
                    self.report.forbidden(&WAY_OF_APPLYING, &field, detail);
                }
                None => self.unknown(&field, here, above),
            }
        }
    }

    #[cold]
    fn unknown(&mut self, field: &Place<'_>, here: Holder<'_>, above: Option<Holder<'_>>) {
        let slip = if self.slips.len() < MAX_SLIPS { slips::explain(field.key(), here, above) } else { None };
        let hint = slip.as_ref().map(|slip| format!("; {}", slip.hint)).unwrap_or_default();
        let finding = self.report.forbidden(&UNKNOWN_FIELD, field, format!("unknown field{hint}"));
        // It may be a key of the data, indented too little.
        if self.is_secret {
            finding.redacted();
        }
        self.slips.extend(slip);
    }

    fn integer(&mut self, place: &Place<'_>, schema: &Schema, value: Value<'_>) {
        let bits = if schema.format == "int64" { i64::BITS } else { i32::BITS };
        let limit = 1_i128 << (bits - 1);
        if value.as_integer::<i128>().is_some_and(|integer| (-limit..limit).contains(&integer)) {
            return;
        }
        match value.as_f64() {
            Some(number) if number.fract() != 0.0 => {
                self.report.add(
                    &FIELD_TYPE,
                    Reason::TypeInvalid,
                    place,
                    "must be an integer, with no fraction",
                );
            }
            _ => {
                self.report.invalid(&FIELD_FORMAT, place, format!("must fit into a {bits}-bit integer"));
            }
        }
    }

    fn text(&mut self, place: &Place<'_>, schema: &Schema, text: &str) {
        let fault = match schema.format.as_str() {
            "quantity" if QuantityLiteral::new(text.trim()).is_none() => {
                r#"must be a quantity, such as "500m" or "8Gi""#
            }
            "byte" if base64_bytes(text).is_none() => "must be base64, with its padding and no spaces",
            "date-time" if !is_date_time(text) => r#"must be a time, such as "2026-01-31T09:00:00Z""#,
            _ => return self.enumerated(place, schema, text),
        };
        self.report.invalid(&FIELD_FORMAT, place, fault);
    }

    /// An empty string takes the field's default.
    fn enumerated(&mut self, place: &Place<'_>, schema: &Schema, text: &str) {
        let supported = || schema.enumeration().filter_map(Value::as_str);
        if text.is_empty() || supported().next().is_none() || supported().any(|known| known == text) {
            return;
        }
        let path = place.path();
        let names: Vec<&str> = path.segments().iter().filter_map(Segment::name).collect();
        if is_never_validated(&names) {
            return;
        }
        let supported: Vec<&str> = supported().collect();
        let mut detail = Violation::supported_values(&supported);
        if let Some(meant) = supported.iter().find(|known| known.eq_ignore_ascii_case(text)) {
            detail += &format!("; did you mean {}?", Quoted(meant));
        }
        let reason = match names[..] {
            [.., "matchExpressions" | "matchFields", "operator"] | [.., "podManagementPolicy"] => {
                Reason::Invalid
            }
            _ => Reason::NotSupported,
        };
        self.report.add(&ENUM, reason, place, detail);
    }

    #[cold]
    fn wrong_type(&mut self, place: &Place<'_>, expected: ValueType, found: Type) {
        let needs_quotes = expected == ValueType::String && matches!(found, Type::Number | Type::Bool);
        let hint = if needs_quotes { "; quote it" } else { "" };
        let detail = format!("must be {}, not {}{hint}", expected.phrase(), found.phrase());
        self.report.add(&FIELD_TYPE, Reason::TypeInvalid, place, detail);
    }
}

fn is_byte(value: Value<'_>) -> bool {
    value.as_integer::<u8>().is_some()
}

/// Whether the API server drops or ignores the enum at this path.
fn is_never_validated(names: &[&str]) -> bool {
    names.contains(&"status")
        || matches!(
            names,
            [.., "stopSignal"] | [.., "image", "pullPolicy"] | [.., "devices", "taints", "effect"]
        )
}
