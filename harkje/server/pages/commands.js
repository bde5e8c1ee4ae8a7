// What the buttons and their keys do. Each command takes the parts of the page.

import { find, say } from "./common.js";
import { bind } from "./keys.js";
import { languageName } from "./rows.js";
import {
  GAP,
  approved,
  barePlacesIn,
  isDoubt,
  mapWords,
  merged,
  placesIn,
  replaced,
  rounded,
  split,
  textOf,
  wordsOf,
} from "./words.js";

const NEW_CUE = { shortest: 0.5, longest: 3 }; // seconds

/** These need a current cue, which a meeting without any lacks. */
const inCue = (act) => (page) => page.editor.entry && act(page);

const COMMANDS = [
  ["Play or pause", "Alt+P", ({ player }) => player.toggle()],
  ["Play this cue", "Alt+R", inCue(({ player, editor }) => player.playCue(editor.cue))],
  ["Next doubt", "Alt+J F8", inCue((page) => toDoubt(page, 1))],
  ["Previous doubt", "Alt+K Shift+F8", inCue((page) => toDoubt(page, -1))],
  ["Approve cue", "Control+Enter", inCue(approve)],
  ["Edit what is playing", "Alt+C", inCue(toPlayer)],
  ["Undo", "Control+Z", (page) => travel(page, "undo")],
  ["Redo", "Control+Shift+Z Control+Y", (page) => travel(page, "redo")],
  ["Next cue", "Alt+ArrowDown", inCue((page) => move(page, 1))],
  ["Previous cue", "Alt+ArrowUp", inCue((page) => move(page, -1))],
  ["Switch language", "Alt+L", inCue(switchLanguage)],
  ["Replace everywhere", "Control+H", inCue(replaceEverywhere)],
  ["Start at the player", "Alt+I", inCue(({ editor, player }) => editor.setTime("start", player.time))],
  ["End at the player", "Alt+O", inCue(({ editor, player }) => editor.setTime("end", player.time))],
  ["Edit the speaker", "Alt+S", inCue(editSpeaker)],
  ["Rename the speaker", "Alt+W", inCue(renameSpeaker)],
  ["Split at the caret", "Alt+Enter", inCue(splitCue)],
  ["Merge with the next", "Alt+M", inCue(mergeCues)],
  ["Add a cue", "Alt+A", addCue],
  ["Remove this cue", "Alt+X", inCue(({ editor }) => editor.change(null))],
  ["Next breach", "Alt+B", inCue(toBreach)],
  ["Approve all cues", "", ({ draft }) => draft.change(draft.entries.map((entry) => [entry, approved(entry.cue)]))],
];

/** `page` is `{draft, rows, editor, player, languages, go}`. */
export function addCommands(page) {
  const commands = COMMANDS.map(([name, keys, act]) => [name, keys, () => act(page)]);
  bind(commands, page.editor);
}

function neighbour({ draft, editor }, step) {
  return draft.entries[draft.entries.indexOf(editor.entry) + step];
}

function move(page, step) {
  const entry = neighbour(page, step);
  if (entry) page.go(entry);
}

/** All entries in one direction, from the one beside the current entry round to that entry itself. */
function around({ draft: { entries }, editor }, step) {
  const inOrder = step > 0 ? entries : entries.toReversed();
  const next = inOrder.indexOf(editor.entry) + 1;
  return [...inOrder.slice(next), ...inOrder.slice(0, next)];
}

function toDoubt(page, step) {
  const { editor } = page;
  const { selectionStart: first, selectionEnd: last } = editor.text;
  const doubtsIn = (entry) => {
    const words = wordsOf(entry.cue);
    const places = barePlacesIn(entry === editor.entry ? editor.text.value : textOf(entry.cue));
    const doubts = places.filter((_, number) => isDoubt(words[number]));
    return step > 0 ? doubts : doubts.reverse();
  };
  const ahead = doubtsIn(editor.entry).find(([start, end]) => (step > 0 ? start >= last : end <= first));
  const entry = ahead ? editor.entry : around(page, step).find(({ cue }) => wordsOf(cue).some(isDoubt));
  if (!entry) return say("No word is unsure any more.");
  const place = ahead ?? doubtsIn(entry)[0];
  page.go(entry, place);
  say(`Unsure: ${editor.text.value.slice(...place)}`);
}

function toBreach(page) {
  const entry = around(page, 1).find((each) => page.rows.breaches.has(each));
  if (entry) page.go(entry);
  else say("No cue breaks the profile.");
}

function toPlayer({ draft, player, go }) {
  player.pause();
  go(player.entry ?? draft.entries.findLast(({ cue }) => cue.start <= player.time) ?? draft.entries[0]);
}

function approve(page) {
  page.editor.change(approved(page.editor.cue));
  move(page, 1);
}

function travel({ draft, editor, go }, direction) {
  const changed = draft[direction]();
  if (!changed) return say(`There is nothing to ${direction}.`);
  if (!changed.includes(editor.entry)) go(changed.find((entry) => entry.cue) ?? editor.entry);
  say(direction === "undo" ? "Undone." : "Redone.");
}

function switchLanguage({ editor, languages }) {
  const selected = editor.selected();
  if (!selected.length || !languages.length) return say("Put the caret in a word that has a language.");
  const present = wordsOf(editor.cue)[selected[0]].language;
  const language = languages[(languages.indexOf(present) + 1) % languages.length];
  editor.change(mapWords(editor.cue, (_, place) => (selected.includes(place) ? { language } : {})));
  say(`Now in ${languageName(language)}.`);
}

function replaceEverywhere({ draft, editor }) {
  const form = find("#replace form");
  const { selectionStart, selectionEnd, value } = editor.text;
  form.wrong.value = value.slice(selectionStart, selectionEnd).replaceAll("\n", " ");
  form.right.value = "";
  form.cancel.onclick = () => find("#replace").close();
  form.onsubmit = () => {
    const pairs = draft.entries.map((entry) => [entry, replaced(entry.cue, form.wrong.value, form.right.value)]);
    const changes = pairs.filter(([entry, cue]) => cue !== entry.cue);
    if (changes.length) draft.change(changes);
    say(`Replaced in ${changes.length} of the cues.`);
  };
  find("#replace").showModal();
  (form.wrong.value ? form.right : form.wrong).focus();
}

function editSpeaker({ editor }) {
  editor.speaker.focus();
  editor.speaker.select();
}

function renameSpeaker({ draft, editor }) {
  const { speaker } = editor.cue;
  if (editor.formerSpeaker === speaker) return say("First type the speaker's new name in this cue.");
  const theirs = draft.entries.filter((entry) => entry.cue.speaker === editor.formerSpeaker);
  if (theirs.length) draft.change(theirs.map((entry) => [entry, { ...entry.cue, speaker }]));
  editor.formerSpeaker = speaker;
  say(`Renamed in ${theirs.length} more cues.`);
}

function splitCue({ draft, editor, go }) {
  const place = placesIn(editor.text.value).findIndex(([, end]) => end > editor.text.selectionStart);
  if (place < 1) return say("Put the caret before the word that should start the new cue.");
  const [first, second] = split(editor.cue, place);
  const entry = draft.newEntry();
  draft.change([
    [editor.entry, first],
    [entry, second],
  ]);
  go(entry);
}

function mergeCues(page) {
  const { draft, editor } = page;
  const next = neighbour(page, 1);
  if (next)
    draft.change([
      [editor.entry, merged(editor.cue, next.cue)],
      [next, null],
    ]);
}

/** At the player's time, or after the cue that is there. */
function addCue({ draft, editor, player, go }) {
  const start = rounded(player.entry ? player.entry.cue.end + GAP : player.time);
  const next = draft.entries.find(({ cue }) => cue.start > start);
  const room = next ? next.cue.start - GAP - start : Infinity;
  const end = rounded(start + Math.max(NEW_CUE.shortest, Math.min(NEW_CUE.longest, room)));
  const entry = draft.newEntry();
  draft.change([[entry, { start, end, speaker: editor.cue?.speaker ?? "", checked: false, lines: [] }]]);
  go(entry);
}
