//! What each dialect signs, who signs it, and what it links to. A dialect is one file here, and one
//! row of [`DIALECTS`].
//!
//! The wrapping around the signed bytes is itself unsigned, so one dialect's bytes could be
//! dressed as another's to shed their link. Each reader therefore demands its own members inside.

mod acta;
mod agt;
mod approval;
mod export;
mod lesson;
mod obsigna;

pub use export::listed_keys;
pub use lesson::{NextPlace, is_payload};

use super::call::Call;
use super::rotation::Rotation;
use crate::chain::{self, Format, Link, NamedChain};
use crate::digest::{Digest, without_prefix};
use crate::json::{Field, Json, Position};
use crate::key::{PublicKey, Signature};
use crate::verdict::{Code, Finding, named_enum};

static DIALECTS: [&Dialect; 7] = [
    &obsigna::DIALECT,
    &acta::COMMITMENT,
    &approval::DIALECT,
    &lesson::DIALECT,
    &acta::ENVELOPE,
    &agt::DIALECT,
    &acta::FLAT,
];

/// The one that `sign` writes.
pub static WRITTEN: &Dialect = &lesson::DIALECT;

pub struct Dialect {
    pub name: &'static str,
    /// Dialects that share it may stand in one chain.
    pub format: &'static Format,
    /// Whether the JSON is wrapped as this dialect's.
    has_wrapping: fn(&Json) -> bool,
    /// Whether it has members that only this dialect uses. Either is enough, so that one edit
    /// cannot hide a receipt.
    has_own_members: fn(&Json) -> bool,
    /// Names that give it away even in text that does not parse.
    telltale_names: &'static [&'static str],
    /// The top-level member that holds the signature.
    signature_member: &'static str,
    /// The text that is signed. It needs no signature, so that an issuer can compare early.
    pub message: fn(&Json) -> Result<String, Finding>,
    /// What the signature may be over.
    pub rules: &'static [Rule],
    pub link_over: LinkOver,
    /// The members that neither the signature nor its check cover.
    pub unsigned_members: fn(&Json) -> Vec<String>,
    read: fn(Field, message: &str) -> Result<Stated, Finding>,
}

named_enum! {
    /// What a signature is over.
    pub enum Rule {
        /// The SHA-256 of the canonical JSON.
        Digest = "sha256-of-canonical-json",
        /// The canonical JSON itself.
        Direct = "canonical-json",
    }
}

/// What the next receipt's link is the hash of.
#[derive(Clone, Copy, PartialEq)]
pub enum LinkOver {
    WholeReceipt,
    SignedBytes,
}

pub enum Proof {
    /// The receipt carries its key.
    Carried(PublicKey, Signature),
    /// The receipt only names it, by `kid`.
    Named(Option<String>, Signature),
    /// Any pinned key may have signed it, or the one that its issuer's name spells out.
    Unnamed(Option<PublicKey>, Signature),
    /// It is signed with this other algorithm.
    Unsupported(String),
}

/// What a dialect reads from a receipt. None of it is verified yet.
pub struct Stated {
    pub proof: Proof,
    pub link: Link,
    /// A hash that the next receipt may link to in place of the usual one.
    pub other_hash: Option<Digest>,
    pub sequence: Option<u64>,
    /// Whose chain it is, if the dialect says.
    pub identity: Option<u64>,
    pub chain: Option<NamedChain>,
    /// An error counts only once the signature holds.
    pub rotation: Option<Box<Result<Rotation, Finding>>>,
    /// An id that no other receipt of its log may have.
    pub unique_id: Option<u64>,
    /// How it departs from its format, though its signature can be checked.
    pub departure: Option<&'static str>,
    pub call: Call,
}

impl Stated {
    fn new(proof: Proof, link: Link, call: Call) -> Self {
        Self {
            proof,
            link,
            other_hash: None,
            sequence: None,
            identity: None,
            chain: None,
            rotation: None,
            unique_id: None,
            departure: None,
            call,
        }
    }
}

pub struct Receipt {
    pub dialect: &'static Dialect,
    pub stated: Stated,
    /// The text that the signature must be over.
    pub message: String,
    /// What the next receipt links to.
    pub hash: Digest,
    pub not_covered: Vec<String>,
}

impl Dialect {
    /// The dialect that the JSON is meant to be in, even if it is damaged or lost its signature.
    pub fn of(json: &Json) -> Option<&'static Self> {
        let by_wrapping = DIALECTS.into_iter().find(|dialect| (dialect.has_wrapping)(json));
        by_wrapping.or_else(|| DIALECTS.into_iter().find(|dialect| (dialect.has_own_members)(json)))
    }

    pub fn telltale_names() -> impl Iterator<Item = &'static str> {
        DIALECTS.into_iter().flat_map(|dialect| dialect.telltale_names).copied()
    }
}

impl Receipt {
    pub fn read(json: &Json) -> Result<Self, Finding> {
        let root = Field::root(json);
        let dialect = Dialect::of(json)
            .ok_or_else(|| Finding::new(Code::WrongShape, "not a tool-call receipt"))?;
        if root.get(dialect.signature_member).present().is_none() {
            return Err(Finding::new(Code::SignatureMissing, "the receipt has no signature"));
        }
        let message = (dialect.message)(json)?;
        let stated = (dialect.read)(root, &message)?;
        let hash = match dialect.link_over {
            LinkOver::WholeReceipt => Digest::of(crate::json::canonical(json)?),
            LinkOver::SignedBytes => Digest::of(&message),
        };
        let mut not_covered = (dialect.unsigned_members)(json);
        not_covered.extend(json.rounded_members());
        Ok(Self { dialect, stated, message, hash, not_covered })
    }

    /// As the chain engine sees it, before anything is known of its key.
    pub fn entry(&self, at: Position) -> chain::Entry {
        let Stated { link, other_hash, sequence, identity, ref call, .. } = self.stated;
        chain::Entry {
            at,
            format: self.dialect.format,
            hash: self.hash,
            other_hash: other_hash.map(Box::new),
            link,
            signature_id: self.signature_id(),
            sequence,
            identity,
            chain: self.stated.chain.map(Box::new),
            unpinned_key: None,
            time: call.time,
            revoked_at: None,
        }
    }

    /// What cannot be changed without the key: the signature, or a hash of the signed bytes alone.
    fn signature_id(&self) -> u64 {
        match (&self.stated.proof, self.dialect.link_over) {
            (Proof::Carried(_, signature) | Proof::Named(_, signature), LinkOver::WholeReceipt) => {
                signature.first_chunk().copied().map_or(0, u64::from_le_bytes)
            }
            _ => self.hash.short(),
        }
    }
}

/// Reads a link that is absent, null or the digest that `parse` accepts.
fn read_link(
    field: Field,
    expected: &'static str,
    parse: impl FnOnce(&str) -> Option<Digest>,
) -> Result<Link, Finding> {
    match field.optional(|link| link.parse(expected, parse)) {
        Ok(link) => Ok(link.map_or(Link::Start, Link::To)),
        Err(error) => Err(Finding::new(Code::MalformedLink, &error).values(expected, error.found)),
    }
}

/// Receipts that lack the member share one identity.
fn identity(member: Field) -> Option<u64> {
    Some(Digest::of(member.or_null().plain()).short())
}

/// Whether `signature` is an object with `sig` and at least `count` of the members that go with it.
fn has_signature_object(json: &Json, count: usize) -> bool {
    json.get("signature").is_some_and(|signature| {
        signature.has("sig") && has_of(signature, count, &["alg", "kid", "public_key"])
    })
}

fn has_of(json: &Json, count: usize, names: &[&str]) -> bool {
    names.iter().filter(|name| json.has(name)).count() >= count
}

fn other_members(object: Field, known: &[&str], prefix: &str) -> Vec<String> {
    object.or_null().other_members(known).map(|(name, _)| format!("{prefix}{name}")).collect()
}

fn unsigned_beside_carried_key(json: &Json) -> Vec<String> {
    other_members(Field::root(json).get("signature"), &["alg", "sig", "public_key"], "signature.")
}

fn require_eddsa(alg: Field) -> Result<(), Finding> {
    Ok(alg.parse("\"EdDSA\"", |alg| (alg == "EdDSA").then_some(()))?)
}

fn plain(field: Field) -> Option<String> {
    field.present().map(|value| value.or_null().plain())
}

/// A SHA-256 in hex, with or without `sha256:`.
fn hash(field: Field) -> Option<Digest> {
    Digest::from_hex(without_prefix(field.as_str()?))
}

/// Anything but a string is no name, or it would slip past a policy's patterns.
fn tool_name(field: Field) -> Option<String> {
    field.as_str().map(str::to_owned)
}
