//! The object that a whole CIB is read as.

use std::collections::HashMap;

use serde_json::json;

use super::outside::Feature;
use super::traced::{Traced, start_tag};
use super::translator::{RESOURCE_TAGS, Translator};
use super::xml::{Element, Result, Setting, children, fault, line_of};
use crate::json::Document;
use crate::packs::pacemaker::kinds::CIB;
use crate::packs::{Translation, TranslationError};

impl<'x> Translator<'x> {
    pub fn translate(mut self, root: Element<'x>, configuration: Element<'x>) -> Result<Translation> {
        let section = |tag| {
            let missing = || fault(configuration, format!("<configuration> has no <{tag}>"));
            children(configuration, tag).next().ok_or_else(missing)
        };
        let (options, nodes) = (section("crm_config")?, section("nodes")?);
        let (resources, constraints) = (section("resources")?, section("constraints")?);

        let settings = self.settings(options, "cluster_property_set");
        let options = self.options(options, &settings, resources);
        let defaults = children(configuration, "rsc_defaults").next();
        let defaults =
            defaults.map(|defaults| self.settings(defaults, "meta_attributes")).unwrap_or_default();
        let spec = Traced::object(configuration)
            .with("options", options)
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
            let id = element
                .ancestors()
                .find_map(|ancestor| ancestor.attribute("id"))
                .unwrap_or(element.tag_name().name());
            Traced::plain(
                json!({"feature": feature.name(), "id": id, "line": line_of(element)}),
                start_tag(element),
            )
        };
        Traced::list(self.outside.iter().map(used).collect(), root)
    }

    /// The ids of resources and constraints that are not in the spec, and that are not unique among all of them.
    fn repeated_ids_left_out(&self, resources: Element<'x>, constraints: Element<'x>) -> Vec<Traced> {
        let resources =
            resources.descendants().filter(|element| RESOURCE_TAGS.contains(&element.tag_name().name()));
        let ids: Vec<_> = resources
            .chain(constraints.children())
            .filter_map(|element| Setting::of(element, "id"))
            .collect();
        let mut counts = HashMap::<&str, usize>::new();
        ids.iter().for_each(|id| *counts.entry(id.text).or_default() += 1);
        let is_wanted = |id: &Setting<'x>| counts[id.text] > 1 && !self.mapped.contains(&id.element.id());
        ids.into_iter().filter(is_wanted).map(Setting::verbatim).collect()
    }
}
