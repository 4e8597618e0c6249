// Collects the vectors' files, and the cases with what each must give.

/** @import { Files } from "../issuer/files.mjs" */
/** @import { JsonObject } from "../issuer/json.mjs" */

/**
 * @typedef {object} Expected
 * @property {0 | 1 | 2} exit
 * @property {string} [check] the first check that has a finding
 * @property {string} [code] that finding's code
 * @property {number} [line] from 1
 * @property {number} [index] from 0
 * @property {JsonObject} [item] members of the report's first item
 */

/** @typedef {Record<string, [content: string | Files, expected: Expected, flags?: string]>} Inputs */
/** @typedef {Record<string, [words: string, expected: Expected]>} Runs */

/** @typedef {{name: string, file?: string, value?: string}} Demand */
/**
 * @typedef {object} Case
 * @property {string} name
 * @property {boolean} gated whether the input must also open the gate
 * @property {string[]} input
 * @property {Demand[]} demands
 * @property {Expected} expected
 */

const FILE_DEMANDS = /key$|^(policy|commits|trusted-root|args|result|values|batch|chain-record)$/;

/**
 * Reads the tables' shorthand: paths, and demands as `--name value`, `--name=` or a lone switch.
 * @param {string} words
 */
function readWords(words) {
  /** @type {Demand[]} */
  const demands = [];
  const paths = words.replace(/--(require-logged)|--([a-z-]+)[ =](\S*)/g, (_, lone, name, text) => {
    const kind = FILE_DEMANDS.test(name) ? "file" : "value";
    demands.push(lone ? { name: lone } : { name, [kind]: text });
    return "";
  });
  return { input: paths.trim().split(/ +/), demands };
}

export class Suite {
  /** @type {Files} */
  files = {};
  /** @type {Case[]} */
  cases = [];

  /**
   * @param {string} folder
   * @param {Files} files
   */
  addFiles(folder, files) {
    for (const [name, content] of Object.entries(files)) {
      const path = `${folder}/${name}`;
      if (path in this.files) throw new Error(`two vectors write ${path}`);
      this.files[path] = content;
    }
  }

  /**
   * Adds each input, a file or a folder, with a case that verifies it.
   * @param {string} folder
   * @param {Inputs} inputs
   * @param {string} usualFlags for the inputs that give none
   */
  addInputs(folder, inputs, usualFlags = "") {
    for (const [name, [content, expected, flags = usualFlags]] of Object.entries(inputs)) {
      if (typeof content === "string") this.addFiles(folder, { [name]: content });
      else this.addFiles(`${folder}/${name}`, content);
      this.addRuns(folder, { [name]: [`${folder}/${name} ${flags}`, expected] });
    }
  }

  /**
   * Adds cases on files that the suite already has.
   * @param {string} group
   * @param {Runs} runs
   */
  addRuns(group, runs, command = "verify") {
    for (const [title, [words, expected]] of Object.entries(runs)) {
      const name = `${group}/${title.replace(/\.jsonl?$/, "")}`;
      if (this.cases.some((other) => other.name === name)) throw new Error(`two cases: ${name}`);
      this.cases.push({ name, gated: command === "gate", ...readWords(words), expected });
    }
  }
}

/**
 * @param {JsonObject} [item]
 * @returns {Expected}
 */
export const passes = (item) => ({ exit: 0, item });

/**
 * @param {string} check
 * @param {string} [code] left out where more than one reading is fair
 * @param {{line?: number, index?: number}} [place]
 * @returns {Expected}
 */
export const fails = (check, code, place) => ({ exit: 1, check, code, ...place });

/**
 * @param {string} [check]
 * @param {string} [code]
 * @returns {Expected}
 */
export const cannotJudge = (check, code) => ({ exit: 2, check, code });

/**
 * A failure that is known by its code, whichever check makes it.
 * @param {string} [code]
 * @param {{line?: number, index?: number}} [place]
 * @returns {Expected}
 */
export const failsWith = (code, place) => ({ exit: 1, code, ...place });

/**
 * Makes a table of inputs or runs from a table of what differs between them.
 * @template Variant
 * @template {unknown[]} Row
 * @param {Record<string, Variant>} variants
 * @param {(variant: Variant) => [...Row]} toRow
 * @returns {Record<string, Row>}
 */
export const each = (variants, toRow) =>
  Object.fromEntries(Object.entries(variants).map(([name, variant]) => [name, toRow(variant)]));

/**
 * Repeats a member in JSON text, which no object can do.
 * @param {string} json
 * @param {string} key
 * @param {unknown} firstValue
 */
export const withDuplicate = (json, key, firstValue) =>
  json.replace(`"${key}":`, `"${key}": ${JSON.stringify(firstValue)}, "${key}":`);
