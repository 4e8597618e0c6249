// Trades: one for each settlement and one for each fault. The server always computes
// `receipt_hash` again after its edit, unless that hash is the fault.

import { base64, sha256Hex } from "../issuer/digest.mjs";
import { edit, prettyJson } from "../issuer/json.mjs";
import { sampleJob } from "../issuer/samples.mjs";
import { draftStep, signStep, tradeFile, tradeReceipt } from "../issuer/trade.mjs";
import { SEED, otherKey } from "./fixtures.mjs";
import { each, fails, passes } from "./suite.mjs";

/** @import { JsonObject } from "../issuer/json.mjs" */
/** @import { TestKey } from "../issuer/keys.mjs" */
/** @import { Inputs, Runs, Suite } from "./suite.mjs" */

export const job = sampleJob(SEED);

const SUBMITTED = ["create", "claim", "submit"];
export const accepted = tradeReceipt(job, [...SUBMITTED, "accept"], "accepted");
export const timeout = tradeReceipt(job, SUBMITTED, "timeout");
const disputed = tradeReceipt(job, [...SUBMITTED, "dispute"], "disputed");
const refunded = tradeReceipt(job, [...SUBMITTED, "dispute", "refund"], "refunded");
const cancelled = tradeReceipt(job, ["create", "cancel"], "cancelled");
const unsubmitted = tradeReceipt(job, ["create", "claim"], "expired");

const OTHER_HASH = sha256Hex("other");
const OTHER_CONTRACT = { "payload.contract_hash": OTHER_HASH };
const OTHER_OUTPUT = { "payload.submission_hash": OTHER_HASH };
const OTHER_JOB = { "payload.job_id": "job_other" };

/**
 * @param {JsonObject} receipt
 * @param {JsonObject} changes by the server
 */
export const served = (receipt, changes = {}) => prettyJson(tradeFile(edit(receipt, changes)));

/**
 * A step that was really signed, with these changes to its envelope.
 * @param {string} action
 * @param {JsonObject} changes
 * @param {TestKey} [key]
 */
function proof(action, changes = {}, key) {
  const step = draftStep(job, action);
  return signStep({ envelope: edit(step.envelope, changes), key: key ?? step.key });
}

/**
 * @param {JsonObject} receipt
 * @param {Parameters<typeof proof>} step
 */
export const withStep = (receipt, ...step) =>
  served(receipt, { [`proofs.${step[0]}`]: proof(...step) });

/**
 * @param {JsonObject} receipt
 * @param {string} action
 * @param {import("../issuer/trade.mjs").Party} party
 */
const withActor = (receipt, action, { id, key }) =>
  withStep(receipt, action, { actor_id: id }, key);

/** @param {string} settlement */
const settles = (settlement) => passes({ family: "trade", signer: "self-attested", settlement });

/** @type {Inputs} */
const HONEST = {
  "accepted.json": [served(accepted), settles("accepted")],
  "timeout.json": [served(timeout), settles("timeout")],
  "disputed.json": [served(disputed), settles("disputed")],
  "refunded.json": [served(refunded), settles("refunded")],
  "cancelled.json": [served(cancelled), settles("cancelled")],
  "unsubmitted.json": [served(unsubmitted), settles("unsubmitted")],
  "refunded-by-requester.json": [withActor(refunded, "refund", job.requester), settles("refunded")],
  "accepted-after-dispute.json": [withStep(accepted, "dispute"), settles("accepted")],
  "proofs-as-array.json": [
    served(accepted, { proofs: Object.values(accepted.proofs).reverse() }),
    settles("accepted"),
  ],
  "proof-under-other-name.json": [
    served(disputed, { "proofs.accept": proof("dispute"), "proofs.dispute": null }),
    settles("disputed"),
  ],
  "other-fee.json": [served(accepted, { fee: 50 }), settles("accepted")],
  "lone-proof.json": [prettyJson(proof("claim")), passes({ family: "trade" })],
};

const stranger = { id: "example-stranger", key: otherKey };
const forgedProof = edit(proof("claim"), { "envelope.payload.job_id": "job_other" });
const standardBase64 = base64(Buffer.from(proof("accept").signature, "base64url"));

/** Files by the check and the code that they must fail with. */
const FAULTS = {
  "trade-parse wrong-shape": {
    "no-proofs.json": served(accepted, { proofs: undefined }),
    "version-2.json": withStep(accepted, "accept", { version: 2 }),
    "unknown-action.json": withStep(timeout, "accept", { action: "approve" }),
    "no-actor.json": withStep(accepted, "accept", { actor_id: undefined }),
    "empty-reason.json": withStep(disputed, "dispute", { "payload.reason": "" }),
    "no-reason.json": withStep(disputed, "dispute", { "payload.reason": undefined }),
    "padded-signature.json": served(accepted, { "proofs.accept.signature": standardBase64 }),
  },
  "trade-parse step-repeated": {
    "step-repeated.json": served(accepted, { "proofs.cancel": proof("claim") }),
  },
  "trade-hash hash-mismatch": {
    "hash-mismatch.json": prettyJson(edit(tradeFile(accepted), { "receipt.fee": 50 })),
  },
  "trade-signature bad-signature": {
    "terms-edited.json": served(accepted, { "proofs.create.envelope.payload.reward": 999 }),
    "output-edited.json": served(timeout, { "proofs.submit.envelope.payload.output.text": "" }),
    "accept-forged.json": served(accepted, {
      "proofs.accept.signature": proof("accept", {}, otherKey).signature,
    }),
    "lone-proof-edited.json": prettyJson(forgedProof),
  },
  "trade-service service-mismatch": {
    "step-of-other-service.json": withStep(accepted, "accept", { service_id: "agtx:other" }),
  },
  "trade-binding step-missing": {
    "no-create.json": served(accepted, { "proofs.create": null }),
    "no-claim.json": served(timeout, { "proofs.claim": null }),
    "accept-without-submit.json": served(accepted, { "proofs.submit": null }),
    "dispute-without-submit.json": withStep(unsubmitted, "dispute"),
    "refund-without-submit.json": withStep(unsubmitted, "refund"),
  },
  "trade-binding contract-mismatch": {
    "create-of-other-terms.json": withStep(accepted, "create", { "payload.reward": 999 }),
    "create-of-other-request.json": withStep(accepted, "create", { request_id: "other" }),
    "claim-of-other-contract.json": withStep(accepted, "claim", OTHER_CONTRACT),
    "submit-of-other-contract.json": withStep(timeout, "submit", OTHER_CONTRACT),
    "accept-of-other-contract.json": withStep(accepted, "accept", OTHER_CONTRACT),
    "cancel-of-other-contract.json": withStep(cancelled, "cancel", OTHER_CONTRACT),
  },
  "trade-binding job-mismatch": {
    "submit-of-other-job.json": withStep(timeout, "submit", OTHER_JOB),
    "accept-of-other-job.json": withStep(accepted, "accept", OTHER_JOB),
  },
  "trade-binding submission-mismatch": {
    "output-swapped.json": withStep(accepted, "submit", { "payload.output.text": "" }),
    "dispute-of-other-output.json": withStep(disputed, "dispute", OTHER_OUTPUT),
    "refund-of-other-output.json": withStep(refunded, "refund", OTHER_OUTPUT),
  },
  "trade-parties wrong-role": {
    "accept-by-worker.json": withActor(accepted, "accept", job.worker),
    "dispute-by-worker.json": withActor(disputed, "dispute", job.worker),
    "cancel-by-stranger.json": withActor(cancelled, "cancel", stranger),
    "submit-by-requester.json": withActor(timeout, "submit", job.requester),
    "refund-by-stranger.json": withActor(refunded, "refund", stranger),
  },
  "trade-parties key-changed": {
    "accept-with-other-key.json": withStep(accepted, "accept", {}, otherKey),
    "submit-with-other-key.json": withStep(accepted, "submit", {}, otherKey),
    "refund-with-other-key.json": withStep(refunded, "refund", {}, job.requester.key),
  },
  "trade-settlement settlement-conflict": {
    "accepted-and-refunded.json": withStep(accepted, "refund"),
    "accepted-and-cancelled.json": withStep(accepted, "cancel"),
    "refunded-and-cancelled.json": withStep(refunded, "cancel"),
  },
  "trade-settlement outcome-unsigned": {
    "timeout-called-accepted.json": served(timeout, { outcome: "accepted" }),
    "timeout-called-approved.json": served(timeout, { outcome: "approved" }),
    "timeout-with-reason-approved.json": served(timeout, { reason: "approved" }),
    "dispute-called-timeout.json": served(disputed, { outcome: "timeout" }),
    "accepted-with-reason-timeout.json": served(accepted, { reason: "timeout" }),
  },
  "trade-claims claim-mismatch": {
    "reward-raised.json": served(accepted, { reward: 999 }),
    "claims-other-title.json": served(accepted, { title: "Something else" }),
    "claims-other-service.json": served(accepted, { service_id: "agtx:other" }),
    "claims-other-job.json": served(accepted, { job_id: "job_other" }),
    "claims-other-contract.json": served(accepted, { contract_hash: OTHER_HASH }),
    "claims-other-submission.json": served(accepted, { submission_hash: OTHER_HASH }),
    "claims-other-requester.json": served(accepted, { requester_id: stranger.id }),
    "claims-other-worker.json": served(accepted, { worker_id: stranger.id }),
  },
};

export const ACCEPTED = "trades/accepted.json";
const [REQUESTER, WORKER, OTHER] = ["requester", "worker", "other"].map((id) => `keys/${id}.pem`);
const PINNED = passes({ signer: "pinned" });
const OTHER_SIGNER = fails("trade-parties", "other-signer");
const OTHER_SERVICE = fails("trade-service", "service-mismatch");

/** @type {Runs} */
const PINS = {
  service: [`${ACCEPTED} --service ${job.service}`, passes()],
  "other-service": [`${ACCEPTED} --service agtx:other`, OTHER_SERVICE],
  both: [`${ACCEPTED} --requester-key ${REQUESTER} --worker-key ${WORKER}`, PINNED],
  "both-by-key": [`${ACCEPTED} --key ${REQUESTER} --key ${WORKER}`, PINNED],
  "worker-by-key": [`${ACCEPTED} --requester-key ${REQUESTER} --key ${WORKER}`, PINNED],
  "only-signer": [`trades/cancelled.json --requester-key ${REQUESTER}`, PINNED],
  "only-requester": [`${ACCEPTED} --requester-key ${REQUESTER}`, settles("accepted")],
  "only-worker": [`${ACCEPTED} --worker-key ${WORKER}`, settles("accepted")],
  "other-requester": [`${ACCEPTED} --requester-key ${OTHER}`, OTHER_SIGNER],
  "other-worker": [`${ACCEPTED} --worker-key ${OTHER}`, OTHER_SIGNER],
  swapped: [`${ACCEPTED} --requester-key ${WORKER} --worker-key ${REQUESTER}`, OTHER_SIGNER],
  "key-for-one-party": [`${ACCEPTED} --key ${REQUESTER}`, OTHER_SIGNER],
  "own-key-decides": [
    `${ACCEPTED} --requester-key ${OTHER} --key ${REQUESTER} --key ${WORKER}`,
    OTHER_SIGNER,
  ],
  "no-signed-time": [
    `${ACCEPTED} --worker-key keys/worker-window.jwk.json`,
    fails("trade-parties", "key-window"),
  ],
  "lone-proof": [`trades/lone-proof.json --worker-key ${WORKER}`, PINNED],
  "lone-proof-other-key": [`trades/lone-proof.json --key ${OTHER}`, OTHER_SIGNER],
  "lone-proof-other-service": ["trades/lone-proof.json --service agtx:other", OTHER_SERVICE],
};

/** @param {Suite} suite */
export function addTrades(suite) {
  suite.addFiles("keys", {
    "requester.pem": job.requester.key.pem,
    "worker.pem": job.worker.key.pem,
    "worker-window.jwk.json": prettyJson({
      ...job.worker.key.jwk,
      valid_from: "2020-01-01T00:00:00Z",
    }),
  });
  suite.addInputs("trades", HONEST);
  for (const [finding, files] of Object.entries(FAULTS)) {
    const [check, code] = finding.split(" ");
    suite.addInputs(
      "trades",
      each(files, (text) => [text, fails(check, code)]),
    );
  }
  suite.addRuns("trade-pins", PINS);
}
