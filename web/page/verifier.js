// The page's side of the worker.
/* exported Verifier, compileLibrary, embedded, fromBase64 */

/** @param {string} id of a script element that holds data */
const embedded = (id) => document.getElementById(id)?.textContent ?? "";

/** @param {string} text */
function fromBase64(text) {
  const characters = atob(text);
  const bytes = new Uint8Array(characters.length);
  for (let index = 0; index < bytes.length; index += 1) bytes[index] = characters.charCodeAt(index);
  return new Blob([bytes]);
}

async function compileLibrary() {
  const gunzip = new DecompressionStream("gzip");
  const bytes = fromBase64(embedded("library")).stream().pipeThrough(gunzip);
  return WebAssembly.compile(await new Response(bytes).arrayBuffer());
}

/** One worker, for one run. Stopping it frees everything that it held. */
class Verifier {
  static #source = URL.createObjectURL(new Blob([embedded("worker")], { type: "text/javascript" }));
  #worker = new Worker(Verifier.#source);
  /** @type {{resolve: (answer: any) => void, reject: (error: Error) => void}[]} */
  #asked = [];

  /** @param {(stage: string, fraction: number) => void} showProgress */
  constructor(showProgress) {
    /** @param {MessageEvent<Reply>} message */
    this.#worker.onmessage = ({ data }) => {
      if ("stage" in data) showProgress(data.stage, data.fraction);
      else if ("problem" in data) this.#asked[data.id].reject(new Error(data.problem));
      else this.#asked[data.id].resolve(data.answer);
    };
    this.#worker.onerror = () => {
      const error = new Error("The browser did not let the verifier run. Try another browser.");
      this.#asked.forEach(({ reject }) => reject(error));
    };
  }

  /**
   * Once the worker is stopped, no answer comes.
   * @template {keyof Questions} Q
   * @param {Q} question
   * @param {Parameters<Questions[Q]>[0]} value
   * @returns {Promise<ReturnType<Questions[Q]>>}
   */
  ask(question, value) {
    return new Promise((resolve, reject) => {
      const id = this.#asked.push({ resolve, reject }) - 1;
      this.#worker.postMessage({ id, question, value });
    });
  }

  stop() {
    this.#worker.onmessage = null;
    this.#worker.terminate();
  }
}
