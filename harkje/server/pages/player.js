// The recording, with its subtitle.

import { element, find, say } from "./common.js";
import { textOf } from "./words.js";

const TYPING = 4000; // milliseconds after a key, in which the list does not follow the player
const MARGIN = 0.25; // seconds that are played before and after a cue
const ROUNDING = 0.001; // seconds by which a player may miss the time that it was given

export class Player {
  #video = find("video");
  #entries;
  #rows;
  #playing = null;
  #until = Infinity;
  #lastKey = -TYPING;

  /** The first of the `sources` that this browser can play is used. */
  constructor(sources, entries, rows) {
    const video = this.#video;
    this.#entries = entries;
    this.#rows = rows;
    const next = () => {
      if (sources.length) video.src = sources.shift();
      else find("#stage").hidden = true;
    };
    video.onerror = next;
    video.onloadedmetadata = () => video.classList.toggle("picture", video.videoWidth > 0);
    video.ontimeupdate = () => this.show();
    video.onpause = () => (this.#until = Infinity);
    addEventListener("input", (event) => (this.#lastKey = event.timeStamp));
    next();
  }

  get time() {
    return this.#video.currentTime;
  }

  /** The entry whose cue is on the screen, if any. */
  get entry() {
    const time = this.time + ROUNDING;
    return this.#entries.findLast(({ cue }) => cue.start <= time && time < cue.end);
  }

  toggle() {
    if (this.#video.paused) this.#play();
    else this.pause();
  }

  pause() {
    this.#video.pause();
  }

  /** Go to a cue, unless the recording is playing on. */
  cueUp(cue) {
    if (this.#video.paused) this.#video.currentTime = cue.start;
  }

  playCue(cue) {
    this.#video.currentTime = Math.max(0, cue.start - MARGIN);
    this.#until = cue.end + MARGIN;
    this.#play();
  }

  show() {
    if (this.time >= this.#until) this.pause();
    const { entry } = this;
    find("#subtitle").replaceChildren(entry ? element("span", {}, textOf(entry.cue)) : "");
    if (entry === this.#playing) return;
    if (this.#playing) this.#rows.of(this.#playing).classList.remove("playing");
    this.#playing = entry;
    if (!entry) return;
    this.#rows.of(entry).classList.add("playing");
    if (performance.now() - this.#lastKey > TYPING) this.#rows.of(entry).scrollIntoView({ block: "nearest" });
  }

  #play() {
    if (find("#stage").hidden) say("This meeting has no sound.", true);
    else this.#video.play().catch(() => {}); // as when it is paused again at once
  }
}
