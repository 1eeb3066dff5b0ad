//! Probes and lifecycle hooks.

use super::model::{Container, PodSpec, Probe};
use crate::apiserver::built_in::subject::Optional;
use crate::apiserver::built_in::syntax::{not_negative, port, port_number};
use crate::engine::reader::Place;
use crate::engine::{Report, rules};

rules! {
    HANDLER = "kubernetes/probe-handler" {
        summary: "a probe or a hook has exactly one handler, with its command or port",
        why: "Merging a chart's values often leaves the default handler beside the new one. A port in quotes is a name.",
        failing: "spec: {containers: [{name: web, image: web, livenessProbe: {httpGet: {port: 80}, tcpSocket: {port: 80}}}]}",
        passing: "spec: {containers: [{name: web, image: web, livenessProbe: {tcpSocket: {port: 80}}}]}",
    }
    TIMING = "kubernetes/probe-timing" {
        summary: "a probe's times and counts are not negative, and only a readiness probe needs several successes",
        why: "One success is enough to show that a container has started, or is alive.",
        failing: "spec: {containers: [{name: web, image: web, livenessProbe: {tcpSocket: {port: 80}, successThreshold: 2}}]}",
        passing: "spec: {containers: [{name: web, image: web, readinessProbe: {tcpSocket: {port: 80}, successThreshold: 2}}]}",
    }
    INIT_CONTAINER = "kubernetes/init-container-probe" {
        summary: "an init container has probes and hooks only if it is a sidecar",
        why: "Any other init container runs to its end before the Pod starts.",
        failing: "spec: {initContainers: [{name: proxy, image: proxy, startupProbe: {tcpSocket: {port: 80}}}]}",
        passing: "spec: {initContainers: [{name: proxy, image: proxy, restartPolicy: Always, startupProbe: {tcpSocket: {port: 80}}}]}",
    }
}

pub fn check(spec: &PodSpec<'_>, report: &mut Report) {
    spec.containers.values().for_each(|container| check_container(container, report));
    for container in spec.init_containers.values() {
        match container.restart_policy.readable() {
            Some(None) => forbid_all(container, report),
            _ => check_container(container, report),
        }
    }
}

fn forbid_all(container: &Container<'_>, report: &mut Report) {
    let Container { liveness_probe, readiness_probe, startup_probe, lifecycle, .. } = container;
    for place in [liveness_probe.place, readiness_probe.place, startup_probe.place, lifecycle.place] {
        if place.value().is_some() {
            report.forbidden(
                &INIT_CONTAINER,
                &place,
                "an init container needs restartPolicy: Always for this",
            );
        }
    }
}

fn check_container(container: &Container<'_>, report: &mut Report) {
    for field in [&container.liveness_probe, &container.readiness_probe, &container.startup_probe] {
        let Some(probe) = field.get() else { continue };
        check_handler(field, probe.grpc.place, report);
        let Probe { initial_delay, timeout, period, success_threshold, failure_threshold, .. } = probe;
        for number in [initial_delay, timeout, period, success_threshold, failure_threshold] {
            not_negative(&TIMING, number, report);
        }
        if field.place.key() != "readinessProbe" && success_threshold.get().is_some_and(|count| count > 1) {
            report.invalid(&TIMING, success_threshold, "must be 1");
        }
    }
    for field in container.lifecycle.get().iter().flat_map(|hooks| [&hooks.post_start, &hooks.pre_stop]) {
        if let Some(hook) = field.get() {
            check_handler(field, hook.sleep, report);
        }
    }
}

/// `fourth` is the handler that a probe and a hook do not share.
fn check_handler(field: &Optional<'_, Probe<'_>>, fourth: Place<'_>, report: &mut Report) {
    let Some(Probe { exec, http_get, tcp_socket, grpc, .. }) = field.get() else { return };
    let handlers = [exec.place, http_get.place, tcp_socket.place, fourth];
    let mut written = handlers.iter().filter(|handler| handler.value().is_some());
    let Some(first) = written.next() else {
        let detail = format!("must have one of exec, httpGet, tcpSocket and {}", fourth.key());
        report.required(&HANDLER, field, detail);
        return;
    };
    for further in written {
        report.forbidden(&HANDLER, further, format!("must not be set beside {}", first.key()));
    }
    if let Some(exec) = exec.get()
        && exec.command.value().is_none_or(|command| command.raw() == "[]")
    {
        report.required(&HANDLER, &exec.command, "");
    }
    for endpoint in http_get.get().into_iter().chain(tcp_socket.get()) {
        port(&HANDLER, &endpoint.port, report);
    }
    if let Some(grpc) = grpc.get() {
        port_number(&HANDLER, &grpc.port, report);
    }
}
