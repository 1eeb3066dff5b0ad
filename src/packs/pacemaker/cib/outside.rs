//! What a CIB can say and the model cannot. It is named in a warning, and never guessed at.

use std::fmt::Write;

use crate::engine::reader::Place;
use crate::engine::{Class, Report, rules};
use crate::field::Reason;
use crate::field::text::Quoted;
use crate::packs::pacemaker::Weight;
use crate::packs::pacemaker::explain::name;
use crate::packs::pacemaker::model::Remainder;

rules! {
    CIB_OUTSIDE_MODEL = "pacemaker/cib-outside-model" {
        class: Class::Advice,
        summary: "a CIB uses only features that the dry run models",
        why: "With any other, such as roles or resource sets, the dry run could be wrong, so it is not judged. \
              The examples show the object that a CIB file is read as.",
        base: Some("{apiVersion: pacemaker.fieldgate.dev/v1alpha1, kind: PacemakerCIB, metadata: {name: cib},
            spec: {nodes: [{name: node1}], resources: [{id: db, agent: 'ocf:heartbeat:pgsql'}]}}"),
        failing: "cib: {outside: [{feature: resource-set, id: start-in-turn, line: 31}]}",
        passing: "cib: {outside: []}",
    }
}

macro_rules! features {
    ($($variant:ident = $name:literal: $meaning:literal,)+) => {
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
        pub enum Feature { $($variant),+ }

        /// Each feature's name and meaning, in the order of the variants.
        const FEATURES: &[(&str, &str)] = &[$(($name, $meaning)),+];
    };
}

features! {
    Roles = "roles": "promotion depends on scores that agents publish at run time",
    OrderAction = "order-action": "an order is about more than one start before another",
    ResourceSet = "resource-set": "a constraint has sets of resources",
    Ticket = "ticket": "a resource depends on a ticket",
    Pattern = "pattern": "a location names resources by a pattern",
    Lifetime = "lifetime": "a constraint has a lifetime",
    IndirectReference = "indirect-reference": "a constraint names a tag, template or bundle, or part of a clone",
    Rule = "rule": "a rule does more than compare node attributes as text",
    RuntimeAttribute = "runtime-attribute": "a constraint reads a node attribute that is set at run time",
    ConditionalAttributes = "conditional-attributes": "a setting depends on a rule, a reference or #default",
    ExclusiveDiscovery = "exclusive-discovery": "a location has exclusive resource discovery",
    Unmanaged = "unmanaged": "something is unmanaged, or in maintenance",
    StopAllResources = "stop-all-resources": "the cluster is told to stop everything",
    NodeHealth = "node-health": "scores depend on the nodes' health at run time",
    Fencing = "fencing": "fencing is enabled and there is no fence device, so Pacemaker starts nothing",
    CloneOption = "clone-option": "a clone is more than 1 to 64 like instances, one to a node",
    Bundle = "bundle": "a resource is a bundle of containers",
    Template = "template": "a resource is, or uses, a template",
    Remote = "remote": "a resource is, or runs in, a remote or guest node",
    Node = "node": "the nodes are not all plain cluster members with a name of their own",
    Value = "value": "a value or the size of a list is one that the model has no place for",
}

impl Feature {
    pub fn name(self) -> &'static str {
        FEATURES[self as usize].0
    }
}

/// Warns of each feature, and says how much the later findings can then count.
pub(in crate::packs::pacemaker) fn check(
    remainder: &Remainder<'_>,
    spec: &Place<'_>,
    report: &mut Report,
) -> Weight {
    for used in remainder.outside.values() {
        let [feature, id] = [used.feature, used.id].map(|field| field.get().unwrap_or_default());
        let mut detail = format!(
            "the dry run is not judged, as {} is outside the model, at {}",
            name(feature),
            Quoted(id)
        );
        if let Some(line) = used.line.get() {
            let _ = write!(detail, " on line {line}");
        }
        if let Some((_, meaning)) = FEATURES.iter().find(|(name, _)| *name == feature) {
            let _ = write!(detail, ": {meaning}");
        }
        report.add(&CIB_OUTSIDE_MODEL, Reason::NotChecked, spec, detail);
    }
    if remainder.outside.is_empty() { Weight::Full } else { Weight::Doubtful }
}
