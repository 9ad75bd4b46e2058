// A panel with a picture that is redrawn to fit, and that can be saved.

import { html, svg } from "../../common/dom.js";
import { panel, quiet } from "../parts.js";
import { save } from "./save.js";

/** `draw(width)` gives a height and shapes. `caption` names the axes, and `source` the versions shown. */
export function picture({ title, caption, source }, draw) {
  const frame = html("div", { class: "picture" });
  let drawn = 0;
  new ResizeObserver(([{ contentRect }], observer) => {
    const width = Math.floor(contentRect.width);
    if (!frame.isConnected) return observer.disconnect();
    if (!width || width === drawn) return;
    drawn = width;
    requestAnimationFrame(() => frame.replaceChildren(drawing(title, width, draw(width))));
  }).observe(frame);
  const onclick = () => save(frame.firstChild, { title, caption, source });
  const button = html("button", { type: "button", onclick }, "Save picture");
  return panel(title, frame, html("div", { class: "caption" }, quiet(caption), button));
}

export const drawing = (title, width, { height, shapes }) =>
  svg("svg", { width, height, viewBox: `0 0 ${width} ${height}`, role: "group", "aria-label": title }, shapes);
