//! The reference issuer's own folder, however it is handed over.

use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ed25519_dalek::{Signer as _, SigningKey};
use serde_json::{Value, json};

use crate::support::*;

fn receipt() -> Value {
    vector_json("bundles/signed/receipt.json")
}

/// The text that is hashed for a first line.
fn hashed_line(seal: &Value) -> String {
    let start = r#"{"timestamp":"t","contractId":"c","branch":"b","headHash":"h","ok":true,"#;
    let start = start.replace(r#""h""#, &receipt()["headHash"].to_string());
    let end = r#""criticalTouchedCount":0,"magnitude":1,"approvalsCount":0,"claimMatched":null"#;
    format!(
        r#"{start}"receiptPath":"receipts/a.json","contentHash":{seal},{end},"prevHash":null}}"#
    )
}

fn ledger(seal: &Value) -> String {
    let hashed = hashed_line(seal);
    hashed.replace(r#""prevHash":null"#, &format!(r#""entryHash":"sha256:{}""#, sha256(&hashed)))
}

/// `a.json` has an envelope, and `b.json` a detached signature.
fn folder() -> Scratch {
    let (scratch, text) = (Scratch::new(), vector_text("bundles/signed/receipt.json"));
    let signature = SigningKey::from_bytes(&test_seed("ci")).sign(text.as_bytes()).to_bytes();
    let detached =
        json!({"algo": "ed25519", "target": "b.json", "signature": STANDARD.encode(signature)});
    scratch
        .write("ci.pem", vector_text("keys/ci.pem"))
        .write("q/keys/public.pem", vector_text("keys/ci.pem"))
        .write("q/receipts/a.json", &text)
        .write("q/anchors/a.dsse.json", vector_text("bundles/signed/anchor.dsse.json"))
        .write("q/receipts/b.json", &text)
        .write("q/receipts/b.json.sig.json", detached.to_string())
        .write("q/ledger.jsonl", ledger(&receipt()["contentHash"]));
    scratch
}

fn signers(report: &Value) -> Vec<&str> {
    list(&report["items"]).iter().map(|item| item["signer"].as_str().unwrap()).collect()
}

#[test]
fn a_folder_its_zip_and_its_named_files_give_the_same_signers() {
    let scratch = folder();
    let files = scratch.files("q");
    scratch.write("q.zip", zip(files.iter().map(|file| (file.name().to_owned(), file.bytes()))));
    for paths in ["q", "q.zip", "q/ledger.jsonl q/receipts/a.json q/receipts/b.json"] {
        let report = scratch.run(&format!("verify {paths} --json")).json();
        assert_eq!(signers(&report), ["unsigned", "self-attested", "self-attested"], "{paths}");
        assert!(codes(&report).is_empty() && list(&report["other_files"]).is_empty(), "{report}");
    }
    for (inside, path) in [("q", "."), ("q/receipts", "a.json"), ("q", "anchors/a.dsse.json")] {
        let mut command = scratch.command(&format!("verify {path} --json"));
        let report = Run::of(command.current_dir(scratch.path(inside)), b"").json();
        assert_eq!(signers(&report).last(), Some(&"self-attested"), "{path}");
    }
}

#[test]
fn a_detached_signature_survives_line_ends_and_no_other_change() {
    let scratch = folder();
    let text = scratch.read("q/receipts/b.json");
    scratch.write("q/receipts/b.json", format!("\u{feff}{}", text.replace('\n', "\r\n")));
    assert_eq!(scratch.run("verify q --key ci.pem").exit, 0);
    let time = receipt()["timestamp"].as_str().unwrap().to_owned();
    scratch.write("q/receipts/b.json", text.replace(&time, "2020-01-01T00:00:00Z"));
    let report = scratch.run("verify q --json").json();
    assert_eq!(codes(&report), ["bad-signature"]);
    assert_eq!(signers(&report)[2], "unsigned");
}

#[test]
fn a_private_key_is_in_the_headline_and_never_printed() {
    let scratch = folder();
    scratch.write("q/keys/private.pem", "not-to-be-shown");
    for path in ["q", "q/receipts/a.json"] {
        let run = scratch.run(&format!("verify {path}"));
        assert!(run.exit == 0 && run.stdout.contains("PRIVATE KEY"), "{run:?}");
        assert!(!run.stdout.contains("not-to-be-shown"));
    }
}

#[test]
fn only_a_rejection_of_this_seal_or_an_unreadable_review_closes_the_gate() {
    let (scratch, seal) = (folder(), receipt()["contentHash"].clone());
    for (approval, exit) in [
        (json!({"contentHash": seal}), 0),
        (json!({"contentHash": seal, "status": "needs-review"}), 0),
        (json!({"contentHash": seal, "status": "rejected"}), 1),
        (json!({"contentHash": sha256("other"), "status": "rejected"}), 0),
        (json!({"contentHash": seal, "status": "vetoed"}), 2),
    ] {
        scratch.write("q/receipts/a.json.approval.json", approval.to_string());
        let run = scratch.run(&format!("gate q/receipts/a.json --key ci.pem --commit {COMMIT}"));
        assert_eq!(run.exit, exit, "{approval}: {run:?}");
    }
}

#[test]
fn a_ledger_names_what_was_withheld() {
    let (scratch, seal) = (folder(), json!(format!("sha256:{}", sha256("withheld"))));
    scratch.write("q/ledger.jsonl", ledger(&seal));
    let report = scratch.run("verify q --json").json();
    assert_eq!(codes(&report), ["receipt-withheld"]);
    assert_eq!(findings(&report)[0].1["expected"], seal);
    assert_eq!(scratch.run("verify q/ledger.jsonl").exit, 0);
}

#[test]
fn a_ledger_and_a_log_each_need_their_own_head() {
    let scratch = folder();
    scratch.write("calls.jsonl", vector_text("../tests/released/b79264c/calls.jsonl"));
    scratch.write("calls.pem", vector_text("../tests/released/b79264c/keys/public.pem"));
    let log = scratch.run("verify calls.jsonl --key calls.pem --json").json();
    let of_log = format!("--head {}", log["items"][0]["head"].as_str().unwrap());
    let of_ledger = format!("--head {}", sha256(hashed_line(&receipt()["contentHash"])));
    for (heads, exit) in [(format!("{of_log} {of_ledger}"), 0), (of_log, 1), (of_ledger, 1)] {
        let run =
            scratch.run(&format!("verify q/ledger.jsonl calls.jsonl --key calls.pem {heads}"));
        assert_eq!(run.exit, exit, "{run:?}");
    }
}

#[test]
fn explain_and_the_schemas_know_the_folders_files() {
    let scratch = folder();
    let raw = scratch.run("explain q/ledger.jsonl --raw").stdout;
    assert_eq!(raw, hashed_line(&receipt()["contentHash"]));
    let signed = scratch.run("explain q/receipts/b.json.sig.json").stdout;
    assert!(signed.contains(&sha256(scratch.read("q/receipts/b.json"))), "{signed}");
    for (name, path) in
        [("ledger-line", "q/ledger.jsonl"), ("detached-signature", "q/receipts/b.json.sig.json")]
    {
        let schema = scratch.run(&format!("generate schema {name}")).json();
        assert!(jsonschema::is_valid(&schema, &serde_json::from_str(&scratch.read(path)).unwrap()));
        assert!(!jsonschema::is_valid(&schema, &json!({})));
    }
}

#[test]
fn a_detached_signature_that_does_not_hold_takes_the_envelopes_credit_too() {
    let scratch = folder();
    let detached = scratch.read("q/receipts/b.json.sig.json");
    scratch.write("q/receipts/a.json.sig.json", detached.replace("ed25519", "rsa"));
    let report = scratch.run("verify q/receipts/a.json --json").expect(2, "").json();
    assert_eq!(
        (codes(&report), signers(&report)),
        (vec!["unsupported-algorithm"], vec!["unsigned"])
    );
}

#[test]
fn what_nothing_checked_is_listed_as_not_covered() {
    for (path, uncovered) in [
        ("bundles/no-public-key", "anchor.dsse.json"),
        ("issuer-folders/detached-without-key", "a.json.sig.json"),
        ("issuer-folders/rejected", "a.json.approval.json"),
        ("issuer-folders/ledger.jsonl", "reconUnexplained"),
        ("issuer-folders/ledger-early-line.jsonl", "the first 1 line"),
    ] {
        let report = Scratch::new().run(&format!("verify @{path} --json")).expect(0, "").json();
        assert!(list(&report["items"][0]["not_covered"]).contains(&json!(uncovered)), "{report}");
    }
}

#[test]
fn a_ledger_line_with_a_link_needs_its_own_hash() {
    let link = format!(r#""prevHash":"sha256:{}""#, sha256("earlier"));
    let line = hashed_line(&receipt()["contentHash"]).replace(r#""prevHash":null"#, &link);
    Scratch::new().pipe(line, "verify -").expect(1, "[wrong-shape]");
}

#[test]
fn a_pack_names_its_branch_and_says_which_copy_it_lacks() {
    let scratch = Scratch::new();
    let manifest = scratch.copy("issuer-folders/pack", "pack").read("pack/manifest.json");
    scratch.run("verify pack").expect(0, "NOT in the pack");
    let mut receipt = vector_json("issuer-folders/pack/receipt.json");
    receipt["environment"].as_object_mut().unwrap().remove("policyHash");
    scratch.write("pack/receipt.json", receipt.to_string());
    scratch.run("verify pack").expect(0, "the manifest and the copies agree");
    scratch.write("pack/manifest.json", manifest.replace("fix/invoice-rounding", "main"));
    scratch.run("verify pack").expect(1, "[manifest-mismatch]");
    scratch.write("pack/manifest.json", manifest.replace(r#""contract.yaml","#, ""));
    std::fs::remove_file(scratch.path("pack/contract.yaml")).unwrap();
    scratch.run("verify pack").expect(0, "NOT in the pack");
}

#[test]
fn the_envelope_of_a_completion_receipt_is_verified() {
    let scratch = Scratch::new();
    scratch.copy("issuer-folders/whole", "q");
    let seal =
        |path| vector_json(&format!("issuer-folders/whole/{path}"))["contentHash"].to_string();
    let mut envelope = vector_json("issuer-folders/whole/anchors/c.vreceipt.dsse.json");
    let statement = STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap();
    let statement = String::from_utf8(statement).unwrap();
    let forged =
        statement.replace(&seal("vreceipts/c.json"), &seal("receipts/a.json.completion.json"));
    envelope["payload"] = STANDARD.encode(forged).into();
    scratch.write("q/anchors/done.vreceipt.dsse.json", envelope.to_string());
    assert_eq!(codes(&scratch.run("verify q --json").json()), ["bad-signature"]);
}

#[test]
fn a_sidecar_or_a_saved_entry_beside_a_receipt_is_checked() {
    for (name, check) in [("rekor.json", "rekor-sidecar"), ("rekor.entry.json", "rekor-entry")] {
        let scratch = folder();
        scratch.write(&format!("q/receipts/a.json.{name}"), "{}");
        for path in ["q", "q/receipts/a.json"] {
            let report = scratch.run(&format!("verify {path} --json")).expect(1, "").json();
            assert_eq!(findings(&report)[0].0, check, "{path}");
        }
    }
}
