//! How a delivery is named, split, wrapped, packed and handed over never changes its verdict.

mod damage;
mod packing;

use agent_receipt::File;
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;
use damage::damage;
use packing::{Packing, Route, packing};

const DIALECTS: [&str; 4] = ["lesson", "acta", "acta-flat", "agt"];
const CHAIN_LENGTH: usize = 6;
const KEYS: [&str; 3] = ["keys/ci.jwks.json", "keys/requester.pem", "keys/worker.pem"];

/// Honest items of every family and dialect, from the vectors.
struct Delivery {
    /// The files of a bundle, of a signed evidence receipt and of a trade.
    folders: [Vec<File>; 3],
    /// The lines of each dialect's log.
    logs: [Vec<Vec<u8>>; DIALECTS.len()],
}

impl Delivery {
    fn honest() -> Self {
        let trade = File::new("trade.json", vector_text("trades/accepted.json"));
        Self {
            folders: [
                vector_files("bundles/fully-covered"),
                vector_files("evidence/signed"),
                vec![trade],
            ],
            logs: DIALECTS.map(|dialect| {
                vector_text(&format!("chains/{dialect}.jsonl")).lines().map(Vec::from).collect()
            }),
        }
    }
}

/// The head of each log, as its issuer computed it, in sorted order.
fn heads() -> Vec<String> {
    let cases = vector_json("cases.json");
    let mut heads = DIALECTS.map(|dialect| {
        let name = format!("chains/{dialect}/head");
        let case = list(&cases).iter().find(|case| case["name"] == name).unwrap();
        let head = list(&case["demands"]).last().unwrap()["value"].as_str().unwrap();
        format!("sha256:{}", head.trim_start_matches("sha256:"))
    });
    heads.sort();
    heads.into()
}

/// The JSON report on the repackaged delivery, with every key pinned.
fn verify(delivery: &Delivery, packing: &Packing, heads: &[String]) -> Value {
    let files = packing.pack(delivery);
    let keys = KEYS.map(|key| format!("--key @{key}")).join(" ");
    let heads: String = heads.iter().map(|head| format!(" --head {head}")).collect();
    let line = |path: &str| format!("verify {path} --json {keys}{heads}");
    let scratch = Scratch::new();
    let run = match packing.route {
        Route::Memory => {
            assert!(heads.is_empty());
            let mut options = pinning(KEYS[0]);
            KEYS[1..].iter().for_each(|key| options.keys.extend(pinning(key).keys));
            return as_json(&verify_files(files, &options));
        }
        Route::StandardInput => scratch.pipe(files[0].bytes(), &line("-")),
        Route::Disk => {
            for file in &files {
                scratch.write(&format!("delivery/{}", file.name()), file.bytes());
            }
            match files.as_slice() {
                [archive] => scratch.run(&line(&format!("delivery/{}", archive.name()))),
                _ => scratch.run(&line("delivery")),
            }
        }
    };
    let report = run.json();
    assert_eq!(run.exit == 0, report["outcome"] == "pass", "{run:#?}");
    report
}

/// What a report must say however the logs were split into items.
fn summary(report: &Value) -> Value {
    let (items, calls) = (list(&report["items"]), &report["tool_calls"]);
    let count = |family: &str| items.iter().filter(|item| item["family"] == family).count();
    let mut heads: Vec<_> = list(&calls["heads"]).iter().map(Value::as_str).collect();
    heads.sort();
    json!({
        "outcome": report["outcome"],
        "codes": codes(report),
        "all_pinned": items.iter().all(|item| item["signer"] == "pinned"),
        "items": {"work": count("work"), "evidence": count("evidence"), "trade": count("trade")},
        "receipts": calls["receipts"],
        "chains": calls["chains"],
        "heads": heads,
        "end_proven": calls["end_proven"],
    })
}

/// Each case runs the binary, so shrinking is kept short.
fn config(cases: u32) -> ProptestConfig {
    ProptestConfig { max_shrink_iters: 100, ..seeded(cases) }
}

#[test]
fn an_honest_delivery_passes_with_the_same_counts() {
    let (delivery, heads) = (Delivery::honest(), heads());
    proptest!(config(48), |(packing in packing())| {
        let with_heads = packing.route != Route::Memory;
        let report = verify(&delivery, &packing, if with_heads { &heads } else { &[] });
        let expected = json!({
            "outcome": "pass",
            "codes": [],
            "all_pinned": true,
            "items": {"work": 1, "evidence": 1, "trade": 1},
            "receipts": DIALECTS.len() * CHAIN_LENGTH,
            "chains": DIALECTS.len(),
            "heads": heads,
            "end_proven": with_heads,
        });
        prop_assert_eq!(summary(&report), expected);
    });
}

#[test]
fn a_damaged_delivery_never_passes() {
    let heads = heads();
    proptest!(config(128), |(damage in damage(), mut packing in packing())| {
        let mut delivery = Delivery::honest();
        damage.apply(&mut delivery);
        // Heads are given only where they are needed: they would also fail a log that went unread.
        let heads: &[String] = if damage.needs_heads() { &heads } else { &[] };
        if damage.needs_heads() && packing.route == Route::Memory {
            packing.route = Route::Disk;
        }
        let report = verify(&delivery, &packing, heads);
        prop_assert!(report["outcome"] == "fail" || report["outcome"] == "error", "{report}");
    });
}
