//! Primitives, groups and clones.

use super::outside::Feature;
use super::traced::Traced;
use super::translator::Translator;
use super::values::{points, role};
use super::xml::{Element, Result, Setting, Settings, children, is_clone, required};
use crate::packs::pacemaker::shape::limits::{INSTANCES, MAX_MEMBERS, MAX_RESOURCES};

/// A resource's meta attributes, over those of its group, of its clone, and the cluster's defaults.
struct Meta<'m, 'x> {
    own: Settings<'x>,
    outer: Option<&'m Meta<'m, 'x>>,
    is_in_clone: bool,
}

impl<'x> Meta<'_, 'x> {
    fn get(&self, name: &str) -> Option<Setting<'x>> {
        self.own.get(name).copied().or_else(|| self.outer?.get(name))
    }
}

impl<'x> Translator<'x> {
    pub fn resources(&mut self, section: Element<'x>, defaults: Settings<'x>) -> Result<Traced> {
        let defaults = Meta { own: defaults, outer: None, is_in_clone: false };
        let mut items = Vec::new();
        // A template, or what uses one, is left out unread, and could still add a node.
        if let Some(remote) = section.descendants().find(|&element| is_remote(element)) {
            self.outside(Feature::Remote, remote);
        }
        for element in section.children().filter(Element::is_element) {
            if self.has_room(&items, MAX_RESOURCES, element) {
                items.extend(match element.tag_name().name() {
                    "clone" | "master" => self.cloned(element, &defaults)?,
                    _ => self.item(element, &defaults)?,
                });
            }
        }
        Ok(Traced::list(items, section))
    }

    /// A group or primitive, unless it cannot be mapped.
    fn item(&mut self, element: Element<'x>, outer: &Meta<'_, 'x>) -> Result<Option<Traced>> {
        match element.tag_name().name() {
            "primitive" => self.primitive(element, outer),
            "group" => self.group(element, outer),
            "bundle" => Ok(self.left_out(Feature::Bundle, element)),
            "template" => Ok(self.left_out(Feature::Template, element)),
            _ => Ok(self.left_out(Feature::Value, element)),
        }
    }

    fn primitive(&mut self, element: Element<'x>, outer: &Meta<'_, 'x>) -> Result<Option<Traced>> {
        if element.has_attribute("template") {
            return Ok(self.left_out(Feature::Template, element));
        }
        let (class, kind) = (required(element, "class")?, required(element, "type")?.text);
        let agent = match element.attribute("provider") {
            Some(provider) if class.is("ocf") => format!("ocf:{provider}:{kind}"),
            _ => format!("{}:{kind}", class.text),
        };
        let meta = self.meta(element, outer);
        if meta.get("remote-node").or(meta.get("container")).is_some() {
            self.outside(Feature::Remote, element);
        }
        let target_role = meta.get("target-role").filter(|role| !role.is("default"));
        let primitive = self
            .resource(element, &meta)?
            .with("agent", class.gives(agent))
            .with("targetRole", self.field(target_role, role))
            .with("stickiness", self.field(meta.get("resource-stickiness"), points))
            .with("utilization", self.utilization(element));
        Ok(Some(primitive))
    }

    fn group(&mut self, element: Element<'x>, outer: &Meta<'_, 'x>) -> Result<Option<Traced>> {
        let meta = self.meta(element, outer);
        let colocated = meta.get("collocated");
        if meta.is_in_clone && colocated.and_then(Setting::as_bool) == Some(false) {
            return Ok(self.left_out(Feature::CloneOption, element));
        }
        if children(element, "primitive").next().is_none() {
            return Ok(self.left_out(Feature::Value, element));
        }
        let mut members = Vec::new();
        for member in children(element, "primitive") {
            if self.has_room(&members, MAX_MEMBERS, element) {
                members.extend(self.primitive(member, &meta)?);
            }
        }
        if members.is_empty() {
            return Ok(None);
        }
        let group = self
            .resource(element, &meta)?
            .with("members", Traced::list(members, element))
            .with("ordered", self.field(meta.get("ordered"), Setting::as_bool))
            .with("colocated", self.field(colocated, Setting::as_bool));
        Ok(Some(group))
    }

    fn cloned(&mut self, element: Element<'x>, defaults: &Meta<'_, 'x>) -> Result<Option<Traced>> {
        let meta = self.meta(element, defaults);
        let instances = |max: Setting<'x>| max.as_integer().filter(|max| INSTANCES.contains(max));
        let node_max = |max: Setting<'x>| max.as_integer().filter(|&max| max > 0);
        let unmodelled = meta.get("clone-max").filter(|&max| instances(max).is_none());
        if let Some(max) = unmodelled.or(meta.get("clone-node-max").filter(|&max| node_max(max).is_none())) {
            return Ok(self.left_out(Feature::CloneOption, max.element));
        }

        let Some(inner) = children(element, "primitive").chain(children(element, "group")).next() else {
            return Ok(self.left_out(Feature::Value, element));
        };
        let Some(item) = self.item(inner, &meta)? else { return Ok(None) };
        let id = required(element, "id")?;
        self.mapped(id, true);
        let promotable = match element.has_tag_name("master") {
            true => Some(id.gives(true)),
            false => self.field(meta.get("promotable"), Setting::as_bool),
        };
        let clone = Traced::object(element)
            .with("id", id.verbatim())
            .with("max", self.field(meta.get("clone-max"), instances))
            .with("interleave", self.field(meta.get("interleave"), Setting::as_bool))
            .with("ordered", self.field(meta.get("ordered"), Setting::as_bool))
            .with("min", self.field(meta.get("clone-min"), Setting::as_integer))
            .with("globallyUnique", self.field(meta.get("globally-unique"), Setting::as_bool))
            .with("nodeMax", self.field(meta.get("clone-node-max"), node_max))
            .with("promotable", promotable)
            .with(
                "promotedMax",
                self.field(meta.get("promoted-max").or(meta.get("master-max")), Setting::as_integer),
            )
            .with(
                "promotedNodeMax",
                self.field(
                    meta.get("promoted-node-max").or(meta.get("master-node-max")),
                    Setting::as_integer,
                ),
            );
        Ok(Some(item.with("priority", self.field(meta.get("priority"), points)).with("clone", clone)))
    }

    fn meta<'m>(&mut self, element: Element<'x>, outer: &'m Meta<'m, 'x>) -> Meta<'m, 'x> {
        let own = self.settings(element, "meta_attributes");
        let meta = Meta { own, outer: Some(outer), is_in_clone: outer.is_in_clone || is_clone(element) };
        self.outside_if(meta.get("is-managed"), false, Feature::Unmanaged);
        self.outside_if(meta.get("maintenance"), true, Feature::Unmanaged);
        meta
    }

    /// What groups and primitives have in common.
    fn resource(&mut self, element: Element<'x>, meta: &Meta<'_, 'x>) -> Result<Traced> {
        let id = required(element, "id")?;
        self.mapped(id, !meta.is_in_clone);
        // The spec has one priority for a clone and its instances, and that is the clone's.
        let priority = match meta.get("priority") {
            _ if element.parent().is_some_and(is_clone) => None,
            None => Some(id.gives(0)),
            priority => self.field(priority, points),
        };
        Ok(Traced::object(element).with("id", id.verbatim()).with("priority", priority))
    }
}

/// Whether it is the connection to a remote node, or the setting that makes a resource a guest node.
fn is_remote(element: Element<'_>) -> bool {
    let has = |attribute, value| element.attribute(attribute) == Some(value);
    (has("provider", "pacemaker") && has("type", "remote")) || has("name", "remote-node")
}
