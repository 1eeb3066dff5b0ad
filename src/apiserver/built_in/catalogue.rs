//! The rules about built-in kinds, as `fieldgate rules` and the reference list them.

use super::{
    data, decoding, examples, ingress, jobs, metadata, namespace, pod, rbac, scheduling, selector, service,
    storage, strategy, uncertain, update, versions, workloads,
};
use crate::apiserver::custom_resource;
use crate::packs::Pack;

/// It has the form of a pack, but is none of `--pack`: it judges no resource, so that `serve` never runs it.
pub static CATALOGUE: Pack = Pack {
    name: "kubernetes",
    title: "Kubernetes",
    subjects: &[
        versions::RULES,
        decoding::RULES,
        metadata::RULES,
        update::RULES,
        update::job::RULES,
        update::pod::RULES,
        update::service::RULES,
        update::storage::RULES,
        update::data::RULES,
        pod::RULES,
        pod::ports::RULES,
        pod::env::RULES,
        pod::resources::RULES,
        pod::probes::RULES,
        pod::volumes::RULES,
        pod::security::RULES,
        pod::settings::RULES,
        selector::RULES,
        workloads::RULES,
        strategy::RULES,
        jobs::RULES,
        service::RULES,
        ingress::RULES,
        data::RULES,
        storage::RULES,
        rbac::RULES,
        scheduling::RULES,
        namespace::RULES,
        uncertain::RULES,
        custom_resource::RULES,
    ],
    base: examples::POD,
    flags: &["--kubernetes"],
    ..Pack::DEFAULT
};
