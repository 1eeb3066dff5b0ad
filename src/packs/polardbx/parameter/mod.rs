//! Database parameters, whose values a template constrains.

mod fault;
mod formula;
mod template;
#[cfg(test)]
mod tests;
mod value;

use std::sync::{Arc, LazyLock};

use self::fault::Fault;
use self::formula::Limits;
use self::template::Entries;
use super::dialect::DIALECT;
use super::kinds::{CLUSTER, PARAMETER, TEMPLATE};
use super::model::Text;
use crate::engine::reader::{Arena, List, Reader, Section, model};
use crate::engine::{Class, Fact, Facts, Index, Report, Request, Scope, rules};
use crate::json::Value;
use crate::packs::references::References;

const TUNING: Option<&str> = Some(
    "{apiVersion: polardbx.aliyun.com/v1, kind: PolarDBXParameter, metadata: {name: tuning},
      spec: {clusterName: orders, templateName: stock}}",
);

const WITH_CLUSTER_AND_TEMPLATE: &str = "with:
  - apiVersion: polardbx.aliyun.com/v1
    kind: PolarDBXCluster
    metadata: {name: orders}
    spec: {topology: {nodes: {dn: {template: {resources: {limits: {cpu: 4, memory: 16Gi}}}}}}}
  - apiVersion: polardbx.aliyun.com/v1
    kind: PolarDBXParameterTemplate
    metadata: {name: stock}
    spec: {nodeType: {dn: {name: dn, paramList: [{name: max_connections, unit: INT, optional: '[1-100000]'}]}}}
  - apiVersion: polardbx.aliyun.com/v1
    kind: PolarDBXParameter
    metadata: {name: billing-tuning}
    spec: {clusterName: billing, templateName: stock}";

rules! {
    TEMPLATE_REQUIRED = "polardbx/parameter-template-required" {
        summary: "parameters name their template",
        why: "The template says which values are allowed, and which need a restart.",
        base: TUNING,
        given: WITH_CLUSTER_AND_TEMPLATE,
        failing: "spec: {templateName: null}",
        passing: "{}",
    }
    TEMPLATE_EXISTS = "polardbx/parameter-template-exists" {
        summary: "the template of the parameters exists",
        why: "No value can be checked or applied without it.",
        base: TUNING,
        given: WITH_CLUSTER_AND_TEMPLATE,
        failing: "spec: {templateName: stok}",
        passing: "{}",
    }
    CLUSTER_REQUIRED = "polardbx/parameter-cluster-required" {
        summary: "parameters name their cluster",
        why: "The operator applies them to that cluster.",
        base: TUNING,
        given: WITH_CLUSTER_AND_TEMPLATE,
        failing: "spec: {clusterName: null}",
        passing: "{}",
    }
    CLUSTER_EXISTS = "polardbx/parameter-cluster-exists" {
        summary: "the cluster of the parameters exists",
        why: "The operator has nothing to apply them to otherwise, and formulas read its resources.",
        base: TUNING,
        given: WITH_CLUSTER_AND_TEMPLATE,
        failing: "spec: {clusterName: order}",
        passing: "{}",
    }
    UNIQUE = "polardbx/parameter-unique" {
        summary: "a cluster has one PolarDBXParameter for a template",
        why: "Two would each undo what the other has set.",
        base: TUNING,
        given: WITH_CLUSTER_AND_TEMPLATE,
        failing: "spec: {clusterName: billing}",
        passing: "{}",
    }
    VALUE = "polardbx/parameter-value" {
        summary: "a value suits the entry of its name in the template",
        why: "The entry's `unit` says what sort of value it is, `optional` gives the range or the choices, and \
              `divisibilityFactor` the step. A parameter without an entry may have any value.",
        base: TUNING,
        given: WITH_CLUSTER_AND_TEMPLATE,
        failing: "spec: {nodeType: {dn: {name: dn, paramList: [{name: max_connections, value: '200000'}]}}}",
        passing: "spec: {nodeType: {dn: {name: dn,
                  paramList: [{name: max_connections, value: '{DBInstanceClassCPU*500}'}]}}}",
    }
    MISREAD = "polardbx/parameter-value-misread" {
        class: Class::Advice,
        summary: "the operator reads a value as it is written",
        why: "It skips what it does not know in a formula, takes a DOUBLE that is no number for 0, and ignores \
              a third time in an hour range. It admits the value if what is left suits the template.",
        base: TUNING,
        given: WITH_CLUSTER_AND_TEMPLATE,
        failing: "spec: {nodeType: {dn: {name: dn,
                  paramList: [{name: max_connections, value: '{DBInstanceClassCPU^2}'}]}}}",
        passing: "spec: {nodeType: {dn: {name: dn,
                  paramList: [{name: max_connections, value: '{DBInstanceClassCPU*DBInstanceClassCPU}'}]}}}",
    }
}

model! {
    struct Parameters<'a> {
        spec: Section<'a, Spec<'a>>,
    }

    struct Spec<'a> {
        cluster: Text<'a> = "clusterName",
        template: Text<'a> = "templateName",
        roles: Section<'a, Roles<'a>> = "nodeType",
    }

    struct Roles<'a> {
        cn: Section<'a, Role<'a>>,
        dn: Section<'a, Role<'a>>,
        gms: Section<'a, Role<'a>>,
    }

    struct Role<'a> {
        parameters: List<'a, &'a Parameter<'a>> = "paramList",
    }

    struct Parameter<'a> {
        name: Text<'a>,
        value: Text<'a>,
    }
}

/// PolarDBXParameters, by their cluster and template.
static BY_CLUSTER_AND_TEMPLATE: LazyLock<Arc<Index>> = LazyLock::new(|| {
    let keys = |object: Value<'_>| {
        vec![key(object.text_at(&["spec", "clusterName"]), object.text_at(&["spec", "templateName"]))]
    };
    Arc::new(Index {
        id: "polardbx/parameters".to_owned(),
        kind: PARAMETER,
        only: None,
        keeps_objects: false,
        keys: Box::new(keys),
    })
});

pub fn indexes() -> Vec<Arc<Index>> {
    vec![BY_CLUSTER_AND_TEMPLATE.clone()]
}

/// A name may hold any character here, so a length keeps the two apart.
fn key(cluster: &str, template: &str) -> String {
    format!("{}:{cluster}{template}", cluster.len())
}

pub fn check(request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
    let arena = Arena::new();
    let spec = Reader::new(&arena, DIALECT, report).read::<Parameters<'_>>(request.object).spec;
    let references = References::of(request, facts);
    if spec.template.is_empty() {
        report.required(&TEMPLATE_REQUIRED, &spec.template, "must name a PolarDBXParameterTemplate");
    }
    let template = references.read(&TEMPLATE_EXISTS, &TEMPLATE, &spec.template, report);
    if spec.cluster.is_empty() {
        report.required(&CLUSTER_REQUIRED, &spec.cluster, "must name a PolarDBXCluster");
    }
    let cluster = references.read(&CLUSTER_EXISTS, &CLUSTER, &spec.cluster, report);
    check_unique(&spec, request, facts, report);
    if let Some(template) = template {
        let limits = cluster.and_then(|cluster| Limits::of(cluster.root()));
        check_values(&spec.roles, template.root(), limits, report);
    }
}

fn check_unique(spec: &Spec<'_>, request: &Request<'_>, facts: &Facts<'_>, report: &mut Report) {
    let Some(names) = spec.cluster.non_empty().zip(spec.template.non_empty()) else { return };
    let scope = Scope::Namespace(request.namespace.to_owned());
    match facts.duplicate(&BY_CLUSTER_AND_TEMPLATE, scope, &key(names.0, names.1), request) {
        Fact::Present(_) => {
            let detail = "another PolarDBXParameter has this template for this cluster";
            report.duplicate(&UNIQUE, &spec.template, detail).amounts(names);
        }
        Fact::Absent => {}
        Fact::Unknown(why) => {
            report.unchecked(&UNIQUE, &spec.template, &why);
        }
    }
}

fn check_values(roles: &Roles<'_>, template: Value<'_>, limits: Option<Limits>, report: &mut Report) {
    let (cn, dn) = (Entries::of(template, "cn"), Entries::of(template, "dn"));
    let own_gms = Entries::of(template, "gms");
    let gms = if own_gms.is_empty() { &dn } else { &own_gms };
    check_role(&roles.cn, &[&cn], limits, report);
    if roles.gms.is_absent() {
        // The metadata store then runs with the values of the data nodes.
        check_role(&roles.dn, &[&dn, gms], limits, report);
    } else {
        check_role(&roles.dn, &[&dn], limits, report);
        check_role(&roles.gms, &[gms], limits, report);
    }
}

fn check_role(role: &Role<'_>, lists: &[&Entries<'_>], limits: Option<Limits>, report: &mut Report) {
    for parameter in role.parameters.values() {
        let Some((name, value)) = parameter.name.or("").zip(parameter.value.or("")) else { continue };
        let faults = lists.iter().filter_map(|entries| entries.allowed(name)?.check(value, limits).err());
        let (rule, detail) = match faults.max() {
            Some(Fault::Refused(detail)) => (&VALUE, detail),
            Some(Fault::Misread(detail)) => (&MISREAD, detail),
            None => continue,
        };
        report.invalid(rule, &parameter.value, detail).showing(value).amounts((name, value));
    }
}
