//! Audits of real histories, which the `git` program lands by every method.

mod deleted_branches;
mod generator;
mod matching;
mod named;
mod plan;
mod random;
mod reach;

use serde_json::Value;

use crate::gating::reference_issuer::{Issuer, deliver};
use crate::support::*;

/// Verifies the folder `receipts` with these further flags.
fn verify(scratch: &Scratch, flags: &str) -> Run {
    scratch.run(&format!("verify receipts --key @keys/ci.pem {flags}"))
}

/// Audits what landed on `main` after the tag `start`.
fn audit(scratch: &Scratch, flags: &str) -> Run {
    verify(scratch, &format!("--repo repo --range start..main {flags}"))
}

fn has_finding(report: &Value, check: &str, code: &str) -> bool {
    findings(report).iter().any(|(id, finding)| *id == check && finding["code"] == code)
}

/// Changes a sealed member of a delivered receipt.
fn edit_after_signing(scratch: &Scratch, bundle: &str) {
    let path = format!("{bundle}/receipt.json");
    scratch.write(&path, scratch.read(&path).replace("\"example\"", "\"edited\""));
}

fn record_failure(receipt: &mut Value) {
    receipt["ok"] = false.into();
    receipt["checks"][0]["ok"] = false.into();
    receipt["checks"][0]["exitCode"] = 1.into();
}

fn leave_out(receipt: &mut Value, path: &str) {
    receipt["touched"].as_array_mut().unwrap().retain(|listed| listed != path);
    if let Some(Value::Array(hashes)) = receipt.get_mut("contentHashes") {
        hashes.retain(|hash| hash["path"] != path);
    }
}

/// One member of each of the report's `commits`, with `-` for none.
fn column<'a>(report: &'a Value, member: &str) -> Vec<&'a str> {
    list(&report["commits"]).iter().map(|row| row[member].as_str().unwrap_or("-")).collect()
}

fn started() -> Scratch {
    let scratch = Scratch::with_repo("sha1");
    scratch.commit("Start", &[("README.md", "start\n")]);
    scratch.git(&["tag", "start"]);
    scratch
}

/// Commits `src/NAME`, and delivers its receipt, after `alter`, to `receipts/NAME`.
fn push_altered(scratch: &Scratch, name: &str, alter: impl Fn(&mut Value)) -> String {
    let commit = scratch.commit(&format!("Add {name}"), &[(&format!("src/{name}"), name)]);
    let mut receipt = Issuer::committed().measure(scratch);
    alter(&mut receipt);
    deliver(scratch, &format!("receipts/{name}"), &receipt);
    commit
}

fn push(scratch: &Scratch, name: &str) -> String {
    push_altered(scratch, name, |_| {})
}

/// As `push`, but the receipt is measured before the commit.
fn push_measured_before(scratch: &Scratch, name: &str, issuer: &Issuer) -> String {
    scratch.write(&format!("repo/src/{name}"), name);
    deliver(scratch, &format!("receipts/{name}"), &issuer.measure(scratch));
    scratch.commit(&format!("Add {name}"), &[])
}

/// Merges `work` into `main`, and gives the merge.
fn merge(scratch: &Scratch) -> String {
    scratch.git(&["checkout", "-q", "main"]);
    scratch.git(&["merge", "-q", "--no-ff", "--no-edit", "work"]);
    scratch.git(&["rev-parse", "HEAD"])
}

/// Deletes the commits that no ref holds, which a fresh clone would lack.
fn prune(scratch: &Scratch) {
    scratch.git(&["reflog", "expire", "--expire=now", "--all"]);
    scratch.git(&["gc", "-q", "--prune=now"]);
}

/// Squashes `work` onto `main`.
fn squash(scratch: &Scratch) {
    scratch.git(&["checkout", "-q", "main"]);
    scratch.git(&["merge", "-q", "--squash", "work"]);
    scratch.commit("Squash", &[]);
}

#[track_caller]
fn assert_statuses(run: &Run, statuses: &[&str]) {
    assert_eq!(column(&run.json(), "status"), statuses);
}
