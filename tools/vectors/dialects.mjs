// The rules that belong to one tool-call dialect.

import { canonicalHash, sha256, sha256Hex } from "../issuer/digest.mjs";
import { canonicalize, edit, jsonLines, prettyJson, verbatim } from "../issuer/json.mjs";
import { SAMPLE_TIME } from "../issuer/samples.mjs";
import { acta, actaFlat, agt, lesson, lessonDirect } from "../issuer/tool-call.mjs";
import { PIN_SET, chainOf, editedAt } from "./chain-builder.mjs";
import { PIN_CI, ciKey } from "./fixtures.mjs";
import { cannotJudge, each, fails, passes } from "./suite.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */
/** @import { Dialect } from "../issuer/tool-call.mjs" */
/** @import { Inputs, Runs, Suite } from "./suite.mjs" */

const PINNED = passes({ signer: "pinned" });
const SECOND = { line: 2 };
const WRONG_SHAPE = fails("chain-parse", "wrong-shape", SECOND);
const EDITED = fails("chain-signature", "edited", SECOND);
const BROKEN_LINK = fails("chain-link", "missing", SECOND);
const RESTARTED = fails("chain-link", "restarted", { line: 3 });
const SOME_HASH = sha256Hex("some receipt");

/** @param {Dialect} dialect */
const pair = (dialect, options = {}) => chainOf(dialect, { length: 2, ...options });

/**
 * Two receipts, the second changed before it was signed.
 * @param {Dialect} dialect
 * @param {JsonObject} changes
 */
const signedWith = (dialect, changes) => jsonLines(pair(dialect, { amend: { 1: changes } }));

/**
 * Two receipts, the second changed after it was signed.
 * @param {Dialect} dialect
 * @param {JsonObject} changes
 */
const editedWith = (dialect, changes) => jsonLines(editedAt(pair(dialect), 1, changes));

/** @param {Dialect} dialect */
const twoChains = (dialect) => jsonLines([...pair(dialect), ...pair(dialect, { seed: "second" })]);

/** @param {string} digits whose nearest double is 2^53, which is what was signed */
const withAmountSpelled = (digits) =>
  jsonLines(
    editedAt(pair(lesson, { amend: { 1: { amount: 2 ** 53 } } }), 1, { amount: verbatim(digits) }),
  );

const [lessonFirst, lessonSecond] = pair(lesson);
const { signature: flatSignature, ...flatDraft } = pair(actaFlat)[0];

/** @type {Inputs} */
const LESSON = {
  "lesson-direct.jsonl": [jsonLines(chainOf(lessonDirect)), PINNED],
  "lesson-direct-edited.jsonl": [editedWith(lessonDirect, { tool_name: "other" }), EDITED],
  "lesson-direct-missing.jsonl": [jsonLines(chainOf(lessonDirect).toSpliced(1, 1)), BROKEN_LINK],
  "lesson-both-rules.jsonl": [jsonLines([lessonFirst, resignDirectly(lessonSecond)]), PINNED],
  "lesson-extra-member.jsonl": [signedWith(lesson, { trace: { 10: 1, 9: 2 } }), PINNED],
  "lesson-same-time.jsonl": [signedWith(lesson, { timestamp: lessonFirst.timestamp }), PINNED],
  "lesson-time-runs-backwards.jsonl": [
    signedWith(lesson, { timestamp: "2026-01-01T00:00:00Z" }),
    PINNED,
  ],
  "lesson-digits-kept.jsonl": [withAmountSpelled("9007199254740992"), passes({ not_covered: [] })],
  "lesson-digits-rounded.jsonl": [
    withAmountSpelled("9007199254740993"),
    passes({ not_covered: ["amount"] }),
  ],
  "lesson-member-added.jsonl": [editedWith(lesson, { approved: true }), EDITED],
  "lesson-alg-none.jsonl": [editedWith(lesson, { "signature.alg": "none" }), WRONG_SHAPE],
  "lesson-padded-signature.jsonl": [
    editedWith(lesson, { "signature.sig": `${lessonSecond.signature.sig}==` }),
    WRONG_SHAPE,
  ],
  "lesson-no-sequence.jsonl": [signedWith(lesson, { sequence: undefined }), WRONG_SHAPE],
  "lesson-no-link.jsonl": [signedWith(lesson, { previous_receipt_hash: undefined }), WRONG_SHAPE],
  "lesson-fractional-sequence.jsonl": [signedWith(lesson, { sequence: 1.5 }), WRONG_SHAPE],
  "lesson-malformed-link.jsonl": [
    signedWith(lesson, { previous_receipt_hash: "sha256:1234" }),
    fails("chain-parse", "malformed-link", SECOND),
  ],
  "lesson-lone-surrogate.jsonl": [signedWith(lesson, { note: "\ud83d" }), fails("chain-parse")],
  "lesson-dressed-up-acta.json": [
    prettyJson(lessonDirect.sign(flatDraft, ciKey)),
    fails("chain-parse", "wrong-shape"),
  ],
  ...each({ "lesson-sequence-skips.jsonl": 2, "lesson-sequence-stalls.jsonl": 0 }, (sequence) => [
    signedWith(lesson, { sequence }),
    fails("chain-link", "sequence", SECOND),
  ]),
  "lesson-starts-at-one.jsonl": [
    jsonLines(pair(lesson, { amend: { 0: { sequence: 1 }, 1: { sequence: 2 } } })),
    fails("chain-link", "sequence", { line: 1 }),
  ],
  "lesson-restarted.jsonl": [twoChains(lesson), RESTARTED],
};

/** @param {JsonObject} receipt */
function resignDirectly({ signature, ...draft }) {
  return lessonDirect.sign(draft, ciKey);
}

/** @param {string} [draft] */
function payloadLinked(draft) {
  const spec = draft && `draft-farley-acta-signed-receipts-${draft}`;
  const members = { spec, issuer_id: ["01", "02"].includes(draft ?? "") ? "example" : ciKey.kid };
  /** @type {Dialect} */
  const dialect = { ...acta, linkTo: ({ payload }) => `sha256:${canonicalHash(payload)}` };
  return jsonLines(pair(dialect, { amend: { 0: members, 1: members } }));
}

/** @param {unknown} link */
const loneLinkedTo = (link) =>
  prettyJson(pair(acta, { amend: { 0: { previousReceiptHash: link } } })[0]);

const MALFORMED_LINKS = {
  "acta-link-upper-case.json": SOME_HASH.toUpperCase(),
  "acta-link-short.json": `sha256:${SOME_HASH.slice(1)}`,
  "acta-link-long.json": `${SOME_HASH}00`,
  "acta-link-empty.json": "",
  "acta-link-number.json": 7,
};

const [actaFirst, actaSecond] = pair(acta);
const flatAfterEnvelope = { "payload.previousReceiptHash": acta.linkTo(actaFirst) };

/** @param {string} link */
const topLevelLink = (link) =>
  signedWith(actaFlat, { "payload.previousReceiptHash": undefined, previousReceiptHash: link });

/** @type {Inputs} */
const ACTA = {
  "acta-two-chains.jsonl": [twoChains(acta), passes({ count: 4 })],
  "acta-null-link.jsonl": [signedWith(acta, { previousReceiptHash: null }), PINNED],
  "acta-prefixed-link.jsonl": [
    signedWith(acta, { previousReceiptHash: `sha256:${acta.linkTo(actaFirst)}` }),
    PINNED,
  ],
  "acta-unsigned-member.jsonl": [editedWith(acta, { note: "added later" }), PINNED],
  "acta-then-flat.jsonl": [
    jsonLines([actaFirst, pair(actaFlat, { amend: { 1: flatAfterEnvelope } })[1]]),
    PINNED,
  ],
  "acta-draft-01.jsonl": [payloadLinked("01"), PINNED],
  "acta-draft-02.jsonl": [payloadLinked("02"), PINNED],
  "acta-draft-03-payload-link.jsonl": [payloadLinked("03"), BROKEN_LINK],
  "acta-payload-link.jsonl": [payloadLinked(), BROKEN_LINK],
  "acta-alg-none.jsonl": [
    editedWith(acta, { "signature.alg": "none" }),
    cannotJudge("chain-signature", "unsupported-algorithm"),
  ],
  "acta-no-issuer.jsonl": [signedWith(acta, { issuer_id: undefined }), WRONG_SHAPE],
  "acta-no-time.jsonl": [signedWith(acta, { issued_at: undefined }), WRONG_SHAPE],
  "acta-signature-in-payload.jsonl": [signedWith(acta, { signature: flatSignature }), WRONG_SHAPE],
  "acta-other-issuer.jsonl": [
    signedWith(acta, { issuer_id: "example:other" }),
    fails("chain-parse", "issuer-mismatch", SECOND),
  ],
  "acta-signed-digest.jsonl": [
    editedWith(acta, {
      "signature.sig": ciKey.sign(sha256(canonicalize(actaSecond.payload))).toString("hex"),
    }),
    EDITED,
  ],
  ...each(MALFORMED_LINKS, (link) => [loneLinkedTo(link), fails("chain-parse", "malformed-link")]),
  "acta-link-sha512.json": [
    loneLinkedTo(`sha512:${SOME_HASH.repeat(2)}`),
    cannotJudge("chain-link", "unsupported-algorithm"),
  ],
  "acta-flat-top-level-link.jsonl": [topLevelLink(actaFlat.linkTo(pair(actaFlat)[0])), PINNED],
  "acta-flat-top-level-link-broken.jsonl": [topLevelLink(SOME_HASH), BROKEN_LINK],
  "acta-flat-no-version.jsonl": [signedWith(actaFlat, { v: undefined }), WRONG_SHAPE],
};

const AGT_EDITS = {
  "agt-agent-edited.jsonl": { agent_did: "did:example:other" },
  "agt-args-edited.jsonl": { args_hash: SOME_HASH },
  "agt-decision-edited.jsonl": { cedar_decision: "deny" },
  "agt-policy-edited.jsonl": { cedar_policy_id: "allow-all" },
  "agt-id-edited.jsonl": { receipt_id: "other" },
  "agt-time-edited.jsonl": { timestamp: 1 },
  "agt-session-edited.jsonl": { session_id: null },
  "agt-payload-hash-wrong.jsonl": { payload_hash: SOME_HASH },
  "agt-payload-hash-recomputed.jsonl": edit(
    pair(agt, { amend: { 1: { tool_name: "other" } } })[1],
    {
      signature: pair(agt)[1].signature,
    },
  ),
};

/** @type {Inputs} */
const AGT = {
  "agt-fractional-time.jsonl": [
    signedWith(agt, { timestamp: SAMPLE_TIME.getTime() / 1000 + 60.123456 }),
    PINNED,
  ],
  "agt-saved-by-javascript.json": [prettyJson(JSON.parse(prettyJson(pair(agt)))), PINNED],
  "agt-no-session.jsonl": [signedWith(agt, { session_id: null }), PINNED],
  "agt-unsigned-member.jsonl": [editedWith(agt, { error: "added later" }), PINNED],
  ...each(AGT_EDITS, (changes) => [editedWith(agt, changes), EDITED]),
  "agt-no-signature.jsonl": [
    editedWith(agt, { signature: null, signer_public_key: null }),
    fails("chain-signature", "signature-missing", SECOND),
  ],
  "agt-no-tool.jsonl": [signedWith(agt, { tool_name: undefined }), WRONG_SHAPE],
  "agt-restarted.jsonl": [twoChains(agt), RESTARTED],
};

const KEY_CHANGED = fails("chain-signature", "other-signer", { line: 6 });
const KEY_NEEDED = cannotJudge("chain-signature", "key-needed");
const OTHER_KID = "--key keys/ci-other-kid.jwks.json";

/** @type {Runs} */
const SIGNERS = {
  "lesson-key-changes": ["chains/lesson-rotated.jsonl", KEY_CHANGED],
  "lesson-edited": ["chains/lesson-member-added.jsonl", EDITED],
  "agt-carried-key": ["chains/agt.jsonl", passes({ signer: "self-attested" })],
  "agt-key-changes": ["chains/agt-rotated.jsonl", KEY_CHANGED],
  "acta-no-key": ["chains/acta.jsonl", KEY_NEEDED],
  "acta-flat-no-key": ["chains/acta-flat.jsonl", KEY_NEEDED],
  "acta-no-key-but-a-gap": ["chains/acta-missing.jsonl", { exit: 1 }],
  "acta-bare-key": [`chains/acta.jsonl ${PIN_CI}`, PINNED],
  "acta-bare-key-edited": [`chains/acta-edited.jsonl ${PIN_CI}`, fails("chain-signature")],
  "acta-other-kid": [
    `chains/acta.jsonl ${OTHER_KID}`,
    fails("chain-signature", "other-signer", { line: 1 }),
  ],
  "lesson-has-no-kid": [`chains/lesson.jsonl ${OTHER_KID}`, PINNED],
};

/** @param {Suite} suite */
export function addDialects(suite) {
  suite.addInputs("chains", { ...LESSON, ...ACTA, ...AGT }, PIN_SET);
  suite.addRuns("signers", SIGNERS);
}
