//! Seeded, mutated manifests go to both `check --kubernetes` and a real API server.
//!
//! A create is a strict POST, and an update a server-side apply. An update that `check` denies must also fail with
//! kubectl's client-side apply.
//!
//! There are `FIELDGATE_DIFFERENTIAL_COUNT` of them, from consecutive seeds that start at
//! `FIELDGATE_DIFFERENTIAL_SEED`, so a count of 1 repeats any one of them.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::mutate::{Case, Corpus};
use crate::harness::{Api, Cluster, ControlPlane, Response, fieldgate, run, scratch};

/// What these settings and plugins refuse depends on the cluster, and `check` does not claim to know it.
const SERVER_FLAGS: [&str; 3] = [
    "--allow-privileged=true",
    "--service-cluster-ip-range=10.96.0.0/12",
    "--disable-admission-plugins=ServiceAccount,Priority,RuntimeClass,LimitRanger,ResourceQuota,DefaultStorageClass,\
     DefaultIngressClass,PersistentVolumeClaimResize,StorageObjectInUseProtection",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Outcome {
    BothAllow,
    BothRefuse,
    /// The server refuses, and `check` warns that it may.
    Warned,
    /// Server-side apply cannot tell the items of a list apart. Other ways of applying may succeed.
    OnlyServerSideApply,
    /// The server refuses the new object even as a create, by a rule that `check` leaves out.
    MissedValueRule,
    MissedUpdateRule,
    WrongDenial,
}

/// What the API server says of a case.
struct Answer {
    refusal: Option<String>,
    is_valid_as_create: bool,
}

#[test]
fn check_agrees_with_the_api_server() {
    let setting = |name, default| std::env::var(name).map_or(default, |text| text.parse().expect(name));
    let (first, count) =
        (setting("FIELDGATE_DIFFERENTIAL_SEED", 0), setting("FIELDGATE_DIFFERENTIAL_COUNT", 1000));
    let corpus = Corpus::read();
    let mut cases: Vec<Case> = (first..first + count).map(|seed| corpus.case(seed)).collect();

    let plane = ControlPlane::start_with(&SERVER_FLAGS);
    let mut server = Server { api: plane.api().clone(), collections: HashMap::new() };
    let answers: Vec<Answer> = cases.iter_mut().map(|case| server.ask(case)).collect();
    let results = check(&cases, &scratch("kubernetes"));

    let result_of = |case: &Case| &results[&format!("{}.json", case.seed)];
    let denied_updates =
        cases.iter().filter(|case| case.old.is_some() && result_of(case)["allowed"] == false);
    let pass_client_side = apply_client_side(&plane, &denied_updates.collect::<Vec<_>>());

    let mut seeds = BTreeMap::<Outcome, Vec<u64>>::new();
    for (case, answer) in cases.iter().zip(&answers) {
        let result = result_of(case);
        let outcome = if pass_client_side.contains(&case.seed) {
            Outcome::WrongDenial
        } else {
            compare(answer, result)
        };
        seeds.entry(outcome).or_default().push(case.seed);
        if outcome > Outcome::OnlyServerSideApply {
            let Case { seed, object, old } = case;
            let (server, causes) = (&answer.refusal, &result["causes"]);
            println!(
                "{outcome:?} {}",
                json!({"seed": seed, "server": server, "causes": causes, "object": object, "old": old})
            );
        }
    }
    println!("{count} writes, {} of them updates", cases.iter().filter(|case| case.old.is_some()).count());
    seeds.iter().for_each(|(outcome, seeds)| println!("{outcome:?}: {}", seeds.len()));

    let of = |outcome| seeds.get(&outcome).cloned().unwrap_or_default();
    assert_eq!(of(Outcome::WrongDenial), [0; 0], "check denies what the server allows");
    assert_eq!(of(Outcome::MissedUpdateRule), [0; 0], "check allows an update that the server refuses");
    assert!(
        of(Outcome::MissedValueRule).len() <= of(Outcome::BothRefuse).len() / 9,
        "too many refusals are missed"
    );
}

fn compare(answer: &Answer, result: &Value) -> Outcome {
    let has_warning = result["warnings"] != json!([]);
    let lacks_keys =
        answer.refusal.as_ref().is_some_and(|why| why.starts_with("failed to create typed patch"));
    match (answer.refusal.is_none(), result["allowed"] == true) {
        (true, true) => Outcome::BothAllow,
        (true, false) => Outcome::WrongDenial,
        (false, false) => Outcome::BothRefuse,
        (false, true) if has_warning => Outcome::Warned,
        (false, true) if answer.is_valid_as_create && lacks_keys => Outcome::OnlyServerSideApply,
        (false, true) if answer.is_valid_as_create => Outcome::MissedUpdateRule,
        (false, true) => Outcome::MissedValueRule,
    }
}

/// The result of each case, by the name of its file.
fn check(cases: &[Case], folder: &Path) -> HashMap<String, Value> {
    let (new, old) = (folder.join("new"), folder.join("old"));
    [&new, &old].into_iter().for_each(|side| fs::create_dir(side).unwrap());
    for case in cases {
        let file = format!("{}.json", case.seed);
        fs::write(new.join(&file), case.object.to_string()).unwrap();
        if let Some(object) = &case.old {
            fs::write(old.join(&file), object.to_string()).unwrap();
        }
    }
    let mut command = fieldgate(&["check", "new", "--old", "old", "--kubernetes", "-o", "json"]);
    let report: Value = serde_json::from_str(&run(command.current_dir(folder), "").stdout).unwrap();
    assert_eq!(report["errors"], json!([]));
    let file = |result: &Value| result["file"].as_str().unwrap().trim_start_matches("new/").to_owned();
    report["results"].as_array().unwrap().iter().map(|result| (file(result), result.clone())).collect()
}

/// The seeds of those updates that pass with client-side apply. Each old object is stored again, under another name.
fn apply_client_side(cluster: &Cluster, updates: &[&Case]) -> HashSet<u64> {
    let apply = |side: fn(&Case) -> Option<&Value>, dry_run: &str| {
        let folder = scratch("client-side");
        for case in updates {
            let mut object = side(case).unwrap().clone();
            object["metadata"]["name"] = format!("again-{}", case.seed).into();
            fs::write(folder.join(format!("{}.json", case.seed)), object.to_string()).unwrap();
        }
        cluster.kubectl(&["apply", dry_run, "-f", folder.to_str().unwrap()]).stdout
    };
    let seed = |line: &str| line.split_once("/again-")?.1.split(' ').next()?.parse().ok();
    let stored = apply(|case| case.old.as_ref(), "--dry-run=none").lines().filter_map(seed).count();
    // A few want an address or a node port that another has taken.
    assert!(stored * 10 >= updates.len() * 9, "kubectl stored only {stored} of {}", updates.len());
    let applied = apply(|case| Some(&case.object), "--dry-run=server");
    applied.lines().filter(|line| !line.contains(" created")).filter_map(seed).collect()
}

struct Server {
    api: Api,
    collections: HashMap<String, String>,
}

impl Server {
    /// An update whose old object the server refuses becomes a create.
    fn ask(&mut self, case: &mut Case) -> Answer {
        let collection = self.collection(&case.object);
        let created = self.api.post(&format!("{collection}?dryRun=All&fieldValidation=Strict"), &case.object);
        let create_refusal = refusal(created);
        let is_valid_as_create = create_refusal.is_none();
        if let Some(old) = &case.old {
            let path = format!("{collection}/{}", old["metadata"]["name"].as_str().unwrap());
            let applied = format!("{path}?fieldManager=differential&fieldValidation=Strict&force=true");
            if let Ok(stored) = self.api.apply(&applied, old).result() {
                if old["kind"] == "PersistentVolumeClaim" {
                    let bound = json!({"status": {"phase": "Bound", "capacity": stored["spec"]["resources"]["requests"]}});
                    self.api.merge_patch(&format!("{path}/status"), &bound).ok();
                }
                let refusal = refusal(self.api.apply(&format!("{applied}&dryRun=All"), &case.object));
                // Only a Service holds something that a later case may want: its addresses and ports.
                if old["kind"] == "Service" {
                    self.api.delete(&path).ok();
                }
                return Answer { refusal, is_valid_as_create };
            }
        }
        case.old = None;
        Answer { refusal: create_refusal, is_valid_as_create }
    }

    fn collection(&mut self, object: &Value) -> String {
        let kind = format!("{} {}", object["apiVersion"], object["kind"]);
        self.collections.entry(kind).or_insert_with(|| self.api.collection(object, "default")).clone()
    }
}

fn refusal(response: Response) -> Option<String> {
    assert!(matches!(response.status, 200 | 201 | 400 | 403 | 409 | 422 | 500), "no verdict: {response}");
    response.result().err().map(|refusal| refusal.message().to_owned())
}
