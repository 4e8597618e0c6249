//! Arguments, the terminal and every write.

mod append;
mod conformance;
mod explain;
mod flags;
mod gate;
mod generate;
mod keygen;
mod list;
mod output;
mod program;
mod record;
mod reporting;
mod save;
mod sign;
mod verify;

use std::path::Path;

use agent_receipt::{Input, Outcome};
use clap::{Parser, Subcommand};

const EXIT_CODES: &str = "\
Exit codes:
  0  every item passed
  1  at least one check failed
  2  nothing failed, but something could not be judged (usage, a missing path, unknown input)";

const EXAMPLES: &str = "\
Examples:
  agent-receipt verify ./bundle
  agent-receipt verify q3.zip --key ci.pem --repo app --range v1.4..v1.5 --report q3.html
  agent-receipt gate ./bundle --key ci.pem --commit \"$HEAD_SHA\"";

/// Verify receipts of AI agents' work offline: proof bundles, tool-call chains and trades
#[derive(Parser)]
#[command(name = "agent-receipt", version, after_help = after_help(EXAMPLES))]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
enum Command {
    /// Check that receipts are intact, and say who signed them
    #[command(visible_alias = "verify-proof", after_help = after_help(verify::EXAMPLES))]
    Verify(Box<verify::Args>),
    /// Pass only a bundle that a pinned key signed, and that records passing work on a commit
    #[command(after_help = after_help(gate::EXAMPLES))]
    Gate(gate::Args),
    /// Print the verified calls, files or landed changes as rows, or draw a sample of them
    #[command(after_help = after_help(list::EXAMPLES))]
    List(Box<list::Args>),
    /// Show the exact bytes that a receipt's seal or signature is over
    #[command(after_help = explain::HELP)]
    Explain(explain::Args),
    /// Check seal vectors, your own sealer, or your own verifier
    #[command(after_help = conformance::HELP)]
    Conformance(conformance::Args),
    /// Make an Ed25519 key pair
    #[command(after_help = keygen::HELP)]
    Keygen(keygen::Args),
    /// Measure a committed change, run its checks, and write a sealed work receipt
    #[command(after_help = record::HELP)]
    Record(record::Args),
    /// Sign a work receipt, tool-call payloads or a trade request envelope
    #[command(after_help = sign::HELP)]
    Sign(sign::Args),
    /// Print the manual page, shell completions or a JSON Schema
    #[command(subcommand)]
    Generate(generate::What),
}

fn after_help(examples: &str) -> String {
    format!("{examples}\n\n{EXIT_CODES}")
}

pub fn run() -> Outcome {
    let result = match Cli::parse().command {
        Command::Verify(args) => verify::run(&args),
        Command::Gate(args) => gate::run(&args),
        Command::List(args) => list::run(*args),
        Command::Explain(args) => explain::run(&args),
        Command::Conformance(args) => conformance::run(&args),
        Command::Keygen(args) => keygen::run(&args),
        Command::Record(args) => record::run(&args),
        Command::Sign(args) => sign::run(&args),
        Command::Generate(what) => generate::run(&what),
    };
    result.unwrap_or_else(|error| {
        output::complain(error);
        Outcome::Error
    })
}

fn input(path: &Path) -> Input {
    if path.as_os_str() == "-" { Input::Stdin } else { Input::Path(path.to_owned()) }
}
