//! A rule's examples as a user would try them: files, and the arguments of `fieldgate check`.

use serde::Serialize;
use serde_json::{Value, json};

use super::catalogue::Entry;
use super::tried::{Error, Tried};
use crate::offline::{self, Trial};
use crate::packs::{Example, Pack};

#[derive(Serialize)]
pub struct Demonstrations {
    pub failing: Demonstration,
    pub passing: Demonstration,
}

#[derive(Serialize)]
pub struct Demonstration {
    /// What the example assumes, and last the manifest itself.
    pub files: Vec<File>,
    /// What follows `fieldgate check`.
    pub arguments: Vec<String>,
    /// What the rule says of it, a line for each violation.
    pub findings: Vec<String>,
}

#[derive(PartialEq, Serialize)]
pub struct File {
    pub name: &'static str,
    #[serde(skip)]
    pub role: &'static str,
    pub text: String,
}

impl Demonstrations {
    /// The engine's own rules have none.
    pub fn of(entry: &Entry) -> Result<Option<Self>, Error> {
        let rule = entry.rule;
        let [failing, passing] = match (entry.pack, entry.library) {
            (Some(pack), _) => [try_patch(pack, entry, rule.failing)?, try_patch(pack, entry, rule.passing)?],
            (None, Some(library)) => library.examples()?,
            (None, None) => return Ok(None),
        };
        Ok(Some(Self {
            failing: Demonstration::new(entry, failing, "failing.yaml")?,
            passing: Demonstration::new(entry, passing, "passing.yaml")?,
        }))
    }
}

fn try_patch(pack: &Pack, entry: &Entry, patch: &str) -> Result<Tried, Error> {
    let example = Example::of(pack, entry.rule, patch)?;
    let (verdict, looks_objects_up) = if entry.is_of_api_server() {
        (offline::judge_example(&example)?, false)
    } else {
        let trial = Trial::new(&example, Vec::new())?;
        (trial.verdict(), trial.looks_objects_up())
    };
    Ok(Tried { example, verdict, looks_objects_up })
}

impl Demonstration {
    fn new(entry: &Entry, tried: Tried, name: &'static str) -> Result<Self, Error> {
        let (rule, Tried { example, verdict, looks_objects_up }) = (entry.rule, tried);
        let own = verdict.causes.iter().chain(&verdict.warnings).filter(|finding| finding.rule.id == rule.id);
        let findings = own.map(ToString::to_string).collect();

        let mut shown = Self { files: Vec::new(), arguments: vec![name.to_owned()], findings };
        if !example.with.is_empty() {
            shown
                .assume("--with", File::new("existing.yaml", "the other objects that exist", &example.with)?);
        } else if looks_objects_up {
            // Without being told that nothing else exists, `check` would skip the rule.
            let nothing = json!({"apiVersion": "v1", "kind": "List", "items": []});
            shown.assume("--with", File::new("existing.yaml", "no other object exists", &[nothing])?);
        }
        if let Some(old) = example.old {
            shown.assume("--old", File::new("stored.yaml", "the object before the update", &[old])?);
        }
        if !example.user.is_empty() {
            shown.arguments.extend(["--user".to_owned(), example.user]);
        }
        shown.arguments.extend(example.flags);
        shown.files.push(File::new(name, "the manifest", &[example.object])?);
        Ok(shown)
    }

    fn assume(&mut self, option: &str, file: File) {
        self.arguments.extend([option, file.name].map(str::to_owned));
        self.files.push(file);
    }

    /// The command line, quoted for a shell.
    pub fn command(&self) -> String {
        let is_plain = |word: &str| {
            !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_./:=@".contains(c))
        };
        let quoted = |word: &String| match is_plain(word) {
            true => format!(" {word}"),
            false => format!(" '{}'", word.replace('\'', r"'\''")),
        };
        format!("fieldgate check{}", self.arguments.iter().map(quoted).collect::<String>())
    }
}

impl File {
    fn new(name: &'static str, role: &'static str, objects: &[Value]) -> Result<Self, Error> {
        Ok(Self { name, role, text: serde_saphyr::to_string_multiple(objects)? })
    }
}
