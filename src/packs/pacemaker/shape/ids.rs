//! The one namespace of resources and constraints, and the references into it.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use super::faults::{Faults, is_name};
use crate::engine::reader::{Field, List};
use crate::engine::rules;
use crate::field::Reason;
use crate::field::names::did_you_mean;
use crate::field::text::Quoted;
use crate::packs::pacemaker::model::{Sets, Spec, Text};

/// Looking for a near miss goes through every id, so only the first few short names get one.
const MAX_SUGGESTIONS: usize = 10;
const MAX_MISSPELLED_BYTES: usize = 64;

rules! {
    ID_FORMAT = "pacemaker/id-format" {
        summary: "an id consists of letters, digits, _, . and -, and starts with a letter or _",
        why: "It becomes an XML id in the CIB, and a colon would be taken for the number of a clone instance.",
        failing: "spec: {resources: [{id: 1st-web, agent: 'systemd:nginx'}]}",
        passing: "spec: {resources: [{id: web-1, agent: 'systemd:nginx'}]}",
    }
    ID_DUPLICATE = "pacemaker/id-duplicate" {
        summary: "no two resources, clones, members or constraints share an id",
        why: "The CIB has one namespace for them all, and Pacemaker refuses a repeat.",
        failing: "spec: {constraints: {orders: [{id: web, first: db, then: web}]}}",
        passing: "spec: {constraints: {orders: [{id: db-then-web, first: db, then: web}]}}",
    }
    REFERENCE_NOT_FOUND = "pacemaker/reference-not-found" {
        summary: "a constraint names resources that exist",
        why: "Pacemaker would drop the constraint, with only a line in its log. Ids are case-sensitive.",
        failing: "spec: {constraints: {orders: [{id: db-then-web, first: DB, then: web}]}}",
        passing: "spec: {constraints: {orders: [{id: db-then-web, first: db, then: web}]}}",
    }
    REFERENCE_INSIDE_CLONE = "pacemaker/reference-inside-clone" {
        summary: "a constraint names a clone by its clone.id",
        why: "The id of the cloned resource, or of one of its members, would stand for a single instance.",
        failing: "spec: {resources: [{id: ping, agent: 'ocf:pacemaker:ping', clone: {id: pings}}],
            constraints: {locations: [{id: not-here, resource: ping, node: node1, score: -INFINITY}]}}",
        passing: "spec: {resources: [{id: ping, agent: 'ocf:pacemaker:ping', clone: {id: pings}}],
            constraints: {locations: [{id: not-here, resource: pings, node: node1, score: -INFINITY}]}}",
    }
}

/// What an id belongs to.
#[derive(Clone, Copy)]
enum Holder<'a> {
    Resource,
    /// A part of the clone with this id.
    InClone(&'a str),
    Other,
}

struct Namespace<'a, 'f, 'r> {
    holders: HashMap<&'a str, (Holder<'a>, &'a Text<'a>)>,
    /// Whether every resource's id could be read. If not, any reference may be to the one that could not.
    is_complete: bool,
    suggestions_left: usize,
    faults: &'f mut Faults<'r>,
}

pub(super) fn check<'a>(spec: &Spec<'a>, left_out: &'a [Text<'a>], faults: &mut Faults<'_>) {
    let mut ids =
        Namespace { holders: HashMap::new(), is_complete: true, suggestions_left: MAX_SUGGESTIONS, faults };
    for item in ids.readable_items(&spec.resources) {
        let clone = item.clone.get();
        ids.is_complete &= !item.clone.is_unreadable();
        let holder =
            clone.map_or(Holder::Resource, |clone| Holder::InClone(clone.id.get().unwrap_or_default()));
        ids.declare(&item.id, holder);
        clone.inspect(|clone| ids.declare(&clone.id, Holder::Resource));
        for member in ids.readable_items(&item.members) {
            ids.declare(&member.id, holder);
        }
    }

    for location in spec.constraints.locations.values() {
        ids.declare_constraint(&location.id, &[&location.resource], &location.sets);
    }
    for colocation in spec.constraints.colocations.values() {
        ids.declare_constraint(&colocation.id, &[&colocation.resource, &colocation.with], &colocation.sets);
    }
    for order in spec.constraints.orders.values() {
        ids.declare_constraint(&order.id, &[&order.first, &order.then], &order.sets);
    }
    left_out.iter().for_each(|id| ids.declare(id, Holder::Other));
}

impl<'a> Namespace<'a, '_, '_> {
    fn readable_items<T: Copy>(&mut self, list: &List<'a, T>) -> impl Iterator<Item = T> + use<'a, T> {
        self.is_complete &= !list.is_unreadable() && list.items().iter().all(Field::is_present);
        list.values()
    }

    fn declare(&mut self, field: &'a Text<'a>, holder: Holder<'a>) {
        self.is_complete &= !field.is_unreadable() || matches!(holder, Holder::Other);
        let Some(id) = self.faults.required(field) else { return };
        if !is_name(id, |first| first.is_ascii_alphabetic() || first == '_') {
            let detail = "must consist of letters, digits, '_', '.' and '-', and start with a letter or '_'";
            self.faults.add(&ID_FORMAT, Reason::Invalid, field, detail);
        }
        match self.holders.entry(id) {
            Entry::Vacant(entry) => _ = entry.insert((holder, field)),
            Entry::Occupied(entry) => {
                let detail = format!("also at {}", entry.get().1.place.path());
                self.faults.add(&ID_DUPLICATE, Reason::Duplicate, field, detail);
            }
        }
    }

    fn declare_constraint(&mut self, id: &'a Text<'a>, ends: &[&Text<'a>], sets: &Sets<'a>) {
        self.declare(id, Holder::Other);
        let constraint = Quoted(id.get().unwrap_or_default());
        let ends = if sets.is_absent() { ends } else { &[] };
        for field in ends.iter().copied().chain(sets.values().flat_map(|set| set.resources.items())) {
            let Some(name) = self.faults.required(field) else { continue };
            match self.holders.get(name).map(|&(holder, _)| holder) {
                Some(Holder::InClone(clone)) => {
                    let detail = format!("is inside a clone, so {constraint} must name {}", Quoted(clone));
                    self.faults.add(&REFERENCE_INSIDE_CLONE, Reason::Invalid, field, detail);
                }
                None | Some(Holder::Other) if self.is_complete => {
                    let hint = self.suggestion(name);
                    let detail =
                        format!("constraint {constraint} must name a resource, member or clone{hint}");
                    self.faults.add(&REFERENCE_NOT_FOUND, Reason::NotFound, field, detail);
                }
                _ => {}
            }
        }
    }

    fn suggestion(&mut self, name: &str) -> String {
        if self.suggestions_left == 0 || name.len() > MAX_MISSPELLED_BYTES {
            return String::new();
        }
        self.suggestions_left -= 1;
        let resources = self.holders.iter().filter(|(_, (holder, _))| matches!(holder, Holder::Resource));
        did_you_mean(name, resources.map(|(&id, _)| id))
    }
}
