//! Roles and their bindings.

use super::examples::{ROLE, ROLE_BINDING};
use super::subject::{Objects, Subject, Text};
use super::syntax::{DNS_SUBDOMAIN, PATH_SEGMENT, one_of, require};
use crate::engine::reader::{List, Section, model};
use crate::engine::{Report, Rule, rules};

rules! {
    POLICY_RULE = "kubernetes/role-rule" {
        summary: "a role's rule has verbs, and either groups and resources or, in a ClusterRole, URLs",
        why: "The core group is written \"\", and cannot be left out.",
        base: Some(ROLE),
        failing: "rules: [{resources: [pods], verbs: [get]}]",
        passing: "rules: [{apiGroups: [''], resources: [pods], verbs: [get]}]",
    }
    ROLE_REF = "kubernetes/role-ref" {
        summary: "a binding names a ClusterRole or, in a namespace, a Role",
        why: "The apiGroup of the reference has no version.",
        base: Some(ROLE_BINDING),
        failing: "roleRef: {apiGroup: rbac.authorization.k8s.io/v1}",
        passing: "roleRef: {apiGroup: rbac.authorization.k8s.io}",
    }
    SUBJECT = "kubernetes/binding-subject" {
        summary: "a subject is a named User, Group or ServiceAccount, in the group of its kind",
        why: "A ServiceAccount is in the core group, and a ClusterRoleBinding must name its namespace.",
        base: Some(ROLE_BINDING),
        failing: "subjects: [{kind: ServiceAccount, name: web, apiGroup: rbac.authorization.k8s.io}]",
        passing: "subjects: [{kind: ServiceAccount, name: web}]",
    }
}

const GROUP: &str = "rbac.authorization.k8s.io";

model! {
    struct Role<'a> {
        rules: Objects<'a, PolicyRule<'a>>,
    }
    struct PolicyRule<'a> {
        verbs: List<'a, &'a str>,
        api_groups: List<'a, &'a str> = "apiGroups",
        resources: List<'a, &'a str>,
        resource_names: List<'a, &'a str> = "resourceNames",
        urls: List<'a, &'a str> = "nonResourceURLs",
    }
    struct Binding<'a> {
        role: Section<'a, Reference<'a>> = "roleRef",
        subjects: Objects<'a, Reference<'a>>,
    }
    struct Reference<'a> {
        api_group: Text<'a> = "apiGroup",
        kind: Text<'a>,
        name: Text<'a>,
        namespace: Text<'a>,
    }
}

pub fn check_role(subject: &Subject<'_>, report: &mut Report) {
    for PolicyRule { verbs, api_groups, resources, resource_names, urls } in
        subject.read::<Role<'_>>().rules.values()
    {
        if verbs.is_empty() {
            report.required(&POLICY_RULE, verbs, "a rule needs at least one verb");
        }
        if urls.is_empty() {
            if api_groups.is_empty() {
                report.required(
                    &POLICY_RULE,
                    api_groups,
                    "a rule needs at least one group; the core group is \"\"",
                );
            }
            if resources.is_empty() {
                report.required(&POLICY_RULE, resources, "a rule needs at least one resource");
            }
        } else if urls.is_present() && subject.kind == "Role" {
            report.invalid(&POLICY_RULE, urls, "may only be set in a ClusterRole");
        } else if urls.is_present()
            && [api_groups, resources, resource_names].iter().any(|list| !list.items().is_empty())
        {
            report.invalid(&POLICY_RULE, urls, "must be in a rule of its own, without groups and resources");
        }
    }
}

pub fn check_binding(subject: &Subject<'_>, report: &mut Report) {
    let Binding { role, subjects } = subject.read::<Binding<'_>>().model();
    let is_namespaced = subject.kind == "RoleBinding";
    check_group(&ROLE_REF, &role.api_group, GROUP, report);
    let role_kinds: &[&str] = if is_namespaced { &["Role", "ClusterRole"] } else { &["ClusterRole"] };
    one_of(&ROLE_REF, &role.kind, role_kinds, report);
    PATH_SEGMENT.required(&ROLE_REF, &role.name, report);

    for Reference { api_group, kind, name, namespace } in subjects.values() {
        require(&SUBJECT, name, report);
        one_of(&SUBJECT, kind, &["ServiceAccount", "User", "Group"], report);
        match kind.get() {
            Some("ServiceAccount") => {
                DNS_SUBDOMAIN.unless_empty(&SUBJECT, name, report);
                check_group(&SUBJECT, api_group, "", report);
                if !is_namespaced {
                    require(&SUBJECT, namespace, report);
                }
            }
            Some("User" | "Group") => check_group(&SUBJECT, api_group, GROUP, report),
            _ => {}
        }
    }
}

/// A group that is left out is the right one.
fn check_group(rule: &'static Rule, field: &Text<'_>, group: &str, report: &mut Report) {
    if !field.is_empty() {
        one_of(rule, field, &[group], report);
    }
}
