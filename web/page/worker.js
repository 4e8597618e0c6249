// Runs the library off the page's thread. It follows wasm-bindgen's script, which loads the library.
/* exported showProgress */

const READS_AT_ONCE = 64;
const MILLISECONDS_BETWEEN_UPDATES = 100;

/** @type {wasm_bindgen.Verdict} */
let verdict;
let lastUpdate = 0;

/**
 * The library calls this.
 * @param {number} fraction
 */
function showProgress(fraction, stage = "Verifying") {
  if (performance.now() - lastUpdate < MILLISECONDS_BETWEEN_UPDATES) return;
  lastUpdate = performance.now();
  postMessage({ stage, fraction });
}

/** @param {ChosenFile} chosen */
const read = ({ path, file }) =>
  file.arrayBuffer().catch(() => {
    throw `${path} cannot be read. If it has changed or moved, remove it and choose it again.`;
  });

const answers = {
  /** @param {WebAssembly.Module} library */
  async start(library) {
    await wasm_bindgen({ module_or_path: library });
    return JSON.parse(wasm_bindgen.fields());
  },

  /** @param {Given[]} given */
  async verify(given) {
    const request = new wasm_bindgen.Request();
    for (const one of given) if ("text" in one) request.addText(one.flag, one.text);
    const files = given.filter((one) => "file" in one);
    for (let start = 0; start < files.length; start += READS_AT_ONCE) {
      showProgress(start / files.length, "Reading");
      const batch = files.slice(start, start + READS_AT_ONCE);
      const contents = await Promise.all(batch.map(read));
      batch.forEach(({ flag, path }, n) =>
        request.addFile(flag, path, new Uint8Array(contents[n])),
      );
    }
    verdict = request.verify();
    return { outcome: verdict.outcome(), headline: verdict.headline() };
  },

  /** @param {string} name */
  report: (name) => new Blob([/** @type {Uint8Array<ArrayBuffer>} */ (verdict.report(name))]),
};

/** @param {MessageEvent<{id: number, question: keyof Questions, value: never}>} message */
onmessage = async ({ data: { id, question, value } }) => {
  try {
    postMessage({ id, answer: await answers[question](value) });
  } catch (error) {
    const stopped = `The verifier stopped (${error}), most likely for lack of memory. Use the command line.`;
    postMessage({ id, problem: typeof error === "string" ? error : stopped });
  }
};
