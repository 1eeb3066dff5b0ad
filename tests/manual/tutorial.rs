//! A page of the manual as the steps that its reader takes. The end-to-end tests share this file.
//!
//! A block after a sentence that ends in "as `NAME`:" is a file to save. In a `console` block, a line that starts with
//! `$ ` is a command, and the lines after it are what it prints.

use std::fs;
use std::os::unix::fs::symlink;
use std::path::Path;

pub enum Step {
    Save { name: String, content: String },
    Run(Transcript),
}

pub struct Transcript {
    pub command: String,
    output: Vec<String>,
}

impl Transcript {
    pub fn needs_cluster(&self) -> bool {
        ["kubectl ", "helm ", "fieldgate audit"].iter().any(|start| self.command.starts_with(start))
    }

    /// The arguments for `sh` that run the command, with both of its streams on standard output.
    pub fn shell_arguments(&self) -> [String; 2] {
        ["-c".to_owned(), format!("exec 2>&1; {}", self.command)]
    }

    /// A line that ends in `...` stands for any line that starts as it does, and `...` alone for all the rest.
    pub fn compare(&self, printed: &str) -> Result<(), String> {
        let mut lines = printed.lines();
        let mut is_same = true;
        for expected in &self.output {
            if expected == "..." {
                lines = "".lines();
                break;
            }
            is_same &= lines.next().is_some_and(|line| match expected.strip_suffix("...") {
                Some(start) => line.starts_with(start),
                None => line == expected,
            });
        }
        if is_same && lines.next().is_none() {
            return Ok(());
        }
        Err(format!("$ {}\n{printed}\nbut the page shows:\n{}\n", self.command, self.output.join("\n")))
    }
}

pub fn steps(page: &str) -> Vec<Step> {
    let mut steps = Vec::new();
    let mut lines = page.lines();
    let mut sentence = "";
    while let Some(line) = lines.next() {
        let Some(language) = line.strip_prefix("```") else {
            if !line.is_empty() {
                sentence = line;
            }
            continue;
        };
        let block: Vec<&str> = lines.by_ref().take_while(|line| *line != "```").collect();
        if language == "console" {
            steps.extend(transcripts(&block).into_iter().map(Step::Run));
        } else if let Some((_, name)) = sentence.strip_suffix("`:").and_then(|rest| rest.rsplit_once("as `"))
        {
            steps.push(Step::Save { name: name.to_owned(), content: block.join("\n") + "\n" });
        }
        sentence = "";
    }
    steps
}

fn transcripts(block: &[&str]) -> Vec<Transcript> {
    let mut transcripts = Vec::new();
    for line in block {
        match line.strip_prefix("$ ") {
            Some(command) => transcripts.push(Transcript { command: command.to_owned(), output: Vec::new() }),
            None => transcripts.last_mut().unwrap().output.push((*line).to_owned()),
        }
    }
    transcripts
}

/// An empty folder, but for what the manual's commands read from a checkout.
pub fn checkout() -> tempfile::TempDir {
    let folder = tempfile::tempdir().unwrap();
    for name in ["examples", "charts"] {
        symlink(Path::new(env!("CARGO_MANIFEST_DIR")).join(name), folder.path().join(name)).unwrap();
    }
    folder
}

pub fn save(path: &Path, content: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, content).unwrap();
}
