// The fields that edit a cue. There is one set, which moves to the current row.

import { clock, find, say } from "./common.js";
import { languageName } from "./rows.js";
import { isDoubt, placesIn, rounded, textOf, withText, withTimes, wordsOf } from "./words.js";

const NUDGES = { ArrowUp: 0.1, ArrowDown: -0.1 }; // seconds
const TIME = /^\s*(?:(?:(\d{1,2}):)?(\d{1,3}):)?(\d{1,5}(?:[.,]\d*)?)\s*$/;

export class Editor {
  #draft;
  #rows;
  text = find("textarea", find("#editor").content).cloneNode(true);
  #fields = find(".fields", find("#editor").content).cloneNode(true);
  speaker = find("[name=speaker]", this.#fields);
  #times = [...this.#fields.querySelectorAll("[name=start], [name=end]")];
  entry = null;
  formerSpeaker = ""; // of this cue, before the name was typed over

  constructor(draft, rows, language) {
    this.#draft = draft;
    this.#rows = rows;
    this.text.oninput = () => this.change(withText(this.cue, this.text.value, language), "text");
    this.speaker.oninput = () => this.change({ ...this.cue, speaker: this.speaker.value.trim() }, "speaker");
    for (const field of this.#times) {
      field.onchange = () => this.setTime(field.name, seconds(field.value));
      field.onkeydown = (event) => {
        if (!(event.key in NUDGES) || event.altKey) return;
        event.preventDefault();
        this.setTime(field.name, this.cue[field.name] + NUDGES[event.key], "time");
      };
    }
  }

  get cue() {
    return this.entry?.cue;
  }

  change(cue, kind = null) {
    this.#draft.change([[this.entry, cue]], kind && kind + this.entry.id);
  }

  setTime(name, time, kind = null) {
    const { start, end } = { ...this.cue, [name]: rounded(time) };
    if (start < end) return this.change(withTimes(this.cue, start, end), kind);
    say(Number.isNaN(time) ? "Write a time as 1:02:03.5." : "A cue must end after it starts.", true);
    this.refresh();
  }

  open(entry, [first, last] = [0, 0]) {
    if (entry !== this.entry) {
      document.activeElement.blur(); // a time that was being typed belongs to the old cue
      if (this.entry) this.#mark(null);
      if (this.cue) this.#rows.paint(this.entry);
      this.entry = entry;
      if (!entry) return;
      this.text.value = textOf(entry.cue);
      this.formerSpeaker = entry.cue.speaker;
      const breaches = find(".breaches", this.#rows.of(entry));
      breaches.before(this.text);
      breaches.after(this.#fields);
      this.#mark("true");
      this.refresh();
    }
    if (!entry) return;
    this.text.focus({ preventScroll: true });
    this.text.setSelectionRange(first, last);
    this.#rows.of(entry).scrollIntoView({ block: "nearest" });
  }

  /** Show the cue as it is now, and leave alone what is being typed. */
  refresh() {
    const { cue } = this.entry;
    if (textOf(withText(cue, this.text.value)) !== textOf(cue)) this.text.value = textOf(cue);
    if (this.speaker.value.trim() !== cue.speaker) this.speaker.value = cue.speaker;
    for (const field of this.#times) field.value = clock(cue[field.name], 3);
    this.text.ariaLabel = `Cue at ${clock(cue.start)}${cue.speaker && `, ${cue.speaker}`}`;
    this.#rows.paint(this.entry, this.text.value);
    this.describe();
  }

  /** In words, what the row shows by colour. */
  describe() {
    const words = wordsOf(this.cue);
    const groups = [["Unsure", words.filter(isDoubt)], ...Map.groupBy(words, (word) => languageName(word.language))];
    const lists = groups
      .filter(([, some]) => some.length)
      .map(([name, some]) =>
        some.length === words.length ? `${name}.` : `${name}: ${some.map((word) => word.text).join(" ")}.`,
      );
    find("#description").textContent = [...lists, this.#rows.breaches.get(this.entry) ?? ""].join(" ");
  }

  /** The numbers of the words that the selection or the caret touches. */
  selected() {
    const { selectionStart: first, selectionEnd: last, value } = this.text;
    const touches = ([start, end]) => (first === last ? start <= first && first <= end : start < last && first < end);
    return placesIn(value).flatMap((place, number) => (touches(place) ? [number] : []));
  }

  #mark(current) {
    const row = this.#rows.of(this.entry);
    row.ariaCurrent = current;
    find(".text", row).ariaHidden = current; // a screen reader gets the text area in its place
  }
}

function seconds(text) {
  const [, hours = 0, minutes = 0, rest = "?"] = text.match(TIME) ?? [];
  return 3600 * hours + 60 * minutes + Number(rest.replace(",", "."));
}
