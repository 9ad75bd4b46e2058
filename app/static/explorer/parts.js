// Pieces that several views share.

import { html } from "../common/dom.js";

export const panel = (title, ...content) => html("section", { class: "panel" }, html("h2", {}, title), content);

export const notice = (title, ...content) => html("section", { class: "notice" }, html("h2", {}, title), content);

export const chips = (label, links) =>
  html(
    "p",
    { class: "chips" },
    html("span", {}, label),
    links.map(([text, href]) => html("a", { href }, text)),
  );

export const quiet = (text) => html("p", { class: "quiet" }, text);

export const leftOut = (unknown) =>
  unknown.length > 0 && html("p", { class: "warning" }, `Not in this model, so left out: ${unknown.join(", ")}.`);

export function table(header, rows) {
  const heading = (text) => html("th", { scope: "col" }, text);
  const cell = (content) => html("td", {}, content);
  const head = html("thead", {}, html("tr", {}, header.map(heading)));
  const body = rows.map((cells) => html("tr", {}, cells.map(cell)));
  return html("table", {}, head, html("tbody", {}, body));
}

/** Terms with their values. One without a value is left out. */
export function terms(style, values) {
  const entry = ([term, value]) => html("div", {}, html("dt", {}, term), html("dd", {}, value));
  const given = Object.entries(values).filter(([, value]) => value != null);
  return html("dl", { class: style }, given.map(entry));
}
