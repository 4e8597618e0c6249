//! Tool-call receipts whose signatures hold, and which break one other rule of their dialect.

use agent_receipt::Options;
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::{Signer as _, SigningKey};
use serde_json::{Value, json};
use sha2::{Digest as _, Sha256};

use crate::chains::{judge, log_of};
use crate::key_rules::{jwk, pinning_set};
use crate::support::*;

fn signature(message: impl AsRef<[u8]>) -> [u8; 64] {
    SigningKey::from_bytes(&test_seed("ci")).sign(message.as_ref()).to_bytes()
}

/// `serde_json` writes these plain values in canonical form.
fn without(receipt: &Value, member: &str) -> String {
    let mut rest = receipt.clone();
    rest.as_object_mut().unwrap().remove(member);
    rest.to_string()
}

fn sign_flat(receipt: &mut Value) {
    receipt["signature"] = hex::encode(signature(without(receipt, "signature"))).into();
}

fn sign_digest(receipt: &mut Value) {
    let digest = Sha256::digest(without(receipt, "signature"));
    receipt["signature"]["sig"] = URL_SAFE_NO_PAD.encode(signature(digest)).into();
}

fn sign_obsigna(receipt: &mut Value) {
    let encoded = URL_SAFE_NO_PAD.encode(signature(without(receipt, "proof")));
    receipt["proof"]["proofValue"] = format!("u{encoded}").into();
}

fn line_of(path: &str, index: usize) -> Value {
    serde_json::from_str(vector_text(path).lines().nth(index).unwrap()).unwrap()
}

fn flat(members: Value) -> String {
    let mut receipt = members;
    receipt["v"] = 2.into();
    sign_flat(&mut receipt);
    receipt.to_string()
}

/// The receipt passes as it is. Each fault is a JSON pointer, its new value, and the code.
#[track_caller]
fn assert_faults(honest: &Value, sign: fn(&mut Value), faults: &[(&str, Value, &str)]) {
    let report = |mut receipt| {
        sign(&mut receipt);
        judge(&[&[receipt.to_string()]], &pinning("keys/ci.pem"))
    };
    let control = report(honest.clone());
    assert_eq!(control["outcome"], "pass", "{control}");
    for (pointer, value, code) in faults {
        let (mut receipt, (parent, name)) = (honest.clone(), pointer.rsplit_once('/').unwrap());
        receipt.pointer_mut(parent).unwrap()[name] = value.clone();
        assert_eq!(codes(&report(receipt)), [*code], "{pointer}");
    }
}

#[test]
fn flat_acta() {
    assert_faults(
        &vector_json("chains/acta-flat-lone.json"),
        sign_flat,
        &[
            ("/issuer_id", json!("someone else"), "issuer-mismatch"),
            ("/payload/signature", json!(""), "wrong-shape"),
        ],
    );
}

#[test]
fn an_acta_commitment() {
    let key = hex::encode(SigningKey::from_bytes(&test_seed("ci")).verifying_key());
    let honest = json!({
        "type": "scopeblind.receipt.committed.v1", "committed_fields_root": sha256(""), "sequence": 1,
        "signature": {"alg": "EdDSA", "public_key": key},
    });
    let lesson_link = json!(format!("sha256:{}", sha256("")));
    assert_faults(
        &honest,
        sign_digest,
        &[
            ("/signature/alg", json!("none"), "wrong-shape"),
            ("/previous_receipt_hash", lesson_link, "wrong-shape"),
        ],
    );
}

#[test]
fn the_lesson_and_its_approvals() {
    let lone = vector_json("chains/lesson-lone.json");
    assert_faults(&lone, sign_digest, &[("/type", json!(1), "wrong-shape")]);
    let sign = |receipt: &mut Value| {
        let encoded = URL_SAFE_NO_PAD.encode(signature(without(receipt, "signature")));
        receipt["signature"]["sig"] = encoded.into();
    };
    let approval = line_of("approvals/approved.jsonl", 0);
    assert_faults(&approval, sign, &[("/signature/alg", json!("none"), "wrong-shape")]);
}

#[test]
fn obsigna() {
    let mut honest = line_of("obsigna/rotated.jsonl", 1);
    honest["credentialSubject"]["chain"]["terminal"] = true.into();
    assert_faults(
        &honest,
        sign_obsigna,
        &[
            ("/type", json!(["VerifiableCredential"]), "wrong-shape"),
            ("/credentialSubject/chain/status", json!("paused"), "wrong-shape"),
            ("/credentialSubject/keyRotation/event_type", json!("key_added"), "bad-rotation"),
            ("/credentialSubject/keyRotation/signed_with", json!("new"), "bad-rotation"),
            ("/credentialSubject/keyRotation/old_algorithm", json!("rsa"), "bad-rotation"),
            ("/credentialSubject/keyRotation/new_algorithm", json!("rsa"), "bad-rotation"),
        ],
    );
}

#[test]
fn an_envelope_that_departs_from_the_draft_cannot_be_judged() {
    let honest = vector_json("chains/acta-lone.json");
    let mut in_base64url = honest.clone();
    let signed = signature(honest["payload"].to_string());
    in_base64url["signature"]["sig"] = URL_SAFE_NO_PAD.encode(signed).into();
    let mut issuer_outside = honest;
    for name in ["issuer_id", "issued_at", "previousReceiptHash"] {
        issuer_outside[name] =
            issuer_outside["payload"].as_object_mut().unwrap().remove(name).unwrap();
    }
    let signed = signature(issuer_outside["payload"].to_string());
    issuer_outside["signature"]["sig"] = hex::encode(signed).into();
    for receipt in [in_base64url, issuer_outside] {
        let report = judge(&[&[receipt.to_string()]], &pinning("keys/ci.pem"));
        assert_eq!(codes(&report), ["nonconforming"], "{receipt}");
    }
}

#[test]
fn a_chain_keeps_its_dialect_from_file_to_file() {
    let lesson = log_of(None, &[json!({"type": "call"})], "ci");
    let acta = [flat(json!({ "previousReceiptHash": sha256(&lesson[0]) }))];
    assert_eq!(codes(&judge(&[&lesson, &acta], &pinning("keys/ci.pem"))), ["dialect-change"]);
}

#[test]
fn a_key_with_a_kid_signs_for_no_other_among_few_keys_or_many() {
    let log = ["ours", "theirs"].map(|kid| flat(json!({ "kid": kid })));
    for strangers in [1, 12] {
        let with_key = |members| {
            let others = (0..strangers).map(|label| jwk(&label.to_string(), json!({})));
            judge(&[&log], &pinning_set(&Vec::from_iter(others.chain([jwk("ci", members)]))))
        };
        assert_eq!(with_key(json!({}))["outcome"], "pass");
        let report = with_key(json!({"kid": "ours"}));
        assert_eq!(
            (&report["outcome"], &findings(&report)[0].1["line"]),
            (&json!("fail"), &json!(2))
        );
    }
}

#[test]
fn only_an_audit_bundle_lists_its_own_keys() {
    for (format, outcome) in [("scopeblind:audit-bundle", "pass"), ("another", "error")] {
        let export = json!({
            "format": format,
            "receipts": [vector_json("chains/acta-lone.json")],
            "verification": {"signing_keys": [vector_json("keys/ci.jwk.json")]},
        });
        assert_eq!(judge(&[&[export.to_string()]], &Options::default())["outcome"], outcome);
    }
}
