//! Receipts of the Agent Receipts protocol, as Obsigna writes them.

use super::{Dialect, LinkOver, Proof, Rule, Stated, hash, other_members, read_link, tool_name};
use crate::chain::{Format, NamedChain};
use crate::digest::Digest;
use crate::encoding::base64url_array;
use crate::json::{self, Field, Json};
use crate::key::PublicKey;
use crate::tool_call::call::Call;
use crate::tool_call::rotation::Rotation;
use crate::verdict::{Code, Finding};

const SUBJECT: &str = "credentialSubject";
const LINK: &str = "previous_receipt_hash";

pub(super) static DIALECT: Dialect = Dialect {
    name: "obsigna",
    format: &Format { name: "obsigna", first_sequence: 1 },
    has_wrapping: has_type,
    has_own_members: |json| Field::root(json).get(SUBJECT).get("chain").or_null().has("chain_id"),
    telltale_names: &["parameters_hash"],
    signature_member: "proof",
    message: |json| {
        let link = Field::root(json).get(SUBJECT).get("chain").get(LINK);
        Ok(json::canonical_without_nulls(json, "proof", link.read("a hash or null", Some)?)?)
    },
    rules: &[Rule::Direct],
    link_over: LinkOver::SignedBytes,
    unsigned_members: |json| {
        other_members(Field::root(json).get("proof"), &["type", "proofValue"], "proof.")
    },
    read,
};

fn has_type(json: &Json) -> bool {
    let kinds = json.get("type").map_or(&[][..], Json::items);
    kinds.iter().any(|kind| kind.as_str() == Some("AgentReceipt"))
}

fn read(root: Field, _message: &str) -> Result<Stated, Finding> {
    let (subject, proof) = (root.get(SUBJECT), root.get("proof"));
    let (chain, action) = (subject.get("chain"), subject.get("action"));
    if !has_type(root.or_null()) {
        return Err(root.get("type").wrong("a list with \"AgentReceipt\"").into());
    }
    proof
        .get("type")
        .parse("\"Ed25519Signature2020\"", |kind| (kind == "Ed25519Signature2020").then_some(()))?;
    let signature = proof.get("proofValue").parse("`u` and 64 bytes in base64url", multibase)?;
    let issuer = root.get("issuer").get("id").str()?;
    let chain_id = chain.get("chain_id").str()?;
    let name = Digest::of(format!("{}:{issuer}{chain_id}", issuer.len()));
    let link = "`sha256:` and 64 lower-case hex digits";
    let call = Call {
        time: action.get("timestamp").as_time(),
        agent: Some(issuer.to_owned()),
        tool: tool_name(action.get("tool_name")).or_else(|| tool_name(action.get("type"))),
        decision: None,
        args_hash: hash(action.get("parameters_hash")),
        result_hash: hash(subject.get("outcome").get("response_hash")),
        has_python_args: false,
        half: None,
    };
    Ok(Stated {
        sequence: Some(chain.get("sequence").whole_number()?),
        identity: Some(name.short()),
        chain: Some(NamedChain { name, ends_here: is_terminal(chain)? }),
        rotation: subject.get("keyRotation").present().map(|event| read_rotation(event).into()),
        ..Stated::new(
            Proof::Unnamed(PublicKey::from_did_key(issuer), signature),
            read_link(chain.get(LINK), link, Digest::from_prefixed)?,
            call,
        )
    })
}

fn is_terminal(chain: Field) -> Result<bool, Finding> {
    let terminal = chain.get("terminal").optional(Field::bool)? == Some(true);
    let fits = |status| (terminal && matches!(status, "complete" | "interrupted")).then_some(());
    let expected = "\"complete\" or \"interrupted\", and only beside `terminal: true`";
    chain.get("status").optional(|status| status.parse(expected, fits))?;
    Ok(terminal)
}

fn read_rotation(event: Field) -> Result<Rotation, Finding> {
    let read = || {
        for (name, word) in [
            ("event_type", "key_rotated"),
            ("signed_with", "old"),
            ("old_algorithm", "ed25519"),
            ("new_algorithm", "ed25519"),
        ] {
            event.get(name).parse(word, |found| (found == word).then_some(()))?;
        }
        let new_key = event.get("new_public_key");
        let new_key = PublicKey(new_key.parse("`u` and 32 bytes in base64url", multibase)?);
        event.get("new_key_fingerprint").parse("the hash of the new key", |text| {
            Digest::from_prefixed(text).filter(|stated| *stated == Digest::of(new_key.0))
        })?;
        let old = event.get("old_key_fingerprint");
        let old_key_hash = old.parse("the hash of the old key", Digest::from_prefixed)?;
        Ok(Rotation { old_key_hash, new_key })
    };
    read().map_err(|error: json::ShapeError| {
        Finding::new(Code::BadRotation, &error).values(error.expected, error.found)
    })
}

fn multibase<const N: usize>(text: &str) -> Option<[u8; N]> {
    base64url_array(text.strip_prefix('u')?)
}
