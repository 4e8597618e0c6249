// Obsigna's own rules: null members, `did:key`, terminal receipts and signed rotation.

import { edit, jsonLines, prettyJson } from "../issuer/json.mjs";
import { fingerprint, keyRotation, obsigna } from "../issuer/obsigna.mjs";
import { chainOf, editedAt } from "./chain-builder.mjs";
import { PIN_CI, PIN_OTHER, ciKey, otherKey } from "./fixtures.mjs";
import { cannotJudge, each, fails, failsWith, passes } from "./suite.mjs";

/** @import { Files } from "../issuer/files.mjs" */
/** @import { JsonObject } from "../issuer/json.mjs" */
/** @import { Inputs, Runs, Suite } from "./suite.mjs" */

const CHAIN = "credentialSubject.chain";
const ACTION = "credentialSubject.action";
const ROTATION = "credentialSubject.keyRotation";
const TERMINAL = { [`${CHAIN}.terminal`]: true };

const SECOND = { line: 2 };
const THIRD = { line: 3 };
const PINNED = passes({ signer: "pinned" });
const ENDED = passes({ signer: "pinned", end_proven: true });
const WRONG_SHAPE = fails("chain-parse", "wrong-shape", SECOND);

/**
 * With no carried key, an edit and another signer can look the same.
 * @param {number} line
 */
const badSignature = (line) => fails("chain-signature", undefined, { line });

/** @param {Parameters<typeof chainOf>[1]} [options] */
const three = (options) => chainOf(obsigna, { length: 3, ...options });

const honest = three();
const ended = three({ amend: { 2: TERMINAL } });

/** @param {JsonObject} changes to the second receipt, before it is signed */
const signedWith = (changes, options = {}) =>
  jsonLines(three({ amend: { 1: changes }, ...options }));

/** @param {JsonObject} changes to the second receipt, after it was signed */
const editedWith = (changes) => jsonLines(editedAt(honest, 1, changes));

/** @type {Inputs} */
const SIGNED_BYTES = {
  "honest.jsonl": [
    jsonLines(honest),
    passes({ signer: "pinned", count: 3, head: obsigna.linkTo(honest[2]), end_proven: false }),
  ],
  "first.json": [prettyJson(honest[0]), PINNED],
  "null-members.jsonl": [
    editedWith({ "issuer.name": null, [`${CHAIN}.terminal`]: null, [ROTATION]: null }),
    PINNED,
  ],
  "nulls-in-an-array.jsonl": [
    signedWith({ "issuer.runtime": { steps: [null, { skipped: null, done: 1 }] } }),
    PINNED,
  ],
  "unknown-member.jsonl": [signedWith({ trace: { 10: 1, 9: 2 } }), PINNED],
  "proof-is-unsigned.jsonl": [editedWith({ "proof.created": "2020-01-01T00:00:00Z" }), PINNED],
  "edited.jsonl": [editedWith({ [`${ACTION}.tool_name`]: "other" }), badSignature(2)],
  "member-added.jsonl": [editedWith({ approved: true }), badSignature(2)],
  "other-proof-type.jsonl": [editedWith({ "proof.type": "RsaSignature2018" }), WRONG_SHAPE],
  "other-multibase.jsonl": [
    editedWith({ "proof.proofValue": honest[1].proof.proofValue.replace("u", "z") }),
    WRONG_SHAPE,
  ],
};

/** @type {Inputs} */
const LINKS = {
  "missing.jsonl": [jsonLines(honest.toSpliced(1, 1)), fails("chain-link", "missing", SECOND)],
  "first-without-link.json": [
    prettyJson(edit(honest[0], { [`${CHAIN}.previous_receipt_hash`]: undefined })),
    fails("chain-parse", "wrong-shape"),
  ],
  "sequence-skips.jsonl": [
    jsonLines(three({ amend: { 2: { [`${CHAIN}.sequence`]: 4 } } })),
    fails("chain-link", "sequence", THIRD),
  ],
  "starts-at-zero.json": [
    prettyJson(three({ members: { [`${CHAIN}.sequence`]: 0 } })[0]),
    fails("chain-link", "sequence"),
    "--key keys/ci.pem --count 1",
  ],
  ...each(
    { "chain-id-changes.jsonl": `${CHAIN}.chain_id`, "issuer-changes.jsonl": "issuer.id" },
    (path) => [
      jsonLines(three({ amend: { 2: { [path]: "did:example:other" } } })),
      failsWith(undefined, THIRD),
    ],
  ),
};

/** @type {Inputs} */
const ENDS = {
  "terminal.jsonl": [jsonLines(ended), ENDED],
  "terminal-interrupted.jsonl": [
    jsonLines(three({ amend: { 2: { ...TERMINAL, [`${CHAIN}.status`]: "interrupted" } } })),
    ENDED,
  ],
  "terminal-added.jsonl": [jsonLines(editedAt(honest, 2, TERMINAL)), badSignature(3)],
  "terminal-alone.json": [prettyJson(ended[2]), passes({ end_proven: false })],
  "two-histories": [
    {
      "1.jsonl": jsonLines(ended),
      "2.jsonl": jsonLines(
        three({ amend: { 0: { [`${ACTION}.tool_name`]: "other" }, 2: TERMINAL } }),
      ),
    },
    fails("chain-link"),
  ],
  "inside-other-json.json": [prettyJson({ log: { entry: ended[0] } }), cannotJudge()],
  "after-end.jsonl": [signedWith(TERMINAL), failsWith("after-end", THIRD)],
  "status-without-terminal.jsonl": [signedWith({ [`${CHAIN}.status`]: "complete" }), WRONG_SHAPE],
};

const toOtherKey = keyRotation(ciKey, otherKey);
const ROTATING = { amend: { 1: { [ROTATION]: toOtherKey } }, otherKeyFrom: 2 };

const BAD_ROTATIONS = {
  "rotation-wrong-old-fingerprint.jsonl": { old_key_fingerprint: fingerprint(otherKey) },
  "rotation-wrong-new-fingerprint.jsonl": { new_key_fingerprint: fingerprint(ciKey) },
};

/** @type {Inputs} */
const ROTATIONS = {
  "rotated.jsonl": [jsonLines(three(ROTATING)), PINNED],
  ...each(BAD_ROTATIONS, (changes) => [
    signedWith({ [ROTATION]: { ...toOtherKey, ...changes } }, { otherKeyFrom: 2 }),
    failsWith("bad-rotation", SECOND),
  ]),
  "old-key-after-rotation.jsonl": [signedWith({ [ROTATION]: toOtherKey }), badSignature(3)],
  "rotation-signed-by-new-key.jsonl": [
    jsonLines(three({ ...ROTATING, otherKeyFrom: 1 })),
    badSignature(2),
  ],
  "new-key-without-rotation.jsonl": [jsonLines(three({ otherKeyFrom: 2 })), badSignature(3)],
};

const nextDay = (options = {}) =>
  three({ seed: "next day", members: { [`${CHAIN}.chain_id`]: "day-2" }, ...options });

/** @type {Inputs} */
const EXPORTS = {
  "export.jsonl": [
    jsonLines([...ended, ...nextDay()]),
    passes({ count: 6, chains: 2, end_proven: false }),
  ],
  "export-all-ended.jsonl": [
    jsonLines([...ended, ...nextDay({ amend: { 2: TERMINAL } })]),
    passes({ count: 6, chains: 2, end_proven: true }),
  ],
  "export-restarted.jsonl": [
    jsonLines([...honest, ...three({ seed: "started again" })]),
    fails("chain-link", "restarted", { line: 4 }),
  ],
  "export-old-key-in-another-chain.jsonl": [jsonLines([...three(ROTATING), ...nextDay()]), PINNED],
  "export-new-key-in-another-chain.jsonl": [
    jsonLines([...three(ROTATING), ...nextDay({ otherKeyFrom: 0 })]),
    badSignature(4),
  ],
};

/** @type {(chain: JsonObject[], earlier?: string, later?: string) => Files} */
const splitAfterSecond = (chain, earlier = "1.jsonl", later = "2.jsonl") => ({
  [earlier]: jsonLines(chain.slice(0, 2)),
  [later]: jsonLines(chain.slice(2)),
});
const keptOldKey = splitAfterSecond(three({ amend: ROTATING.amend }));

/** @type {Inputs} */
const ROTATIONS_ACROSS_FILES = {
  "files-rotated": [splitAfterSecond(three(ROTATING)), PINNED],
  "files-rotated-named-backwards": [splitAfterSecond(three(ROTATING), "3.jsonl"), PINNED],
  "files-old-key-after-rotation": [keptOldKey, failsWith("other-signer", { line: 1 })],
  "files-old-key-after-rotation-both-pinned": [
    keptOldKey,
    failsWith("other-signer", { line: 1 }),
    `${PIN_CI} ${PIN_OTHER}`,
  ],
  "files-new-key-without-rotation": [splitAfterSecond(three({ otherKeyFrom: 2 })), badSignature(1)],
};

const AS_DID_KEY = { members: { "issuer.id": ciKey.did } };
const SELF_ATTESTED = passes({ signer: "self-attested" });

/** @type {Inputs} */
const DID_KEYS = {
  "did-key.jsonl": [jsonLines(three(AS_DID_KEY)), SELF_ATTESTED],
  "did-key-rotated.jsonl": [jsonLines(three({ ...AS_DID_KEY, ...ROTATING })), SELF_ATTESTED],
  "did-key-of-another.jsonl": [
    jsonLines(three({ ...AS_DID_KEY, otherKeyFrom: 0 })),
    badSignature(1),
  ],
  "did-key-only-in-proof.json": [
    prettyJson(edit(honest[0], { "proof.verificationMethod": ciKey.did })),
    cannotJudge("chain-signature", "key-needed"),
  ],
};

const FIRST = `obsigna/first.json ${PIN_CI}`;

/** @type {Runs} */
const RUNS = {
  "no-key": ["obsigna/honest.jsonl", cannotJudge("chain-signature", "key-needed")],
  "other-key": [`obsigna/honest.jsonl ${PIN_OTHER}`, badSignature(1)],
  "did-key-pinned": [`obsigna/did-key.jsonl ${PIN_CI}`, PINNED],
  "did-key-not-pinned": [
    `obsigna/did-key.jsonl ${PIN_OTHER}`,
    fails("chain-signature", "other-signer", { line: 1 }),
  ],
  "old-key-after-rotation-both-pinned": [
    `obsigna/old-key-after-rotation.jsonl ${PIN_CI} ${PIN_OTHER}`,
    badSignature(3),
  ],
  "stored-values": [`${FIRST} --args calls/args.json --result calls/result.json`, PINNED],
  "other-args": [`${FIRST} --args calls/result.json`, fails("call-args", "hash-mismatch")],
  "other-result": [`${FIRST} --result calls/args.json`, fails("call-result", "hash-mismatch")],
};

/** The logs that are verified with the CI key pinned. */
export const PINNED_LOGS = { ...SIGNED_BYTES, ...LINKS, ...ENDS, ...ROTATIONS, ...EXPORTS };

/** @param {Suite} suite */
export function addObsigna(suite) {
  suite.addInputs("obsigna", { ...PINNED_LOGS, ...ROTATIONS_ACROSS_FILES }, PIN_CI);
  suite.addInputs("obsigna", DID_KEYS);
  suite.addRuns("obsigna", RUNS);
}
