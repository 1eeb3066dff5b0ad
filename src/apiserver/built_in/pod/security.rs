//! Security contexts.

use super::model::{PodSpec, Profile, SecurityContext};
use crate::apiserver::built_in::syntax::{require, within};
use crate::engine::{Report, rules};

rules! {
    SECURITY_CONTEXT = "kubernetes/security-context" {
        summary: "a security context has possible ids and complete profiles, and does not contradict itself",
        why: "A privileged container can always gain privileges, and a Localhost profile needs its name.",
        failing: "spec: {containers: [{name: web, image: web, securityContext: {privileged: true, allowPrivilegeEscalation: false}}]}",
        passing: "spec: {containers: [{name: web, image: web, securityContext: {privileged: false, allowPrivilegeEscalation: false}}]}",
    }
}

const MAX_ID: i64 = i32::MAX as i64;

pub fn check(spec: &PodSpec<'_>, report: &mut Report) {
    let of_containers = spec.all_containers().filter_map(|container| container.security_context.get());
    for context in spec.security_context.get().into_iter().chain(of_containers) {
        check_context(context, report);
    }
    if spec.host_pid.get() == Some(true) && spec.share_process_namespace.get() == Some(true) {
        report.invalid(&SECURITY_CONTEXT, &spec.share_process_namespace, "must not be true beside hostPID");
    }
}

fn check_context(context: &SecurityContext<'_>, report: &mut Report) {
    let ids = [&context.run_as_user, &context.run_as_group, &context.fs_group];
    for id in ids.into_iter().chain(context.supplemental_groups.items()) {
        within(&SECURITY_CONTEXT, id, 0..=MAX_ID, report);
    }
    if context.privileged.get() == Some(true) && context.allow_privilege_escalation.get() == Some(false) {
        let detail = "must not be false in a privileged container";
        report.invalid(&SECURITY_CONTEXT, &context.allow_privilege_escalation, detail);
    }
    for profile in context.seccomp_profile.get().into_iter().chain(context.app_armor_profile.get()) {
        check_profile(profile, report);
    }
}

fn check_profile(Profile { kind, localhost_profile }: &Profile<'_>, report: &mut Report) {
    require(&SECURITY_CONTEXT, kind, report);
    match kind.get() {
        Some("Localhost") if localhost_profile.is_absent() => {
            report.required(&SECURITY_CONTEXT, localhost_profile, "the type Localhost needs it");
        }
        Some("RuntimeDefault" | "Unconfined") if localhost_profile.is_present() => {
            report.invalid(
                &SECURITY_CONTEXT,
                localhost_profile,
                "may only be set when the type is Localhost",
            );
        }
        _ => {}
    }
}
