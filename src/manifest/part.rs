//! The documents of a file, split as kubectl splits them: at `---` lines, before any parsing.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use super::tree::{Fault, Tree};
use super::{Source, json, yaml};

const SEPARATOR: &str = "---";

/// The text of one document.
pub struct Part {
    pub source: Arc<Source>,
    range: Range<usize>,
    pub is_json: bool,
    tree: OnceLock<Option<Tree>>,
    template: OnceLock<Option<String>>,
}

impl Part {
    fn new(source: &Arc<Source>, range: Range<usize>, is_json: bool) -> Self {
        Self { source: source.clone(), range, is_json, tree: OnceLock::new(), template: OnceLock::new() }
    }

    /// The parts of a file, and a fault for each that starts with a malformed separator.
    pub fn split(source: &Arc<Source>) -> Vec<Result<Self, Fault>> {
        let text = source.text();
        let part = |range, is_json| Ok(Self::new(source, range, is_json));
        let objects = json::leading_objects(text);
        let mut start = objects.last().map_or(0, |last| last.end);
        let mut parts: Vec<_> = objects.into_iter().map(|range| part(range, true)).collect();

        let first = start;
        let separators = memchr::memmem::find_iter(&text.as_bytes()[first..], SEPARATOR)
            .map(|offset| first + offset)
            .filter(|&at| {
                text[..at].trim_end_matches('\u{feff}').bytes().next_back().is_none_or(|byte| byte == b'\n')
            });
        let mut malformed = None;
        for end in separators.chain([text.len()]) {
            // Files that were joined with `cat` keep their byte-order marks.
            let body = text[start..end].trim_start_matches('\u{feff}');
            let body = end - body.len()..end - body.len() + body.trim_end_matches('\u{feff}').len();
            match malformed.take() {
                Some(at) => parts.push(Err(Fault::new(at, "only a comment may follow `---` on its line"))),
                None if text[body.clone()].trim().is_empty() => {}
                None => parts.push(part(body, false)),
            }
            let line = text[end..].split_inclusive('\n').next().unwrap_or_default();
            let rest = line.strip_prefix(SEPARATOR).unwrap_or_default().trim();
            malformed = (!rest.is_empty() && !rest.starts_with('#')).then_some(end);
            start = end + line.len();
        }
        parts
    }

    pub fn parse(&self) -> Result<Tree, Fault> {
        let parse = if self.is_json { json::tree } else { yaml::tree };
        parse(self.text(), self.range.start)
    }

    /// The tree, parsed again and kept from now on. It takes five times the memory of the text, and only a
    /// document with findings needs it.
    pub fn tree(&self) -> Option<&Tree> {
        self.tree.get_or_init(|| self.parse().ok()).as_ref()
    }

    /// The template that Helm says it rendered this from. It is looked for once, as each item of a List asks.
    pub fn template(&self) -> Option<&str> {
        self.template.get_or_init(|| helm_source(self.text()).map(str::to_owned)).as_deref()
    }

    pub fn text(&self) -> &str {
        &self.source.text()[self.range.clone()]
    }
}

fn helm_source(text: &str) -> Option<&str> {
    let mut heading = text.lines().take_while(|line| line.starts_with('#') || line.trim().is_empty());
    heading.find_map(|line| line.strip_prefix("# Source: ")).map(str::trim)
}
