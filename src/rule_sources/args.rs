//! The options that choose the rules, shared by `serve`, `check` and `audit`.

use std::path::PathBuf;
use std::sync::Arc;

use clap::builder::PossibleValuesParser;

use crate::engine::{ActionOverride, Actions, Engine, OnLookupError, Settings, Validator};
use crate::packs::{self, Pack};
use crate::policy::library;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct EngineArgs {
    /// Use only this pack; repeatable [default: all]
    #[arg(
        long = "pack",
        env = "FIELDGATE_PACK",
        value_name = "NAME",
        value_delimiter = ',',
        help_heading = "Rules"
    )]
    #[arg(value_parser = PossibleValuesParser::new(packs::ALL.iter().map(|pack| pack.name).chain(["none"])))]
    packs: Vec<String>,

    /// A file or folder of FieldPolicies and FieldPolicyExceptions; repeatable
    #[arg(long = "policy", env = "FIELDGATE_POLICY", value_name = "PATH", help_heading = "Rules")]
    pub policies: Vec<PathBuf>,

    /// Put one of the built-in policies in force, which `fieldgate library` lists; repeatable
    #[arg(
        long,
        env = "FIELDGATE_LIBRARY",
        value_name = "NAME",
        value_delimiter = ',',
        help_heading = "Rules"
    )]
    #[arg(value_parser = library_names(), hide_possible_values = true)]
    pub library: Vec<String>,

    /// Make the rules whose ids match deny, warn, audit or be off; repeatable, and the last match wins
    #[arg(long = "action", env = "FIELDGATE_ACTION", value_name = "GLOB=ACTION", value_delimiter = ',')]
    #[arg(help_heading = "Rules")]
    actions: Vec<ActionOverride>,

    /// What a rule does when a lookup that it needs fails
    #[arg(long, env = "FIELDGATE_ON_LOOKUP_ERROR", value_enum, default_value_t, value_name = "ACTION")]
    #[arg(help_heading = "Rules")]
    on_lookup_error: OnLookupError,

    #[command(flatten)]
    pack_options: packs::Options,
}

/// Takes the name of one of the library's policies.
pub fn library_names() -> PossibleValuesParser {
    PossibleValuesParser::new(library::ALL.iter().map(|entry| entry.name))
}

impl EngineArgs {
    /// The packs that are on.
    pub fn packs(&self) -> impl Iterator<Item = &'static Pack> {
        packs::ALL
            .iter()
            .copied()
            .filter(|pack| self.packs.is_empty() || self.packs.iter().any(|name| name == pack.name))
    }

    /// Those packs as the engine takes them, and the rules for policies themselves, which are always on.
    pub fn pack_validators(&self) -> Vec<Arc<dyn Validator>> {
        self.packs()
            .map(|pack| pack.validator(&self.pack_options))
            .chain([crate::policy::validator()])
            .collect()
    }

    pub fn settings(&self) -> Settings {
        Settings { actions: Actions(self.actions.clone()), on_lookup_error: self.on_lookup_error }
    }

    /// An engine of the packs that are on, and then these policies.
    pub fn engine(&self, policies: Vec<Arc<dyn Validator>>) -> Engine {
        Engine::new([self.pack_validators(), policies].concat(), self.settings())
    }
}
