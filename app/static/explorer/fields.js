// The fields of a word or a document. They are always shown as text.

import { html } from "../common/dom.js";
import { terms } from "./parts.js";

const TITLE_FIELDS = ["title", "name"];
const LONG_TEXT = 280;

const written = (value) => [value].flat().join(", ");

function titleField(fields) {
  const names = Object.keys(fields);
  return TITLE_FIELDS.map((title) => names.find((name) => name.toLowerCase() === title)).find(Boolean);
}

/** What to call a result: its title if it has one, and otherwise its word or id. */
export function titleOf({ word, id, fields = {} }) {
  const name = titleField(fields);
  return (name && written(fields[name]).trim()) || (word ?? id);
}

/** A word's title, with the word itself beneath. */
export function titled(result) {
  const title = titleOf(result);
  return html("span", { class: "word" }, title, title !== result.word && html("small", {}, result.word));
}

/** Every field but the title. */
export function details(fields = {}) {
  const others = Object.entries(fields).filter(([name]) => name !== titleField(fields));
  const values = others.map(([name, value]) => [name, folded(written(value))]);
  return others.length > 0 && terms("details", Object.fromEntries(values));
}

function folded(text) {
  if (text.length <= LONG_TEXT) return text;
  const start = text.slice(0, LONG_TEXT).replace(/\s\S*$/, "");
  return html("details", {}, html("summary", {}, `${start} …`), text.slice(start.length));
}
