//! The nodes in name order, and what their attributes select.

use std::collections::HashMap;
use std::rc::Rc;

use crate::engine::reader::List;
use crate::packs::pacemaker::model::{Expression, NODE_NAME, Node, NodeRule, text};
use crate::packs::pacemaker::scheduler::{NodeSet, Partition};

pub struct Nodes<'a> {
    /// Each with its place in the list as it is written.
    pub sorted: Vec<(usize, &'a Node<'a>)>,
    /// By node attribute.
    partitions: HashMap<&'a str, Rc<Partition<'a>>>,
}

impl<'a> Nodes<'a> {
    pub fn new(nodes: &List<'a, &'a Node<'a>>) -> Self {
        let mut sorted: Vec<_> = nodes.values().enumerate().collect();
        sorted.sort_by_key(|(_, node)| text(&node.name));
        Self { sorted, partitions: HashMap::new() }
    }

    pub fn active(&self) -> NodeSet {
        NodeSet::from_flags(self.sorted.iter().map(|(_, node)| node.standby.get() != Some(true)))
    }

    /// The value of an attribute on each node.
    fn values_of(&self, attribute: &'a str) -> impl Iterator<Item = Option<&'a str>> {
        let value = move |(_, node): &(usize, &'a Node<'a>)| match attribute {
            NODE_NAME => node.name.get(),
            _ => node.attributes.entry(attribute).get(),
        };
        self.sorted.iter().map(value)
    }

    /// The nodes on which an attribute has this value in any case, or is missing as it is.
    fn nodes_with(&self, attribute: &'a str, wanted: Option<&str>) -> NodeSet {
        NodeSet::from_flags(self.values_of(attribute).map(|value| match (value, wanted) {
            (Some(value), Some(wanted)) => value.eq_ignore_ascii_case(wanted),
            _ => value == wanted,
        }))
    }

    pub fn selected_by(&self, rule: &NodeRule<'a>) -> NodeSet {
        let all = (0..self.sorted.len()).collect();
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

    pub fn partition(&mut self, attribute: &'a str) -> Rc<Partition<'a>> {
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
}
