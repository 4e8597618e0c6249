//! Receipts that fall just short of a binding.

use serde_json::json;

use super::*;

#[track_caller]
fn assert_one_path_is_tied_by_name(scratch: &Scratch, path: &str) {
    assert_eq!(
        gate(scratch, "receipts --json").expect(0, "").json()["change"]["by_name"],
        json!([path])
    );
    scratch.write("policy.toml", "work.require_content = true");
    assert!(
        assert_refused(scratch, "receipts --policy policy.toml", PATHS_UNLISTED).contains(path)
    );
}

#[test]
fn hashes_do_not_speak_for_a_change_of_mode() {
    let scratch = on_a_branch();
    scratch.git(&["config", "core.fileMode", "false"]);
    scratch.git(&["update-index", "--chmod=+x", "src/a.rs"]);
    deliver(&scratch, "receipts", &Issuer::working_tree().with_hashes().measure(&scratch));
    scratch.commit("edit", &[]);
    assert_one_path_is_tied_by_name(&scratch, "src/a.rs");
}

#[test]
fn names_alone_tie_only_a_child_of_the_working_trees_commit() {
    let scratch = on_a_branch();
    scratch.write("repo/src/b.rs", "edited\n");
    let on_the_parent = Issuer::working_tree().measure(&scratch);
    scratch.commit("first", &[]);
    commit_with_receipt(&scratch, "second", &[("src/a.rs", "edited\n")]);
    deliver(&scratch, "receipts/first", &on_the_parent);
    assert_one_path_is_tied_by_name(&scratch, "src/b.rs");
    for (member, value) in
        [("headHash", COMMIT.to_owned()), ("measuredFrom", format!("committed:{COMMIT}"))]
    {
        let mut receipt = on_the_parent.clone();
        receipt[member] = value.into();
        deliver(&scratch, "receipts/first", &receipt);
        assert!(assert_refused(&scratch, "receipts", PATHS_UNLISTED).contains("src/b.rs"));
    }
}

#[test]
fn a_session_with_no_lines_vouches_for_nothing_before_its_base() {
    let scratch = on_a_branch();
    scratch.commit("edit", &[("src/a.rs", "a\nunseen\n")]);
    let mut receipt = Issuer::session(&scratch).measure(&scratch);
    receipt["touched"] = json!(["src/a.rs"]);
    deliver(&scratch, "receipts", &receipt);
    assert_refused(&scratch, "receipts", NONE_FOR_THE_COMMIT);
}

#[test]
fn hashes_do_not_speak_for_a_submodule() {
    let scratch = on_a_branch();
    std::fs::create_dir(scratch.path("repo/vendor")).unwrap();
    scratch.git(&["update-index", "--add", "--cacheinfo", &format!("160000,{COMMIT},vendor")]);
    deliver(&scratch, "receipts", &Issuer::working_tree().with_hashes().measure(&scratch));
    scratch.commit("edit", &[]);
    assert_refused(&scratch, "receipts", NONE_FOR_THE_COMMIT);
}

#[test]
fn a_commit_amended_to_leave_out_a_file() {
    let scratch = on_a_branch();
    commit_with_receipt(&scratch, "edit", &[("src/a.rs", "edited\n"), ("src/b.rs", "edited\n")]);
    scratch.git(&["checkout", "-q", "main", "--", "src/b.rs"]);
    scratch.git(&["commit", "-q", "--amend", "--no-edit"]);
    assert_refused(&scratch, "receipts", NONE_FOR_THE_COMMIT);
}

/// The target has taken the branch's first step, and the second is proposed by itself.
#[test]
fn the_same_result_counts_only_from_a_base_that_the_target_has_had() {
    let scratch = on_a_branch();
    scratch.commit("unseen", &[("src/a.rs", "unseen\n")]);
    scratch.commit("first", &[("src/a.rs", "first\n")]);
    scratch.commit("second", &[("src/a.rs", "second\n")]);
    deliver(&scratch, "from-the-target", &Issuer::committed_since("main").measure(&scratch));
    deliver(&scratch, "from-the-branch", &Issuer::committed_since("work~2").measure(&scratch));
    move_main_on(&scratch, &[("src/a.rs", "first\n")]);
    scratch.git(&["reset", "-q", "--hard", "main"]);
    scratch.commit("second", &[("src/a.rs", "second\n")]);
    assert_passes(&scratch, "from-the-target");
    assert_refused(&scratch, "from-the-branch", NONE_FOR_THE_COMMIT);
}

#[test]
fn a_file_deleted_between_the_receipt_and_the_commit() {
    let scratch = on_a_branch();
    scratch.write("repo/src/a.rs", "edited\n");
    deliver(&scratch, "receipts", &Issuer::working_tree().with_hashes().measure(&scratch));
    scratch.git(&["rm", "-q", "src/b.rs"]);
    scratch.commit("edit", &[]);
    assert!(assert_refused(&scratch, "receipts", PATHS_UNLISTED).contains("src/b.rs"));
}

#[test]
fn a_rename_is_a_deleted_file_and_a_listed_new_one() {
    // Where the text of `src/long.rs` goes, whether that file stays, and the one listed path.
    for (copy, stays, listed) in [
        ("src/new.rs", true, "src/new.rs"),
        ("src/a.rs", false, "src/a.rs"),
        (".agent-guard/notes/long.rs", false, "src/a.rs"),
    ] {
        let scratch = on_a_branch();
        scratch.write("repo/src/long.rs", "edited\n").write(&format!("repo/{listed}"), "edited\n");
        if !stays {
            scratch.git(&["rm", "-q", "-f", "src/long.rs"]);
        }
        scratch.commit("edit", &[(copy, &long_text("top", "bottom"))]);
        let mut receipt = Issuer::committed().measure(&scratch);
        receipt["touched"] = json!([listed]);
        deliver(&scratch, "receipts", &receipt);
        assert!(
            assert_refused(&scratch, "receipts", GIT_MISMATCH).contains("src/long.rs"),
            "{copy}"
        );
    }
}

/// Each pair is a file before and after: first as the receipt saw it, then as it is proposed.
#[test]
fn a_patch_with_other_context_or_other_deleted_lines_is_another() {
    for (tested, proposed) in [
        (["1\na\nb\n", "1\na\nnew\nb\n"], ["1\nA\nb\n", "1\nA\nnew\nb\n"]),
        (["a\nb\n1\n", "a\nnew\nb\n1\n"], ["a\nB\n1\n", "a\nnew\nB\n1\n"]),
        (["a\nold\nb\n", "a\nnew\nb\n"], ["a\na fix\nb\n", "a\nnew\nb\n"]),
        (["\0old", "\0new"], ["\0a fix", "\0new"]),
    ] {
        let scratch = on_a_branch();
        for (number, [before, after]) in [tested, proposed].into_iter().enumerate() {
            move_main_on(&scratch, &[("f", before)]);
            scratch.git(&["reset", "-q", "--hard", "main"]);
            scratch.commit("edit", &[("f", after)]);
            if number == 0 {
                deliver(&scratch, "receipts", &Issuer::committed().measure(&scratch));
            }
        }
        assert_refused(&scratch, "receipts", NONE_FOR_THE_COMMIT);
    }
}

#[test]
fn a_new_file_excuses_one_deletion_and_each_shared_line_counts_once() {
    let (alike, filler) = (long_text("other top", "bottom"), "line 1\n".repeat(22));
    for (new_text, unlisted) in [(long_text("new top", "bottom"), 1), (filler, 2)] {
        let scratch = on_a_branch();
        move_main_on(&scratch, &[("src/alike.rs", &alike)]);
        scratch.git(&["merge", "-q", "main"]);
        scratch.git(&["rm", "-q", "src/alike.rs", "src/long.rs"]);
        scratch.commit("replace", &[("src/new.rs", &new_text)]);
        let mut receipt = Issuer::committed().measure(&scratch);
        assert_eq!(list(&receipt["touched"]).len(), 1 + unlisted);
        receipt["touched"] = json!(["src/new.rs"]);
        deliver(&scratch, "receipts", &receipt);
        let finding = assert_refused(&scratch, "receipts", GIT_MISMATCH);
        let named =
            ["src/alike.rs", "src/long.rs"].into_iter().filter(|path| finding.contains(path));
        assert_eq!(named.count(), unlisted, "{finding}");
    }
}

#[test]
fn a_denied_file_that_a_merge_adds_and_the_next_commit_removes() {
    let scratch = on_a_branch();
    scratch.commit("edit", &[("src/a.rs", "edited\n")]);
    move_main_on(&scratch, &[("src/b.rs", "someone else's\n")]);
    scratch.git(&["merge", "-q", "--no-commit", "main"]);
    scratch.commit("merge", &[(".env", "TOKEN=example\n")]);
    scratch.git(&["rm", "-q", ".env"]);
    scratch.commit("remove", &[]);
    deliver(&scratch, "receipts", &Issuer::committed_since("main").measure(&scratch));
    scratch.write("policy.toml", "work.deny_paths = ['.env']");
    assert_refused(&scratch, "receipts --policy policy.toml", PATH_DENIED);
}
