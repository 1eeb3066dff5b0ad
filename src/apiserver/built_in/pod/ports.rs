//! The ports of containers.

use std::collections::HashSet;

use super::model::{Container, PodSpec, Port};
use crate::apiserver::built_in::syntax::{PORT_NAME, port_number};
use crate::apiserver::built_in::uncertain::WAY_OF_APPLYING;
use crate::engine::{Report, rules};

rules! {
    CONTAINER_PORT = "kubernetes/container-port" {
        summary: "a container's port has a number from 1 to 65535, and a short name of its own if it has any",
        why: "The name is an IANA service name, of at most 15 characters.",
        failing: "spec: {containers: [{name: web, image: web, ports: [{name: prometheus-metrics, containerPort: 9090}]}]}",
        passing: "spec: {containers: [{name: web, image: web, ports: [{name: metrics, containerPort: 9090}]}]}",
    }
    HOST_PORT = "kubernetes/host-port" {
        summary: "a Pod takes each port of its node once, and on the node's network under its own number",
        why: "The node can give a port to one container only, and maps no ports for a Pod on its own network.",
        failing: "spec: {hostNetwork: true, containers: [{name: web, image: web, ports: [{containerPort: 8080, hostPort: 80}]}]}",
        passing: "spec: {hostNetwork: true, containers: [{name: web, image: web, ports: [{containerPort: 80, hostPort: 80}]}]}",
    }
}

/// An address, a protocol and a number.
type HostPorts<'a> = HashSet<(&'a str, &'a str, i32)>;

pub fn check(spec: &PodSpec<'_>, report: &mut Report) {
    let mut host_ports = HostPorts::new();
    for container in spec.containers.values() {
        check_container(container, &mut host_ports, report);
        if spec.host_network.get() == Some(true) {
            container.ports.values().for_each(|port| check_on_host_network(port, report));
        }
    }
    // Init containers run one at a time.
    for container in spec.init_containers.values() {
        check_container(container, &mut HostPorts::new(), report);
    }
}

fn check_container<'a>(container: &Container<'a>, host_ports: &mut HostPorts<'a>, report: &mut Report) {
    let (mut names, mut numbers) = (HashSet::new(), HashSet::new());
    for port in container.ports.values() {
        PORT_NAME.unless_empty(&CONTAINER_PORT, &port.name, report);
        if port.name.non_empty().is_some_and(|name| !names.insert(name)) {
            report.duplicate(&CONTAINER_PORT, &port.name, "");
        }
        let protocol = port.protocol.non_empty_or("TCP");
        match port.container_port.or(0) {
            Some(0) => {
                report.required(&CONTAINER_PORT, &port.container_port, "");
            }
            Some(number) if !numbers.insert((number, protocol)) => {
                let detail = "server-side apply refuses a port that a container lists twice";
                report.duplicate(&WAY_OF_APPLYING, &port.container_port, detail);
            }
            _ => port_number(&CONTAINER_PORT, &port.container_port, report),
        }
        if let (Some(address), Some(protocol), Some(number)) =
            (port.host_ip.or(""), protocol, port.host_port.get())
            && number != 0
        {
            port_number(&HOST_PORT, &port.host_port, report);
            if !host_ports.insert((address, protocol, number)) {
                report.duplicate(&HOST_PORT, &port.host_port, "");
            }
        }
    }
}

fn check_on_host_network(port: &Port<'_>, report: &mut Report) {
    if let (Some(host_port @ 1..), Some(container_port @ 1..)) =
        (port.host_port.get(), port.container_port.get())
        && host_port != container_port
    {
        let detail = format!("must be the containerPort, {container_port}, when hostNetwork is true");
        report.invalid(&HOST_PORT, &port.host_port, detail);
    }
}
