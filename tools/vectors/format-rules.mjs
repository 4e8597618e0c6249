// The cases that test a format's own rule and nothing else. A case that is neither named here nor
// in `isolated/` is ours, so a new one fails nobody's verifier until it has been held against
// the format's source.

/**
 * @typedef {object} Format
 * @property {string[]} demands those that the format knows
 * @property {RegExp} [keyFile] the key files that it knows
 * @property {boolean} [carriesKey] its verifier needs no key but the one in the input
 * @property {Record<string, string[]>} rules case names by rule, where `*` is any text without `/`
 */

/** @type {(start: string, ends: string) => string[]} */
const named = (start, ends) => ends.split(/\s+/).map((end) => start + end);

/** @param {string} dialect */
const brokenLinks = (dialect) =>
  named(`chains/${dialect}-`, "missing reordered forked repeated inserted");

/** @param {string} dialect */
const keyWindows = (dialect) =>
  named(
    "windows/",
    "from-signing in-other-time-zone ends-in-9999 starts-later ends-at-signing ends-at-last-call",
  ).map((window) => `${window}/${dialect}`);

/** @type {Record<string, Format>} */
export const FORMATS = {
  "work/bundle": {
    demands: [],
    carriesKey: true,
    rules: {
      shape: named("bundles/", "no-receipt truncated not-an-object no-content-hash"),
      seal: named(
        "bundles/",
        `unsigned failed-work labelled-1.0 redacted-title edited seal-* no-head-hash no-branch
        no-contract-id no-ok no-magnitude ok-as-string head-hash-as-number path-as-number`,
      ),
      signature: named(
        "bundles/",
        `signed signed-twice signed-by-other no-public-key bad-public-key signatures-empty
        envelope-* signature-*`,
      ),
      subject: named("bundles/subject-", "resealed not-first none"),
      sidecar: named("bundles/", "matched* unmatched* sidecar-*"),
      evidence: named("bundles/evidence-", "edited wrong-id not-json"),
    },
  },
  evidence: {
    demands: [],
    rules: {
      seal: named(
        "evidence/",
        "unsigned integer-keys edited sealed-sorted completion-members-elsewhere",
      ),
      shape: named("evidence/", "no-content-hash no-receipt-id"),
      "receipt-id": ["evidence/wrong-id"],
    },
  },
  ledger: {
    demands: [],
    rules: { link: named("issuer-folders/ledger-", "intact edited gap early-line") },
  },
  "tool-call/lesson": {
    demands: [],
    carriesKey: true,
    rules: {
      shape: named("chains/lesson-", "alg-none lone-surrogate"),
      signature: [
        "signers/lesson-edited",
        ...named("chains/lesson-", "first extra-member edited array-edited"),
      ],
      link: [
        "constraints/carried-key",
        ...brokenLinks("lesson"),
        ...named(
          "chains/lesson-",
          "array same-time piece array-missing forked-late moved-to-end malformed-link",
        ),
      ],
      sequence: named("chains/lesson-", "sequence-* starts-at-one"),
    },
  },
  // Nothing in a receipt tells the lesson's editions apart, and a verifier may know only one.
  "tool-call/lesson-direct": {
    demands: [],
    carriesKey: true,
    rules: {
      signature: ["chains/lesson-direct", "chains/lesson-direct-edited", "producers/escaped-text"],
      link: ["chains/lesson-direct-missing"],
    },
  },
  "tool-call/agt": {
    demands: [],
    carriesKey: true,
    rules: {
      signature: [
        "producers/agt-integer-time",
        ...named(
          "chains/agt-",
          "fractional-time unsigned-member edited *-edited payload-hash-recomputed no-signature",
        ),
      ],
      link: [
        "signers/agt-carried-key",
        "chains/agt-piece",
        "producers/agt-repeated-id",
        ...brokenLinks("agt"),
      ],
    },
  },
  "tool-call/acta-envelope": {
    demands: ["key"],
    keyFile: /\.jwk/,
    rules: {
      shape: named("chains/acta-", "alg-none signature-in-payload other-issuer"),
      signature: named("chains/acta-", "lone edited signed-digest"),
      key: ["chains/acta-rotated", ...named("signers/acta-", "no-key other-kid")],
      "key-window": ["producers/inverted-window", ...keyWindows("acta")],
      link: [
        "chains/acta",
        ...brokenLinks("acta"),
        ...named("chains/acta-", "prefixed-link draft-03-payload-link payload-link link-*"),
      ],
    },
  },
  "tool-call/acta-flat": {
    demands: ["key"],
    keyFile: /\.jwk/,
    rules: {
      signature: named("chains/acta-flat-", "lone edited"),
      key: ["chains/acta-flat-rotated", "signers/acta-flat-no-key"],
      "key-window": keyWindows("acta-flat"),
      link: ["chains/acta-flat", "chains/acta-flat-top-level-link*", ...brokenLinks("acta-flat")],
    },
  },
  "tool-call/acta-commitment": {
    demands: ["key"],
    rules: { signature: ["producers/commitment*"] },
  },
  "tool-call/obsigna": {
    demands: ["key"],
    rules: {
      shape: named("obsigna/", "other-proof-type other-multibase first-without-link"),
      signature: named(
        "obsigna/",
        `first null-members nulls-in-an-array unknown-member proof-is-unsigned edited member-added
        other-key`,
      ),
      link: named("obsigna/", "honest missing sequence-skips chain-id-changes issuer-changes"),
      terminal: named(
        "obsigna/",
        "terminal terminal-interrupted terminal-added after-end status-without-terminal",
      ),
      rotation: named(
        "obsigna/",
        "rotated rotation-* old-key-after-rotation new-key-without-rotation",
      ),
    },
  },
  "tool-call/lesson-approval": {
    demands: ["key"],
    rules: {
      approval: named(
        "approvals/",
        "approved absent more-than-approved wrong-digest self-approved",
      ),
      "approval-time": named("approvals/", "at-the-first-moment before-approval expired"),
    },
  },
  // The description does not name a receipt's members, so nothing that rests on one is here.
  trade: {
    demands: ["requester-key", "worker-key", "service", "batch"],
    rules: {
      shape: named(
        "trades/",
        "no-proofs version-2 unknown-action no-actor empty-reason no-reason padded-signature",
      ),
      hash: ["trades/hash-mismatch"],
      signature: named("trades/", "accepted timeout terms-edited output-edited accept-forged"),
      service: ["trades/step-of-other-service", ...named("trade-pins/", "service other-service")],
      binding: named(
        "trades/",
        `no-create accept-without-submit create-of-* claim-of-* submit-of-* accept-of-*
        output-swapped`,
      ),
      parties: [
        ...named("trades/", "accept-by-worker submit-by-requester"),
        ...named(
          "trade-pins/",
          "both only-requester only-worker other-requester other-worker swapped",
        ),
      ],
      batch: named(
        "trades/batch",
        " -of-one -other-id -other-hash -edited -descending -duplicate -empty -without-it",
      ),
    },
  },
};
