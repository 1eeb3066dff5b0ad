//! SARIF 2.1.0.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write as _;
use std::io::{self, Write};

use serde_json::{Value, json};

use super::json::to_text;
use super::{Judged, Notes, Summary, Writer};
use crate::engine::Rule;
use crate::manifest::Position;

/// The results come first in their run, so that they can be written before the rules that they name are known.
const OPENING: &str = concat!(
    r#"{"$schema": "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json","#,
    r#" "version": "2.1.0", "runs": [{"columnKind": "unicodeCodePoints", "results": ["#
);

pub struct Sarif {
    catalogue: HashMap<&'static str, &'static Rule>,
    /// The ids in the results so far.
    rules: BTreeSet<String>,
}

impl Sarif {
    pub fn new(catalogue: impl Iterator<Item = &'static Rule>) -> Self {
        Self { catalogue: catalogue.map(|rule| (rule.id, rule)).collect(), rules: BTreeSet::new() }
    }

    fn descriptor(&self, id: &str, notes: &Notes) -> Value {
        let (summary, why, has_examples) = match (notes.explanations.get(id), self.catalogue.get(id)) {
            (Some(rule), _) => (rule.summary.as_str(), rule.why.as_str(), rule.has_examples),
            (None, Some(rule)) => (rule.summary, rule.why, true),
            (None, None) => return json!({"id": id}),
        };
        let help = if has_examples {
            format!("{why} See `fieldgate rules {id}` for examples.")
        } else {
            why.to_owned()
        };
        json!({"id": id, "shortDescription": message(summary), "fullDescription": message(why), "help": message(&help)})
    }
}

impl Writer for Sarif {
    fn result(&mut self, out: &mut dyn Write, result: &Judged) -> io::Result<()> {
        for (level, cause) in result.findings() {
            let physical = match result.file.as_deref().zip(cause.place.as_ref()) {
                Some((file, place)) => physical_location(file, Some(place.start), Some(place.end)),
                None => stored_location(result),
            };
            let logical = json!({"fullyQualifiedName": result.to_string(), "kind": "resource"});
            let location = json!({"logicalLocations": [logical], "physicalLocation": physical});
            let entry = json!({
                "ruleId": cause.rule,
                "level": level.as_str(),
                "message": message(&result.describe(cause)),
                "locations": [location],
            });
            write!(out, "{}\n  {}", if self.rules.is_empty() { OPENING } else { "," }, to_text(&entry)?)?;
            self.rules.insert(cause.rule.to_string());
        }
        Ok(())
    }

    fn finish(&mut self, out: &mut dyn Write, notes: &Notes, _: &Summary) -> io::Result<()> {
        let rules: Vec<Value> = self.rules.iter().map(|id| self.descriptor(id, notes)).collect();
        let tool =
            json!({"driver": {"name": "fieldgate", "version": env!("CARGO_PKG_VERSION"), "rules": rules}});
        let notifications = notes.problems().map(|(level, problem)| {
            let location =
                |file| json!({"physicalLocation": physical_location(file, problem.position, None)});
            let locations = Vec::from_iter(problem.file.as_deref().map(location));
            json!({"level": level.as_str(), "message": message(&problem.message), "locations": locations})
        });
        let invocation = json!({
            "executionSuccessful": notes.errors.is_empty(),
            "toolExecutionNotifications": notifications.collect::<Value>(),
        });
        writeln!(out, "{}],", if self.rules.is_empty() { OPENING } else { "" })?;
        writeln!(out, r#" "tool": {},"#, to_text(&tool)?)?;
        writeln!(out, r#" "invocations": [{}]}}]}}"#, to_text(&invocation)?)
    }
}

/// Even in a plain message, `{0}` is a placeholder and `[text](target)` a link.
fn message(text: &str) -> Value {
    json!({"text": text.replace("](", r"]\(").replace('{', "{{").replace('}', "}}")})
}

/// Code scanning drops a result without a file and a line, so a stored object gets a path of its own.
fn stored_location(result: &Judged) -> Value {
    let folders = ["cluster", &result.namespace, &result.api_version, &result.kind, &result.name];
    let path = Vec::from_iter(folders.into_iter().filter(|folder| !folder.is_empty())).join("/");
    let start = Position { line: 1, column: 1 };
    physical_location(&path, Some(start), Some(start))
}

fn physical_location(file: &str, start: Option<Position>, end: Option<Position>) -> Value {
    let mut location = json!({"artifactLocation": {"uri": uri(file)}});
    if let Some(start) = start {
        location["region"] = json!({"startLine": start.line, "startColumn": start.column});
    }
    if let Some(end) = end {
        location["region"]["endLine"] = end.line.into();
        location["region"]["endColumn"] = end.column.into();
    }
    location
}

fn uri(file: &str) -> String {
    let mut uri = String::from(if file.starts_with('/') { "file://" } else { "" });
    for byte in file.bytes() {
        let _ = match char::from(byte) {
            std::path::MAIN_SEPARATOR => uri.write_char('/'),
            plain if plain.is_ascii_alphanumeric() || "/-._~".contains(plain) => uri.write_char(plain),
            _ => write!(uri, "%{byte:02X}"),
        };
    }
    uri
}
