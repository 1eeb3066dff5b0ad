//! `fieldgate crds`.

use std::io;

use clap::builder::PossibleValuesParser;

use super::{Exit, Outcome, print};
use crate::{packs, policy};

#[derive(Debug, clap::Args)]
pub struct Args {
    /// Print only this pack's, and those of policies and exceptions; repeatable [default: all]
    #[arg(long = "pack", value_name = "NAME", value_delimiter = ',')]
    #[arg(value_parser = PossibleValuesParser::new(packs::ALL.iter().map(|pack| pack.name).chain(["none"])))]
    packs: Vec<String>,
}

pub fn run(args: Args) -> Outcome {
    let is_chosen = |name| args.packs.is_empty() || args.packs.iter().any(|chosen| chosen == name);
    let of_packs = packs::ALL.iter().filter(|pack| is_chosen(pack.name)).flat_map(|pack| (pack.crds)());
    print(|out| {
        for crd in [policy::crd(), policy::exception::crd()].into_iter().chain(of_packs) {
            write!(out, "---\n{}", serde_saphyr::to_string(&crd).map_err(io::Error::other)?)?;
        }
        Ok(())
    })?;
    Ok(Exit::Success)
}
