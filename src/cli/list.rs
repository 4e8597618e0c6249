use std::io::{self, Write as _};

use agent_receipt::{
    Format, Glob, Outcome, Query, Report, RowCount, RowFormat, RowKind, Sample, Timestamp,
};
use clap::builder::{NonEmptyStringValueParser, PossibleValuesParser, TypedValueParser};

use super::flags::Flags;
use super::{output, reporting};

pub const EXAMPLES: &str = "\
It verifies as `verify` does, and prints one row for each thing that verified. The verdict and any
findings go to standard error.

Examples:
  agent-receipt list calls logs/ --key gateway.pem --decision deny
  agent-receipt list files q3.zip --key ci.pem --path 'migrations/**' --format csv
  agent-receipt list commits q3.zip --key ci.pem --repo app --range v1.4..v1.5 --sample 25 --seed 8417";

#[derive(clap::Args)]
pub struct Args {
    /// What to list
    #[arg(value_parser = one_of([RowKind::Calls, RowKind::Files, RowKind::Commits], RowKind::name))]
    kind: RowKind,
    #[command(flatten)]
    judging: reporting::Judging,
    /// How to print the rows
    #[arg(long, default_value = "table")]
    #[arg(value_parser = one_of([RowFormat::Table, RowFormat::Csv, RowFormat::JsonLines], RowFormat::name))]
    format: RowFormat,
    #[command(flatten)]
    flags: Flags<false>,
    /// Only calls of these tools [repeatable]
    #[arg(long, value_name = "GLOB", help_heading = "Rows")]
    tool: Vec<Glob>,
    /// Only calls by these agents [repeatable]
    #[arg(long, value_name = "GLOB", help_heading = "Rows")]
    agent: Vec<Glob>,
    /// Only calls with this decision, such as deny [repeatable]
    #[arg(long, value_name = "WORD", help_heading = "Rows")]
    decision: Vec<String>,
    /// Only these changed files [repeatable]
    #[arg(long, value_name = "GLOB", help_heading = "Rows")]
    path: Vec<Glob>,
    /// Only rows from this date (in UTC) or RFC 3339 time on
    #[arg(long, value_name = "TIME", value_parser = time, help_heading = "Rows")]
    from: Option<Timestamp>,
    /// Only rows before this date or time
    #[arg(long, value_name = "TIME", value_parser = time, help_heading = "Rows")]
    until: Option<Timestamp>,
    /// Draw this many of the rows
    #[arg(long, value_name = "N", requires = "seed", help_heading = "Rows")]
    sample: Option<std::num::NonZeroUsize>,
    /// Any text. The same seed draws the same sample
    #[arg(long, value_name = "TEXT", requires = "sample", help_heading = "Rows")]
    #[arg(value_parser = NonEmptyStringValueParser::new())]
    seed: Option<String>,
}

fn one_of<T: Copy + Send + Sync + 'static>(
    all: [T; 3],
    name: fn(T) -> &'static str,
) -> impl TypedValueParser<Value = T> {
    PossibleValuesParser::new(all.map(name))
        .try_map(move |given| all.into_iter().find(|one| name(*one) == given).ok_or("unknown"))
}

fn time(text: &str) -> Result<Timestamp, &'static str> {
    let midnight = || format!("{text}T00:00:00Z").parse().ok();
    let expected = "give a date such as 2026-07-01, or a time such as 2026-07-01T09:00:00Z";
    text.parse().ok().or_else(midnight).ok_or(expected)
}

pub fn run(args: Args) -> anyhow::Result<Outcome> {
    let mut query = Query::new(args.kind);
    (query.tools, query.agents, query.decisions) = (args.tool, args.agent, args.decision);
    (query.paths, query.from, query.until) = (args.path, args.from, args.until);
    query.sample = args.sample.zip(args.seed).map(|(size, seed)| Sample { size: size.get(), seed });
    query.check()?;
    let mut options = args.flags.options();
    if let Ok(options) = &mut options {
        options.keep_calls = args.kind == RowKind::Calls;
        if args.kind == RowKind::Commits && options.range.is_none() && options.commits.is_none() {
            anyhow::bail!("`list commits` needs --repo with --range, or --commits");
        }
    }

    let report = args.judging.run("verify", options, false, agent_receipt::verify);
    let mut count = None;
    let outcome = output::print(report.outcome(), Format::Text, |out| {
        report.write_rows(&query, args.format, out).map(|written| count = Some(written))
    });
    // With standard error gone, the exit code is all that is left.
    let _ = say_verdict(&report);
    if let Some(RowCount { matching, undated, .. }) = count {
        if let Some(Sample { size, .. }) = query.sample {
            output::note(format_args!(
                "{} of {matching} rows were drawn.",
                matching.min(size as u64)
            ));
        }
        if matching == 0 {
            output::note(format_args!("The input has no such {}.", args.kind));
        }
        if undated > 0 {
            output::note(format_args!(
                "Rows left out because they have no signed time: {undated}."
            ));
        }
    }
    Ok(outcome)
}

/// The whole report unless it is a pass, and then its first paragraph.
fn say_verdict(report: &Report) -> io::Result<()> {
    let mut text = Vec::new();
    report.write(Format::Text, &mut text)?;
    let paragraph = text.windows(2).position(|pair| pair == b"\n\n");
    let end = paragraph.filter(|_| report.outcome() == Outcome::Pass);
    io::stderr().write_all(&text[..end.map_or(text.len(), |end| end + 1)])
}
