// Usage: node web/build.mjs
// Builds target/web/agent-receipt.html, and prints its path. It needs cargo with the
// wasm32-unknown-unknown target, and the wasm-bindgen program of the version in web/Cargo.toml.

import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readFileSync, readdirSync, statSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { gzipSync } from "node:zlib";

process.chdir(fileURLToPath(new URL("..", import.meta.url)));
const OUT = "target/web";
const TARGET = "wasm32-unknown-unknown";
/** The example's items, by their names there. */
const EXAMPLE = {
  "signed-change": "bundles/signed",
  "failed-work": "bundles/failed-work",
  backdated: "bundles/backdated",
  "calls.jsonl": "chains/lesson.jsonl",
};

/** @param {string} path */
const text = (path) => readFileSync(path, "utf8");

/** @param {string[]} command */
const run = ([program, ...args]) => execFileSync(program, args, { stdio: "inherit" });

/** @param {string} source */
const allowed = (source) => `'sha256-${createHash("sha256").update(source).digest("base64")}'`;

/**
 * @param {string} attributes
 * @param {string} source
 */
function script(attributes, source) {
  if (/<\/script|<!--/i.test(source)) throw new Error("a script would end its own element");
  return `<script${attributes}>${source}</script>`;
}

/**
 * @param {string} path in the page
 * @param {string} source
 * @returns {{path: string, base64: string}[]}
 */
const filesOf = (path, source) =>
  statSync(source).isFile()
    ? [{ path, base64: readFileSync(source, "base64") }]
    : readdirSync(source)
        .sort()
        .flatMap((name) => filesOf(`${path}/${name}`, join(source, name)));

const build = ["--manifest-path=web/Cargo.toml", `--target=${TARGET}`, `--target-dir=${OUT}`];
const simd = `--config=target.${TARGET}.rustflags=["-Ctarget-feature=+simd128"]`;
run(["cargo", "build", "--release", "--locked", simd, ...build]);
const compiled = `${OUT}/${TARGET}/release/agent_receipt_web.wasm`;
run([
  "wasm-bindgen",
  "--target=no-modules",
  "--remove-name-section",
  "--remove-producers-section",
  `--out-dir=${OUT}`,
  "--out-name=library",
  compiled,
]);

const example = [
  ...Object.entries(EXAMPLE).flatMap(([name, path]) =>
    filesOf(`example/${name}`, `test-vectors/${path}`),
  ),
  { flag: "--key", ...filesOf("example-key.pem", "test-vectors/keys/ci.pem")[0] },
];
const data = {
  library: gzipSync(readFileSync(`${OUT}/library_bg.wasm`), { level: 9 }).toString("base64"),
  worker: text(`${OUT}/library.js`) + text("web/page/worker.js"),
  "example-files": JSON.stringify(example),
};
const code = ["verifier", "fields", "page"].map((name) => text(`web/page/${name}.js`)).join("\n");
const style = text("web/page/page.css");

/** @type {Record<string, string>} */
const parts = {
  // The worker and the workpaper's frame inherit this policy, so it allows the workpaper's own two.
  policy: [
    "default-src 'none'",
    "connect-src 'none'",
    "form-action 'none'",
    "base-uri 'none'",
    "worker-src blob:",
    "frame-src blob:",
    `script-src 'wasm-unsafe-eval' ${allowed(code)} ${allowed(text("src/report/templates/report.js"))}`,
    `style-src ${allowed(style)} ${allowed(text("src/report/templates/report.css"))}`,
  ].join("; "),
  version: text("Cargo.toml").split('version = "')[1].split('"')[0],
  style: `<style>${style}</style>`,
  scripts: [
    ...Object.entries(data).map(([id, source]) => script(` type="text/plain" id="${id}"`, source)),
    script("", code),
  ].join("\n"),
};
const page = `${OUT}/agent-receipt.html`;
writeFileSync(
  page,
  text("web/page/index.html").replace(/\{\{(\w+)\}\}/g, (_, name) => parts[name]),
);
console.log(page);
