// Pieces that several views share.

import { html } from "../common/dom.js";
import { link } from "./route.js";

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

export function ranking(results) {
  if (!results.length) return quiet("The model has no other words.");
  const row = ({ word, score }) =>
    html("a", { href: link("neighbors", { word }) }, html("span", { class: "word" }, word), meter(score));
  return html(
    "ol",
    { class: "ranking" },
    results.map((result) => html("li", {}, row(result))),
  );
}

function meter(score) {
  const bar = html("span");
  bar.style.width = `${Math.max(score, 0) * 100}%`;
  return [html("span", { class: "bar" }, bar), html("span", { class: "score" }, score.toFixed(2))];
}
