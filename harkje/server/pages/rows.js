// The list of cues, as it is shown.

import { call, clock, element, find } from "./common.js";
import { isDoubt, linesOf, textOf, wordsOf } from "./words.js";

const template = find("#row").content.firstElementChild;
const names = new Intl.DisplayNames("en", { type: "language" });

export const languageName = (code) => (/^[a-z]{2,3}$/.test(code) ? names.of(code) : code || "no language");

export class Rows {
  #entries;
  #languages;
  #rows = new Map();
  #unchecked = new Set();
  #isChecking = false;
  breaches = new Map();
  onChecked = () => {};

  constructor(entries, languages) {
    this.#entries = entries;
    this.#languages = languages;
    const rows = document.createDocumentFragment();
    for (const entry of entries) rows.append(this.paint(entry));
    find("#cues").append(rows);
    find("#legend").append(...languages.map((code) => this.#run(code, languageName(code))));
    for (const label of find("#legend").children) label.removeAttribute("lang");
  }

  of(entry) {
    if (!this.#rows.has(entry)) this.#rows.set(entry, Object.assign(template.cloneNode(true), { entry }));
    return this.#rows.get(entry);
  }

  /** `text` is the cue's, with whatever spaces are being typed. */
  paint(entry, text = textOf(entry.cue)) {
    const { cue } = entry;
    const row = this.of(entry);
    const words = wordsOf(cue);
    const [time, about, shown] = row.children;
    const languages = [...new Set(words.map((word) => word.language))].join(" ").toUpperCase();
    time.textContent = clock(cue.start, 1);
    about.textContent = [cue.speaker, languages].filter(Boolean).join(" · ");
    row.classList.toggle("checked", cue.checked);
    const [lead, ...parts] = text.split(/(\S+)/);
    const nodes = [lead];
    words.forEach((word, place) => {
      if (word.language !== words[place - 1]?.language) nodes.push(this.#run(word.language));
      const run = nodes.at(-1);
      const space = parts[2 * place + 1];
      run.append(isDoubt(word) ? element("mark", {}, word.text) : word.text);
      if (word.language === words[place + 1]?.language) run.append(space);
      else nodes.push(space);
    });
    shown.replaceChildren(...nodes);
    shown.normalize();
    return row;
  }

  /** Put a changed entry's row where it belongs now, or take it away. */
  place(entry) {
    const row = this.of(entry);
    if (!entry.cue) {
      row.remove();
      this.breaches.delete(entry);
      return;
    }
    const next = this.#entries[this.#entries.indexOf(entry) + 1];
    const nextRow = next ? this.of(next) : null;
    if (row.isConnected && row.nextElementSibling === nextRow) return;
    const focused = document.activeElement;
    find("#cues").insertBefore(row, nextRow);
    focused.focus();
  }

  /** Ask the server how these entries, and the one after each, keep to the profile. */
  async check(entries) {
    for (const entry of entries) this.#unchecked.add(entry);
    if (this.#isChecking) return;
    this.#isChecking = true;
    try {
      await null; // the rest of this change comes first
      while (this.#unchecked.size) await this.#checkOnce();
    } finally {
      this.#isChecking = false;
    }
  }

  async #checkOnce() {
    const isWanted = (entry) => this.#unchecked.has(entry);
    const first = Math.max(0, this.#entries.findIndex(isWanted));
    const last = this.#entries.findLastIndex(isWanted) + 2;
    const context = Math.min(first, 2); // a gap or an overlap depends on the cues before it
    const entries = this.#entries.slice(first - context, last);
    this.#unchecked.clear();
    const found = await call(
      `/api/breaches/${find("#profile").value}`,
      "POST",
      entries.map(({ cue }) => [cue.start, cue.end, linesOf(cue)]),
    );
    const byPlace = Map.groupBy(found, ([place]) => place);
    entries.forEach((entry, place) => {
      const text = byPlace
        .get(place)
        ?.map(([, kind, detail]) => `${kind[0].toUpperCase()}${kind.slice(1)}: ${detail}.`)
        .join(" ");
      if (place < context || !entry.cue || text === this.breaches.get(entry)) return;
      if (text) this.breaches.set(entry, text);
      else this.breaches.delete(entry);
      find(".breaches", this.of(entry)).textContent = text ?? "";
    });
    this.onChecked();
  }

  #run(language, ...children) {
    return element(
      "span",
      { lang: language, className: `language-${Math.min(this.#languages.indexOf(language), 2)}` },
      ...children,
    );
  }
}
