// Words in order, each with its score.

import { html } from "../common/dom.js";
import { titled } from "./fields.js";
import { quiet } from "./parts.js";
import { link } from "./route.js";

/** `href(word)` is where a word leads. */
export function ranking(results, href = (word) => link("neighbors", { word })) {
  if (!results.length) return quiet("The model has no other words.");
  const row = (result) => html("li", {}, html("a", { href: href(result.word) }, titled(result), meter(result.score)));
  return html("ol", { class: "ranking" }, results.map(row));
}

function meter(score) {
  const bar = html("span");
  bar.style.width = `${Math.max(score, 0) * 100}%`;
  return [html("span", { class: "bar" }, bar), html("span", { class: "score" }, score.toFixed(2))];
}
