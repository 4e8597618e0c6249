//! What a library user learns from a report, and what a report says that it left out.

use agent_receipt::{Commit, Digest, Facts, File, Format, Options, Settlement, issue};
use serde_json::{Value, json};

use crate::support::*;

/// The example receipt with these members in the place of its own, and no seal.
pub fn draft(members: Value) -> File {
    let mut receipt = vector_json("bundles/signed/receipt.json");
    let all = receipt.as_object_mut().unwrap();
    all.remove("contentHash");
    all.extend(members.as_object().unwrap().clone());
    File::new("receipt.json", receipt.to_string())
}

pub fn signed(members: Value, evidence: &[File], key: &str) -> Vec<File> {
    issue::bundle(&draft(members), evidence, &test_key(key)).unwrap()
}

/// An intact evidence receipt. Its members are in the order in which `serde_json` writes them.
fn evidence(name: &str, verdict: &str) -> File {
    let mut body = json!({
        "input": {"sha256": "i"}, "kind": "verification-receipt", "receiptId": sha256(format!("1it{verdict}")),
        "schemaVersion": "1", "tool": {"version": "t"}, "verdict": verdict,
    });
    body["contentHash"] = sha256(body.to_string()).into();
    File::new(name, body.to_string())
}

fn renamed(files: &[File], names: &[(&str, &str)]) -> Vec<File> {
    let rename = |file: &File| {
        let new = names.iter().find(|(old, _)| file.name() == format!("evidence/{old}"));
        let name = new.map_or(file.name().to_owned(), |(_, new)| format!("evidence/{new}"));
        File::new(name, file.bytes())
    };
    files.iter().map(rename).collect()
}

#[test]
fn work_facts_are_typed() {
    let hashes = json!([{"path": "a", "sha256": format!("sha256:{}", sha256("x"))}, {"path": "b", "sha256": null}]);
    let files = signed(
        json!({"touched": ["a", "b"], "contentHashes": hashes}),
        &[evidence("e.json", "pass")],
        "ci",
    );
    let report = verify_files(files, &pinning("keys/ci.pem"));
    let Some(Facts::Work(work)) = report.items()[0].facts() else { panic!("{report:?}") };
    assert_eq!(work.commit().unwrap(), Commit::parse(COMMIT).unwrap());
    assert_eq!(work.signed_time().unwrap().to_string(), "2026-03-02T09:15:00Z");
    assert_eq!(*work.touched, ["a".into(), "b".into()]);
    let hashes = Vec::from_iter(work.file_hashes.iter().map(|file| (&*file.path, file.sha256)));
    assert_eq!(hashes, [("a", Digest::from_hex(&sha256("x"))), ("b", None)]);
    assert!(work.evidence_signed && work.evidence[0].passed() && work.log_time().is_none());

    let refused = verify_files(signed(json!({}), &[], "other"), &pinning("keys/ci.pem"));
    assert!(refused.items()[0].facts().is_none());
    for format in [Format::Csv, Format::Html] {
        assert!(rendered(&refused, format).contains("unverified"));
    }
}

#[test]
fn trade_facts_are_typed() {
    let file = File::read(vector("trades/accepted.json")).unwrap();
    let report = verify_files(vec![file], &Options::default());
    let Some(Facts::Trade(trade)) = report.items()[0].facts() else { panic!("{report:?}") };
    let stated = vector_json("trades/accepted.json");
    assert_eq!(trade.settlement, Some(Settlement::Accepted));
    assert_eq!(trade.contract_hash.unwrap().to_string(), stated["receipt"]["contract_hash"]);
    let worker = trade.worker.as_ref().unwrap();
    assert_eq!((worker.id.as_str(), worker.pinned), ("example-worker", false));
    assert_eq!(worker.key, format!("sha256:{}", sha256(vector_text("keys/worker.pem"))));
}

#[test]
fn signed_evidence_names_bind() {
    let judge = |files| as_json(&verify_files(files, &Options::default()));
    let files =
        signed(json!({}), &[evidence("a.json", "pass"), evidence("scan.json", "fail")], "ci");
    let swapped = renamed(&files, &[("a.json", "scan.json"), ("scan.json", "a.json")]);
    assert_eq!(codes(&judge(swapped)), ["evidence-renamed"; 2]);

    // As macOS respells a name. The report keeps to the signed spelling.
    let files = signed(
        json!({}),
        &[evidence("\u{e9}.json", "fail"), evidence("\u{fc}.json", "pass")],
        "ci",
    );
    let report = judge(renamed(&files, &[("\u{e9}.json", "e\u{301}.json")]));
    let item = &report["items"][0];
    assert_eq!(item["outcome"], "pass");
    assert_eq!(item["receipt"]["evidence"][0]["name"], "\u{e9}.json");
    assert_eq!(item["not_covered"], json!(["the file name in evidence/e\u{301}.json"]));
    let swapped =
        renamed(&files, &[("\u{e9}.json", "\u{fc}.json"), ("\u{fc}.json", "\u{e9}.json")]);
    assert_eq!(codes(&judge(swapped)), ["evidence-renamed"; 2]);
}

#[test]
fn rounded_digits_are_not_covered_and_not_signed() {
    let files = signed(json!({"magnitude": {"bytes": 9_007_199_254_740_992_u64}}), &[], "ci");
    let text = str::from_utf8(files.last().unwrap().bytes()).unwrap().replace("740992", "740993");
    let report = verify_files(with_file(&files, "receipt.json", text.clone()), &Options::default());
    assert_eq!(report.items()[0].not_covered(), ["magnitude.bytes"]);

    let refusal = issue::bundle(&File::new("r", text), &[], &test_key("ci")).unwrap_err();
    assert!(refusal.message.contains("round the digits of magnitude.bytes"));
    let mut step =
        vector_json("trades/accepted.json")["receipt"]["proofs"]["create"]["envelope"].take();
    step["payload"]["reward"] = 9_007_199_254_740_993_u64.into();
    let refusal = issue::trade_proof(&File::new("e", step.to_string()), &test_key("ci"));
    assert!(refusal.unwrap_err().message.contains("payload.reward"));
}

#[test]
fn sign_never_sends_the_issuer_to_the_issuer() {
    let scratch = Scratch::new();
    scratch
        .write("k.pem", test_key("ci").to_pem().unwrap())
        .write("good.json", draft(json!({})).bytes());
    scratch.write("shape.json", draft(json!({"ok": "yes"})).bytes()).write("cut.json", "{\"a\":");
    scratch.write("twice.json", r#"{"a":1,"a":2}"#).write("binary.json", [0xff, 0, 0xfe]);
    scratch.write(
        "e/e.json",
        str::from_utf8(evidence("", "pass").bytes()).unwrap().replace("pass", "fail"),
    );
    for input in ["shape.json", "cut.json", "twice.json", "binary.json", "good.json --evidence e"] {
        let run = scratch.run(&format!("sign {input} --private-key k.pem --out b"));
        assert!(
            run.exit != 0 && run.stderr.contains("next") && !run.stderr.contains("issuer"),
            "{run:?}"
        );
    }
}

#[test]
fn one_job_counts_once_and_ends_one_way() {
    let scratch = Scratch::new();
    for fee in 1..=4 {
        let mut trade = vector_json("trades/accepted.json");
        trade["receipt"]["fee"] = fee.into();
        trade["receipt"].sort_all_objects();
        trade["receipt_hash"] = sha256(trade["receipt"].to_string()).into();
        scratch.write(&format!("t/{fee}.json"), trade.to_string());
    }
    scratch
        .run("verify t")
        .expect(0, "(1 accepted, 3 repeating another)")
        .expect(0, "Each job counts once");
    scratch.run("verify @trades/timeout.json @trades/accepted.json").expect(0, "A copy");
    let report = scratch.run("verify @trades/accepted.json @trades/refunded.json --json").json();
    assert_eq!(codes(&report), ["settlement-conflict"; 2]);
}

#[test]
fn a_commit_list_is_read_whole_and_failed_work_covers_nothing() {
    let (scratch, other) = (Scratch::new(), "1".repeat(40));
    scratch.copy("bundles/signed", "good").copy("bundles/failed-work", "bad");
    let judge = |list: String, paths: &str| {
        let report =
            scratch.write("c", list).run(&format!("verify {paths} --commits c --json")).json();
        codes(&report).join(" ")
    };
    for end in ["\r", "\r\n", "\0"] {
        assert_eq!(judge(format!("{COMMIT} one{end}{other} two{end}"), "good"), "commit-uncovered");
    }
    for gap in [" ", "\t", " , "] {
        assert_eq!(judge(format!("{COMMIT}{gap}{other}"), "good"), "usage");
    }
    assert_eq!(judge(format!("{COMMIT} Revert {other}"), "good"), "");
    assert_eq!(judge(COMMIT.into(), "bad"), "commit-uncovered");
    scratch.run("verify bad --commits c").expect(1, &format!("failed-work: {COMMIT}"));
    assert_eq!(judge(COMMIT.into(), "good bad"), "");
}

#[test]
fn every_format_names_the_files_that_were_not_checked() {
    let log = File::new("calls.jsonl", vector_text("chains/lesson.jsonl"));
    let report = verify_files(vec![log, File::new("package.json", "{}")], &Options::default());
    for format in
        [Format::Text, Format::Json, Format::Html, Format::Markdown, Format::Junit, Format::Csv]
    {
        assert!(rendered(&report, format).contains("package.json"), "{format:?}");
    }
}

#[test]
fn rounded_digits_are_not_covered_in_any_family() {
    const KEPT: &str = "9007199254740992";
    let id = sha256("evidence/1".to_owned() + "00" + "1" + "pass");
    let members = format!(
        r#""schemaVersion":"evidence/1","kind":"verification-receipt","tool":{{"version":"1"}},"input":{{"sha256":"00"}},"bytes":{KEPT},"verdict":"pass","receiptId":"{id}""#
    );
    let evidence = format!(r#"{{{members},"contentHash":"{}"}}"#, sha256(format!("{{{members}}}")));
    let ledger = format!(
        r#"{{"headHash":"","ok":true,"receiptPath":"a","contentHash":"sha256:{id}","magnitude":{KEPT}}}"#
    );
    let mut step =
        vector_json("trades/accepted.json")["receipt"]["proofs"]["create"]["envelope"].take();
    step["payload"]["bytes"] = KEPT.parse::<u64>().unwrap().into();
    let proof = issue::trade_proof(&File::new("e", step.to_string()), &test_key("ci")).unwrap();

    let edited = |text: &str| text.replace(KEPT, "9007199254740993");
    let alone = |text: &str| vec![File::new("one.json", edited(text))];
    let in_bundle =
        with_file(&vector_files("bundles/unsigned"), "evidence/e.json", edited(&evidence));
    for (files, member) in [
        (alone(&evidence), "bytes"),
        (in_bundle, "bytes in evidence/e.json"),
        (alone(&ledger), "magnitude"),
        (alone(&proof), "envelope.payload.bytes"),
    ] {
        let report = verify_files(files, &Options::default());
        let listed = report.items()[0].not_covered();
        assert!(listed.iter().any(|one| one == member), "{member}: {listed:?}");
    }
}

#[test]
fn a_key_that_one_log_carries_vouches_for_no_other_log() {
    let scratch = Scratch::new();
    let mut command = scratch.command("verify @chains/lesson-direct.jsonl @obsigna/honest.jsonl");
    Run::of(command.env("RAYON_NUM_THREADS", "1"), b"").expect(2, "key-needed");
}
