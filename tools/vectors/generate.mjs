// Usage: node tools/vectors/generate.mjs [OUT_DIR]
// Replaces everything in OUT_DIR except README.md. The output is the same on every run.

import { existsSync, mkdirSync, readFileSync, readdirSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { writeFiles } from "../issuer/files.mjs";
import { prettyJson } from "../issuer/json.mjs";
import { addAnchors } from "./anchors.mjs";
import { addApprovals } from "./approvals.mjs";
import { addIssuerFolders } from "./issuer-folders.mjs";
import { addKeyForms } from "./key-forms.mjs";
import { addObsigna } from "./obsigna.mjs";
import { addProducers } from "./producers.mjs";
import { addBatches } from "./batches.mjs";
import { addBundles } from "./bundles.mjs";
import { addChains } from "./chains.mjs";
import { addDialects } from "./dialects.mjs";
import { addEnvelopes } from "./envelopes.mjs";
import { addEvidence } from "./evidence.mjs";
import { addGate } from "./gate.mjs";
import { addIntake } from "./intake.mjs";
import { addIsolated } from "./isolated.mjs";
import { addIsolatedChains } from "./isolated-chains.mjs";
import { addKeys } from "./keys.mjs";
import { addRevocation } from "./revocation.mjs";
import { addRoles } from "./roles.mjs";
import { addUnpinnedCopies, published } from "./rules.mjs";
import { sealVectors } from "./seals.mjs";
import { addSeveralChains } from "./several-chains.mjs";
import { Suite } from "./suite.mjs";
import { addTrades } from "./trades.mjs";

const TOPICS = [
  addBundles,
  addEnvelopes,
  addEvidence,
  addAnchors,
  addGate,
  addChains,
  addDialects,
  addSeveralChains,
  addIntake,
  addTrades,
  addBatches,
  addKeys,
  addRevocation,
  addRoles,
  addIssuerFolders,
  addApprovals,
  addProducers,
  addObsigna,
  addKeyForms,
  addIsolated,
  addIsolatedChains,
  addUnpinnedCopies,
];

/** @param {string} folder */
function clear(folder) {
  mkdirSync(folder, { recursive: true });
  const generated = readdirSync(folder).filter((name) => name !== "README.md");
  // A mistyped path must not empty a folder of other things.
  if (generated.length > 0 && !existsSync(join(folder, "vectors.json"))) {
    throw new Error(`${folder} holds other files and no vectors.json; choose an empty folder`);
  }
  for (const name of generated) rmSync(join(folder, name), { recursive: true });
}

const outDir = process.argv[2] ?? fileURLToPath(new URL("../../test-vectors", import.meta.url));
const suite = new Suite();
for (const addTopic of TOPICS) addTopic(suite);
const lines = published(suite.cases).map((one) => `  ${JSON.stringify(one)}`);

clear(outDir);
writeFiles(outDir, {
  "vectors.json": prettyJson(sealVectors),
  "cases.json": `[\n${lines.join(",\n")}\n]\n`,
  "adapter.py": readFileSync(new URL("adapter.py", import.meta.url)),
  ...suite.files,
});
console.log(`Wrote ${sealVectors.length} seal vectors and ${suite.cases.length} cases`);
