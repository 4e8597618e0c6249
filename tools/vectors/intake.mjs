// Folders as they arrive: content decides what a file is, and nothing goes unread.

import { jsonLines, prettyJson } from "../issuer/json.mjs";
import { lesson } from "../issuer/tool-call.mjs";
import { CHAIN_LENGTH, chainOf, editedAt } from "./chain-builder.mjs";
import { PIN_CI, bundle } from "./fixtures.mjs";
import { cannotJudge, each, fails, passes } from "./suite.mjs";

/** @import { Inputs, Runs, Suite } from "./suite.mjs" */

const chain = chainOf(lesson);
const edited = editedAt(chain, 2, { tool_name: "delete_order" });
const log = { "calls.jsonl": jsonLines(chain) };

const WHOLE = passes({ family: "tool-call", signer: "pinned", count: CHAIN_LENGTH });
const EDITED = fails("chain-signature", "edited");

const LOG_NAMES = {
  log: "calls.log",
  bare: "calls",
  rotated: "calls.jsonl.1",
  picture: "calls.png",
  hidden: ".calls",
};

/** @type {Inputs} */
const RENAMED = Object.fromEntries(
  Object.entries(LOG_NAMES).flatMap(([title, name]) => [
    [`named-${title}`, [{ [name]: jsonLines(chain) }, WHOLE]],
    // The bundle would pass the folder if the log went unread.
    [
      `named-${title}-edited`,
      [
        { ...bundle, [name]: jsonLines(edited) },
        { ...EDITED, line: 3 },
      ],
    ],
  ]),
);

/** @param {object[]} receipts */
const exported = (receipts) => prettyJson({ exported_by: "example-gateway", receipts });

/** Each has a member named `signature`, and none has a dialect's own marks. */
const OTHER_SIGNED_JSON = {
  "token.json": prettyJson({
    protected: "eyJhbGciOiJFZERTQSJ9",
    payload: "e30",
    signature: "c2ln",
  }),
  "note.json": prettyJson({ type: "Note", signature: { type: "ExampleSignature", value: "c2ln" } }),
  "login.json": prettyJson({ message: "Sign in to the shop", v: 28, signature: "0x5167" }),
  "hooks.jsonl": jsonLines([{ payload: { order: "A-17" }, signature: "sha256=5167" }]),
  "functions.json": prettyJson([{ tool_name: "find_order", signature: "(id: string) => Order" }]),
};

/** Only the marks of formats that are known, and not verified. */
const UNVERIFIED_FORMATS = {
  "format-pipelock": { action_record: { action: "fetch" }, signer_key: "5167" },
  "format-treeship": { type: "treeship/example/v1" },
  "format-signet": {
    action: { tool: "find_order" },
    signer: { name: "example-bot" },
    sig: "ed25519:c2ln",
  },
};

/**
 * @param {number} start
 * @param {number} end
 */
const piece = (start, end) => jsonLines(chain.slice(start, end));

/** @type {Inputs} */
const FOLDERS = {
  "under-a-member": [
    { "export.json": exported(chain) },
    passes({ count: CHAIN_LENGTH, not_covered: ["exported_by"] }),
  ],
  "under-a-member-edited": [{ ...bundle, "export.json": exported(edited) }, EDITED],
  "under-a-member-missing": [
    { "export.json": exported(chain.toSpliced(2, 1)) },
    fails("chain-link", "missing"),
  ],
  rotated: [
    {
      "calls.jsonl": "",
      "calls.jsonl.1": piece(4, 6),
      "calls.jsonl.2": piece(2, 4),
      "calls.jsonl.3": piece(0, 2),
    },
    passes(),
  ],
  "empty-beside-another-log": [{ ...log, "other.jsonl": "" }, cannotJudge()],
  "other-signed-json": [{ ...log, ...OTHER_SIGNED_JSON }, WHOLE],
  "only-other-signed-json": [OTHER_SIGNED_JSON, cannotJudge()],
  "json-with-comments": [
    { ...log, "editor/settings.json": "// Tabs, please.\n{}\n" },
    cannotJudge(),
  ],
  ...each(UNVERIFIED_FORMATS, (marks) => [
    { ...log, "other.json": prettyJson(marks) },
    cannotJudge(),
  ]),
};

const COMMENTED = "deliveries/json-with-comments";

/** @type {Runs} */
const FLAGS = {
  "rotated-with-head": [`deliveries/rotated --head ${lesson.linkTo(chain[5])}`, passes()],
  "named-and-given": ["deliveries/named-bare/calls", WHOLE],
  "excluded-by-name": [`${COMMENTED} --exclude settings.json`, WHOLE],
  "excluded-by-glob": [`${COMMENTED} --exclude *.json`, WHOLE],
  "excluded-with-its-folder": [`${COMMENTED} --exclude **/editor/**`, WHOLE],
  "excluded-everything": [`${COMMENTED} --exclude *.json --exclude *.jsonl`, cannotJudge()],
  "excluded-middle-of-a-chain": [
    "deliveries/rotated --exclude calls.jsonl.2",
    fails("chain-link", "missing"),
  ],
};

/** @param {Suite} suite */
export function addIntake(suite) {
  suite.addInputs("deliveries", { ...RENAMED, ...FOLDERS }, PIN_CI);
  suite.addRuns(
    "deliveries",
    each(FLAGS, ([words, expected]) => [`${words} ${PIN_CI}`, expected]),
  );
}
