//! A receipt covers what it measured, and no commit beside it.

use super::*;

#[test]
fn a_span_whose_end_did_not_land_covers_none_of_its_commits() {
    let scratch = started();
    scratch.commit("Landed", &[("a", "untested")]);
    scratch.git(&["checkout", "-q", "-b", "work"]);
    scratch.commit("Did not land", &[("a", "tested")]);
    deliver(&scratch, "receipts/a", &Issuer::committed_since("start").measure(&scratch));
    scratch.git(&["checkout", "-q", "main"]);
    push(&scratch, "b");
    assert_statuses(&audit(&scratch, "--json"), &["covered", "missing"]);
}

#[test]
fn a_span_that_runs_past_the_audited_changes_counts_once_it_has_landed() {
    let scratch = started();
    let last_audited = scratch.commit("Landed", &[("a", "untested")]);
    scratch.write("commits.txt", &last_audited);
    scratch.git(&["checkout", "-q", "-b", "work"]);
    scratch.commit("Later", &[("a", "tested")]);
    deliver(&scratch, "receipts/a", &Issuer::committed_since("start").measure(&scratch));
    scratch.git(&["checkout", "-q", "main"]);
    for (tip, status) in [("main", "missing"), ("work", "covered")] {
        scratch.git(&["merge", "-q", "--ff-only", tip]);
        for flags in [&format!("--range start..{last_audited}"), "--commits commits.txt"] {
            assert_statuses(&verify(&scratch, &format!("--repo repo {flags} --json")), &[status]);
        }
    }
}

#[test]
fn a_base_on_another_line_of_history_takes_in_no_earlier_commit() {
    let scratch = started();
    scratch.commit("No receipt", &[("unseen", "unseen")]);
    let twin = scratch.git(&["commit-tree", "-p", "start", "-m", "Twin", "HEAD^{tree}"]);
    scratch.commit("Work", &[("a", "a")]);
    deliver(&scratch, "receipts/a", &Issuer::committed_since(&twin).measure(&scratch));
    assert_statuses(&audit(&scratch, "--json"), &["covered", "missing"]);
}

#[test]
fn the_receipt_of_a_commit_does_not_cover_its_child_by_names() {
    let scratch = started();
    scratch.commit("Work", &[("a", "tested\n")]);
    let without_hint = Issuer::committed().without_hint().measure(&scratch);
    let mut from_a_lost_base = Issuer::committed().measure(&scratch);
    from_a_lost_base["measuredFrom"] = format!("committed:{COMMIT}").into();
    from_a_lost_base["touched"] = ["a", "b"].as_slice().into();
    scratch.commit("No receipt", &[("a", "untested\n")]);
    for receipt in [without_hint, from_a_lost_base] {
        deliver(&scratch, "receipts", &receipt);
        assert_statuses(&verify(&scratch, "--repo repo --range main~1..main --json"), &["missing"]);
    }
}

#[test]
fn a_working_tree_receipt_covers_one_child_of_its_commit() {
    let scratch = started();
    let first = push_measured_before(&scratch, "a", &Issuer::working_tree());
    scratch.git(&["checkout", "-q", "-b", "release", "start"]);
    let second = scratch.commit("No receipt", &[("src/a", "other text")]);
    scratch.write("commits.txt", format!("{first}\n{second}\n"));
    let report = verify(&scratch, "--repo repo --commits commits.txt --json").expect(1, "").json();
    assert_eq!(column(&report, "status").iter().filter(|status| **status == "covered").count(), 1);
}

#[test]
fn without_a_repository_a_receipt_that_lists_nothing_covers_nothing() {
    let scratch = started();
    deliver(&scratch, "receipts", &Issuer::working_tree().measure(&scratch));
    scratch.write("commits.txt", scratch.git(&["rev-parse", "HEAD"]));
    assert_statuses(&verify(&scratch, "--commits commits.txt --json"), &["missing"]);
}

#[test]
fn a_change_of_mode_is_tied_by_name_alone_in_a_push_and_in_a_merge() {
    let scratch = started();
    scratch.git(&["config", "core.fileMode", "false"]);
    scratch.git(&["checkout", "-q", "-b", "work"]);
    scratch.write("repo/README.md", "edited\n").git(&["update-index", "--chmod=+x", "README.md"]);
    push_measured_before(&scratch, "a", &Issuer::working_tree().with_hashes());
    merge(&scratch);
    scratch.write("policy.toml", "work.require_content = true");
    for end in ["work", "main"] {
        let flags = format!("--repo repo --range start..{end}");
        verify(&scratch, &flags).expect(0, "names alone");
        let strict = verify(&scratch, &format!("{flags} --policy policy.toml --json"));
        assert_statuses(&strict, &["missing"]);
    }
}

#[test]
fn a_range_that_is_empty_or_unclear_cannot_be_judged() {
    let scratch = started();
    push(&scratch, "a");
    for (flags, exit, words) in [
        ("--repo repo --range start..", 0, "PASS"),
        ("--repo repo --range main..main", 2, "holds no commits"),
        ("--repo repo --range main..start", 2, "holds no commits"),
        ("--repo repo --range start...main", 2, "two dots, not three"),
        ("--range start..main", 2, "needs --repo"),
    ] {
        verify(&scratch, flags).expect(exit, words);
    }
}

#[test]
fn where_git_does_not_judge_a_receipt_the_policy_does() {
    let scratch = started();
    push(&scratch, "a");
    scratch.write("commits.txt", scratch.git(&["rev-parse", "HEAD"]));
    scratch.write("repo/.env", "TOKEN=example\n");
    deliver(&scratch, "receipts/next", &Issuer::working_tree().measure(&scratch));
    for (rule, check, code) in [
        ("deny_paths = ['.env']", "policy-paths", "path-denied"),
        ("require_content = true", "policy-content", "content-missing"),
        ("checks.lint = 'make lint'", "policy-checks", "check-missing"),
    ] {
        scratch.write("policy.toml", format!("work.{rule}"));
        for flags in ["--repo repo", "--commits commits.txt"] {
            let report = verify(&scratch, &format!("{flags} --policy policy.toml --json")).json();
            assert!(has_finding(&report, check, code), "{flags}, {rule}: {report}");
        }
    }
}

#[test]
fn work_that_opens_no_gate_covers_no_commit() {
    let (scratch, cases) = (Scratch::new(), vector_json("cases.json"));
    scratch.write("commits.txt", COMMIT);
    for code in
        ["work-failed", "contradicts-itself", "check-failed", "verdict-not-pass", "evidence-failed"]
    {
        let is_refused = |case: &&Value| case["family"] == "work/gate" && case["code"] == code;
        let bundle =
            list(&cases).iter().find(is_refused).expect(code)["input"][0].as_str().unwrap();
        let run = scratch.run(&format!("verify @{bundle} --commits commits.txt --json"));
        assert_statuses(&run, &["failed-work"]);
    }
}

#[test]
fn a_receipt_that_fits_no_change_does_not_pass_git_match() {
    let scratch = started();
    push(&scratch, "a");
    scratch.write("repo/src/a", "a false start");
    deliver(&scratch, "receipts/idle", &Issuer::working_tree().measure(&scratch));
    let report = audit(&scratch, "--json").expect(0, "").json();
    let checks = list(&report["items"]).iter().flat_map(|item| list(&item["checks"]));
    let matches = checks.filter(|check| check["id"] == "git-match");
    assert_eq!(Vec::from_iter(matches.map(|check| &check["status"])), ["pass", "skip"]);
}
