//! What `verify`, `gate` and `list` share: the paths, the progress bar and the reports.

use std::io::{self, IsTerminal as _, Read as _};
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::Duration;

use agent_receipt::{Finding, Format, Input, Options, Outcome, Progress, Report};
use clap::builder::{PathBufValueParser, TypedValueParser as _};
use indicatif::{ProgressBar, ProgressStyle};

use super::{input, output, save};

#[derive(clap::Args)]
#[group(skip)]
pub struct Args {
    /// Print the report as one JSON object
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    judging: Judging,
}

#[derive(clap::Args)]
#[group(skip)]
pub struct Judging {
    /// A bundle, a receipt or a log; a folder, zip, tar or gzip of those; or - for standard input
    #[arg(required = true, value_name = "PATH")]
    paths: Vec<PathBuf>,

    /// Also save a report: .html, .md, .xml (JUnit), .csv or .json [repeatable]
    #[arg(long = "report", value_name = "FILE", value_parser = PathBufValueParser::new().try_map(report_target))]
    reports: Vec<(PathBuf, Format)>,
}

fn report_target(path: PathBuf) -> Result<(PathBuf, Format), &'static str> {
    let format =
        Format::of_file(&path).ok_or("the name must end in .html, .md, .xml, .csv or .json")?;
    Ok((path, format))
}

impl Args {
    /// Judges the paths, saves and prints the report, and gives its outcome.
    pub fn run(
        &self,
        command: &'static str,
        options: Result<Options, Finding>,
        judge: impl FnOnce(&[Input], &Options) -> Report,
    ) -> Outcome {
        let report = self.judging.run(command, options, self.json, judge);
        let format = output::format(self.json);
        let outcome = output::print(report.outcome(), format, |out| report.write(format, out));
        // The process is about to end, which frees a large report sooner than dropping it would.
        std::mem::forget(report);
        outcome
    }
}

impl Judging {
    /// Judges the paths, and saves the reports.
    pub fn run(
        &self,
        command: &'static str,
        options: Result<Options, Finding>,
        prints_json: bool,
        judge: impl FnOnce(&[Input], &Options) -> Report,
    ) -> Report {
        let (mut report, sources) = match options {
            Ok(mut options) => {
                options.digests = prints_json || !self.reports.is_empty();
                let inputs: Vec<Input> = self.paths.iter().map(|path| input(path)).collect();
                let values = options.values.iter().filter_map(Input::path).map(Path::to_owned);
                let flag_files = options.files().map(|file| file.name().into()).chain(values);
                let sources =
                    Vec::from_iter(self.paths.iter().map(|path| source_of(path)).chain(flag_files));
                (with_progress_bar(&options.progress, || judge(&inputs, &options)), Some(sources))
            }
            Err(error) => (Report::unstarted(command, error), None),
        };
        let mut targets = Vec::from_iter(&self.reports);
        // A report that cannot be saved changes the outcome, so the others are then saved again.
        loop {
            let count = targets.len();
            targets.retain(|(path, format)| {
                let saved = match is_input(path, sources.as_deref()) {
                    true => Err(io::Error::other(
                        "it is part of the input, and is not an earlier report",
                    )),
                    false => save::replace(path, |out| report.write(*format, out)),
                };
                saved.map_err(|error| report.add_error(save::unwritable(path, error))).is_ok()
            });
            if targets.len() == count {
                break;
            }
        }
        report
    }
}

/// On Unix, `/dev/stdin` resolves to the file that standard input is redirected from.
fn source_of(path: &Path) -> PathBuf {
    if cfg!(unix) && path.as_os_str() == "-" { "/dev/stdin".into() } else { path.to_owned() }
}

/// Files that are read because they lie beside a receipt that was given.
fn is_companion(file: &Path) -> bool {
    let name = file.file_name().unwrap_or_default().to_string_lossy();
    name.starts_with("anchor.")
        || name.ends_with(".dsse.json")
        || file.parent().is_some_and(|folder| folder.ends_with("evidence"))
}

/// Whether saving a report at `target` would destroy something that is being verified. With the
/// sources unknown, any file may be one.
fn is_input(target: &Path, sources: Option<&[PathBuf]>) -> bool {
    let Ok(target) = target.canonicalize() else { return false };
    let holds_target =
        |source: &PathBuf| source.canonicalize().is_ok_and(|source| target.starts_with(source));
    let among_sources = sources.is_none_or(|sources| sources.iter().any(holds_target));
    if !target.is_file() || !(among_sources || is_companion(&target)) {
        return false;
    }
    let mut start = Vec::new();
    let read = std::fs::File::open(&target).and_then(|file| file.take(256).read_to_end(&mut start));
    !(read.is_ok() && (start.is_empty() || Format::is_report(&start)))
}

fn with_progress_bar<T>(progress: &Progress, work: impl FnOnce() -> T) -> T {
    const STEPS: f64 = 1000.0;
    if !io::stderr().is_terminal() {
        return work();
    }
    let (running, stopped) = mpsc::channel::<()>();
    let draw = move || {
        let still_running = |wait| {
            stopped.recv_timeout(Duration::from_millis(wait)) == Err(RecvTimeoutError::Timeout)
        };
        // A short run shows no bar at all.
        if !still_running(300) {
            return;
        }
        let style = ProgressStyle::with_template(
            "{spinner} verifying {wide_bar} {percent:>3}% {elapsed:>4}",
        );
        let bar = ProgressBar::new(STEPS as u64)
            .with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        while still_running(100) {
            bar.set_position((progress.fraction() * STEPS) as u64);
            bar.tick();
        }
        bar.finish_and_clear();
    };
    std::thread::scope(|scope| {
        // Without a thread for it, there is no bar.
        let _ = std::thread::Builder::new().spawn_scoped(scope, draw);
        let result = work();
        drop(running);
        result
    })
}
