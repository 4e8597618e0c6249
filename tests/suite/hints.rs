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
