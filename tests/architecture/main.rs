//! The arrows between the modules and files of the product, as `docs/architecture.md` draws them.

#![cfg(test)]

mod sources;

use std::collections::{BTreeMap, BTreeSet};

use petgraph::Graph;
use petgraph::algo::tarjan_scc;

/// For each file under `src`, those that it imports.
type Imports = BTreeMap<String, BTreeSet<String>>;

/// A module may import those of the rows above its own.
const LAYERS: &[&[&str]] = &[
    &["field"],
    &["json"],
    &["engine"],
    &["cel", "kinds"],
    &["packs", "policy", "manifest", "cluster"],
    &["apiserver", "lookups", "rule_sources"],
    &["report", "webhook"],
    &["controllers", "offline"],
    &["cli"],
    &["lib"],
];

fn product() -> Imports {
    sources::imports(&|file| {
        std::fs::read_to_string(format!("{}/src/{file}", env!("CARGO_MANIFEST_DIR"))).ok()
    })
}

/// Each import for which `is_wrong` holds, as `a.rs imports b.rs`.
fn wrong_imports(imports: &Imports, is_wrong: fn(&str, &str) -> bool) -> Vec<String> {
    let pairs = imports.iter().flat_map(|(file, others)| others.iter().map(move |other| (file, other)));
    pairs
        .filter(|(file, other)| is_wrong(file, other))
        .map(|(file, other)| format!("{file} imports {other}"))
        .collect()
}

fn points_the_wrong_way(file: &str, imported: &str) -> bool {
    let [from, to] = [file, imported].map(|file| file.split(['/', '.']).next().unwrap());
    let layer = |module| {
        let position = LAYERS.iter().position(|layer| layer.contains(&module));
        position.unwrap_or_else(|| panic!("the module {module} is in no layer"))
    };
    layer(to) >= layer(from) && from != to
}

fn joins_two_packs(file: &str, imported: &str) -> bool {
    pack_of(file).zip(pack_of(imported)).is_some_and(|(from, to)| from != to)
}

fn pack_of(file: &str) -> Option<&str> {
    Some(file.strip_prefix("packs/")?.split_once('/')?.0)
}

/// Each set of files in which every one leads to every other.
fn circles(imports: &Imports) -> Vec<BTreeSet<&str>> {
    let mut graph = Graph::new();
    let nodes: BTreeMap<_, _> = imports.keys().map(|file| (file, graph.add_node(file.as_str()))).collect();
    for (file, others) in imports {
        for other in others {
            graph.add_edge(nodes[file], nodes[other], ());
        }
    }
    let circles = tarjan_scc(&graph).into_iter().filter(|component| component.len() > 1);
    circles.map(|circle| circle.into_iter().map(|node| graph[node]).collect()).collect()
}

#[test]
fn arrows_between_modules_point_one_way() {
    assert_eq!(wrong_imports(&product(), points_the_wrong_way), [""; 0]);
}

#[test]
fn no_pack_imports_another() {
    assert_eq!(wrong_imports(&product(), joins_two_packs), [""; 0]);
}

#[test]
fn no_files_import_each_other_in_a_circle() {
    assert_eq!(circles(&product()), [], "move what they share into a file of its own");
}

#[test]
fn each_fault_is_found_however_the_import_is_written() {
    let files = BTreeMap::from([
        ("lib.rs", "mod engine; mod packs; #[cfg(test)] mod absent;"),
        ("engine/mod.rs", "mod a; mod b; mod c; pub use a::A as First; pub use b::*;"),
        ("engine/a.rs", "use super::{c::{self}, B}; pub struct A; // crate::packs::ALL"),
        (
            "engine/b.rs",
            "pub struct B(crate::engine::First); #[cfg(test)] mod tests { use crate::packs::ALL; }",
        ),
        (
            "engine/c.rs",
            "fn count<'a>(quote: &'a str) { ['\"', '{']; crate::packs::ALL.len(); \"super::B\"; }",
        ),
        ("packs/mod.rs", "mod one; mod two; pub static ALL: [u8; 0] = [];"),
        ("packs/one/mod.rs", "use super::two;"),
        ("packs/two/mod.rs", ""),
    ]);
    let imports = sources::imports(&|file| files.get(file).map(ToString::to_string));
    assert_eq!(wrong_imports(&imports, points_the_wrong_way), ["engine/c.rs imports packs/mod.rs"]);
    assert_eq!(wrong_imports(&imports, joins_two_packs), ["packs/one/mod.rs imports packs/two/mod.rs"]);
    assert_eq!(circles(&imports), [BTreeSet::from(["engine/a.rs", "engine/b.rs"])]);
}
