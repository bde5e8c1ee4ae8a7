// What the buttons and their keys do.

import { element, find, say } from "./common.js";
import { languageName } from "./rows.js";
import { isDoubt, mapWords, merged, placesIn, rounded, split, textOf, wordsOf } from "./words.js";

export function addCommands({ draft, rows, editor, player, languages, go }) {
  const { entries } = draft;
  const here = () => entries.indexOf(editor.entry);
  const cue = () => editor.entry.cue;
  const move = (step) => entries[here() + step] && go(entries[here() + step]);

  /** All entries, from the current one round to it again. */
  function* around(step) {
    for (let count = 0; count <= entries.length; count++) {
      yield [entries[(here() + step * count + entries.length) % entries.length], count];
    }
  }

  function toDoubt(step) {
    const { selectionStart: first, selectionEnd: last, value } = editor.text;
    const isAhead = ([start, end]) => (step > 0 ? start >= last : end <= first);
    for (const [entry, count] of around(step)) {
      const words = wordsOf(entry.cue);
      if (!words.some(isDoubt)) continue;
      const doubts = placesIn(entry === editor.entry ? value : textOf(entry.cue)).filter((_, place) => isDoubt(words[place]));
      const place = doubts.filter((each) => count || isAhead(each)).at(step > 0 ? 0 : -1);
      if (place) return go(entry, place), say(`Unsure: ${editor.text.value.slice(...place)}`);
    }
    say("No word is unsure any more.");
  }

  function toBreach() {
    for (const [entry, count] of around(1)) if (count && rows.breaches.has(entry)) return go(entry);
    say("No cue breaks the profile.");
  }

  const approved = (cue) => mapWords({ ...cue, checked: true }, () => ({ confidence: 1 }));

  function switchLanguage() {
    const selected = editor.selected();
    if (!selected.length || !languages.length) return say("Put the caret in a word that has a language.");
    const language = languages[(languages.indexOf(wordsOf(cue())[selected[0]].language) + 1) % languages.length];
    editor.change(mapWords(cue(), (_, place) => selected.includes(place) && { language }));
    say(`Now in ${languageName(language)}.`);
  }

  function renameSpeaker() {
    const [former, speaker] = [editor.formerSpeaker, cue().speaker];
    if (former === speaker) return say("First type the speaker's new name in this cue.");
    const theirs = entries.filter((entry) => entry.cue.speaker === former);
    draft.change(theirs.map((entry) => [entry, { ...entry.cue, speaker }]));
    editor.formerSpeaker = speaker;
    say(`Renamed in ${theirs.length} more cues.`);
  }

  function splitCue() {
    const place = placesIn(editor.text.value).findIndex(([, end]) => end > editor.text.selectionStart);
    if (place < 1) return say("Put the caret before the word that should start the new cue.");
    const [entry, [first, second]] = [draft.newEntry(), split(cue(), place)];
    draft.change([[editor.entry, first], [entry, second]]);
    go(entry);
  }

  function mergeCues() {
    const next = entries[here() + 1];
    if (next) draft.change([[editor.entry, merged(cue(), next.cue)], [next, null]]);
  }

  function addCue() {
    const under = entries.findLast(({ cue }) => cue.start <= player.time + 0.001 && player.time < cue.end);
    const start = rounded(under ? under.cue.end + 0.12 : player.time);
    const room = (entries.find(({ cue }) => cue.start > start)?.cue.start ?? Infinity) - 0.12 - start;
    const entry = draft.newEntry();
    const end = rounded(start + Math.max(0.5, Math.min(3, room)));
    draft.change([[entry, { start, end, speaker: editor.entry?.cue.speaker ?? "", checked: false, lines: [] }]]);
    go(entry);
  }

  function travel(direction) {
    const changed = draft[direction]();
    if (changed && !changed.includes(editor.entry)) go(changed.find((entry) => entry.cue) ?? editor.entry);
    say(changed ? `${direction === "undo" ? "Undone" : "Redone"}.` : `There is nothing to ${direction}.`);
  }

  const anywhere = [
    ["Play or pause", "Alt+P", () => player.toggle()],
    ["Add a cue", "Alt+A", addCue],
    ["Undo", "Control+Z", () => travel("undo")],
    ["Redo", "Control+Shift+Z Control+Y", () => travel("redo")],
  ];
  const inCue = [
    ["Next doubt", "Alt+J F8", () => toDoubt(1)],
    ["Previous doubt", "Alt+K Shift+F8", () => toDoubt(-1)],
    ["Next cue", "Alt+ArrowDown", () => move(1)],
    ["Previous cue", "Alt+ArrowUp", () => move(-1)],
    ["Approve cue", "Control+Enter", () => (editor.change(approved(cue())), move(1))],
    ["Next breach", "Alt+B", toBreach],
    ["Switch language", "Alt+L", switchLanguage],
    ["Play this cue", "Alt+R", () => player.playCue(cue())],
    ["Start at the player", "Alt+I", () => editor.setTime("start", player.time)],
    ["End at the player", "Alt+O", () => editor.setTime("end", player.time)],
    ["Edit the speaker", "Alt+S", () => (editor.speaker.focus(), editor.speaker.select())],
    ["Rename everywhere", "Alt+W", renameSpeaker],
    ["Split at the caret", "Alt+Enter", splitCue],
    ["Merge with the next", "Alt+M", mergeCues],
    ["Remove this cue", "Alt+X", () => editor.change(null)],
    ["Approve all cues", "", () => draft.change(entries.map((entry) => [entry, approved(entry.cue)]))],
  ];
  bind([...inCue.map(([name, keys, act]) => [name, keys, () => editor.entry && act()]), ...anywhere], editor);
}

function bind(commands, editor) {
  const byKey = new Map(commands.flatMap(([, keys, act]) => keys.split(" ").map((key) => [key, act])));
  for (const [name, keys, act] of commands) {
    const shown = keys.split(" ")[0].replace("Control", "Ctrl").replace("ArrowDown", "↓").replace("ArrowUp", "↑");
    const button = element("button", { ariaKeyShortcuts: keys || null, onclick: act }, name, element("kbd", { ariaHidden: "true" }, shown));
    button.onmousedown = (event) => editor.entry && event.preventDefault(); // the caret stays in the cue
    find("#commands").append(button);
  }
  addEventListener("keydown", (event) => {
    // With Option, a Mac gives another character, so there only the key's place tells its letter.
    const key = /^[a-z]$/i.test(event.key) ? event.key.toUpperCase() : event.altKey ? event.code.replace("Key", "") : event.key;
    const held = [(event.ctrlKey || event.metaKey) && "Control", event.altKey && "Alt", event.shiftKey && "Shift"];
    const act = byKey.get([...held.filter(Boolean), key].join("+"));
    if (!act || find("dialog[open]")) return;
    event.preventDefault();
    act();
  });
}
