//! Checks an archive that is held in memory, and reads the facts that verified.
//!
//! ```sh
//! tar -czf q3.tar.gz -C test-vectors bundles/signed bundles/failed-work chains/lesson.jsonl
//! cargo run --no-default-features --example archive_in_memory q3.tar.gz test-vectors/keys/ci.pem
//! ```

use std::error::Error;
use std::io::{Write as _, stdout};
use std::process::ExitCode;

use agent_receipt::{Facts, File, Format, Input, Options, Outcome};

fn main() -> Result<ExitCode, Box<dyn Error>> {
    let [_, archive, key] = &Vec::from_iter(std::env::args_os())[..] else {
        return Err("usage: archive_in_memory ARCHIVE PUBLIC_KEY".into());
    };
    // In a service, these bytes would come from an upload or a database.
    let archive = File::new("upload", std::fs::read(archive)?);
    let mut options = Options::default();
    options.keys.push(File::new("key", std::fs::read(key)?));

    let report = agent_receipt::verify(&[Input::File(archive)], &options);

    let out = &mut stdout();
    // Ask for the outcome first: items may pass in a run that fails, or that left something unread.
    if report.outcome() != Outcome::Pass {
        report.write(Format::Text, out)?;
        return Ok(report.outcome().exit_code().into());
    }
    for item in report.items() {
        // `{:?}` escapes the text, which comes from the archive.
        let path = item.path();
        match item.facts() {
            Some(Facts::Work(work)) => {
                let result = if work.records_passing_work() { "passing" } else { "failed" };
                writeln!(out, "{path:?}: {result} work on {:?}", work.touched)?;
            }
            Some(Facts::ToolCall(log)) => writeln!(out, "{path:?}: calls of {:?}", log.calls)?,
            _ => writeln!(out, "{path:?}: {}", item.signer())?,
        }
    }
    Ok(ExitCode::SUCCESS)
}
