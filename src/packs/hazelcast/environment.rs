//! The environment variables of members.

use super::context::Context;
use super::examples::{LICENSED, WITH_LICENSE_ON_NEWEST};
use super::model::{Spec, Text};
use super::release::{Release, V5_13, V5_17};
use crate::engine::reader::{List, Section, model};
use crate::engine::{Report, rules};

const RESERVED_PREFIX: &str = "HZ_";

rules! {
    RESERVED = "hazelcast/env-reserved-prefix" {
        summary: "no environment variable starts with `HZ_`",
        why: "Such a variable would override the configuration that the operator generates. The rule holds \
              from 5.13 on, and for lite members from 5.17 on.",
        base: Some(LICENSED),
        given: WITH_LICENSE_ON_NEWEST,
        failing: "spec: {env: [{name: HZ_CLUSTERNAME, value: shop}]}",
        passing: "spec: {env: [{name: TZ, value: UTC}]}",
    }
}

type Variables<'a> = List<'a, &'a Variable<'a>>;

model! {
    struct Variable<'a> {
        name: Text<'a>,
    }

    struct LiteMember<'a> {
        env: Variables<'a>,
    }
}

pub fn check<'a>(spec: &Spec<'a>, release: Release, context: &Context<'a>, report: &mut Report) {
    if release >= V5_13 {
        let variables: Variables<'_> = context.read(spec.env, report);
        check_names(&variables, report);
    }
    if release >= V5_17 {
        let lite_member: Section<'_, LiteMember<'_>> = context.read(spec.lite_member, report);
        check_names(&lite_member.env, report);
    }
}

fn check_names(variables: &Variables<'_>, report: &mut Report) {
    for variable in variables.values() {
        if variable.name.get().is_some_and(|name| name.starts_with(RESERVED_PREFIX)) {
            report.invalid(&RESERVED, &variable.name, format!("must not start with {RESERVED_PREFIX}"));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn the_prefix_is_reserved_from_the_release_that_has_the_list() {
        let on = |release| {
            format!(
                "{{spec: {{env: [{{name: HZ}}, {{name: HZ_A}}], liteMember: {{env: [{{name: HZ_B}}]}}}},
                  given: {{flags: [--hazelcast-operator={release}]}}}}"
            )
        };
        let (member, lite) = ("spec.env[1].name Invalid", "spec.liteMember.env[0].name Invalid");
        table(
            &RESERVED,
            &[
                ("5.12", &on("5.12"), &[]),
                ("5.16", &on("5.16"), &[member]),
                ("5.17", &on("5.17"), &[member, lite]),
            ],
        );
    }
}
