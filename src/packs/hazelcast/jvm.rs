//! The members' JVM arguments.

use super::model::Jvm;
use crate::engine::{Report, rules};

rules! {
    ARG_DUPLICATE = "hazelcast/jvm-arg-duplicate" {
        summary: "no JVM argument repeats a typed setting",
        why: "The operator turns `jvm.memory` and `jvm.gc` into flags, and the JVM would silently ignore one of \
              the two values.",
        failing: "spec: {jvm: {memory: {maxRAMPercentage: '80.0'}, args: ['-XX:MaxRAMPercentage=60.0']}}",
        passing: "spec: {jvm: {memory: {maxRAMPercentage: '80.0'}, args: ['-XX:MinRAMPercentage=60.0']}}",
    }
}

pub fn check(jvm: &Jvm<'_>, report: &mut Report) {
    let Jvm { args, memory, gc } = jvm;
    let collects_with = |collector| gc.collector.get() == Some(collector);
    let settings = [
        (memory.initial.is_present(), "-XX:InitialRAMPercentage", "memory.initialRAMPercentage"),
        (memory.min.is_present(), "-XX:MinRAMPercentage", "memory.minRAMPercentage"),
        (memory.max.is_present(), "-XX:MaxRAMPercentage", "memory.maxRAMPercentage"),
        (gc.logging.is_present(), "-verbose:gc", "gc.logging"),
        (collects_with("Serial"), "-XX:+UseSerialGC", "gc.collector"),
        (collects_with("Parallel"), "-XX:+UseParallelGC", "gc.collector"),
        (collects_with("G1"), "-XX:+UseG1GC", "gc.collector"),
    ];
    for arg in args.items() {
        let text = arg.get().unwrap_or_default();
        if let Some((_, flag, setting)) =
            settings.iter().find(|(is_set, flag, _)| *is_set && text.contains(flag))
        {
            // Only the flag is shown, as the rest of the argument may set a password.
            report
                .duplicate(&ARG_DUPLICATE, arg, format!("is already set by spec.jvm.{setting}"))
                .showing(*flag);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::testing::table;

    #[test]
    fn each_setting_claims_its_own_flag() {
        let args = "['-XX:InitialRAMPercentage=1', '-XX:MinRAMPercentage=1', '-Da=b -XX:MaxRAMPercentage=1', \
                    '-verbose:gc', '-XX:+UseSerialGC', '-XX:+UseParallelGC', '-XX:+UseG1GC', '-xx:+useg1gc']";
        let beside = |setting| format!("spec: {{jvm: {{args: {args}, {setting}}}}}");
        table(
            &ARG_DUPLICATE,
            &[
                ("no setting", &beside("memory: {}, gc: {collector: ''}"), &[]),
                ("initial", &beside("memory: {initialRAMPercentage: '1'}"), &["spec.jvm.args[0] Duplicate"]),
                (
                    "empty is a value",
                    &beside("memory: {minRAMPercentage: ''}"),
                    &["spec.jvm.args[1] Duplicate"],
                ),
                (
                    "anywhere in it",
                    &beside("memory: {maxRAMPercentage: '1'}"),
                    &["spec.jvm.args[2] Duplicate"],
                ),
                ("false is a value", &beside("gc: {logging: false}"), &["spec.jvm.args[3] Duplicate"]),
                ("Serial", &beside("gc: {collector: Serial}"), &["spec.jvm.args[4] Duplicate"]),
                ("Parallel", &beside("gc: {collector: Parallel}"), &["spec.jvm.args[5] Duplicate"]),
                (
                    "every clash",
                    &beside("gc: {collector: G1, logging: true}"),
                    &["spec.jvm.args[3] Duplicate", "spec.jvm.args[6] Duplicate"],
                ),
            ],
        );
    }
}
