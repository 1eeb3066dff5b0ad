//! Primitives, groups and clones, with the capacities and promotion scores that the nodes have for them.

use std::collections::HashMap;
use std::rc::Rc;

use super::nodes::Nodes;
use crate::engine::reader::{Field, List, Map, Place};
use crate::packs::pacemaker::model::{Cloning, Integer, Item, Member, Text, promotion_score_of, score, text};
use crate::packs::pacemaker::scheduler::{
    Amounts, CloneOptions, Configuration, MAX_NODES, Measure, Node, NodeId, Primitive, ResourceId, Role,
    Score, ScoreKey, Variant,
};

/// The settings that a member takes from its group.
#[derive(Clone, Copy, Default)]
struct Inherited {
    priority: Score,
    target_role: Role,
    stickiness: Score,
}

impl Inherited {
    fn overridden_by(self, resource: &Member<'_>) -> Self {
        Self {
            priority: resource.priority.get().map_or(self.priority, |Integer(points)| Score::clamped(points)),
            target_role: match resource.target_role.get() {
                None => self.target_role,
                Some("Stopped") => Role::Stopped,
                Some("Unpromoted") => Role::Unpromoted,
                // `Promoted` allows a promotion, as `Started` does, and forces none.
                Some(_) => Role::Started,
            },
            stickiness: score(&resource.stickiness).unwrap_or(self.stickiness),
        }
    }
}

/// Only agents that take parameters can tell one instance from another.
const CLASSES_WITH_UNIQUE_INSTANCES: [&str; 2] = ["ocf:", "stonith:"];

struct PromotionScore {
    instance: Option<usize>,
    node: NodeId,
    score: Score,
}

pub struct Resources<'a, 'c> {
    configuration: &'c mut Configuration<'a>,
    measures: HashMap<&'a str, Measure>,
    /// By primitive.
    scores: HashMap<&'a str, Vec<PromotionScore>>,
    nameable: HashMap<&'a str, ResourceId>,
}

impl<'a, 'c> Resources<'a, 'c> {
    /// Fills in the nodes and the tree, and returns the resources that a constraint may name.
    pub fn add_all(
        configuration: &'c mut Configuration<'a>,
        nodes: &Nodes<'a>,
        items: &List<'a, &'a Item<'a>>,
    ) -> HashMap<&'a str, ResourceId> {
        let mut resources = Self {
            configuration,
            measures: HashMap::new(),
            scores: HashMap::new(),
            nameable: HashMap::new(),
        };
        for (id, &(position, node)) in nodes.sorted.iter().enumerate() {
            let capacity = resources.amounts(&node.utilization);
            resources.configuration.nodes.push(Node { name: text(&node.name), position, capacity });
            for attribute in node.attributes.entries() {
                let score = attribute.get().and_then(Score::parse);
                if let (Some((primitive, instance)), Some(score)) =
                    (promotion_score_of(attribute.place.key()), score)
                {
                    resources.scores.entry(primitive).or_default().push(PromotionScore {
                        instance,
                        node: id,
                        score,
                    });
                }
            }
        }
        items.placed().for_each(|(place, item)| resources.add_item(*place, item));
        resources.nameable
    }

    fn amounts(&mut self, utilization: &Map<'a, Integer>) -> Amounts {
        let amount = |entry: &Field<'a, Integer>| {
            Some((self.measure(entry.place.key()), u32::try_from(entry.get()?.0).ok()?.into()))
        };
        utilization.entries().iter().filter_map(amount).collect()
    }

    fn measure(&mut self, name: &'a str) -> Measure {
        let names = &mut self.configuration.measures;
        *self.measures.entry(name).or_insert_with(|| {
            names.push(name);
            names.len() - 1
        })
    }

    fn add_item(&mut self, place: Place<'a>, item: &Item<'a>) {
        let settings = Inherited::default().overridden_by(&item.common());
        let clone = item.clone.get().map(|clone| {
            let options = clone_options(item, clone, self.configuration.nodes.len());
            self.add(None, &clone.id, item.clone.place, settings, Variant::Clone(options))
        });
        if !item.is_group() {
            return self.add_primitive(clone, place, &item.common(), settings, item.is_promotable());
        }
        let [ordered, colocated] = [item.ordered, item.colocated].map(|option| option.get().unwrap_or(true));
        let group = self.add(clone, &item.id, place, settings, Variant::Group { ordered, colocated });
        for (place, member) in item.members.placed() {
            self.add_primitive(
                Some(group),
                *place,
                member,
                settings.overridden_by(member),
                item.is_promotable(),
            );
        }
    }

    fn add_primitive(
        &mut self,
        parent: Option<ResourceId>,
        place: Place<'a>,
        member: &Member<'a>,
        settings: Inherited,
        is_promotable: bool,
    ) {
        let scores = self.scores.remove(text(&member.id)).unwrap_or_default();
        let is_ignored = settings.target_role == Role::Unpromoted && !is_promotable;
        let variant = Variant::Primitive(Primitive {
            target_role: if is_ignored { Role::Started } else { settings.target_role },
            stickiness: settings.stickiness,
            running_on: member.running_on.get().and_then(|name| self.configuration.node_named(name)),
            demand: Rc::new(self.amounts(&member.utilization)),
            has_assumed_score: is_promotable && scores.is_empty(),
        });
        let primitive = self.add(parent, &member.id, place, settings, variant);
        for PromotionScore { instance, node, score } in scores {
            self.configuration.promotion_scores.insert(ScoreKey { primitive, instance, node }, score);
        }
    }

    fn add(
        &mut self,
        parent: Option<ResourceId>,
        id: &Text<'a>,
        place: Place<'a>,
        settings: Inherited,
        variant: Variant,
    ) -> ResourceId {
        let tree = &mut self.configuration.tree;
        let added = tree.add(parent, text(id), place, settings.priority, variant);
        if tree[added].instance.is_none() {
            self.nameable.insert(text(id), added);
        }
        added
    }
}

fn clone_options(item: &Item<'_>, clone: &Cloning<'_>, nodes: usize) -> CloneOptions {
    let count =
        |field: &Field<'_, Integer>| field.get().map(|Integer(count)| usize::try_from(count).unwrap_or(0));
    let is_set = |field: &Field<'_, bool>| field.get() == Some(true);
    let has_instances = |primitive: Member<'_>| {
        CLASSES_WITH_UNIQUE_INSTANCES.iter().any(|class| text(&primitive.agent).starts_with(class))
    };
    let is_made_anonymous = is_set(&clone.globally_unique) && !item.primitives().all(has_instances);
    let most = if is_made_anonymous { nodes } else { MAX_NODES };
    CloneOptions {
        max: count(&clone.max).unwrap_or(nodes).min(most).max(1),
        node_max: count(&clone.node_max).unwrap_or(1),
        is_unique: is_set(&clone.globally_unique) && !is_made_anonymous,
        is_ordered: is_set(&clone.ordered),
        is_interleaved: is_set(&clone.interleave),
        min: count(&clone.min),
        is_promotable: is_set(&clone.promotable),
        promoted_max: count(&clone.promoted_max).unwrap_or(1),
        promoted_node_max: count(&clone.promoted_node_max).unwrap_or(1),
    }
}
