//! CIB XML, as `pcs cluster cib` and `cibadmin --query` save it, translated to a spec in document order.

mod cluster;
mod constraints;
mod outside;
mod resources;
#[cfg(test)]
mod tests;
mod traced;
mod values;

use std::collections::{BTreeMap, HashMap, HashSet};

use roxmltree::{Error, NodeId, ParsingOptions};
use serde_json::json;

use self::outside::Feature;
pub use self::outside::RULES;
pub(super) use self::outside::check;
use self::traced::{Traced, start_tag};
use self::values::Setting;
use super::CIB;
use super::explain::name;
use crate::json::Document;
use crate::packs::{Translation, TranslationError};

/// Bounds the parser's memory. The status of a large cluster has some hundred thousand.
const MAX_XML_NODES: u32 = 4_000_000;

const RESOURCE_TAGS: [&str; 6] = ["primitive", "group", "clone", "master", "bundle", "template"];
/// Elements whose `id` is that of another.
const REFERENCE_TAGS: [&str; 2] = ["resource_ref", "obj_ref"];

type Element<'x> = roxmltree::Node<'x, 'x>;
type Result<T> = std::result::Result<T, TranslationError>;

/// Reads `text`, if it is a CIB or the configuration section of one.
pub fn translate(text: &str) -> Option<Result<Translation>> {
    let is_xml = text.trim_start_matches('\u{feff}').trim_start().starts_with('<');
    if !is_xml || !(text.contains("<cib") || text.contains("<crm_config")) {
        return None;
    }
    // Without a DTD there are no entities to expand or to fetch.
    let options =
        ParsingOptions { allow_dtd: false, nodes_limit: MAX_XML_NODES, ..ParsingOptions::default() };
    let document = match roxmltree::Document::parse_with_options(text, options) {
        Ok(document) => document,
        Err(error) => return Some(Err(malformed(text, &error))),
    };
    let root = document.root_element();
    let configuration = match root.tag_name().name() {
        "cib" => {
            children(root, "configuration").next().ok_or_else(|| fault(root, "<cib> has no <configuration>"))
        }
        "configuration" => Ok(root),
        _ => return None,
    };
    Some(
        configuration.and_then(|configuration| Translator::new(configuration).translate(root, configuration)),
    )
}

fn malformed(text: &str, error: &Error) -> TranslationError {
    let line_at = |offset: usize| Some(text[..offset].matches('\n').count() + 1);
    let (line, message) = match error {
        Error::DtdDetected => (
            text.find("<!DOCTYPE").and_then(line_at),
            "a CIB may not have a DOCTYPE, as entities are never expanded or fetched".to_owned(),
        ),
        Error::NodesLimitReached => (None, format!("a CIB may have at most {MAX_XML_NODES} XML nodes")),
        Error::UnclosedRootNode | Error::UnexpectedEndOfStream => {
            (line_at(text.trim_end().len()), "malformed XML: the file ends inside an element".to_owned())
        }
        _ => (Some(error.pos().row as usize), format!("malformed XML: {error}")),
    };
    TranslationError { line, message }
}

fn children<'x>(parent: Element<'x>, tag: &'static str) -> impl Iterator<Item = Element<'x>> {
    parent.children().filter(move |child| child.has_tag_name(tag))
}

/// An attribute without which Pacemaker's schema refuses the whole CIB.
fn required<'x>(element: Element<'x>, attribute: &str) -> Result<Setting<'x>> {
    Setting::of(element, attribute).filter(|setting| !setting.text.is_empty()).ok_or_else(|| {
        fault(element, format!("<{}> must have the attribute {attribute}", name(element.tag_name().name())))
    })
}

fn fault(element: Element<'_>, message: impl Into<String>) -> TranslationError {
    TranslationError { line: Some(line_of(element) as usize), message: message.into() }
}

fn line_of(element: Element<'_>) -> u32 {
    element.document().text_pos_at(element.range().start).row
}

#[derive(Default)]
struct Translator<'x> {
    /// The first element of the configuration with each id, resources before any other.
    holders: HashMap<&'x str, Element<'x>>,
    /// The resources and constraints that are in the spec.
    mapped: HashSet<NodeId>,
    /// The ids that a constraint in the spec may name.
    nameable: HashSet<&'x str>,
    /// The node attributes whose values the configuration decides.
    node_attributes: HashSet<&'x str>,
    /// The first use of each feature that is outside the model.
    outside: BTreeMap<Feature, Element<'x>>,
}

impl<'x> Translator<'x> {
    fn new(configuration: Element<'x>) -> Self {
        let has_tag = |element: &Element<'x>, tags: &[&str]| tags.contains(&element.tag_name().name());
        let resources = configuration.descendants().filter(|element| has_tag(element, &RESOURCE_TAGS));
        let all = configuration.descendants().filter(|element| !has_tag(element, &REFERENCE_TAGS));
        let mut holders = HashMap::new();
        for (element, id) in
            resources.chain(all).filter_map(|element| Some((element, element.attribute("id")?)))
        {
            holders.entry(id).or_insert(element);
        }
        Self { holders, ..Self::default() }
    }

    fn translate(mut self, root: Element<'x>, configuration: Element<'x>) -> Result<Translation> {
        let section = |tag| {
            let missing = || fault(configuration, format!("<configuration> has no <{tag}>"));
            children(configuration, tag).next().ok_or_else(missing)
        };
        let (options, nodes) = (section("crm_config")?, section("nodes")?);
        let (resources, constraints) = (section("resources")?, section("constraints")?);

        let settings = self.settings(options, "cluster_property_set");
        let defaults = children(configuration, "rsc_defaults").next();
        let defaults =
            defaults.map(|defaults| self.settings(defaults, "meta_attributes")).unwrap_or_default();
        let spec = Traced::object(configuration)
            .with("options", self.options(options, &settings, resources))
            .with("nodes", self.nodes(nodes))
            .with("resources", self.resources(resources, defaults)?);
        children(root, "status").for_each(|status| self.note_transient_attributes(status));
        let spec = spec.with("constraints", self.constraints(constraints)?);

        let remainder = Traced::object(root)
            .with("outside", self.feature_uses(root))
            .with("leftOutIds", Traced::list(self.repeated_ids_left_out(resources, constraints), root));
        let cluster = settings.get("cluster-name").map_or("cib", |name| name.text);
        let object = Traced::object(root)
            .with("apiVersion", Traced::plain(CIB.api_version(), start_tag(root)))
            .with("kind", Traced::plain(CIB.name, start_tag(root)))
            .with("metadata", Traced::plain(json!({"name": cluster}), start_tag(root)))
            .with("spec", spec)
            .with("cib", remainder);

        let unreadable =
            |error: &dyn std::error::Error| TranslationError { line: None, message: error.to_string() };
        let text = serde_json::to_string(&object).map_err(|error| unreadable(&error))?;
        let document = Document::parse(text).map_err(|error| unreadable(&error))?;
        Ok(Translation { object: document, locate: Box::new(move |path| Some(object.locate(path))) })
    }

    fn feature_uses(&self, root: Element<'x>) -> Traced {
        let used = |(feature, &element): (&Feature, &Element<'x>)| {
            let id =
                element.ancestors().find_map(|it| it.attribute("id")).unwrap_or(element.tag_name().name());
            Traced::plain(
                json!({"feature": feature.name(), "id": id, "line": line_of(element)}),
                start_tag(element),
            )
        };
        Traced::list(self.outside.iter().map(used).collect(), root)
    }

    /// The ids of resources and constraints that are not in the spec, and that are not unique among all of them.
    fn repeated_ids_left_out(&self, resources: Element<'x>, constraints: Element<'x>) -> Vec<Traced> {
        let resources = resources.descendants().filter(|it| RESOURCE_TAGS.contains(&it.tag_name().name()));
        let ids: Vec<_> =
            resources.chain(constraints.children()).filter_map(|it| Setting::of(it, "id")).collect();
        let mut counts = HashMap::<&str, usize>::new();
        ids.iter().for_each(|id| *counts.entry(id.text).or_default() += 1);
        let is_wanted = |id: &Setting<'x>| counts[id.text] > 1 && !self.mapped.contains(&id.element.id());
        ids.into_iter().filter(is_wanted).map(Setting::verbatim).collect()
    }

    /// Notes that the element with this id is in the spec.
    fn mapped(&mut self, id: Setting<'x>, is_nameable: bool) {
        self.mapped.insert(id.element.id());
        self.nameable.extend(is_nameable.then_some(id.text));
    }

    fn outside(&mut self, feature: Feature, element: Element<'x>) {
        self.outside.entry(feature).or_insert(element);
    }

    /// Notes a feature that keeps something out of the spec, and returns `None`.
    fn left_out<T>(&mut self, feature: Feature, element: Element<'x>) -> Option<T> {
        self.outside(feature, element);
        None
    }

    /// Whether a list of the spec can take one more item.
    fn has_room(&mut self, list: &[Traced], max: usize, element: Element<'x>) -> bool {
        if list.len() >= max {
            self.outside(Feature::Value, element);
        }
        list.len() < max
    }
}
