//! From a spec that has passed stage 1 to the scheduler's configuration: defaults applied, and names looked up.

use std::collections::HashMap;
use std::rc::Rc;

use super::model::{
    self, Expression, Integer, Item, Member, NODE_NAME, NodeRule, STRATEGIES, ScoreLiteral, Spec, Text,
};
use super::scheduler::{
    Amounts, Colocation, Configuration, Location, Measure, Node, NodeSet, Order, Partition, Primitive,
    ResourceId, Score, Strategy, Tree, Variant, Written,
};
use super::shape::INSTANCES;
use crate::engine::reader::{Field, List, Map};

pub fn configuration<'a>(spec: &Spec<'a>) -> Configuration<'a> {
    let strategy = spec.options.placement_strategy.get();
    let mut resolver = Resolver {
        configuration: Configuration {
            is_symmetric: spec.options.symmetric_cluster.get().unwrap_or(true),
            strategy: STRATEGIES
                .iter()
                .find(|it| Some(it.0) == strategy)
                .map_or(Strategy::Default, |it| it.1),
            nodes: Vec::new(),
            active: NodeSet::EMPTY,
            measures: Vec::new(),
            tree: Tree::default(),
            locations: Vec::new(),
            colocations: Vec::new(),
            orders: Vec::new(),
        },
        measures: HashMap::new(),
        nodes: Vec::new(),
        partitions: HashMap::new(),
        resources: HashMap::new(),
    };
    resolver.add_nodes(&spec.nodes);
    for field in spec.resources.items() {
        field.get().inspect(|item| resolver.add_item(field, item));
    }
    let constraints = &spec.constraints;
    Configuration {
        locations: written(&constraints.locations, |it| Some((it.id, resolver.location(it)?))),
        colocations: written(&constraints.colocations, |it| Some((it.id, resolver.colocation(it)?))),
        orders: written(&constraints.orders, |it| Some((it.id, resolver.order(it)?))),
        ..resolver.configuration
    }
}

fn written<'a, M: Copy, T>(
    list: &List<'a, M>,
    mut resolve: impl FnMut(M) -> Option<(Text<'a>, T)>,
) -> Vec<Written<'a, T>> {
    let constraint = |field: &Field<'a, M>| {
        let (id, terms) = resolve(field.get()?)?;
        Some(Written { id: text(&id), place: field.place, terms })
    };
    list.items().iter().filter_map(constraint).collect()
}

fn text<'a>(field: &Text<'a>) -> &'a str {
    field.get().unwrap_or_default()
}

fn score(field: &Field<'_, ScoreLiteral<'_>>) -> Option<Score> {
    field.get()?.score()
}

/// The settings that a member takes from its group.
#[derive(Clone, Copy, Default)]
struct Inherited {
    priority: Score,
    is_disabled: bool,
    stickiness: Score,
}

impl Inherited {
    fn overridden_by(self, resource: &Member<'_>) -> Self {
        Self {
            priority: resource.priority.get().map_or(self.priority, |Integer(points)| Score::clamped(points)),
            is_disabled: resource.target_role.get().map_or(self.is_disabled, |role| role == "Stopped"),
            stickiness: score(&resource.stickiness).unwrap_or(self.stickiness),
        }
    }
}

struct Resolver<'a> {
    configuration: Configuration<'a>,
    measures: HashMap<&'a str, Measure>,
    /// In name order.
    nodes: Vec<&'a model::Node<'a>>,
    /// By node attribute.
    partitions: HashMap<&'a str, Rc<Partition<'a>>>,
    /// Those that a constraint may name.
    resources: HashMap<&'a str, ResourceId>,
}

impl<'a> Resolver<'a> {
    fn add_nodes(&mut self, nodes: &List<'a, &'a model::Node<'a>>) {
        let mut nodes: Vec<_> = nodes.values().enumerate().collect();
        nodes.sort_by_key(|(_, node)| text(&node.name));
        for (id, (position, node)) in nodes.into_iter().enumerate() {
            let capacity = self.amounts(&node.utilization);
            self.configuration.nodes.push(Node { name: text(&node.name), position, capacity });
            self.nodes.push(node);
            if node.standby.get() != Some(true) {
                self.configuration.active |= NodeSet::only(id);
            }
        }
    }

    /// The value of an attribute on each node.
    fn values_of(&self, attribute: &'a str) -> impl Iterator<Item = Option<&'a str>> {
        let value = move |node: &&'a model::Node<'a>| match attribute {
            NODE_NAME => node.name.get(),
            _ => node.attributes.entry(attribute).get(),
        };
        self.nodes.iter().map(value)
    }

    /// The nodes on which an attribute has this value in any case, or is missing as it is.
    fn nodes_with(&self, attribute: &'a str, wanted: Option<&str>) -> NodeSet {
        NodeSet::from_flags(self.values_of(attribute).map(|value| match (value, wanted) {
            (Some(value), Some(wanted)) => value.eq_ignore_ascii_case(wanted),
            _ => value == wanted,
        }))
    }

    fn amounts(&mut self, utilization: &Map<'a, Integer>) -> Amounts {
        let names = &mut self.configuration.measures;
        let mut measure = |name| {
            *self.measures.entry(name).or_insert_with(|| {
                names.push(name);
                names.len() - 1
            })
        };
        let amount = |entry: &Field<'a, Integer>| {
            Some((measure(entry.place.key()), u32::try_from(entry.get()?.0).ok()?.into()))
        };
        utilization.entries().iter().filter_map(amount).collect()
    }

    fn add_item(&mut self, field: &Field<'a, &'a Item<'a>>, item: &Item<'a>) {
        let settings = Inherited::default().overridden_by(&item.common());
        let clone = item.clone.get().map(|clone| {
            let max = clone.max.get().map_or(self.configuration.nodes.len() as i64, |Integer(max)| max);
            let variant = Variant::Clone {
                max: max.clamp(*INSTANCES.start(), *INSTANCES.end()) as usize,
                interleave: clone.interleave.get().unwrap_or(false),
                promotable: clone.promotable.get().unwrap_or(false),
            };
            self.add(None, &clone.id, &item.clone, settings, variant)
        });

        if !item.is_group() {
            let variant = self.primitive(&item.common(), settings);
            self.add(clone, &item.id, field, settings, variant);
            return;
        }
        let [ordered, colocated] = [item.ordered, item.colocated].map(|option| option.get().unwrap_or(true));
        let group = self.add(clone, &item.id, field, settings, Variant::Group { ordered, colocated });
        for (field, member) in item.members.items().iter().filter_map(|field| Some((field, field.get()?))) {
            let settings = settings.overridden_by(member);
            let variant = self.primitive(member, settings);
            self.add(Some(group), &member.id, field, settings, variant);
        }
    }

    fn primitive(&mut self, primitive: &Member<'a>, settings: Inherited) -> Variant {
        Variant::Primitive(Primitive {
            is_disabled: settings.is_disabled,
            stickiness: settings.stickiness,
            running_on: primitive.running_on.get().and_then(|name| self.configuration.node_named(name)),
            demand: Rc::new(self.amounts(&primitive.utilization)),
        })
    }

    fn add<T>(
        &mut self,
        parent: Option<ResourceId>,
        id: &Text<'a>,
        at: &Field<'a, T>,
        settings: Inherited,
        variant: Variant,
    ) -> ResourceId {
        let tree = &mut self.configuration.tree;
        let added = tree.add(parent, text(id), at.place, settings.priority, variant);
        if tree[added].instance.is_none() {
            self.resources.insert(text(id), added);
        }
        added
    }

    fn resource(&self, reference: &Text<'a>) -> Option<ResourceId> {
        self.resources.get(reference.get()?).copied()
    }

    fn location(&self, location: &model::Location<'a>) -> Option<Location> {
        let nodes = match location.rule.get() {
            Some(rule) => self.selected_by(rule),
            None => self.configuration.node_named(text(&location.node)).into_iter().collect(),
        };
        Some(Location { resource: self.resource(&location.resource)?, nodes, score: score(&location.score)? })
    }

    fn selected_by(&self, rule: &NodeRule<'a>) -> NodeSet {
        let all = self.configuration.all_nodes();
        let selections = rule.expressions.values().map(|expression| self.satisfying(expression, all));
        match rule.quantifier.get() {
            Some("Any") => selections.fold(NodeSet::EMPTY, |union, nodes| union | nodes),
            _ => selections.fold(all, |intersection, nodes| intersection & nodes),
        }
    }

    fn satisfying(&self, expression: &Expression<'a>, all: NodeSet) -> NodeSet {
        let (attribute, value) = (text(&expression.attribute), Some(text(&expression.value)));
        match text(&expression.operator) {
            "Eq" => self.nodes_with(attribute, value),
            "Ne" => all - self.nodes_with(attribute, value),
            "Defined" => all - self.nodes_with(attribute, None),
            _ => self.nodes_with(attribute, None),
        }
    }

    fn colocation(&mut self, colocation: &model::Colocation<'a>) -> Option<Colocation<'a>> {
        Some(Colocation {
            dependent: self.resource(&colocation.resource)?,
            primary: self.resource(&colocation.with)?,
            score: score(&colocation.score)?,
            partition: self.partition(colocation.node_attribute.non_empty().unwrap_or(NODE_NAME)),
        })
    }

    fn partition(&mut self, attribute: &'a str) -> Rc<Partition<'a>> {
        if let Some(known) = self.partitions.get(attribute) {
            return known.clone();
        }
        let mut classes: Vec<NodeSet> = Vec::new();
        for (node, value) in self.values_of(attribute).enumerate() {
            if !classes.iter().any(|class| class.contains(node)) {
                classes.push(self.nodes_with(attribute, value));
            }
        }
        let partition = Partition { attribute: (attribute != NODE_NAME).then_some(attribute), classes };
        self.partitions.entry(attribute).or_insert(Rc::new(partition)).clone()
    }

    fn order(&self, order: &model::Order<'a>) -> Option<Order> {
        Some(Order {
            first: self.resource(&order.first)?,
            then: self.resource(&order.then)?,
            is_mandatory: order.kind.get() != Some("Optional"),
            is_symmetrical: order.symmetrical.get().unwrap_or(true),
        })
    }
}
