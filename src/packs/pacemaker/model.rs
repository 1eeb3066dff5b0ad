//! The fields of a `PacemakerCluster`, as they are written.

use super::scheduler::{Role, Score, Strategy, Task};
use crate::engine::reader::{Decode, Field, List, Map, Place, Reader, Section, model};
use crate::json::Value;

pub type Text<'a> = Field<'a, &'a str>;
pub type Sets<'a> = List<'a, &'a ResourceSet<'a>>;

/// The one built-in node attribute that the model knows: the node's name.
pub const NODE_NAME: &str = "#uname";

pub const STRATEGIES: [(&str, Strategy); 4] = [
    ("Default", Strategy::Default),
    ("Utilization", Strategy::Utilization),
    ("Minimal", Strategy::Minimal),
    ("Balanced", Strategy::Balanced),
];

pub const ROLES: [(&str, Role); 3] =
    [("Started", Role::Started), ("Promoted", Role::Promoted), ("Unpromoted", Role::Unpromoted)];

pub const ACTIONS: [(&str, Task); 4] =
    [("Start", Task::Start), ("Stop", Task::Stop), ("Promote", Task::Promote), ("Demote", Task::Demote)];

pub const ORDER_KINDS: [(&str, OrderKind); 3] = [
    ("Mandatory", OrderKind::Mandatory),
    ("Optional", OrderKind::Optional),
    ("Serialize", OrderKind::Serialize),
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OrderKind {
    Mandatory,
    Optional,
    Serialize,
}

pub fn text<'a>(field: &Text<'a>) -> &'a str {
    field.get().unwrap_or_default()
}

pub fn score(field: &Field<'_, ScoreLiteral<'_>>) -> Option<Score> {
    field.get()?.score()
}

/// What a field means, if it has one of these words.
pub fn meaning<T: Copy>(field: &Text<'_>, words: &[(&str, T)]) -> Option<T> {
    let text = field.get()?;
    words.iter().find(|(word, _)| *word == text).map(|&(_, meaning)| meaning)
}

/// The primitive, and the instance if there is one, whose promotion score a node attribute of this name is.
pub fn promotion_score_of(attribute: &str) -> Option<(&str, Option<usize>)> {
    let name = attribute.strip_prefix("master-")?;
    match name.rsplit_once(':') {
        Some((primitive, instance)) => Some((primitive, Some(instance.parse().ok()?))),
        None => Some((name, None)),
    }
}

model! {
    pub struct Spec<'a> {
        options: Section<'a, Options<'a>>,
        nodes: List<'a, &'a Node<'a>>,
        resources: List<'a, &'a Item<'a>>,
        constraints: Section<'a, Constraints<'a>>,
    }

    pub struct Options<'a> {
        symmetric_cluster: Field<'a, bool> = "symmetricCluster",
        placement_strategy: Text<'a> = "placementStrategy",
        stonith_enabled: Field<'a, bool> = "stonithEnabled",
    }

    pub struct Node<'a> {
        name: Text<'a>,
        standby: Field<'a, bool>,
        attributes: Map<'a, &'a str>,
        utilization: Map<'a, Integer>,
    }

    /// A group or a primitive, which may be cloned.
    pub struct Item<'a> {
        id: Text<'a>,
        priority: Field<'a, Integer>,
        target_role: Text<'a> = "targetRole",
        stickiness: Field<'a, ScoreLiteral<'a>>,
        agent: Text<'a>,
        utilization: Map<'a, Integer>,
        running_on: Text<'a> = "runningOn",
        members: List<'a, &'a Member<'a>>,
        ordered: Field<'a, bool>,
        colocated: Field<'a, bool>,
        clone: Field<'a, &'a Cloning<'a>>,
    }

    pub struct Member<'a> {
        id: Text<'a>,
        priority: Field<'a, Integer>,
        target_role: Text<'a> = "targetRole",
        stickiness: Field<'a, ScoreLiteral<'a>>,
        agent: Text<'a>,
        utilization: Map<'a, Integer>,
        running_on: Text<'a> = "runningOn",
    }

    pub struct Cloning<'a> {
        id: Text<'a>,
        max: Field<'a, Integer>,
        interleave: Field<'a, bool>,
        ordered: Field<'a, bool>,
        min: Field<'a, Integer>,
        globally_unique: Field<'a, bool> = "globallyUnique",
        node_max: Field<'a, Integer> = "nodeMax",
        promotable: Field<'a, bool>,
        promoted_max: Field<'a, Integer> = "promotedMax",
        promoted_node_max: Field<'a, Integer> = "promotedNodeMax",
    }

    pub struct Constraints<'a> {
        locations: List<'a, &'a Location<'a>>,
        colocations: List<'a, &'a Colocation<'a>>,
        orders: List<'a, &'a Order<'a>>,
    }

    pub struct Location<'a> {
        id: Text<'a>,
        resource: Text<'a>,
        score: Field<'a, ScoreLiteral<'a>>,
        node: Text<'a>,
        rule: Field<'a, &'a NodeRule<'a>>,
        role: Text<'a>,
        sets: Sets<'a> = "resourceSets",
    }

    pub struct NodeRule<'a> {
        quantifier: Text<'a> = "match",
        expressions: List<'a, &'a Expression<'a>>,
    }

    pub struct Expression<'a> {
        attribute: Text<'a>,
        operator: Text<'a>,
        value: Text<'a>,
    }

    pub struct Colocation<'a> {
        id: Text<'a>,
        resource: Text<'a>,
        with: Text<'a>,
        score: Field<'a, ScoreLiteral<'a>>,
        node_attribute: Text<'a> = "nodeAttribute",
        role: Text<'a>,
        with_role: Text<'a> = "withRole",
        sets: Sets<'a> = "resourceSets",
    }

    pub struct Order<'a> {
        id: Text<'a>,
        first: Text<'a>,
        then: Text<'a>,
        kind: Text<'a>,
        symmetrical: Field<'a, bool>,
        first_action: Text<'a> = "firstAction",
        then_action: Text<'a> = "thenAction",
        require_all: Field<'a, bool> = "requireAll",
        sets: Sets<'a> = "resourceSets",
    }

    pub struct ResourceSet<'a> {
        resources: List<'a, &'a str>,
        sequential: Field<'a, bool>,
        role: Text<'a>,
        score: Field<'a, ScoreLiteral<'a>>,
        ordering: Text<'a>,
        action: Text<'a>,
        kind: Text<'a>,
        require_all: Field<'a, bool> = "requireAll",
    }

    /// What the translation of a CIB could not put into the spec.
    pub struct Remainder<'a> {
        outside: List<'a, &'a FeatureUse<'a>>,
        // Only those that some other element has too.
        left_out_ids: List<'a, &'a str> = "leftOutIds",
    }

    pub struct FeatureUse<'a> {
        feature: Text<'a>,
        id: Text<'a>,
        line: Field<'a, u32>,
    }
}

impl Constraints<'_> {
    pub fn has_sets(&self) -> bool {
        self.locations.values().any(|location| location.sets.is_present())
            || self.colocations.values().any(|colocation| colocation.sets.is_present())
            || self.orders.values().any(|order| order.sets.is_present())
    }
}

impl<'a> Item<'a> {
    pub fn is_promotable(&self) -> bool {
        self.clone.get().is_some_and(|clone| clone.promotable.get() == Some(true))
    }

    /// The members of a group, or else the item itself.
    pub fn primitives(&self) -> impl Iterator<Item = Member<'a>> + use<'a> {
        self.members.values().copied().chain((!self.is_group()).then(|| self.common()))
    }

    pub fn is_group(&self) -> bool {
        !self.members.is_absent()
    }

    /// The fields that it shares with a member.
    pub fn common(&self) -> Member<'a> {
        let Self { id, priority, target_role, stickiness, agent, utilization, running_on, .. } = *self;
        Member { id, priority, target_role, stickiness, agent, utilization, running_on }
    }
}

/// A whole number of any size. One past 64 bits reads as the nearest that fits, to be clamped or refused.
#[derive(Clone, Copy)]
pub struct Integer(pub i64);

impl Integer {
    fn of(value: Value<'_>) -> Option<Self> {
        value.as_f64().filter(|number| number.trunc() == *number).map(|number| Self(number as i64))
    }
}

impl<'a> Decode<'a> for Integer {
    fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
        Self::of(value).or_else(|| reader.wrong_type(place, "an integer"))
    }
}

#[derive(Clone, Copy)]
pub enum ScoreLiteral<'a> {
    Points(Integer),
    Word(&'a str),
}

impl ScoreLiteral<'_> {
    pub fn score(self) -> Option<Score> {
        match self {
            Self::Points(Integer(points)) => Some(Score::clamped(points)),
            Self::Word(word) => Score::named(word),
        }
    }
}

impl<'a> Decode<'a> for ScoreLiteral<'a> {
    fn decode(value: Value<'a>, place: &Place<'a>, reader: &mut Reader<'a, '_>) -> Option<Self> {
        let literal = value.as_str().map(Self::Word).or_else(|| Integer::of(value).map(Self::Points));
        literal.or_else(|| reader.wrong_type(place, "INFINITY, -INFINITY or an integer"))
    }
}
