use std::ffi::OsString;
use std::io;
use std::path::{self, Path, PathBuf};
use std::time::Duration;

use agent_receipt::{Cases, Conformance, File, Finding, Grading, Outcome, Scorecard, Sealer};

use super::output;
use super::program::Program;

pub const HELP: &str = "\
A sealer runs once for each vector. It gets the receipt's text on standard input, and must write
the seal's preimage to standard output. A final newline is allowed.

With --verifier, COMMAND is an adapter for your verifier, and runs once for each case as
  COMMAND FAMILY INPUT... [--DEMAND=VALUE]...
It exits 0 to accept, 1 to refuse, 2 if it cannot judge, or 77 if it does not support the family or
a demand. With 1 and 2 it must give a reason on standard output, or they count as a crash. The cases
are in the `test-vectors` folder of the release archive, with a README and an example adapter.

Examples:
  agent-receipt conformance
  agent-receipt conformance vectors.json
  agent-receipt conformance -- python3 my_sealer.py
  agent-receipt conformance test-vectors --verifier --family work -- python3 my_adapter.py

Exit codes:
  0  every vector matched; or the verifier conforms in each family that it supports
  1  a vector or a case that counts was missed. A crash or a time-out is a miss
  2  there was nothing to check, COMMAND could not be started, or it skipped too much";

#[derive(clap::Args)]
pub struct Args {
    /// A vectors file [default: the built-in set]; with --verifier, a cases file or its folder
    #[arg(value_name = "VECTORS|CASES")]
    file: Option<PathBuf>,

    /// Print the result as one JSON object
    #[arg(long)]
    json: bool,

    /// The time that COMMAND has for each vector or case
    #[arg(long, value_name = "SECONDS", default_value_t = 5, requires = "command", value_parser = clap::value_parser!(u64).range(1..=3600))]
    timeout: u64,

    /// Grade a whole verifier on CASES
    #[arg(long, requires_all = ["file", "command"], help_heading = "Verifiers")]
    verifier: bool,

    /// Run only this family, which may then not be skipped [repeatable]
    #[arg(long, value_name = "NAME", requires = "verifier", help_heading = "Verifiers")]
    family: Vec<String>,

    /// Count our own rules too, and not only the formats'
    #[arg(long, requires = "verifier", help_heading = "Verifiers")]
    strict: bool,

    /// Run one case at a time, and not one on each core
    #[arg(long, requires = "verifier", help_heading = "Verifiers")]
    serial: bool,

    /// Your sealer or adapter, with its arguments
    #[arg(last = true)]
    command: Vec<OsString>,
}

pub fn run(args: &Args) -> anyhow::Result<Outcome> {
    // `conformance -- $SEALER` with the variable unset must not test this verifier instead.
    let dangling = std::env::args_os().next_back().is_some_and(|last| last == "--");
    anyhow::ensure!(!dangling || !args.command.is_empty(), "no command follows `--`");

    let program = Program::new(&args.command, Duration::from_secs(args.timeout));
    let format = output::format(args.json);
    Ok(match (args.verifier, &args.file, &program) {
        (false, Some(folder), _) if folder.is_dir() && !args.json => anyhow::bail!(
            "a folder is no vectors file: name the file, or add --verifier to grade a verifier"
        ),
        (false, vectors, sealer) => {
            let result = check_sealer(vectors.as_deref(), sealer.as_ref());
            output::print(result.outcome(), format, |out| result.write(format, out))
        }
        (true, Some(cases), Some(adapter)) => {
            let result = grade_verifier(args, cases, adapter).unwrap_or_else(Scorecard::from);
            output::print(result.outcome(), format, |out| result.write(format, out))
        }
        (true, ..) => anyhow::bail!("--verifier needs CASES, and a command after `--`"),
    })
}

fn check_sealer(vectors: Option<&Path>, sealer: Option<&Program>) -> Conformance {
    let mut seal = sealer.map(|program| |receipt: &str| program.seal(receipt));
    vectors.map(File::read).transpose().map_or_else(Conformance::from, |vectors| {
        agent_receipt::conformance(vectors.as_ref(), seal.as_mut().map(|seal| seal as Sealer))
    })
}

fn grade_verifier(args: &Args, cases: &Path, adapter: &Program) -> Result<Scorecard, Finding> {
    let file = if cases.is_dir() { cases.join("cases.json") } else { cases.to_owned() };
    // Whole paths, so that an adapter may change its folder.
    let locate = |name: &str| {
        let path = path::absolute(file.with_file_name(name))?;
        path.metadata()?;
        path.into_os_string().into_string().map_err(|_| io::Error::other("its path is not UTF-8"))
    };
    let mut grading = Grading::default();
    grading.families.clone_from(&args.family);
    grading.strict = args.strict;
    grading.serial = args.serial;
    grading.command = args.command.iter().map(|word| word.display().to_string()).collect();
    Ok(Cases::read(&File::read(&file)?, &locate)?.grade(grading, &|words| adapter.ask(words)))
}
