// Edits to one cue. A cue is never changed in place: each function gives a new one.

const UNSURE = 0.7; // a word with less confidence is a doubt
const WORD = 0.2; // seconds that a typed word gets, if its cue has them
const SLACK = 0.6; // seconds by which words may lie outside their cue
export const GAP = 0.12; // seconds between two cues, which every profile with a least gap allows

export const isDoubt = (word) => word.confidence < UNSURE;
export const wordsOf = (cue) => cue.lines.flat();
export const linesOf = (cue) => cue.lines.map((line) => line.map((word) => word.text).join(" "));
export const textOf = (cue) => linesOf(cue).join("\n");
export const rounded = (seconds) => Math.max(0, Math.round(1000 * seconds) / 1000);

/** Where each word starts and ends in a text. */
export const placesIn = (text) => [...text.matchAll(/\S+/g)].map(({ 0: word, index }) => [index, index + word.length]);

/** The same without the punctuation around each word, so that typing over a word leaves its full stop. */
export function barePlacesIn(text) {
  return placesIn(text).map(([start, end]) => {
    const [, opening, bare] = text.slice(start, end).match(/^([("“„]*)(.+?)[.,;:?!…)"”]*$/u);
    return [start + opening.length, start + opening.length + bare.length];
  });
}

export const approved = (cue) => mapWords({ ...cue, checked: true }, () => ({ confidence: 1 }));

const hasCapital = (text) => /^\p{Lu}/u.test(text);

/** With `right` wherever `wrong` stands as whole words, in any letter case. That does not check the cue. */
export function replaced(cue, wrong, right) {
  const words = wrong
    .trim()
    .replace(/[\\^$.*+?()[\]{}|/]/g, "\\$&")
    .split(/\s+/);
  const pattern = new RegExp(`(?<![\\p{L}\\p{N}'’-])${words.join("\\s+")}(?![\\p{L}\\p{N}'’-])`, "giu");
  let result = cue;
  // One at a time, so that the words between two of them keep their times and doubts.
  for (const { 0: found, index } of [...textOf(cue).matchAll(pattern)].reverse()) {
    const text = textOf(result);
    const fitting = hasCapital(found) && !hasCapital(wrong) ? right.charAt(0).toUpperCase() + right.slice(1) : right;
    result = withText(result, text.slice(0, index) + fitting + text.slice(index + found.length));
  }
  return result === cue ? cue : { ...result, checked: cue.checked };
}

export function mapWords(cue, change) {
  let place = 0;
  return { ...cue, lines: cue.lines.map((line) => line.map((word) => ({ ...word, ...change(word, place++) }))) };
}

/** The words that stay keep their times, language and doubt. New ones take the place of those that went. */
export function withText(cue, text, language) {
  const lines = text
    .split("\n")
    .map((line) => line.match(/\S+/g) ?? [])
    .filter((line) => line.length);
  const [old, texts] = [wordsOf(cue), lines.flat()];
  const most = Math.min(old.length, texts.length);
  let [head, tail] = [0, 0];
  while (head < most && old[head].text === texts[head]) head++;
  while (head + tail < most && old.at(-1 - tail).text === texts.at(-1 - tail)) tail++;
  const [before, gone, after] = [old.slice(0, head), old.slice(head, old.length - tail), old.slice(old.length - tail)];
  const start = gone[0]?.start ?? before.at(-1)?.end ?? Math.min(cue.start, after[0]?.start ?? Infinity);
  const end = Math.max(start, gone.at(-1)?.end ?? after[0]?.start ?? cue.end);
  const typed = texts.slice(head, texts.length - tail).map((text, place) => {
    const model = gone[place] ?? gone.at(-1) ?? before.at(-1) ?? after[0];
    return { text, start, end, language: model?.language ?? language, confidence: 1 };
  });
  const words = [...before, ...typed, ...after];
  if (typed.length && typed.length === gone.length)
    typed.forEach((word, place) => Object.assign(word, timesOf(gone[place])));
  else if (typed.length) shareTime(words, head, head + typed.length);
  return { ...cue, checked: true, lines: lines.map((line) => words.splice(0, line.length)) };
}

const timesOf = ({ start, end }) => ({ start, end });

/** Spread some words evenly over their time, and over their neighbours' where that is too short. */
function shareTime(words, first, last) {
  const span = () => Math.max(0, words[last - 1].end - words[first].start);
  while (span() < WORD * (last - first) && last - first < words.length) {
    if (first > 0) first--;
    else last++;
  }
  const [start, step] = [words[first].start, span() / (last - first)];
  for (let place = first; place < last; place++) {
    const offset = start + (place - first) * step;
    words[place] = { ...words[place], start: rounded(offset), end: rounded(offset + step) };
  }
}

/** The words stay when they were said, unless the cue leaves them behind. */
export function withTimes(cue, start, end) {
  const words = wordsOf(cue);
  const moved = { ...cue, start, end };
  if (words.every((word) => word.start > start - SLACK && word.end < end + SLACK)) return moved;
  const [first, last] = [words[0].start, Math.max(...words.map((word) => word.end))];
  const place = (time) => rounded(start + ((time - first) * (end - start)) / (last - first || 1));
  return mapWords(moved, (word) => ({ start: place(word.start), end: place(word.end) }));
}

/** Two cues, of which the second starts with word number `place`. */
export function split(cue, place) {
  const part = (keeps) => {
    let count = 0;
    return cue.lines.map((line) => line.filter(() => keeps(count++))).filter((line) => line.length);
  };
  const margin = (cue.end - cue.start) / 10;
  const cut = Math.min(Math.max(wordsOf(cue)[place].start, cue.start + margin), cue.end - margin);
  return [
    { ...cue, end: rounded(Math.max(cut - GAP, cue.start + margin / 2)), lines: part((count) => count < place) },
    { ...cue, start: rounded(cut), lines: part((count) => count >= place) },
  ];
}

export function merged(first, second) {
  const lines = [wordsOf(first), wordsOf(second)].filter((line) => line.length);
  return { ...first, end: Math.max(first.end, second.end), checked: first.checked && second.checked, lines };
}
