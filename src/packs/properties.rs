//! What holds of any object, tried on seeded mutations of every conformance case.
//!
//! `FIELDGATE_TEST_ROUNDS` sets how many mutants each case has, and `FIELDGATE_TEST_SEED` picks others.

mod mutation;
mod oracle;

use std::collections::HashSet;
use std::sync::Mutex;

use fastrand::Rng;
use rayon::prelude::*;
use serde_json::{Value, json};

use self::mutation::{Corpus, has_flag, setting, spliced};
use super::{conformance, testing};
use crate::engine::{Finding, Verdict, builtin};
use crate::json::Document;
use crate::policy::{self, Policy};

/// Without these, no validator would see the object.
const TYPE: &[&str] = &["apiVersion", "kind"];

/// Asserts `property` of mutants of every case. It returns what is wrong, if anything is.
fn for_all(property: impl Fn(&mut Value, &mut Rng) -> Option<String> + Sync) {
    let corpus = Corpus::load();
    let try_case = |case: &Value| {
        let mut rng = Corpus::rng(case);
        (0..setting("FIELDGATE_TEST_ROUNDS", 2)).find_map(|_| {
            let mut mutant = mutant(&corpus, case, &mut rng);
            property(&mut mutant, &mut rng).map(|fault| format!("{fault}\n  in {mutant}"))
        })
    };
    // A trial takes policies as objects, and none from the library.
    let cases = corpus.cases.par_iter().filter(|case| !has_flag(case, "--library"));
    let faults: Vec<String> = cases.filter_map(try_case).collect();
    assert!(
        faults.is_empty(),
        "{} cases, such as:\n{}",
        faults.len(),
        faults[..faults.len().min(5)].join("\n")
    );
}

/// The case with a changed object, and at times a changed stored object, fact or policy.
fn mutant(corpus: &Corpus, case: &Value, rng: &mut Rng) -> Value {
    let mut case = case.clone();
    if case.get("oldObject").is_none() && rng.u8(..4) == 0 {
        case["oldObject"] = case["object"].clone();
    }
    let facts = case["cluster"].as_array().map_or(0, Vec::len);
    let others =
        ["/oldObject".to_owned(), "/policy".to_owned(), format!("/cluster/{}", rng.usize(..facts.max(1)))];
    let other = rng.choice(others).unwrap();
    if let Some(object) = case.pointer_mut(&other) {
        corpus.mutate(object, TYPE, rng);
    }
    if case.pointer(&other).is_none() || rng.bool() {
        corpus.mutate(&mut case["object"], TYPE, rng);
    }
    case
}

fn judge(case: &Value) -> Verdict {
    let policies =
        case["policy"]["items"].as_array().cloned().unwrap_or_else(|| vec![case["policy"].clone()]);
    let compile = |policy: &Value| Policy::compile(Document::parse(policy.to_string()).unwrap().root()).ok();
    let validators = policies.iter().filter_map(compile).map(Policy::into_validator);
    testing::judge_with(&conformance::example_of(case), validators.chain([policy::validator()]).collect())
}

fn findings(verdict: &Verdict) -> impl Iterator<Item = &Finding> {
    verdict.causes.iter().chain(&verdict.warnings).chain(&verdict.audited)
}

fn shuffle_keys(value: &mut Value, rng: &mut Rng) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(|item| shuffle_keys(item, rng)),
        Value::Object(members) => {
            let mut entries: Vec<_> = std::mem::take(members).into_iter().collect();
            rng.shuffle(&mut entries);
            entries.iter_mut().for_each(|(_, member)| shuffle_keys(member, rng));
            members.extend(entries);
        }
        _ => {}
    }
}

#[test]
fn no_object_makes_a_validator_panic() {
    let broken_rules = Mutex::new(HashSet::new());
    for_all(|case, _| {
        let verdict = judge(case);
        broken_rules.lock().unwrap().extend(findings(&verdict).map(|finding| finding.rule.id.clone()));
        findings(&verdict)
            .find(|finding| finding.rule.id == builtin::INTERNAL_ERROR.id)
            .map(Finding::to_string)
    });
    // Mutants that all stopped at a wrong type would show nothing.
    let broken_rules = broken_rules.into_inner().unwrap();
    for pack in super::ALL {
        let reached = pack.rules().filter(|rule| broken_rules.contains(rule.id)).count();
        assert!(
            reached * 2 >= pack.rules().count(),
            "the mutants break only {reached} rules of {}",
            pack.name
        );
    }
}

#[test]
fn an_unchanged_object_is_never_denied() {
    for_all(|case, rng| {
        case["oldObject"] = case["object"].clone();
        shuffle_keys(&mut case["oldObject"], rng);
        judge(case).causes.first().map(Finding::to_string)
    });
}

/// The engine waves an unchanged object through, whatever the rules say. A new label takes real ratcheting.
#[test]
fn no_pack_denies_a_new_label() {
    for_all(|case, _| {
        case.as_object_mut()?.shift_remove("policy");
        case["oldObject"] = case["object"].clone();
        case["object"]["metadata"].as_object_mut()?.insert("labels".to_owned(), json!({"relabelled": "yes"}));
        judge(case).causes.first().map(Finding::to_string)
    });
}

#[test]
fn the_order_of_keys_never_matters() {
    let outcome = |case: &Value| {
        let verdict = judge(case);
        let mut lines: Vec<String> = findings(&verdict).map(Finding::to_string).collect();
        lines.sort();
        (verdict.causes.len(), lines)
    };
    for_all(|case, rng| {
        let mut shuffled = case.clone();
        shuffle_keys(&mut shuffled, rng);
        let (before, after) = (outcome(case), outcome(&shuffled));
        (before != after).then(|| format!("{before:?}\n  became {after:?}"))
    });
}

#[test]
fn the_scanner_accepts_and_reads_what_serde_json_does() {
    const TOKENS: &[&str] = &[
        "",
        " ",
        "\t",
        "\r\n",
        "\x0c",
        "\0",
        "\x1f",
        "\x7f",
        "\u{feff}",
        "é",
        "\"",
        "\\",
        "\\\"",
        "\\/",
        "\\n",
        "\\x",
        "\\u00e9",
        "\\u12",
        "\\ud83d\\udca5",
        "\\ud83d",
        ",",
        ":",
        "[",
        "]",
        "{",
        "}",
        "[]",
        "{}",
        "-",
        "+",
        "0",
        "1",
        ".",
        ".5",
        "e",
        "E-3",
        "e999",
        "null",
        "true",
        "nul",
        "\"status\":[",
        "\"status\":{\"a\":1},",
        "//",
    ];
    let (corpus, mut accepted, mut refused) = (Corpus::load(), 0, 0);
    for case in &corpus.cases {
        let mut rng = Corpus::rng(case);
        let texts = [case["object"].to_string(), format!("{:#}", case["object"])];
        for _ in 0..setting("FIELDGATE_TEST_ROUNDS", 3) {
            let soup: String = (0..rng.u8(..6)).map(|_| *rng.choice(TOKENS).unwrap()).collect();
            let [compact, pretty] = texts.each_ref().map(|text| spliced(text, TOKENS, &mut rng));
            for text in [compact, pretty, format!("\"{soup}\""), format!("{{\"status\":[1{soup}]}}"), soup] {
                *if oracle::scanner_agrees_with_serde(&text) { &mut accepted } else { &mut refused } += 1;
            }
        }
    }
    assert!(accepted > refused / 10 && refused > accepted / 10, "{accepted} accepted, {refused} refused");
}
