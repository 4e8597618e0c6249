// The form's fields: files that are chosen or dropped, and text that is typed.
/* exported FileField, TextField */

/** @typedef {{name: string, files: ChosenFile[]}} Choice a file, or a folder with all its files */

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {Partial<HTMLElementTagNameMap[Tag]>} properties
 * @param {(Node | string)[]} children
 */
function create(tag, properties, ...children) {
  const element = document.createElement(tag);
  element.append(...children);
  return Object.assign(element, properties);
}

/** @param {File} file */
const chosenFile = (file) => ({ path: file.webkitRelativePath || file.name, file });

/** @param {File} file */
const fileChoice = (file) => ({ name: file.name, files: [chosenFile(file)] });

/** @param {File[]} files those of one folder */
const folderChoice = (files) => ({
  name: `${files[0]?.webkitRelativePath.split("/")[0]}/`,
  files: files.map(chosenFile),
});

/** Tells of a change with an `input` event. */
class FileField {
  /** @type {Choice[]} */
  #choices = [];
  /** Why the last addition was refused. Nothing is verified until the user has dealt with it. */
  #refusal = "";
  #flag;
  #takesFolders;

  /** @param {{title?: string, flag?: string, help: string, takesFolders: boolean}} field */
  constructor({ title, flag, help, takesFolders }) {
    this.#flag = flag;
    this.#takesFolders = takesFolders;
    const template = /** @type {HTMLTemplateElement} */ (document.getElementById("file-field"));
    this.element = /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
    this.element.id = flag?.slice(2) ?? "receipts";
    this.element.querySelector("legend")?.append(title ?? "", " ", create("code", {}, flag ?? ""));
    this.element.querySelector("p")?.append(help);

    const buttons = this.element.querySelectorAll("button");
    buttons[1].hidden = !takesFolders;
    this.element.querySelectorAll("input").forEach((input, index) => {
      buttons[index].onclick = () => input.click();
      input.onchange = () => {
        const files = [...(input.files ?? [])];
        this.#add(index === 0 ? files.map(fileChoice) : [folderChoice(files)]);
        input.value = "";
      };
    });
    this.element.ondrop = (event) => this.#drop(event);
  }

  /**
   * A folder is left to the folder input, which covers the field during a drag. In Chromium, the
   * other ways to list one fail under file://, or silently skip names such as `calls-09:00.jsonl`.
   * @param {DragEvent} event
   */
  #drop(event) {
    const items = [...(event.dataTransfer?.items ?? [])].filter(({ kind }) => kind === "file");
    const hasFolder = items.some((item) => item.webkitGetAsEntry()?.isDirectory);
    const isOnInput = event.target instanceof HTMLInputElement;
    if (hasFolder && isOnInput && items.length === 1 && this.#takesFolders) return;
    event.preventDefault();
    if (!hasFolder) this.#add([...(event.dataTransfer?.files ?? [])].map(fileChoice));
    else if (this.#takesFolders) this.#refuse("Drop or choose one folder at a time, by itself.");
    else this.#refuse("This takes files, and not a folder.");
  }

  /** @param {Choice[]} choices all of them are added, or none */
  #add(choices) {
    const all = [...this.#choices, ...choices];
    const names = new Set();
    for (const { name, files } of all) {
      if (files.length === 0) return this.#refuse("That folder holds no files.");
      if (names.has(name) && this.#takesFolders) {
        return this.#refuse(
          `${name} is in the list already. Remove that one, or choose a folder that holds both.`,
        );
      }
      names.add(name);
    }
    this.#show(all);
  }

  /** @param {string} why */
  #refuse(why) {
    this.#show(this.#choices, `Nothing was added. ${why}`);
  }

  /** @param {Choice[]} choices */
  #show(choices, refusal = "") {
    this.#choices = choices;
    this.#refusal = refusal;
    const row = (/** @type {Choice} */ choice) => {
      const remove = () => {
        this.#show(this.#choices.filter((other) => other !== choice));
        this.element.querySelector("button")?.focus();
      };
      const { name, files } = choice;
      const [count, unit] = name.endsWith("/")
        ? [files.length, "file"]
        : [files[0].file.size, "byte"];
      const size = `${count.toLocaleString("en")} ${unit}${count === 1 ? "" : "s"}`;
      const button = { ariaLabel: `Remove ${name}`, onclick: remove };
      return create(
        "li",
        {},
        create("span", {}, create("bdi", {}, name), ` (${size})`),
        create("button", { type: "button", ...button }, "Remove"),
      );
    };
    const list = create("ul", {});
    if (refusal) {
      const dismiss = create(
        "button",
        { type: "button", onclick: () => this.#show(choices) },
        "Dismiss",
      );
      list.append(
        create("li", { className: "problem" }, create("span", { role: "alert" }, refusal), dismiss),
      );
    }
    choices.forEach((choice) => list.append(row(choice)));
    this.element.querySelector("ul")?.replaceWith(list);
    this.element.dispatchEvent(new Event("input", { bubbles: true }));
  }

  /** @returns {Given[]} */
  given() {
    if (this.#refusal) throw new Error(`${this.#refusal} Mend or dismiss that first.`);
    return this.#choices.flatMap(({ files }) => files.map((one) => ({ ...one, flag: this.#flag })));
  }
}

class TextField {
  #flag;
  /** @type {HTMLElement & {value: string}} */
  #box;

  /** @param {FlagInfo} flag */
  constructor({ name, takes, help, repeats }) {
    this.#flag = name;
    this.#box = document.createElement(repeats ? "textarea" : "input");
    Object.assign(this.#box, { id: name.slice(2), spellcheck: false });
    this.element = create(
      "label",
      {},
      create("code", {}, `${name} ${takes}`),
      create("span", { className: "quiet" }, repeats ? `${help}. One a line.` : `${help}.`),
      this.#box,
    );
  }

  /** @returns {Given[]} */
  given() {
    const lines = this.#box.value.split("\n").filter((line) => line.trim());
    return lines.map((text) => ({ flag: this.#flag, text }));
  }
}
