//! The gate against a repository, with the `git` program as the oracle.

mod bindings;
mod honest;
pub mod random_change;
mod random_histories;
pub mod reference_issuer;
mod refusals;

use serde_json::Value;

use self::reference_issuer::{Issuer, deliver};
use crate::support::*;

/// A check's id, and the code of its finding.
type Fault = (&'static str, &'static str);

const GIT_MISMATCH: Fault = ("git-match", "git-mismatch");
const CONTRADICTS_ITSELF: Fault = ("gate-result", "contradicts-itself");
const PATHS_UNLISTED: Fault = ("gate-change", "paths-unlisted");
const NONE_FOR_THE_COMMIT: Fault = ("gate-commit", "commit-mismatch");
const PATH_DENIED: Fault = ("policy-paths", "path-denied");
const PATH_NOT_ALLOWED: Fault = ("policy-paths", "path-not-allowed");

/// Long enough that git tells an edit at the top from one at the bottom.
fn long_text(first_line: &str, last_line: &str) -> String {
    let middle: String = (1..=20).map(|number| format!("line {number}\n")).collect();
    format!("{first_line}\n{middle}{last_line}\n")
}

/// A repository with one commit on `main`, and the branch `work` checked out.
fn on_a_branch() -> Scratch {
    let scratch = Scratch::with_repo("sha1");
    let long = long_text("top", "bottom");
    scratch.commit("Start", &[("src/a.rs", "a\n"), ("src/b.rs", "b\n"), ("src/long.rs", &long)]);
    scratch.git(&["checkout", "-q", "-b", "work"]);
    scratch
}

/// Commits the files, and delivers the receipt of that commit under the name of its subject.
fn commit_with_receipt(scratch: &Scratch, subject: &str, files: &[(&str, &str)]) {
    scratch.commit(subject, files);
    deliver(scratch, &format!("receipts/{subject}"), &Issuer::committed().measure(scratch));
}

/// Commits the files on `main`, and returns to `work`.
fn move_main_on(scratch: &Scratch, files: &[(&str, &str)]) {
    scratch.git(&["checkout", "-q", "main"]);
    scratch.commit("Other work", files);
    scratch.git(&["checkout", "-q", "work"]);
}

/// Deletes the commits that no branch holds, which a fresh clone would lack.
fn forget_old_heads(scratch: &Scratch) {
    scratch.git(&["reflog", "expire", "--expire=now", "--all"]);
    scratch.git(&["gc", "-q", "--prune=now"]);
}

/// Gates the change from `main` to HEAD. `words` are the bundles, and any further flags.
fn gate(scratch: &Scratch, words: &str) -> Run {
    let head = scratch.git(&["rev-parse", "HEAD"]);
    scratch.run(&format!("gate {words} --key @keys/ci.pem --repo repo --base main --commit {head}"))
}

#[track_caller]
fn assert_passes(scratch: &Scratch, words: &str) {
    gate(scratch, words).expect(0, "");
}

/// Gives the JSON text of the findings of this fault.
#[track_caller]
fn assert_refused(scratch: &Scratch, words: &str, fault: Fault) -> String {
    let run = gate(scratch, &format!("{words} --json"));
    let report = run.expect(1, "").json();
    let is_the_fault =
        |(id, finding): &(&str, &Value)| *id == fault.0 && finding["code"] == fault.1;
    let found = findings(&report).into_iter().filter(is_the_fault);
    let text: String = found.map(|(_, finding)| finding.to_string()).collect();
    assert!(!text.is_empty(), "no {fault:?} in {}", run.stdout);
    text
}
