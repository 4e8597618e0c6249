//! Verifies receipts of AI agents' work offline, without trusting the software that wrote them.
//!
//! [`verify`] and [`gate`] read proof bundles, tool-call chains and trade receipts, and give one
//! [`Report`]. The verdict depends on nothing but the input and the [`Options`].
//!
//! ```
//! use agent_receipt::issue::{self, PrivateKey};
//! use agent_receipt::{File, Input, Options, Outcome, Signer};
//!
//! // An issuer signs a receipt. Real keys come from `agent-receipt keygen`.
//! let key = PrivateKey::from_seed(&[7; 32]);
//! let receipt = File::new("receipt.json", r#"{
//!     "ok": true, "contractId": "docs", "branch": {"current": "main"}, "magnitude": {},
//!     "headHash": "9f2c4e1a7b3d5f60819a2b3c4d5e6f708192a3b4",
//!     "touched": ["README.md"], "staged": [], "untracked": [], "outOfScope": [],
//!     "deniedHits": [], "criticalPaths": [], "checks": []
//! }"#);
//! let bundle = issue::bundle(&receipt, &[], &key)?;
//!
//! // An auditor verifies it against the issuer's key. For a folder, use `Input::Path`.
//! let mut options = Options::default();
//! options.keys.push(File::new("issuer.pem", key.public_pem()));
//! let report = agent_receipt::verify(&[Input::Files(bundle)], &options);
//!
//! assert_eq!(report.outcome(), Outcome::Pass);
//! assert_eq!(report.items()[0].signer(), Signer::Pinned);
//! # Ok::<(), agent_receipt::Finding>(())
//! ```
//!
//! A pass says that a receipt is authentic, not that the work was good: see [`Item::signer`] for
//! how far it goes, and use [`gate`] to demand passing work.
//!
//! # Features
//!
//! `cli` builds the binary, and `git` reads repositories, for [`Options::repo`] and `record`. Both
//! are on by default. Without them the library builds for `wasm32-unknown-unknown`, where every
//! input must be in memory: `examples/archive_in_memory.rs` shows how.

// The limits and rules that only a repository reaches are then never used.
#![cfg_attr(not(feature = "git"), allow(dead_code, unused_imports))]

// A module imports only from the groups above it.
mod digest;
mod encoding;
mod glob;
mod json;
mod limits;
mod object_id;
mod parallel;

mod chain;
mod dsse;
mod examination;
mod file;
mod key;
mod rekor;
mod trust;
mod verdict;

mod ledger;
mod tool_call;
mod trade;
mod work;

mod history;
mod policy;

mod conformance;
mod report;
mod shape;

mod audit;
mod classify;
mod explain;
#[cfg(feature = "git")]
mod git;
mod input;
pub mod issue;
mod options;
#[cfg(feature = "git")]
pub mod record;

pub use audit::{gate, verify};
pub use conformance::{Cases, Grading, Reply, Scorecard};
pub use conformance::{Conformance, Sealer, SealerFault, conformance};
pub use digest::Digest;
pub use explain::{Explanation, explain};
pub use file::File;
pub use glob::{Glob, GlobError};
pub use history::Binding;
pub use history::audit::CoverStatus;
pub use history::gate::ChangeFacts;
pub use input::Input;
pub use jiff::Timestamp;
pub use json::Position;
pub use ledger::LedgerFacts;
pub use object_id::Commit;
pub use options::{FLAGS, Flag, Options, Progress};
pub use policy::{Policy, WorkRules};
pub use report::rows::{CallRow, FileRow, Query, Row, RowCount, RowFormat, RowKind, Sample};
pub use report::{Excluded, Exclusion, Facts, Format, Item, LandedChange, Report, Totals};
pub use tool_call::activity::{Activity, CallKind, Period};
pub use tool_call::approval::Approved;
pub use tool_call::{ChainFacts, ChainTotals};
pub use trade::proof::Action;
pub use trade::{Address, PartyFacts, Settlement, StepFacts, TradeFacts};
pub use verdict::{Anchor, Check, CheckId, Code, Family, Finding, Outcome, Signer, Status};
pub use work::evidence::Evidence;
pub use work::review::{Review, ReviewStatus};
pub use work::{Action as SealedAction, AnchorFacts, CheckFacts, FileHash, WorkFacts};

/// Property tests run the same cases every time.
#[cfg(test)]
fn seeded(cases: u32) -> proptest::test_runner::Config {
    let rng_seed = proptest::test_runner::RngSeed::Fixed(1);
    proptest::test_runner::Config {
        cases,
        rng_seed,
        failure_persistence: None,
        ..Default::default()
    }
}
