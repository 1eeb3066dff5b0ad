//! Offers, and the lists of them that calls accept or decline.

use std::collections::HashSet;
use std::sync::Arc;

use super::algebra::Sum;
use super::examples::{OFFER, STATE};
use super::items::{Allocation, Items};
use super::json::DIALECT;
use super::master::{self, Master};
use super::model::{Id, Messages, Offering};
use super::resources;
use crate::engine::reader::{Place, Scratch};
use crate::engine::{Class, Report, Rule, Unknown, rules};
use crate::json::{Document, Value};

/// A patch that accepts these offers.
macro_rules! accepting {
    ($($id:literal),*) => {
        concat!("spec: {type: ACCEPT, accept: {", list!("offer_ids" $(, concat!("{value: ", $id, "}"))*), "}}")
    };
}
#[cfg(test)]
pub(super) use accepting;

/// The usual state, and this second offer.
macro_rules! also {
    ($offer:expr) => {
        with!(framework!("role: eng"), agent!(), offer!(), $offer)
    };
}

rules! {
    ONE_OF = "mesos/offer-one-of" {
        summary: "a MesosOffer holds either an offer or an inverse offer",
        why: "Calls find it by the one id.",
        base: OFFER,
        failing: "spec: {offer: null}",
        passing: concat!(
            "spec: {offer: null, inverse_offer: ",
            "{id: {value: O1}, framework_id: {value: F1}, unavailability: {start: {nanoseconds: 0}}}}"
        ),
    }
    NONE = "mesos/offers-none" {
        summary: "a call that accepts offers names at least one",
        why: "The offers say which agent the call is about.",
        given: STATE,
        failing: accepting!(),
        passing: accepting!("O1"),
    }
    DUPLICATE = "mesos/offer-duplicate" {
        summary: "a call accepts each offer once",
        why: "Its resources would be counted twice.",
        given: STATE,
        failing: accepting!("O1", "O1"),
        passing: accepting!("O1"),
    }
    UNKNOWN = "mesos/offer-unknown" {
        summary: "each offer that a call accepts exists",
        why: "It may have been rescinded. An inverse offer does not count as an offer, nor the reverse.",
        given: STATE,
        failing: accepting!("O2"),
        passing: accepting!("O1"),
    }
    FRAMEWORK = "mesos/offer-framework" {
        summary: "a framework accepts only offers that were made to it",
        why: "The resources of any other are promised to another framework.",
        given: also!(offer!("offer-2": "O2" to "F2" on "S1")),
        failing: accepting!("O2"),
        passing: accepting!("O1"),
    }
    ROLE = "mesos/offer-role" {
        summary: "the offers of a call are for one role",
        why: "What is launched on them is accounted to that role. An offer that names none has its \
            framework's only role.",
        given: also!(offer!("offer-2": "O2" to "F1" on "S1", "allocation_info: {role: ads}")),
        failing: accepting!("O1", "O2"),
        passing: accepting!("O2"),
    }
    AGENT = "mesos/offer-agent" {
        summary: "the offers of a call are from one agent",
        why: "The operations of a call all take place on one agent.",
        given: also!(offer!("offer-2": "O2" to "F1" on "S2")),
        failing: accepting!("O1", "O2"),
        passing: accepting!("O1"),
    }
    AGENT_UNKNOWN = "mesos/offer-agent-unknown" {
        summary: "the agent of an accepted offer exists",
        why: "The master takes this for granted, and aborts otherwise.",
        given: also!(offer!("offer-2": "O2" to "F1" on "S2")),
        failing: accepting!("O2"),
        passing: accepting!("O1"),
    }
    DECLINE_UNKNOWN = "mesos/decline-unknown" {
        class: Class::Advice,
        summary: "each offer that a call declines exists",
        why: "The master passes over any other, and does not apply the filters for it.",
        given: STATE,
        failing: "spec: {type: DECLINE, decline: {offer_ids: [{value: O2}]}}",
        passing: "spec: {type: DECLINE, decline: {offer_ids: [{value: O1}]}}",
    }
}

pub fn check_object(spec: &Offering<'_>, master: &Master<'_>, report: &mut Report) {
    if spec.offer.is_absent() && spec.inverse_offer.is_absent() {
        report.required(&ONE_OF, &spec.offer, "set either offer or inverse_offer");
    } else if spec.offer.is_present() && spec.inverse_offer.is_present() {
        report.forbidden(&ONE_OF, &spec.inverse_offer, "must not be set beside offer");
    }
    let offer = spec.offer.get().map(|offer| (&offer.id, &offer.resources));
    let inverse = spec.inverse_offer.get().map(|offer| (&offer.id, &offer.resources));
    for (field, resources) in offer.into_iter().chain(inverse) {
        if let Some(id) = field.id() {
            master.check_id_is_free(&master::OFFERS, id, field, report);
        }
        resources::check_all(resources, report);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    Offer,
    Inverse,
}

/// An offer that a call names. Only the few fields that rules ask for are read, as a call may name many.
struct Found<'a> {
    place: &'a Place<'a>,
    id: &'a str,
    sort: Sort,
    object: Arc<Document>,
}

impl Found<'_> {
    fn get(&self, path: &[&str]) -> Option<Value<'_>> {
        let field = if self.sort == Sort::Offer { "offer" } else { "inverse_offer" };
        self.object.root().descend(&["spec", field])?.descend(path)
    }

    /// One of its ids. An absent one is empty.
    fn id_in(&self, field: &str) -> &str {
        self.get(&[field, "value"]).and_then(Value::as_str).unwrap_or_default()
    }
}

/// Asks for every offer, so that what must be fetched is fetched in one round.
fn find_all<'a>(
    ids: impl IntoIterator<Item = (&'a Place<'a>, &'a str)>,
    sort: Sort,
    rule: &'static Rule,
    master: &Master<'_>,
    report: &mut Report,
) -> Vec<Found<'a>> {
    let find = |(place, id)| {
        let object = master.find(&master::OFFERS, id, rule, place, report)?;
        let detail = match object.map(|object| Found { place, id, sort, object }) {
            Some(found) if found.get(&["id"]).is_some() => return Some(found),
            Some(_) if sort == Sort::Offer => "this is an inverse offer",
            Some(_) => "this is not an inverse offer",
            None => "no MesosOffer of this namespace has this id",
        };
        report.not_found(rule, place, detail).showing(id);
        None
    };
    ids.into_iter().filter_map(find).collect()
}

pub fn check_declined(list: &Messages<'_, Id<'_>>, sort: Sort, master: &Master<'_>, report: &mut Report) {
    let mut seen = HashSet::new();
    find_all(ids(list).filter(|(_, id)| seen.insert(*id)), sort, &DECLINE_UNKNOWN, master, report);
}

fn ids<'a>(list: &Messages<'a, Id<'a>>) -> impl Iterator<Item = (&'a Place<'a>, &'a str)> + use<'a> {
    list.placed().filter_map(|(place, id)| Some((place, id.value.get()?)))
}

/// The framework that accepts.
#[derive(Clone, Copy)]
pub struct Acceptor<'a> {
    /// `None` if it is unreadable, or known to name no framework.
    pub id: Option<&'a str>,
    /// Its only role: `Some(None)` if it has none or several, and `None` if that is unknown.
    pub only_role: Option<Option<&'a str>>,
}

/// What the offers of a call come to. A part is missing if it is unknown, or if the list has a fault.
#[derive(Default)]
pub struct Accepted {
    pub agent_id: Option<String>,
    pub agent: Option<Arc<Document>>,
    pub role: Option<String>,
    pub resources: Option<Sum>,
}

pub fn check_accepted(
    list: &Messages<'_, Id<'_>>,
    sort: Sort,
    acceptor: Acceptor<'_>,
    master: &Master<'_>,
    report: &mut Report,
) -> Accepted {
    let (offers, all_exist) =
        report.gate(|report| find_all(distinct_ids(list, report), sort, &UNKNOWN, master, report));
    let (role, all_agree) = report.gate(|report| check_agreement(&offers, acceptor, report));
    let agent_id = offers.first().map(|first| first.id_in("agent_id"));
    let (agent, _) = report.gate(|report| find_agent(&offers, agent_id?, master, report));

    let listed = list.items().iter().filter(|item| !item.is_absent()).count();
    if !all_exist || !all_agree || offers.len() != listed {
        return Accepted::default();
    }
    let resources = role.and_then(|role| add_up(&offers, role, report));
    Accepted { agent_id: agent_id.map(str::to_owned), agent, role: role.map(str::to_owned), resources }
}

fn distinct_ids<'a>(list: &Messages<'a, Id<'a>>, report: &mut Report) -> Vec<(&'a Place<'a>, &'a str)> {
    if list.holds_nothing() {
        report.required(&NONE, list, "must name at least one offer");
    }
    let mut seen = HashSet::new();
    let (distinct, repeats): (Vec<_>, Vec<_>) = ids(list).partition(|(_, id)| seen.insert(*id));
    for (place, id) in repeats {
        report.duplicate(&DUPLICATE, place, "").showing(id);
    }
    distinct
}

/// Returns the role of the offers, if each is known to have one.
fn check_agreement<'a>(
    offers: &'a [Found<'a>],
    acceptor: Acceptor<'a>,
    report: &mut Report,
) -> Option<&'a str> {
    let (mut first_role, mut all_have_roles) = (None, true);
    for found in offers {
        if found.id_in("agent_id") != offers[0].id_in("agent_id") {
            report
                .invalid(&AGENT, found.place, "must be from the same agent as the first offer")
                .showing(found.id);
        }
        if acceptor.id.is_some_and(|id| id != found.id_in("framework_id")) {
            report.forbidden(&FRAMEWORK, found.place, "this offer was made to another framework");
            continue;
        }
        if found.sort == Sort::Inverse {
            continue;
        }
        let written = found.get(&["allocation_info", "role"]).and_then(Value::as_str);
        let detail = match written.map(Some).or(acceptor.only_role) {
            Some(Some(role)) if *first_role.get_or_insert(role) == role => continue,
            Some(Some(_)) => "must be for the same role as the first offer",
            Some(None) => {
                "the offer must have allocation_info.role, unless the framework has exactly one role"
            }
            None => {
                all_have_roles = false;
                continue;
            }
        };
        report.invalid(&ROLE, found.place, detail).showing(found.id);
    }
    if all_have_roles { first_role } else { None }
}

fn find_agent(
    offers: &[Found<'_>],
    id: &str,
    master: &Master<'_>,
    report: &mut Report,
) -> Option<Arc<Document>> {
    let agent = master.find(&master::AGENTS, id, &AGENT_UNKNOWN, offers.first()?.place, report)?;
    for found in offers.iter().filter(|found| agent.is_none() && found.id_in("agent_id") == id) {
        let detail = "no MesosAgent of this namespace has the agent_id of this offer";
        report.not_found(&AGENT_UNKNOWN, found.place, detail).showing(found.id);
    }
    agent
}

fn add_up(offers: &[Found<'_>], role: &str, report: &mut Report) -> Option<Sum> {
    let (mut sum, mut scratch) = (Sum::default(), Scratch::new(DIALECT));
    for found in offers {
        let Some(resources) = found.get(&["resources"]) else { continue };
        let items = Items::of_fact(&scratch.read_quietly(Place::root(resources)), Allocation::Offered(role));
        if !items.is_sound() {
            let why =
                Unknown::Disabled("this offer holds an invalid resource, so it is unknown what fits".into());
            report.unchecked(&UNKNOWN, found.place, &why);
            return None;
        }
        sum.extend(items.resources());
    }
    Some(sum)
}
