//! Judges each receipt of a log by itself: its shape, and which key signed it.

use std::collections::HashMap;
use std::sync::{Arc, Mutex};

use serde::de::IgnoredAny;

use super::dialect::{Proof, Receipt, Rule};
use super::misspelling;
use super::rotation::{Rotations, Vouched};
use crate::digest::Digest;
use crate::file::parse_utf8;
use crate::json::{Piece, Position};
use crate::key::{Claim, Keyring, PublicKey};
use crate::parallel::lock;
use crate::trust::Trust;
use crate::verdict::{Code, Finding};

/// With more keys than this to choose from, only the likeliest is tried here, and the rest is left
/// to [`super::key_search`].
pub(super) const FEW_KEYS: usize = 4;

/// A key and a rule under which a receipt may be signed.
#[derive(Clone, Copy, PartialEq)]
pub struct Attempt {
    pub key: PublicKey,
    pub rule: Rule,
}

/// One line or array item of a log.
pub enum Line {
    Receipt(Position, Box<Examined>),
    /// It stops in the middle of a JSON object.
    CutShort(Position, Finding),
    Unreadable(Position, Finding),
}

pub struct Examined {
    pub receipt: Receipt,
    digest: Option<Digest>,
    /// The first that was tried.
    pub(super) guess: Option<Attempt>,
    /// The one under which the signature holds.
    pub signed: Option<Attempt>,
    /// Why it holds under none, if that is its signer's mistake.
    pub(super) misspelling: Option<Box<Finding>>,
}

impl Examined {
    fn new(receipt: Receipt) -> Self {
        let over_digest = receipt.dialect.rules.contains(&Rule::Digest);
        let digest = over_digest.then(|| Digest::of(&receipt.message));
        Self { receipt, digest, guess: None, signed: None, misspelling: None }
    }

    pub(super) fn kid(&self) -> Option<&str> {
        if let Proof::Named(kid, _) = &self.receipt.stated.proof { kid.as_deref() } else { None }
    }

    fn claim(&self, Attempt { key, rule }: Attempt) -> Option<Claim<'_>> {
        let (Proof::Carried(_, signature)
        | Proof::Named(_, signature)
        | Proof::Unnamed(_, signature)) = &self.receipt.stated.proof
        else {
            return None;
        };
        let message = match rule {
            Rule::Digest => &self.digest.as_ref()?.0[..],
            Rule::Direct => self.receipt.message.as_bytes(),
        };
        Some(Claim { key, message, signature })
    }
}

pub struct Examiner<'a> {
    pub(super) trust: &'a Trust,
    /// The keys that the file itself lists. They count only while none is pinned.
    listed: Option<Keyring>,
    pub(super) rotations: Arc<Rotations>,
    /// By `kid`, the attempt that last held. Trying it first spares a long log a second
    /// verification of every receipt.
    last_good: Mutex<HashMap<String, Attempt>>,
}

impl<'a> Examiner<'a> {
    const MOST_REMEMBERED: usize = 4096;

    pub fn new(trust: &'a Trust) -> Self {
        Self { trust, listed: None, rotations: Arc::default(), last_good: Mutex::default() }
    }

    /// For one file that lists its own keys.
    pub fn with_listed_keys(&self, keys: Keyring) -> Self {
        let listed = self.trust.keys.is_empty().then_some(keys);
        Self { listed, rotations: self.rotations.clone(), ..Self::new(self.trust) }
    }

    /// The keys that a `kid` may name.
    pub(super) fn named_keys(&self) -> &Keyring {
        self.listed.as_ref().unwrap_or(&self.trust.keys)
    }

    pub fn met_a_rotation(&self) -> bool {
        !self.rotations.is_empty()
    }

    /// Takes the receipts that rotate a key ahead of their files, which may come in any order.
    pub fn learn_rotations(&self, mut receipts: Vec<Receipt>) {
        receipts.sort_by_key(|receipt| receipt.stated.sequence);
        for one in receipts.into_iter().map(Examined::new) {
            let good = self.candidates(&one).find_map(|key| self.try_key(&one, key));
            // One at fault hands nothing over, and is reported when its file is read.
            let _ = good.map(|good| self.admit(&one, good.key));
        }
    }

    /// Whether `key`, whose signature holds, may sign this receipt. If so, its rotation counts.
    pub(super) fn admit(&self, one: &Examined, key: PublicKey) -> Result<Vouched, Finding> {
        let (keys, stated) = (&self.trust.keys, &one.receipt.stated);
        let by = match self.rotations.key_for(stated) {
            Some(handed) if handed.key != key => {
                let message = "other signer: an earlier receipt handed this chain to another key";
                return Err(Finding::new(Code::OtherSigner, message)
                    .values(handed.key.fingerprint(), key.fingerprint()));
            }
            Some(handed) if !keys.contains(key) => handed.by,
            _ => key,
        };
        if !keys.is_empty() {
            keys.admit(by, stated.call.role(), stated.call.time)?;
        } else if let Some(listed) =
            self.listed.as_ref().filter(|listed| listed.revoked_at(by).is_some())
        {
            listed.admit(by, stated.call.role(), stated.call.time)?;
        }
        let signer = Vouched { key, by };
        self.rotations.accept(stated, signer).map(|()| signer)
    }

    /// A few dozen pieces at a time is quickest.
    pub fn examine(&self, pieces: &[Piece]) -> Vec<Line> {
        let mut lines = Vec::from_iter(pieces.iter().map(|piece| self.read(piece)));
        let mut receipts = Vec::from_iter(lines.iter_mut().filter_map(|line| match line {
            Line::Receipt(_, examined) if examined.guess.is_some() => Some(examined),
            _ => None,
        }));
        let guesses = Vec::from_iter(receipts.iter().filter_map(|one| one.claim(one.guess?)));
        let verdicts = self.trust.verifier.each_holds(&guesses);
        for (one, holds) in receipts.iter_mut().zip(verdicts) {
            one.signed = if holds { one.guess } else { self.try_a_few_others(one) };
        }
        for (line, piece) in lines.iter_mut().zip(pieces) {
            if let Line::Receipt(_, one) = line
                && one.signed.is_none()
            {
                one.misspelling = self.find_misspelling(one, piece).map(Box::new);
            }
        }
        lines
    }

    fn find_misspelling(&self, one: &Examined, piece: &Piece) -> Option<Finding> {
        let signature = one.claim(one.guess?)?.signature;
        let was_signed = |text: &str| {
            let digest = Digest::of(text);
            let keys = one.guess.map(|guess| guess.key).into_iter().chain(self.candidates(one));
            keys.take(1 + FEW_KEYS).any(|key| {
                one.receipt.dialect.rules.iter().any(|rule| {
                    let message = if *rule == Rule::Digest { &digest.0 } else { text.as_bytes() };
                    self.trust.verifier.holds(Claim { key, message, signature })
                })
            })
        };
        misspelling::find(str::from_utf8(&piece.bytes).ok()?, &one.receipt.message, was_signed)
    }

    fn read(&self, Piece { at, bytes }: &Piece) -> Line {
        let receipt = match parse_utf8(bytes).and_then(|json| Receipt::read(&json)) {
            Ok(receipt) => receipt,
            Err(finding) if is_cut_short(bytes) => return Line::CutShort(*at, finding),
            Err(finding) => return Line::Unreadable(*at, finding),
        };
        let mut one = Examined::new(receipt);
        one.guess = self.likeliest(&one);
        Line::Receipt(*at, one.into())
    }

    fn likeliest(&self, one: &Examined) -> Option<Attempt> {
        let (kid, rules) = (one.kid(), one.receipt.dialect.rules);
        let last = lock(&self.last_good).get(kid.unwrap_or_default()).copied();
        let rule = last.map(|last| last.rule).filter(|rule| rules.contains(rule));
        let handed = self.rotations.key_for(&one.receipt.stated).map(|handed| handed.key);
        let key = handed.or(last.map(|last| last.key).filter(|key| self.may_sign(one, *key)));
        Some(Attempt {
            key: key.or(self.candidates(one).next())?,
            rule: rule.or(rules.first().copied())?,
        })
    }

    /// Whether it is one of the keys that are tried for a receipt that carries none.
    pub(super) fn may_sign(&self, one: &Examined, key: PublicKey) -> bool {
        match &one.receipt.stated.proof {
            Proof::Named(kid, _) => self.named_keys().is_named(key, kid.as_deref()),
            Proof::Unnamed(..) => self.trust.keys.contains(key),
            Proof::Carried(..) | Proof::Unsupported(_) => false,
        }
    }

    /// The keys that may have signed it.
    pub(super) fn candidates(
        &self,
        one: &Examined,
    ) -> impl Iterator<Item = PublicKey> + use<'_, 'a> {
        let (carried, named, any) = match &one.receipt.stated.proof {
            Proof::Carried(key, _) => (Some(*key), None, &[][..]),
            Proof::Named(kid, _) => {
                (None, Some(self.named_keys().keys_named(kid.as_deref())), &[][..])
            }
            Proof::Unnamed(key, _) => (*key, None, self.trust.keys.keys()),
            Proof::Unsupported(_) => (None, None, &[][..]),
        };
        let handed = self.rotations.key_for(&one.receipt.stated).map(|handed| handed.key);
        handed
            .into_iter()
            .chain(carried)
            .chain(named.into_iter().flatten())
            .chain(any.iter().copied())
    }

    fn try_a_few_others(&self, one: &Examined) -> Option<Attempt> {
        let few = self.candidates(one).nth(FEW_KEYS).is_none();
        self.candidates(one).take_while(|_| few).find_map(|key| self.try_key(one, key))
    }

    /// Leaves out the guess, which has failed.
    pub(super) fn try_key(&self, one: &Examined, key: PublicKey) -> Option<Attempt> {
        let attempts = one.receipt.dialect.rules.iter().map(|rule| Attempt { key, rule: *rule });
        let holds = |attempt: &Attempt| {
            one.claim(*attempt).is_some_and(|claim| self.trust.verifier.holds(claim))
        };
        let good = attempts.filter(|attempt| Some(*attempt) != one.guess).find(holds)?;
        let mut last_good = lock(&self.last_good);
        if last_good.len() >= Self::MOST_REMEMBERED {
            last_good.clear();
        }
        last_good.insert(one.kid().unwrap_or_default().to_owned(), good);
        Some(good)
    }
}

/// A crash can also leave zero bytes where the rest should be.
fn is_cut_short(bytes: &[u8]) -> bool {
    let length =
        bytes.iter().rposition(|byte| !matches!(byte, 0 | b'\r')).map_or(0, |last| last + 1);
    bytes.starts_with(b"{")
        && serde_json::from_slice::<IgnoredAny>(&bytes[..length]).is_err_and(|error| error.is_eof())
}
