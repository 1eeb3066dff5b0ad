//! Cluster options and nodes.

use std::collections::HashSet;

use super::outside::Feature;
use super::traced::{Traced, start_tag};
use super::translator::Translator;
use super::values::one_of;
use super::xml::{Element, Setting, Settings, children};
use crate::packs::pacemaker::model::{STRATEGIES, promotion_score_of};
use crate::packs::pacemaker::shape::limits::MAX_NODES;

impl<'x> Translator<'x> {
    pub fn options(
        &mut self,
        section: Element<'x>,
        settings: &Settings<'x>,
        resources: Element<'x>,
    ) -> Traced {
        let option = |name: &str| settings.get(name).copied();
        self.outside_if(option("maintenance-mode"), true, Feature::Unmanaged);
        self.outside_if(option("stop-all-resources"), true, Feature::StopAllResources);
        if let Some(strategy) = option("node-health-strategy").filter(|strategy| !strategy.is("none")) {
            self.outside(Feature::NodeHealth, strategy.element);
        }

        let strategies = one_of(STRATEGIES.map(|(name, _)| name));
        Traced::object(section)
            .with("symmetricCluster", self.field(option("symmetric-cluster"), Setting::as_bool))
            .with("placementStrategy", self.field(option("placement-strategy"), strategies))
            .with("stonithEnabled", self.missing_fence_device(section, settings, resources))
    }

    /// `stonithEnabled`, if it is certain that fencing is enabled and that nothing can fence. Otherwise the spec has
    /// no use for it, and might lack the device.
    fn missing_fence_device(
        &mut self,
        section: Element<'x>,
        settings: &Settings<'x>,
        resources: Element<'x>,
    ) -> Option<Traced> {
        let option = |name: &str| settings.get(name).copied();
        let is_device =
            |element: Element<'x>| Setting::of(element, "class").is_some_and(|class| class.is("stonith"));
        let enabled = option("stonith-enabled");
        if enabled.and_then(Setting::as_bool) == Some(false)
            || option("have-watchdog").and_then(Setting::as_bool) == Some(true)
            || resources.descendants().any(is_device)
        {
            return None;
        }
        // The cluster itself sets have-watchdog, once it finds SBD running.
        let expects_watchdog = option("stonith-watchdog-timeout")
            .is_some_and(|timeout| timeout.text.contains(|c| matches!(c, '1'..='9')));
        if expects_watchdog || self.outside.contains_key(&Feature::ConditionalAttributes) {
            return self.left_out(Feature::Fencing, enabled.map_or(section, |setting| setting.element));
        }
        Some(Traced::plain(true, enabled.map_or(start_tag(section), Setting::span)))
    }

    pub fn nodes(&mut self, section: Element<'x>) -> Traced {
        let (mut nodes, mut names) = (Vec::new(), HashSet::new());
        for node in children(section, "node") {
            let is_member = Setting::of(node, "type").is_none_or(|kind| kind.is("member"));
            match Setting::of(node, "uname") {
                Some(name) if is_member && names.insert(name.text.to_ascii_lowercase()) => {
                    if self.has_room(&nodes, MAX_NODES, node) {
                        nodes.push(self.node(node, name));
                    }
                }
                _ => self.outside(Feature::Node, node),
            }
        }
        if nodes.is_empty() {
            self.outside(Feature::Node, section);
        }
        Traced::list(nodes, section)
    }

    fn node(&mut self, node: Element<'x>, name: Setting<'x>) -> Traced {
        if node.has_attribute("score") {
            self.outside(Feature::Node, node);
        }
        let settings = self.settings(node, "instance_attributes");
        self.outside_if(settings.get("maintenance").copied(), true, Feature::Unmanaged);
        let mut attributes = Traced::object(node);
        for (&key, setting) in &settings {
            if promotion_score_of(key).is_some() && setting.as_score().is_none() {
                self.outside(Feature::Value, setting.element);
            }
            self.node_attributes.insert(key);
            attributes = attributes.with(key, setting.verbatim());
        }
        Traced::object(node)
            .with("name", name.verbatim())
            .with("standby", self.field(settings.get("standby").copied(), Setting::as_bool))
            .with("attributes", attributes)
            .with("utilization", self.utilization(node))
    }

    /// Forgets the attributes that the running cluster has values of its own for.
    pub fn note_transient_attributes(&mut self, status: Element<'x>) {
        let sets = children(status, "node_state").flat_map(|state| children(state, "transient_attributes"));
        for name in sets.flat_map(|set| set.descendants()).filter_map(|pair| pair.attribute("name")) {
            self.node_attributes.remove(name);
        }
    }
}
