//! What a CIB can say and the model cannot. It is named in a warning, and never guessed at.

use std::fmt::Write;

use crate::engine::reader::Place;
use crate::engine::{Class, Report, rules};
use crate::field::Reason;
use crate::field::text::Quoted;
use crate::packs::pacemaker::doubts::Doubts;
use crate::packs::pacemaker::explain::name;
use crate::packs::pacemaker::model::Remainder;

rules! {
    CIB_OUTSIDE_MODEL = "pacemaker/cib-outside-model" {
        class: Class::Advice,
        summary: "a CIB uses only features that the dry run models",
        why: "With any other, such as bundles or tickets, the dry run could be wrong, so only what that feature cannot cure is denied. \
              The examples show the object that a CIB file is read as.",
        base: Some("{apiVersion: pacemaker.fieldgate.dev/v1alpha1, kind: PacemakerCIB, metadata: {name: cib},
            spec: {nodes: [{name: node1}], resources: [{id: db, agent: 'ocf:heartbeat:pgsql'}]}}"),
        failing: "cib: {outside: [{feature: ticket, id: db-needs-site, line: 31}]}",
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
    Roles = "roles": "a constraint is about the role Stopped, or a rule about the role Started",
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
    Fencing = "fencing": "there is no fence device, so Pacemaker starts nothing unless it finds a watchdog or fencing is off",
    CloneOption = "clone-option": "a clone has no instances or more than 64, or is of a group that is not colocated",
    Bundle = "bundle": "a resource is a bundle of containers",
    Template = "template": "a resource is, or uses, a template",
    Remote = "remote": "a resource is, or runs in, a remote or guest node",
    Node = "node": "the nodes are not all plain cluster members with a name of their own",
    Value = "value": "a value or the size of a list is one that the model has no place for",
}

/// The features that can add a node, or mean that a resource need not start.
const CURES_FOR_BANS: [Feature; 6] = [
    Feature::Remote,
    Feature::Node,
    Feature::Value,
    Feature::Unmanaged,
    Feature::StopAllResources,
    Feature::ConditionalAttributes,
];
/// The features that can hide that a group is not ordered.
const CURES_FOR_GROUPS: [Feature; 2] = [Feature::ConditionalAttributes, Feature::Value];

impl Feature {
    pub fn name(self) -> &'static str {
        FEATURES[self as usize].0
    }
}

/// Warns of each feature, and says which of the later findings are then in doubt.
pub fn check(remainder: &Remainder<'_>, spec: &Place<'_>, report: &mut Report) -> Doubts {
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
    let is_used =
        |feature: &Feature| remainder.outside.values().any(|used| used.feature.get() == Some(feature.name()));
    Doubts {
        about_the_dry_run: !remainder.outside.is_empty(),
        about_bans: CURES_FOR_BANS.iter().any(is_used),
        about_groups: CURES_FOR_GROUPS.iter().any(is_used),
    }
}
