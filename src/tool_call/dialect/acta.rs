//! Acta signed receipts (draft-farley-acta-signed-receipts), as an envelope or flat, and
//! protect-mcp's commitment receipts.

use super::{
    Dialect, LinkOver, Proof, Rule, Stated, has_of, has_signature_object, hash, other_members,
    plain, read_link, require_eddsa, tool_name,
};
use crate::chain::{Format, Link};
use crate::digest::{Digest, without_prefix};
use crate::encoding::{base64url_array, hex_array};
use crate::json::{self, Field, Json};
use crate::key::PublicKey;
use crate::tool_call::call::Call;
use crate::verdict::{Code, Finding};

const LINK: &str = "previousReceiptHash";
const COMMITTED: &str = "scopeblind.receipt.committed.v1";
const FORMAT: &Format = &Format { name: "acta", first_sequence: 0 };

pub(super) static ENVELOPE: Dialect = Dialect {
    name: "acta-envelope",
    format: FORMAT,
    has_wrapping: |json| {
        matches!(json.get("payload"), Some(Json::Object(_))) && has_signature_object(json, 1)
    },
    has_own_members: |json| {
        json.get("payload")
            .is_some_and(|payload| payload.has("issuer_id") && payload.has("issued_at"))
            || has_signature_object(json, 2)
            // What protect-mcp logs when it has no key.
            || matches!(json.get("signed"), Some(Json::Bool(false))) && has_of(json, 2, &["tool", "request_id"])
    },
    telltale_names: &[LINK, "issuer_id"],
    signature_member: "signature",
    message: |json| Ok(json::canonical(Field::root(json).get("payload").object()?)?),
    rules: &[Rule::Direct],
    link_over: LinkOver::WholeReceipt,
    unsigned_members: |json| {
        let root = Field::root(json);
        let beside = other_members(root, &["payload", "signature"], "");
        [beside, other_members(root.get("signature"), &["alg", "sig", "kid"], "signature.")]
            .concat()
    },
    read: read_envelope,
};

pub(super) static FLAT: Dialect = Dialect {
    name: "acta-flat",
    format: FORMAT,
    has_wrapping: |json| {
        json.get("signature").and_then(Json::as_str).and_then(hex_array::<64>).is_some()
            && (json.has("v") || has_of(json, 2, &["kid", "issued_at", "issuer_id"]))
    },
    has_own_members: |json| {
        json.has(LINK)
            || json.has("issued_at") && has_of(json, 3, &["v", "kid", "issuer_id", "signature"])
            || has_of(json, 3, &["v", "kid", "issued_at"])
    },
    telltale_names: &[],
    signature_member: "signature",
    message: |json| Ok(json::canonical_without(json, "signature")?),
    rules: &[Rule::Direct],
    link_over: LinkOver::WholeReceipt,
    unsigned_members: |_| Vec::new(),
    read: read_flat,
};

pub(super) static COMMITMENT: Dialect = Dialect {
    name: "acta-commitment",
    format: FORMAT,
    has_wrapping: |json| json.get("type").and_then(Json::as_str) == Some(COMMITTED),
    has_own_members: |json| json.has("committed_fields_root") && json.has("signature"),
    telltale_names: &[],
    signature_member: "signature",
    message: |json| Ok(json::canonical_without(json, "signature")?),
    rules: &[Rule::Digest],
    link_over: LinkOver::WholeReceipt,
    unsigned_members: super::unsigned_beside_carried_key,
    read: read_commitment,
};

fn read_commitment(root: Field, _message: &str) -> Result<Stated, Finding> {
    let signature = root.get("signature");
    root.get("type").parse(COMMITTED, |kind| (kind == COMMITTED).then_some(()))?;
    refuse_shed_link(root, None)?;
    require_eddsa(signature.get("alg"))?;
    let key = PublicKey(signature.get("public_key").parse("32 bytes in hex", hex_array)?);
    let sig = signature.get("sig").parse("64 bytes in unpadded base64url", base64url_array)?;
    let mut stated = read_body(Proof::Carried(key, sig), root, root, link(root.get(LINK))?);
    stated.call.time = stated.call.time.or(root.get("timestamp").as_time());
    Ok(stated)
}

/// APS leaves these unsigned, and so its receipts never pass.
fn has_issuer_outside(json: &Json) -> bool {
    let names = ["issuer_id", "issued_at"];
    json.get("payload").is_some_and(|payload| !has_of(payload, 1, &names))
        && has_of(json, 2, &names)
}

fn read_envelope(root: Field, message: &str) -> Result<Stated, Finding> {
    let (payload, signature) = (root.get("payload"), root.get("signature"));
    let outside = has_issuer_outside(root.or_null());
    let body = if outside { root } else { payload };
    let (issuer, kid) = (body.get("issuer_id").str()?, signature.get("kid").str()?);
    body.get("issued_at").str()?;
    refuse_inner_signature(payload)?;
    let in_base64url = signature.get("sig").as_str().and_then(base64url_array);
    let proof = match (signature.get("alg").str()?, in_base64url) {
        ("EdDSA", Some(sig)) => Proof::Named(Some(kid.to_owned()), sig),
        ("EdDSA", None) => named(Some(kid), signature.get("sig"))?,
        (other, _) => Proof::Unsupported(other.to_owned()),
    };
    // swarms writes its links in base64url too, and names its issuer apart from its key.
    let loose = in_base64url.is_some() || is_early_draft(body);
    if !loose {
        check_issuer(issuer, kid)?;
    }
    if body.get(LINK).present().is_none() {
        refuse_shed_link(body, body.get("payload").get(LINK).present())?;
    }
    let link = match in_base64url.and(body.get(LINK).as_str()).and_then(base64url_array) {
        Some(hash) => Link::To(Digest(hash)),
        None => link(body.get(LINK))?,
    };
    let departures = [
        (outside, "`issuer_id` and `issued_at` stand outside `payload`"),
        (in_base64url.is_some(), "`sig` is in base64url, not hex"),
        (payload.get("type").as_str().is_none(), "`payload` has no `type`"),
    ];
    Ok(Stated {
        other_hash: loose.then(|| Digest::of(message)),
        departure: departures.into_iter().find_map(|(departs, how)| departs.then_some(how)),
        ..read_body(proof, payload, payload, link)
    })
}

fn read_flat(root: Field, _message: &str) -> Result<Stated, Finding> {
    let payload = root.get("payload");
    if !has_of(root.or_null(), 3, &["type", "issued_at", "issuer_id"]) {
        root.get("v").read("present, unless `type`, `issued_at` and `issuer_id` are", Some)?;
    }
    refuse_inner_signature(payload)?;
    let kid = root.get("kid").optional(Field::str)?;
    let early_draft = is_early_draft(payload);
    if let (Some(issuer), Some(kid), false) = (root.get("issuer_id").as_str(), kid, early_draft) {
        check_issuer(issuer, kid)?;
    }
    let (inner, outer) = (payload.get(LINK), root.get(LINK));
    match (inner.present(), outer.present()) {
        (None, None) => refuse_shed_link(root, None)?,
        (Some(_), Some(_)) if link(inner)? != link(outer)? => {
            return Err(Finding::new(Code::MalformedLink, "the receipt has two different links"));
        }
        _ => {}
    }
    let payload_text = early_draft.then(|| json::canonical(payload.or_null())).transpose()?;
    let is_ed25519 = |name: &String| ["ed25519", "eddsa"].contains(&&*name.to_ascii_lowercase());
    let mut algorithms = ["alg", "algorithm"].into_iter().filter_map(|name| plain(root.get(name)));
    let proof = match algorithms.find(|name| !is_ed25519(name)) {
        Some(other) => Proof::Unsupported(other),
        None => named(kid, root.get("signature"))?,
    };
    Ok(Stated {
        other_hash: payload_text.map(Digest::of),
        ..read_body(proof, root, payload, link(inner.present().unwrap_or(outer))?)
    })
}

fn named(kid: Option<&str>, signature: Field) -> Result<Proof, Finding> {
    Ok(Proof::Named(kid.map(str::to_owned), signature.parse("64 bytes in hex", hex_array)?))
}

/// Signed bytes that hold their link elsewhere were written in another dialect.
fn refuse_shed_link(body: Field, flat_link: Option<Field>) -> Result<(), Finding> {
    let lesson_link =
        body.get(super::lesson::LINK).present().filter(|_| body.or_null().has("sequence"));
    flat_link.or(lesson_link).map_or(Ok(()), |shed| {
        Err(shed
            .wrong("absent: with it, this is another dialect's receipt in Acta's wrapping")
            .into())
    })
}

fn refuse_inner_signature(payload: Field) -> Result<(), Finding> {
    let inner = payload.get("signature");
    inner.value().map_or(Ok(()), |_| Err(inner.wrong("absent").into()))
}

/// `body` is what is signed.
fn read_body(proof: Proof, body: Field, payload: Field, link: Link) -> Stated {
    let signed = |name| body.get(name).present().unwrap_or(payload.get(name));
    Stated::new(
        proof,
        link,
        Call {
            time: signed("issued_at").as_time(),
            agent: plain(signed("agent_id")),
            tool: tool_name(signed("tool_name")).or_else(|| tool_name(signed("tool"))),
            decision: plain(signed("decision")),
            args_hash: hash(signed("payload_digest").get("input_hash"))
                .or_else(|| hash(signed("action_readback").get("payload_hash")))
                .or_else(|| hash(signed("tool_input_hash"))),
            result_hash: hash(signed("payload_digest").get("output_hash"))
                .or_else(|| hash(signed("output_hash")))
                .or_else(|| hash(signed("result_hash"))),
            has_python_args: false,
            half: None,
        },
    )
}

/// Producers of drafts 01 and 02 link to the payload alone, and name the issuer apart from its key.
fn is_early_draft(payload: Field) -> bool {
    payload.get("spec").as_str().is_some_and(|spec| spec.ends_with("-01") || spec.ends_with("-02"))
}

fn check_issuer(issuer: &str, kid: &str) -> Result<(), Finding> {
    Finding::unless_equal(Code::IssuerMismatch, "`kid` is not the signed `issuer_id`", issuer, kid)
}

fn link(field: Field) -> Result<Link, Finding> {
    let algorithm =
        field.as_str().and_then(|link| link.split_once(':')).map(|(algorithm, _)| algorithm);
    let is_name = |name: &str| {
        !name.is_empty() && name.bytes().all(|b| matches!(b, b'a'..=b'z' | b'0'..=b'9' | b'-'))
    };
    if algorithm.is_some_and(|name| name != "sha256" && is_name(name)) {
        return Ok(Link::Unknown);
    }
    let expected = "64 lower-case hex digits, with or without `sha256:`";
    read_link(field, expected, |link| Digest::from_hex(without_prefix(link)))
}
