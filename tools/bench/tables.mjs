// The benchmark's results as Markdown tables.

import { GOALS, GROWTH } from "./goals.mjs";

/** @import { Job } from "./jobs.mjs" */
/** @typedef {{ms: number, megabytes?: number}} Result */
/** @typedef {Map<string, Result>} Results by run name */

/** @param {number} value */
const rounded = (value) =>
  value.toLocaleString(
    "en-US",
    value < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );

/** @param {Job} job */
const describeInput = ({ count, unit }) => `${count.toLocaleString("en-US")} ${unit}`;

/** @param {Result | undefined} result */
function describeResult(result) {
  const memory = result?.megabytes ? `, ${rounded(result.megabytes)} MB` : "";
  return result ? `${rounded(result.ms)} ms${memory}` : "";
}

/**
 * @param {string[]} header
 * @param {string[][]} rows
 */
function table(header, rows) {
  if (rows.length === 0) return "";
  const lines = [header, header.map(() => "---"), ...rows];
  return lines.map((cells) => `| ${cells.join(" | ")} |\n`).join("");
}

/**
 * @param {Job[]} jobs
 * @param {Results} results
 * @param {string[]} columns peers, or other ways to call us
 */
export function figuresTable(jobs, results, columns) {
  const peers = columns.filter((peer) => jobs.some(({ name }) => results.has(`${name}/${peer}`)));
  const cell = (/** @type {string} */ run) => describeResult(results.get(run));
  const rows = jobs.map((job) => [
    job.name,
    describeInput(job),
    cell(job.name),
    ...peers.map((peer) => cell(`${job.name}/${peer}`)),
  ]);
  return table(["Job", "Input", "agent-receipt", ...peers], rows);
}

/** @type {(text: string, isMet: boolean) => string} */
const judged = (text, isMet) => (isMet ? text : `${text} **missed**`);

/**
 * Each job that also ran at ten times its size.
 * @param {Job[]} jobs
 * @param {Results} results
 */
export function growthTable(jobs, results) {
  const rows = jobs.flatMap((job) => {
    const [small, large] = [results.get(job.name), results.get(`${job.name}-x10`)];
    if (!small?.megabytes || !large?.megabytes) return [];
    const [time, memory] = [large.ms / small.ms, large.megabytes / small.megabytes];
    const each = (1000 * (large.megabytes - small.megabytes)) / (9 * job.count);
    const growth =
      job.grows === "by item"
        ? judged(`${rounded(each)} KB an item`, each <= GROWTH.kilobytesAnItem)
        : judged(`${rounded(memory)}×`, job.grows === "any" || memory <= GROWTH.constantMemory);
    const figures = [small, large].map(describeResult);
    const slower = judged(`${rounded(time)}×`, time <= GROWTH.time);
    return [[job.name, describeInput(job), ...figures, slower, growth]];
  });
  return table(["Job", "Input", "At that size", "At ten times", "Time", "Memory"], rows);
}

/**
 * Leaves out the goals whose runs were not made.
 * @param {Results} results
 */
export function goalsTable(results) {
  const rows = GOALS.flatMap(({ of, per, atLeast = 0, atMost = Infinity }) => {
    const [measured, base] = [results.get(of), results.get(per)];
    if (!measured || !base) return [];
    const ratio = measured.ms / base.ms;
    const result = judged(`${rounded(ratio)}×`, ratio >= atLeast && ratio <= atMost);
    return [[`${of} ÷ ${per}`, atLeast ? `at least ${atLeast}` : `at most ${atMost}`, result]];
  });
  return table(["Time of", "Goal", "Result"], rows);
}
