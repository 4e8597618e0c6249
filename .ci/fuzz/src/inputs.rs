//! Readers of whole inputs, and of what is demanded of them.

use agent_receipt::{File, Glob, Input, Options, Policy, Query, RowFormat, RowKind};

use crate::support::*;

/// The classifier, through zip, tar and gzip.
pub fn containers(data: &[u8]) {
    let mut bytes = data.to_vec();
    // Or no changed tar header would be read past its checksum.
    for header in bytes.chunks_exact_mut(512).filter(|block| block[257..].starts_with(b"ustar")) {
        header[148..156].fill(b' ');
        let sum: u32 = header.iter().copied().map(u32::from).sum();
        header[148..155].copy_from_slice(format!("{sum:06o}\0").as_bytes());
    }
    verify_input(Input::File(File::new("input", bytes)), &Options::default());
}

/// Tool-call logs, exports and ledgers. A line of three dashes starts another file.
pub fn logs(data: &[u8]) {
    let lines: Vec<&[u8]> = data.split(|byte| *byte == b'\n').collect();
    let files = lines.split(|line| *line == b"---").enumerate();
    let files = files.map(|(index, lines)| File::new(format!("{index}.jsonl"), lines.join(&b'\n')));
    let mut options = Options::default();
    options.keep_calls = true;
    // Some dialects carry no key, and are read to their end only with one that is pinned.
    if data.len().is_multiple_of(2) {
        options.keys = vec![
            File::new("ci", vector!("keys/both.pem")),
            File::new("agent", vector!("approvals/agent.pem")),
            File::new("approver", vector!("approvals/approver.pem")),
        ];
    }
    let report = verify(files.collect(), &options);
    report.write_rows(&Query::new(RowKind::Calls), RowFormat::Csv, &mut Vec::new()).unwrap();
}

/// A policy, and its last line as an `--exclude` pattern.
pub fn policy(data: &[u8]) {
    let key = |name: &str| Ok(File::new(name, vector!("keys/ci.pem")));
    let mut options = Options::default();
    options.policy =
        Policy::parse(File::new("p.toml", data)).and_then(|it| it.with_key_files(key)).ok();
    let text = String::from_utf8_lossy(data);
    options.exclude.extend(text.lines().last().and_then(|line| line.parse::<Glob>().ok()));
    let log = File::new("logs/a.json", vector!("chains/lesson-lone.json"));
    verify(vec![File::new("work/receipt.json", RECEIPT), log], &options);
}

pub fn commit_list(data: &[u8]) {
    let mut options = Options::default();
    options.commits = Some(File::new("commits", data));
    verify(vec![File::new("receipt.json", RECEIPT)], &options);
}
