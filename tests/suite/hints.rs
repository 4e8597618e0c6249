//! What an audit makes of a commit that a receipt only seems to be for, or that needs none.

use serde_json::json;

use crate::gating::reference_issuer::{Issuer, deliver};
use crate::support::*;

const AUDIT: &str = "verify receipts --repo repo --range start..HEAD";

fn with_one_change() -> Scratch {
    let scratch = Scratch::with_repo("sha1");
    scratch.commit("Start", &[("a.rs", "a\n")]);
    scratch.git(&["tag", "start"]);
    scratch.commit("Edit", &[("a.rs", "a\nb\n")]);
    scratch
}

#[test]
fn an_unsigned_hint_does_not_make_later_edits_the_receipt_of_a_commit() {
    let scratch = with_one_change();
    let seal_only = |receipt| {
        deliver(&scratch, "receipts", &receipt);
        std::fs::remove_file(scratch.path("receipts/anchor.dsse.json")).unwrap();
    };
    seal_only(Issuer::committed().measure(&scratch));
    scratch.run(AUDIT).expect(0, "1 of 1 landed change covered");

    // As when .gitattributes hides a file's lines.
    let mut hashed = Issuer::committed().with_hashes().measure(&scratch);
    hashed["magnitude"]["added"] = json!(0);
    std::fs::remove_dir_all(scratch.path("receipts")).unwrap();
    seal_only(hashed);
    scratch.run(AUDIT).expect(0, "1 of 1 landed change covered");

    scratch.write("repo/a.rs", "a\nb\nc\nd\ne\n");
    let mut later = Issuer::working_tree().measure(&scratch);
    later["measuredFrom"] = json!(format!("committed:{}", scratch.git(&["rev-parse", "start"])));
    seal_only(later);
    scratch.run(AUDIT).expect(1, "its count of lines is not git's");
}

#[test]
fn an_empty_commit_needs_no_receipt_and_excuses_no_other() {
    let scratch = with_one_change();
    deliver(&scratch, "receipts", &Issuer::committed().measure(&scratch));
    scratch.git(&["commit", "-q", "--allow-empty", "-m", "Run CI again"]);
    scratch.run(AUDIT).expect(0, "1 of 1 landed change covered").expect(0, "needing no receipt");
    scratch.commit("Unseen", &[("a.rs", "other\n")]);
    scratch.run(AUDIT).expect(1, "1 of 2 landed changes covered");
}

#[test]
fn the_merge_of_a_branch_that_changes_nothing_needs_no_receipt() {
    let scratch = with_one_change();
    deliver(&scratch, "receipts", &Issuer::committed().measure(&scratch));
    scratch.git(&["checkout", "-q", "-b", "idle"]);
    scratch.git(&["commit", "-q", "--allow-empty", "-m", "Nothing"]);
    scratch.git(&["checkout", "-q", "main"]);
    scratch.git(&["merge", "-q", "--no-ff", "-m", "Merge", "idle"]);
    scratch.run(AUDIT).expect(0, "needing no receipt");
}

#[test]
fn a_range_that_ends_halfway_through_a_span_is_compared_by_its_own_paths() {
    let scratch = with_one_change();
    scratch.commit("Slip one in", &[("extra.rs", "unseen\n")]);
    scratch.git(&["rm", "-q", "extra.rs"]);
    scratch.commit("Take it out", &[("a.rs", "last\n")]);
    let start = scratch.git(&["rev-parse", "start"]);
    deliver(&scratch, "receipts", &Issuer::committed_since(&start).measure(&scratch));
    scratch.run(AUDIT).expect(0, "3 of 3 landed changes covered");
    scratch.run(&format!("{AUDIT}~1")).expect(1, "1 of 2 landed changes covered");
    scratch.run(&format!("{AUDIT}~2")).expect(0, "1 by file names alone");
}

#[test]
fn no_hash_shows_that_a_new_file_was_executable() {
    let scratch = with_one_change();
    scratch.git(&["tag", "-f", "start"]);
    scratch.write("repo/run.sh", "true\n");
    deliver(&scratch, "receipts", &Issuer::working_tree().with_hashes().measure(&scratch));
    scratch.git(&["add", "--chmod=+x", "run.sh"]);
    scratch.git(&["commit", "-q", "-m", "Add a script"]);
    scratch.run(AUDIT).expect(0, "1 by file names alone");
}

#[test]
fn a_squash_that_drops_a_file_of_a_lost_branch_is_not_covered() {
    let scratch = with_one_change();
    scratch.git(&["tag", "-f", "start"]);
    scratch.git(&["checkout", "-q", "-b", "work"]);
    for name in ["check.rs", "feature.rs"] {
        scratch.commit(name, &[(name, name)]);
        let receipt = Issuer::committed().with_hashes().measure(&scratch);
        deliver(&scratch, &format!("receipts/{name}"), &receipt);
    }
    scratch.git(&["checkout", "-q", "main"]);
    scratch.git(&["branch", "-q", "-D", "work"]);
    scratch.git(&["reflog", "expire", "--expire=now", "--all"]);
    scratch.git(&["gc", "-q", "--prune=now"]);
    scratch.commit("Squash", &[("check.rs", "check.rs"), ("feature.rs", "feature.rs")]);
    scratch.run(AUDIT).expect(0, "1 of 1 landed change covered");
    scratch.git(&["rm", "-q", "check.rs"]);
    scratch.git(&["commit", "-q", "--amend", "--no-edit"]);
    scratch.run(AUDIT).expect(1, "0 of 1 landed change covered");
}

#[test]
fn a_merge_cannot_hide_a_denied_file_that_the_next_commit_removes() {
    let scratch = with_one_change();
    scratch.git(&["checkout", "-q", "-b", "side", "start"]);
    scratch.commit("Side", &[("b.rs", "b\n")]);
    scratch.git(&["checkout", "-q", "main"]);
    scratch.git(&["merge", "-q", "--no-commit", "side"]);
    scratch.commit("Merge", &[(".env", "TOKEN=1\n")]);
    scratch.git(&["rm", "-q", ".env"]);
    scratch.git(&["commit", "-q", "-m", "Remove it"]);
    let start = scratch.git(&["rev-parse", "start"]);
    deliver(&scratch, "receipts", &Issuer::committed_since(&start).measure(&scratch));
    scratch.write("p.toml", "[work]\ndeny_paths = ['.env']");
    let gate = "gate receipts --key @keys/ci.pem --repo repo --base start --commit HEAD";
    scratch.run(gate).expect(0, "");
    scratch.run(&format!("{gate} --policy p.toml")).expect(1, "path-denied");
}
