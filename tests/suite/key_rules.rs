//! Revoked keys, the log's time, roles, and finding one key among many.

use agent_receipt::{File, Options};
use base64::Engine as _;
use base64::engine::general_purpose::URL_SAFE_NO_PAD;
use serde_json::{Value, json};

use crate::chains::{judge, log_of};
use crate::facts::signed;
use crate::support::*;

/// A folder with the example key as `k.jwk`, with one more member.
fn with_jwk(name: &str, time: &str) -> Scratch {
    let (scratch, mut jwk) = (Scratch::new(), vector_json("keys/ci.jwk.json"));
    jwk[name] = time.into();
    scratch.write("k.jwk", jwk.to_string());
    scratch
}

#[test]
fn a_revoked_key_is_called_revoked_and_opens_no_gate() {
    // The example was signed at 09:15:00, and logged at 09:15:42.
    let logged = "verify @bundles/logged --key k.jwk --trusted-root @keys/trusted-root.json";
    with_jwk("revoked_at", "2026-03-02T09:15:42Z").run(logged).expect(0, "since revoked");
    let scratch = with_jwk("revoked_at", "2026-03-02T09:15:41Z");
    let report = scratch.run(&format!("{logged} --key @keys/ci.pem --json")).json();
    assert_eq!(codes(&report), ["key-revoked"]);
    assert_eq!(report["items"][0]["signer"], "unsigned");

    scratch.run("verify @bundles/signed --key k.jwk").expect(0, "since revoked");
    scratch
        .run(&format!("gate @bundles/signed --key k.jwk --commit {COMMIT}"))
        .expect(1, "[key-revoked]");
}

#[test]
fn a_key_may_be_valid_until_the_end_of_9999() {
    let line = "verify @bundles/signed --key k.jwk";
    with_jwk("valid_until", "9999-12-31T23:59:59Z").run(line).expect(0, "pinned");
    with_jwk("valid_from", "9999-12-31T23:59:59Z").run(line).expect(1, "[key-window]");
    with_jwk("valid_until", "9999-12-31T23:59:59").run(line).expect(2, "RFC 3339");
}

#[test]
fn a_wrong_hint_does_not_hide_the_key() {
    let mut options = Options::default();
    let pems = String::from_iter((0..20).map(|n| test_key(&n.to_string()).public_pem()));
    options.keys.push(File::new("keys.pem", pems));
    let files = signed(json!({}), &[], "7");
    let envelope = files.iter().find(|file| file.name() == "anchor.dsse.json").unwrap();
    let mut envelope: serde_json::Value = serde_json::from_slice(envelope.bytes()).unwrap();
    envelope["signatures"][0]["keyid"] =
        format!("sha256:{}", sha256(test_key("8").public_pem())).into();
    let files = with_file(&files, "anchor.dsse.json", envelope.to_string());
    for carried in [test_key("9").public_pem(), test_key("other").public_pem(), "junk".into()] {
        let report = verify_files(with_file(&files, "public.pem", carried), &options);
        assert_eq!(
            report.items()[0].keys(),
            [format!("sha256:{}", sha256(test_key("7").public_pem()))]
        );
    }
}

#[test]
fn a_party_of_a_trade_signs_nothing_else() {
    let scratch = Scratch::new();
    for file in signed(json!({}), &[], "worker") {
        scratch.write(&format!("b/{}", file.name()), file.bytes());
    }
    let keys = "--key @keys/ci.pem --key @keys/worker.pem --key @keys/requester.pem";
    scratch.run(&format!("verify b {keys}")).expect(0, "pinned");
    scratch
        .run(&format!("verify @bundles/signed @trades/accepted.json {keys}"))
        .expect(0, "pinned");
    let both = format!("verify b @trades/accepted.json {keys}");
    scratch.run(&both).expect(1, "weakest signer of those that passed: pinned");
    let report = scratch.run(&format!("{both} --json")).json();
    assert_eq!((findings(&report)[0].0, codes(&report)), ("key-role", vec!["wrong-role"]));
    assert_eq!(report["items"][0]["signer"], "unsigned");
}

/// The public key of this label, with these further members.
pub fn jwk(label: &str, mut members: Value) -> Value {
    let key = ed25519_dalek::SigningKey::from_bytes(&test_seed(label)).verifying_key();
    (members["kty"], members["crv"]) = ("OKP".into(), "Ed25519".into());
    members["x"] = URL_SAFE_NO_PAD.encode(key).into();
    members
}

pub fn pinning_set(keys: &[Value]) -> Options {
    let mut options = Options::default();
    options.keys.push(File::new("keys.json", json!({ "keys": keys }).to_string()));
    options
}

fn at(minute: u8) -> String {
    format!("2026-03-02T09:{minute:02}:00Z")
}

fn revoked(label: &str, minute: u8) -> Value {
    jwk(label, json!({ "revoked_at": at(minute) }))
}

/// One chain, with a receipt for each key and minute.
fn dated_log(calls: &[(&str, u8)]) -> Vec<String> {
    let mut log = Vec::new();
    for (key, minute) in calls {
        log.extend(log_of(log.last(), &[json!({"type": "call", "timestamp": at(*minute)})], key));
    }
    log
}

#[test]
fn the_earliest_revocation_holds() {
    let log = dated_log(&[("a", 10), ("b", 11)]);
    for copies in [[5, 30], [30, 5]] {
        let keys = [revoked("a", copies[0]), revoked("a", copies[1]), jwk("b", json!({}))];
        assert_eq!(codes(&judge(&[&log[..1]], &pinning_set(&keys))), ["key-revoked"]);
    }
    let report = judge(&[&log], &pinning_set(&[revoked("a", 30), revoked("b", 20)]));
    assert_eq!(report["items"][0]["revoked_at"], at(20));
}

#[test]
fn a_revoked_key_cannot_backdate_wherever_its_chain_is_cut_into_files() {
    for order in [["late", "early"], ["early", "late"]] {
        let log = dated_log(&[("ci", 1), ("ci", 20), ("ci", 2), (order[0], 3), (order[1], 4)]);
        for (revoked_at, expected) in [(20, &["key-revoked"][..]), (21, &[])] {
            let keys = [jwk("ci", json!({})), revoked("late", 30), revoked("early", revoked_at)];
            for receipts_a_file in 1..=log.len() {
                let files = Vec::from_iter(log.chunks(receipts_a_file));
                let report = judge(&files, &pinning_set(&keys));
                assert_eq!(codes(&report), expected, "{order:?}, {receipts_a_file} a file");
            }
        }
    }
}

#[test]
fn time_that_runs_backwards_is_noted_within_a_file_and_between_two() {
    for (minute, is_noted) in [(9, true), (10, false)] {
        let log = dated_log(&[("ci", 10), ("ci", minute)]);
        for files in [&[&log[..]][..], &[&log[..1], &log[1..]]] {
            let report = judge(files, &Options::default());
            assert_eq!(report["outcome"], "pass");
            assert_eq!(report.to_string().contains("Time runs backwards"), is_noted, "{report}");
        }
    }
}

#[test]
fn neither_a_rotation_nor_a_partys_flag_outweighs_a_revocation() {
    let scratch = Scratch::new();
    let rotated = "verify @obsigna/rotated.jsonl --key @keys/ci.pem";
    scratch.run(rotated).expect(0, "or one that it handed its chain to");
    let trade =
        "verify @trades/accepted.json --key @keys/requester.pem --worker-key @keys/worker.pem";
    for (line, label) in [(rotated, "other"), (trade, "worker")] {
        scratch.write("k.jwk", revoked(label, 0).to_string());
        scratch.run(&format!("{line} --key k.jwk")).expect(1, "[key-revoked]");
    }
}

#[test]
fn a_log_in_which_a_party_signed_once_proves_nothing() {
    let (scratch, log) = (Scratch::new(), dated_log(&[("ci", 1), ("worker", 2)]));
    let keys = "--key @keys/ci.pem --key @keys/worker.pem --requester-key @keys/requester.pem";
    scratch.write("calls.jsonl", log.join("\n"));
    let line = format!("verify calls.jsonl @trades/accepted.json {keys} --count 2 --json");
    let report = scratch.run(&line).expect(1, "").json();
    assert_eq!(codes(&report), ["wrong-role"]);
    let (item, totals) = (&report["items"][0], &report["tool_calls"]);
    assert_eq!((&item["signer"], &item["end_proven"]), (&json!("unsigned"), &json!(false)));
    assert_eq!((&item["calls"], &totals["activity"]["calls"]), (&json!({}), &json!(0)));
}

#[test]
fn a_row_is_pinned_only_under_a_pinned_key() {
    for (flags, signer) in [("", "self-attested"), ("--key @keys/ci.pem", "pinned")] {
        let line = format!("list calls @chains/lesson-first.json --format jsonl {flags}");
        assert_eq!(Scratch::new().run(&line).json()["signer"], signer);
    }
}
