//! Receipts of Microsoft's Agent Governance Toolkit.

use jiff::{SignedDuration, Timestamp};

use super::{
    Dialect, LinkOver, Proof, Rule, Stated, has_of, hash, identity, other_members, plain,
    read_link, tool_name,
};
use crate::chain::Format;
use crate::digest::Digest;
use crate::encoding::hex_array;
use crate::json::{self, Field};
use crate::key::PublicKey;
use crate::tool_call::call::Call;
use crate::tool_call::misspelling;
use crate::verdict::{Code, Finding};

const LINK: &str = "parent_receipt_hash";

pub(super) static DIALECT: Dialect = Dialect {
    name: "agt",
    format: &Format { name: "agt", first_sequence: 0 },
    has_wrapping: |json| json.has("cedar_decision") && json.has("signer_public_key"),
    has_own_members: |json| {
        json.has("payload_hash") && has_of(json, 1, &["cedar_decision", "cedar_policy_id"])
    },
    telltale_names: &[LINK, "signer_public_key", "cedar_policy_id"],
    signature_member: "signature",
    message: |json| message(Field::root(json)),
    rules: &[Rule::Direct],
    link_over: LinkOver::SignedBytes,
    unsigned_members: |json| other_members(Field::root(json), &CHECKED_MEMBERS, ""),
    read,
};

/// The signed members, in the order in which they are signed, then the three that carry the proof.
const CHECKED_MEMBERS: [&str; 12] = [
    "agent_did",
    "args_hash",
    "cedar_decision",
    "cedar_policy_id",
    LINK,
    "receipt_id",
    "session_id",
    "timestamp",
    "tool_name",
    "payload_hash",
    "signature",
    "signer_public_key",
];

/// A whole time is signed with `.0`, unless the caller passed an integer. `payload_hash` says which.
fn message(root: Field) -> Result<String, Finding> {
    let time = root.get("timestamp").number()?;
    if time.fract() == 0.0 {
        let with_integer = signed_members(root, &format!("{time}"))?;
        if hash(root.get("payload_hash")) == Some(Digest::of(&with_integer)) {
            return Ok(with_integer);
        }
    }
    // Like Python's repr, this is the shortest form that reads back, with `.0` if whole.
    signed_members(root, &format!("{time:?}"))
}

/// What Python's `json.dumps` writes for the signed members: sorted, compact, raw UTF-8.
fn signed_members(root: Field, time: &str) -> Result<String, Finding> {
    let mut members = Vec::new();
    for name in CHECKED_MEMBERS.into_iter().take_while(|name| *name != "payload_hash") {
        let field = root.get(name);
        let value = match name {
            LINK | "session_id" if field.present().is_none() => continue,
            "timestamp" => time.to_owned(),
            LINK => json::canonical(field.or_null())?,
            _ => json::canonical(&field.text()?.into())?,
        };
        members.push(format!("\"{name}\":{value}"));
    }
    Ok(format!("{{{}}}", members.join(",")))
}

fn read(root: Field, message: &str) -> Result<Stated, Finding> {
    let id = Digest::of(message);
    let link = read_link(root.get(LINK), "64 lower-case hex digits", Digest::from_hex)?;
    let stated = root.get("payload_hash").str()?;
    if Digest::from_hex(stated) != Some(id) {
        let was_hashed = |text: &str| Digest::from_hex(stated) == Some(Digest::of(text));
        let edited =
            Finding::new(Code::Edited, "edited: the receipt does not match its `payload_hash`");
        return Err(misspelling::find("", message, was_hashed)
            .unwrap_or(edited)
            .values(stated, id));
    }
    let microseconds = (root.get("timestamp").number()? * 1e6).round() as i64;
    let key = root.get("signer_public_key").parse("32 bytes in hex", hex_array)?;
    let signature = root.get("signature").parse("64 bytes in hex", hex_array)?;
    let call = Call {
        time: Timestamp::from_duration(SignedDuration::from_micros(microseconds)).ok(),
        agent: plain(root.get("agent_did")),
        tool: tool_name(root.get("tool_name")),
        decision: plain(root.get("cedar_decision")),
        args_hash: hash(root.get("args_hash")),
        // Unlike the receipt, the arguments are hashed with non-ASCII text escaped.
        has_python_args: true,
        result_hash: None,
        half: None,
    };
    Ok(Stated {
        identity: identity(root.get("session_id")),
        unique_id: identity(root.get("receipt_id")),
        ..Stated::new(Proof::Carried(PublicKey(key), signature), link, call)
    })
}
