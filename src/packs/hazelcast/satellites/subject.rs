//! The object being judged, and the earlier spec that it is held to.

use super::setting::{self, Setting, Shape};
use crate::engine::reader::{Map, Model, Place, Section, model};
use crate::engine::{Class, Report, Request, Rule, rules};
use crate::json::{Document, Value};
use crate::packs::hazelcast::context::Context;
use crate::packs::hazelcast::last_spec;
use crate::packs::hazelcast::model::AnyObject;
use crate::packs::hazelcast::release::Release;

rules! {
    SPEC_IMMUTABLE = "hazelcast/spec-immutable" {
        class: Class::Transition,
        summary: "the spec of a data structure other than a Map, a snapshot, a WanSync or an endpoint never changes",
        why: "Hazelcast cannot change a Cache, MultiMap, Queue, ReplicatedMap or Topic once it is configured. A \
              JetJobSnapshot or WanSync runs once, and a HazelcastEndpoint is the operator's own record.",
        base: Some("{apiVersion: hazelcast.com/v1alpha1, kind: Queue, metadata: {name: orders},
                    spec: {hazelcastResourceName: cache}}"),
        given: "old: {}",
        failing: "spec: {maxSize: 1000}",
        passing: "spec: {maxSize: 0}",
    }
}

model! {
    struct Object<'a> {
        metadata: Section<'a, Metadata<'a>>,
        spec: Section<'a, AnyObject>,
    }

    struct Metadata<'a> {
        annotations: Map<'a, &'a str>,
    }
}

/// Which spec a kind is held to.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Baseline {
    /// The stored one.
    Stored,
    /// The last that the operator applied, as the stored object notes it, and else the stored one.
    LastApplied,
    /// The same, and a new object is held to its own note.
    LastAppliedOrOwn,
}

/// An object, as one release reads it.
pub struct Subject<'s, 'a> {
    pub request: &'s Request<'a>,
    pub release: Release,
    pub context: &'s Context<'a>,
    pub spec: Place<'a>,
    annotations: Map<'a, &'a str>,
}

impl<'s, 'a> Subject<'s, 'a> {
    pub fn read(
        request: &'s Request<'a>,
        release: Release,
        context: &'s Context<'a>,
        report: &mut Report,
    ) -> Self {
        let object: Section<'a, Object<'a>> = context.read(Place::root(request.object), report);
        Self { request, release, context, spec: object.spec.place, annotations: object.metadata.annotations }
    }

    /// Fields of the spec that are no settings, so that their types have yet to be checked.
    pub fn read_spec<M: Model<'a>>(&self, report: &mut Report) -> Option<&'a M> {
        if self.context.read_quietly::<Section<'a, AnyObject>>(self.spec).is_unreadable() {
            return None;
        }
        Some(self.context.read::<Section<'a, M>>(self.spec, report).model())
    }

    /// Reports each of the settings that has the wrong type or has changed.
    pub fn keep(&self, rule: &'static Rule, settings: &[Setting], report: &mut Report) {
        self.compare(settings, Baseline::LastApplied, report, |history, report| {
            history.keep(rule, settings, report);
        });
    }

    /// Checks the types of the settings, and then runs `rules` if there is a baseline.
    pub fn compare(
        &self,
        settings: &[Setting],
        baseline: Baseline,
        report: &mut Report,
        rules: impl FnOnce(&History<'_>, &mut Report),
    ) {
        setting::check_types(settings, self.spec, report);
        let check_types = |spec: Value<'_>, faults: &mut Report| {
            setting::check_types(settings, Place::root(spec), faults);
        };
        let is_held_to_own = baseline == Baseline::LastAppliedOrOwn && self.request.old.is_none();
        let own = match baseline {
            Baseline::Stored => None,
            _ => last_spec::check(&self.annotations, is_held_to_own, check_types, report),
        };
        let Some(old) = self.request.old else {
            if is_held_to_own && let Some(own) = own {
                rules(&History { new: self.spec, baseline: Place::root(own.root()), stored: None }, report);
            }
            return;
        };

        let last_applied: Option<Document> = match baseline {
            Baseline::Stored => None,
            _ if was_never_applied(old) => return,
            _ => last_spec::of(old, check_types),
        };
        let old = Place::root(old);
        let stored = old.field("spec");
        let baseline = last_applied.as_ref().map_or(stored, |spec| Place::root(spec.root()));
        rules(&History { new: self.spec, baseline, stored: Some(stored) }, report);
    }
}

/// The operator has seen such an object and failed it, so its writer must be free to mend it.
fn was_never_applied(stored: Value<'_>) -> bool {
    stored.descend(&["metadata", "annotations", last_spec::ANNOTATION]).is_none_or(Value::is_null)
        && stored.get("status").is_some_and(|status| status.members().any(|member| !member.is_null()))
}

/// One place in the new spec, in the baseline, and in the stored spec if there is one.
#[derive(Clone, Copy)]
pub struct History<'a> {
    pub new: Place<'a>,
    pub baseline: Place<'a>,
    stored: Option<Place<'a>>,
}

impl History<'_> {
    /// The field `name` in each.
    pub fn field<'s>(&'s self, name: &'s str) -> History<'s> {
        self.map(|place| place.field(name))
    }

    /// The place that `choose` leads to in each.
    pub fn map<'s>(&'s self, choose: impl Fn(&'s Place<'s>) -> Place<'s>) -> History<'s> {
        History {
            new: choose(&self.new),
            baseline: choose(&self.baseline),
            stored: self.stored.as_ref().map(choose),
        }
    }

    /// Reports each of these fields that has changed.
    pub fn keep(&self, rule: &'static Rule, settings: &[Setting], report: &mut Report) {
        for (name, shape) in settings {
            self.field(name).keep_as(rule, *shape, report);
        }
    }

    /// Reports if this write changes the value here, and not back to the baseline's. So a stored spec that is
    /// already off its baseline blocks no unrelated edit.
    pub fn keep_as(&self, rule: &'static Rule, shape: Shape, report: &mut Report) {
        let is_touched = self.stored.is_none_or(|stored| shape.differs(stored, self.new));
        if !is_touched || !shape.differs(self.baseline, self.new) {
            return;
        }
        let detail = match shape {
            Shape::AnyText | Shape::Block([]) => "cannot be added or removed once the object exists",
            _ => "cannot be changed once the object exists",
        };
        let finding = report.forbidden(rule, &self.new, detail);
        if let Some(previous) = shape.shown(self.baseline) {
            finding.was(previous);
        }
    }
}
