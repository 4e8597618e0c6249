import { execFileSync } from "node:child_process";
import { pathToFileURL } from "node:url";
import { chromium } from "playwright-core";

/** @import { Browser } from "playwright-core" */

/** Starts the Chromium that is on PATH. */
export function launch() {
  const path = execFileSync("which", ["chromium"], { encoding: "utf8" });
  return chromium.launch({
    executablePath: path.trim(),
    args: ["--disable-gpu", "--disable-quic"],
  });
}

/**
 * Opens a file, and goes on recording whatever else the page requests, logs or throws.
 * @param {Browser} browser
 * @param {string} path
 */
export async function open(browser, path) {
  const url = pathToFileURL(path).href;
  const page = await browser.newPage({ viewport: { width: 1200, height: 900 }, offline: true });
  /** @type {string[]} */
  const noise = [];
  const isOwn = (/** @type {string} */ other) => other === url || other.startsWith("blob:");
  page.on("request", (request) => isOwn(request.url()) || noise.push(request.url()));
  // Chromium logs a breach of the content security policy to the console.
  page.on("console", (message) => noise.push(message.text()));
  page.on("pageerror", (error) => noise.push(error.message));
  await page.goto(url);
  return { page, noise };
}
