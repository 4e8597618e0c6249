// Builds the form, runs the verifier, and shows what it wrote. Nothing here judges a receipt.

const MOST_BYTES = 2 ** 30;

/** The flags that stand beside the receipts. @type {Record<string, {title: string, help: string}>} */
const MAIN_FLAGS = {
  "--key": {
    title: "Keys",
    help: "The signers' public keys, got apart from the receipts. Without any, a pass does not show who signed.",
  },
  "--policy": {
    title: "Policy",
    help: "If you have one: its folder, or its .toml file with the key files that it names.",
  },
};
/** @type {Record<string, string>} */
const HEADINGS = { work: "Work receipts", "tool-call": "Tool-call logs", trade: "Trades" };

/** @type {(id: string) => any} */
const byId = (id) => document.getElementById(id);

const receipts = new FileField({
  title: "Receipts",
  help: "A zip, tar or gzip, a folder, or files. A bundle's files go together.",
  takesFolders: true,
});
/** @type {(FileField | TextField)[]} */
const fields = [receipts];
const library = compileLibrary();
/** The run that is going on, or whose result is shown. @type {Verifier | undefined} */
let current;

/** @param {FlagInfo} flag */
function addField(flag) {
  const { name, takes, help, family } = flag;
  const field = ["FILE", "PATH"].includes(takes)
    ? new FileField({
        flag: name,
        takesFolders: takes === "PATH" || name === "--policy",
        ...(MAIN_FLAGS[name] ?? { help: `${help}.` }),
      })
    : new TextField(flag);
  fields.push(field);
  const group = name in MAIN_FLAGS ? "main-fields" : `${family}-fields`;
  if (!byId(group)) {
    const heading = create("h2", {}, HEADINGS[family ?? ""] ?? "Any receipts");
    byId("more").append(heading, create("div", { id: group, className: "fields" }));
  }
  byId(group).append(field.element);
}

/**
 * @param {string} text
 * @param {string[]} more lines below it
 */
function say(text, tone = "", more = []) {
  const lines = text ? [create("b", {}, text), ...more.map((line) => `\n${line}`)] : [];
  byId("status").className = tone;
  byId("status").replaceChildren(...lines);
}

/** @param {boolean} isRunning */
function showRunning(isRunning) {
  byId("stop").hidden = byId("progress").hidden = !isRunning;
  byId("progress").removeAttribute("value");
}

/** A result must never stand beside other input than its own. */
function clear() {
  current?.stop();
  current = undefined;
  const frame = document.querySelector("iframe");
  URL.revokeObjectURL(frame?.src ?? "");
  frame?.remove();
  byId("outcome").hidden = true;
  showRunning(false);
  say("");
}

/** @param {string} message */
function fail(message) {
  clear();
  say(message, "problem");
  byId("status").focus();
}

/** @param {Given[]} given */
function refusal(given) {
  const bytes = given.reduce((sum, one) => sum + ("file" in one ? one.file.size : 0), 0);
  if (bytes > MOST_BYTES) return "This page takes up to 1 GiB. For more, use the command line.";
  if (given.every(({ flag }) => flag)) return "Choose or drop the receipts first.";
}

/**
 * @param {Given[]} given
 * @param {boolean} isExample
 */
async function run(given, isExample) {
  const refused = refusal(given);
  if (refused) throw new Error(refused);
  clear();
  showRunning(true);
  say("Reading…");
  const verifier = (current = new Verifier((stage, fraction) => {
    byId("progress").value = fraction;
    if (!byId("status").textContent.startsWith(stage)) say(`${stage}…`);
  }));
  await verifier.ask("start", await library);
  const { outcome, headline } = await verifier.ask("verify", given);
  if (isExample) say(`Example: ${headline[0]}`, outcome);
  else say(headline[0], outcome, headline.slice(1));
  const workpaper = await verifier.ask("report", "workpaper.html");

  const src = URL.createObjectURL(new Blob([workpaper], { type: "text/html" }));
  const frame = create("iframe", { title: "Workpaper", src });
  frame.sandbox.add("allow-scripts");
  byId("outcome").append(frame);
  byId("outcome").hidden = false;
  byId("is-example").hidden = !isExample;
  showRunning(false);
  byId("status").focus();
  byId("status").scrollIntoView();
}

/** @param {string} name */
async function save(name) {
  const report = await current?.ask("report", name);
  if (!report) return;
  const href = URL.createObjectURL(report);
  create("a", { href, download: byId("is-example").hidden ? name : `example-${name}` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The example's key stays out of the form, where it would be trusted for real receipts. */
function example() {
  /** @type {{flag?: string, path: string, base64: string}[]} */
  const files = JSON.parse(embedded("example-files"));
  return files.map(({ base64, ...place }) => ({ ...place, file: fromBase64(base64) }));
}

/** @param {Promise<unknown>} work */
const attempt = (work) => work.catch(({ message }) => fail(message));

async function start() {
  const verifier = new Verifier(() => {});
  (await verifier.ask("start", await library)).forEach(addField);
  byId("verify").disabled = byId("example").disabled = false;
  // The browser compiles code as it is first used, which is better done while the user chooses.
  await verifier.ask("verify", example());
  await verifier.ask("report", "workpaper.html");
  verifier.stop();
}

byId("main-fields").append(receipts.element);
byId("form").oninput = clear;
byId("form").onsubmit = (/** @type {Event} */ event) => {
  event.preventDefault();
  const givenNow = async () => fields.flatMap((field) => field.given());
  attempt(givenNow().then((given) => run(given, false)));
};
byId("example").onclick = () => attempt(run(example(), true));
byId("stop").onclick = () => fail("Stopped. Nothing was verified.");
for (const button of byId("save").children)
  button.onclick = () => attempt(save(button.dataset.name));
/** @param {boolean} isDragging */
const showDragging = (isDragging) => void document.body.classList.toggle("dragging", isDragging);
document.ondragenter = ({ dataTransfer }) => showDragging(!!dataTransfer?.types.includes("Files"));
document.ondragover = (event) => event.preventDefault();
// No pointer event comes during a drag, so the first one shows that it is over.
document.onpointermove = document.onkeydown = () => showDragging(false);
document.ondrop = () => void setTimeout(showDragging, 0, false);
attempt(
  start().catch((error) => {
    throw new Error(
      `This browser cannot run the verifier, which needs WebAssembly: ${error.message}`,
    );
  }),
);
