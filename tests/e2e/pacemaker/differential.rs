//! Seeded random configurations go to both fieldgate and `crm_simulate`.
//!
//! `FIELDGATE_DIFFERENTIAL_COUNT` of them must reach the dry run. They are generated from consecutive seeds,
//! starting at `FIELDGATE_DIFFERENTIAL_SEED`, so a count of 1 repeats any one of them.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use serde_json::{Value, json};

use super::cib::{self, list, primitives, text};
use super::generate::Generator;
use super::simulator::Transition;
use crate::harness::{fieldgate, run, scratch};

const STAGE_2_RULES: [&str; 4] =
    ["colocation-non-colocated-group", "order-self", "order-own-member", "order-cycle"];
/// How many other sets of node ids are tried, to show that a difference is a tie which Pacemaker leaves undefined.
const RENUMBERINGS: u64 = 40;

struct Case {
    seed: u64,
    spec: Value,
    manifest: PathBuf,
    is_allowed: bool,
}

/// How far fieldgate's answer is that of `crm_simulate`. Each level includes the ones before it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Agreement {
    None,
    Verdict,
    Placement,
    StartOrder,
}

struct Comparison {
    agreement: Agreement,
    /// Whether they agree in everything, or else Pacemaker has no one answer to agree with.
    is_explained: bool,
}

#[test]
fn the_dry_run_agrees_with_crm_simulate() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().expect(name));
    let count = setting("FIELDGATE_DIFFERENTIAL_COUNT", 300) as usize;
    let cases = cases(setting("FIELDGATE_DIFFERENTIAL_SEED", 0), count, &scratch("differential"));
    let comparisons: Vec<Comparison> = cases.par_iter().map(compare).collect();

    let mut rows = BTreeMap::<String, [usize; 5]>::new();
    for (case, comparison) in cases.iter().zip(&comparisons) {
        let levels = [Agreement::None, Agreement::Verdict, Agreement::Placement, Agreement::StartOrder];
        let strategy = if case.spec["options"]["placementStrategy"].is_null() { "without" } else { "with" };
        for row in [case.category().to_owned(), format!("{strategy} utilization"), "all".to_owned()] {
            let row = rows.entry(row).or_default();
            row.iter_mut()
                .zip(levels)
                .for_each(|(cell, level)| *cell += usize::from(comparison.agreement >= level));
            row[4] += usize::from(comparison.is_explained);
        }
    }
    println!(
        "configurations: [count, same verdict, same placement, same start order, the same or explained]"
    );
    rows.iter().for_each(|(category, row)| println!("{category}: {row:?}"));
    let allowed = cases.iter().filter(|case| case.is_allowed).count();
    println!("{allowed} allowed; the last seed was {:?}", cases.last().map(|case| case.seed));

    let unexplained: Vec<_> = cases.iter().zip(&comparisons).filter(|(_, it)| !it.is_explained).collect();
    let seeds = |agreement: Agreement| -> Vec<u64> {
        unexplained.iter().filter(|(_, it)| it.agreement <= agreement).map(|(case, _)| case.seed).collect()
    };
    assert_eq!(seeds(Agreement::None), [0; 0], "the verdicts differ for these seeds");
    assert!(
        unexplained.len() <= count / 500,
        "the plans differ for the seeds {:?}",
        seeds(Agreement::Placement)
    );
    assert!(count < 100 || (count / 5..count * 4 / 5).contains(&allowed), "both verdicts must be common");
}

/// The first `count` configurations that reach the dry run, with the verdicts of `fieldgate check`.
fn cases(first_seed: u64, count: usize, folder: &Path) -> Vec<Case> {
    let (mut cases, mut seeds) = (Vec::new(), first_seed..);
    while cases.len() < count {
        let batch: Vec<_> =
            seeds.by_ref().take(count - cases.len()).map(|seed| (seed, Generator::spec(seed))).collect();
        let manifests: Vec<_> = batch.iter().map(|(seed, spec)| manifest(*seed, spec)).collect();
        let report = run(&mut fieldgate(&["check", "--output=json", "-"]), &manifests.join("\n"));
        let report: Value = serde_json::from_str(&report.stdout).unwrap();
        assert_eq!(list(&report["results"]).len(), batch.len(), "{}", report["errors"]);

        for (((seed, spec), result), text) in batch.into_iter().zip(list(&report["results"])).zip(manifests) {
            let is_stage_2 =
                |cause: &Value| STAGE_2_RULES.iter().any(|rule| cause["rule"] == format!("pacemaker/{rule}"));
            if !list(&result["causes"]).iter().any(is_stage_2) {
                let manifest = folder.join(format!("{seed}.json"));
                fs::write(&manifest, text).unwrap();
                cases.push(Case { seed, spec, manifest, is_allowed: result["allowed"] == true });
            }
        }
    }
    cases
}

fn manifest(seed: u64, spec: &Value) -> String {
    let (api_version, metadata) =
        ("pacemaker.fieldgate.dev/v1alpha1", json!({"name": format!("seed-{seed}")}));
    json!({"apiVersion": api_version, "kind": "PacemakerCluster", "metadata": metadata, "spec": spec})
        .to_string()
}

/// What `fieldgate plan` prints, which for a deadlock is nothing.
fn plan_of(file: &Path) -> Option<Value> {
    serde_json::from_str(&run(fieldgate(&["plan", "--output=json"]).arg(file), "").stdout).ok()
}

fn compare(case: &Case) -> Comparison {
    let (plan, file) = (plan_of(&case.manifest), case.manifest.with_extension("xml"));
    let simulate = |spec: &Value| {
        fs::write(&file, cib::from_spec(spec)).unwrap();
        Transition::of(spec, &file)
    };
    let transition = simulate(&case.spec);
    if !case.is_running() && !case.reads_unset_attribute() {
        assert_eq!(plan_of(&file), plan, "seed {}: the CIB and the manifest have different plans", case.seed);
    }

    let agreement = case.agreement(plan.as_ref(), &transition);
    // A plan may differ where Pacemaker has no one answer. A verdict must be that of one of its answers.
    let shows_a_tie = |other: Transition| match agreement {
        Agreement::None => case.agreement(plan.as_ref(), &other) > Agreement::None,
        _ => other != transition,
    };
    let mut renumbered = (0..RENUMBERINGS).map(|attempt| simulate(&case.renumbered(attempt)));
    // A transition that hangs while stopping shows no placement to compare with.
    let is_cut_short = agreement == Agreement::Verdict && transition.cannot_stop;
    let is_explained = agreement == Agreement::StartOrder || is_cut_short || renumbered.any(shows_a_tie);
    if agreement < Agreement::StartOrder && is_explained {
        let why = if is_cut_short { "stops deadlock" } else { "there is a tie" };
        println!("seed {} agrees up to {agreement:?}, as {why}: {}", case.seed, case.spec["options"]);
    } else if !is_explained {
        println!(
            "seed {} agrees up to {agreement:?}\n  spec: {}\n  fieldgate: {}\n  crm_simulate: {transition:?}",
            case.seed,
            case.spec,
            plan.unwrap_or_default(),
        );
    }
    Comparison { agreement, is_explained }
}

impl Case {
    fn agreement(&self, plan: Option<&Value>, transition: &Transition) -> Agreement {
        if self.is_allowed != transition.is_acceptable(&self.spec) {
            return Agreement::None;
        }
        let (Some(plan), false) = (plan, transition.is_deadlocked) else {
            return if plan.is_none() && transition.is_deadlocked {
                Agreement::StartOrder
            } else {
                Agreement::Verdict
            };
        };
        let running = plan["placement"].as_object().unwrap().iter().filter(|(_, node)| !node.is_null());
        let rounds = list(&plan["startOrder"]).iter().map(|round| list(round).iter().map(text).collect());
        if running.map(|(id, node)| (id.clone(), text(node))).collect::<BTreeMap<_, _>>()
            != transition.placement
        {
            Agreement::Verdict
        } else if rounds.collect::<Vec<BTreeSet<_>>>() != transition.start_order {
            Agreement::Placement
        } else {
            Agreement::StartOrder
        }
    }

    /// The same cluster with other node ids. They mean nothing, but order a hash table that Pacemaker walks.
    fn renumbered(&self, attempt: u64) -> Value {
        let (mut spec, mut rng) = (self.spec.clone(), fastrand::Rng::with_seed(attempt));
        for node in spec["nodes"].as_array_mut().unwrap() {
            node["id"] = rng.u32(1..).to_string().into();
        }
        spec
    }

    fn is_running(&self) -> bool {
        list(&self.spec["resources"]).iter().flat_map(primitives).any(|it| it.get("runningOn").is_some())
    }

    /// In a CIB, an attribute that no node has is taken to be set at run time, which is outside the model.
    fn reads_unset_attribute(&self) -> bool {
        self.spec["constraints"].to_string().contains("rack")
            && !self.spec["nodes"].to_string().contains("rack")
    }

    fn category(&self) -> &'static str {
        let has_clone = list(&self.spec["resources"]).iter().any(|resource| resource.get("clone").is_some());
        match (has_clone, self.is_running()) {
            (false, false) => "primitives and groups",
            (true, false) => "with clones",
            (false, true) => "with runningOn",
            (true, true) => "with both",
        }
    }
}
