//! Every rule that is built in, and finding those that a user means.

use wildmatch::WildMatch;

use super::library::{self, LibraryRule};
use crate::apiserver::CATALOGUE;
use crate::engine::{Action, Class, Ratchet, Rule, RuleRef, builtin};
use crate::field::text::Quoted;
use crate::packs::{self, Pack};

/// No rule's id comes near this, and the search for the nearest takes time in proportion.
const MAX_COMPARED_CHARS: usize = 128;

/// A rule, and its pack or its policy of the library, unless it is one of the engine's own.
#[derive(Clone, Copy)]
pub struct Entry {
    pub rule: &'static Rule,
    pub pack: Option<&'static Pack>,
    pub library: Option<&'static LibraryRule>,
}

impl Entry {
    /// The first part of the id.
    pub fn pack_name(&self) -> &'static str {
        self.rule.id.split_once('/').map_or("", |(name, _)| name)
    }

    pub fn pack_title(&self) -> &'static str {
        match (self.pack, self.library) {
            (Some(pack), _) => pack.title,
            (None, Some(library)) => library.entry.name,
            (None, None) => "The engine",
        }
    }

    pub fn is_beside(&self, other: &Self) -> bool {
        self.pack_name() == other.pack_name()
    }

    /// Whether it is a rule of `check --kubernetes`, which no webhook runs.
    pub fn is_of_api_server(&self) -> bool {
        self.pack_name() == CATALOGUE.name
    }

    /// What a violation leads to without an `--action`.
    pub fn action(&self) -> Action {
        self.library.map_or_else(|| RuleRef::from(self.rule).action, |library| library.action)
    }

    /// How the engine treats a violation, in a sentence.
    pub fn treatment(&self) -> &'static str {
        let ratchet = self.pack.map(|pack| pack.ratchet).or(self.library.map(|_| Ratchet::EachViolation));
        match (self.rule.class, ratchet) {
            (Class::Advice, _) => "It warns, and never denies.",
            _ if self.action() == Action::Warn => "It warns, unless `--action` makes it deny.",
            _ if self.is_of_api_server() => {
                "It denies in `check --kubernetes`, whatever faults the stored object has."
            }
            (_, None) => "It denies.",
            (Class::Transition, _) => "It denies, whatever faults the stored object has.",
            (Class::State, Some(Ratchet::EachViolation)) => {
                "It denies, but only warns on an update if the stored object has the same fault."
            }
            (Class::State, Some(Ratchet::UnchangedSpec)) => {
                "It denies, but only warns on an update that leaves the spec as it is."
            }
        }
    }
}

/// The whole catalogue, pack by pack.
pub fn all() -> impl Iterator<Item = Entry> {
    let of_packs = packs::ALL
        .iter()
        .copied()
        .chain([&CATALOGUE])
        .flat_map(|pack| pack.rules().map(move |rule| Entry { rule, pack: Some(pack), library: None }));
    let of_library =
        library::rules().map(|library| Entry { rule: &library.rule, pack: None, library: Some(library) });
    of_packs.chain(of_library).chain(builtin::RULES.iter().map(|&rule| Entry {
        rule,
        pack: None,
        library: None,
    }))
}

/// The rules of the pack that `wanted` names, or those whose ids it matches as a glob. There is at least one.
pub fn select(wanted: &str) -> Result<Vec<Entry>, String> {
    let glob = WildMatch::new(wanted);
    let entries: Vec<Entry> =
        all().filter(|entry| entry.pack_name() == wanted || glob.matches(entry.rule.id)).collect();
    if !entries.is_empty() {
        return Ok(entries);
    }
    let hint = match nearest(wanted) {
        Some(meant) => format!("did you mean {meant}?"),
        None => "`fieldgate rules` lists all but those of policies".to_owned(),
    };
    Err(format!("no rule or pack matches {}; {hint}", Quoted(wanted)))
}

/// The pack or id with the fewest slips from `wanted`, which may have left the pack out.
fn nearest(wanted: &str) -> Option<&'static str> {
    let wanted: String = wanted.chars().take(MAX_COMPARED_CHARS).flat_map(char::to_lowercase).collect();
    let spellings = all().flat_map(|entry| {
        let (id, pack) = (entry.rule.id, entry.pack_name());
        [(id, id), (pack, pack), (id.split_once('/').map_or(id, |(_, name)| name), id)]
    });
    let slips = spellings.map(|(spelling, meant)| (strsim::osa_distance(&wanted, spelling), meant));
    slips
        .min_by_key(|(slips, _)| *slips)
        .filter(|(slips, _)| *slips <= wanted.len() / 3)
        .map(|(_, meant)| meant)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_slip_leads_to_what_was_meant() {
        for (wanted, meant) in [
            ("hazelcast/cluster-size-limt", Some("hazelcast/cluster-size-limit")),
            ("[hazelcast/cluster-size-limit]", Some("hazelcast/cluster-size-limit")),
            ("cluster-size-limit", Some("hazelcast/cluster-size-limit")),
            ("PolarDB-X", Some("polardbx")),
            ("team-labels/owner", None),
            ("", None),
        ] {
            assert_eq!(nearest(wanted), meant, "{wanted}");
        }
    }
}
