// Gives each command a button and its keys.

import { element, find } from "./common.js";

const SHOWN = { Control: "Ctrl", ArrowDown: "↓", ArrowUp: "↑" };

/** A command is `[name, keys, act]`, with its keys as `aria-keyshortcuts` writes them. */
export function bind(commands, editor) {
  const byKey = new Map();
  for (const [name, keys, act] of commands) {
    const alternatives = keys.split(" ");
    for (const key of alternatives) byKey.set(key, act);
    const hint = element(
      "kbd",
      { ariaHidden: "true" },
      alternatives[0].replace(/\w+/g, (key) => SHOWN[key] ?? key),
    );
    const button = element("button", { ariaKeyShortcuts: keys || null, onclick: act }, name, hint);
    button.onmousedown = (event) => {
      if (editor.entry) event.preventDefault(); // the caret stays in the cue
    };
    find("#commands").append(button);
  }
  addEventListener("keydown", (event) => {
    const act = byKey.get(nameOf(event));
    if (!act || event.key === "Dead" || find("dialog[open]")) return; // on a Mac, Option+I starts an â
    event.preventDefault();
    act();
  });
}

function nameOf(event) {
  const held = [(event.ctrlKey || event.metaKey) && "Control", event.altKey && "Alt", event.shiftKey && "Shift"];
  let key = event.key;
  if (/^[a-z]$/i.test(key)) key = key.toUpperCase();
  // With Option, a Mac gives another character, so there only the key's place tells its letter.
  else if (event.altKey) key = event.code.replace("Key", "");
  return [...held.filter(Boolean), key].join("+");
}
