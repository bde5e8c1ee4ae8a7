// The caption page: shows a room's captions, and can feed that room from the microphone.

import { element, find, pause, request, say } from "./common.js";

const KEPT = 1500; // pieces of text
const REFUSED = [1008, 1013];
const room = new URLSearchParams(location.search).get("room") || "main";
const [screen, lines, final, button] = ["main", "main p", "#final", "#microphone"].map((selector) => find(selector));
let microphone = null;

const connect = (path) =>
  new WebSocket(`${location.origin.replace("http", "ws")}${path}?room=${encodeURIComponent(room)}`);
const closing = (socket) => new Promise((resolve) => (socket.onclose = resolve));
const scroll = () => (lines.scrollTop = lines.scrollHeight);

function show(message) {
  final.append(...message.final.map(({ text, language }) => element("span", { lang: language }, text)));
  find("#partial").textContent = message.partial;
  if (final.childElementCount > KEPT) dropLines(KEPT / 2);
  scroll();
  say(message.live ? "Live" : "Waiting for sound");
}

/** Whole lines go, so that the others are not wrapped anew. */
function dropLines(pieces) {
  const rows = [...final.children].map((piece) => [piece, [...piece.getClientRects()].at(-1)?.top]);
  for (const [piece, top] of rows) if (top < rows[pieces][1]) piece.remove();
}

async function watch() {
  for (; ; await pause(1000)) {
    if (!(await request("/api/server").catch(() => null))) continue; // this asks for the token
    const socket = connect("/ws/captions");
    socket.onopen = () => final.replaceChildren(); // the server sends the last lines again
    socket.onmessage = ({ data }) => show(JSON.parse(data));
    say((await closing(socket)).reason || "The connection is lost; trying again.", true);
  }
}

async function listen() {
  if (!navigator.mediaDevices) throw new Error("A browser gives the microphone only to localhost or HTTPS.");
  const audio = { channelCount: 1, echoCancellation: false, noiseSuppression: false };
  const stream = await navigator.mediaDevices.getUserMedia({ audio });
  const context = new AudioContext();
  await context.audioWorklet.addModule("/pages/samples.js");
  const samples = new AudioWorkletNode(context, "samples", {
    numberOfOutputs: 0,
    channelCount: 1,
    channelCountMode: "explicit",
  });
  context.createMediaStreamSource(stream).connect(samples);
  try {
    while (button.ariaPressed === "true") {
      const socket = (microphone = connect("/ws"));
      socket.onopen = () => socket.send(JSON.stringify({ config: { sample_rate: context.sampleRate } }));
      samples.port.onmessage = ({ data }) => socket.readyState === WebSocket.OPEN && socket.send(data);
      const { code, reason } = await closing(socket);
      if (REFUSED.includes(code)) throw new Error(reason);
      if (button.ariaPressed === "true") await pause(1000);
    }
  } finally {
    for (const track of stream.getTracks()) track.stop();
    context.close();
  }
}

button.onclick = async () => {
  const wasOn = button.ariaPressed === "true";
  button.ariaPressed = String(!wasOn);
  if (wasOn) return microphone?.close();
  await listen().catch((error) => {
    button.ariaPressed = "false";
    say(error.message, true);
  });
};

const preferences = {
  size: ({ value }) => screen.style.setProperty("--size", value),
  colours: ({ value }) => (screen.className = value),
  guess: ({ checked }) => (find("#partial").hidden = !checked),
};
for (const [name, apply] of Object.entries(preferences)) {
  const field = Object.assign(find(`#${name}`), JSON.parse(localStorage.getItem(name)));
  field.oninput = () => {
    localStorage.setItem(name, JSON.stringify({ value: field.value, checked: field.checked }));
    apply(field);
    scroll();
  };
  apply(field);
}

find("#fullscreen").onclick = () => screen.requestFullscreen().then(() => navigator.wakeLock?.request());
addEventListener("resize", scroll);
watch();
