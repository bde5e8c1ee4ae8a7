// The review page: opens a meeting, and ties its parts together.

import { addCommands } from "./commands.js";
import { call, clock, download, element, find, say } from "./common.js";
import { Draft } from "./draft.js";
import { Editor } from "./editor.js";
import { Player } from "./player.js";
import { Rows } from "./rows.js";
import { isDoubt, textOf } from "./words.js";

const path = `/api/meetings/${encodeURIComponent(new URLSearchParams(location.search).get("meeting"))}`;
const [server, meeting, entries] = await Promise.all(
  ["/api/server", path, `${path}/cues`].map((each) => call(each)),
).catch((error) => {
  say(error.message, true);
  throw error;
});
const { languages } = server;
const draft = new Draft(`${path}/cues`, entries, {
  changed,
  resolve,
  saved: (message, failed) => say(message, failed, "#saved"),
});
const rows = new Rows(entries, languages);
const editor = new Editor(draft, rows, languages[0] ?? "");
const player = new Player(
  meeting.media.map((name) => `${path}/media/${name}`),
  entries,
  rows,
);
let isCounting = false;
let announced;

function go(entry, selection) {
  say("");
  editor.open(entry, selection);
  announced = rows.breaches.get(entry);
  if (!entry) return;
  player.cueUp(entry.cue);
  localStorage.setItem(path, entry.id); // four hours are not corrected in one sitting
}

function changed(entry, neighbours) {
  if (entry === editor.entry && !entry.cue) go(neighbours[0] ?? entries.at(-1));
  if (entry === editor.entry) editor.refresh();
  else if (entry.cue) rows.paint(entry);
  rows.place(entry);
  rows.check([entry, ...neighbours]);
  if (!isCounting) queueMicrotask(count); // once, however many cues a change has
  isCounting = true;
}

function count() {
  let doubts = 0;
  for (const { cue } of entries) for (const line of cue.lines) doubts += line.filter(isDoubt).length;
  const checked = entries.filter(({ cue }) => cue.checked).length;
  find("#counts").textContent =
    `Checked: ${checked} of ${entries.length} · Doubts: ${doubts} · Breaches: ${rows.breaches.size}`;
  isCounting = false;
  player.show();
}

rows.onChecked = () => {
  count();
  if (!editor.entry) return;
  editor.describe();
  const kinds = (text = "") => text.match(/\w[\w ]*(?=:)/g)?.join();
  const breaches = rows.breaches.get(editor.entry);
  if (kinds(breaches) !== kinds(announced)) say(breaches ?? "This cue keeps to the profile.");
  announced = breaches;
};

/** Whether to keep our cues, of pairs of theirs and ours. */
function resolve(pairs) {
  const dialog = find("#conflict");
  const cell = (cue) =>
    element("td", {}, cue ? `${clock(cue.start, 1)} – ${clock(cue.end, 1)} ${cue.speaker}\n${textOf(cue)}` : "Removed");
  find("tbody", dialog).replaceChildren(...pairs.map((pair) => element("tr", {}, ...pair.map(cell))));
  dialog.returnValue = "";
  dialog.showModal();
  return new Promise((done) => {
    dialog.onclose = () => {
      if (dialog.returnValue) done(dialog.returnValue === "mine");
      else dialog.showModal(); // Escape is no choice
    };
  });
}

/** The offset in a row's text at which it was clicked. */
function offsetAt(event, text) {
  const caret = document.caretPositionFromPoint?.(event.clientX, event.clientY);
  if (!caret || !text.contains(caret.offsetNode)) return 0;
  const before = new Range();
  before.setStart(text, 0);
  before.setEnd(caret.offsetNode, caret.offset);
  return before.toString().length;
}

find("#cues").onclick = (event) => {
  const row = event.target.closest("li");
  if (row && row.entry !== editor.entry) {
    const offset = offsetAt(event, find(".text", row));
    go(row.entry, [offset, offset]);
  }
  if (event.target.matches(".time")) player.playCue(row.entry.cue);
};
editor.speaker.onfocus = () => {
  find("#speakers").replaceChildren(
    ...[...new Set(entries.map(({ cue }) => cue.speaker))].map((name) => new Option(name)),
  );
};
find("#profile").append(...server.profiles.map((name) => new Option(name, name, false, name === meeting.profile)));
find("#profile").onchange = () => rows.check(entries);
find("#format").append(...server.formats.map((name) => new Option(name, name, false, name === "srt")));
find("#download").onclick = async () => {
  await draft.save();
  if (draft.isSaved) await download(`${path}/transcript.${find("#format").value}`);
};
addEventListener("beforeunload", (event) => draft.isSaved || event.preventDefault());
addCommands({ draft, rows, editor, player, languages, go });

document.title = `${meeting.title} · Harkje`;
find("#title").textContent = meeting.title;
say("All changes saved", false, "#saved");
go(entries.find(({ id }) => id === localStorage.getItem(path)) ?? entries[0] ?? null);
count();
rows.check(entries);
