//! Where the rules of a command come from: the options that choose packs, and policy files.

mod args;
pub mod policy_files;

pub use args::{EngineArgs, library_names};
