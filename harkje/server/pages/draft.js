// A meeting's cues while they are edited: in order of time, with undo, and saved at every change.

import { Refusal, pause, request } from "./common.js";

const BURST = 1500; // milliseconds; keystrokes that are closer together are undone together

/** An entry is `{id, version, cue}`. The version is the server's, and a removed cue is null. */
export class Draft {
  #path;
  #page;
  #byId;
  #done = [];
  #undone = [];
  #unsaved = new Set();
  #saving = null;

  /** `page` has `changed(entry, neighbours)`, `saved(message, failed)` and `resolve(conflicts)`. */
  constructor(path, entries, page) {
    this.entries = entries.sort((one, other) => one.cue.start - other.cue.start);
    this.#path = path;
    this.#page = page;
    this.#byId = new Map(entries.map((entry) => [entry.id, entry]));
  }

  get isSaved() {
    return !this.#saving && !this.#unsaved.size;
  }

  newEntry() {
    const entry = { id: `n${crypto.getRandomValues(new Uint32Array(2)).join("_")}`, version: 0, cue: null };
    this.#byId.set(entry.id, entry);
    return entry;
  }

  /** Give entries their new cues, as one step for undo. Quick changes of the same `kind` are one step too. */
  change(pairs, kind = null) {
    const last = this.#done.at(-1);
    const before = this.#apply(pairs);
    if (kind && last?.kind === kind && Date.now() - last.time < BURST) last.time = Date.now();
    else this.#done.push({ pairs: before, kind, time: Date.now() });
    this.#undone = [];
  }

  undo = () => this.#travel(this.#done, this.#undone);
  redo = () => this.#travel(this.#undone, this.#done);

  /** Ends when the server has all changes, or has refused one. */
  save() {
    return (this.#saving ??= this.#saveAll().finally(() => (this.#saving = null)));
  }

  #travel(from, to) {
    const step = from.pop();
    if (step) to.push({ pairs: this.#apply(step.pairs) });
    return step?.pairs.map(([entry]) => entry);
  }

  #apply(pairs) {
    const before = pairs.map(([entry]) => [entry, entry.cue]);
    for (const [entry, cue] of pairs) {
      this.#set(entry, cue);
      this.#unsaved.add(entry);
    }
    this.save();
    return before;
  }

  #set(entry, cue) {
    const { entries } = this;
    const from = entries.indexOf(entry);
    const neighbours = from < 0 ? [] : entries.slice(from + 1, from + 2);
    if (entry.cue?.start !== cue?.start) {
      if (from >= 0) entries.splice(from, 1);
      if (cue) entries.splice(entries.findLastIndex((other) => other.cue.start <= cue.start) + 1, 0, entry);
    }
    entry.cue = cue;
    this.#page.changed(entry, neighbours);
  }

  async #saveAll() {
    while (this.#unsaved.size) {
      const batch = [...this.#unsaved];
      this.#unsaved.clear();
      try {
        const versions = await this.#send(batch.map(({ id, version, cue }) => ({ id, version, cue })));
        for (const entry of batch) entry.version = versions[entry.id];
      } catch (refusal) {
        for (const entry of batch) this.#unsaved.add(entry);
        this.#page.saved(`Not saved: ${refusal.body?.conflicts ? "someone else changed this" : refusal.message}`, true);
        if (!refusal.body?.conflicts) return;
        await this.#resolve(refusal.body.conflicts);
      }
    }
    this.#page.saved("All changes saved");
  }

  /** The same changes go again until they are answered: the server may have them, and then they are no conflict. */
  async #send(changes) {
    for (; ; await pause(1000)) {
      const slow = setTimeout(() => this.#page.saved("Not saved yet: the server is slow", true), 1000);
      try {
        return await (await request(this.#path, "PATCH", changes)).json();
      } catch (error) {
        if (error instanceof Refusal && error.status < 500) throw error;
        this.#page.saved("Not saved yet: the server does not answer. Keep this page open.", true);
      } finally {
        clearTimeout(slow);
      }
    }
  }

  async #resolve(conflicts) {
    const keepsMine = await this.#page.resolve(conflicts.map(({ id, cue }) => [cue, this.#byId.get(id).cue]));
    for (const { id, version, cue } of conflicts) {
      const entry = Object.assign(this.#byId.get(id), { version });
      if (!keepsMine) this.#set(entry, cue);
    }
    if (!keepsMine) [this.#done, this.#undone] = [[], []]; // or an undo would overwrite their text after all
  }
}
