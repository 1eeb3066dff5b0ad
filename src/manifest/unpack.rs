//! From the documents of a file to the objects that kubectl would send.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use rayon::prelude::*;

use super::part::Part;
use super::tree::{Cause, Fault, MAX_GROWTH, NodeId, Tree};
use super::{MAX_FILE_BYTES, Manifests, Object, Other, Source};
use crate::json::Document;

/// Fewer documents than this are not worth waking another thread for.
const MIN_PARTS_PER_THREAD: usize = 16;

/// What one document holds.
#[derive(Default)]
struct Content {
    objects: Vec<Object>,
    /// Where the document starts, if it is no object.
    other: Option<(usize, Other)>,
    errors: Vec<Fault>,
    warnings: Vec<Fault>,
}

/// What a value of the wrong type in an object's metadata, such as a label that is a number, leads to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MetadataTypes {
    /// An error in place of the object, as kubectl would not send it.
    Checked,
    /// Nothing, as the caller reports it.
    Unchecked,
}

/// The objects in a file. A document that cannot be read does not hide those around it.
pub fn parse(source: &Arc<Source>) -> Manifests {
    parse_with(source, MetadataTypes::Checked)
}

/// As [`parse`], with a choice about metadata.
pub fn parse_with(source: &Arc<Source>, types: MetadataTypes) -> Manifests {
    unpack_all(source, Part::split(source), types)
}

/// As [`parse`], for only those documents whose text `is_wanted`. The rest cost no more than that test.
pub fn parse_some(source: &Arc<Source>, is_wanted: impl Fn(&str) -> bool) -> Manifests {
    let mut parts = Part::split(source);
    parts.retain(|part| part.as_ref().map_or(true, |part| is_wanted(part.text())));
    unpack_all(source, parts, MetadataTypes::Checked)
}

fn unpack_all(source: &Arc<Source>, parts: Vec<Result<Part, Fault>>, types: MetadataTypes) -> Manifests {
    let expanded = AtomicUsize::new(0);
    let contents: Vec<Content> = parts
        .into_par_iter()
        .with_min_len(MIN_PARTS_PER_THREAD)
        .map(|part| {
            let content = part.and_then(|part| unpack(&Arc::new(part), &expanded, types));
            content.unwrap_or_else(|fault| Content { errors: vec![fault], ..Content::default() })
        })
        .collect();

    let problem = |fault: &Fault| source.problem_at(fault.at, fault.cause.to_string());
    let spoils_file = |fault: &&Fault| matches!(fault.cause, Cause::Template | Cause::Expansion);
    if let Some(fault) = contents.iter().flat_map(|content| &content.errors).find(spoils_file) {
        return problem(fault).into();
    }

    let has_objects = contents.iter().any(|content| !content.objects.is_empty());
    let mut manifests = Manifests::default();
    if source.had_invalid_bytes && has_objects {
        let at = source.text().find(char::REPLACEMENT_CHARACTER).unwrap_or_default();
        let message = "the file is not UTF-8, and kubectl replaces the characters that it cannot read";
        manifests.warnings.push(source.problem_at(at, message));
    }
    for content in contents {
        manifests.objects.extend(content.objects);
        manifests.errors.extend(content.errors.iter().map(problem));
        manifests.warnings.extend(content.warnings.iter().map(problem));
        match content.other {
            Some((at, _)) if has_objects && source.is_named => {
                manifests.errors.push(source.problem_at(at, "this document has no apiVersion and no kind"));
            }
            other => manifests.others.extend(other.map(|(_, other)| other)),
        }
    }
    manifests
}

fn unpack(part: &Arc<Part>, expanded: &AtomicUsize, types: MetadataTypes) -> Result<Content, Fault> {
    let mut tree = part.parse()?;
    if tree.nodes.is_empty() || tree.scalar(Tree::ROOT) == "null" {
        return Ok(Content::default());
    }
    let (refusal, mut losses) = (tree.refusal.take(), std::mem::take(&mut tree.losses));
    losses.sort_by_key(|loss| loss.at);
    let document = Unpacker { part, tree: &tree, types };
    let bytes = tree.bytes(Tree::ROOT);
    if expanded.fetch_add(bytes, Ordering::Relaxed).saturating_add(bytes) > MAX_FILE_BYTES {
        return Err(Fault { at: document.start(Tree::ROOT), cause: Cause::Expansion });
    }

    let has_outgrown_text = bytes > part.text().len().saturating_mul(MAX_GROWTH);
    let is_meant_as_object = document.type_of(Tree::ROOT).is_some() || document.resembles_object(Tree::ROOT);
    match (document.type_of(Tree::ROOT), refusal) {
        (_, Some(refusal)) if is_meant_as_object => Err(refusal),
        // All of the document comes from one `{{ include }}`.
        (_, Some(refusal @ Fault { cause: Cause::Template, at })) if at == document.start(Tree::ROOT) => {
            Err(refusal)
        }
        (Some(_), _) if has_outgrown_text => {
            Err(Fault { at: document.start(Tree::ROOT), cause: Cause::Growth })
        }
        (Some((api_version, kind)), _) => Ok(document.objects(api_version, kind, losses)),
        (None, refusal) => document.other(refusal.is_none() && !has_outgrown_text),
    }
}

struct Unpacker<'a> {
    part: &'a Arc<Part>,
    tree: &'a Tree,
    types: MetadataTypes,
}

impl Unpacker<'_> {
    fn objects(&self, api_version: &str, kind: &str, warnings: Vec<Fault>) -> Content {
        let mut content = Content { warnings, ..Content::default() };
        let results = match self.items(Tree::ROOT) {
            None => vec![self.object(Tree::ROOT, "")],
            Some(list) => {
                if !kind.ends_with("List") {
                    let message =
                        "kubectl takes any object with `items` for a list, and sends only the items";
                    content.warnings.push(Fault::new(self.start(list), message));
                }
                let kind = kind.strip_suffix("List").unwrap_or(kind);
                let items = self.tree.items(list).unwrap_or_default().par_iter();
                items
                    .with_min_len(MIN_PARTS_PER_THREAD)
                    .map(|entry| self.item(entry.value, api_version, kind))
                    .collect()
            }
        };
        for result in results {
            match result {
                Ok(object) => content.objects.push(object),
                Err(fault) => content.errors.push(fault),
            }
        }
        content
    }

    /// An item of a list, which takes its type from the list if it names none.
    fn item(&self, id: NodeId, api_version: &str, kind: &str) -> Result<Object, Fault> {
        let has_members = self.tree.members(id).is_some_and(|members| !members.is_empty());
        if self.items(id).is_some() {
            Err(Fault::new(self.start(id), "kubectl does not read a list inside a list"))
        } else if self.type_of(id).is_some() {
            self.object(id, "")
        } else if has_members && !kind.is_empty() && !self.has_any(id, &["apiVersion", "kind"]) {
            self.object(id, &format!(r#""apiVersion":"{api_version}","kind":"{kind}","#))
        } else {
            Err(self.untyped(id))
        }
    }

    fn object(&self, id: NodeId, added_members: &str) -> Result<Object, Fault> {
        if let Some(metadata) = self.tree.get(id, "metadata") {
            self.check_metadata(metadata)?;
        }
        self.write(id, added_members)
    }

    fn write(&self, id: NodeId, added_members: &str) -> Result<Object, Fault> {
        let mut json = String::with_capacity(self.tree.bytes(id) + added_members.len());
        self.tree.write_json(id, &mut json);
        if !added_members.is_empty() {
            json.insert_str(1, added_members);
        }
        let document =
            Document::parse(json).map_err(|error| Fault::new(self.start(id), error.to_string()))?;
        Ok(Object::written(document, self.part.clone(), id))
    }

    /// kubectl reads these itself, and sends nothing if one has the wrong type.
    fn check_metadata(&self, metadata: NodeId) -> Result<(), Fault> {
        let tree = self.tree;
        let is_excused = |id| self.types == MetadataTypes::Unchecked || tree.scalar(id) == "null";
        let must = |id, holds: bool, field: &str, be: &str| match holds || is_excused(id) {
            true => Ok(()),
            false => Err(Fault::new(self.start(id), format!("{field} must be {be}"))),
        };
        let must_be_string = |id, field| must(id, tree.string(id).is_some(), field, "a string; quote it");
        must(metadata, tree.members(metadata).is_some(), "metadata", "a map")?;
        for field in ["name", "generateName", "namespace"] {
            let Some(id) = tree.get(metadata, field) else { continue };
            must_be_string(id, field)?;
            if tree.scalar(id).contains("{{") {
                return Err(Fault { at: self.start(id), cause: Cause::Template });
            }
        }
        for (field, value) in [("labels", "a label"), ("annotations", "an annotation")] {
            let Some(id) = tree.get(metadata, field) else { continue };
            must(id, tree.members(id).is_some(), field, "a map")?;
            tree.members(id)
                .unwrap_or_default()
                .iter()
                .try_for_each(|entry| must_be_string(entry.value, value))?;
        }
        Ok(())
    }

    fn other(&self, keeps_content: bool) -> Result<Content, Fault> {
        let first_item = self.tree.items(Tree::ROOT).and_then(<[_]>::first);
        let mistake = if first_item.is_some_and(|item| self.type_of(item.value).is_some()) {
            let message =
                "kubectl does not read a bare list of objects; put them under the `items` of a List";
            Some(Fault::new(self.start(Tree::ROOT), message))
        } else {
            self.resembles_object(Tree::ROOT).then(|| self.untyped(Tree::ROOT))
        };
        let warnings = match mistake {
            Some(mistake) if self.part.source.is_named => return Err(mistake),
            mistake => Vec::from_iter(mistake),
        };
        let content = keeps_content.then(|| self.write(Tree::ROOT, "").ok()).flatten();
        let other = Other { source: self.part.source.clone(), content };
        Ok(Content { other: Some((self.start(Tree::ROOT), other)), warnings, ..Content::default() })
    }

    fn type_of(&self, id: NodeId) -> Option<(&str, &str)> {
        self.text(id, "apiVersion").zip(self.text(id, "kind"))
    }

    /// A Chart.yaml has an `apiVersion` too, but nothing else of an object.
    fn resembles_object(&self, id: NodeId) -> bool {
        self.has_any(id, &["apiVersion", "kind"]) && self.has_any(id, &["metadata", "spec"])
    }

    fn untyped(&self, id: NodeId) -> Fault {
        let missing = if self.text(id, "kind").is_some() { "apiVersion" } else { "kind" };
        Fault::new(self.start(id), format!("this object has no {missing}"))
    }

    fn items(&self, id: NodeId) -> Option<NodeId> {
        let is_list =
            |items: &NodeId| self.tree.items(*items).is_some() || self.tree.scalar(*items) == "null";
        self.tree.get(id, "items").filter(is_list)
    }

    fn text(&self, id: NodeId, name: &str) -> Option<&str> {
        self.tree.string(self.tree.get(id, name)?).filter(|text| !text.is_empty())
    }

    fn has_any(&self, id: NodeId, names: &[&str]) -> bool {
        names.iter().any(|name| self.tree.get(id, name).is_some())
    }

    fn start(&self, id: NodeId) -> usize {
        self.tree.node(id).written().start
    }
}
