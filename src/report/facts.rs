//! An item's facts, of whichever family.

use serde::{Serialize, Serializer};

use super::Item;
use crate::digest::Digest;
use crate::ledger::LedgerFacts;
use crate::tool_call::ChainFacts;
use crate::trade::TradeFacts;
use crate::work::WorkFacts;
use crate::work::evidence::Evidence;

/// What an item says, as far as its seal and signatures cover it.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Facts {
    /// A work receipt, with its bundle.
    Work(Box<WorkFacts>),
    /// A loose evidence receipt.
    Evidence(Box<Evidence>),
    /// A tool-call log.
    ToolCall(Box<ChainFacts>),
    /// A trade, or one step of it.
    Trade(Box<TradeFacts>),
    /// A ledger of work receipts.
    Ledger(Box<LedgerFacts>),
}

impl Serialize for Facts {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        match self {
            Self::Work(facts) => serializer.collect_map([("receipt", facts)]),
            Self::Evidence(facts) => serializer.collect_map([("receipt", facts)]),
            Self::ToolCall(facts) => facts.serialize(serializer),
            Self::Ledger(facts) => facts.serialize(serializer),
            Self::Trade(facts) => facts.serialize(serializer),
        }
    }
}

impl Item {
    pub(crate) fn work_facts(&self) -> Option<&WorkFacts> {
        if let Some(Facts::Work(receipt)) = &self.facts { Some(receipt) } else { None }
    }

    pub(crate) fn chain_facts(&self) -> Option<&ChainFacts> {
        if let Some(Facts::ToolCall(facts)) = &self.facts { Some(facts) } else { None }
    }

    pub(crate) fn trade_facts(&self) -> Option<&TradeFacts> {
        if let Some(Facts::Trade(facts)) = &self.facts { Some(facts) } else { None }
    }

    /// The seal of a receipt, the head of a log, or the hash of a trade.
    pub(crate) fn hash(&self) -> Option<Digest> {
        match self.facts.as_ref()? {
            Facts::Work(receipt) => Some(receipt.seal),
            Facts::Evidence(receipt) => Some(receipt.seal),
            Facts::ToolCall(facts) => facts.head,
            Facts::Trade(facts) => facts.hash,
            Facts::Ledger(facts) => facts.head,
        }
    }
}
