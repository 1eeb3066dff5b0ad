//! The kinds of hazelcast-platform-operator, as its releases 5.12 to 5.19 judge them.
//!
//! The files here have the rules of a cluster, subject by subject. Those of the other kinds are in `satellites`.

mod cluster;
mod context;
mod cp;
mod custom_config;
mod dialect;
mod environment;
mod examples;
mod exposure;
mod immutable;
mod jet;
mod jvm;
mod kinds;
mod last_spec;
mod model;
mod persistence;
mod release;
mod satellites;
mod security;
mod storage;
#[cfg(test)]
mod tests;
mod wan;

pub use release::Release;

use self::context::Context;
use self::dialect::DIALECT;
use self::model::Hazelcast;
use self::satellites::{hot_backup, jet_job, management_center, structures, subject, wan_replication};
use super::references::References;
use super::{Options, Pack};
use crate::engine::reader::{Arena, Reader};
use crate::engine::{Facts, Report, Request};

/// The pack.
pub static PACK: Pack = Pack {
    name: "hazelcast",
    title: "Hazelcast",
    resources: kinds::RESOURCES,
    reads: kinds::READS,
    subjects: &[
        dialect::RULES,
        cluster::RULES,
        exposure::RULES,
        security::RULES,
        persistence::RULES,
        wan::RULES,
        jet::RULES,
        jvm::RULES,
        environment::RULES,
        custom_config::RULES,
        storage::RULES,
        cp::RULES,
        last_spec::RULES,
        immutable::RULES,
        structures::RULES,
        subject::RULES,
        jet_job::RULES,
        management_center::RULES,
        wan_replication::RULES,
        hot_backup::RULES,
    ],
    base: "{apiVersion: hazelcast.com/v1alpha1, kind: Hazelcast, metadata: {name: cache}, spec: {}}",
    validate,
    validate_stored: Some(validate_stored),
    indexes: hot_backup::indexes,
    ..Pack::DEFAULT
};

fn validate(request: &Request<'_>, facts: &Facts<'_>, options: &Options, report: &mut Report) {
    if request.kind == kinds::HOT_BACKUP {
        return hot_backup::check_delete(request, facts, report);
    }
    let arena = Arena::with_capacity(8 << 10);
    let context = Context {
        arena: &arena,
        references: References::of(request, facts),
        operator: options.hazelcast_operator,
    };
    if request.kind == kinds::HAZELCAST {
        check_cluster(request, &context, options, report);
    } else {
        satellites::check(request, &context, options, report);
    }
}

/// While the release is unknown, whatever denies is a violation of the oldest. The same one in the stored
/// object excuses it, even if the newest did not have it there.
fn validate_stored(request: &Request<'_>, facts: &Facts<'_>, options: &Options, report: &mut Report) {
    let hazelcast_operator = options.hazelcast_operator.or(Some(release::OLDEST));
    validate(request, facts, &Options { hazelcast_operator, ..options.clone() }, report);
}

fn check_cluster<'a>(request: &Request<'a>, context: &Context<'a>, options: &Options, report: &mut Report) {
    let hazelcast = Reader::new(context.arena, DIALECT, report).read::<Hazelcast<'_>>(request.object);
    let spec = &hazelcast.spec;
    cluster::check(&hazelcast, report);
    exposure::check(&spec.expose_externally, options.hazelcast_node_discovery, report);
    context.by_release(report, |release, report| {
        security::check(spec, release, context, report);
        persistence::check(spec, release, context, report);
        wan::check(&spec.advanced_network, release, context, report);
        environment::check(spec, release, context, report);
        custom_config::check_single_source(spec, release, context, report);
        storage::check(spec, release, context, report);
        cp::check(spec, release, context, report);
    });
    jet::check(spec, &context.references, report);
    jvm::check(&spec.jvm, report);
    custom_config::check(&spec.custom_config, &context.references, report);
    let annotations = &hazelcast.metadata.annotations;
    let own_last_spec =
        last_spec::check(annotations, request.old.is_none(), last_spec::cluster_types, report);
    match request.old {
        Some(old) => immutable::check_update(spec, old, context.arena, report),
        None => immutable::check_create(spec, own_last_spec.as_ref(), context.arena, report),
    }
}
