//! Offers, and the lists of them that calls accept or decline.

use std::collections::HashSet;
use std::sync::Arc;

use super::algebra::Sum;
use super::examples::{OFFER, STATE};
use super::items::{Allocation, Items};
use super::master::{self, Master};
use super::model::{Id, Messages, Offer, Offering};
use super::resources;
use crate::engine::reader::{Arena, Place};
use crate::engine::{Class, Report, Rule, Unknown, rules};
use crate::json::Document;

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
        why: "What is launched on them is accounted to that role. An offer that names none has its framework's only role.",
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

/// An offer that a call names.
struct Found<'a> {
    place: &'a Place<'a>,
    id: &'a str,
    framework_id: Option<&'a str>,
    agent_id: Option<&'a str>,
    /// `None` for an inverse offer.
    offer: Option<&'a Offer<'a>>,
}

/// Holds the offers of one call while they are read.
#[derive(Default)]
struct Shelf {
    arena: Arena,
    objects: Vec<Option<Option<Arc<Document>>>>,
}

impl Shelf {
    /// Looks up every offer at once, so that what must be fetched is fetched in one round.
    fn fill<'s>(
        &'s mut self,
        ids: &[(&'s Place<'s>, &'s str)],
        sort: Sort,
        rule: &'static Rule,
        master: &Master<'_>,
        report: &mut Report,
    ) -> Vec<Found<'s>> {
        self.objects =
            ids.iter().map(|(place, id)| master.find(&master::OFFERS, id, rule, place, report)).collect();
        let mut found = Vec::new();
        for (&(place, id), object) in ids.iter().zip(&self.objects) {
            let Some(object) = object else { continue };
            let spec =
                object.as_ref().map(|object| master::stored_spec::<Offering<'s>>(object.root(), &self.arena));
            let offer = spec.and_then(|spec| spec.offer.get()).filter(|it| it.id.id() == Some(id));
            let inverse = spec.and_then(|spec| spec.inverse_offer.get()).filter(|it| it.id.id() == Some(id));
            let (framework_id, agent_id) = match (sort, offer, inverse) {
                (Sort::Offer, Some(offer), _) => (offer.framework_id.id(), offer.agent_id.id()),
                (Sort::Inverse, _, Some(inverse)) => {
                    (inverse.framework_id.id(), inverse.agent_id.id_or_empty())
                }
                _ => {
                    let detail = match (sort, spec) {
                        (_, None) => "no MesosOffer of this namespace has this id",
                        (Sort::Offer, _) => "this is an inverse offer",
                        (Sort::Inverse, _) => "this is not an inverse offer",
                    };
                    report.not_found(rule, place, detail).showing(id);
                    continue;
                }
            };
            found.push(Found {
                place,
                id,
                framework_id,
                agent_id,
                offer: offer.filter(|_| sort == Sort::Offer),
            });
        }
        found
    }
}

pub fn check_declined(list: &Messages<'_, Id<'_>>, sort: Sort, master: &Master<'_>, report: &mut Report) {
    let mut seen = HashSet::new();
    let ids: Vec<_> = ids(list).filter(|(_, id)| seen.insert(*id)).collect();
    Shelf::default().fill(&ids, sort, &DECLINE_UNKNOWN, master, report);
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
    let mut shelf = Shelf::default();
    let ((offers, role), is_valid) = report.gate(|report| {
        let offers = shelf.fill(&distinct_ids(list, report), sort, &UNKNOWN, master, report);
        let role = check_agreement(&offers, acceptor, report);
        (offers, role)
    });
    let agent_id = offers.first().and_then(|first| first.agent_id);
    let (agent, _) = report.gate(|report| find_agent(&offers, agent_id?, master, report));

    let listed = list.items().iter().filter(|item| !item.is_absent()).count();
    if !is_valid || offers.len() != listed {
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
fn check_agreement<'a>(offers: &[Found<'a>], acceptor: Acceptor<'a>, report: &mut Report) -> Option<&'a str> {
    let differ = |a: Option<&str>, b: Option<&str>| a.zip(b).is_some_and(|(a, b)| a != b);
    let (mut first_role, mut all_have_roles) = (None, true);
    for found in offers {
        if differ(found.agent_id, offers[0].agent_id) {
            report
                .invalid(&AGENT, found.place, "must be from the same agent as the first offer")
                .showing(found.id);
        }
        if differ(found.framework_id, acceptor.id) {
            report.forbidden(&FRAMEWORK, found.place, "this offer was made to another framework");
            continue;
        }
        let Some(offer) = found.offer else { continue };
        let written = offer.allocation_info.get().and_then(|info| info.role.get());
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
    first_role.filter(|_| all_have_roles)
}

fn find_agent(
    offers: &[Found<'_>],
    id: &str,
    master: &Master<'_>,
    report: &mut Report,
) -> Option<Arc<Document>> {
    let agent = master.find(&master::AGENTS, id, &AGENT_UNKNOWN, offers.first()?.place, report)?;
    for found in offers.iter().filter(|found| agent.is_none() && found.agent_id == Some(id)) {
        let detail = "no MesosAgent of this namespace has the agent_id of this offer";
        report.not_found(&AGENT_UNKNOWN, found.place, detail).showing(found.id);
    }
    agent
}

fn add_up(offers: &[Found<'_>], role: &str, report: &mut Report) -> Option<Sum> {
    let mut sum = Sum::default();
    for found in offers {
        let items = Items::of_fact(&found.offer?.resources, Allocation::Offered(role));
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
