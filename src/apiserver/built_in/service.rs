//! Services: their ports and addresses, and the fields that only some types have.

use std::collections::HashSet;

use super::examples::SERVICE;
use super::metadata::check_labels;
use super::subject::{Flag, Int32, IntOrText, Objects, Subject, Text};
use super::syntax::{CIDR, DNS_LABEL, DNS_SUBDOMAIN, IP_ADDRESS, QUALIFIED_NAME, port, port_number, require};
use super::uncertain::CLUSTER_STATE;
use crate::engine::reader::{IntOrString, List, Place, Section, model};
use crate::engine::{Report, rules};

rules! {
    PORTS = "kubernetes/service-ports" {
        summary: "a Service has ports, each once and with valid numbers, and names them if there are several",
        why: "Only a headless Service and an ExternalName can do without. A targetPort in quotes is a port's name.",
        base: Some(SERVICE),
        failing: "spec: {ports: [{name: http, port: 80}, {port: 443}]}",
        passing: "spec: {ports: [{name: http, port: 80}, {name: https, port: 443}]}",
    }
    ADDRESSES = "kubernetes/service-addresses" {
        summary: "a Service's addresses, ranges and external name are well formed",
        why: "A clusterIP is an address, empty or None. A source range has a prefix length, even for one address.",
        base: Some(SERVICE),
        failing: "spec: {type: LoadBalancer, loadBalancerSourceRanges: [192.0.2.10]}",
        passing: "spec: {type: LoadBalancer, loadBalancerSourceRanges: [192.0.2.10/32]}",
    }
    TYPE_FIELDS = "kubernetes/service-type-fields" {
        summary: "a Service has only the fields that its type takes",
        why: "When the type changes, the API server clears most fields of the old type if they keep their values. \
              It does not clear loadBalancerSourceRanges.",
        base: Some(SERVICE),
        failing: "spec: {ports: [{port: 80, nodePort: 30080}]}",
        passing: "spec: {type: NodePort, ports: [{port: 80, nodePort: 30080}]}",
    }
}

pub const HEADLESS: &str = "None";
const ONLY_LOAD_BALANCER: &str = "may only be set when the type is LoadBalancer";

model! {
    pub struct Service<'a> {
        spec: Section<'a, Spec<'a>>,
    }
    pub struct Spec<'a> {
        kind: Text<'a> = "type",
        ports: Objects<'a, Port<'a>>,
        selector: Place<'a>,
        cluster_ip: Text<'a> = "clusterIP",
        external_name: Text<'a> = "externalName",
        external_ips: List<'a, &'a str> = "externalIPs",
        traffic_policy: Text<'a> = "externalTrafficPolicy",
        health_check_port: Int32<'a> = "healthCheckNodePort",
        source_ranges: List<'a, &'a str> = "loadBalancerSourceRanges",
        class: Text<'a> = "loadBalancerClass",
        allocates_node_ports: Flag<'a> = "allocateLoadBalancerNodePorts",
    }
    pub struct Port<'a> {
        name: Text<'a>,
        protocol: Text<'a>,
        port: Int32<'a>,
        target_port: IntOrText<'a> = "targetPort",
        node_port: Int32<'a> = "nodePort",
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ServiceType {
    ClusterIp,
    NodePort,
    LoadBalancer,
    ExternalName,
}

impl Spec<'_> {
    /// `None` for a value that decoding has refused.
    pub fn service_type(&self) -> Option<ServiceType> {
        match self.kind.non_empty_or("ClusterIP")? {
            "ClusterIP" => Some(ServiceType::ClusterIp),
            "NodePort" => Some(ServiceType::NodePort),
            "LoadBalancer" => Some(ServiceType::LoadBalancer),
            "ExternalName" => Some(ServiceType::ExternalName),
            _ => None,
        }
    }

    pub fn is(&self, service_type: ServiceType) -> bool {
        self.service_type() == Some(service_type)
    }

    pub fn has_health_check(&self) -> bool {
        self.is(ServiceType::LoadBalancer) && self.traffic_policy.get() == Some("Local")
    }

    fn has_node_ports(&self) -> bool {
        self.is(ServiceType::NodePort) || self.is(ServiceType::LoadBalancer)
    }

    fn takes_outside_traffic(&self) -> bool {
        self.has_node_ports() || self.is(ServiceType::ClusterIp) && !self.external_ips.is_empty()
    }
}

pub fn check(subject: &Subject<'_>, report: &mut Report) {
    let spec = subject.read::<Service<'_>>().model().spec.model();
    let old = subject.read_old::<Service<'_>>().map(|old| old.model().spec.model());
    check_labels(&spec.selector, report);
    check_ports(spec, report);
    check_addresses(spec, report);
    if spec.service_type().is_some() {
        check_cluster_ip(spec, old, report);
        check_node_ports(spec, old, report);
        check_load_balancer(spec, old, report);
        check_traffic_policy(spec, old, report);
    }
}

fn check_ports(spec: &Spec<'_>, report: &mut Report) {
    let (mut names, mut numbers, mut node_ports) = (HashSet::new(), HashSet::new(), HashSet::new());
    for (place, each) in spec.ports.placed() {
        if spec.ports.items().len() > 1 && each.name.is_empty() {
            report.required(&PORTS, &each.name, "each of several ports needs a name");
        }
        DNS_LABEL.unless_empty(&PORTS, &each.name, report);
        if each.name.non_empty().is_some_and(|name| !names.insert(name)) {
            report.duplicate(&PORTS, &each.name, "");
        }
        port_number(&PORTS, &each.port, report);
        if !matches!(each.target_port.get(), None | Some(IntOrString::Int(0) | IntOrString::String(""))) {
            port(&PORTS, &each.target_port, report);
        }
        let Some(protocol) = each.protocol.non_empty_or("TCP") else { continue };
        if let Some(number @ 1..) = each.port.get()
            && !numbers.insert((number, protocol))
        {
            report.duplicate(&PORTS, place, format!("another port is {number}/{protocol} too"));
        }
        if let Some(number @ 1..) = each.node_port.get()
            && spec.has_node_ports()
            && !node_ports.insert((number, protocol))
        {
            report.duplicate(&PORTS, &each.node_port, "");
        }
    }
}

fn check_addresses(spec: &Spec<'_>, report: &mut Report) {
    if spec.cluster_ip.get() != Some(HEADLESS) {
        IP_ADDRESS.unless_empty(&ADDRESSES, &spec.cluster_ip, report);
    }
    spec.external_ips.items().iter().for_each(|address| IP_ADDRESS.always(&ADDRESSES, address, report));
    for (place, range) in spec.source_ranges.placed() {
        CIDR.check(&ADDRESSES, range.trim(), place, report);
    }
    if spec.is(ServiceType::ExternalName) {
        require(&ADDRESSES, &spec.external_name, report);
        if let Some(name) = spec.external_name.non_empty() {
            DNS_SUBDOMAIN.check(
                &ADDRESSES,
                name.strip_suffix('.').unwrap_or(name),
                &spec.external_name,
                report,
            );
        }
    }
}

fn check_cluster_ip(spec: &Spec<'_>, old: Option<&Spec<'_>>, report: &mut Report) {
    let stored = old.and_then(|old| old.cluster_ip.non_empty());
    if spec.is(ServiceType::ExternalName) {
        if spec.cluster_ip.non_empty().is_some_and(|address| Some(address) != stored) {
            let is_allocated = old.is_some() && stored.is_none() && spec.cluster_ip.get() != Some(HEADLESS);
            let rule = if is_allocated { &CLUSTER_STATE } else { &TYPE_FIELDS };
            report.forbidden(rule, &spec.cluster_ip, "must not be set when the type is ExternalName");
        }
        return;
    }
    // An address that is left out stays what it was.
    let Some(address) = spec.cluster_ip.non_empty_or(stored.unwrap_or_default()) else { return };
    if address == HEADLESS && spec.has_node_ports() {
        let blamed = if spec.cluster_ip.is_empty() { &spec.kind } else { &spec.cluster_ip };
        report.invalid(
            &TYPE_FIELDS,
            blamed,
            "a headless Service (clusterIP: None) must have the type ClusterIP",
        );
    } else if address != HEADLESS && spec.ports.is_empty() {
        report.required(&PORTS, &spec.ports, "a Service needs a port unless it is headless");
    }
}

fn check_node_ports(spec: &Spec<'_>, old: Option<&Spec<'_>>, report: &mut Report) {
    if !spec.is(ServiceType::ClusterIp) {
        return;
    }
    let had_node_ports = old.into_iter().filter(|old| old.has_node_ports());
    let stored: HashSet<i32> =
        had_node_ports.flat_map(|old| old.ports.values()).filter_map(|port| port.node_port.or(0)).collect();
    // The cluster chose each number that the old manifest left out, and may have chosen this one.
    let rule = if stored.contains(&0) { &CLUSTER_STATE } else { &TYPE_FIELDS };
    for port in spec.ports.values() {
        if port.node_port.get().is_some_and(|number| number != 0 && !stored.contains(&number)) {
            report.forbidden(rule, &port.node_port, "must not be set when the type is ClusterIP");
        }
    }
}

fn check_load_balancer(spec: &Spec<'_>, old: Option<&Spec<'_>>, report: &mut Report) {
    if spec.is(ServiceType::LoadBalancer) {
        return QUALIFIED_NAME.unless_absent(&ADDRESSES, &spec.class, report);
    }
    let balancer = old.filter(|old| old.is(ServiceType::LoadBalancer));
    if !spec.source_ranges.items().is_empty() {
        report.forbidden(&TYPE_FIELDS, &spec.source_ranges, ONLY_LOAD_BALANCER);
    }
    if spec.class.is_present() && spec.class.get() != balancer.and_then(|old| old.class.get()) {
        report.forbidden(&TYPE_FIELDS, &spec.class, ONLY_LOAD_BALANCER);
    }
    let allocates = &spec.allocates_node_ports;
    if allocates.is_present() && allocates.get() != balancer.and_then(|old| old.allocates_node_ports.or(true))
    {
        report.forbidden(&TYPE_FIELDS, allocates, ONLY_LOAD_BALANCER);
    }
}

fn check_traffic_policy(spec: &Spec<'_>, old: Option<&Spec<'_>>, report: &mut Report) {
    let reachable = old.filter(|old| old.takes_outside_traffic());
    if let Some(policy) = spec.traffic_policy.non_empty()
        && !spec.takes_outside_traffic()
        && Some(policy) != reachable.and_then(|old| old.traffic_policy.non_empty_or("Cluster"))
    {
        let detail = "may only be set on a NodePort or LoadBalancer, or beside externalIPs";
        report.invalid(&TYPE_FIELDS, &spec.traffic_policy, detail);
    }
    let stored = old.filter(|old| old.has_health_check()).and_then(|old| old.health_check_port.or(0));
    if let Some(number @ 1..) = spec.health_check_port.get()
        && !spec.has_health_check()
        && Some(number) != stored
    {
        let rule = if stored == Some(0) { &CLUSTER_STATE } else { &TYPE_FIELDS };
        let detail = "may only be set on a LoadBalancer with externalTrafficPolicy: Local";
        report.invalid(rule, &spec.health_check_port, detail);
    }
}
