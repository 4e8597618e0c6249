//! The one value that every report is made from, and the exit code too.

mod cause;
mod commits;
mod csv;
mod escape;
mod excluded;
mod facts;
mod gate;
mod happened;
mod html;
mod item;
mod item_words;
mod junit;
mod ledger;
mod markdown;
mod page;
pub mod rows;
mod section;
mod shared;
mod summary;
mod text;
mod tool_call;
mod trade;
mod work;

use std::io::{self, Write as _};
use std::path::Path;

use serde::Serialize;

pub use commits::LandedChange;
pub use escape::inert;
pub use excluded::{Excluded, Exclusion};
pub use facts::Facts;
pub use item::Item;
pub(crate) use page::{Page, status_label};
pub(crate) use section::{Recorded, Section};

use crate::digest::Digest;
use crate::history::gate::ChangeFacts;
use crate::tool_call::ChainTotals;
use crate::verdict::{Check, CheckId, Finding, Outcome};

const SCHEMA: &str = "agent-receipt/report/1";

/// The result of one run.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Report {
    pub(crate) items: Vec<Item>,
    /// Checks of the run as a whole.
    pub(crate) checks: Vec<Check>,
    /// Why the run as a whole could not be judged.
    pub(crate) errors: Vec<Finding>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) tool_calls: Option<ChainTotals>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub(crate) commits: Vec<LandedChange>,
    #[serde(skip)]
    pub(crate) kept_calls: Option<rows::SharedCalls>,
    /// What a gate compared its receipts with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub(crate) change: Option<ChangeFacts>,
    /// Files that are not receipts, and belong to no bundle.
    pub(crate) other_files: Vec<String>,
    pub(crate) excluded: Vec<Excluded>,
    pub(crate) notes: Vec<String>,
    pub(crate) method: Method,
}

/// How many items had each outcome.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Totals {
    /// Items that passed.
    pub pass: usize,
    /// Items with a failed check.
    pub fail: usize,
    /// Items that could not be judged.
    pub error: usize,
}

impl FromIterator<Outcome> for Totals {
    fn from_iter<I: IntoIterator<Item = Outcome>>(outcomes: I) -> Self {
        let mut totals = Self::default();
        for outcome in outcomes {
            match outcome {
                Outcome::Pass => totals.pass += 1,
                Outcome::Fail => totals.fail += 1,
                Outcome::Error => totals.error += 1,
            }
        }
        totals
    }
}

/// What someone needs to repeat the run.
#[derive(Clone, Debug, Default, Serialize)]
pub(crate) struct Method {
    pub version: &'static str,
    pub command: &'static str,
    pub paths: Vec<String>,
    /// The flags that bear on the verdict, each with its value.
    pub flags: Vec<String>,
    /// The fingerprints of the pinned keys.
    pub keys: Vec<String>,
    pub inputs: Vec<InputDigest>,
}

impl Method {
    pub fn new(command: &'static str) -> Self {
        Self { version: env!("CARGO_PKG_VERSION"), command, ..Self::default() }
    }
}

#[derive(Clone, Debug, Serialize)]
pub(crate) struct InputDigest {
    pub path: String,
    /// `file`, or `folder` for a digest of the `sha256sum` listing of the files that were read.
    pub of: &'static str,
    pub sha256: Digest,
}

/// A form in which a [`Report`] can be written.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Plain text.
    Text,
    /// Text with ANSI colours, for a terminal.
    Terminal,
    /// The `agent-receipt/report/1` object.
    Json,
    /// One self-contained page.
    Html,
    /// A CI job summary, under 1 MiB.
    Markdown,
    /// JUnit XML.
    Junit,
    /// One row an item, for a spreadsheet.
    Csv,
}

impl Format {
    /// The format that a file's extension asks for: `html`, `md`, `xml`, `csv` or `json`.
    pub fn of_file(path: &Path) -> Option<Self> {
        match path.extension()?.to_ascii_lowercase().to_str()? {
            "html" | "htm" => Some(Self::Html),
            "md" => Some(Self::Markdown),
            "xml" => Some(Self::Junit),
            "csv" => Some(Self::Csv),
            "json" => Some(Self::Json),
            _ => None,
        }
    }

    /// Whether a file that starts with these bytes, at least 256 of them, is a report of ours.
    pub fn is_report(start: &[u8]) -> bool {
        let marks = [SCHEMA, csv::FIRST_COLUMNS];
        marks.iter().any(|mark| memchr::memmem::find(start, mark.as_bytes()).is_some())
    }
}

impl Report {
    /// The issuers' private keys that lie with their receipts.
    pub(crate) fn private_keys(&self) -> impl Iterator<Item = &String> {
        self.other_files.iter().filter(|path| crate::work::names::is_private_key(path))
    }

    /// The report of a `command`, such as `verify` or `gate`, that could not start.
    pub fn unstarted(command: &'static str, error: Finding) -> Self {
        Self { errors: vec![error], method: Method::new(command), ..Self::default() }
    }

    /// The verdict on the whole run. A run that judged nothing does not pass.
    pub fn outcome(&self) -> Outcome {
        let judged_all = self.errors.is_empty() && !self.items.is_empty();
        let run = if judged_all { Outcome::Pass } else { Outcome::Error };
        let parts =
            self.items.iter().map(Item::outcome).chain(self.checks.iter().map(Check::outcome));
        parts.fold(run, Outcome::max)
    }

    /// The items, in the order of the inputs and then of their paths.
    pub fn items(&self) -> &[Item] {
        &self.items
    }

    /// How many items had each outcome.
    pub fn totals(&self) -> Totals {
        self.items.iter().map(Item::outcome).collect()
    }

    /// The checks of the run as a whole, such as `commit-coverage`.
    pub fn checks(&self) -> &[Check] {
        &self.checks
    }

    /// What a gate compared its receipts with, if it was given a repository.
    pub fn change(&self) -> Option<&ChangeFacts> {
        self.change.as_ref()
    }

    /// The changes that `--range` or `--commits` demanded receipts for.
    pub fn commits(&self) -> &[LandedChange] {
        &self.commits
    }

    /// All tool-call logs taken together, if there are any.
    pub fn tool_calls(&self) -> Option<&ChainTotals> {
        self.tool_calls.as_ref()
    }

    /// Why the run as a whole could not be judged.
    pub fn errors(&self) -> &[Finding] {
        &self.errors
    }

    /// What was left unread on purpose. The outcome says nothing about it.
    pub fn excluded(&self) -> &[Excluded] {
        &self.excluded
    }

    /// The files that are not receipts, and belong to no bundle.
    pub fn other_files(&self) -> &[String] {
        &self.other_files
    }

    /// Records a reason why the run cannot pass, such as a report that could not be saved.
    pub fn add_error(&mut self, error: Finding) {
        self.errors.push(error);
    }

    /// Records something that the reader should know about how the input was gathered.
    pub fn add_note(&mut self, note: String) {
        self.notes.insert(0, note);
    }

    /// Writes the report. The same report always gives the same bytes.
    pub fn write(&self, format: Format, out: &mut dyn io::Write) -> io::Result<()> {
        match format {
            Format::Text | Format::Terminal => {
                out.write_all(text::report(self, format == Format::Terminal).as_bytes())
            }
            Format::Json => {
                #[derive(Serialize)]
                struct Headed<'a> {
                    schema: &'static str,
                    outcome: Outcome,
                    totals: Totals,
                    #[serde(flatten)]
                    report: &'a Report,
                }
                write_json(
                    &Headed {
                        schema: SCHEMA,
                        outcome: self.outcome(),
                        totals: self.totals(),
                        report: self,
                    },
                    out,
                )
            }
            Format::Html => html::write(self, out),
            Format::Markdown => out.write_all(markdown::report(self).as_bytes()),
            Format::Junit => junit::write(self, out),
            Format::Csv => csv::write(self, out),
        }
    }

    /// Every finding about the run as a whole, with its check's id and its effect on the outcome.
    pub(crate) fn run_findings(
        &self,
    ) -> impl Iterator<Item = (Option<CheckId>, Outcome, &Finding)> {
        let of_checks = self.checks.iter().flat_map(|check| {
            check.findings.iter().map(|finding| (Some(check.id), check.outcome(), finding))
        });
        of_checks.chain(self.errors.iter().map(|error| (None, Outcome::Error, error)))
    }
}

/// Indented JSON that is as safe in a terminal or a CI log as the text report.
pub(crate) fn write_json(value: &impl Serialize, out: &mut dyn io::Write) -> io::Result<()> {
    let mut out = escape::InertJson(io::BufWriter::new(out));
    serde_json::to_writer_pretty(&mut out, value)?;
    out.write_all(b"\n")?;
    out.flush()
}
