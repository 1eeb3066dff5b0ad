//! Certificates that keep themselves.

use prometheus_client::registry::Registry;

use super::Context;

#[derive(Debug, clap::Args)]
#[group(skip)]
pub struct Args {}

impl Args {
    /// Whether the server is to make its own certificates.
    pub fn is_enabled(&self) -> bool {
        false
    }
}

/// Starts the task, if it is enabled.
pub fn start(_: Args, _: &Context, _: &mut Registry) -> Result<(), std::convert::Infallible> {
    Ok(())
}
