//! The kinds around a cluster: its data structures, jobs, backups, WAN links and Management Center.
//!
//! Most of their rules say that a field cannot change. So a kind lists such fields as `Setting`s, and
//! `Subject` checks their types and compares them.

pub mod hot_backup;
pub mod jet_job;
pub mod management_center;
mod setting;
pub mod structures;
pub mod subject;
pub mod wan_replication;

use self::subject::Subject;
use super::context::Context;
use crate::engine::{Report, Request};
use crate::packs::Options;

/// Judges a CREATE or an UPDATE.
pub fn check<'a>(request: &Request<'a>, context: &Context<'a>, options: &Options, report: &mut Report) {
    context.by_release(report, |release, report| {
        let subject = Subject::read(request, release, context, report);
        match &*request.kind.name {
            "Map" => structures::check_map(&subject, report),
            "Cache" => structures::check_with_backups(&subject, structures::CACHE, report),
            "MultiMap" => structures::check_with_backups(&subject, structures::MULTI_MAP, report),
            "Queue" => structures::check_with_backups(&subject, structures::QUEUE, report),
            "ReplicatedMap" => structures::check_replicated_map(&subject, report),
            "Topic" => structures::check_topic(&subject, report),
            "HazelcastEndpoint" => structures::check_endpoint(&subject, report),
            "JetJob" => jet_job::check(&subject, report),
            "JetJobSnapshot" => jet_job::check_snapshot(&subject, report),
            "ManagementCenter" => management_center::check(&subject, options.hazelcast_openshift, report),
            "WanReplication" => wan_replication::check(&subject, report),
            "WanSync" => wan_replication::check_sync(&subject, report),
            _ => {}
        }
    });
}
