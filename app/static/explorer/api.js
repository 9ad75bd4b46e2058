// The public API. Paths are relative, so the page works under a proxy's prefix.

import { fetchWithKey, storedKey } from "../common/key.js";

export class ApiError extends Error {
  constructor({ code, message, words = [], suggestions = {} }) {
    super(message);
    Object.assign(this, { code, words, suggestions });
  }
}

const given = (values) => Object.entries(values).filter(([, value]) => value != null);

/** A list becomes a repeated parameter. */
export function get(path, params = {}) {
  const pairs = given(params).flatMap(([name, value]) => [value].flat().map((each) => [name, each]));
  return { url: new URL(pairs.length ? `${path}?${new URLSearchParams(pairs)}` : path, document.baseURI) };
}

export const post = (path, body) => ({ ...get(path), body: JSON.stringify(Object.fromEntries(given(body))) });

/** A whole number that is too long for JavaScript, such as a bar code in a field, keeps its digits as text. */
const parsed = (json) =>
  JSON.parse(json, (_, value, given) =>
    Number.isInteger(value) && !Number.isSafeInteger(value) ? (given?.source ?? value) : value,
  );

export async function send({ url, body }, signal, keyOptions) {
  const content = body && { method: "POST", headers: { "Content-Type": "application/json" }, body };
  const unreachable = (cause) => new ApiError({ code: "unreachable", message: `The server ${cause}.` });
  const response = await fetchWithKey(url, { ...content, signal }, keyOptions).catch(() => null);
  if (!response) throw unreachable("cannot be reached");
  const answer = await response
    .text()
    .then(parsed)
    .catch(() => null);
  if (response.ok && answer) return answer;
  throw answer?.error ? new ApiError(answer.error) : unreachable(`answered ${response.status}`);
}

/** `NAME@N`, of an answer or of a version. */
export const versionOf = ({ model, name = model, version }) => `${name}@${version}`;

/** The word that the look-up used for the one given. */
export const used = (answer, word) => (Object.hasOwn(answer.resolved, word) ? answer.resolved[word] : word);

/** Which of the words the model lacks. */
export async function unknownAmong(words, model, signal) {
  const distinct = [...new Set(words)];
  const answer = await send(post("similarity", { pairs: distinct.map((word) => [word, word]), model }), signal);
  return new Set(distinct.filter((_, at) => answer.scores[at] === null));
}

export const knowsAll = async (words, model, signal) =>
  (await unknownAmong(words.filter(Boolean), model, signal)).size === 0;

export function curl({ url, body }) {
  const quoted = (text) => `'${String(text).replaceAll("'", "'\\''")}'`;
  const key = storedKey() ? ` -H "Authorization: Bearer $FIRTH_API_KEY"` : "";
  return `curl ${quoted(url)}${key}${body ? ` -H 'Content-Type: application/json' -d ${quoted(body)}` : ""}`;
}
