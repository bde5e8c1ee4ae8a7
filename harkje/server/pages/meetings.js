// The list of meetings, and the form that adds one.

import { Refusal, call, clock, download, find, pause, request, say } from "./common.js";

const STATES = { waiting: "Waiting", running: "Transcribing", live: "Live", ready: "Ready", failed: "Failed" };
const form = find("#upload");
const rows = new Map(); // they are updated in place, so that the focus stays
const server = await call("/api/server");

form.profile.append(
  ...server.profiles.map((name) => new Option(name, name, name === server.profile, name === server.profile)),
);
form.agenda.accept = server.documents.join();
find("#limits").textContent =
  `At most ${server.max_upload.toLocaleString("en")} MB and ${server.max_hours} hours.` +
  (server.keep_days ? ` Meetings are deleted after ${server.keep_days} days.` : "");
find("#corpus").onclick = () => download("/api/corpus.zip");

form.onsubmit = async (event) => {
  event.preventDefault();
  if (form.file.files[0].size > 1e6 * server.max_upload)
    return say(`The recording has over ${server.max_upload} MB.`, true);
  const [button, bar] = [find("button", form), find("progress", form)];
  [button.disabled, bar.hidden] = [true, false];
  try {
    const meeting = await upload(new FormData(form), (share) => (bar.value = share));
    form.reset();
    say(`${meeting.title} is uploaded. You can close this page.`);
    await refresh();
  } finally {
    [button.disabled, bar.hidden] = [false, true];
  }
};

function upload(fields, onProgress) {
  return new Promise((resolve, reject) => {
    const sending = Object.assign(new XMLHttpRequest(), { responseType: "json" }); // fetch tells no progress
    sending.upload.onprogress = ({ loaded, total }) => onProgress(loaded / total);
    sending.onload = () =>
      sending.status === 202 ? resolve(sending.response) : reject(new Refusal(sending.status, sending.response));
    sending.onerror = () => reject(new Error("The upload was broken off."));
    sending.open("POST", "/api/meetings");
    sending.send(fields);
  });
}

function newRow({ id, title }) {
  const row = find("#meeting").content.firstElementChild.cloneNode(true);
  find(".title", row).textContent = title;
  find(".retry", row).onclick = () => request(`/api/meetings/${id}/retry`, "POST").then(refresh);
  find(".delete", row).ariaLabel = `Delete ${title}`;
  find(".delete", row).onclick = async () => {
    if (!confirm(`Delete “${title}”, with its recording and all corrections?`)) return;
    await request(`/api/meetings/${id}`, "DELETE");
    say(`${title} is deleted.`);
    await refresh();
  };
  find("#meetings").prepend(row);
  return rows.set(id, row).get(id);
}

function show({ id, title, state, progress, created, duration, message }, row) {
  const when = new Date(1000 * created).toLocaleString([], { dateStyle: "medium", timeStyle: "short" });
  if (row.dataset.state && row.dataset.state !== state)
    say(`${title}: ${STATES[state].toLowerCase()}.`, state === "failed");
  row.dataset.state = state;
  if (state === "ready") find(".title", row).href = `/review?meeting=${id}`;
  find(".facts", row).textContent = duration ? `${when} · ${clock(duration)}` : when;
  find(".message", row).textContent = message;
  find(".state", row).textContent = STATES[state];
  Object.assign(find("progress", row), { value: progress, hidden: state !== "running" });
  find(".retry", row).hidden = state !== "failed";
  find(".delete", row).hidden = state === "live";
}

async function refresh() {
  const meetings = await call("/api/meetings");
  const ids = new Set(meetings.map(({ id }) => id));
  for (const [id, row] of rows) if (!ids.has(id) && rows.delete(id)) row.remove();
  for (const meeting of meetings.reverse()) show(meeting, rows.get(meeting.id) ?? newRow(meeting));
  find("#none").hidden = ids.size > 0;
}

for (; ; await pause(1000)) await refresh().catch(() => {}); // the server may be restarting
