//! Bundles whose seals and signatures hold, and which break one other rule.

use agent_receipt::{File, Input, Options};
use base64::Engine as _;
use base64::engine::general_purpose::STANDARD;
use ed25519_dalek::{Signer as _, SigningKey};
use serde_json::{Value, json};

use crate::facts::signed;
use crate::support::*;

#[track_caller]
fn assert_codes(files: Vec<File>, expected: &[&str]) {
    assert_eq!(codes(&as_json(&verify_files(files, &Options::default()))), expected);
}

#[test]
fn each_receipt_is_held_against_its_own_branch_and_contract() {
    let denying = |glob| json!({"touched": ["a"], "contractSnapshot": {"deniedGlobs": [glob]}});
    for (members, contradicts) in [
        (json!({"branch": {"current": "a", "expected": "a", "ok": true}}), false),
        (json!({"branch": {"current": "a", "expected": "b", "ok": true}}), true),
        (json!({"branch": {"current": "a", "ok": false}}), true),
        (denying("b"), false),
        (denying("a"), true),
    ] {
        let bundle = [Input::Files(signed(members.clone(), &[], "ci"))];
        let report = as_json(&agent_receipt::gate(&bundle, &pinning("keys/ci.pem"), COMMIT, false));
        assert_eq!(
            codes(&report),
            Vec::from_iter(contradicts.then_some("contradicts-itself")),
            "{members}"
        );
    }
}

#[test]
fn a_predicate_that_differs_or_cannot_be_compared_does_not_pass() {
    for (folder, name, pointer, code) in [
        ("bundles/signed", "anchor.dsse.json", "/predicate", "wrong-shape"),
        ("bundles/signed", "anchor.dsse.json", "/predicate/changes", "wrong-shape"),
        (
            "evidence/signed",
            "claims.vreceipt.dsse.json",
            "/predicate/toolVersion",
            "predicate-mismatch",
        ),
    ] {
        let mut envelope = vector_json(&format!("{folder}/{name}"));
        let payload = STANDARD.decode(envelope["payload"].as_str().unwrap()).unwrap();
        let mut statement: Value = serde_json::from_slice(&payload).unwrap();
        let (parent, member) = pointer.rsplit_once('/').unwrap();
        statement.pointer_mut(parent).unwrap()[member] = "text".into();
        let (kind, payload) = ("application/vnd.in-toto+json", statement.to_string());
        let message = format!("DSSEv1 {} {kind} {} {payload}", kind.len(), payload.len());
        let signature = SigningKey::from_bytes(&test_seed("ci")).sign(message.as_bytes());
        envelope["payload"] = STANDARD.encode(payload).into();
        envelope["signatures"][0]["sig"] = STANDARD.encode(signature.to_bytes()).into();
        assert_codes(with_file(&vector_files(folder), name, envelope.to_string()), &[code]);
    }
}

#[test]
fn what_neither_the_seal_nor_the_predicate_holds_is_not_covered() {
    let item = |folder| {
        as_json(&verify_files(vector_files(folder), &Options::default()))["items"][0].clone()
    };
    let (signed, time) = (item("bundles/signed"), "2026-03-02T09:15:00");
    let members = "contentHashes[].bytes criticalPaths[].glob disclosure environment.provenance \
        evidence/ schemaVersion title";
    for member in members.split(' ') {
        assert!(list(&signed["not_covered"]).contains(&json!(member)), "{member}");
    }
    assert!(signed["notes"].to_string().contains("Nothing ties evidence"));
    assert!(signed["receipt"].to_string().contains(time));
    assert!(!item("bundles/predicate-without-time")["receipt"].to_string().contains(time));
}

#[test]
fn only_a_completion_receipt_has_members_outside_its_seal() {
    let text =
        vector_text("evidence/signed/claims.json").replacen('{', r#"{"completionMeta":1,"#, 1);
    assert_codes(vec![File::new("claims.json", text)], &["seal-mismatch"]);
}

#[test]
fn a_colon_cannot_move_from_a_path_to_its_hash() {
    let files = signed(json!({"contentHashes": [{"path": "a:b", "sha256": null}]}), &[], "ci");
    let sealed = files.iter().find(|file| file.name() == "receipt.json").unwrap();
    let mut receipt: Value = serde_json::from_slice(sealed.bytes()).unwrap();
    receipt["contentHashes"] = json!([{"path": "a", "sha256": "b:null"}]);
    assert_codes(vec![File::new("receipt.json", receipt.to_string())], &["wrong-shape"]);
}

#[test]
fn evidence_of_another_kind_is_not_replayed() {
    for (kind, expected) in [("verification-receipt", &[][..]), ("note", &["wrong-shape"])] {
        let mut evidence = json!({
            "input": {"sha256": "i"}, "kind": kind, "receiptId": sha256("1itpass"),
            "schemaVersion": "1", "tool": {"version": "t"}, "verdict": "pass",
        });
        evidence["contentHash"] = sha256(evidence.to_string()).into();
        let files = vector_files("bundles/unsigned");
        assert_codes(with_file(&files, "evidence/e.json", evidence.to_string()), expected);
    }
}

#[test]
fn a_sidecars_index_is_a_whole_number() {
    let mut sidecar = vector_json("bundles/matched/anchor.rekor.json");
    sidecar["logIndex"] = "1004".into();
    let files = vector_files("bundles/matched");
    assert_codes(with_file(&files, "anchor.rekor.json", sidecar.to_string()), &["wrong-shape"]);
}
