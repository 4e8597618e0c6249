// Chains with exactly one fault, at each place where it can stand. All that follows is signed and
// linked anew, so that only a verifier that makes this check, at this place, refuses.

import { canonicalHash, sha256, sha256Hex } from "../issuer/digest.mjs";
import { ledgerLines } from "../issuer/folder.mjs";
import { canonicalize, edit, jsonLines, prettyJson } from "../issuer/json.mjs";
import { keyRotation, obsigna } from "../issuer/obsigna.mjs";
import { sampleCalls } from "../issuer/samples.mjs";
import { acta, actaFlat, agt, issueChain, lesson, lessonDirect } from "../issuer/tool-call.mjs";
import { PIN_SET } from "./chain-builder.mjs";
import { AWKWARD, AWKWARD_TEXT, PIN_CI, SEED } from "./fixtures.mjs";
import { ciKey, forging, otherKey, receipt } from "./fixtures.mjs";
import { cannotJudge, fails, failsWith, passes } from "./suite.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */
/** @import { TestKey } from "../issuer/keys.mjs" */
/** @import { Dialect } from "../issuer/tool-call.mjs" */
/** @import { Expected, Suite } from "./suite.mjs" */

/**
 * @typedef {object} Fault
 * @property {Expected} expected
 * @property {(index: number) => JsonObject} [drafted] changes before signing
 * @property {JsonObject} [issued] changes after signing, which the next link covers
 * @property {TestKey} [key] signs this receipt
 * @property {TestKey} [nextKey] signs those after it
 * @property {boolean} [lasts] whether the later receipts have the fault's changes too
 * @property {string[]} [at] the places, if not all
 * @property {string} [flags]
 */

const PLACES = ["first", "middle", "last"];
const LATER = PLACES.slice(1);
const EARLIER = PLACES.slice(0, -1);
const OTHER_HASH = sha256Hex("some other receipt");
const WRONG_SHAPE = fails("chain-parse");
const WINDOW = "isolated/2026.jwks.json";

/** @type {(dialect: Dialect, fault: Partial<Fault>, place: number) => string} */
function chainWith(dialect, { drafted, issued = {}, key = ciKey, nextKey = ciKey, lasts }, place) {
  let index = 0;
  /** @type {Dialect} */
  const faulty = {
    ...dialect,
    draft(call, position) {
      index = position.sequence;
      const changes = index === place || (lasts && index > place) ? drafted?.(index) : {};
      return edit(dialect.draft(call, position), changes ?? {});
    },
    sign: (draft, signer) => edit(dialect.sign(draft, signer), index === place ? issued : {}),
  };
  const keyAt = (/** @type {number} */ at) => (at < place ? ciKey : at === place ? key : nextKey);
  return jsonLines([...issueChain(faulty, sampleCalls(SEED, PLACES.length), keyAt)]);
}

/** @type {(changes: JsonObject, expected: Expected, more?: Partial<Fault>) => Fault} */
const signedWith = (changes, expected, more) => ({ drafted: () => changes, expected, ...more });

/** @type {(member: string, link: string | null, at?: string[]) => Fault} */
const linkedTo = (member, link, at) => signedWith({ [member]: link }, fails("chain-link"), { at });

/** @type {(member: string, number: (index: number) => number, at?: string[]) => Fault} */
const numbered = (member, number, at) => ({
  drafted: (index) => ({ [member]: number(index) }),
  expected: fails("chain-link", "sequence"),
  lasts: true,
  at,
});

/** @type {Record<string, Fault>} */
const SIGNATURES = {
  "signature/forged": { key: forging(ciKey), expected: fails("chain-signature") },
};

/** @type {Record<string, Fault>} */
const LESSON = {
  "shape/alg": { issued: { "signature.alg": "none" }, expected: WRONG_SHAPE },
  "link/other": linkedTo("previous_receipt_hash", `sha256:${OTHER_HASH}`),
  "link/null": linkedTo("previous_receipt_hash", null, LATER),
  "sequence/skips": numbered("sequence", (index) => index + 1),
  "sequence/stalls": numbered("sequence", (index) => index - 1, LATER),
};

/** @param {string} time */
const issuedAt = (time) =>
  signedWith({ issued_at: time }, failsWith("key-window"), { flags: `--key ${WINDOW}` });

/** @type {Record<string, Fault>} */
const ACTA = {
  "key/other-kid": {
    key: Object.create(forging(ciKey, ciKey), { kid: { value: "other" } }),
    expected: failsWith("other-signer"),
  },
  "key-window/early": issuedAt("2025-12-31T23:59:59.000Z"),
  "key-window/late": issuedAt("2027-01-01T00:00:00.000Z"),
};

const CHAIN = "credentialSubject.chain";

/** @param {JsonObject} changes */
const rotating = (changes) =>
  signedWith(
    { "credentialSubject.keyRotation": { ...keyRotation(ciKey, otherKey), ...changes } },
    failsWith("bad-rotation"),
    { nextKey: otherKey, at: EARLIER },
  );

/** @param {string} member */
const changing = (member) =>
  signedWith({ [member]: "did:example:other" }, failsWith(), { lasts: true, at: LATER });

/** @type {Record<string, Fault>} */
const OBSIGNA = {
  "shape/proof-type": { issued: { "proof.type": "RsaSignature2018" }, expected: WRONG_SHAPE },
  "link/other": linkedTo(`${CHAIN}.previous_receipt_hash`, `sha256:${OTHER_HASH}`),
  "link/chain-id": changing(`${CHAIN}.chain_id`),
  "link/issuer": changing("issuer.id"),
  "sequence/skips": numbered(`${CHAIN}.sequence`, (index) => index + 2, LATER),
  "sequence/too-low": numbered(`${CHAIN}.sequence`, (index) => index),
  "terminal/followed": signedWith({ [`${CHAIN}.terminal`]: true }, failsWith("after-end"), {
    at: EARLIER,
  }),
  "terminal/status": signedWith({ [`${CHAIN}.status`]: "complete" }, WRONG_SHAPE),
  "rotation/event": rotating({ event_type: "key_added" }),
  "rotation/signed-with": rotating({ signed_with: "new" }),
  "rotation/old-fingerprint": rotating({ old_key_fingerprint: `sha256:${OTHER_HASH}` }),
  "rotation/new-fingerprint": rotating({ new_key_fingerprint: `sha256:${OTHER_HASH}` }),
};

/** @type {Dialect} */
const commitment = {
  draft: ({ id, tool }) => ({ type: "scopeblind.receipt.committed.v1", request_id: id, tool }),
  sign(draft, key) {
    const sig = key.sign(sha256(canonicalize(draft))).toString("base64url");
    return { ...draft, signature: { alg: "EdDSA", kid: key.kid, sig, public_key: key.hex } };
  },
  linkTo: canonicalHash,
};

/** @type {Record<string, [Dialect, flags: string, Record<string, Fault>]>} */
const DIALECTS = {
  lesson: [lesson, "", LESSON],
  "lesson-direct": [lessonDirect, "", LESSON],
  agt: [
    agt,
    "",
    {
      "link/other": linkedTo("parent_receipt_hash", OTHER_HASH),
      "link/repeated-id": signedWith(
        { receipt_id: [...sampleCalls(SEED, 1)][0].id },
        fails("chain-link", "repeated"),
        { at: LATER },
      ),
    },
  ],
  // Acta's draft leaves open whether a log may start within a chain.
  "acta-envelope": [
    acta,
    PIN_SET,
    {
      ...ACTA,
      "link/other": linkedTo("previousReceiptHash", OTHER_HASH, LATER),
      "shape/alg": { issued: { "signature.alg": "none" }, expected: cannotJudge() },
      "shape/issuer": signedWith({ issuer_id: "example:other" }, WRONG_SHAPE),
      "shape/signature-in-payload": signedWith({ signature: OTHER_HASH.repeat(2) }, WRONG_SHAPE),
    },
  ],
  "acta-flat": [
    actaFlat,
    PIN_SET,
    {
      ...ACTA,
      "link/other": linkedTo("payload.previousReceiptHash", `sha256:${OTHER_HASH}`, LATER),
    },
  ],
  "acta-commitment": [commitment, PIN_CI, {}],
  obsigna: [obsigna, PIN_CI, OBSIGNA],
};

/** @param {Suite} suite */
function addLedgers(suite) {
  const paths = ["a", AWKWARD_TEXT, "c"];
  const receipts = Object.fromEntries(paths.map((path) => [path, receipt]));
  const lines = ledgerLines(receipts);
  suite.addInputs("isolated/ledger", { "hash/awkward-text.jsonl": [jsonLines(lines), passes()] });
  for (const [index, place] of PLACES.entries()) {
    const edited = lines.with(index, { ...lines[index], ok: false });
    const relinked = ledgerLines(receipts, { [index]: `sha256:${OTHER_HASH}` });
    suite.addInputs("isolated/ledger", {
      [`hash/edited-${place}.jsonl`]: [jsonLines(edited), fails("chain-link", "edited")],
      [`link/other-${place}.jsonl`]: [jsonLines(relinked), fails("chain-link")],
    });
  }
}

/** @param {Suite} suite */
export function addIsolatedChains(suite) {
  const year = { valid_from: "2026-01-01T00:00:00Z", valid_until: "2027-01-01T00:00:00Z" };
  suite.files[WINDOW] = prettyJson({ keys: [{ ...ciKey.jwk, kid: ciKey.kid, ...year }] });
  for (const [name, [dialect, usualFlags, faults]] of Object.entries(DIALECTS)) {
    const folder = `isolated/tool-call/${name}`;
    // AGT signs no member of the issuer's own.
    const awkward = dialect === agt ? { tool_name: AWKWARD_TEXT } : { trace: AWKWARD };
    const honest = chainWith(dialect, { drafted: () => awkward, lasts: true }, 0);
    suite.addInputs(folder, { "signature/awkward-json.jsonl": [honest, passes()] }, usualFlags);
    for (const [title, fault] of Object.entries({ ...SIGNATURES, ...faults })) {
      for (const place of fault.at ?? PLACES) {
        const log = chainWith(dialect, fault, PLACES.indexOf(place));
        const flags = fault.flags ?? usualFlags;
        suite.addInputs(folder, { [`${title}-${place}.jsonl`]: [log, fault.expected] }, flags);
      }
    }
  }
  addLedgers(suite);
}
