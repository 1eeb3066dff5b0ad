//! `fieldgate library`: the policies that are built in.

use super::outcome::{Exit, Outcome, print};
use crate::policy::library;
use crate::rule_sources::library_names;

#[derive(Debug, clap::Args)]
pub struct Args {
    /// A policy to print, to apply or to edit [default: list all]
    #[arg(value_name = "NAME", value_parser = library_names())]
    name: Option<String>,

    /// Print the policy's tests in its place, for `fieldgate test`
    #[arg(long, requires = "name")]
    tests: bool,
}

pub fn run(args: Args) -> Outcome {
    let text = match args.name.as_deref().and_then(library::find) {
        Some(entry) if args.tests => entry.tests(),
        Some(entry) => entry.policy(),
        None => list()?,
    };
    print(|out| out.write_all(text.as_bytes()))?;
    Ok(Exit::Success)
}

fn list() -> Result<String, library::Error> {
    let width = library::ALL.iter().map(|entry| entry.name.len()).max().unwrap_or_default();
    let mut text = String::new();
    for entry in library::ALL {
        text += &format!("{:width$}  {}\n", entry.name, entry.compile()?.description().unwrap_or_default());
    }
    Ok(text + "\n`--library NAME` puts one in force, and `fieldgate library NAME` prints it.\n")
}
