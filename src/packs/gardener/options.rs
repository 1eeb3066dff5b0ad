//! A `MachineClass`'s options for the metadata service and the CPU.

use super::model::{CpuOptions, MetadataOptions, ProviderSpec, Text};
use crate::engine::{Report, Rule, rules};

/// The range that AWS accepts, and 0 for its default.
const HOP_LIMITS: std::ops::RangeInclusive<i32> = 0..=64;

const SWITCH: [&str; 2] = ["enabled", "disabled"];

rules! {
    HOP_LIMIT = "gardener/metadata-hop-limit-range" {
        summary: "the metadata service's hop limit is from 0 to 64",
        why: "AWS allows no more hops than that.",
        failing: "providerSpec: {instanceMetadataOptions: {httpPutResponseHopLimit: 65}}",
        passing: "providerSpec: {instanceMetadataOptions: {httpPutResponseHopLimit: 2}}",
    }
    METADATA_SWITCH = "gardener/metadata-switch-value" {
        summary: "the metadata service is enabled or disabled, and its tokens required or optional",
        why: "AWS knows only these words: the first two for `httpEndpoint` and `httpProtocolIpv6`, the others for \
              `httpTokens`.",
        failing: "providerSpec: {instanceMetadataOptions: {httpTokens: enabled}}",
        passing: "providerSpec: {instanceMetadataOptions: {httpTokens: required}}",
    }
    CPU_PAIRED = "gardener/cpu-options-paired" {
        summary: "the core count and the threads for each core are set together",
        why: "The provider takes both or neither.",
        failing: "providerSpec: {cpuOptions: {threadsPerCore: 1}}",
        passing: "providerSpec: {cpuOptions: {threadsPerCore: 1, coreCount: 1}}",
    }
    THREADS_PER_CORE = "gardener/threads-per-core-range" {
        summary: "a core has 1 or 2 threads",
        why: "The setting only turns simultaneous multithreading off or on.",
        failing: "providerSpec: {cpuOptions: {coreCount: 1, threadsPerCore: 4}}",
        passing: "providerSpec: {cpuOptions: {coreCount: 1, threadsPerCore: 2}}",
    }
    SEV_SNP = "gardener/sev-snp-value" {
        summary: "AMD SEV-SNP is enabled or disabled",
        why: "AWS knows only these two words. Leave the field out for the default.",
        failing: "providerSpec: {cpuOptions: {amdSevSnp: required}}",
        passing: "providerSpec: {cpuOptions: {amdSevSnp: disabled}}",
    }
}

pub fn check(spec: &ProviderSpec<'_>, report: &mut Report) {
    check_metadata(&spec.metadata_options, report);
    check_cpu(&spec.cpu_options, report);
}

fn check_metadata(options: &MetadataOptions<'_>, report: &mut Report) {
    if options.hop_limit.get().is_some_and(|hops| !HOP_LIMITS.contains(&hops)) {
        let detail = format!("must be from {} to {}", HOP_LIMITS.start(), HOP_LIMITS.end());
        report.invalid(&HOP_LIMIT, &options.hop_limit, detail);
    }
    for (switch, words) in
        [(&options.endpoint, SWITCH), (&options.ipv6, SWITCH), (&options.tokens, ["required", "optional"])]
    {
        if !switch.is_empty() {
            either(&METADATA_SWITCH, switch, words, report);
        }
    }
}

fn check_cpu(CpuOptions { cores, threads_per_core, sev_snp }: &CpuOptions<'_>, report: &mut Report) {
    if cores.is_present() && threads_per_core.is_absent() {
        report.required(&CPU_PAIRED, threads_per_core, "must be set beside coreCount");
    } else if cores.is_absent() && threads_per_core.is_present() {
        report.required(&CPU_PAIRED, cores, "must be set beside threadsPerCore").gates_later_rules();
    } else if threads_per_core.get().is_some_and(|threads| !matches!(threads, 1 | 2)) {
        report.invalid(&THREADS_PER_CORE, threads_per_core, "must be 1 or 2");
    }
    either(&SEV_SNP, sev_snp, SWITCH, report);
}

/// Reports text that is set, and is neither of two words.
fn either(rule: &'static Rule, field: &Text<'_>, [on, off]: [&str; 2], report: &mut Report) {
    if field.get().is_some_and(|word| word != on && word != off) {
        report.invalid(rule, field, format!("must be {on} or {off}"));
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::packs::gardener::testing::current;

    #[test]
    fn the_hop_limit_is_in_range() {
        let hops = |limit| format!("instanceMetadataOptions: {{httpPutResponseHopLimit: {limit}}}");
        let invalid = &["instanceMetadataOptions.httpPutResponseHopLimit Invalid"];
        current(
            &HOP_LIMIT,
            &[
                ("-1", &hops(-1), invalid),
                ("0", &hops(0), &[]),
                ("64", &hops(64), &[]),
                ("65", &hops(65), invalid),
            ],
        );
    }

    #[test]
    fn each_switch_has_its_own_two_words() {
        let set = |switch, tokens| {
            format!(
                "instanceMetadataOptions: {{httpEndpoint: {switch}, httpProtocolIpv6: {switch}, httpTokens: {tokens}}}"
            )
        };
        current(
            &METADATA_SWITCH,
            &[
                ("on", &set("enabled", "required"), &[]),
                ("off", &set("disabled", "optional"), &[]),
                ("empty", &set("''", "''"), &[]),
                (
                    "swapped",
                    &set("required", "enabled"),
                    &[
                        "instanceMetadataOptions.httpEndpoint Invalid",
                        "instanceMetadataOptions.httpProtocolIpv6 Invalid",
                        "instanceMetadataOptions.httpTokens Invalid",
                    ],
                ),
            ],
        );
    }

    #[test]
    fn cores_and_threads_come_together() {
        current(
            &CPU_PAIRED,
            &[
                ("neither", "cpuOptions: {}", &[]),
                ("0 is set", "cpuOptions: {coreCount: 0}", &["cpuOptions.threadsPerCore Required"]),
                ("threads alone", "cpuOptions: {threadsPerCore: 2}", &["cpuOptions.coreCount Required"]),
            ],
        );
        let threads = |count| format!("cpuOptions: {{coreCount: 4, threadsPerCore: {count}}}");
        let invalid = &["cpuOptions.threadsPerCore Invalid"];
        current(
            &THREADS_PER_CORE,
            &[
                ("0", &threads(0), invalid),
                ("1", &threads(1), &[]),
                ("2", &threads(2), &[]),
                ("3", &threads(3), invalid),
                ("not judged alone", "cpuOptions: {threadsPerCore: 3}", &[]),
            ],
        );
    }

    #[test]
    fn sev_snp_is_a_switch() {
        current(
            &SEV_SNP,
            &[
                ("on", "cpuOptions: {amdSevSnp: enabled}", &[]),
                ("empty is set", "cpuOptions: {amdSevSnp: ''}", &["cpuOptions.amdSevSnp Invalid"]),
            ],
        );
    }
}
