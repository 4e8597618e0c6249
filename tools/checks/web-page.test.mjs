// The browser page, as an auditor meets it in Chromium.

import assert from "node:assert/strict";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { cpSync, readFileSync, truncateSync } from "node:fs";
import { createServer } from "node:http";
import { after, test } from "node:test";
import { jsonLines } from "../issuer/json.mjs";
import { TestKey } from "../issuer/keys.mjs";
import { minimalReceipt, sampleCalls } from "../issuer/samples.mjs";
import { issueChain, lesson } from "../issuer/tool-call.mjs";
import { sealReceipt, signedBundle } from "../issuer/work.mjs";
import { launch, open } from "./browser.mjs";
import { Scratch, inRepository } from "./support.mjs";

/** @import { TestContext } from "node:test" */
/** @import { Page } from "playwright-core" */

const browser = await launch();
after(() => browser.close());

const key = new TestKey("page");
const desk = new Scratch({
  "ci.pem": key.pem,
  "other.pem": new TestKey("other").pem,
  "policy.toml": '[[key]]\nname = "CI"\nsigns = ["tool-call"]\nfile = "keys/ci.pem"\n',
  "calls.jsonl": jsonLines([...issueChain(lesson, sampleCalls("page", 20_000), () => key)]),
});
// Some of Chromium's ways to list a folder skip such a name.
desk.write({ "q3/notes-09:00.txt": "nothing" });
// The last one is edited.
for (let index = 0; index < 130; index += 1) {
  const bundle = signedBundle(sealReceipt(minimalReceipt(`page ${index}`)), key);
  if (index === 129) bundle["receipt.json"] = bundle["receipt.json"].replace("true", "false");
  for (const [name, text] of Object.entries(bundle)) desk.write({ [`q3/c${index}/${name}`]: text });
}

/**
 * Whatever the test does, the page must request nothing but its own blobs, and log nothing.
 * @param {TestContext} t
 */
async function visit(t) {
  const { page, noise } = await open(browser, inRepository("target/web/agent-receipt.html"));
  await page.waitForSelector("#verify:enabled");
  t.after(() => page.close().then(() => assert.deepEqual(noise, [])));
  return page;
}

/** @type {(page: Page, field: string, ...names: string[]) => Promise<void>} */
const choose = (page, field, ...names) =>
  page.setInputFiles(
    `#${field} input:not([webkitdirectory])`,
    names.map((name) => desk.path(name)),
  );

/** @param {Page} page */
async function settled(page) {
  await page.locator("#progress").waitFor({ state: "hidden" });
  const status = page.locator("#status:is(.pass, .fail, .error, .problem)");
  return `${await status.getAttribute("class")}: ${await status.textContent()}`;
}

/** @param {Page} page */
const verify = (page) => page.click("#verify").then(() => settled(page));

/** @type {(page: Page, button: string) => Promise<string>} */
async function saved(page, button) {
  const clicked = page.getByRole("button", { name: button }).click();
  const [download] = await Promise.all([page.waitForEvent("download"), clicked]);
  return readFileSync(await download.path(), "utf8");
}

/**
 * A drop from the desktop.
 * @type {(page: Page, selector: string, ...names: string[]) => Promise<void>}
 */
async function drop(page, selector, ...names) {
  const { x = 0, y = 0 } = (await page.locator(selector).boundingBox()) ?? {};
  const data = { items: [], files: names.map((name) => desk.path(name)), dragOperationsMask: 1 };
  const session = await page.context().newCDPSession(page);
  for (const type of /** @type {const} */ (["dragEnter", "dragOver", "dragOver", "drop"])) {
    await session.send("Input.dispatchDragEvent", { type, x: x + 30, y: y + 20, data });
  }
}

/** @type {(path: string, extension: string) => Promise<string>} */
async function reportOn(path, extension) {
  const args = ["verify", path, "--key", "ci.pem", "--report", `expected.${extension}`];
  await desk.expect(["agent-receipt", ...args], 1);
  return desk.read(`expected.${extension}`);
}

test("a chosen folder, zip or tar.gz gives the command line's workpaper", async (t) => {
  await desk.expect(["zip", "-qr", "q3.zip", "q3"]);
  // Past what the command line keeps in memory.
  desk.write({ "padding.txt": randomBytes(3 << 20).toString("hex") });
  await desk.expect(["tar", "-czf", "q3.tar.gz", "q3", "padding.txt"]);
  for (const name of ["q3", "q3.zip", "q3.tar.gz"]) {
    const page = await visit(t);
    if (name === "q3") await page.setInputFiles("#receipts [webkitdirectory]", desk.path(name));
    else await choose(page, "receipts", name);
    await choose(page, "key", "ci.pem");
    assert.match(await verify(page), /^fail: FAIL .*129 pass/);
    assert.equal(await saved(page, "JSON"), await reportOn(name, "json"));
    const workpaper = await saved(page, "Save the workpaper");
    if (name === "q3") assert.match(workpaper, /A browser listed the folder/);
    else assert.equal(workpaper, await reportOn(name, "html"));
  }
});

test("a dropped folder is read whole, and the workpaper works in its frame", async (t) => {
  const page = await visit(t);
  await drop(page, "h1", "q3", "ci.pem");
  await page.getByRole("alert").getByText("Nothing was added").waitFor();
  await drop(page, "h1", "q3");
  await page.getByText("(391 files").waitFor();
  await drop(page, "#key", "ci.pem");
  await page.getByRole("button", { name: "Remove ci.pem" }).waitFor();
  assert.match(await verify(page), /A browser listed the folder/);
  assert.equal(await saved(page, "JSON"), await reportOn("q3", "json"));

  const workpaper = page.frameLocator("iframe");
  await workpaper.getByRole("link", { name: "Items" }).click();
  await workpaper.locator("#search").fill("q3/c129");
  await workpaper.locator("#shown", { hasText: /^1 / }).waitFor();
});

test("a bundle's files can be chosen together, and a change withdraws the result", async (t) => {
  const page = await visit(t);
  const files = ["receipt.json", "anchor.dsse.json", "public.pem"].map((name) => `q3/c0/${name}`);
  await choose(page, "receipts", ...files);
  assert.match(await verify(page), /^pass: PASS .*self-attested.*anyone could have made the key/s);
  await choose(page, "key", "other.pem");
  await page.locator("#outcome").waitFor({ state: "hidden" });
  assert.equal(await page.textContent("#status"), "");
  assert.match(await verify(page), /^fail: /);
  await choose(page, "receipts", "q3/c129/receipt.json");
  assert.match(await verify(page), /^problem: Nothing was added. receipt.json is in the list/);
  await page.getByRole("button", { name: "Dismiss" }).click();
  assert.match(await verify(page), /^fail: /);
});

test("the verdict says when a signature may be left behind, or a key is among the receipts", async (t) => {
  const page = await visit(t);
  await choose(page, "receipts", "q3/c0/receipt.json");
  assert.match(await verify(page), /^pass: .*unsigned.*choose their folder/s);
  await page.getByRole("button", { name: "Remove receipt.json" }).click();
  await page.setInputFiles("#receipts [webkitdirectory]", desk.path("q3/c0"));
  await choose(page, "receipts", "ci.pem");
  assert.match(await verify(page), /^pass: .*self-attested.*"ci.pem" is no receipt/s);
});

test("a policy's folder tells keys of one name apart", async (t) => {
  const entry = (/** @type {string} */ role) =>
    `[[key]]\nname = "${role}"\nsigns = ["${role}"]\nfile = "${role}/public.pem"\n`;
  desk.write({
    "team/policy.toml": entry("tool-call") + entry("work"),
    "team/tool-call/public.pem": desk.read("other.pem"),
    "team/work/public.pem": key.pem,
  });
  const page = await visit(t);
  await page.setInputFiles("#receipts [webkitdirectory]", desk.path("q3/c0"));
  await page.setInputFiles("#policy [webkitdirectory]", desk.path("team"));
  assert.match(await verify(page), /^pass: .*pinned/);
});

test("a policy needs its own key files, which keep their roles", async (t) => {
  const page = await visit(t);
  await page.setInputFiles("#receipts [webkitdirectory]", desk.path("q3/c0"));
  await choose(page, "policy", "policy.toml");
  assert.match(await verify(page), /^problem: The policy names the key file keys\/ci.pem/);
  await choose(page, "policy", "ci.pem");
  assert.match(await verify(page), /^fail: /);
  assert.match(await saved(page, "JSON"), /"code": "wrong-role"/);
  await choose(page, "policy", "other.pem");
  assert.match(await verify(page), /^problem: The policy does not name other.pem/);
});

test("a long run shows progress, can be stopped, and holds a typed demand", async (t) => {
  const page = await visit(t);
  await choose(page, "receipts", "calls.jsonl");
  await page.click("#verify");
  await page.waitForSelector("#progress[value]");
  await page.click("#stop");
  assert.match(await settled(page), /^problem: Stopped/);
  await page.click("#more summary");
  await page.fill("#count", "20001");
  assert.match(await verify(page), /^fail: /);
  await page.fill("#count", " 20000 ");
  assert.match(await verify(page), /^pass: /);
});

test("nothing chosen, or too much, is refused", async (t) => {
  const page = await visit(t);
  assert.match(await verify(page), /^problem: Choose or drop/);
  cpSync(desk.path("ci.pem"), desk.path("huge.zip"));
  truncateSync(desk.path("huge.zip"), 2 ** 30 + 1);
  await choose(page, "receipts", "huge.zip");
  assert.match(await verify(page), /^problem: .*1 GiB/);
});

test("the example runs by keyboard on a phone's screen, and leaves no key pinned", async (t) => {
  const page = await visit(t);
  await page.setViewportSize({ width: 360, height: 740 });
  for (let presses = 0; (await page.locator("#example:focus").count()) === 0; presses += 1) {
    assert.ok(presses < 10);
    await page.keyboard.press("Tab");
  }
  await page.keyboard.press("Enter");
  assert.match(await settled(page), /^fail: Example: FAIL .*3 pass.*1 fail/);
  await page.keyboard.press("Tab");
  assert.equal(await page.textContent(":focus"), "Save the workpaper");
  await page.click("#more summary");
  assert.equal(await page.evaluate("document.documentElement.scrollWidth"), 360);
  assert.equal(await page.locator("#form li").count(), 0);
});

test("the browser refuses a connection from the page and from a worker", async () => {
  let requests = 0;
  const server = createServer((_, response) => response.end(String((requests += 1))));
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${Object(server.address()).port}/`;
  const { page } = await open(browser, inRepository("target/web/agent-receipt.html"));
  await page.context().setOffline(false);
  const attempt = `fetch("${url}", {mode: "no-cors"}).then(() => "sent", () => "refused")`;
  const inWorker = `new Promise((resolve) => {
    const source = new Blob([${JSON.stringify(`${attempt}.then(postMessage)`)}]);
    new Worker(URL.createObjectURL(source)).onmessage = ({ data }) => resolve(data);
  })`;
  const answers = [await page.evaluate(attempt), await page.evaluate(inWorker)];
  // Without the policy, the same request arrives.
  await page.goto(url);
  const before = requests;
  answers.push(await page.evaluate(attempt));
  server.close().closeAllConnections();
  assert.deepEqual(answers, ["refused", "refused", "sent"]);
  assert.ok(requests > before);
});
