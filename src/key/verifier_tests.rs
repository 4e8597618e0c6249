//! The tables must accept nothing that `verify_strict` refuses, which is the oracle throughout.

use curve25519_dalek::Scalar;
use curve25519_dalek::constants::EIGHT_TORSION;
use curve25519_dalek::traits::Identity as _;
use proptest::prelude::*;
use sha2::{Digest as _, Sha512};

use super::*;
use crate::seeded;

/// The group order, little-endian (RFC 8032).
const ORDER: [u8; 32] = [
    0xed, 0xd3, 0xf5, 0x5c, 0x1a, 0x63, 0x12, 0x58, 0xd6, 0x9c, 0xf7, 0xa2, 0xde, 0xf9, 0xde,
    0x14, //
    0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0, 0x10,
];

/// A signer that knows its secret, and is free to break every rule.
struct Forger {
    secret: Scalar,
    key: PublicKey,
}

impl Forger {
    fn new(secret: Scalar, torsion: usize) -> Self {
        let point = EdwardsPoint::mul_base(&secret) + EIGHT_TORSION[torsion];
        Self { secret, key: PublicKey(point.compress().0) }
    }

    /// A signature whose first half is `r`, with the S that fits a nonce of `nonce`.
    fn sign_with(&self, r: [u8; 32], nonce: Scalar, message: &[u8]) -> Signature {
        let hash = Sha512::digest([&r[..], &self.key.0, message].concat());
        let s = nonce + Scalar::from_bytes_mod_order_wide(&hash.into()) * self.secret;
        [r, s.to_bytes()].concat().try_into().unwrap()
    }

    /// An honest signature first, and then every kind that strict verification is about.
    fn signatures(&self, nonce: Scalar, message: &[u8]) -> Vec<Signature> {
        let mut all = Vec::new();
        for nonce in [nonce, Scalar::ZERO] {
            let points = EIGHT_TORSION.map(|torsion| EdwardsPoint::mul_base(&nonce) + torsion);
            all.extend(points.map(|r| self.sign_with(r.compress().0, nonce, message)));
        }
        // The identity spelled with y = p + 1, and with the sign bit of x = 0 set.
        let (mut past_p, mut negative_zero) = ([0xff; 32], EdwardsPoint::identity().compress().0);
        (past_p[0], past_p[31], negative_zero[31]) = (0xee, 0x7f, 0x80);
        all.extend([past_p, negative_zero].map(|r| self.sign_with(r, Scalar::ZERO, message)));

        let (mut s_plus_order, mut s_is_order, mut carry) = (all[0], all[0], 0);
        for (byte, order) in s_plus_order[32..].iter_mut().zip(ORDER) {
            let sum = u16::from(*byte) + u16::from(order) + carry;
            (*byte, carry) = (sum as u8, sum >> 8);
        }
        s_is_order[32..].copy_from_slice(&ORDER);
        all.extend([s_plus_order, s_is_order]);
        all.extend([0, 255, 256, 511].map(|bit| {
            let mut flipped = all[0];
            flipped[bit / 8] ^= 1 << (bit % 8);
            flipped
        }));
        all
    }
}

fn strict(claim: &Claim) -> bool {
    VerifyingKey::from_bytes(&claim.key.0)
        .is_ok_and(|key| key.verify_strict(claim.message, &claim.signature.into()).is_ok())
}

fn scalars() -> impl Strategy<Value = Scalar> {
    any::<[u8; 32]>().prop_map(Scalar::from_bytes_mod_order)
}

fn tables(verifier: &Verifier) -> usize {
    verifier.keys.lock().unwrap().values().filter(|known| known.table.get().is_some()).count()
}

proptest! {
    #![proptest_config(seeded(12))]

    #[test]
    fn verdicts_equal_verify_strict_for_every_order_of_key(secret in scalars(), nonce in scalars(), message in any::<Vec<u8>>()) {
        for (secret, torsion) in [(secret, 0), (secret, 1), (secret, 2), (secret, 4), (Scalar::ZERO, 0), (Scalar::ZERO, 4), (Scalar::ZERO, 1)] {
            let (forger, verifier) = (Forger::new(secret, torsion), Verifier::default());
            verifier.meet(forger.key, USES_BEFORE_TABLE + 1);
            prop_assert_eq!(tables(&verifier), usize::from(torsion == 0 && secret != Scalar::ZERO));
            let signatures = forger.signatures(nonce, &message);
            let claims: Vec<_> = signatures.iter().map(|signature| Claim { key: forger.key, message: &message, signature }).collect();
            prop_assert_eq!(verifier.each_holds(&claims), Vec::from_iter(claims.iter().map(strict)));
        }
    }

    #[test]
    fn the_tables_alone_accept_honest_signatures(secret in scalars(), nonces in prop::array::uniform32(scalars())) {
        let forger = Forger::new(secret, 0);
        let table = KeyTable::new(&VerifyingKey::from_bytes(&forger.key.0).unwrap()).unwrap();
        for nonce in nonces {
            let r = EdwardsPoint::mul_base(&nonce);
            let signature = forger.sign_with(r.compress().0, nonce, b"message");
            let claim = Claim { key: forger.key, message: b"message", signature: &signature };
            prop_assert!(strict(&claim));
            prop_assert_eq!(table.recompute_r(&claim), Some(r));
        }
    }
}

#[test]
fn each_claim_is_judged_under_its_own_key() {
    let (verifier, nonce) = (Verifier::default(), Scalar::from(5_u8));
    let [tabled, plain] = [3_u8, 4].map(|secret| Forger::new(secret.into(), 0));
    verifier.meet(tabled.key, USES_BEFORE_TABLE + 1);
    let [of_tabled, of_plain] = [&tabled, &plain].map(|forger| forger.signatures(nonce, b"m")[0]);
    // No point has y = 2.
    let no_point = PublicKey(std::array::from_fn(|index| if index == 0 { 2 } else { 0 }));
    let pairs = [
        (plain.key, &of_tabled),
        (tabled.key, &of_tabled),
        (tabled.key, &of_plain),
        (no_point, &of_plain),
        (plain.key, &of_plain),
    ];
    let claims = pairs.map(|(key, signature)| Claim { key, message: b"m", signature });
    assert_eq!(verifier.each_holds(&claims), [false, true, false, false, true]);
}

#[test]
fn memory_is_bounded_however_many_keys_there_are() {
    let verifier = Verifier::default();
    for secret in 1..=MOST_KEYS as u64 + 50 {
        let uses = if secret <= MOST_TABLES as u64 + 2 { USES_BEFORE_TABLE + 1 } else { 1 };
        verifier.meet(Forger::new(secret.into(), 0).key, uses);
        assert!(
            tables(&verifier) <= MOST_TABLES && verifier.keys.lock().unwrap().len() <= MOST_KEYS
        );
    }
}
