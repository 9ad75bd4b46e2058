// The API key, which the explorer and the reference share. It is kept in this tab only.

import { html } from "./dom.js";

const STORED = "firth-key";
let asking = null;

export const storedKey = () => sessionStorage.getItem(STORED);

/** The header for a key as it was pasted. A header holds bytes, so any other character goes as UTF-8. */
export function bearer(key) {
  const bare = key.replace(/^[\s\p{Cf}“”‘’„«»]+|[\s\p{Cf}“”‘’„«»]+$/gu, "");
  return `Bearer ${String.fromCharCode(...new TextEncoder().encode(bare))}`;
}

/** `fetch` with the key. While the server refuses it this asks for another, until the user gives up. */
export async function fetchWithKey(url, options = {}, { mayAsk = true } = {}) {
  const key = storedKey();
  const headers = { ...options.headers, ...(key && { Authorization: bearer(key) }) };
  const response = await fetch(url, { ...options, headers });
  if (response.status !== 401 || !mayAsk) return response;
  const hasAnother = key !== storedKey() || (await (asking ??= ask(key !== null)));
  return hasAnother ? fetchWithKey(url, options) : response;
}

/** Resolves to whether a key was given. */
async function ask(wasRefused) {
  const input = html("input", { type: "password", autocomplete: "off", required: true });
  const form = html(
    "form",
    { method: "dialog" },
    html("h2", { id: "key-title" }, "This server needs its API key"),
    html("p", {}, wasRefused ? "That key was refused. Try another." : "It is kept in this tab only."),
    html("label", { class: "field" }, "API key", input),
    html("button", { class: "primary", value: "given" }, "Continue"),
  );
  const dialog = html("dialog", { "aria-labelledby": "key-title" }, form);
  document.body.append(dialog);
  dialog.showModal();
  await new Promise((resolve) => dialog.addEventListener("close", resolve));
  dialog.remove();
  asking = null;
  if (dialog.returnValue) sessionStorage.setItem(STORED, input.value);
  else sessionStorage.removeItem(STORED);
  return Boolean(dialog.returnValue);
}
