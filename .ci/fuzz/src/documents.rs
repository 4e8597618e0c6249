//! Readers of one document.

use agent_receipt::issue::PrivateKey;
use agent_receipt::{Digest, File, Format, Input, Options, Outcome, explain};
use serde_json::Value;

use crate::support::*;

/// The JSON core: as a receipt, and against `serde_json` as a value that is made canonical.
pub fn json(data: &[u8]) {
    verify_bundle_with("receipt.json", data);
    let document = [br#"{"type":"t","v":["#, data, b"]}"].concat();
    // Data that closes the array early could turn the document into another kind of receipt.
    let is_value = serde_json::from_slice::<Value>(data).is_ok();
    if let Some(written) = canonical(document.clone()).filter(|_| is_value) {
        let read = |bytes| serde_json::from_slice::<Value>(bytes).unwrap();
        assert!(same(&read(&document), &read(&written)));
        assert_eq!(canonical(written.clone()), Some(written));
    }
}

fn canonical(document: Vec<u8>) -> Option<Vec<u8>> {
    let explanation = explain(&Input::Files(vec![File::new("value", document)])).ok()?;
    explanation.bytes().ok().map(Vec::from)
}

fn same(left: &Value, right: &Value) -> bool {
    match (left, right) {
        (Value::Number(a), Value::Number(b)) => a.as_f64() == b.as_f64(),
        (Value::Array(a), Value::Array(b)) => {
            a.len() == b.len() && a.iter().zip(b).all(|(a, b)| same(a, b))
        }
        (Value::Object(a), Value::Object(b)) => {
            a.keys().eq(b.keys()) && a.values().zip(b.values()).all(|(a, b)| same(a, b))
        }
        _ => left == right,
    }
}

/// Every kind of key file.
pub fn keys(data: &[u8]) {
    let (key, log) =
        (File::new("key", data), File::new("log.json", vector!("chains/acta-lone.json")));
    let _ = PrivateKey::read(&key);
    let (mut pinning, mut rooted) = (Options::default(), Options::default());
    (pinning.keys, rooted.trusted_root) = (vec![key.clone()], Some(key));
    verify(vec![log], &pinning);
    verify(Vec::new(), &rooted);
    verify_bundle_with("public.pem", data);
}

pub fn envelope(data: &[u8]) {
    verify_bundle_with("anchor.dsse.json", data);
}

pub fn rekor_entry(data: &[u8]) {
    verify_bundle_with("anchor.rekor.entry.json", data);
    verify_bundle_with("anchor.rekor.json", data);
}

pub fn checkpoint(patch: &[u8]) {
    let mut saved: Value = serde_json::from_str(ENTRY).unwrap();
    let entry = saved.as_object_mut().unwrap().values_mut().next().unwrap();
    let checkpoint = &mut entry["verification"]["inclusionProof"]["checkpoint"];
    let honest = checkpoint.as_str().unwrap().to_owned();
    let edited = patched(honest.as_bytes(), patch);
    *checkpoint = String::from_utf8_lossy(&edited).into();

    let report = verify_bundle_with("anchor.rekor.entry.json", saved.to_string().as_bytes());
    let signed_text = &honest[..honest.find("\n\n").unwrap() + 2];
    assert!(report.outcome() != Outcome::Pass || edited.starts_with(signed_text.as_bytes()));
}

/// A trade, a batch and a chain record.
pub fn trade(data: &[u8]) {
    let honest = [
        vector!("trades/accepted.json"),
        vector!("trades/batch.json"),
        vector!("trades/chain-record.json"),
    ];
    for replaced in 0..honest.len() {
        let file = |index: usize| {
            File::new("t.json", if index == replaced { data } else { honest[index].as_bytes() })
        };
        let mut options = Options::default();
        (options.batch, options.chain_record) = (Some(file(1)), Some(file(2)));
        options.contract = agent_receipt::Address::parse(&format!("0x{}", "00".repeat(20)));
        verify(vec![file(0)], &options);
    }
}

/// The data is what is explained, and also another program's bytes for it and for an honest receipt.
pub fn explain_against(data: &[u8]) {
    for receipt in [data, RECEIPT.as_bytes()] {
        let Ok(explanation) = explain(&Input::File(File::new("r.json", receipt))) else { continue };
        explanation.write(Format::Text, &mut Vec::new()).unwrap();
        let Ok(ours) = explanation.bytes() else { continue };
        for theirs in [data.into(), patched(ours, &data[data.len().saturating_sub(6)..])] {
            let is_same = theirs == ours;
            let (outcome, _) = explanation.compare(&File::new("t", theirs), Format::Text).unwrap();
            assert!(!is_same || outcome == Outcome::Pass);
        }
        // The search for mistakes is slow, so it is made for few inputs.
        if data.len().is_multiple_of(64) {
            let (outcome, _) = explanation.compare_hash(Digest([0; 32]), Format::Text).unwrap();
            assert_eq!(outcome, Outcome::Fail);
        }
    }
}
