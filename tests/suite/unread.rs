//! Nothing that could hold a receipt goes unread, and no demand is ignored.

use agent_receipt::{Input, Options};
use serde_json::json;

use crate::support::*;

/// Verifies a sound bundle with these files in and beside it.
fn with_a_bundle(files: &[(&str, &str)]) -> Run {
    let scratch = Scratch::new();
    scratch.copy("bundles/signed", "q/bundle");
    files.iter().for_each(|(name, text)| _ = scratch.write(&format!("q/{name}"), text));
    scratch.run("verify q --json")
}

#[test]
fn each_mark_of_a_format_that_is_not_verified_is_an_error() {
    let signet = json!({"sig": "ed25519:AA", "signer": 1, "action": 1});
    for receipt in [
        json!({"record_type": "evidence_receipt_v2"}),
        json!({"seq": 1, "detail": 1, "prev_hash": 1, "hash": 1}),
        json!({"payloadType": "application/vnd.treeship.action.v1+json"}),
        json!({ "receipt": signet }),
        json!({ "receipts": [signet] }),
    ] {
        with_a_bundle(&[("other.json", &receipt.to_string())]).expect(2, "unsupported-format");
    }
    for innocent in [json!({"seq": 1, "hash": 1}), json!({"sig": "ed25519:AA", "signer": 1})] {
        with_a_bundle(&[("other.json", &innocent.to_string())]).expect(0, "");
    }
}

#[test]
fn no_name_or_place_excuses_a_file() {
    let (log, edited) =
        (vector_text("chains/lesson.jsonl"), vector_text("chains/lesson-edited.jsonl"));
    let wrapped = json!({ "receipts": [vector_json("chains/lesson-first.json")] });
    let envelope = vector_text("bundles/signed/anchor.dsse.json");
    for (files, exit) in [
        (&[(".agent-receipt-calls.jsonl", edited.as_str())][..], 1),
        (&[("bundle/evidence/lost.vreceipt.dsse.json", &envelope)], 1),
        (&[("calls.json", &format!("{wrapped}\n{edited}"))], 2),
        (&[("calls.jsonl", ""), ("calls.jsonl.1", "no log")], 2),
        (&[("calls.jsonl", ""), ("calls.jsonl.1/other.jsonl", &log)], 2),
    ] {
        with_a_bundle(files).expect(exit, files[0].0);
    }
}

#[test]
fn stored_values_are_read_at_any_depth() {
    let scratch = Scratch::new();
    scratch.copy("calls", "values").write("values/README.txt", "prose");
    let line = "verify @chains/lesson.jsonl --values values";
    scratch.run(line).expect(0, "1 file not JSON, and not read");
    scratch.write("values/later/stray.json", "1").run(line).expect(1, "[value-unmatched]");
}

#[test]
fn a_run_that_would_judge_nothing_or_ignore_a_demand_says_so() {
    let nothing = agent_receipt::verify(&[], &Options::default());
    assert_eq!(codes(&as_json(&nothing)), ["nothing-to-verify"]);
    let scratch = Scratch::new();
    scratch
        .copy("bundles/signed", "b")
        .run("verify b --exclude b")
        .expect(2, "every path given is excluded");

    let mut options = pinning("keys/ci.pem");
    options.range = Some("v1..main".to_owned());
    let bundle = [Input::Files(vector_files("bundles/signed"))];
    let report = as_json(&agent_receipt::gate(&bundle, &options, COMMIT, false));
    assert_eq!(codes(&report), ["usage"]);
}
