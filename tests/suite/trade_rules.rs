//! Trades whose hashes and signatures hold, and which break one other rule.

use agent_receipt::Options;
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use ed25519_dalek::{Signer as _, SigningKey};
use serde_json::json;

use crate::chains::judge;
use crate::support::*;

#[test]
fn the_server_cannot_name_another_output() {
    let mut trade = vector_json("trades/accepted.json");
    trade["receipt"]["output"] = "other work".into();
    trade["receipt_hash"] = sha256(trade["receipt"].to_string()).into();
    assert_eq!(codes(&judge(&[&[trade.to_string()]], &Options::default())), ["claim-mismatch"]);
}

#[test]
fn a_submission_names_its_job_its_contract_and_its_output() {
    for left_out in [None, Some("job_id"), Some("contract_hash"), Some("output")] {
        let mut proof = vector_json("trades/lone-proof.json");
        proof["envelope"]["action"] = "submit".into();
        let payload = proof["envelope"]["payload"].as_object_mut().unwrap();
        payload.insert("output".into(), json!("the work"));
        payload.retain(|name, _| Some(name.as_str()) != left_out);
        let key = SigningKey::from_bytes(&test_seed("worker"));
        let signature = key.sign(proof["envelope"].to_string().as_bytes());
        proof["signature"] = URL_SAFE_NO_PAD.encode(signature.to_bytes()).into();
        let report = judge(&[&[proof.to_string()]], &Options::default());
        assert_eq!(codes(&report), Vec::from_iter(left_out.map(|_| "wrong-shape")), "{left_out:?}");
    }
}
