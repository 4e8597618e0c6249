//! Branches that are gone, so that only their receipts' content hashes can find what landed.

use super::*;

/// Does `work` on a branch, returns to `main`, and deletes the branch for good.
fn after_a_branch(work: impl Fn(&Scratch)) -> Scratch {
    let scratch = started();
    scratch.git(&["checkout", "-q", "-b", "work"]);
    work(&scratch);
    scratch.git(&["checkout", "-q", "main"]);
    scratch.git(&["branch", "-q", "-D", "work"]);
    prune(&scratch);
    scratch
}

/// Commits a file for each name, with the name as its text.
fn add(scratch: &Scratch, subject: &str, names: &[&str]) {
    scratch.commit(subject, &Vec::from_iter(names.iter().map(|name| (*name, *name))));
}

fn step(scratch: &Scratch, name: &str, alter: impl Fn(&mut Value)) {
    add(scratch, "On the branch", &[name]);
    let mut receipt = Issuer::committed().with_hashes().measure(scratch);
    alter(&mut receipt);
    deliver(scratch, &format!("receipts/{name}"), &receipt);
}

fn a_receipt_each(scratch: &Scratch) {
    step(scratch, "a", |_| {});
    step(scratch, "b", |_| {});
}

fn one_receipt(scratch: &Scratch) {
    add(scratch, "On the branch", &["a"]);
    add(scratch, "On the branch", &["b"]);
    let receipt = Issuer::committed_since("main").with_hashes().measure(scratch);
    deliver(scratch, "receipts/both", &receipt);
}

#[test]
fn a_rebased_run_is_covered() {
    for receipts in [a_receipt_each, one_receipt] {
        let scratch = after_a_branch(receipts);
        add(&scratch, "Rebased", &["a"]);
        add(&scratch, "Rebased", &["b"]);
        assert_statuses(&audit(&scratch, "--json"), &["covered", "covered"]);
    }
}

#[test]
fn a_run_does_not_reach_over_commits_of_other_files() {
    let scratch = after_a_branch(one_receipt);
    add(&scratch, "Rebased", &["a"]);
    add(&scratch, "No receipt", &["unseen"]);
    scratch.git(&["revert", "--no-edit", "HEAD"]);
    add(&scratch, "Rebased", &["b"]);
    assert_statuses(&audit(&scratch, "--json"), &["missing"; 4]);
}

#[test]
fn a_series_is_as_bad_as_its_worst_receipt() {
    let scratch = after_a_branch(|scratch| {
        step(scratch, "a", record_failure);
        step(scratch, "b", |_| {});
    });
    add(&scratch, "Squash", &["a", "b"]);
    assert_statuses(&audit(&scratch, "--json"), &["failed-work"]);
}

#[test]
fn a_series_takes_in_no_receipt_that_has_served() {
    let scratch = after_a_branch(a_receipt_each);
    add(&scratch, "Rebased", &["a"]);
    scratch.git(&["revert", "--no-edit", "HEAD"]);
    add(&scratch, "Squash", &["a", "b"]);
    assert_statuses(&audit(&scratch, "--json"), &["missing", "missing", "covered"]);
}

#[test]
fn a_stranger_does_not_stand_in_for_a_base_that_is_gone() {
    let scratch = after_a_branch(|scratch| {
        step(scratch, "README.md", |_| {});
        step(scratch, "b", |_| {});
    });
    push(&scratch, "other");
    add(&scratch, "Picked", &["b"]);
    assert_statuses(&audit(&scratch, "--json"), &["missing", "covered"]);
}

#[test]
fn every_listed_file_must_start_as_in_the_base() {
    let scratch = after_a_branch(one_receipt);
    add(&scratch, "Other work", &["a"]);
    deliver(&scratch, "receipts/other", &Issuer::committed().measure(&scratch));
    add(&scratch, "Squash", &["b"]);
    assert_statuses(&audit(&scratch, "--json"), &["missing", "covered"]);
}

#[test]
fn a_squash_must_delete_what_the_branch_deleted() {
    let scratch = after_a_branch(|scratch| {
        scratch.git(&["rm", "-q", "README.md"]);
        step(scratch, "a", |_| {});
    });
    add(&scratch, "Squash", &["a"]);
    assert_statuses(&audit(&scratch, "--json"), &["missing"]);
}
