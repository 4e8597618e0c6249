//! Tests of the command line and the library, as their users meet them.
//!
//! The ignored ones read other people's files from the folder that `PUBLIC_RECEIPTS` names.

// Helpers outside `#[test]` functions may panic too: that is how a test fails.
#![allow(clippy::expect_used, clippy::panic, clippy::unwrap_used)]

mod appending;
mod approvals;
mod cases;
mod chains;
mod containers;
mod dialect_rules;
mod edges;
mod explain;
mod facts;
mod flags;
mod full_disk;
mod gating;
mod happened;
mod hints;
mod histories;
mod issuer_folders;
mod issuing;
mod key_forms;
mod key_rules;
mod layers;
mod leaves;
mod limits;
mod listing;
mod policies;
mod public;
mod recognition;
mod recording;
mod released;
mod remarks;
mod repackaging;
mod reports;
mod repositories;
mod saved_files;
mod scratch_repo;
mod sealers;
mod stress;
mod support;
mod trade_rules;
mod trees;
mod unread;
mod vectors;
mod verifiers;
mod work_rules;

#[test]
fn snapshots() {
    trycmd::TestCases::new().case("tests/snapshots/*.trycmd").case("README.md");
}
