//! `fieldgate rules`: the catalogue, for people and for machines.

mod catalogue;
mod demonstration;
mod library;
#[cfg(test)]
mod reference;
mod text;
mod tried;

use serde::Serialize;

use self::catalogue::Entry;
use self::demonstration::Demonstrations;
use self::tried::Error;
use super::{Exit, Outcome, print};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A rule to explain; or a pack, a policy of the library, or a glob such as 'hazelcast/*-exists', to list [default: list all]
    #[arg(value_name = "ID")]
    id: Option<String>,

    /// The format of the output
    #[arg(short, long, value_enum, default_value_t, value_name = "FORMAT")]
    output: Format,
}

#[derive(Clone, Copy, Debug, Default, clap::ValueEnum)]
enum Format {
    /// For people
    #[default]
    Text,
    /// A list of the rules, each with its examples
    Json,
}

pub fn run(args: Args) -> Outcome {
    let wanted = args.id.as_deref().unwrap_or("*").trim();
    let entries = catalogue::select(wanted)?;
    match (args.output, &entries[..]) {
        (Format::Json, _) => {
            let described = entries.iter().map(Described::new).collect::<Result<Vec<_>, _>>()?;
            let json = serde_json::to_string_pretty(&described)?;
            print(|out| writeln!(out, "{json}"))?;
        }
        (Format::Text, [entry]) if entry.rule.id == wanted => {
            let examples = Demonstrations::of(entry)?;
            print(|out| text::explain(out, entry, examples.as_ref()))?;
        }
        (Format::Text, _) => print(|out| text::list(out, &entries))?,
    }
    Ok(Exit::Success)
}

/// A rule in the JSON output.
#[derive(Serialize)]
struct Described {
    id: &'static str,
    pack: &'static str,
    summary: &'static str,
    why: &'static str,
    action: &'static str,
    examples: Option<Demonstrations>,
}

impl Described {
    fn new(entry: &Entry) -> Result<Self, Error> {
        Ok(Self {
            id: entry.rule.id,
            pack: entry.pack_name(),
            summary: entry.rule.summary,
            why: entry.rule.why,
            action: entry.action().as_str(),
            examples: Demonstrations::of(entry)?,
        })
    }
}
