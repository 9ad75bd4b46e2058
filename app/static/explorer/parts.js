// Pieces that several views share.

import { get, send, unknownAmong } from "./api.js";
import { html, svg } from "./dom.js";
import { go, link } from "./route.js";

export function form(view, action, ...fields) {
  function onsubmit(event) {
    event.preventDefault();
    go(view, Object.fromEntries(new FormData(event.target)));
  }
  return html("form", { class: `controls ${view}`, onsubmit }, fields, html("button", { class: "primary" }, action));
}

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
  if (!results.length) return html("p", { class: "quiet" }, "The model has no other words.");
  const rows = results.map(({ word, score }) => {
    const bar = html("span");
    bar.style.width = `${Math.max(score, 0) * 100}%`;
    return html(
      "li",
      {},
      html(
        "a",
        { href: link("neighbors", { word }) },
        html("span", { class: "word" }, word),
        html("span", { class: "bar" }, bar),
        html("span", { class: "score" }, score.toFixed(2)),
      ),
    );
  });
  return html("ol", { class: "ranking" }, rows);
}

/** Sweden where the model has it, or else a word that is frequent but not among the commonest. */
export async function exampleWord(model, signal) {
  if (!(await unknownAmong(["sweden"], model, signal)).size) return "sweden";
  const { words, total } = await send(get("vocabulary", { limit: 300, model }), signal);
  return words[Math.min(words.length - 1, Math.floor(total / 20))].word;
}

/** A panel with a picture that `draw(width)` redraws to fit, and that can be saved. */
export function picture(title, caption, name, draw) {
  const frame = html("div", { class: "picture" });
  let drawn = 0;
  new ResizeObserver(([{ contentRect }], observer) => {
    const width = Math.floor(contentRect.width);
    if (!frame.isConnected) return observer.disconnect();
    if (!width || width === drawn) return;
    drawn = width;
    requestAnimationFrame(() => {
      const { height, shapes } = draw(width);
      const attributes = { width, height, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": title };
      frame.replaceChildren(svg("svg", attributes, shapes));
    });
  }).observe(frame);
  const button = html("button", { type: "button", onclick: () => save(frame.firstChild, name) }, "Save picture");
  const foot = html("div", { class: "caption" }, html("p", { class: "quiet" }, caption), button);
  return panel(title, frame, foot);
}

const STYLES = [
  "fill",
  "stroke",
  "stroke-width",
  "stroke-dasharray",
  "opacity",
  "font-family",
  "font-size",
  "font-weight",
];

/** Download a copy that needs no style sheet. */
function save(drawing, name) {
  const copy = drawing.cloneNode(true);
  const originals = drawing.querySelectorAll("*");
  copy.querySelectorAll("*").forEach((shape, at) => {
    const style = getComputedStyle(originals[at]);
    for (const property of STYLES) shape.setAttribute(property, style.getPropertyValue(property));
    shape.removeAttribute("href");
  });
  const fill = getComputedStyle(drawing.closest(".panel")).backgroundColor;
  copy.prepend(svg("rect", { width: "100%", height: "100%", fill }));
  const href = URL.createObjectURL(new Blob([new XMLSerializer().serializeToString(copy)], { type: "image/svg+xml" }));
  html("a", { href, download: `firth-${name}.svg` }).click();
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The word that the look-up used for the one given. */
export const used = (answer, word) => (Object.hasOwn(answer.resolved, word) ? answer.resolved[word] : word);
