"use strict";

const collator = new Intl.Collator(undefined, { numeric: true });

function sortBy(heading) {
  const isFigure = heading.classList.contains("figure");
  const order = heading.ariaSort ? heading.ariaSort === "ascending" ? -1 : 1 : isFigure ? -1 : 1;
  const body = heading.closest("table").tBodies[0];
  const rows = Array.from(body.rows, (row) => [row.cells[heading.cellIndex].textContent.trim(), row]);
  const compare = isFigure ? (a, b) => (parseFloat(a) || 0) - (parseFloat(b) || 0) : collator.compare;
  body.replaceChildren(...rows.sort(([a], [b]) => order * compare(a, b)).map(([, row]) => row));
  for (const other of heading.parentElement.cells) other.ariaSort = null;
  heading.ariaSort = order > 0 ? "ascending" : "descending";
}

const audio = document.querySelector("audio");

function release() {
  document.querySelector(".play[aria-pressed=true]")?.setAttribute("aria-pressed", false);
}

function toggle(button) {
  const wasPlaying = button.ariaPressed === "true";
  release();
  audio.pause();
  if (!wasPlaying) {
    button.ariaPressed = "true";
    audio.src = `data:audio/mpeg;base64,${button.dataset.mp3}`;
    audio.play().catch(() => {}); // rejected if the next click comes first
  }
}

function filter() {
  const section = document.getElementById("utterances");
  const wanted = section.querySelector("input").value.trim().normalize().toLowerCase();
  const kind = section.querySelector("select").value;
  const rows = Array.from(section.querySelector("tbody").rows);
  for (const row of rows) {
    const text = `${row.firstElementChild.textContent} ${row.lastElementChild.textContent}`.toLowerCase();
    row.hidden = !text.includes(wanted) || (kind !== "" && !row.querySelector(`[data-kind=${kind}]`));
  }
  section.querySelector("output").value = `${rows.filter((row) => !row.hidden).length} of ${rows.length}`;
}

audio.addEventListener("ended", release);
document.querySelector(".controls").addEventListener("input", filter);
document.addEventListener("click", ({ target }) => {
  if (target.matches("th button")) sortBy(target.parentElement);
  if (target.matches(".play")) toggle(target);
});
