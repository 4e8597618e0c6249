//! `trade-chain`: a batch hash on Base Sepolia, judged from a node's saved answers.

use std::fmt;

use crate::digest::Digest;
use crate::encoding::hex_array;
use crate::file::File;
use crate::json::{Field, Json, ShapeError};
use crate::verdict::wording::counted;
use crate::verdict::{Check, CheckId, Code, Finding};

const BASE_SEPOLIA: u64 = 84532;
const CONFIRMATIONS: u64 = 2;

/// A contract's address.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Address([u8; 20]);

impl Address {
    /// `0x` and 40 hex digits, in any letter case.
    pub fn parse(text: &str) -> Option<Self> {
        hex_array(digits(text)?).map(Self)
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "0x{}", faster_hex::hex_string(&self.0))
    }
}

/// The raw results of four JSON-RPC calls.
pub struct ChainRecord<'a>(pub &'a File);

impl ChainRecord<'_> {
    /// An error means that the file is no chain record.
    pub fn check(&self, contract: Address, batch: Digest) -> Result<Check, Finding> {
        let advice = "Save each call's `result` under its name: eth_chainId, \
                      eth_getTransactionReceipt, eth_getBlockByNumber and eth_blockNumber.";
        let record = self.0.json()?;
        let root = Field::root(&record);
        let chain =
            quantity(root.get("eth_chainId")).map_err(|error| self.0.blame(error).next(advice))?;
        Ok(match confirmed(root, chain, contract, batch) {
            Ok(message) => Check::pass(CheckId::TradeChain, message),
            Err(finding) => {
                let next = if finding.code == Code::WrongShape { advice } else { finding.next };
                Check::from_findings(CheckId::TradeChain, self.0.blame(finding).next(next).into())
            }
        })
    }
}

fn confirmed(root: Field, chain: u64, contract: Address, batch: Digest) -> Result<String, Finding> {
    Finding::unless_equal(Code::ChainId, "the node is not on Base Sepolia", BASE_SEPOLIA, chain)?;
    let receipt = root.get("eth_getTransactionReceipt");
    if matches!(receipt.value(), Some(Json::Null)) {
        return Err(Finding::new(Code::TransactionFailed, "the node knows no such transaction"));
    }
    Finding::unless_equal(
        Code::TransactionFailed,
        "the transaction's status is not success",
        1,
        quantity(receipt.get("status"))?,
    )?;
    if !receipt.get("logs").children().any(|log| announces(log, contract, batch)) {
        return Err(Finding::new(
            Code::EventMissing,
            "no event of that contract holds the batch hash",
        )
        .values(format_args!("{batch} from {contract}"), "no such event"));
    }

    // Base's public nodes answer before a block is sealed.
    let hash = |field: Field| match field.parse("0x and 64 hex digits", word)? {
        Digest(bytes) if bytes == [0; 32] => {
            Err(Finding::new(Code::Unconfirmed, "the transaction's block is not sealed yet"))
        }
        hash => Ok(hash),
    };
    let block_hash = hash(receipt.get("blockHash"))?;
    let (block, number) = (root.get("eth_getBlockByNumber"), quantity(receipt.get("blockNumber"))?);
    let message = "the saved block is not the one that holds the transaction";
    Finding::unless_equal(Code::BlockMismatch, message, number, quantity(block.get("number"))?)?;
    Finding::unless_equal(Code::BlockMismatch, message, block_hash, hash(block.get("hash"))?)?;

    let confirmations =
        quantity(root.get("eth_blockNumber"))?.saturating_add(1).saturating_sub(number);
    if confirmations < CONFIRMATIONS {
        return Err(Finding::new(Code::Unconfirmed, "the transaction has too few confirmations")
            .values(format_args!("at least {CONFIRMATIONS}"), confirmations));
    }
    let confirmations = counted(confirmations, "confirmation");
    Ok(format!(
        "block {number} holds the batch hash, with {confirmations}; \
            this rests on the node that answered"
    ))
}

fn announces(log: Field, contract: Address, batch: Digest) -> bool {
    let in_topics =
        log.get("topics").children().any(|topic| topic.as_str().and_then(word) == Some(batch));
    let data = log
        .get("data")
        .as_str()
        .and_then(digits)
        .and_then(|data| faster_hex::hex_decode_vec(data.as_bytes()).ok());
    let in_data = data.is_some_and(|data| data.chunks_exact(32).any(|word| word == batch.0));
    matches!(log.get("removed").or_null(), Json::Null | Json::Bool(false))
        && log.get("address").as_str().and_then(Address::parse) == Some(contract)
        && (in_topics || in_data)
}

fn digits(text: &str) -> Option<&str> {
    text.strip_prefix("0x").or(text.strip_prefix("0X"))
}

fn word(text: &str) -> Option<Digest> {
    hex_array(digits(text)?).map(Digest)
}

fn quantity(field: Field) -> Result<u64, ShapeError> {
    field.parse("a hex number, such as \"0x1\"", |text| u64::from_str_radix(digits(text)?, 16).ok())
}
