//! Generates `docs/rules`, and fails when the files there have drifted from the catalogue.

use std::collections::BTreeMap;
use std::fmt::{self, Write};
use std::fs;
use std::path::Path;

use super::catalogue::{self, Entry};
use super::demonstration::{Demonstration, Demonstrations};
use crate::engine::{Action, Kind, Operation, Validator};
use crate::packs::Pack;

const NOTICE: &str =
    "<!-- Generated from the rule catalogue: FIELDGATE_BLESS=1 cargo test --lib rules::reference -->";

const INTRODUCTION: &str = "\
A rule's id ends each of its messages. `fieldgate rules ID` explains the rule in a terminal, with examples that
`fieldgate check` takes as they are, and `--action GLOB=deny|warn|audit|off` changes what it leads to.

| command | prints |
| --- | --- |
| `fieldgate rules` | every id, with its summary |
| `fieldgate rules hazelcast` | those of one pack |
| `fieldgate rules '*-immutable'` | those that match a glob |
| `fieldgate rules hazelcast/cp-no-scaling` | one rule, with a failing and a passing example |
| `fieldgate rules -o json` | a list of `id`, `pack`, `summary`, `why`, `action` and `examples` |

In JSON, `examples` is `null` for the engine's own rules. Otherwise it has `failing` and `passing`, each with `files`
(`name` and `text`), the `arguments` of `fieldgate check`, and the rule's `findings`.
";

#[test]
fn the_reference_follows_the_catalogue() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("docs/rules");
    let expected = pages().unwrap();
    if std::env::var_os("FIELDGATE_BLESS").is_some() {
        let _ = fs::remove_dir_all(&folder);
        fs::create_dir_all(&folder).unwrap();
        expected.iter().for_each(|(name, text)| fs::write(folder.join(name), text).unwrap());
    }
    let read = |file: fs::DirEntry| {
        (file.file_name().into_string().unwrap(), fs::read_to_string(file.path()).unwrap())
    };
    let found: BTreeMap<String, String> =
        fs::read_dir(&folder).unwrap().map(|file| read(file.unwrap())).collect();
    let drifted = expected.keys().chain(found.keys()).find(|name| expected.get(*name) != found.get(*name));
    assert_eq!(drifted, None, "docs/rules has drifted: run this test with FIELDGATE_BLESS=1");
}

fn pages() -> Result<BTreeMap<String, String>, fmt::Error> {
    let mut index = format!(
        "{NOTICE}\n\n# Rules\n\n| pack, or policy of the library | judges | rules |\n| --- | --- | --- |\n"
    );
    let mut pages = BTreeMap::new();
    for entries in catalogue::all().collect::<Vec<Entry>>().chunk_by(Entry::is_beside) {
        let (title, file) = (entries[0].pack_title(), format!("{}.md", entries[0].pack_name()));
        let judged = match (entries[0].pack, entries[0].library) {
            _ if entries[0].is_of_api_server() => "Kubernetes' own kinds, in `check --kubernetes`".to_owned(),
            (Some(pack), _) => names(pack.resources.iter().map(|resource| &resource.kind)),
            (None, Some(library)) if library.policy.is_on_pods() => "Pods and their workloads".to_owned(),
            (None, Some(library)) => names(library.policy.kinds().iter()),
            (None, None) => "every write".to_owned(),
        };
        writeln!(index, "| [{title}]({file}) | {judged} | {} |", entries.len())?;
        pages.insert(file, page(entries)?);
    }
    pages.insert("README.md".to_owned(), format!("{index}\n{INTRODUCTION}"));
    Ok(pages)
}

fn page(entries: &[Entry]) -> Result<String, fmt::Error> {
    let mut out = format!("{NOTICE}\n\n# {}: rules\n\n", entries[0].pack_title());
    if entries[0].is_of_api_server() {
        writeln!(
            out,
            "These are the API server's own rules, which [`check --kubernetes`](../reference/kubernetes.md) applies."
        )?;
    }
    if let Some(pack) = entries[0].pack {
        scope(&mut out, pack)?;
    }
    if let Some(library) = entries[0].library {
        let description = prose(library.policy.description().unwrap_or_default());
        writeln!(out, "{description} It is a policy of [the library](../guides/library.md).\n")?;
        writeln!(
            out,
            "Each example gives the rule's message, and then a manifest that fails with the `-` lines and passes with the\n`+` lines.\n"
        )?;
    }
    writeln!(out, "| rule | passes when |\n| --- | --- |")?;
    for entry in entries {
        let (name, mark) = (name(entry), if entry.action() == Action::Warn { " (warns)" } else { "" });
        writeln!(out, "| [`{name}`](#{name}) | {}{mark} |", prose(entry.rule.summary).replace('|', r"\|"))?;
    }
    for entry in entries {
        writeln!(out, "\n## {}\n\n`{}`: {}.", name(entry), entry.rule.id, prose(entry.rule.summary))?;
        writeln!(out, "\n{}\n\n{}", prose(entry.rule.why), entry.treatment())?;
        if let Some(examples) = Demonstrations::of(entry).unwrap() {
            example(&mut out, &examples)?;
        }
    }
    Ok(out)
}

fn scope(out: &mut String, pack: &Pack) -> fmt::Result {
    for resource in pack.resources {
        let scale = if resource.replicas.is_some() { ", and writes to its `/scale`" } else { "" };
        let what = if resource.operations == [Operation::Delete] { "the deletion of " } else { "" };
        writeln!(out, "- Judges {what}`{}`{scale}.", resource.kind)?;
    }
    if !pack.reads.is_empty() {
        writeln!(out, "- Looks up {}.", names(pack.reads.iter().map(|read| &read.kind)))?;
    }
    writeln!(
        out,
        "\nEach example gives the rule's message, and then a manifest that fails with the `-` lines and passes with the\n\
         `+` lines. Where it rests on a stored object or on others that exist, `fieldgate rules ID` prints those too.\n"
    )
}

fn example(out: &mut String, Demonstrations { failing, passing }: &Demonstrations) -> fmt::Result {
    writeln!(out, "\n```text\n{}\n```\n", failing.findings.join("\n"))?;
    let assumptions = |example: &Demonstration| example.command().replacen(&example.arguments[0], "FILE", 1);
    if assumptions(failing) != assumptions(passing) {
        writeln!(
            out,
            "It fails with `{}`, and passes with `{}`.\n",
            assumptions(failing),
            assumptions(passing)
        )?;
    } else if failing.arguments.len() > 1 {
        writeln!(out, "With `{}`:\n", assumptions(failing))?;
    }
    writeln!(out, "```diff")?;
    // Beside the manifest, only the files in which the two examples differ.
    let (manifest, assumed) = failing.files.split_last().ok_or(fmt::Error)?;
    for file in assumed.iter().filter(|file| !passing.files.contains(file)) {
        let counterpart = passing.files.iter().find(|other| other.name == file.name);
        writeln!(out, " # {}", file.name)?;
        diff(out, &file.text, counterpart.map_or("", |other| &other.text))?;
        writeln!(out, " # FILE")?;
    }
    diff(out, &manifest.text, &passing.files.last().ok_or(fmt::Error)?.text)?;
    writeln!(out, "```")
}

/// Writes every line of both texts, and marks those outside their longest common subsequence.
fn diff(out: &mut String, old: &str, new: &str) -> fmt::Result {
    let (old, new): (Vec<&str>, Vec<&str>) = (old.lines().collect(), new.lines().collect());
    let mut common = vec![vec![0; new.len() + 1]; old.len() + 1];
    for i in (0..old.len()).rev() {
        for j in (0..new.len()).rev() {
            common[i][j] = if old[i] == new[j] {
                common[i + 1][j + 1] + 1
            } else {
                common[i + 1][j].max(common[i][j + 1])
            };
        }
    }
    let (mut i, mut j) = (0, 0);
    while i < old.len() || j < new.len() {
        if old.get(i) == new.get(j) {
            writeln!(out, " {}", old[i])?;
            (i, j) = (i + 1, j + 1);
        } else if j == new.len() || i < old.len() && common[i + 1][j] >= common[i][j + 1] {
            writeln!(out, "-{}", old[i])?;
            i += 1;
        } else {
            writeln!(out, "+{}", new[j])?;
            j += 1;
        }
    }
    Ok(())
}

fn name(entry: &Entry) -> &'static str {
    &entry.rule.id[entry.pack_name().len() + 1..]
}

fn names<'a>(kinds: impl Iterator<Item = &'a Kind<'static>>) -> String {
    kinds.map(|kind| format!("`{}`", kind.name)).collect::<Vec<_>>().join(", ")
}

/// Escapes what Markdown would take for markup, outside spans of code.
fn prose(text: &str) -> String {
    let escape = |plain: &str| {
        ["\\", "*", "<", "["].iter().fold(plain.to_owned(), |it, c| it.replace(c, &format!("\\{c}")))
    };
    let parts =
        text.split('`').enumerate().map(|(i, part)| if i % 2 == 0 { escape(part) } else { part.to_owned() });
    parts.collect::<Vec<_>>().join("`")
}
