//! The update of a Service.

use crate::apiserver::built_in::examples::SERVICE;
use crate::apiserver::built_in::service::{HEADLESS, Service, ServiceType, Spec};
use crate::apiserver::built_in::subject::Subject;
use crate::apiserver::built_in::uncertain::CLUSTER_STATE;
use crate::engine::{Class, Report, rules};

rules! {
    SERVICE_SPEC = "kubernetes/service-immutable" {
        class: Class::Transition,
        summary: "a Service keeps its clusterIP, and a LoadBalancer its class and its health check's port",
        why: "So a Service cannot become headless, or stop being so, without being deleted. A clusterIP that is left \
              out keeps its stored value.",
        base: Some(SERVICE),
        given: "old: {}",
        failing: "spec: {clusterIP: None}",
        passing: "spec: {clusterIP: ''}",
    }
}

const CANNOT_CHANGE: &str = "cannot change once the Service exists";
const CHOSEN: &str = "must be what the cluster has chosen, as it cannot change";

pub fn check(subject: &Subject<'_>, report: &mut Report) {
    let Some(old) = subject.read_old::<Service<'_>>() else { return };
    let (new, old) = (subject.read::<Service<'_>>().model().spec.model(), old.model().spec.model());
    if !new.is(ServiceType::ExternalName) && !old.is(ServiceType::ExternalName) {
        check_cluster_ip(new, old, report);
    }
    if new.is(ServiceType::LoadBalancer)
        && old.is(ServiceType::LoadBalancer)
        && let (Some(class), Some(old_class)) = (new.class.readable(), old.class.readable())
        && class != old_class
    {
        let finding =
            report.invalid(&SERVICE_SPEC, &new.class, "cannot change while the type is LoadBalancer");
        if let Some(old_class) = old_class {
            finding.was(old_class);
        }
    }
    if new.has_health_check() && old.has_health_check() {
        match (new.health_check_port.get(), old.health_check_port.or(0)) {
            (Some(1..), Some(0)) => {
                report.forbidden(&CLUSTER_STATE, &new.health_check_port, CHOSEN);
            }
            (Some(port @ 1..), Some(old_port)) if port != old_port => {
                report.forbidden(&SERVICE_SPEC, &new.health_check_port, CANNOT_CHANGE).was(old_port);
            }
            _ => {}
        }
    }
}

fn check_cluster_ip(new: &Spec<'_>, old: &Spec<'_>, report: &mut Report) {
    match (new.cluster_ip.non_empty(), old.cluster_ip.or("")) {
        (Some(HEADLESS), Some("")) => {
            report.invalid(
                &SERVICE_SPEC,
                &new.cluster_ip,
                "cannot become None once the Service has an address",
            );
        }
        (Some(_), Some("")) => {
            report.invalid(&CLUSTER_STATE, &new.cluster_ip, CHOSEN);
        }
        (Some(address), Some(old_address)) if address != old_address => {
            report.invalid(&SERVICE_SPEC, &new.cluster_ip, CANNOT_CHANGE).was(old_address);
        }
        _ => {}
    }
}
