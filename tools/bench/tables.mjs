// The benchmark's results as Markdown tables.

/** @import { Goal } from "./goals.mjs" */
/** @import { Job } from "./jobs.mjs" */
/** @typedef {Map<string, {ms: number, megabytes?: number}>} Results by run name */

/** @param {number} value */
const rounded = (value) =>
  value.toLocaleString(
    "en-US",
    value < 1000 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );

/** @param {Job} job */
const describeInput = ({ count, unit }) => `${count.toLocaleString("en-US")} ${unit}`;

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
  /** @param {string} run */
  const cell = (run) => {
    const result = results.get(run);
    const memory = result?.megabytes ? `, ${rounded(result.megabytes)} MB` : "";
    return result ? `${rounded(result.ms)} ms${memory}` : "";
  };
  const rows = jobs.map((job) => [
    job.name,
    describeInput(job),
    cell(job.name),
    ...peers.map((peer) => cell(`${job.name}/${peer}`)),
  ]);
  return table(["Job", "Input", "agent-receipt", ...peers], rows);
}

/**
 * Leaves out the goals whose runs were not made.
 * @param {Goal[]} goals
 * @param {Results} results
 */
export function goalsTable(goals, results) {
  const rows = goals.flatMap(({ figure, of, per, atLeast = 0, atMost = Infinity }) => {
    const measured = results.get(of)?.[figure];
    const base = per ? results.get(per)?.[figure] : 1;
    if (measured === undefined || base === undefined) return [];
    const value = measured / base;
    const unit = per ? "×" : " MB";
    return [
      [
        `${figure === "ms" ? "Time" : "Memory"} of ${of}${per ? ` ÷ ${per}` : ""}`,
        rounded(value) + unit,
        (atLeast ? `at least ${atLeast}` : `at most ${atMost}`) + unit,
        value >= atLeast && value <= atMost ? "met" : "**missed**",
      ],
    ];
  });
  return table(["Measure", "Result", "Goal", "Status"], rows);
}
