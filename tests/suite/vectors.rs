//! The cases in `test-vectors/`, which an independent issuer in JavaScript wrote.

use std::collections::BTreeSet;
use std::process::Command;

use agent_receipt::{Cases, File};
use rayon::prelude::*;
use serde_json::Value;

use crate::support::*;

pub fn validator(name: &str) -> jsonschema::Validator {
    jsonschema::validator_for(&Scratch::new().run(&format!("generate schema {name}")).json())
        .unwrap()
}

#[track_caller]
pub fn assert_valid(schema: &jsonschema::Validator, value: &Value, name: &str) {
    let errors: Vec<_> = schema
        .iter_errors(value)
        .map(|error| format!("{}: {error}", error.instance_path()))
        .collect();
    assert!(errors.is_empty(), "{name}: {errors:?}");
}

/// The cases, with paths that start at their folder.
pub fn shipped_cases() -> Cases {
    let locate = |name: &str| vector(name).metadata().map(|_| name.to_owned());
    Cases::read(&File::read(vector("cases.json")).unwrap(), &locate).unwrap()
}

#[test]
fn every_case_gives_its_result_and_a_report_that_fits_the_schema() {
    let (cases, schema) = (vector_json("cases.json"), validator("report"));
    let spec = std::fs::read_to_string(vector("../SPEC.md")).unwrap();
    assert!(list(&cases).len() > 500);
    assert_valid(&validator("cases"), &cases, "cases.json");
    let shipped = shipped_cases();
    let questions: Vec<_> = shipped.arguments().collect();
    list(&cases).par_iter().zip_eq(questions).for_each(|(case, arguments)| {
        let name = case["name"].as_str().unwrap();
        let (family, words) = arguments.split_first().unwrap();
        let mut command = Command::new(BINARY);
        command.current_dir(vector("")).arg(if family == "work/gate" { "gate" } else { "verify" });
        let run = Run::of(command.args(words).arg("--json"), b"");
        let verdict = ["accept", "refuse", "cannot-judge"].get(run.exit as usize);
        assert_eq!(verdict.copied(), case["expect"].as_str(), "{name}: {run:#?}");
        let report = run.json();
        assert_valid(&schema, &report, name);
        let findings = findings(&report);
        assert_eq!(findings.is_empty(), run.exit == 0, "{name}");
        if let Some(check) = case["check"].as_str() {
            assert_eq!(findings[0].0, check, "{name}");
        }
        for member in
            ["code", "line", "index"].into_iter().filter(|member| case.get(member).is_some())
        {
            assert_eq!(findings[0].1[member], case[member], "{name}: {member}");
        }
        for (member, expected) in case["item"].as_object().into_iter().flatten() {
            assert_eq!(&report["items"][0][member], expected, "{name}: {member}");
        }
        let chain_faults = findings
            .iter()
            .filter(|(check, f)| check.starts_with("chain-") && f["code"] != "key-needed");
        assert!(chain_faults.count() <= 1, "{name}: one fault must be one finding");

        let checks = list(&report["items"]).iter().flat_map(|item| list(&item["checks"]));
        for word in checks.map(|check| check["id"].as_str().unwrap()).chain(codes(&report)) {
            assert!(spec.contains(&format!("`{word}`")), "SPEC.md does not define {word}");
        }
        assert_claims_no_more_than_it_proved(&report, name);
    });
}

fn assert_claims_no_more_than_it_proved(report: &Value, name: &str) {
    let breaks_the_signature = [
        "receipt-parse",
        "receipt-hash",
        "dsse-",
        "chain-parse",
        "chain-signature",
        "trade-signature",
        "trade-parties",
        "trade-binding",
    ];
    for item in list(&report["items"]) {
        let failed = list(&item["checks"]).iter().filter(|check| check.get("findings").is_some());
        let ids: BTreeSet<_> = failed.map(|check| check["id"].as_str().unwrap()).collect();
        if ids.iter().any(|id| breaks_the_signature.iter().any(|start| id.starts_with(start))) {
            assert_eq!(item["signer"], "unsigned", "{name}");
            assert!(item.get("receipt").is_none() && item.get("steps").is_none(), "{name}");
            assert!(item["anchor"] == "none" || item["anchor"] == "unmatched", "{name}");
        }
        assert_eq!(item["signer"] == "unsigned", list(&item["keys"]).is_empty(), "{name}");
    }
}

/// These cannot be cases: one has no input, and macOS's tar swallows a file named as Finder's are.
#[test]
fn a_missing_path_is_an_error_and_a_log_named_like_finders_files_is_read() {
    let scratch = Scratch::new();
    scratch.run("verify no-such-path").expect(2, "no-such-path");
    scratch.copy("bundles/signed", "delivery");
    for (log, exit, words) in [("lesson", 0, "PASS"), ("lesson-edited", 1, "line 3")] {
        scratch.write("delivery/._calls.jsonl", vector_text(&format!("chains/{log}.jsonl")));
        scratch.run("verify delivery --key @keys/ci.pem").expect(exit, words);
    }
}

#[test]
fn honest_vectors_fit_their_schemas_and_malformed_ones_do_not() {
    for (name, honest, malformed) in [
        (
            "work-receipt",
            &["bundles/signed/receipt.json", "bundles/failed-work/receipt.json"][..],
            "bundles/check-ok-as-string/receipt.json",
        ),
        ("evidence-receipt", &["evidence/signed/claims.json"], "evidence/no-input/claims.json"),
        (
            "envelope",
            &["bundles/signed/anchor.dsse.json", "bundles/envelope-base64url/anchor.dsse.json"],
            "bundles/signatures-empty/anchor.dsse.json",
        ),
        (
            "rekor-sidecar",
            &["bundles/matched/anchor.rekor.json"],
            "bundles/sidecar-short-uuid/anchor.rekor.json",
        ),
        (
            "rekor-entry",
            &[
                "bundles/logged/anchor.rekor.entry.json",
                "bundles/logged-tle/anchor.rekor.entry.json",
            ],
            "bundles/entry-no-proof/anchor.rekor.entry.json",
        ),
        (
            "tool-call",
            &[
                "chains/lesson-lone.json",
                "chains/acta-lone.json",
                "chains/acta-flat-lone.json",
                "chains/agt-lone.json",
            ],
            "chains/acta-link-upper-case.json",
        ),
        (
            "trade",
            &["trades/accepted.json", "trades/proofs-as-array.json", "trades/lone-proof.json"],
            "trades/version-2.json",
        ),
        ("batch", &["trades/batch.json"], "trades/batch-duplicate.json"),
        ("chain-record", &["trades/chain-record.json"], "trades/batch.json"),
    ] {
        let schema = validator(name);
        honest.iter().for_each(|path| assert_valid(&schema, &vector_json(path), path));
        assert!(!schema.is_valid(&vector_json(malformed)), "{malformed}");
    }
}

#[test]
fn seal_vectors_pass_and_fit_their_schemas() {
    // `serde_json` cannot hold a lone surrogate, which does not change a vector's shape.
    let text = vector_text("vectors.json")
        .replace("\\ud8", "\\u00")
        .replace("\\ude", "\\u00")
        .replace("\\udc", "\\u00");
    let (vectors, receipts): (Value, _) =
        (serde_json::from_str(&text).unwrap(), validator("work-receipt"));
    assert_valid(&validator("vectors"), &vectors, "vectors.json");
    list(&vectors).iter().for_each(|vector| {
        assert_valid(&receipts, &vector["receipt"], vector["name"].as_str().unwrap())
    });

    let result = Scratch::new().run("conformance --json").expect(0, "").json();
    assert_eq!(result["totals"]["pass"], list(&vectors).len());
    assert_valid(&validator("conformance"), &result, "conformance --json");
}
