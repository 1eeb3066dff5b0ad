//! The CIBs of Pacemaker's own regression tests go to both fieldgate and `crm_simulate`, started from scratch.
//!
//! They are not in this repository. `FIELDGATE_PACEMAKER_CIBS` names a copy of `cts/scheduler/xml` of 2.1.5.

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use rayon::prelude::*;
use roxmltree::{Document, Node};
use serde_json::Value;

use super::cib::{ASSUMED_SCORE, list, online_node, score_names};
use super::differential::plan_of;
use super::simulator::Transition;
use crate::harness::{fieldgate, run, scratch};

/// No clone that is judged in full has more.
const MAX_INSTANCES: usize = 64;

#[derive(Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    OutsideTheModel,
    CrashesPacemaker,
    AllowedAndTheSame,
    DeniedAndTheSame,
    Different,
}

#[test]
#[ignore = "needs Pacemaker's source, named by FIELDGATE_PACEMAKER_CIBS"]
fn most_are_judged_in_full_and_agree_with_crm_simulate() {
    let source = std::env::var("FIELDGATE_PACEMAKER_CIBS").expect("FIELDGATE_PACEMAKER_CIBS");
    let mut files: Vec<PathBuf> = fs::read_dir(source).unwrap().map(|entry| entry.unwrap().path()).collect();
    files.retain(|file| file.extension().is_some_and(|extension| extension == "xml"));
    let folder = scratch("regression-files");
    let outcomes: Vec<_> = files.par_iter().map(|file| compare(file, &folder)).collect();

    let mut counts = BTreeMap::<&Outcome, usize>::new();
    outcomes.iter().for_each(|outcome| *counts.entry(outcome).or_default() += 1);
    println!("{} files: {counts:?}", files.len());
    let judged = outcomes.iter().filter(|&outcome| *outcome > Outcome::CrashesPacemaker).count();
    let different = counts.get(&Outcome::Different).copied().unwrap_or(0);
    assert!(judged >= 420 && different <= judged / 100, "{different} of {judged} differ");
}

fn compare(file: &Path, folder: &Path) -> Outcome {
    let report = run(fieldgate(&["check", "--output=json"]).arg(file), "").stdout;
    if report.contains("pacemaker/cib-outside-model") {
        return Outcome::OutsideTheModel;
    }
    let result = &serde_json::from_str::<Value>(&report).unwrap()["results"][0];
    let copy = folder.join(file.file_name().unwrap());
    fs::write(&copy, from_scratch(&fs::read_to_string(file).unwrap())).unwrap();
    let Some(transition) = Transition::of(&copy, BTreeMap::new()) else { return Outcome::CrashesPacemaker };

    let plan = plan_of(file);
    let is_the_same = match &plan {
        Some(plan) => !transition.is_deadlocked && transition.places_like(plan),
        None => transition.is_deadlocked,
    };
    if !is_the_same {
        let (causes, plan) = (&result["causes"], plan.unwrap_or_default());
        println!("{} differs\n  fieldgate: {causes} {plan}\n  crm_simulate: {transition:?}", file.display());
        Outcome::Different
    } else if list(&result["causes"]).is_empty() {
        Outcome::AllowedAndTheSame
    } else {
        Outcome::DeniedAndTheSame
    }
}

/// The same configuration, with quorum, every node online, and nothing running.
fn from_scratch(text: &str) -> String {
    let document = Document::parse(text).unwrap();
    let cib = document.root_element();
    let configuration = elements(cib, "configuration").next().unwrap();
    let scores = published_scores(configuration);
    let status = |node: Node<'_, '_>| {
        online_node(
            node.attribute("id").unwrap(),
            node.attribute("uname").unwrap(),
            &scores,
            ASSUMED_SCORE,
            "",
        )
    };
    format!(
        "<cib validate-with='{}' epoch='1' num_updates='0' admin_epoch='0' have-quorum='1'>{}<status>{}</status></cib>",
        cib.attribute("validate-with").unwrap_or("none"),
        &text[configuration.range()],
        elements(configuration, "node").map(status).collect::<String>(),
    )
}

/// The promotion score of each cloned primitive that has none in the configuration. Only a promotable one reads it.
fn published_scores(configuration: Node<'_, '_>) -> Vec<String> {
    let pairs = elements(configuration, "node").flat_map(|node| elements(node, "nvpair"));
    let configured: Vec<_> =
        pairs.filter_map(|pair| pair.attribute("name")?.strip_prefix("master-")).collect();
    let clones = elements(configuration, "clone").chain(elements(configuration, "master"));
    let ids = clones
        .flat_map(|clone| elements(clone, "primitive"))
        .filter_map(|primitive| primitive.attribute("id"));
    let unscored = ids.filter(|id| !configured.iter().any(|name| name.split(':').next() == Some(id)));
    unscored
        .flat_map(|id| [true, false].map(|is_unique| score_names(id, is_unique, MAX_INSTANCES)))
        .flatten()
        .collect()
}

fn elements<'a, 'x>(root: Node<'a, 'x>, tag: &'static str) -> impl Iterator<Item = Node<'a, 'x>> {
    root.descendants().filter(move |node| node.has_tag_name(tag))
}
