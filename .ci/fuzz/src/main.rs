//! Feeds the reader that `READER` names. Each goes through the public library, and none may panic.
#![no_main]

mod documents;
mod git;
mod inputs;
mod support;

use std::sync::LazyLock;

static READER: LazyLock<fn(&[u8])> = LazyLock::new(|| match &*std::env::var("READER").unwrap() {
    "json" => documents::json,
    "keys" => documents::keys,
    "envelope" => documents::envelope,
    "rekor_entry" => documents::rekor_entry,
    "checkpoint" => documents::checkpoint,
    "trade" => documents::trade,
    "explain" => documents::explain_against,
    "containers" => inputs::containers,
    "chain" | "obsigna" | "approvals" | "export" | "ledger" => inputs::logs,
    "policy" => inputs::policy,
    "commits" => inputs::commit_list,
    "git" => git::repository,
    other => panic!("there is no reader {other}"),
});

libfuzzer_sys::fuzz_target!(|data: &[u8]| READER(data));
