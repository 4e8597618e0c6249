//! The `git` program makes the repositories, and is the oracle.

mod content;
mod hostile;
mod reading;

use std::fs;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;

use super::{Git, open};
use crate::history::repository::{Changed, Repository};
use crate::object_id::Commit;
use crate::verdict::{Code, Finding};

const FORMATS: [&str; 2] = ["sha1", "sha256"];

struct Scratch(tempfile::TempDir);

/// A mode, a path as `git fast-import` quotes it, and content. Mode 0 deletes the path.
type Edit = (u32, String, Vec<u8>);

fn file(path: &str, content: impl AsRef<[u8]>) -> Edit {
    (100_644, path.into(), content.as_ref().into())
}

impl Scratch {
    fn new(format: &str) -> Self {
        let scratch = Self(tempfile::tempdir().unwrap());
        scratch.git(&format!("init -q -b main --object-format {format}"));
        scratch
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn open(&self) -> Git {
        open(self.0.path()).unwrap()
    }

    /// Whether it succeeded, and its output.
    fn run(&self, args: &str, input: &[u8]) -> (bool, Vec<u8>) {
        let mut stdin = tempfile::tempfile().unwrap();
        stdin.write_all(input).and_then(|()| stdin.rewind()).unwrap();
        let output = Command::new("git")
            .args(["-c", "user.name=test", "-c", "user.email=test@example.com"])
            .args(["-c", "maintenance.auto=false"])
            .args(args.split(' '))
            .current_dir(self.0.path())
            .env("GIT_CONFIG_NOSYSTEM", "1")
            .env("GIT_CONFIG_GLOBAL", self.path("no-config"))
            .stdin(stdin)
            .output()
            .unwrap();
        (output.status.success(), output.stdout)
    }

    #[track_caller]
    fn feed(&self, args: &str, input: &[u8]) -> String {
        let (succeeded, output) = self.run(args, input);
        assert!(succeeded, "git {args}");
        String::from_utf8(output).unwrap().trim_end().to_owned()
    }

    #[track_caller]
    fn git(&self, args: &str) -> String {
        self.feed(args, b"")
    }

    /// Each commit has a date, the numbers of its parents, and edits. Commit N is on branch `cN`.
    fn import(&self, commits: &[(usize, Vec<usize>, Vec<Edit>)]) -> Vec<Commit> {
        let mut stream = Vec::new();
        for (number, (date, parents, edits)) in commits.iter().enumerate() {
            let (mark, message) = (number + 1, format!("Step {number}\n\nMore.\n"));
            writeln!(stream, "commit refs/heads/c{number}\nmark :{mark}").unwrap();
            writeln!(stream, "committer t <t@example.com> {} +0000", 1_700_000_000 + date).unwrap();
            writeln!(stream, "data {}\n{message}", message.len()).unwrap();
            for (at, parent) in parents.iter().enumerate() {
                writeln!(stream, "{} :{}", if at == 0 { "from" } else { "merge" }, parent + 1)
                    .unwrap();
            }
            for (mode, path, bytes) in edits {
                match mode {
                    0 => writeln!(stream, "D \"{path}\""),
                    160_000 => writeln!(stream, "M {mode} {} \"{path}\"", hex::encode(bytes)),
                    _ => writeln!(stream, "M {mode} inline \"{path}\"\ndata {}", bytes.len())
                        .and_then(|()| stream.write_all(bytes))
                        .and_then(|()| writeln!(stream)),
                }
                .unwrap();
            }
        }
        self.feed("-c core.ignoreCase=false fast-import --quiet", &stream);
        let names: Vec<_> = (0..commits.len()).map(|number| format!("c{number}")).collect();
        commits_in(&self.git(&format!("rev-parse {}", names.join(" "))))
    }

    /// Commits that follow one another.
    fn line(&self, steps: impl IntoIterator<Item = Vec<Edit>>) -> Vec<Commit> {
        let commit = |(at, edits): (usize, _)| (at, Vec::from_iter(at.checked_sub(1)), edits);
        self.import(&steps.into_iter().enumerate().map(commit).collect::<Vec<_>>())
    }
}

fn commits_in(lines: &str) -> Vec<Commit> {
    lines.lines().map(|line| Commit::parse(line).unwrap()).collect()
}

#[track_caller]
fn refused<T>(result: Result<T, Finding>, code: Code, words: &str) {
    let finding = result.err().expect("an error");
    assert!(
        finding.code == code && format!("{finding} {}", finding.next).contains(words),
        "{finding:?}"
    );
}

/// Seeded numbers.
struct Dice(u64);

impl Dice {
    fn below(&mut self, bound: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1);
        (self.0 >> 33) as usize % bound
    }
}

/// Edits, renames, deletions, modes, links, submodules, binaries, CRLF and odd names.
fn random_line(scratch: &Scratch, format: &str, steps: usize) -> Vec<Commit> {
    const PATHS: [&str; 12] =
        ["a", "a.b", "a/b", "a/c/d", "a0", "b", "d/é", "d/b", "d/d", r"d/\377", "e f", "z/y/x"];
    let mut dice = Dice(format.len() as u64);
    let mut files: Vec<Vec<String>> = vec![Vec::new(); PATHS.len()];
    scratch.line((0..steps).map(|_| {
        let mut edits = Vec::new();
        for _ in 0..=dice.below(5) {
            let (at, other) = (dice.below(PATHS.len()), dice.below(PATHS.len()));
            if dice.below(2) == 0 {
                files[at] = std::mem::take(&mut files[other]);
                edits.push((0, PATHS[other].into(), Vec::new()));
            }
            for _ in 0..dice.below(9) {
                let (lines, end) = (&mut files[at], ["\n", "\n", "\r\n", ""][dice.below(4)]);
                let place = dice.below(lines.len() + 1);
                let removed = place..lines.len().min(place + dice.below(2));
                let words = format!("line {} ", dice.below(99_999)).repeat(1 + dice.below(8));
                lines.splice(removed, [words + end]);
            }
            let (path, text) = (PATHS[at].to_owned(), files[at].concat());
            edits.push(match dice.below(12) {
                0 => (100_755, path, text.into()),
                1 => (120_000, path, format!("target{}", dice.below(2)).into()),
                2 => (160_000, path, vec![1 + other as u8; if format == "sha1" { 20 } else { 32 }]),
                3 => file(&path, text + "\0"),
                _ => file(&path, text),
            });
        }
        edits
    }))
}

/// The fields of output made with `-z`.
fn fields(output: &[u8]) -> Vec<String> {
    let fields = output.split(|&byte| byte == 0).filter(|field| !field.is_empty());
    fields.map(|field| String::from_utf8_lossy(field).replace('\u{fffd}', "\u{fffd}FF")).collect()
}
