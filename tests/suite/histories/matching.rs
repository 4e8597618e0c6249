//! Small histories in which a receipt could be matched to the wrong change, or to none.

use super::*;

/// Reverts the last commit and applies it again, then audits only the repeat.
#[track_caller]
fn assert_a_repeat_is_missing(scratch: &Scratch) {
    scratch.git(&["revert", "--no-edit", "HEAD"]);
    scratch.git(&["revert", "--no-edit", "HEAD"]);
    assert_statuses(&audit(scratch, "--json"), &["missing", "missing", "covered"]);
    scratch.write("commits.txt", scratch.git(&["rev-parse", "HEAD"]));
    for population in ["--range main~1..main", "--commits commits.txt"] {
        assert_statuses(
            &verify(scratch, &format!("--repo repo {population} --json")),
            &["missing"],
        );
    }
}

#[test]
fn a_push_before_the_period_has_used_up_its_receipt() {
    let scratch = started();
    push(&scratch, "a");
    assert_a_repeat_is_missing(&scratch);
}

#[test]
fn a_merged_branch_cannot_cover_its_change_again() {
    let scratch = started();
    scratch.git(&["checkout", "-q", "-b", "work"]);
    push(&scratch, "a");
    merge(&scratch);
    scratch.git(&["revert", "--no-edit", "-m", "1", "HEAD"]);
    scratch.git(&["cherry-pick", "work"]);
    assert_statuses(&verify(&scratch, "--repo repo --range main~1..main --json"), &["missing"]);
}

#[test]
fn a_squash_before_the_period_has_used_up_its_receipt() {
    let scratch = started();
    scratch.git(&["checkout", "-q", "-b", "work"]);
    push(&scratch, "a");
    squash(&scratch);
    assert_a_repeat_is_missing(&scratch);
}

#[test]
fn a_commit_before_the_period_has_used_up_its_working_tree_receipt() {
    let scratch = started();
    push_measured_before(&scratch, "a", &Issuer::working_tree().with_hashes());
    assert_a_repeat_is_missing(&scratch);
}

#[test]
fn an_edited_working_tree_receipt_is_not_blamed_on_the_parent() {
    let scratch = started();
    scratch.commit("A person's work", &[("src/a", "a")]);
    push_measured_before(&scratch, "b", &Issuer::working_tree());
    edit_after_signing(&scratch, "receipts/b");
    assert_statuses(&audit(&scratch, "--json"), &["invalid", "missing"]);
}

#[test]
fn working_tree_receipts_do_not_add_up_to_a_squash() {
    let scratch = started();
    scratch.git(&["checkout", "-q", "-b", "work"]);
    for name in ["a", "b"] {
        push_measured_before(&scratch, name, &Issuer::working_tree().with_hashes());
    }
    let tip = scratch.git(&["rev-parse", "work"]);
    let gate = format!("gate receipts --key @keys/ci.pem --repo repo --base main --commit {tip}");
    scratch.run(&gate).expect(0, "");
    squash(&scratch);
    assert_statuses(&audit(&scratch, "--json"), &["missing"]);
}

#[test]
fn a_squash_of_a_deleted_branch_with_a_hashed_receipt_for_each_commit() {
    let scratch = started();
    scratch.git(&["checkout", "-q", "-b", "work"]);
    for name in ["a", "b"] {
        scratch.commit(name, &[(name, name)]);
        let receipt = Issuer::committed().with_hashes().measure(&scratch);
        deliver(&scratch, &format!("receipts/{name}"), &receipt);
    }
    squash(&scratch);
    scratch.git(&["branch", "-q", "-D", "work"]);
    prune(&scratch);
    assert_statuses(&audit(&scratch, "--json"), &["covered"]);
}

#[test]
fn a_squash_that_undoes_later_work_is_not_covered() {
    let scratch = started();
    scratch.git(&["checkout", "-q", "-b", "work"]);
    scratch.commit("Work", &[("a", "the branch's")]);
    deliver(&scratch, "receipts/a", &Issuer::committed().with_hashes().measure(&scratch));
    scratch.git(&["checkout", "-q", "main"]);
    scratch.commit("Fix", &[("a", "a fix")]);
    deliver(&scratch, "receipts/fix", &Issuer::committed().measure(&scratch));
    scratch.commit("Squash", &[("a", "the branch's")]);
    assert_statuses(&audit(&scratch, "--json"), &["missing", "covered"]);
    scratch.git(&["branch", "-q", "-D", "work"]);
    prune(&scratch);
    assert_statuses(&audit(&scratch, "--json"), &["missing", "covered"]);
}

#[test]
fn merging_the_target_into_a_branch_does_not_hide_its_commits() {
    let scratch = started();
    scratch.git(&["branch", "work"]);
    scratch.commit("No receipt", &[("h", "h")]);
    scratch.git(&["checkout", "-q", "work"]);
    scratch.commit("Work", &[("f", "f")]);
    scratch.git(&["merge", "-q", "--no-edit", "main"]);
    deliver(&scratch, "receipts/f", &Issuer::committed_since("main").measure(&scratch));
    scratch.git(&["checkout", "-q", "main"]);
    scratch.git(&["merge", "-q", "--ff-only", "work"]);
    assert_statuses(&audit(&scratch, "--json"), &["missing", "covered"]);
}

#[test]
fn an_idle_receipt_beside_a_used_one_does_not_free_their_branch() {
    let scratch = started();
    scratch.git(&["checkout", "-q", "-b", "work"]);
    push(&scratch, "a");
    deliver(&scratch, "receipts/idle", &Issuer::working_tree().measure(&scratch));
    squash(&scratch);
    assert_a_repeat_is_missing(&scratch);
}

#[test]
fn a_younger_branch_does_not_hide_the_first_use_of_an_older_one() {
    let scratch = started();
    scratch.git(&["checkout", "-q", "-b", "work"]);
    let first = push(&scratch, "a");
    squash(&scratch);
    scratch.git(&["revert", "--no-edit", "HEAD"]);
    scratch.git(&["checkout", "-q", "-B", "work"]);
    push(&scratch, "b");
    squash(&scratch);
    scratch.git(&["cherry-pick", &first]);
    let run = verify(&scratch, "--repo repo --range main~2..main --json");
    assert_statuses(&run, &["missing", "covered"]);
}

#[test]
fn a_branch_covers_nothing_that_landed_before_it_began() {
    let scratch = started();
    scratch.commit("No receipt", &[("src/a", "a")]);
    scratch.git(&["revert", "--no-edit", "HEAD"]);
    scratch.git(&["checkout", "-q", "-b", "work"]);
    push(&scratch, "a");
    assert_statuses(&audit(&scratch, "--json"), &["missing", "missing"]);
}

#[test]
fn a_squash_is_found_by_its_patch_alone() {
    let scratch = started();
    scratch.commit("Lines", &[("f", "1\n2\n3\n4\n5\n")]);
    scratch.git(&["checkout", "-q", "-b", "work"]);
    scratch.commit("Work", &[("f", "1\n2\n3\n4\nfive\n")]);
    deliver(&scratch, "receipts/f", &Issuer::committed().measure(&scratch));
    scratch.git(&["checkout", "-q", "main"]);
    scratch.commit("Other work", &[("f", "one\n2\n3\n4\n5\n")]);
    squash(&scratch);
    assert_statuses(&audit(&scratch, "--json"), &["covered", "missing", "missing"]);
}

#[test]
fn a_run_with_the_same_result_by_other_steps_is_no_rebase() {
    let scratch = started();
    scratch.git(&["checkout", "-q", "-b", "work"]);
    push(&scratch, "a");
    push(&scratch, "b");
    scratch.git(&["checkout", "-q", "main"]);
    scratch.commit("First", &[("src/a", "a"), ("unseen", "unseen")]);
    scratch.git(&["rm", "-q", "unseen"]);
    scratch.commit("Second", &[("src/b", "b")]);
    assert_statuses(&audit(&scratch, "--json"), &["missing", "missing"]);
}
