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
use super::excuses::{excused, names_a_role, waits_for_a_stop};
use super::generate;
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
    /// The same nodes, and the same instances promoted.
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
        let features = case.features().into_iter().map(str::to_owned);
        for row in features.chain([format!("{strategy} utilization"), "all".to_owned()]) {
            let row = rows.entry(row).or_default();
            row.iter_mut()
                .zip(levels)
                .for_each(|(cell, level)| *cell += usize::from(comparison.agreement >= level));
            row[4] += usize::from(comparison.is_explained);
        }
    }
    println!(
        "configurations: [count, same verdict, same placement and promotions, same start order, the same or explained]"
    );
    rows.iter().for_each(|(category, row)| println!("{category}: {row:?}"));
    let allowed = cases.iter().filter(|case| case.is_allowed).count();
    println!("{allowed} allowed; the last seed was {:?}", cases.last().map(|case| case.seed));

    let unexplained: Vec<_> = cases.iter().zip(&comparisons).filter(|(_, it)| !it.is_explained).collect();
    let seeds = |agreement: Agreement| -> Vec<u64> {
        unexplained.iter().filter(|(_, it)| it.agreement <= agreement).map(|(case, _)| case.seed).collect()
    };
    let other_verdicts = seeds(Agreement::None);
    assert!(other_verdicts.len() <= count / 1000, "the verdicts differ for the seeds {other_verdicts:?}");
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
            seeds.by_ref().take(count - cases.len()).map(|seed| (seed, generate::spec(seed))).collect();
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
pub fn plan_of(file: &Path) -> Option<Value> {
    serde_json::from_str(&run(fieldgate(&["plan", "--output=json"]).arg(file), "").stdout).ok()
}

fn compare(case: &Case) -> Comparison {
    let (plan, file) = (plan_of(&case.manifest), case.manifest.with_extension("xml"));
    let simulate = |spec: &Value| {
        fs::write(&file, cib::from_spec(spec)).unwrap();
        let transition = Transition::of(&file, running(spec)).unwrap_or_else(Transition::aborted);
        (is_acceptable(spec, &transition, &file), transition)
    };
    fs::write(&file, cib::from_spec(&case.spec)).unwrap();
    if running(&case.spec).is_empty() && !case.reads_unset_attribute() {
        assert_eq!(plan_of(&file), plan, "seed {}: the CIB and the manifest have different plans", case.seed);
    }

    let (is_accepted, transition) = simulate(&case.spec);
    let agreement = case.agreement(plan.as_ref(), is_accepted, &transition);
    // A plan may differ where Pacemaker has no one answer. A verdict must be that of one of its answers.
    let shows_a_tie = |(is_accepted, other): (bool, Transition)| match agreement {
        Agreement::None => case.agreement(plan.as_ref(), is_accepted, &other) > Agreement::None,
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

/// The verdict of `crm_simulate`. Assumed promotion scores are a tie, so it may break that in favour of any one node.
fn is_acceptable(spec: &Value, transition: &Transition, cib: &Path) -> bool {
    let works_favouring = |node: usize| {
        let mut spec = spec.clone();
        spec["nodes"][node]["isFavoured"] = true.into();
        fs::write(cib, cib::from_spec(&spec)).unwrap();
        Transition::of(cib, running(&spec)).is_some_and(|transition| works(&spec, &transition, cib))
    };
    let has_a_tie =
        !transition.is_deadlocked && names_a_role(spec) && !cib::published_scores(spec).is_empty();
    works(spec, transition, cib) || (has_a_tie && (0..list(&spec["nodes"]).len()).any(works_favouring))
}

/// The node of each primitive that runs at first.
fn running(spec: &Value) -> BTreeMap<String, String> {
    let all = list(&spec["resources"]).iter().flat_map(primitives);
    all.filter_map(|primitive| Some((text(&primitive["id"]), text(primitive.get("runningOn")?)))).collect()
}

/// Whether nothing deadlocks, and each primitive runs or is excused.
fn works(spec: &Value, transition: &Transition, cib: &Path) -> bool {
    let all = list(&spec["resources"]).iter().flat_map(primitives).map(|primitive| text(&primitive["id"]));
    let mut stuck = &all.collect::<BTreeSet<_>>() - &excused(spec);
    stuck.retain(|id| !transition.running().any(|running| running == id));
    if !stuck.is_empty()
        && waits_for_a_stop(spec)
        && let Some(second) = Transition::second(cib)
    {
        stuck.retain(|id| !second.running().any(|running| running == id));
    }
    !transition.is_deadlocked && stuck.is_empty()
}

impl Case {
    fn agreement(&self, plan: Option<&Value>, is_accepted: bool, transition: &Transition) -> Agreement {
        if self.is_allowed != is_accepted {
            return Agreement::None;
        }
        let (Some(plan), false) = (plan, transition.is_deadlocked) else {
            return if plan.is_none() && transition.is_deadlocked {
                Agreement::StartOrder
            } else {
                Agreement::Verdict
            };
        };
        let rounds = list(&plan["startOrder"]).iter().map(|round| list(round).iter().map(text).collect());
        if !transition.places_like(plan) {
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

    /// In a CIB, an attribute that no node has is taken to be set at run time, which is outside the model.
    fn reads_unset_attribute(&self) -> bool {
        self.spec["constraints"].to_string().contains("rack")
            && !self.spec["nodes"].to_string().contains("rack")
    }

    fn features(&self) -> Vec<&'static str> {
        let spec = self.spec.to_string();
        let features: [(&str, &[&str]); 5] = [
            ("with clones", &["clone"]),
            ("with promotable clones", &["promotable"]),
            ("with clone options", &["globallyUnique", "nodeMax", "min"]),
            ("with resource sets", &["resourceSets"]),
            ("with runningOn", &["runningOn"]),
        ];
        let has = |fields: &[&str]| fields.iter().any(|field| spec.contains(&format!("\"{field}\":")));
        features.into_iter().filter(|(_, fields)| has(fields)).map(|(feature, _)| feature).collect()
    }
}
