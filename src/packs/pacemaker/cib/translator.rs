//! What is known while a CIB is translated. The files beside this one each add a part of the CIB to it.

use std::collections::{BTreeMap, HashMap, HashSet};

use roxmltree::NodeId;

use super::outside::Feature;
use super::traced::Traced;
use super::xml::{Element, Setting};

pub const RESOURCE_TAGS: [&str; 6] = ["primitive", "group", "clone", "master", "bundle", "template"];
/// Elements whose `id` is that of another.
const REFERENCE_TAGS: [&str; 2] = ["resource_ref", "obj_ref"];

#[derive(Default)]
pub struct Translator<'x> {
    /// The first element of the configuration with each id, resources before any other.
    pub holders: HashMap<&'x str, Element<'x>>,
    /// The resources and constraints that are in the spec.
    pub mapped: HashSet<NodeId>,
    /// The ids that a constraint in the spec may name.
    pub nameable: HashSet<&'x str>,
    /// The node attributes whose values the configuration decides.
    pub node_attributes: HashSet<&'x str>,
    /// How many references the sets in the spec have in all.
    pub set_references: usize,
    /// The first use of each feature that is outside the model.
    pub outside: BTreeMap<Feature, Element<'x>>,
}

impl<'x> Translator<'x> {
    pub fn new(configuration: Element<'x>) -> Self {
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

    /// Notes that the element with this id is in the spec.
    pub fn mapped(&mut self, id: Setting<'x>, is_nameable: bool) {
        self.mapped.insert(id.element.id());
        self.nameable.extend(is_nameable.then_some(id.text));
    }

    pub fn outside(&mut self, feature: Feature, element: Element<'x>) {
        self.outside.entry(feature).or_insert(element);
    }

    /// Notes a feature that keeps something out of the spec, and returns `None`.
    pub fn left_out<T>(&mut self, feature: Feature, element: Element<'x>) -> Option<T> {
        self.outside(feature, element);
        None
    }

    /// Whether a list of the spec can take one more item.
    pub fn has_room(&mut self, list: &[Traced], max: usize, element: Element<'x>) -> bool {
        if list.len() >= max {
            self.outside(Feature::Value, element);
        }
        list.len() < max
    }
}
