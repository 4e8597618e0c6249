//! The chain engine on logs that are damaged and cut up at random. What was done to a log is the
//! oracle for what must be reported.

use std::sync::LazyLock;

use agent_receipt::issue::Signable;
use agent_receipt::{Digest, File, Input, Options};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const LENGTH: usize = 12;
static CHAIN: LazyLock<Vec<String>> = LazyLock::new(|| signed(None, LENGTH, "ci", "read"));

/// `count` receipts that go on from `last`, each in canonical form.
fn signed(last: Option<&String>, count: usize, key: &str, tool: &str) -> Vec<String> {
    let payloads = format!("{{\"type\":\"call\",\"tool_name\":\"{tool}\"}}\n").repeat(count);
    sign(last, payloads, key)
}

/// A receipt for each payload, going on from `last`.
pub fn log_of(last: Option<&String>, payloads: &[Value], key: &str) -> Vec<String> {
    sign(last, payloads.iter().map(|payload| format!("{payload}\n")).collect(), key)
}

fn sign(last: Option<&String>, payloads: String, key: &str) -> Vec<String> {
    let Ok(Signable::ToolCalls(payloads)) =
        Signable::open(&Input::Files(vec![File::new("p", payloads)]))
    else {
        panic!()
    };
    let mut log = Vec::new();
    payloads
        .sign(last.map(|last| File::new("log", last.as_str())).as_ref(), &test_key(key), &mut log)
        .unwrap();
    String::from_utf8(log).unwrap().lines().map(str::to_owned).collect()
}

pub fn judge(files: &[&[String]], options: &Options) -> Value {
    let file = |(index, lines): (usize, &&[String])| {
        File::new(format!("{index:02}.jsonl"), lines.join("\n"))
    };
    as_json(&verify_files(files.iter().enumerate().map(file).collect(), options))
}

fn faults(report: &Value) -> Vec<(&str, u64)> {
    let lines =
        findings(report).into_iter().map(|(_, finding)| finding["line"].as_u64().unwrap_or(0));
    codes(report).into_iter().zip(lines).collect()
}

fn hash_of(line: &String) -> Digest {
    Digest::from_typed(&sha256(line)).unwrap()
}

fn ends(head: Option<&String>, count: Option<usize>) -> Options {
    let mut options = pinning("keys/ci.pem");
    (options.head, options.count) =
        (Vec::from_iter(head.map(hash_of)), count.map(|count| count as u64));
    options
}

fn statuses<'a>(report: &'a Value, id: &str) -> Vec<&'a str> {
    let checks = list(&report["items"]).iter().flat_map(|item| list(&item["checks"]));
    checks
        .filter(|check| check["id"] == id)
        .map(|check| check["status"].as_str().unwrap())
        .collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn one_fault_is_one_finding_at_its_line(kind in 0..9, at in 1..LENGTH - 1, other in 0..LENGTH, pinned in any::<bool>()) {
        let mut lines = CHAIN.clone();
        let expected = match kind {
            0 => { lines[at] = lines[at].replace("read", "write"); ("edited", at) }
            1 => { lines.remove(at); ("missing", at) }
            2 => { prop_assume!(at != other); lines.swap(at, other); ("reordered", at.min(other)) }
            3 => { prop_assume!(at != other); let moved = lines.remove(at); lines.insert(other, moved); ("reordered", at.min(other)) }
            4 => { lines.insert(at + 1, signed(Some(&CHAIN[at - 1]), 1, "ci", "other").remove(0)); ("forked", at + 1) }
            5 => { lines.splice(at..=at, signed(Some(&CHAIN[at - 1]), 1, "other", "read")); ("other-signer", at) }
            6 => { lines.splice(at.., signed(Some(&CHAIN[at - 1]), 3, "other", "read")); ("other-signer", at) }
            7 => { lines.splice(at..=at, signed(Some(&CHAIN[at - 1]), 1, "ci", "other")); ("edited", at) }
            _ => { lines.insert(at + 1, CHAIN[other.min(at)].clone()); ("repeated", at + 1) }
        };
        let report = judge(&[&lines], &if pinned { pinning("keys/ci.pem") } else { Options::default() });
        prop_assert_eq!(faults(&report), [(expected.0, expected.1 as u64 + 1)]);
    }

    #[test]
    fn files_pass_exactly_when_they_leave_no_gap(ranges in prop::collection::vec((0..LENGTH, 1..8_usize), 1..6)) {
        let ranges: Vec<_> = ranges.into_iter().map(|(start, length)| start.saturating_sub(3)..LENGTH.min(start.saturating_sub(3) + length)).collect();
        let given: Vec<usize> = (0..LENGTH).filter(|index| ranges.iter().any(|range| range.contains(index))).collect();
        let files: Vec<_> = ranges.iter().map(|range| &CHAIN[range.clone()]).collect();
        let whole = given.last() == Some(&(given.len() - 1));
        let report = judge(&files, &ends(Some(&CHAIN[given[given.len() - 1]]), Some(given.len())));
        prop_assert_eq!(report["outcome"] == "pass", whole, "{:#}", report);
        prop_assert!(codes(&report).iter().all(|code| ["missing", "head-mismatch"].contains(code)), "{:#}", report);
        prop_assert_eq!(&report["tool_calls"]["receipts"], given.len());
        if whole {
            prop_assert_eq!(&report["tool_calls"]["chains"], 1);
            let by_head = judge(&files, &ends(Some(&CHAIN[given[given.len() - 1]]), None));
            prop_assert_eq!(statuses(&by_head, "chain-end"), vec!["pass"; files.len()]);
        }
    }

    #[test]
    fn no_other_order_of_a_file_passes(lines in Just(CHAIN[..6].to_vec()).prop_shuffle()) {
        let report = judge(&[&lines], &Options::default());
        prop_assert_eq!(report["outcome"] == "pass", lines == CHAIN[..6]);
    }

    #[test]
    fn a_fork_in_another_file_fails_wherever_that_file_starts(at in 1..LENGTH - 1, start in 0..LENGTH, first in any::<bool>()) {
        let rival = [&CHAIN[start.min(at)..at], &signed(Some(&CHAIN[at - 1]), 2, "ci", "other")[..]].concat();
        let files: [&[String]; 2] = if first { [&rival, &CHAIN] } else { [&CHAIN, &rival] };
        let report = judge(&files, &Options::default());
        prop_assert_eq!(codes(&report), ["forked"]);
    }
}

#[test]
fn two_faults_are_two_findings() {
    let mut lines = CHAIN.clone();
    lines.swap(1, 2);
    lines.swap(4, 5);
    lines[8] = lines[8].replace("read", "write");
    lines[9] = lines[9].replace("read", "write");
    assert_eq!(
        faults(&judge(&[&lines], &Options::default())),
        [("edited", 9), ("edited", 10), ("reordered", 2), ("reordered", 5)]
    );
}

#[test]
fn a_stretch_in_the_wrong_file_is_missing_from_its_own() {
    let around = [&CHAIN[..3], &CHAIN[6..]].concat();
    assert_eq!(faults(&judge(&[&around, &CHAIN[3..6]], &Options::default())), [("missing", 4)]);
    let mut options = Options::default();
    options.after = vec![hash_of(&CHAIN[5])];
    let other_chain_first = [&signed(None, 2, "ci", "other")[..], &CHAIN[6..]].concat();
    assert_eq!(faults(&judge(&[&other_chain_first], &options)), [("restarted", 3)]);
}

#[test]
fn the_file_after_a_damaged_one_does_not_pass() {
    let mut first = CHAIN[..4].to_vec();
    first[3] = first[3].replace("read", "write");
    let report = judge(&[&first, &CHAIN[4..8], &CHAIN[8..]], &Options::default());
    assert_eq!(
        (faults(&report), &report["totals"]),
        (vec![("edited", 4), ("missing", 1)], &json!({"pass": 1, "fail": 2, "error": 0}))
    );

    let forged = signed(Some(&CHAIN[0]), 1, "other", "read");
    assert_eq!(
        faults(&judge(&[&CHAIN[..1], &forged, &CHAIN[2..]], &Options::default())),
        [("other-signer", 1), ("missing", 1)]
    );
}

#[test]
fn a_copy_of_a_broken_file_is_broken_too() {
    let report = judge(&[&CHAIN[2..], &CHAIN[2..]], &Options::default());
    assert_eq!(report["totals"]["fail"], 2);
}

#[test]
fn every_chain_needs_its_head() {
    let other = signed(None, 2, "ci", "other");
    let report = judge(&[&CHAIN[..5], &CHAIN[5..], &other], &ends(CHAIN.last(), None));
    assert_eq!(statuses(&report, "chain-end"), ["pass", "pass", "fail"]);
    assert_eq!(
        (&report["outcome"], &report["tool_calls"]["end_proven"], &report["tool_calls"]["chains"]),
        (&json!("fail"), &json!(false), &json!(2))
    );
    // The end of a file is not the end of the chain.
    assert_eq!(
        codes(&judge(&[&CHAIN[..5], &CHAIN[5..]], &ends(Some(&CHAIN[4]), None))),
        ["head-mismatch"]
    );
    assert_eq!(statuses(&judge(&[&CHAIN], &ends(None, None)), "chain-end"), ["skip"]);
}

#[test]
fn acta_chains_in_one_log_are_counted_and_cannot_be_replayed() {
    let lines: Vec<String> =
        vector_text("chains/acta-two-chains.jsonl").lines().map(str::to_owned).collect();
    let second = lines.iter().rposition(|line| !line.contains("previousReceiptHash")).unwrap();
    let canonical = |line: &String| serde_json::from_str::<Value>(line).unwrap().to_string();
    let with_heads = |heads: &[usize]| {
        let mut options = ends(None, None);
        options.head = heads.iter().map(|head| hash_of(&canonical(&lines[*head]))).collect();
        options
    };
    let last = lines.len() - 1;
    for (heads, proven) in
        [(&[second - 1, last][..], true), (&[second - 2, last], false), (&[last], false)]
    {
        let report = judge(&[&lines], &with_heads(heads));
        assert_eq!(
            (&report["items"][0]["chains"], &report["tool_calls"]["chains"]),
            (&json!(2), &json!(2))
        );
        assert_eq!(
            (report["outcome"] == "pass", &report["items"][0]["end_proven"]),
            (proven, &json!(proven))
        );
    }
    // An unsigned member gives a receipt another hash, but does not make it another call.
    let disguised = [lines[0].replacen('{', "{\"pad\":1,", 1)];
    let padded = [&lines[..], &disguised].concat();
    assert_eq!(codes(&judge(&[&padded], &ends(None, Some(padded.len())))), ["repeated"]);
    assert_eq!(codes(&judge(&[&lines, &disguised], &ends(None, Some(padded.len())))), ["repeated"]);
    // A chain that ends in the middle of one file may go on in another.
    let without_end = [&lines[..second - 1], &lines[second..]].concat();
    let files = [&without_end[..], &lines[second - 1..second]];
    assert_eq!(codes(&judge(&files, &ends(None, Some(lines.len())))), [""; 0]);
    assert_eq!(codes(&judge(&files, &with_heads(&[second - 2, last]))), ["head-mismatch"]);
    let interleaved = [&without_end[..], &lines[second - 1..second]].concat();
    assert_eq!(codes(&judge(&[&interleaved], &ends(None, None))), [""; 0]);
}

#[test]
fn after_does_not_hide_a_fork_or_a_second_count() {
    let mut options = ends(None, Some(LENGTH));
    options.after = vec![hash_of(&CHAIN[2])];
    let rival = signed(Some(&CHAIN[2]), 2, "ci", "other");
    assert!(codes(&judge(&[&CHAIN, &rival], &options)).contains(&"forked"));
    assert_eq!(judge(&[&CHAIN, &CHAIN[3..]], &options)["outcome"], "pass");
}

#[test]
fn a_gap_in_one_of_two_exports_is_a_gap() {
    let with_gap = [&CHAIN[..2], &CHAIN[3..]].concat();
    assert_eq!(faults(&judge(&[&CHAIN, &with_gap], &Options::default())), [("missing", 3)]);
    let with_stranger = [&CHAIN[..2], &signed(None, 1, "ci", "other"), &CHAIN[2..]].concat();
    assert_eq!(faults(&judge(&[&with_stranger], &Options::default())), [("inserted", 3)]);
    let restarted = [&CHAIN[..], &signed(None, 1, "ci", "other")].concat();
    assert_eq!(
        codes(&judge(&[&restarted[LENGTH..], &restarted], &Options::default())),
        ["restarted"]
    );
}

/// Acta envelopes in canonical form, in chains of these lengths. Their signatures are made up, so
/// without a key only their links are judged.
fn acta_log(lengths: impl IntoIterator<Item = usize>) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for position in lengths.into_iter().flat_map(|length| 0..length) {
        let link = lines.last().filter(|_| position > 0).map(sha256);
        let payload = json!({"issuer_id": "k", "issued_at": "t", "previousReceiptHash": link});
        let signature =
            json!({"alg": "EdDSA", "kid": "k", "sig": sha256(lines.len().to_string()).repeat(2)});
        lines.push(json!({"payload": payload, "signature": signature}).to_string());
    }
    lines
}

fn link_faults(files: &[&[String]], heads: &[&String], count: usize) -> Vec<String> {
    let mut options = ends(None, Some(count));
    options.head = heads.iter().copied().map(hash_of).collect();
    options.keys.clear();
    codes(&judge(files, &options))
        .into_iter()
        .filter(|code| *code != "key-needed")
        .map(str::to_owned)
        .collect()
}

proptest! {
    #![proptest_config(seeded(60))]

    #[test]
    fn exports_of_an_acta_log_with_several_chains_agree(ranges in prop::collection::vec((0..9_usize, 1..9_usize), 1..4), whole_first in any::<bool>()) {
        let log = acta_log([3, 1, 2, 3]);
        let mut files = Vec::from_iter(ranges.iter().map(|(start, length)| &log[*start..9.min(start + length)]));
        files.insert(if whole_first { 0 } else { files.len() }, &log);
        let heads = [2, 3, 5, 8].map(|end| &log[end]);
        prop_assert_eq!(link_faults(&files, &heads, 9), [""; 0]);
        let (start, length) = ranges[0];
        prop_assert_eq!(link_faults(&[&log[start..], &log[..9.min(start + length)]], &heads, 9), [""; 0]);
    }
}

#[test]
fn unlinked_receipts_past_the_first_thousand_are_judged_like_the_rest() {
    let log = acta_log([1; 1100].into_iter().chain([3, 1]));
    let (start, count) = (1100, log.len());
    let heads = Vec::from_iter(log[..start].iter().chain(&log[start + 2..]));
    assert_eq!(link_faults(&[&log], &heads, count), [""; 0]);
    assert_eq!(
        link_faults(&[&log], &[&heads[..1050], &heads[1051..]].concat(), count),
        ["head-mismatch"]
    );
    assert_eq!(judge(&[&log], &Options::default())["tool_calls"]["chains"], 1102);

    assert_eq!(link_faults(&[&log, &log], &[], count), [""; 0]);
    assert_eq!(link_faults(&[&log, &log[1050..1051]], &[], count + 1), ["count-mismatch"]);
    assert_eq!(link_faults(&[&[&log[..], &log[1050..1051]].concat()], &[], count), ["repeated"]);

    let (with_first_only, rest) =
        ([&log[..=start], &log[start + 3..]].concat(), &log[start + 1..start + 3]);
    assert_eq!(link_faults(&[&with_first_only, rest], &[], count), [""; 0]);
    assert_eq!(link_faults(&[&[&with_first_only[..], rest].concat()], &[], count), [""; 0]);
    assert_eq!(link_faults(&[&with_first_only, &rest[1..]], &[], count - 1), ["missing"]);
}

proptest! {
    #![proptest_config(seeded(400))]

    /// The oracle holds every receipt in memory, and knows nothing of pieces or cuts.
    #[test]
    fn interleaved_files_pass_exactly_when_a_plain_model_says_so(
        order in Just(Vec::from_iter((0..12_usize).map(|index| index / 4))).prop_shuffle(),
        ranges in prop::collection::vec((0..12_usize, 1..12_usize), 1..5),
        damage in prop::option::of((any::<prop::sample::Index>(), 0..13_usize)),
        with_heads in any::<bool>(),
    ) {
        let chains = acta_log([4, 4, 4]);
        let mut next = [0, 4, 8];
        let log = Vec::from_iter(order.iter().map(|chain| { next[*chain] += 1; next[*chain] - 1 }));
        let mut files = Vec::from_iter(ranges.iter().map(|(start, length)| log[start.saturating_sub(4)..12.min(start + length)].to_vec()));
        if let Some((index, other)) = damage.filter(|_| files[0].len() > 1) {
            let at = index.index(files[0].len());
            if other == 12 { files[0].remove(at); } else { files[0][at] = other; }
        }
        let given = std::collections::BTreeSet::from_iter(files.concat());
        let no_gap = given.iter().all(|receipt| receipt % 4 == 0 || given.contains(&(receipt - 1)));
        let in_order = files.iter().all(|file| (0..3).all(|chain| {
            Vec::from_iter(file.iter().filter(|receipt| **receipt / 4 == chain)).windows(2).all(|pair| pair[0] + 1 == *pair[1])
        }));
        let whole = !with_heads || given.len() == 12;

        let lines = Vec::from_iter(files.iter().map(|file| Vec::from_iter(file.iter().map(|receipt| chains[*receipt].clone()))));
        let heads = Vec::from_iter([3, 7, 11].iter().filter(|_| with_heads).map(|end| &chains[*end]));
        let faults = link_faults(&Vec::from_iter(lines.iter().map(Vec::as_slice)), &heads, given.len());
        prop_assert_eq!(faults.is_empty(), no_gap && in_order && whole, "{:?} {:?}", files, faults);
    }
}

#[test]
fn a_receipt_cannot_shed_its_link_by_changing_its_wrapping() {
    let hash = "ab".repeat(32);
    let flat_body = json!({"v": 2, "issuer_id": "k", "issued_at": "t", "payload": {"previousReceiptHash": hash}});
    let lesson_body = json!({"v": 2, "issuer_id": "k", "issued_at": "t", "sequence": 1, "previous_receipt_hash": format!("sha256:{hash}")});
    let envelope = |body| json!({"payload": body, "signature": {"alg": "EdDSA", "kid": "k", "sig": hash.repeat(2)}});
    let mut flat = lesson_body.clone();
    flat["signature"] = json!(hash.repeat(2));
    for dressed in [envelope(flat_body), envelope(lesson_body), flat] {
        assert_eq!(link_faults(&[&[dressed.to_string()]], &[], 1), ["wrong-shape"], "{dressed}");
    }
}

/// An early draft links to the payload alone, so two receipts with one payload answer to one link.
#[test]
fn links_that_go_round_in_a_circle_hide_no_missing_start() {
    let key = ed25519_dalek::SigningKey::from_bytes(&test_seed("ci"));
    let payload = |tool: &str| format!(r#"{{"spec":"draft-01","tool":"{tool}"}}"#);
    let receipt = |tool, before: Option<&str>| {
        let link = json!(before.map(payload).map(sha256));
        let body = format!(r#""payload":{},"previousReceiptHash":{link},"v":2"#, payload(tool));
        let signature = ed25519_dalek::Signer::sign(&key, format!("{{{body}}}").as_bytes());
        format!(r#"{{{body},"signature":"{}"}}"#, hex::encode(signature.to_bytes()))
    };
    let log = [receipt("a", None), receipt("b", Some("a")), receipt("a", Some("b"))];
    assert_eq!(judge(&[&log], &ends(None, Some(3)))["outcome"], "pass");
    for files in [&[&log[1..]][..], &[&log[1..2], &log[2..]], &[&CHAIN, &log[1..]]] {
        let report = judge(files, &ends(None, None));
        assert_eq!(report["outcome"], "fail");
        assert!(codes(&report).iter().all(|code| *code == "missing"), "{report:#}");
    }
    let padded = judge(&[&CHAIN[..LENGTH - 2], &log[1..]], &ends(None, Some(LENGTH)));
    assert_eq!(padded["outcome"], "fail");
    assert!(!statuses(&padded, "chain-end").contains(&"pass"), "{padded:#}");
}

#[test]
fn only_the_lesson_may_sign_the_digest_of_its_bytes() {
    let mut receipt = vector_json("chains/agt-lone.json");
    let digest = hex::decode(receipt["payload_hash"].as_str().unwrap()).unwrap();
    let key = ed25519_dalek::SigningKey::from_bytes(&test_seed("ci"));
    assert_eq!(receipt["signer_public_key"], hex::encode(key.verifying_key()));
    receipt["signature"] =
        json!(hex::encode(ed25519_dalek::Signer::sign(&key, &digest).to_bytes()));
    assert_eq!(codes(&judge(&[&[receipt.to_string()]], &Options::default())), ["edited"]);
}

#[test]
fn an_agt_file_signed_again_is_no_copy() {
    let lines = |name| Vec::from_iter(vector_text(name).lines().map(str::to_owned));
    let (honest, rotated) = (lines("chains/agt.jsonl"), lines("chains/agt-rotated.jsonl"));
    let (start, end, signed_again) = (&honest[..5], &honest[5..], &rotated[5..]);
    for files in [[start, end, signed_again], [start, signed_again, end]] {
        assert!(codes(&judge(&files, &Options::default())).contains(&"other-signer"));
    }
}

#[test]
fn a_long_log_streams_through_blocks_tables_and_standard_input() {
    let scratch = Scratch::new();
    let mut lines = signed(None, 1100, "ci", "read");
    let flags = format!("--count 1100 --head SHA256:{}", sha256(&lines[1099]).to_uppercase());
    scratch
        .pipe(format!("[{}]", lines.join(",")), &format!("verify - {flags}"))
        .expect(0, "1,100 tool calls, end proven");
    lines.insert(1051, signed(Some(&lines[1049]), 1, "ci", "other").remove(0));
    lines[700] = lines[700].replace("read", "write");
    let report = scratch.pipe(lines.join("\n"), "verify - --json").json();
    assert_eq!(faults(&report), [("edited", 701), ("forked", 1052)]);
    assert_eq!(report["items"][0]["calls"], json!({"read": 1099, "other": 1}));
}

#[test]
fn long_lists_of_faults_are_capped_and_counted() {
    let log = format!("{}\n{}", CHAIN[0], "not json\n".repeat(1500));
    let scratch = Scratch::new();
    scratch.pipe(&log, "verify -").expect(1, "and 1,490 more, 1,500 in all");
    let check = &scratch.pipe(&log, "verify - --json").json()["items"][0]["checks"][0];
    assert_eq!((list(&check["findings"]).len(), &check["finding_count"]), (1000, &json!(1500)));
}

#[test]
fn a_first_line_that_is_no_receipt_does_not_hide_the_log() {
    let lines = [&["{}".to_owned(), "oops".to_owned()], &CHAIN[..]].concat();
    assert_eq!(
        faults(&judge(&[&lines], &Options::default())),
        [("wrong-shape", 1), ("not-json", 2)]
    );
}

#[test]
fn a_cut_array_fails_once() {
    let array = format!("[{}]", CHAIN.join(","));
    for cut in [1, 20] {
        assert_eq!(
            codes(
                &Scratch::new()
                    .pipe(&array[..array.len() - cut], "verify - --json")
                    .expect(1, "")
                    .json()
            ),
            ["not-json"]
        );
    }
}

#[test]
fn a_receipt_stripped_of_its_signature_fails_rather_than_hides() {
    for name in ["lesson", "acta", "acta-flat", "agt"] {
        let mut receipt = vector_json(&format!("chains/{name}-lone.json"));
        receipt
            .as_object_mut()
            .unwrap()
            .retain(|member, _| !matches!(member.as_str(), "signature" | "signer_public_key"));
        assert_eq!(
            codes(&judge(&[&[receipt.to_string()]], &Options::default())),
            ["signature-missing"],
            "{name}"
        );
    }
}

#[test]
fn a_bare_key_tells_an_edit_from_another_signer_where_it_can() {
    let scratch = Scratch::new();
    assert_eq!(
        faults(&scratch.run("verify @chains/acta.jsonl --key @keys/other.pem --json").json()),
        [("other-signer", 1)]
    );
    assert_eq!(
        codes(&scratch.run("verify @chains/acta-rotated.jsonl --key @keys/ci.pem --json").json()),
        ["other-signer"]
    );
    assert_eq!(
        codes(&scratch.run("verify @chains/acta-edited.jsonl --key @keys/ci.pem --json").json()),
        ["edited"]
    );
}

#[test]
fn a_second_gap_is_measured_from_its_own_start() {
    let messages = |files: &[&[String]]| {
        let report = judge(files, &Options::default());
        let message = |(_, finding): (_, &Value)| finding["message"].as_str().unwrap().to_owned();
        Vec::from_iter(findings(&report).into_iter().map(message))
    };
    let log = [0, 1, 3, 7, 8].map(|sequence| CHAIN[sequence].clone());
    let first = "missing: 1 receipt before this one";
    assert_eq!(messages(&[&log]), [first, "missing: 3 receipts before this one"]);
    // The stretch between the gaps goes on in another file, so this one cannot tell the size.
    let second = "missing: the receipt before this one is not among those that verified";
    assert_eq!(messages(&[&log, &CHAIN[4..5]]), [first, second]);
}

#[test]
fn a_head_proves_no_end_beside_a_wrong_count() {
    let report = judge(&[&CHAIN], &ends(CHAIN.last(), Some(LENGTH + 1)));
    assert_eq!(codes(&report), ["count-mismatch"]);
    assert_eq!(report["items"][0]["end_proven"], false);
}

#[test]
fn a_torn_tail_does_not_soften_a_failure() {
    let lines = [CHAIN[0].clone(), "{}".to_owned(), CHAIN[1][..40].to_owned()];
    let report = judge(&[&lines], &Options::default());
    assert_eq!(faults(&report), [("wrong-shape", 2), ("torn-tail", 3)]);
    assert_eq!(report["outcome"], "fail");
}

#[test]
fn a_receipt_past_the_first_thousand_cannot_lose_the_one_before_it() {
    let mut log = acta_log([1; 1010].into_iter().chain([2, 1]));
    log.remove(1010);
    assert_eq!(link_faults(&[&log], &[], log.len()), ["missing"]);
}

#[test]
fn the_links_of_a_log_with_a_refused_receipt_do_not_pass() {
    let mut lines = CHAIN.clone();
    lines[LENGTH - 1] = lines[LENGTH - 1].replace("read", "write");
    let report = judge(&[&lines], &ends(Some(&CHAIN[LENGTH - 2]), None));
    assert_eq!(
        (statuses(&report, "chain-link"), statuses(&report, "chain-end")),
        (vec!["skip"], vec!["skip"])
    );
}
