//! Seeded manifests: a recorded one that is valid, changed in a few places.
//!
//! Most changes graft a part of another recorded manifest, valid or not, or set a field of the schema, so that they
//! reach deep into the rules.

use std::collections::BTreeMap;

use fastrand::Rng;
use serde_json::{Value, json};

use super::invent::Inventor;
use crate::harness::repository;

/// Storing one of these would make the API server call an address, or leave something behind that no controller clears.
const NEVER_STORED: [&str; 3] =
    ["ValidatingWebhookConfiguration", "MutatingWebhookConfiguration", "Namespace"];

/// One write.
pub struct Case {
    pub seed: u64,
    pub object: Value,
    pub old: Option<Value>,
}

pub struct Corpus {
    valid: Vec<Value>,
    /// The distinct objects that were seen at each kind of place, such as `containers` or `Service.spec`.
    donors: BTreeMap<String, Vec<Value>>,
    odd_values: Vec<Value>,
    inventor: Inventor,
}

impl Corpus {
    pub fn read() -> Self {
        let files =
            ["tests/conformance/kubernetes.jsonl", "tests/conformance/vectors/kubernetes-left-out.jsonl"];
        let text = files.map(|file| std::fs::read_to_string(repository(file)).unwrap()).concat();
        let (mut valid, mut donors) = (Vec::new(), BTreeMap::<String, Vec<Value>>::new());
        for case in text.lines().map(|line| serde_json::from_str::<Value>(line).unwrap()) {
            let (object, old) = (&case["object"], case.get("oldObject"));
            valid.extend(old.cloned());
            valid.extend((old.is_none() && case["expect"] == json!([])).then(|| object.clone()));
            for pointer in pointers(object).into_iter().chain([String::new()]) {
                let (part, known) =
                    (object.pointer(&pointer).unwrap(), donors.entry(role(object, &pointer)).or_default());
                if part.is_object() && !known.contains(part) {
                    known.push(part.clone());
                }
            }
        }
        let odd_values = json!([
            null, true, false, 0, 1, 2, -1, 80, 511, 512, 30080, 65536, 1.5, 3_000_000_000_u64, "", "1", "0%", "50%", "150%",
            "web", "Web", "a.b", "a_b", "a-", "9a", "a b", "/a", "a/b", "../a", "*", "None", "10.96.0.77", "100m", "1Gi",
            "1e3", "a".repeat(16), "a".repeat(64), [], {}, ["a"], [{}], {"a": "b"},
        ]);
        Self { valid, donors, odd_values: odd_values.as_array().unwrap().clone(), inventor: Inventor::read() }
    }

    /// Every other seed gives an update.
    pub fn case(&self, seed: u64) -> Case {
        let mut rng = Rng::with_seed(seed);
        let mut object = rng.choice(&self.valid).unwrap().clone();
        let is_update = seed % 2 == 1 && !NEVER_STORED.iter().any(|kind| object["kind"] == *kind);
        match rng.u8(..3) {
            0 if is_update => self.graft(&mut object, &mut rng),
            1 if is_update => self.invent(&mut object, &mut rng),
            _ => {}
        }
        let identify = |object: &mut Value| {
            let metadata = object["metadata"].as_object_mut()?;
            metadata.shift_remove("namespace");
            is_update.then(|| metadata.insert("name".into(), format!("seed-{seed}").into()))
        };
        identify(&mut object);
        let old = is_update.then(|| object.clone());
        for _ in 0..*rng.choice(&[1, 1, 1, 2, 3]).unwrap() {
            self.mutate(&mut object, &mut rng);
        }
        identify(&mut object);
        Case { seed, object, old }
    }

    fn mutate(&self, object: &mut Value, rng: &mut Rng) {
        let Some(pointer) = rng.choice(pointers(object)) else { return };
        let (parent, key) = pointer.rsplit_once('/').unwrap();
        let key = key.replace("~1", "/");
        match (rng.u8(..16), object.pointer_mut(parent).unwrap()) {
            (0..5, _) => self.graft(object, rng),
            (10.., _) => self.invent(object, rng),
            (5 | 6, Value::Object(members)) => {
                let removed = members.shift_remove(&key);
                if rng.u8(..8) == 0 {
                    members.insert(format!("{key}s"), removed.unwrap());
                }
            }
            (5 | 6, Value::Array(items)) => match rng.u8(..3) {
                0 => items.push(items[0].clone()),
                1 => items.reverse(),
                _ => items.truncate(items.len() - 1),
            },
            _ => {
                let target = object.pointer_mut(&pointer).unwrap();
                let keeps_type = rng.u8(..5) > 0;
                let is_like = |odd: &&Value| std::mem::discriminant(*odd) == std::mem::discriminant(&*target);
                let fitting: Vec<&Value> =
                    self.odd_values.iter().filter(|odd| !keeps_type || is_like(odd)).collect();
                *target = rng.choice(fitting).unwrap().clone();
            }
        }
    }

    /// Sets a field of the schema, which no recorded manifest may have, in one of the structures of the object.
    fn invent(&self, object: &mut Value, rng: &mut Rng) {
        let mut places = pointers(object);
        places.push(String::new());
        let fields = places.iter().flat_map(|pointer| {
            let fields = self.inventor.fields(object, pointer).into_iter();
            let fields = fields.filter(|(name, _)| !(pointer.is_empty() && is_frame(name)));
            fields.map(move |(name, schema)| (pointer, name, schema))
        });
        if let Some((pointer, name, schema)) = rng.choice(fields.collect::<Vec<_>>()) {
            object.pointer_mut(pointer).unwrap()[name] = self.inventor.value(schema, 0, rng);
        }
    }

    /// Copies a member from another manifest's object in a like place.
    fn graft(&self, object: &mut Value, rng: &mut Rng) {
        let mut places = pointers(object);
        places.push(String::new());
        rng.shuffle(&mut places);
        for pointer in places {
            let donors = self.donors.get(&role(object, &pointer)).map_or(&[][..], Vec::as_slice);
            // A kind of place that has many forms is the likelier to be chosen.
            let Some(donor) = rng.choice(donors).filter(|_| rng.usize(..40) < donors.len()) else { continue };
            let Some(target) = object.pointer_mut(&pointer).unwrap().as_object_mut() else { continue };
            let members = donor.as_object().unwrap().iter();
            let is_new = |(key, value): &(&String, &Value)| {
                target.get(*key) != Some(value) && !(pointer.is_empty() && is_frame(key))
            };
            if let Some((key, value)) = rng.choice(members.filter(is_new).collect::<Vec<_>>()) {
                target.insert(key.clone(), value.clone());
                return;
            }
        }
    }
}

/// These make an object what it is, and are not changed as a whole.
fn is_frame(key: &str) -> bool {
    matches!(key, "apiVersion" | "kind" | "metadata")
}

/// The JSON pointer of every value that may be changed.
fn pointers(object: &Value) -> Vec<String> {
    let (mut found, mut open) = (Vec::new(), vec![(String::new(), object)]);
    while let Some((pointer, value)) = open.pop() {
        let members =
            value.as_object().into_iter().flatten().map(|(key, member)| (key.replace('/', "~1"), member));
        let items =
            value.as_array().into_iter().flatten().enumerate().map(|(index, item)| (index.to_string(), item));
        for (key, child) in members.chain(items) {
            let path = format!("{pointer}/{key}");
            if !(pointer.is_empty() && is_frame(&key)) {
                found.push(path.clone());
            }
            open.push((path, child));
        }
    }
    found
}

/// What the places that hold the same type have in common.
fn role(object: &Value, pointer: &str) -> String {
    let kind = object["kind"].as_str().unwrap();
    let names: Vec<&str> = pointer.split('/').filter(|name| name.parse::<usize>().is_err()).collect();
    match (kind, &names[1..]) {
        (_, [.., "template", "spec"]) | ("Pod", ["spec"]) => "Pod.spec".to_owned(),
        (_, [.., "jobTemplate", "spec"]) => "Job.spec".to_owned(),
        (_, ["spec", "volumeClaimTemplates", "spec"]) => "PersistentVolumeClaim.spec".to_owned(),
        (_, [.., "initContainers" | "containers"]) => "containers".to_owned(),
        (_, [.., "livenessProbe" | "readinessProbe" | "startupProbe"]) => "probe".to_owned(),
        ("Pod", [.., name]) | (_, [.., "template", "spec", name]) | (_, [_, _, _, .., name]) => {
            (*name).to_owned()
        }
        (_, names) => format!("{kind}.{}", names.join(".")),
    }
}
