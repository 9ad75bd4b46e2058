// The public API. Paths are relative, so the page works under a proxy's prefix.

const KEY = "firth-key";
let asking = null;

export class ApiError extends Error {
  constructor({ code, message, words = [], suggestions = {} }) {
    super(message);
    Object.assign(this, { code, words, suggestions });
  }
}

const given = (values) => Object.fromEntries(Object.entries(values).filter(([, value]) => value != null));

export function get(path, params = {}) {
  const query = String(new URLSearchParams(given(params)));
  return { url: new URL(query ? `${path}?${query}` : path, document.baseURI) };
}

export const post = (path, body) => ({ ...get(path), body: JSON.stringify(given(body)) });

export async function send(request, signal) {
  const key = sessionStorage.getItem(KEY);
  const headers = given({ Authorization: key && `Bearer ${key}`, "Content-Type": request.body && "application/json" });
  const unreachable = (cause) => new ApiError({ code: "unreachable", message: `The server ${cause}.` });
  const response = await fetch(request.url, {
    method: request.body ? "POST" : "GET",
    ...request,
    headers,
    signal,
  }).catch(() => Promise.reject(unreachable("cannot be reached")));
  if (response.status === 401) {
    await (asking ??= askForKey(key !== null));
    return send(request, signal);
  }
  const answer = await response.json().catch(() => Promise.reject(unreachable(`answered ${response.status}`)));
  if (!response.ok) throw answer.error ? new ApiError(answer.error) : unreachable(`answered ${response.status}`);
  return answer;
}

/** Which of the words the model lacks. */
export async function unknownAmong(words, model, signal) {
  const answer = await send(post("similarity", { pairs: words.map((word) => [word, word]), model }), signal);
  return new Set(words.filter((_, at) => answer.scores[at] === null));
}

export function curl({ url, body }) {
  const quoted = (text) => `'${String(text).replaceAll("'", "'\\''")}'`;
  const key = sessionStorage.getItem(KEY) ? ` -H "Authorization: Bearer $FIRTH_API_KEY"` : "";
  return `curl ${quoted(url)}${key}${body ? ` -H 'Content-Type: application/json' -d ${quoted(body)}` : ""}`;
}

function askForKey(refused) {
  const dialog = document.getElementById("key");
  const form = dialog.querySelector("form");
  if (refused) document.getElementById("key-note").textContent = "That key was refused. Try another.";
  dialog.oncancel = (event) => event.preventDefault();
  dialog.showModal();
  return new Promise((resolve) => {
    form.onsubmit = (event) => {
      event.preventDefault();
      sessionStorage.setItem(KEY, form.elements.key.value.trim());
      form.reset();
      dialog.close();
      asking = null;
      resolve();
    };
  });
}
