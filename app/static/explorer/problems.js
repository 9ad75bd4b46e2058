// What the page says in place of an answer.

import { html } from "../common/dom.js";
import { completions } from "./completion.js";
import { titleOf } from "./fields.js";
import { chips, notice } from "./parts.js";
import { current, link } from "./route.js";

const TITLES = {
  not_ready: "No model is live yet",
  unknown_model: "No such model",
  unknown_document: "No such document",
  unauthorized: "The explorer needs the API key",
};

export async function problem(error, retry, signal) {
  if (error.code === "unknown_word")
    return Promise.all(Object.entries(error.suggestions).map(([word, alike]) => unknownWord(word, alike, signal)));
  const message = error.code === "unauthorized" ? "Ask whoever runs this server for it." : error.message;
  const button = html("button", { type: "button", onclick: () => retry() }, "Try again");
  return notice(TITLES[error.code] ?? "That did not work", html("p", {}, message), button);
}

async function unknownWord(word, alike, signal) {
  const holding = await completions(word, 5, signal);
  const titles = new Map([...alike.map((each) => [each, each]), ...holding.map((each) => [each.word, titleOf(each)])]);
  const offers = [...titles].map(([better, title]) => [title, linkWith(word, better)]);
  const help = offers.length ? chips("Did you mean", offers) : html("p", {}, "Nothing is spelt like it either.");
  return notice(`“${word}” is not in this model`, help);
}

/** The present address, with a better word. */
function linkWith(word, better) {
  const { view, params } = current();
  const { model, version, ...query } = params;
  const mend = (lines) => lines.replace(/.+/g, (line) => (line === word ? better : line));
  const mended = Object.entries(query).map(([name, value]) => [name, mend(value)]);
  return link(view, Object.fromEntries(mended));
}
