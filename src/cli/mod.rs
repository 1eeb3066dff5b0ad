//! The command line: a module for each command.

mod audit;
mod check;
mod completions;
mod crds;
mod library;
mod outcome;
mod plan;
mod reporting;
mod rules;
mod serve;
mod test;

use std::ffi::OsString;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};

use self::outcome::{Exit, Outcome, print};

/// A Kubernetes validating admission webhook that reports every fault at its field
#[derive(Parser)]
#[command(name = "fieldgate", version)]
enum Command {
    /// Run the HTTPS webhook
    Serve(Box<serve::Args>),
    /// Judge manifests in files, folders or standard input
    Check(Box<check::Args>),
    /// Judge what a cluster already stores
    Audit(Box<audit::Args>),
    /// List the rules, or explain one
    Rules(rules::Args),
    /// List the built-in policies, or print one
    Library(library::Args),
    /// Show where a Pacemaker configuration would place and start its resources
    Plan(plan::Args),
    /// Run a policy's examples
    Test(test::Args),
    /// Print fieldgate's CustomResourceDefinitions
    Crds(crds::Args),
    /// Print a completion script for a shell
    Completions(completions::Args),
}

/// Runs the `fieldgate` command with these arguments, the first of which is the program's name.
///
/// ```
/// assert_eq!(fieldgate::run(["fieldgate", "--version"]), std::process::ExitCode::SUCCESS);
/// ```
pub fn run(arguments: impl IntoIterator<Item = impl Into<OsString>>) -> ExitCode {
    let outcome = match Command::try_parse_from(arguments.into_iter().map(Into::<OsString>::into)) {
        Ok(Command::Serve(args)) => serve::run(*args),
        Ok(Command::Check(args)) => check::run(*args),
        Ok(Command::Audit(args)) => audit::run(*args),
        Ok(Command::Rules(args)) => rules::run(args),
        Ok(Command::Library(args)) => library::run(args),
        Ok(Command::Plan(args)) => plan::run(args),
        Ok(Command::Test(args)) => test::run(args),
        Ok(Command::Crds(args)) => crds::run(args),
        Ok(Command::Completions(args)) => completions::run(args, Command::command()),
        Err(usage) => {
            let _ = usage.print();
            Ok(if usage.use_stderr() { Exit::Unusable } else { Exit::Success })
        }
    };
    let exit = outcome.unwrap_or_else(|error| {
        let _ = writeln!(io::stderr(), "error: {error}");
        Exit::Unusable
    });
    ExitCode::from(exit as u8)
}
