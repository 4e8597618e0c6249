use std::io::{self, Write};

use agent_receipt::{Format, Outcome};
use clap::builder::PossibleValuesParser;
use clap::{Command, CommandFactory as _};
use clap_complete::Shell;
use clap_mangen::Man;

use super::{Cli, output};

macro_rules! schemas {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("../schemas/", $name, ".json")))),*] };
}

const SCHEMAS: &[(&str, &str)] = schemas![
    "work-receipt",
    "evidence-receipt",
    "envelope",
    "rekor-sidecar",
    "rekor-entry",
    "detached-signature",
    "approval-file",
    "pack-manifest",
    "ledger-line",
    "tool-call",
    "trade",
    "batch",
    "chain-record",
    "policy",
    "vectors",
    "report",
    "conformance",
    "cases",
    "scorecard"
];

#[derive(clap::Subcommand)]
pub enum What {
    /// The manual page, in roff
    Man,
    /// A completion script for a shell
    Completions { shell: Shell },
    /// The JSON Schema of an input or of a report
    Schema {
        #[arg(value_parser = PossibleValuesParser::new(SCHEMAS.iter().map(|(name, _)| name)))]
        name: String,
    },
}

pub fn run(what: &What) -> anyhow::Result<Outcome> {
    let mut text = Vec::new();
    match what {
        What::Man => manual(Cli::command().disable_help_subcommand(true), &mut text)?,
        What::Completions { shell } => {
            clap_complete::generate(*shell, &mut Cli::command(), "agent-receipt", &mut text)
        }
        What::Schema { name } => {
            text.extend(
                SCHEMAS
                    .iter()
                    .filter(|(known, _)| known == name)
                    .flat_map(|(_, schema)| schema.bytes()),
            );
        }
    }
    Ok(output::print(Outcome::Pass, Format::Text, |out| out.write_all(&text)))
}

/// One page for all commands, so that there is one file to install.
fn manual(mut command: Command, out: &mut Vec<u8>) -> io::Result<()> {
    command.build();
    let page = Man::new(command.clone());
    page.render_title(out)?;
    page.render_name_section(out)?;
    page.render_synopsis_section(out)?;
    page.render_options_section(out)?;
    for subcommand in command.get_subcommands() {
        writeln!(out, ".SH \"AGENT-RECEIPT {}\"", subcommand.get_name().to_uppercase())?;
        // Each command's own help, kept as it is laid out.
        let help = subcommand.clone().render_long_help().to_string();
        let lines = help
            .lines()
            .map(|line| format!("\\&{}\n", line.replace('\\', "\\e").replace('-', "\\-")));
        write!(out, ".nf\n{}.fi\n", lines.collect::<String>())?;
    }
    Ok(())
}
