//! The knobs of a cluster, which the operator's mutating webhook keeps in step with the database.

use super::dialect::DIALECT;
use super::model::Text;
use crate::engine::reader::{Arena, Reader, Section, model};
use crate::engine::{Class, Report, Request, rules};

const KNOBS: Option<&str> = Some(
    "{apiVersion: polardbx.aliyun.com/v1, kind: PolarDBXClusterKnobs, metadata: {name: orders},
      spec: {clusterName: orders}}",
);

rules! {
    CLUSTER_REQUIRED = "polardbx/knobs-cluster-required" {
        summary: "knobs name their cluster",
        why: "The operator reads them from that cluster, and writes them to it.",
        base: KNOBS,
        failing: "spec: {clusterName: null}",
        passing: "{}",
    }
    CLUSTER_IMMUTABLE = "polardbx/knobs-cluster-immutable" {
        class: Class::Transition,
        summary: "knobs stay with their cluster",
        why: "They mirror that cluster's settings, which would otherwise be written over those of another.",
        base: KNOBS,
        given: "old: {}",
        failing: "spec: {clusterName: billing}",
        passing: "spec: {knobs: {CONN_POOL_MAX_POOL_SIZE: 100}}",
    }
}

model! {
    struct Knobs<'a> {
        spec: Section<'a, Spec<'a>>,
    }

    struct Spec<'a> {
        cluster: Text<'a> = "clusterName",
    }
}

pub fn check(request: &Request<'_>, report: &mut Report) {
    let arena = Arena::new();
    let cluster = Reader::new(&arena, DIALECT, report).read::<Knobs<'_>>(request.object).spec.cluster;
    if cluster.is_empty() {
        report.required(&CLUSTER_REQUIRED, &cluster, "must name a PolarDBXCluster");
    }
    let Some(stored) = request.old else { return };
    let old = Reader::quiet(&arena, DIALECT).read::<Knobs<'_>>(stored).spec.cluster;
    if let Some((old, new)) = old.or("").zip(cluster.or(""))
        && old != new
    {
        report.forbidden(&CLUSTER_IMMUTABLE, &cluster, "cannot be changed once the knobs exist").was(old);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn the_cluster_is_fixed() {
        let forbidden = &["spec.clusterName Forbidden"];
        table(
            &CLUSTER_IMMUTABLE,
            &[
                ("changed", "spec: {clusterName: billing}", forbidden),
                ("removed", "spec: null", forbidden),
                ("a wrong type is no change", "spec: {clusterName: 7}", &[]),
            ],
        );
    }
}
