//! The dialect of Microsoft's "AI Agents for Beginners" lesson on receipts.

use super::{
    Dialect, LinkOver, Proof, Receipt, Rule, Stated, has_signature_object, identity, plain,
    read_link, require_eddsa, tool_name,
};
use crate::chain::{Format, Link};
use crate::digest::Digest;
use crate::encoding::{base64url_array, to_base64url};
use crate::json::{self, Field, Json};
use crate::key::{PrivateKey, PublicKey};
use crate::tool_call::call::Call;
use crate::verdict::{Code, Finding};

pub(super) const LINK: &str = "previous_receipt_hash";

pub(super) static DIALECT: Dialect = Dialect {
    name: "lesson",
    format: &Format { name: "lesson", first_sequence: 0 },
    has_wrapping: |json| json.has("type") && has_signature_object(json, 1),
    has_own_members: |json| json.has(LINK) && json.has("sequence"),
    telltale_names: &[LINK, "tool_args_hash"],
    signature_member: "signature",
    message: |json| Ok(json::canonical_without(json, "signature")?),
    // The lesson's first edition signs the digest, and a later one the bytes.
    rules: &[Rule::Digest, Rule::Direct],
    link_over: LinkOver::WholeReceipt,
    unsigned_members: super::unsigned_beside_carried_key,
    read,
};

fn read(root: Field, _message: &str) -> Result<Stated, Finding> {
    let signature = root.get("signature");
    root.get("type").text()?;
    root.get(LINK).read("a hash or null", Some)?;
    require_eddsa(signature.get("alg"))?;
    let key =
        signature.get("public_key").parse("32 bytes in unpadded base64url", base64url_array)?;
    let sig = signature.get("sig").parse("64 bytes in unpadded base64url", base64url_array)?;
    let hash = |name| root.get(name).as_str().and_then(Digest::from_prefixed);
    let link =
        read_link(root.get(LINK), "`sha256:` and 64 lower-case hex digits", Digest::from_prefixed)?;
    let call = Call {
        time: root.get("timestamp").as_time(),
        agent: plain(root.get("agent_id")),
        tool: tool_name(root.get("tool_name")),
        decision: plain(root.get("decision")),
        args_hash: hash("tool_args_hash"),
        result_hash: hash("result_hash"),
        has_python_args: false,
        half: None,
    };
    Ok(Stated {
        sequence: Some(root.get("sequence").whole_number()?),
        identity: identity(root.get("agent_id")),
        ..Stated::new(Proof::Carried(PublicKey(key), sig), link, call)
    })
}

/// Whether the JSON is a receipt of this dialect before it is signed.
pub fn is_payload(json: &Json) -> bool {
    !json.has("signature")
        && (json.has("tool_name") || json.get("type").and_then(Json::as_str).is_some())
}

/// Where the next receipt of a chain goes.
#[derive(Clone, Copy)]
pub struct NextPlace {
    pub sequence: u64,
    pub link: Link,
}

impl NextPlace {
    pub const FIRST: Self = Self { sequence: 0, link: Link::Start };

    pub fn after(last: &Receipt) -> Result<Self, Finding> {
        match last.stated.sequence.filter(|_| last.dialect.name == DIALECT.name) {
            Some(sequence) => Ok(Self { sequence: sequence + 1, link: Link::To(last.hash) }),
            None => {
                let name = last.dialect.name;
                let message =
                    format!("the log is in the {name} dialect, and sign writes the lesson's");
                Err(Finding::new(Code::Usage, message).next("Start a new log."))
            }
        }
    }

    /// Signs `payload` over the digest of its canonical form, and moves on to the place after it.
    /// The result is the receipt's canonical text.
    pub fn sign(&mut self, payload: &Json, key: &PrivateKey) -> Result<String, Finding> {
        if !is_payload(payload) {
            return Err(Finding::new(
                Code::Usage,
                "not a tool-call payload, or one that is already signed",
            ));
        }
        Field::root(payload).get("type").parse("a string, such as \"agent.tool_call.v1\"", Some)?;
        let link = if let Link::To(previous) = self.link {
            previous.prefixed().into()
        } else {
            Json::Null
        };
        let place = [("sequence", Json::from(self.sequence)), (LINK, link)];
        for (name, assigned) in &place {
            if let Some(given) = payload.get(name).filter(|given| *given != assigned) {
                return Err(Finding::new(
                    Code::Usage,
                    format_args!("the payload's `{name}` does not fit the log"),
                )
                .values(assigned.plain(), given.plain())
                .next("Leave `sequence` and `previous_receipt_hash` out: sign fills them in."));
            }
        }
        let unsigned = payload.without(&["sequence", LINK]).with(place);
        let signature = key.sign(&Digest::of((DIALECT.message)(&unsigned)?).0);
        let signature = Json::object([
            ("alg", "EdDSA".into()),
            ("sig", to_base64url(signature).into()),
            ("public_key", to_base64url(key.public().0).into()),
        ]);
        let receipt = json::canonical(&unsigned.with([("signature", signature)]))?;
        *self = Self { sequence: self.sequence + 1, link: Link::To(Digest::of(&receipt)) };
        Ok(receipt)
    }
}
