//! Which validators a request goes to.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use super::{Action, Kind, Operation, Request, ScaleRoute, Settings, Validator};

/// A validator that is on.
#[derive(Clone)]
pub(super) struct Member {
    pub validator: Arc<dyn Validator>,
    /// Nothing that comes of running it leads to more than this, not even a limit or a failed lookup.
    pub strongest_action: Action,
}

/// The validators of one kind, or of its `/scale`.
pub(super) struct Route {
    pub kind: Kind<'static>,
    pub members: Vec<Member>,
}

impl Route {
    pub(super) fn judging(&self, operation: Operation) -> impl Iterator<Item = &Member> {
        self.members.iter().filter(move |member| member.validator.judges(operation))
    }

    pub(super) fn strongest_action(&self, operation: Operation) -> Action {
        self.judging(operation).map(|member| member.strongest_action).max().unwrap_or(Action::Off)
    }
}

/// A write to `/scale` goes only to the validators that read the replica count.
#[derive(Default)]
pub(super) struct Routes {
    by_kind_name: HashMap<String, Vec<Route>>,
    scales: Vec<(ScaleRoute, Route)>,
}

impl Routes {
    pub(super) fn new(validators: &[Arc<dyn Validator>], settings: &Settings) -> Self {
        let mut routes = Self::default();
        for validator in validators {
            let strongest_action = settings.strongest_action(validator.as_ref());
            let member = Member { validator: validator.clone(), strongest_action };
            let is_on = strongest_action != Action::Off;
            for kind in BTreeSet::from_iter(validator.kinds()) {
                // The kind is known even if its rules are all off.
                let route = routes.entry_of_kind(kind);
                if is_on {
                    route.members.push(member.clone());
                }
            }
            if is_on {
                for scale in validator.scale_routes() {
                    routes.add_to_scale(scale, &member);
                }
            }
        }
        routes
    }

    fn entry_of_kind(&mut self, kind: Kind<'static>) -> &mut Route {
        let routes = self.by_kind_name.entry(kind.name.to_string()).or_default();
        match routes.iter().position(|route| route.kind == kind) {
            Some(position) => &mut routes[position],
            None => routes.push_mut(Route { kind, members: Vec::new() }),
        }
    }

    fn add_to_scale(&mut self, scale: ScaleRoute, member: &Member) {
        let Some((_, route)) = self.scales.iter_mut().find(|(_, route)| route.kind == scale.kind) else {
            let route = Route { kind: scale.kind.clone(), members: vec![member.clone()] };
            return self.scales.push((scale, route));
        };
        if !route.members.last().is_some_and(|last| Arc::ptr_eq(&last.validator, &member.validator)) {
            route.members.push(member.clone());
        }
    }

    pub(super) fn kinds(&self) -> impl Iterator<Item = &Kind<'static>> {
        self.by_kind_name.values().flatten().map(|route| &route.kind)
    }

    pub(super) fn of_kind(&self, kind: &Kind<'_>) -> Option<&Route> {
        self.by_kind_name.get(&*kind.name)?.iter().find(|route| route.kind == *kind)
    }

    /// The route of a request, with the way to the parent if it is a write to `/scale`.
    pub(super) fn of_request(&self, request: &Request<'_>) -> Option<(&Route, Option<&ScaleRoute>)> {
        if let Some(subresource) = request.subresource {
            if subresource.name == "status" {
                return None;
            }
            if subresource.name == "scale"
                && let Some((scale, route)) = self.scales.iter().find(|(scale, _)| scale.serves(&subresource))
            {
                return Some((route, Some(scale)));
            }
        }
        Some((self.of_kind(&request.kind)?, None))
    }

    /// Whether some validator judges another version of this kind, and not this one.
    pub(super) fn has_other_version(&self, kind: &Kind<'_>) -> bool {
        let own = self.of_kind(kind).map_or(&[][..], |route| &route.members);
        let is_own = |member: &Member| own.iter().any(|each| Arc::ptr_eq(&each.validator, &member.validator));
        let versions = self.by_kind_name.get(&*kind.name).into_iter().flatten();
        let mut others = versions.filter(|route| route.kind.group == kind.group && route.kind != *kind);
        others.any(|route| !route.members.iter().all(is_own))
    }

    /// Whether a validator could be sent an object whose `kind` is this, in whatever group.
    pub(super) fn has_kind_named(&self, name: &str) -> bool {
        let mut routes = self.by_kind_name.get(name).into_iter().flatten();
        routes.any(|route| !route.members.is_empty()) || name == "Scale" && !self.scales.is_empty()
    }
}
