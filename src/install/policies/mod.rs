//! The policies in force while the server runs.

use std::path::PathBuf;

use prometheus_client::registry::Registry;

use super::Context;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {}

/// Loads the policies in `files`, and from then on follows them and the cluster's.
pub fn start(
    _: Args,
    _files: &[PathBuf],
    _: &Context,
    _: &mut Registry,
) -> Result<(), std::convert::Infallible> {
    Ok(())
}
