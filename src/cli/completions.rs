//! `fieldgate completions`.

use clap_complete::Shell;

use super::outcome::{Exit, Outcome, print};

#[derive(Debug, clap::Args)]
#[command(after_help = "Example, for ~/.bashrc:\n  source <(fieldgate completions bash)")]
pub struct Args {
    /// The shell that will read the script
    shell: Shell,
}

pub fn run(args: Args, mut command: clap::Command) -> Outcome {
    // The generator panics if it cannot write, so it writes to memory.
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut command, "fieldgate", &mut script);
    print(|out| out.write_all(&script))?;
    Ok(Exit::Success)
}
