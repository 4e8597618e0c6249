//! Tool-call receipts: signed entries of hash chains, in several dialects (SPEC.md section 7).
//!
//! [`Examiner`] judges receipts one by one, in any order. [`Reading`] takes one file's in order, and
//! hands the sound ones to the chain engine. [`conclude`] turns its verdict into each log's checks.

pub mod activity;
pub mod approval;
mod call;
mod conclude;
pub mod dialect;
mod examiner;
mod facts;
mod faults;
mod key_search;
mod misspelling;
mod reading;
mod rotation;

pub use call::{Call, StoredValue, VerifiedCall};
pub use conclude::{Run, conclude};
pub use examiner::{Examiner, Line};
pub use facts::{ChainFacts, ChainTotals};
pub use reading::{Read, Reading};

use crate::verdict::CheckId;

pub const MANDATORY: &[CheckId] =
    &[CheckId::ChainParse, CheckId::ChainSignature, CheckId::ChainLink];
