// Bundles, evidence, approvals and trades with exactly one fault, at each place where it can stand,
// and honest ones whose JSON is hard to write right. isolated-chains.mjs has the chains.

import { sha256Hex } from "../issuer/digest.mjs";
import { signStatement } from "../issuer/dsse.mjs";
import { sealEvidence } from "../issuer/evidence.mjs";
import { edit, jsonLines, prettyJson } from "../issuer/json.mjs";
import { batchFile, draftStep, signStep, tradeFile, tradeReceipt } from "../issuer/trade.mjs";
import { workStatement } from "../issuer/work.mjs";
import { PIN_BOTH, act, agent, approve, approver, refund } from "./approvals.mjs";
import { AWKWARD, AWKWARD_TEXT, bundle, bundleRecording } from "./fixtures.mjs";
import { ciKey, evidence, forging, otherKey, receipt } from "./fixtures.mjs";
import { each, fails, passes } from "./suite.mjs";
import { ACCEPTED, accepted, job, served, withStep } from "./trades.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */
/** @import { Inputs, Suite } from "./suite.mjs" */

const OTHER_HASH = sha256Hex("other");
const NAMES = Object.keys(AWKWARD);

/** @type {(name: string) => Record<string, number>} */
const atEachPlace = (name) => ({
  [`${name}-first`]: 0,
  [`${name}-middle`]: 1,
  [`${name}-last`]: 2,
});

/** @type {(odd: JsonObject, place: number) => Record<string, string>} */
const withEvidence = (odd, place) => ({
  ...bundle,
  ...Object.fromEntries(
    [0, 1, 2].map((at) => [`evidence/${at}.json`, prettyJson(at === place ? odd : evidence)]),
  ),
});

/** @type {Inputs} */
const BUNDLES = {
  "seal/awkward-json": [
    bundleRecording({
      contractId: AWKWARD_TEXT,
      touched: NAMES,
      criticalPaths: NAMES.map((name) => ({ glob: "*", touched: [name, "a"] })),
      contractSnapshot: AWKWARD,
      reconciliation: AWKWARD,
      "actions.0.input": AWKWARD,
    }),
    passes(),
  ],
  "seal/empty-members": [
    bundleRecording({ actions: [], contentHashes: [], verdict: null, contractSnapshot: {} }),
    passes(),
  ],
  ...each(atEachPlace("signature/good"), (place) => {
    const keys = [otherKey, otherKey].toSpliced(place, 0, ciKey);
    const envelope = prettyJson(signStatement(workStatement(receipt), keys));
    return [{ ...bundle, "anchor.dsse.json": envelope }, passes()];
  }),
  "signature/forged": [
    {
      ...bundle,
      "anchor.dsse.json": prettyJson(signStatement(workStatement(receipt), [forging(ciKey)])),
    },
    fails("dsse-signature", "bad-signature"),
  ],
  ...each(atEachPlace("evidence/seal"), (place) => [
    withEvidence({ ...evidence, contentHash: OTHER_HASH }, place),
    fails("evidence-replay", "seal-mismatch"),
  ]),
  ...each(atEachPlace("evidence/id"), (place) => [
    withEvidence(sealEvidence({ ...evidence, receiptId: OTHER_HASH }), place),
    fails("evidence-replay", "receipt-id"),
  ]),
};

/** @type {(approval: JsonObject, changes?: JsonObject, key?: typeof agent) => string} */
const pair = (approval, changes, key) => jsonLines([approval, act(approval, changes, key)]);

const awkwardAction = { action: { ...refund(), params: AWKWARD } };
const { action_digest } = approve();

/** @type {Inputs} */
const APPROVALS = {
  "signature/awkward-json.jsonl": [pair(approve(approver, awkwardAction), awkwardAction), passes()],
  "signature/forged-approval.jsonl": [pair(approve(forging(approver))), fails("chain-signature")],
  "signature/forged-action.jsonl": [pair(approve(), {}, forging(agent)), fails("chain-signature")],
  "approval/digest-of-approval.jsonl": [
    pair(approve(approver, { action: refund(9), action_digest })),
    fails("chain-signature", "edited"),
  ],
  "approval/other-reference.jsonl": [
    pair(approve(), { parent_approval_ref: `sha256:${OTHER_HASH}` }),
    fails("call-approval", "approval-missing"),
  ],
};

const STEPS = ["create", "claim", "submit", "accept"];
const disputed = tradeReceipt(job, [...STEPS.slice(0, 3), "dispute"], "disputed");
const awkwardJob = { ...job, terms: { ...job.terms, notes: AWKWARD }, output: AWKWARD };

/** @param {string} name */
const atEachStep = (name) =>
  Object.fromEntries(STEPS.map((step) => [`${name}-${step}.json`, step]));

/** The contract hash is made from `create`'s service, so the other steps must bind to that one. */
function createdForOtherService() {
  const other = { ...job, service: "agtx:other" };
  const proofs = STEPS.slice(1).map((action) => {
    const { envelope, key } = draftStep(other, action);
    return [
      `proofs.${action}`,
      signStep({ envelope: { ...envelope, service_id: job.service }, key }),
    ];
  });
  return served(tradeReceipt(other, STEPS, "accepted"), Object.fromEntries(proofs));
}

/** @type {(trade: JsonObject, action: string) => string} */
const forged = (trade, action) => withStep(trade, action, {}, forging(draftStep(job, action).key));

const BAD_SIGNATURE = fails("trade-signature", "bad-signature");

/** @type {Inputs} */
const TRADES = {
  "signature/awkward-json.json": [served(tradeReceipt(awkwardJob, STEPS, "accepted")), passes()],
  ...each(atEachStep("signature/forged"), (step) => [forged(accepted, step), BAD_SIGNATURE]),
  "signature/forged-dispute.json": [forged(disputed, "dispute"), BAD_SIGNATURE],
  ...each(atEachStep("shape/version"), (step) => [
    withStep(accepted, step, { version: 2 }),
    fails("trade-parse", "wrong-shape"),
  ]),
  ...each(atEachStep("service/other"), (step) => [
    step === "create"
      ? createdForOtherService()
      : withStep(accepted, step, { service_id: "agtx:other" }),
    fails("trade-service", "service-mismatch"),
  ]),
  "binding/job-of-claim.json": [
    withStep(accepted, "claim", { "payload.job_id": "job_other" }),
    fails("trade-binding", "job-mismatch"),
  ],
  "binding/submission-of-accept.json": [
    withStep(accepted, "accept", { "payload.submission_hash": OTHER_HASH }),
    fails("trade-binding", "submission-mismatch"),
  ],
};

/** @param {Suite} suite */
function addBatches(suite) {
  const hashes = [tradeFile(accepted).receipt_hash, ...["a", "b", "c"].map(sha256Hex)].sort();
  const batches = {
    ...each(atEachPlace("swapped"), (at) => [hashes.toSpliced(at, 2, hashes[at + 1], hashes[at])]),
    ...each(atEachPlace("repeated"), (at) => [hashes.toSpliced(at, 0, hashes[at])]),
  };
  for (const [name, [listed]] of Object.entries(batches)) {
    const folder = "isolated/trade/batch";
    suite.addFiles(folder, { [`${name}.json`]: prettyJson(batchFile(job.service, listed)) });
    const words = `${ACCEPTED} --batch ${folder}/${name}.json`;
    suite.addRuns(folder, { [name]: [words, fails("trade-batch", "batch-order")] });
  }
}

/** @param {Suite} suite */
export function addIsolated(suite) {
  const awkwardEvidence = sealEvidence(edit(evidence, { summary: AWKWARD }));
  suite.addInputs("isolated/work/bundle", BUNDLES);
  suite.addInputs("isolated/evidence", {
    "seal/awkward-json.json": [prettyJson(awkwardEvidence), passes()],
  });
  suite.addInputs("isolated/tool-call/lesson-approval", APPROVALS, PIN_BOTH);
  suite.addInputs("isolated/trade", TRADES);
  addBatches(suite);
}
