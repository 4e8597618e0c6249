// Usage: node tools/bench/page.mjs PATH
// Prints the milliseconds from the press of Verify until the browser page shows the verdict.

import assert from "node:assert/strict";
import { statSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { launch, open } from "../checks/browser.mjs";

const PAGE = fileURLToPath(new URL("../../target/web/agent-receipt.html", import.meta.url));
const [path] = process.argv.slice(2);

const browser = await launch();
const { page } = await open(browser, PAGE);
await page.waitForSelector("#verify:enabled");
const chooser = statSync(path).isFile() ? "input:not([webkitdirectory])" : "[webkitdirectory]";
await page.setInputFiles(`#receipts ${chooser}`, path, { timeout: 0 });
await page.waitForSelector("#receipts li");
// A person takes at least this long, and the browser is still starting.
await page.waitForTimeout(1000);
const milliseconds = await page.evaluate(`new Promise((resolve) => {
  const start = performance.now();
  const status = document.getElementById("status");
  const look = () => status.className && resolve(performance.now() - start);
  new MutationObserver(look).observe(status, { childList: true });
  document.getElementById("verify").click();
})`);
assert.equal(await page.getAttribute("#status", "class"), "pass");
console.log(String(milliseconds));
await browser.close();
