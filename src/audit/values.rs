//! `call-values`: stored arguments and results, tied in bulk to the calls that hash them.

use std::collections::HashMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use crate::digest::Digest;
use crate::file::parse_utf8;
use crate::input::{Entry, Input, Intake, Opened, Root};
use crate::json::Position;
use crate::parallel;
use crate::tool_call::Call;
use crate::verdict::wording::{counted, grouped};
use crate::verdict::{Check, CheckId, Code, Finding, Findings};

/// A value's line, unless it has a file to itself, its hash, and that of Python's spelling.
type Stored = (Option<Position>, (Digest, Option<Digest>));

/// By hash: whether a verified call has it.
type Tied = HashMap<Digest, AtomicBool>;

#[derive(Default)]
pub struct Values {
    files: Vec<(Arc<str>, Vec<Stored>)>,
    tied: Tied,
    tied_as_python: Tied,
    /// Files under other names that hold no JSON.
    others: usize,
}

impl Values {
    pub fn read(inputs: &[Input]) -> Result<Option<Self>, Finding> {
        let (mut values, intake) = (Self::default(), Intake::new(false));
        for input in inputs {
            let mut open = vec![input.open(&intake).map_err(|why| why.or_in_file(&input.label()))?];
            while let Some(root) = open.pop() {
                match root {
                    Root::File(entry) => match entry.open() {
                        Ok(Opened::Archive(folder)) => open.push(Root::Folder(folder)),
                        Ok(Opened::Plain(plain)) => values.add_file(&plain.entry)?,
                        Err(why) => return Err(why.or_in_file(entry.path())),
                    },
                    Root::Folder(folder) => {
                        let path = folder.path().to_owned();
                        let listing = folder.list().map_err(|why| why.or_in_file(&path))?;
                        open.extend(listing.folders.into_iter().rev().map(Root::Folder));
                        open.extend(listing.files.into_iter().rev().map(Root::File));
                        intake.check_file_count()?;
                    }
                }
            }
        }
        match (inputs.is_empty(), values.tied.is_empty()) {
            (false, true) => Err(Finding::new(Code::Usage, "--values holds no JSON value")
                .next("Give .json files of one value each, or .jsonl files of one value a line.")),
            (is_unwanted, _) => Ok((!is_unwanted).then_some(values)),
        }
    }

    fn add_file(&mut self, entry: &Entry) -> Result<(), Finding> {
        // An array or a line could be either, so only the name says how many values there are.
        let name = entry.name().to_ascii_lowercase();
        let extension = name.trim_end_matches(".gz").rsplit('.').next();
        let mut found = Vec::new();
        let mut read = || match extension {
            Some("jsonl" | "ndjson") => entry.each_block_of_lines(|lines| {
                found.extend(parallel::try_map(lines, |line| {
                    let source = str::from_utf8(&line.bytes).unwrap_or_default();
                    let hash = parse_utf8(&line.bytes).and_then(|json| Ok(json.hashes(source)?));
                    hash.map(|hash| (Some(line.at), hash)).map_err(|why| why.at(line.at))
                })?);
                Ok(())
            }),
            _ => entry
                .read()
                .and_then(|file| Ok(file.json()?.hashes(file.text()?)?))
                .map(|hash| found.push((None, hash))),
        };
        match read() {
            Ok(()) => {}
            Err(why) if !matches!(why.code, Code::NotJson | Code::NotText) => {
                return Err(why.or_in_file(entry.path()));
            }
            Err(_) if !matches!(extension, Some("json" | "jsonl" | "ndjson")) => self.others += 1,
            Err(why) => {
                return Err(why.or_in_file(entry.path()).next(
                    "A .json file must hold one JSON value, and a .jsonl file one on each line.",
                ));
            }
        }
        for (_, (hash, python_hash)) in &found {
            self.tied.insert(*hash, false.into());
            self.tied_as_python.extend(python_hash.map(|hash| (hash, false.into())));
        }
        self.files.push((entry.shared_path(), found));
        Ok(())
    }

    /// Whether the call's arguments or result are stored.
    pub fn tie(&self, call: &Call) -> bool {
        let stored = [
            (&self.tied, call.args_hash),
            (&self.tied, call.result_hash),
            (&self.tied_as_python, call.args_hash.filter(|_| call.has_python_args)),
        ]
        .map(|(tied, hash)| tied.get(&hash?));
        stored.iter().flatten().for_each(|tied| tied.store(true, Relaxed));
        stored.iter().any(Option::is_some)
    }

    pub fn check(&self, calls_without_value: u64) -> Check {
        let (mut findings, mut stored) = (Findings::default(), 0);
        for (path, values) in &self.files {
            stored += values.len();
            let has = |tied: &Tied, hash| tied.get(&hash).is_some_and(|tied| tied.load(Relaxed));
            let is_tied = |(hash, python_hash): (_, Option<_>)| {
                has(&self.tied, hash) || python_hash.is_some_and(|it| has(&self.tied_as_python, it))
            };
            for (at, (hash, _)) in values.iter().filter(|(_, hashes)| !is_tied(*hashes)) {
                let message = "no verified call hashes this value as its arguments or result";
                let finding = Finding::new(Code::ValueUnmatched, message)
                    .values("a hash that a call signs", hash.prefixed());
                findings.push(Finding { at: *at, ..finding.in_file(path) });
            }
        }
        let mut message = format!(
            "{} of {} tied to calls; {} with no stored value",
            grouped(stored - findings.count()),
            counted(stored, "stored value"),
            counted(calls_without_value, "call"),
        );
        if self.others > 0 {
            message += &format!("; {} not JSON, and not read", counted(self.others, "file"));
        }
        Check::summed_up(CheckId::CallValues, findings, message)
    }
}
