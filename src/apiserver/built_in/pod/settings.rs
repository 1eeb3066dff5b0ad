//! What a Pod says beside its containers and volumes: names, DNS and tolerations.

use super::model::{PodSpec, Toleration};
use crate::apiserver::built_in::metadata::check_labels;
use crate::apiserver::built_in::syntax::{
    DNS_LABEL, DNS_SUBDOMAIN, IP_ADDRESS, LABEL_VALUE, QUALIFIED_NAME, within,
};
use crate::engine::{Report, rules};

rules! {
    POD_SETTINGS = "kubernetes/pod-settings" {
        summary: "the names that a Pod uses are well formed, and its deadline is positive",
        why: "A ServiceAccount, node or class with such a name cannot exist. A host name is one DNS label.",
        failing: "spec: {runtimeClassName: ''}",
        passing: "spec: {runtimeClassName: gvisor}",
    }
    DNS = "kubernetes/pod-dns" {
        summary: "a Pod has name servers, and they and its host aliases are IP addresses",
        why: "They go into resolv.conf, which takes three servers, and into the hosts file.",
        failing: "spec: {dnsPolicy: None}",
        passing: "spec: {dnsPolicy: None, dnsConfig: {nameservers: [10.0.0.10]}}",
    }
    TOLERATION = "kubernetes/toleration" {
        summary: "a toleration's key, operator, value and effect fit together",
        why: "Exists takes no value, and only Exists may go without a key. Only NoExecute can be tolerated for a time.",
        failing: "spec: {tolerations: [{key: gpu, operator: Exists, value: 'true'}]}",
        passing: "spec: {tolerations: [{key: gpu, operator: Equal, value: 'true'}]}",
    }
}

const MAX_NAMESERVERS: usize = 3;

pub fn check(spec: &PodSpec<'_>, report: &mut Report) {
    for name in [&spec.service_account_name, &spec.node_name, &spec.priority_class_name] {
        DNS_SUBDOMAIN.unless_empty(&POD_SETTINGS, name, report);
    }
    DNS_SUBDOMAIN.unless_absent(&POD_SETTINGS, &spec.runtime_class_name, report);
    within(&POD_SETTINGS, &spec.active_deadline, 1..=i64::from(i32::MAX), report);
    check_labels(&spec.node_selector, report);
    check_dns(spec, report);
    spec.tolerations.values().for_each(|toleration| check_toleration(toleration, report));
}

pub fn check_host_name(spec: &PodSpec<'_>, report: &mut Report) {
    DNS_LABEL.unless_empty(&POD_SETTINGS, &spec.hostname, report);
    DNS_LABEL.unless_empty(&POD_SETTINGS, &spec.subdomain, report);
}

fn check_dns(spec: &PodSpec<'_>, report: &mut Report) {
    let has_own_servers = spec.dns_policy.get() == Some("None");
    if has_own_servers && spec.dns_config.is_absent() {
        report.required(&DNS, &spec.dns_config, "the dnsPolicy None needs it");
    }
    if let Some(config) = spec.dns_config.get() {
        let servers = &config.nameservers;
        if has_own_servers && servers.is_empty() {
            report.required(&DNS, servers, "the dnsPolicy None needs at least one");
        } else if servers.items().len() > MAX_NAMESERVERS {
            report.invalid(&DNS, servers, format!("must have at most {MAX_NAMESERVERS} items"));
        }
        servers.items().iter().for_each(|server| IP_ADDRESS.always(&DNS, server, report));
    }
    spec.host_aliases.values().for_each(|alias| IP_ADDRESS.always(&DNS, &alias.ip, report));
}

fn check_toleration(toleration: &Toleration<'_>, report: &mut Report) {
    let Toleration { key, operator, value, effect, seconds } = toleration;
    QUALIFIED_NAME.unless_empty(&TOLERATION, key, report);
    match operator.non_empty_or("Equal") {
        Some("Equal") if key.is_empty() => {
            report.invalid(&TOLERATION, operator, "must be Exists in a toleration without a key");
        }
        Some("Equal") => LABEL_VALUE.unless_empty(&TOLERATION, value, report),
        Some("Exists") if value.non_empty().is_some() => {
            report.invalid(&TOLERATION, operator, "must be Equal in a toleration with a value");
        }
        _ => {}
    }
    if seconds.is_present() && matches!(effect.or(""), Some("" | "NoSchedule" | "PreferNoSchedule")) {
        report.invalid(&TOLERATION, effect, "must be NoExecute beside tolerationSeconds");
    }
}
