//! Orders, each taken apart into orders between two actions.

use super::constraints::{Constraints, Set, each_with_each, source};
use crate::engine::reader::Place;
use crate::packs::pacemaker::model::{self, ACTIONS, ORDER_KINDS, OrderKind, meaning};
use crate::packs::pacemaker::scheduler::{Bond, Limit, Order, Quorum, ResourceId, Step, Task, Written};

/// What the orders that stem from one constraint, or from one of its sets, have in common.
#[derive(Clone, Copy)]
struct Terms<'s, 'a> {
    source: &'s Written<'a, ()>,
    kind: OrderKind,
    is_symmetrical: bool,
    is_inverse: bool,
}

impl Terms<'_, '_> {
    /// The terms of the way back, if there is one.
    fn inverse(self) -> Option<Self> {
        (self.is_symmetrical && self.kind != OrderKind::Serialize)
            .then_some(Self { is_inverse: true, ..self })
    }

    /// Only an order about bringing something up keeps `then` from happening.
    fn bond(self, about: Task) -> Bond {
        match self.kind {
            OrderKind::Optional => Bond::Sequence,
            OrderKind::Serialize => Bond::Serial,
            OrderKind::Mandatory if self.is_inverse => Bond::Firm,
            OrderKind::Mandatory if !self.is_symmetrical => Bond::OneWay,
            OrderKind::Mandatory if about.goes_up() => Bond::Mandatory,
            OrderKind::Mandatory => Bond::Triggers,
        }
    }
}

impl<'a> Constraints<'a> {
    pub fn add_order(&mut self, place: Place<'a>, order: &model::Order<'a>) -> Result<(), Limit> {
        let terms = Terms {
            source: &source(&order.id, place, &order.sets),
            kind: meaning(&order.kind, &ORDER_KINDS).unwrap_or(OrderKind::Mandatory),
            is_symmetrical: order.symmetrical.get().unwrap_or(true),
            is_inverse: false,
        };
        if let (Some(first), Some(then)) = (self.resource(&order.first), self.resource(&order.then)) {
            let first =
                Step { resource: first, task: meaning(&order.first_action, &ACTIONS).unwrap_or_default() };
            let then =
                Step { resource: then, task: meaning(&order.then_action, &ACTIONS).unwrap_or(first.task) };
            let any = usize::from(order.require_all.get() == Some(false));
            let quorum = match self.configuration.tree[first.resource]
                .as_clone()
                .map(|clone| clone.min.unwrap_or(any))
            {
                None | Some(0) => Quorum::All,
                Some(instances) => Quorum::Instances(instances),
            };
            self.push(terms, [first, then], terms.bond(first.task), quorum)?;
            if let Some(inverse) = terms.inverse() {
                self.push(inverse, [then.inverse(), first.inverse()], inverse.bond(then.task), Quorum::All)?;
            }
        }

        let sets = self.sets(&order.sets);
        for (index, set) in sets.iter().enumerate() {
            let own = Terms { kind: meaning(&set.fields.kind, &ORDER_KINDS).unwrap_or(terms.kind), ..terms };
            let is_symmetrical = order
                .symmetrical
                .get()
                .unwrap_or(terms.kind != OrderKind::Serialize || own.kind != terms.kind);
            self.order_within(Terms { is_symmetrical, ..own }, set)?;
            if let Some(previous) = sets[..index].last() {
                self.order_between(terms, previous, set)?;
                if let Some(inverse) = terms.inverse() {
                    self.order_between(inverse, set, previous)?;
                }
            }
        }
        Ok(())
    }

    fn order_within(&mut self, terms: Terms<'_, 'a>, set: &Set<'a>) -> Result<(), Limit> {
        let (task, resources) = (task_of(set), &set.resources);
        let reach = match terms.kind {
            OrderKind::Serialize => resources.len(),
            _ => usize::from(set.fields.sequential.get() != Some(false)),
        };
        for (position, &first) in resources.iter().enumerate() {
            for &then in resources[position + 1..].iter().take(reach) {
                let [first, then] = [first, then].map(|resource| Step { resource, task });
                self.push(terms, [first, then], terms.bond(task), Quorum::All)?;
                if let Some(inverse) = terms.inverse() {
                    self.push(inverse, [then.inverse(), first.inverse()], inverse.bond(task), Quorum::All)?;
                }
            }
        }
        Ok(())
    }

    fn order_between(
        &mut self,
        terms: Terms<'_, 'a>,
        earlier: &Set<'a>,
        later: &Set<'a>,
    ) -> Result<(), Limit> {
        let [first_task, then_task] =
            [earlier, later].map(|set| if terms.is_inverse { task_of(set).inverse() } else { task_of(set) });
        let is_any = earlier.fields.require_all.get() == Some(false) && first_task.goes_up();
        let quorum = if is_any { Quorum::AnyOf(self.configuration.orders.len()) } else { Quorum::All };
        let (firsts, thens) = if is_any {
            (&*earlier.resources, &*later.resources)
        } else {
            (outer_end(earlier, !terms.is_inverse), outer_end(later, terms.is_inverse))
        };
        for [first, then] in each_with_each(firsts, thens) {
            let steps =
                [Step { resource: first, task: first_task }, Step { resource: then, task: then_task }];
            // Between sets, Pacemaker goes by the later action.
            self.push(terms, steps, terms.bond(then_task), quorum)?;
        }
        Ok(())
    }

    fn push(
        &mut self,
        terms: Terms<'_, 'a>,
        [first, then]: [Step; 2],
        bond: Bond,
        quorum: Quorum,
    ) -> Result<(), Limit> {
        // A quorum must be met whatever the kind of the order.
        let bond = if quorum == Quorum::All { bond } else { Bond::Needs };
        let order =
            self.written(terms.source, Order { first, then, bond, quorum, is_inverse: terms.is_inverse })?;
        self.configuration.orders.push(order);
        Ok(())
    }
}

fn task_of(set: &Set<'_>) -> Task {
    meaning(&set.fields.action, &ACTIONS).unwrap_or_default()
}

/// The resources of a set that another set is ordered with. One end stands for it only if `sequential` is spelled out.
fn outer_end<'s>(set: &'s Set<'_>, is_tail: bool) -> &'s [ResourceId] {
    match set.fields.sequential.get() {
        Some(true) if is_tail => set.tail(),
        Some(true) => set.head(),
        _ => &set.resources,
    }
}
