// The recording, with its subtitle.

import { element, find, say } from "./common.js";
import { textOf } from "./words.js";

const TYPING = 4000; // milliseconds after a key, in which the list does not follow the player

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
    [this.#entries, this.#rows] = [entries, rows];
    const next = () => (sources.length ? (video.src = sources.shift()) : (find("#stage").hidden = true));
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

  toggle() {
    this.#video.paused ? this.#play() : this.#video.pause();
  }

  /** Go to a cue, unless the recording is playing on. */
  cueUp(cue) {
    if (this.#video.paused) this.#video.currentTime = cue.start;
  }

  playCue(cue) {
    [this.#video.currentTime, this.#until] = [Math.max(0, cue.start - 0.3), cue.end + 0.2];
    this.#play();
  }

  show() {
    const time = this.time + 0.001;
    if (time >= this.#until) this.#video.pause();
    const entry = this.#entries.findLast(({ cue }) => cue.start <= time && time < cue.end);
    find("#subtitle").replaceChildren(entry ? element("span", {}, textOf(entry.cue)) : "");
    if (entry === this.#playing) return;
    if (this.#playing) this.#rows.of(this.#playing).classList.remove("playing");
    if (!(this.#playing = entry)) return;
    this.#rows.of(entry).classList.add("playing");
    if (performance.now() - this.#lastKey > TYPING) this.#rows.of(entry).scrollIntoView({ block: "nearest" });
  }

  #play() {
    if (find("#stage").hidden) say("This meeting has no sound.", true);
    else this.#video.play().catch(() => {}); // as when it is paused again at once
  }
}
