//! Authentic receipts that say `ok: true`, and must not open the gate.

use serde_json::json;

use super::reference_issuer::MOST_HASHED_BYTES;
use super::*;

#[test]
fn other_files_than_the_commit_changed() {
    let scratch = on_a_branch();
    scratch.commit("edit", &[("src/a.rs", "edited\n")]);
    let claim = |issuer: Issuer, touched: &[&str]| {
        let mut receipt = issuer.measure(&scratch);
        receipt["touched"] = json!(touched);
        deliver(&scratch, "receipts", &receipt);
    };
    for touched in [&["src/b.rs"][..], &["src/a.rs", "src/b.rs"], &["src/A.rs"], &["src"]] {
        claim(Issuer::committed(), touched);
        assert_refused(&scratch, "receipts", GIT_MISMATCH);
    }
    claim(Issuer::committed().without_hint(), &["src/b.rs"]);
    assert!(assert_refused(&scratch, "receipts", PATHS_UNLISTED).contains("src/a.rs"));
}

#[test]
fn only_the_last_of_three_commits() {
    let scratch = on_a_branch();
    scratch.commit("first", &[("src/a.rs", "edited\n")]);
    scratch.commit("second", &[("docs/청구서.md", "new\n")]);
    commit_with_receipt(&scratch, "third", &[("src/b.rs", "edited\n")]);
    let finding = assert_refused(&scratch, "receipts", PATHS_UNLISTED);
    assert!(!finding.contains("src/b.rs"), "{finding}");
    gate(&scratch, "receipts").expect(1, "src/a.rs").expect(1, "docs/청구서.md");
}

#[test]
fn a_receipt_that_measured_nothing() {
    let scratch = on_a_branch();
    scratch.commit("edit", &[("src/a.rs", "edited\n")]);
    deliver(&scratch, "receipts", &Issuer::working_tree().with_hashes().measure(&scratch));
    assert!(assert_refused(&scratch, "receipts", PATHS_UNLISTED).contains("src/a.rs"));
}

#[test]
fn a_denied_file_beside_ok() {
    let scratch = on_a_branch();
    let session = Issuer::session(&scratch);
    scratch.commit("edit", &[(".env.local", "PORT=80\n")]);
    for (member, value) in [
        ("deniedHits", json!([".env.local"])),
        ("contractSnapshot", json!({ "deniedGlobs": [".env*"] })),
    ] {
        let mut receipt = session.measure(&scratch);
        receipt[member] = value;
        deliver(&scratch, "receipts", &receipt);
        assert!(assert_refused(&scratch, "receipts", CONTRADICTS_ITSELF).contains(".env.local"));
    }
}

#[test]
fn a_wrong_content_hash() {
    let scratch = on_a_branch();
    scratch.commit("edit", &[("src/a.rs", "committed\n"), ("src/b.rs", "edited\n")]);
    scratch.write("repo/src/a.rs", "tested\n");
    deliver(&scratch, "receipts", &Issuer::committed().with_hashes().measure(&scratch));
    assert!(assert_refused(&scratch, "receipts", GIT_MISMATCH).contains("src/a.rs"));
}

#[test]
fn a_file_edited_between_the_receipt_and_the_commit() {
    let scratch = on_a_branch();
    scratch.write("repo/src/a.rs", "tested\n").write("repo/src/b.rs", "edited\n");
    deliver(&scratch, "receipts", &Issuer::working_tree().with_hashes().measure(&scratch));
    scratch.commit("edit", &[("src/a.rs", "committed\n")]);
    assert_refused(&scratch, "receipts", NONE_FOR_THE_COMMIT);
}

#[test]
fn a_listed_file_edited_again_without_a_receipt() {
    let scratch = on_a_branch();
    commit_with_receipt(&scratch, "first", &[("src/a.rs", "edited\n")]);
    scratch.commit("second", &[("src/a.rs", "edited again\n")]);
    assert_refused(&scratch, "receipts", NONE_FOR_THE_COMMIT);
    commit_with_receipt(&scratch, "third", &[("src/b.rs", "edited\n")]);
    assert!(assert_refused(&scratch, "receipts", PATHS_UNLISTED).contains("src/a.rs"));
}

#[test]
fn a_listed_file_edited_earlier_without_a_receipt() {
    let scratch = on_a_branch();
    scratch.commit("first", &[("src/long.rs", &long_text("unseen", "bottom"))]);
    commit_with_receipt(&scratch, "second", &[("src/long.rs", &long_text("unseen", "seen"))]);
    assert!(assert_refused(&scratch, "receipts", PATHS_UNLISTED).contains("src/long.rs"));
}

#[test]
fn a_merge_that_brings_a_change_of_its_own() {
    let scratch = on_a_branch();
    commit_with_receipt(&scratch, "first", &[("src/a.rs", "edited\n")]);
    move_main_on(&scratch, &[("src/b.rs", "someone else's\n")]);
    scratch.git(&["merge", "-q", "--no-commit", "main"]);
    scratch.commit("merge", &[("src/unseen.rs", "new\n")]);
    commit_with_receipt(&scratch, "last", &[("src/last.rs", "last\n")]);
    assert!(assert_refused(&scratch, "receipts", PATHS_UNLISTED).contains("src/unseen.rs"));
}

#[test]
fn a_working_tree_receipt_for_the_next_commit() {
    let scratch = on_a_branch();
    scratch.commit("edit", &[("src/a.rs", "a\none\n")]);
    scratch.write("repo/src/a.rs", "a\none\ntwo\nthree\n");
    deliver(&scratch, "unstaged", &Issuer::working_tree().measure(&scratch));
    // From here on the lines add up as the commit's do.
    scratch.write("repo/src/a.rs", "a\none\ntwo\n");
    deliver(&scratch, "hashed", &Issuer::working_tree().with_hashes().measure(&scratch));
    scratch.git(&["add", "-A"]);
    deliver(&scratch, "staged", &Issuer::working_tree().measure(&scratch));
    for bundle in ["unstaged", "hashed", "staged"] {
        assert_refused(&scratch, bundle, NONE_FOR_THE_COMMIT);
    }
}

#[test]
fn file_names_alone_for_the_commit_itself() {
    let scratch = on_a_branch();
    scratch.write("repo/src/a.rs", "edited\n").write("repo/src/b.rs", "edited too\n");
    deliver(&scratch, "no-hashes", &Issuer::working_tree().measure(&scratch));
    let mut receipt = Issuer::working_tree().with_hashes().measure(&scratch);
    receipt["contentHashes"][1]["sha256"] = Value::Null;
    deliver(&scratch, "null-hash", &receipt);
    receipt["contentHashes"].as_array_mut().unwrap().pop();
    deliver(&scratch, "missing-hash", &receipt);
    scratch.commit("edit", &[]);
    for bundle in ["no-hashes", "null-hash", "missing-hash"] {
        assert_refused(&scratch, bundle, NONE_FOR_THE_COMMIT);
    }
}

#[test]
fn a_working_tree_receipt_for_a_file_too_large_to_hash() {
    let scratch = on_a_branch();
    let large = |byte: &str| byte.repeat(MOST_HASHED_BYTES + 1);
    scratch.write("repo/src/a.rs", "edited\n").write("repo/large.bin", large("\0"));
    deliver(&scratch, "receipts", &Issuer::working_tree().with_hashes().measure(&scratch));
    scratch.commit("edit", &[("large.bin", &large("\u{1}"))]);
    assert_refused(&scratch, "receipts", NONE_FOR_THE_COMMIT);
}

#[test]
fn a_commit_amended_with_other_content() {
    let scratch = on_a_branch();
    commit_with_receipt(&scratch, "edit", &[("src/a.rs", "tested\n")]);
    scratch.git(&["branch", "old-head"]);
    scratch.write("repo/src/a.rs", "untested\n");
    scratch.git(&["commit", "-q", "-a", "--amend", "--no-edit"]);
    assert_refused(&scratch, "receipts", NONE_FOR_THE_COMMIT);
}

#[test]
fn a_rebased_patch_that_differs_in_white_space() {
    let scratch = on_a_branch();
    commit_with_receipt(&scratch, "edit", &[("src/long.rs", &long_text("top", "new bottom"))]);
    scratch.git(&["branch", "old-head"]);
    move_main_on(&scratch, &[("src/long.rs", &long_text("new top", "bottom"))]);
    scratch.git(&["reset", "-q", "--hard", "main"]);
    scratch.commit("edit", &[("src/long.rs", &long_text("new top", "  new bottom"))]);
    assert_refused(&scratch, "receipts", NONE_FOR_THE_COMMIT);
}

#[test]
fn a_deletion_passed_off_as_a_rename() {
    let scratch = on_a_branch();
    scratch.git(&["rm", "-q", "src/long.rs"]);
    scratch.commit("replace", &[("src/new.rs", "top\nline 1\nand nothing else alike\n")]);
    let mut receipt = Issuer::committed().measure(&scratch);
    assert_eq!(receipt["touched"], json!(["src/long.rs", "src/new.rs"]));
    receipt["touched"] = json!(["src/new.rs"]);
    deliver(&scratch, "receipts", &receipt);
    assert!(assert_refused(&scratch, "receipts", GIT_MISMATCH).contains("src/long.rs"));
}

#[test]
fn two_deletions_passed_off_as_one_rename() {
    let scratch = on_a_branch();
    move_main_on(&scratch, &[("src/twin.rs", &long_text("top", "bottom"))]);
    scratch.git(&["merge", "-q", "main"]);
    scratch.git(&["rm", "-q", "src/twin.rs"]);
    scratch.git(&["mv", "src/long.rs", "src/moved.rs"]);
    scratch.commit("move", &[]);
    let mut receipt = Issuer::committed().measure(&scratch);
    assert_eq!(list(&receipt["touched"]).len(), 2);
    receipt["touched"] = json!(["src/moved.rs"]);
    deliver(&scratch, "receipts", &receipt);
    assert_refused(&scratch, "receipts", GIT_MISMATCH);
}

#[test]
fn files_that_only_resemble_the_issuers_own() {
    for path in [
        ".agent-guard/contract.yaml",
        "src/.agent-guard/ledger.jsonl",
        "src/a.sig.json",
        ".agent-guard/hooks/run.sh",
        ".agent-guard/index.html",
        ".agent-guard/proof-run.sh",
    ] {
        let scratch = on_a_branch();
        scratch.commit("edit", &[("src/a.rs", "edited\n"), (path, "new\n")]);
        let mut receipt = Issuer::committed().measure(&scratch);
        receipt["touched"] = json!(["src/a.rs"]);
        deliver(&scratch, "receipts", &receipt);
        assert!(assert_refused(&scratch, "receipts", GIT_MISMATCH).contains(path));
    }
}

#[test]
fn a_denied_file_added_and_then_removed() {
    let scratch = on_a_branch();
    scratch.commit("add", &[("app/.env", "TOKEN=example\n")]);
    scratch.git(&["rm", "-q", "app/.env"]);
    scratch.commit("remove", &[("src/a.rs", "edited\n")]);
    deliver(&scratch, "receipts", &Issuer::committed_since("main").measure(&scratch));
    assert_passes(&scratch, "receipts");
    for (rule, fault) in
        [("deny_paths = ['.env*']", PATH_DENIED), ("allow_paths = ['src/**']", PATH_NOT_ALLOWED)]
    {
        scratch.write("policy.toml", format!("[work]\n{rule}\n"));
        let finding = assert_refused(&scratch, "receipts --policy policy.toml", fault);
        assert!(finding.contains("app/.env"), "{finding}");
    }
}

#[test]
fn a_denied_file_added_and_removed_on_a_merged_side_branch() {
    let scratch = on_a_branch();
    scratch.git(&["checkout", "-q", "-b", "side"]);
    scratch.commit("add", &[(".env", "TOKEN=example\n")]);
    scratch.git(&["rm", "-q", ".env"]);
    scratch.commit("remove", &[("src/a.rs", "edited\n")]);
    scratch.git(&["checkout", "-q", "work"]);
    scratch.git(&["merge", "-q", "--no-ff", "--no-edit", "side"]);
    deliver(&scratch, "receipts", &Issuer::committed().measure(&scratch));
    scratch.write("policy.toml", "[work]\ndeny_paths = ['.env*']\n");
    assert_refused(&scratch, "receipts --policy policy.toml", PATH_DENIED);
}

#[test]
fn denied_paths_that_an_honest_receipt_leaves_out() {
    let scratch = on_a_branch();
    let own_file = ".agent-guard/keys/private.pem";
    scratch.git(&["mv", "src/long.rs", "src/moved.rs"]);
    commit_with_receipt(&scratch, "move", &[(own_file, "a key\n")]);
    for path in ["src/long.rs", own_file] {
        scratch.write("policy.toml", format!("[work]\ndeny_paths = ['{path}']\n"));
        let finding = assert_refused(&scratch, "receipts --policy policy.toml", PATH_DENIED);
        assert!(finding.contains(path), "{finding}");
    }
}

#[test]
fn an_empty_change_cannot_be_judged() {
    let scratch = on_a_branch();
    deliver(&scratch, "at-the-base", &Issuer::committed().measure(&scratch));
    let run = gate(&scratch, "at-the-base --json");
    assert!(!codes(&run.expect(2, "").json()).is_empty());

    commit_with_receipt(&scratch, "edit", &[("src/a.rs", "edited\n")]);
    commit_with_receipt(&scratch, "undo", &[("src/a.rs", "a\n")]);
    let run = gate(&scratch, "receipts --json");
    assert!(!codes(&run.expect(2, "").json()).is_empty());
}

#[test]
fn a_change_that_brings_its_own_key() {
    let scratch = on_a_branch();
    commit_with_receipt(&scratch, "first", &[("ci.pem", &vector_text("keys/ci.pem"))]);
    assert_passes(&scratch, "receipts");
    gate(&scratch, "receipts --key repo/ci.pem").expect(2, "the change itself edits ci.pem");
}

#[test]
fn a_later_commit_that_changes_only_line_ends() {
    let scratch = on_a_branch();
    scratch.commit("first", &[("src/a.rs", "edited\r\n")]);
    deliver(&scratch, "receipts", &Issuer::committed().with_hashes().measure(&scratch));
    scratch.commit("second", &[("src/a.rs", "edited\n")]);
    assert_refused(&scratch, "receipts", NONE_FOR_THE_COMMIT);
}

#[test]
fn a_merge_that_undoes_the_targets_edit_of_a_denied_file() {
    let scratch = on_a_branch();
    scratch.commit("edit", &[("src/a.rs", "edited\n")]);
    move_main_on(&scratch, &[("src/b.rs", "a fix\n")]);
    scratch.git(&["merge", "-q", "--no-edit", "--strategy", "ours", "main"]);
    deliver(&scratch, "receipts", &Issuer::committed_since("main").measure(&scratch));
    assert_passes(&scratch, "receipts");
    scratch.write("policy.toml", "work.deny_paths = ['src/b.rs']");
    assert_refused(&scratch, "receipts --policy policy.toml", PATH_DENIED);
}
