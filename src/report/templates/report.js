"use strict";
(() => {
  /** @type {(id: string) => any} */
  const element = (id) => document.getElementById(id);
  const count = (/** @type {number} */ number) => number.toLocaleString("en");
  const fold = (/** @type {string} */ text) => text.toLowerCase().normalize("NFC");

  /**
   * What a row shows and the values behind it, without the labels of an item's detail.
   * @param {HTMLTableRowElement} row
   */
  function searchable(row) {
    const cells = [...row.cells].map((cell) => (cell.querySelector("summary") ?? cell).textContent);
    return fold([...cells, row.dataset.values].join(" "));
  }

  /** A table that shows a page of the rows that match. Print shows all that match. */
  class List {
    /** @param {any} box */
    constructor(box) {
      this.box = box;
      /** @type {HTMLTableRowElement[]} */
      this.rows = [...(box.querySelector("tbody")?.rows ?? [])];
      /** @type {string[]} */
      this.texts = [];
      this.matches = this.rows;
      /** How many rows are still only text. */
      this.unread = 0;
      this.page = Number(box.dataset.page);
      this.limit = this.page;
      this.pager = box.lastElementChild;
      this.pager.querySelector("button").onclick = () => this.showMore();
    }

    /**
     * @param {string[]} words
     * @param {(row: HTMLTableRowElement) => boolean} accepts
     */
    filter(words, accepts) {
      this.matches = this.rows.filter((row, index) => {
        const has = (/** @type {string} */ word) =>
          (this.texts[index] ??= searchable(row)).includes(word);
        const isMatch = accepts(row) && words.every(has);
        row.toggleAttribute("hidden", !isMatch);
        return isMatch;
      });
      this.limit = this.page;
      this.show();
    }

    get total() {
      return this.rows.length + this.unread;
    }

    get found() {
      return this.matches.length + this.unread;
    }

    /** Makes rows of the rest, which only the items have, once they are needed. */
    readRest() {
      if (this.unread === 0) return;
      const parsed = document.createElement("template");
      parsed.innerHTML = element("rest").textContent;
      const rest = parsed.content.querySelectorAll("tr");
      const body = this.box.querySelector("tbody");
      for (const row of rest) body.append(row);
      element("rest").remove();
      this.matches = this.rows = [...this.rows, ...rest];
      this.unread = 0;
      this.show();
    }

    show() {
      const { matches, found, total, limit, pager, box } = this;
      matches.forEach((row, index) => row.classList.toggle("later", index >= limit));
      const shown = `Showing ${count(Math.min(limit, found))} of`;
      const isFiltered = found < total;
      const matching = `${count(found)} matching, ${count(total)} in all`;
      if (isFiltered) box.dataset.filtered = matching;
      else delete box.dataset.filtered;
      pager.hidden = !isFiltered && total <= this.page;
      pager.querySelector("output").value = `${shown} ${isFiltered ? matching : count(total)}`;
      pager.querySelector("button").hidden = found <= limit;
    }

    // The keyboard goes on at the first new row, since the button moves away or disappears.
    showMore() {
      this.readRest();
      const next = this.matches[this.limit];
      this.limit += Math.max(5 * this.page, this.limit);
      this.show();
      next.tabIndex = -1;
      next.focus();
    }
  }

  /** The conditions on items that are set, each with its name. */
  function itemConditions() {
    const [outcome, from, to] = ["outcome", "from", "to"].map((id) => element(id).value);
    /** @type {[unknown, string, (data: DOMStringMap) => boolean][]} */
    const all = [
      [outcome, element("outcome").selectedOptions[0].text, (data) => data.class === outcome],
      [element("only-critical").checked, "touches critical paths", (data) => "critical" in data],
      [from, `dated from ${from}`, ({ last }) => last !== undefined && last >= from],
      [to, `dated to ${to}`, ({ first }) => first !== undefined && first <= to],
    ];
    return all.filter(([isSet]) => isSet).map(([, name, holds]) => ({ name, holds }));
  }

  const lists = [...document.querySelectorAll(".list")].map((box) => new List(box));
  const [items] = lists.filter((list) => element("items").contains(list.box));
  items.unread = Number(element("rest").dataset.total) - items.rows.length;

  /**
   * Puts the number of matches beside each link to a section that has lists.
   * @param {boolean} isSearching
   */
  function countInLinks(isSearching) {
    for (const link of document.querySelectorAll("nav a")) {
      const section = element(link.getAttribute("href")?.slice(1) ?? "");
      const within = lists.filter((list) => section.contains(list.box));
      const matches = within.reduce((sum, list) => sum + list.matches.length, 0);
      if (isSearching && within.length > 0) link.setAttribute("data-matches", count(matches));
      else link.removeAttribute("data-matches");
    }
  }

  function update() {
    const query = element("search").value.trim();
    const words = fold(query).split(/\s+/).filter(Boolean);
    const conditions = itemConditions();
    if (query || conditions.length > 0) items.readRest();
    for (const list of lists) {
      const own = list === items ? conditions : [];
      list.filter(words, (row) => own.every(({ holds }) => holds(row.dataset)));
    }
    element("shown").value = `${count(items.found)} of ${count(items.total)} items`;
    const names = conditions.map(({ name }) => name).join(", ");
    const applied = [query && `Every list is filtered by “${query}”.`, names && `Items: ${names}.`];
    element("applied").textContent = applied.join(" ").trim();
    element("applied").hidden = !query && !names;
    countInLinks(words.length > 0);
  }

  // In the browser verifier's frame, a browser does not follow links within the page.
  for (const link of document.location.protocol === "blob:" ? document.links : []) {
    link.onclick = (event) => {
      event.preventDefault();
      const target = element(link.hash.slice(1));
      target.tabIndex = -1;
      target.focus();
      target.scrollIntoView();
    };
  }

  element("search").hidden = element("filter").hidden = false;
  document.addEventListener("input", update);
  document.defaultView?.addEventListener("beforeprint", () => items.readRest());
  // After Back, a browser fills in the controls again without an input event.
  document.defaultView?.addEventListener("pageshow", update);
})();
