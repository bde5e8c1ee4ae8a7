// What the pages share: calling the server, and asking for its token.

export const find = (selector, root = document) => root.querySelector(selector);

export function element(tag, properties = {}, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children);
  return node;
}

export function say(message, failed = false, where = "#status") {
  const status = find(where);
  if (status.textContent !== message) status.textContent = message; // or a screen reader would repeat it
  status.classList.toggle("failed", failed);
}

export function clock(seconds, decimals = 0) {
  const time = new Date(Math.round(1000 * seconds)).toISOString();
  return Math.floor(seconds / 3600 + 1e-7) + time.slice(13, decimals ? 20 + decimals : 19);
}

export class Refusal extends Error {
  constructor(status, body) {
    super(body?.error?.message ?? `The server answered with status ${status}.`);
    Object.assign(this, { status, body });
  }
}

export async function request(path, method = "GET", body = undefined) {
  const response = await fetch(path, {
    method,
    body: JSON.stringify(body),
    headers: { "Content-Type": "application/json" },
  });
  if (response.status === 401) return signIn().then(() => request(path, method, body));
  if (!response.ok) throw new Refusal(response.status, await response.json().catch(() => null));
  return response;
}

export const call = (...parts) => request(...parts).then((response) => response.json());

export async function download(path) {
  const response = await request(path);
  const name = decodeURIComponent(response.headers.get("Content-Disposition").match(/(?:''|=")([^"]+)/)[1]);
  const href = URL.createObjectURL(await response.blob());
  element("a", { href, download: name }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

let signingIn;

function signIn() {
  return (signingIn ??= new Promise((resolve) => {
    const input = element("input", { type: "password", required: true, autocomplete: "current-password" });
    const problem = element("p", { role: "alert", className: "failed" });
    const label = element("label", {}, "Token ", input);
    const form = element(
      "form",
      {},
      element("h2", {}, "Sign in"),
      problem,
      label,
      " ",
      element("button", {}, "Sign in"),
    );
    const dialog = element("dialog", { ariaLabel: "Sign in", onclose: () => signingIn && dialog.showModal() }, form);
    form.onsubmit = async (event) => {
      event.preventDefault();
      const headers = { Authorization: `Bearer ${input.value.trim()}` };
      const response = await fetch("/api/session", { method: "POST", headers }).catch(() => null);
      if (!response?.ok) return void (problem.textContent = "The server did not accept that token.");
      signingIn = null;
      dialog.remove();
      resolve();
    };
    document.body.append(dialog);
    dialog.showModal();
  }));
}

export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

addEventListener("unhandledrejection", ({ reason }) => {
  say(reason instanceof TypeError ? "The server cannot be reached." : reason.message, true);
});
