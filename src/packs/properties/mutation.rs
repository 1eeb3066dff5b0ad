//! Seeded mutations of the conformance cases. `tests/properties.rs` includes this file too.

use std::collections::BTreeMap;
use std::fs;

use fastrand::Rng;
use serde_json::{Value, json};

/// Pieces that mean something to one of the parsers.
const FRAGMENTS: &[&str] = &[
    "",
    " ",
    "\n",
    "\0",
    "é",
    "\u{202e}",
    "💥",
    "-",
    "+",
    ".",
    "/",
    "%",
    "%+",
    "*",
    "[",
    "]",
    "{",
    "\"",
    "`",
    "\\",
    "=",
    ":",
    "0",
    "e",
    "Ei",
    "n",
    "e2147483647",
    "9223372036854775807",
    "INFINITY",
    "[*]",
    "(",
];

/// The number that an environment variable holds, or `default`.
pub fn setting(name: &str, default: u64) -> u64 {
    std::env::var(name).map_or(default, |text| text.parse().unwrap())
}

/// Whether a case passes this option to `check`, with any value.
pub fn has_flag(case: &Value, option: &str) -> bool {
    let mut flags = case["flags"].as_array().into_iter().flatten().filter_map(Value::as_str);
    flags.any(|flag| flag.split('=').next() == Some(option))
}

/// The cases of every `tests/conformance/*.jsonl`, and a stock of their parts.
pub struct Corpus {
    pub cases: Vec<Value>,
    /// The values that have been seen under each key. Mutants made of them get past the type checks.
    values: BTreeMap<String, Vec<Value>>,
    extremes: Vec<Value>,
}

impl Corpus {
    pub fn load() -> Self {
        let folder = fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/conformance")).unwrap();
        let mut files: Vec<_> =
            folder.map(|entry| entry.unwrap().path()).filter(|path| path.is_file()).collect();
        files.retain(|file| file.extension().is_some_and(|extension| extension == "jsonl"));
        files.sort();
        let text: String = files.iter().map(|file| fs::read_to_string(file).unwrap() + "\n").collect();
        let mut cases: Vec<Value> =
            serde_json::Deserializer::from_str(&text).into_iter().map(Result::unwrap).collect();
        // Those stand in for the API server, which no webhook does.
        cases.retain(|case| !has_flag(case, "--kubernetes"));
        assert!(!cases.is_empty());

        let mut values = BTreeMap::new();
        for case in &cases {
            stock(&mut values, "", &case["object"]);
            stock(&mut values, "", &case["policy"]);
        }
        let extremes = json!([
            null, true, false, 0, 1, -1, 0.5, -0.0, 1e300, i32::MAX, i32::MIN, u32::MAX, i64::MAX, i64::MIN, u64::MAX,
            "", "0", "-1", "x".repeat(300), [], [null], [{}], [[]], {}, {"": null}
        ]);
        Self { cases, values, extremes: extremes.as_array().unwrap().clone() }
    }

    /// A generator that depends on the case alone, so that a failure repeats whatever else runs.
    pub fn rng(case: &Value) -> Rng {
        let mix = |seed: u64, byte: u8| seed.wrapping_mul(31).wrapping_add(byte.into());
        Rng::with_seed(case["id"].as_str().unwrap().bytes().fold(setting("FIELDGATE_TEST_SEED", 1), mix))
    }

    /// Makes one to three changes to `object`, outside the members that it `keeps`.
    pub fn mutate(&self, object: &mut Value, keeps: &[&str], rng: &mut Rng) {
        for _ in 0..rng.u8(1..=3) {
            let mut places = Vec::new();
            list_places(&mut places, "", "", object);
            places.retain(|(pointer, _)| pointer.split('/').nth(1).is_some_and(|top| !keeps.contains(&top)));
            if let Some((pointer, key)) = rng.choice(places) {
                self.change(object.pointer_mut(&pointer).unwrap(), &key, rng);
            }
        }
    }

    fn change(&self, value: &mut Value, key: &str, rng: &mut Rng) {
        let sample = self.values.get(key).and_then(|seen| rng.choice(seen)).cloned().unwrap_or_default();
        match (rng.u8(..8), &mut *value, sample) {
            (0..=1, Value::Object(members), Value::Object(others)) => members.extend(others),
            (0..=1, Value::Array(items), Value::Array(others)) => items.extend(others),
            (2..=3, Value::Object(members), _) => {
                let Some(name) = rng.choice(members.keys().cloned().collect::<Vec<_>>()) else { return };
                let removed = members.shift_remove(&name).unwrap();
                if rng.u8(..4) == 0 {
                    members.extend([(name.to_uppercase(), removed), (name, self.extreme(rng))]);
                }
            }
            (2..=3, Value::Array(items), _) if !items.is_empty() => {
                let (from, to) = (rng.usize(..items.len()), rng.usize(..items.len()));
                if rng.bool() { items.insert(to, items[from].clone()) } else { drop(items.remove(from)) }
            }
            (0..=2, Value::String(text), _) => *text = spliced(text, FRAGMENTS, rng),
            (0..=1, Value::Number(number), _) => {
                *value = number.as_i64().unwrap_or(0).saturating_add(rng.i64(-2..=2)).into();
            }
            (0..=5, _, sample) => *value = sample,
            _ => *value = self.extreme(rng),
        }
    }

    fn extreme(&self, rng: &mut Rng) -> Value {
        rng.choice(&self.extremes).unwrap().clone()
    }
}

/// `text` with a few of its characters, or none, replaced by one of `fragments`.
pub fn spliced(text: &str, fragments: &[&str], rng: &mut Rng) -> String {
    let start = text.floor_char_boundary(rng.usize(..=text.len()));
    let end = text.floor_char_boundary(start + rng.usize(..3));
    [&text[..start], rng.choice(fragments).unwrap(), &text[end..]].concat()
}

/// The children of `value`, each with its step in a JSON pointer and the key that it is stocked under.
fn children<'a>(key: &str, value: &'a Value) -> Vec<(String, String, &'a Value)> {
    match value {
        Value::Object(members) => members
            .iter()
            .map(|(name, it)| (name.replace('~', "~0").replace('/', "~1"), name.clone(), it))
            .collect(),
        Value::Array(items) => {
            items.iter().enumerate().map(|(i, it)| (i.to_string(), format!("{key}[]"), it)).collect()
        }
        _ => Vec::new(),
    }
}

fn stock(values: &mut BTreeMap<String, Vec<Value>>, key: &str, value: &Value) {
    for (_, key, child) in children(key, value) {
        stock(values, &key, child);
        values.entry(key).or_default().push(child.clone());
    }
}

fn list_places(places: &mut Vec<(String, String)>, pointer: &str, key: &str, value: &Value) {
    for (step, key, child) in children(key, value) {
        let pointer = format!("{pointer}/{step}");
        list_places(places, &pointer, &key, child);
        places.push((pointer, key));
    }
}
